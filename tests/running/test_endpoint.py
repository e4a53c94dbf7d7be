"""A model behind an OpenAI-compatible server on loopback, through Snakemake."""

import pytest

from frr.errors import InputError
from frr.prompts.records import read_prompts
from frr.storage.records import read_header
from frr.study.config.loading import load_config
from support.project import ROOT, Project
from support.server import chat_api, serve

KEY = "sk-loopback-0123456789"
TARGET = "results/small/tables/accuracy.csv"


def test_answers_are_retried_kept_and_scored_and_the_key_is_stored_nowhere(tmp_path):
    seen, refusing = [], True

    def reply(request, key):
        prompts = read_prompts(project.results / "tasks/blocksworld/prompts/clean.jsonl")[1]
        [prompt] = (p for p in prompts if p.text == request["messages"][0]["content"])
        seen.append(prompt.puzzle)
        if key != KEY or (refusing and prompt.puzzle == 2):
            return 401, f"Incorrect key: {key}"
        if len(seen) < 3:
            return (429, 503)[len(seen) - 1], "Busy"
        return 200, f"[PLAN]\n{prompt.reference}" if prompt.puzzle else "No idea."

    with serve(chat_api(reply)) as url:
        study = {
            "study": "small",
            "models": ["gpt-4.1"],
            "registry": {"gpt-4.1": {"endpoint": url, "concurrency": 1}},
            "families": {"blocksworld": {"puzzles": 4, "namings": ["clean"]}},
        }
        project = Project(tmp_path, study, {"OPENAI_API_KEY": KEY, "OPENAI_LOG": "debug"})
        output = project.snakemake("--cores", "2", "-p", TARGET, succeeds=False)
        assert "Incorrect key: [key]" in output and seen == [0, 0, 0, 1, 2]
        logs = b"".join(path.read_bytes() for path in project.results.glob("logs/ask/**/*.log"))
        refusing = False
        output += project.snakemake("--cores", "2", "-p", TARGET)
    assert seen[5:] == [2, 3]
    row = project.table("accuracy").iloc[0]
    assert (row["model"], row["correct"], row["unparsed"]) == ("gpt-4.1", 3, 1)
    header = read_header(next(project.results.glob("traces/**/*.jsonl")), "traces")
    assert header["provenance"]["served_by"] == ["served-1"]
    stored = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in text for text in (output.encode(), logs, *stored))
    assert "needs activations" in project.snakemake("-n", "pca", succeeds=False)


def test_samples_get_their_own_seeds_and_a_higher_limit_keeps_finished_replies(tmp_path):
    requests = []

    def reply(request, _):
        requests.append(request)
        return 200, "No idea."

    with serve(chat_api(reply)) as url:
        study = {
            "study": "small",
            "models": ["served"],
            "registry": {"served": {"endpoint": url, "source": "served"}},
            "families": {"blocksworld": {"puzzles": 2, "namings": ["clean"]}},
        }
        project, sampling = Project(tmp_path, study), {"temperature": 1, "top_k": 7, "samples": 2}
        for limit, sent in ((100, 4), (200, 4), (50, 8)):
            project.configure(study | {"decoding": sampling | {"max_tokens": limit}})
            project.snakemake(
                "--cores", "2", "results/small/traces/served/blocksworld/clean/0000-0001.jsonl"
            )
            assert len(requests) == sent
    assert len({request["seed"] for request in requests}) == 4
    assert all(request["top_k"] == 7 and "min_p" not in request for request in requests)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"models": [{"name": "gpt-4.1", "layers": [3]}]}, "gives no activations"),
        ({"models": ["smollm2-135m", {"name": "gpt-4.1", "reads": ["smollm2-135m"]}]}, "no activ"),
        ({"models": ["gpt-4.1"]}, "give no activations to edit"),
        ({"registry": {"gpt-4.1": {"key_variable": KEY}}}, "key_variable"),
        ({"registry": {"gpt-4.1": {"endpoint": f"http://127.0.0.1/?key={KEY}"}}}, "a password"),
    ],
)
def test_a_wrong_use_of_an_endpoint_is_a_config_error_that_shows_no_key(change, message):
    with pytest.raises(InputError, match=message) as error:
        load_config([ROOT / "config/blocksworld.yaml"], ROOT / "config/models.yaml", change)
    assert KEY not in str(error.value)
