"""Users' own domains and naming tables."""

from pathlib import Path

import pytest

from frr.errors import InputError
from frr.families.pddl import Pddl
from frr.namings.files import make_naming, read_namings
from frr.study.config.loading import load_config
from frr.study.preflight import check_study
from frr.study.study import Study
from support.data import FERRY, WORD_PROBLEMS

CONFIG = Path(__file__).parents[2] / "config"
TABLE = (FERRY / "namings.csv").read_text()
SOURCE = {"domain": str(FERRY / "domain.pddl"), "problems": str(FERRY / "p*.pddl")}
PROBE = {"probe": "negative", "window": [0, 60], "timestamp": 700, "layers": [1]}


def read(tmp_path, text, encoding="utf-8", name="n.csv"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_namings(tmp_path / name)


def check(tmp_path, family, **more):
    (tmp_path / "s.yaml").write_text("study: s\nmodels: [smollm2-135m-instruct]\n")
    settings = {
        "families": {"mine": {"puzzles": 4, "held_out": 1} | family},
        "decoding": {"max_tokens": 800},
        "representations": {"timestamps": [700], "layers": [1]},
        "vectors": {"min_traces": 1},
    }
    check_study(Study(load_config([tmp_path / "s.yaml"], CONFIG / "models.yaml", settings | more)))


def transposed(text):
    rows = zip(*(line.split(",") for line in text.splitlines()), strict=True)
    return "\n".join(map(",".join, rows)).replace("concept", "naming")


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";"),
        TABLE.replace(",", "\t"),
        TABLE.replace("\n", ",,\n") + ",,,,\n",
        TABLE.replace(",", " , ").replace("concept", "Concept").replace("sail", "SAIL"),
        "\n".join('"' + line.replace(",", '","') + '"' for line in TABLE.splitlines()),
        transposed(TABLE),
        "sep=;\n" + TABLE.replace(",", ";"),
        "My namings, by concept\n\n" + TABLE,
        TABLE.replace("\n", ',"the same, nearly"\n').replace('"the same, nearly"', "Notes", 1),
        "\n".join("{2},{0}".format(*line.partition(",")) for line in TABLE.splitlines()),
    ],
)
def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_namings(tmp_path, saved):
    namings = read(tmp_path, saved)
    assert namings == read_namings(FERRY / "namings.csv")
    assert namings["kitchen"].terms["sail"].spellings == ("whisk", "whisks")


@pytest.mark.parametrize(
    ("text", "encoding", "message"),
    [
        (TABLE.replace("steam", "café"), "cp1252", "not UTF-8"),
        (TABLE, "utf-16", "not UTF-8"),
        (TABLE.replace("concept", "word"), "utf-8", "heading `concept` or `naming`"),
        (TABLE + "sail,stir,dig\n", "utf-8", "lists sail twice"),
        (TABLE.replace("knead", "Whisks"), "utf-8", "'whisks' is the word for both"),
        (TABLE.replace("ripe", "ripe,extra"), "utf-8", "has no heading"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(tmp_path, text, encoding, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text, encoding)


def test_the_yaml_key_on_is_the_predicate(tmp_path):
    assert read(tmp_path, "mine:\n  on: yes\n", name="n.yaml")["mine"].terms["on"].word == "yes"


def test_a_seeded_naming_depends_on_its_seed_alone():
    concepts = Pddl(**SOURCE).shared().named
    first, again, other = (make_naming(f"random-{seed}", concepts) for seed in (1, 1, 2))
    words = [{term.word for term in naming.terms.values()} for naming in (first, other)]
    assert first == again and len(words[0] | words[1]) == 2 * len(concepts)


def test_own_problems_get_shortest_plans_and_an_example_is_never_a_puzzle():
    source = Pddl(**SOURCE, examples=str(FERRY / "p1.pddl"))
    assert sorted(len(puzzle.plan) for puzzle in source.solved(0)) == [3, 4, 4]
    assert source.shared().examples[0].plan == (
        ("board", "van", "north"),
        ("sail", "north", "south"),
        ("debark", "van", "south"),
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("knead", "goal", "calls board 'goal', a word that the prompt already uses"),
        ("knead", "van", "calls board 'van', a word that the prompt already uses"),
        ("board,knead,sow\n", "", "kitchen has no word for board"),
    ],
)
def test_a_confusing_word_stops_the_study_before_any_job(tmp_path, old, new, message):
    (tmp_path / "n.csv").write_text(TABLE.replace(old, new))
    family = SOURCE | {"namings": ["kitchen"], "naming_files": [str(tmp_path / "n.csv")]}
    with pytest.raises(InputError, match=message):
        check(tmp_path, family)


def test_a_probe_that_a_family_cannot_support_is_refused(tmp_path):
    family = {"kind": "gsm8k", "source": str(WORD_PROBLEMS), "concepts": ["buy", "sell", "day"]}
    family["namings"] = ["renamed-1", "renamed-2"]
    check(tmp_path, family, experiments={"harm": PROBE | {"kinds": ["action"]}})
    with pytest.raises(InputError, match="mine cannot support a negative probe of predicates"):
        check(tmp_path, family, experiments={"harm": PROBE})
    with pytest.raises(InputError, match="clean vectors need `clean`"):
        check(tmp_path, family, experiments={"harm": PROBE | {"probe": "replacement"}})
