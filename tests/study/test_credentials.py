"""A credential reaches the server that needs it, and nothing that frr stores or shows."""

import json
import os
from base64 import b64encode
from http.server import BaseHTTPRequestHandler

import pytest

from frr.cli import main
from frr.errors import InputError
from frr.inputs.credentials import restore, withhold, without_credentials
from frr.stages.fetch_file import fetch_file
from frr.study.config.loading import load_config
from frr.study.study import Study
from support.project import ROOT, small_study
from support.server import serve


@pytest.fixture(autouse=True)
def own_environment(monkeypatch):
    monkeypatch.setattr(os, "environ", os.environ.copy())


def written(tmp_path, **changes):
    (file := tmp_path / "study.json").write_text(json.dumps(small_study() | changes))
    return file


def importing(tmp_path, file, **more):
    imported = {"files": {"mystery-1": file}, "rewrite_from": "mystery-1", **more}
    models = [{"name": "calibration", "reads": ["calibration", "theirs"]}]
    study = written(tmp_path, imports={"theirs": imported}, models=models)
    return load_config([study], ROOT / "config/models.yaml")


@pytest.mark.parametrize(
    ("root", "file", "asked", "login"),
    [
        (".", "http://HOST/t.jsonl?token=s3cret", "/t.jsonl?token=s3cret", None),
        (".", "http://HOST/t.jsonl?id=1&sig=s3 cret#s3cret", "/t.jsonl?id=1&sig=s3%20cret", None),
        (".", "http://me:s3cret@HOST/t.jsonl", "/t.jsonl", "me:s3cret"),
        (".", "http://me:s3cret%40@x@HOST/t.jsonl", "/t.jsonl", "me:s3cret@@x"),
        (".", "http://me:s3cret/#?@HOST/t.jsonl", "/t.jsonl", "me:s3cret/#?"),
        ("http://s3cret@HOST/a", "t.jsonl", "/a/t.jsonl", "s3cret:"),
        ("http://HOST/a/?sig=s3cret", "t.jsonl", "/a/t.jsonl?sig=s3cret", None),
        ("http://HOST/a", "t.jsonl?key=s3cret", "/a/t.jsonl?key=s3cret", None),
        ("http://HOST/@lab", "t.jsonl", "/@lab/t.jsonl", None),
    ],
)
def test_only_the_server_sees_the_credential(tmp_path, root, file, asked, login):
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append((self.path, self.headers["Authorization"]))
            self.send_response(200 if len(seen) == 1 else 403)
            self.end_headers()

    with serve(Handler) as url:
        root, file = (
            one.replace("http://HOST", url).replace("HOST", url[7:]) for one in (root, file)
        )
        config = importing(tmp_path, file, root=root)
        location = config.imports["theirs"].location("mystery-1")
        fetch_file({}, location, tmp_path / "out")
        with pytest.raises(InputError, match="403") as refusal:
            fetch_file({}, location, tmp_path / "out")
    assert seen[0] == (asked, login and f"Basic {b64encode(login.encode()).decode()}")
    assert "s3" not in f"{config!r} {Study(config).as_given()} {refusal.value}"


def test_a_query_tells_files_apart_and_a_password_does_not():
    first, second = (withhold(f"https://lab.example/get?id={number}") for number in (1, 2))
    assert first != second and restore(first).endswith("?id=1") and withhold(first) == first
    assert withhold("https://me:a@lab.example/t") == withhold("https://me:b@lab.example/t")


@pytest.mark.parametrize(
    "url",
    ["https://me:s3cret@lab.example/t", "https:/lab.example/t?a=s3cret", "http://x/?a=b@s3cret"],
)
def test_a_message_shows_no_credential(url):
    shown = without_credentials(f"cannot read {url} today")
    assert "s3cret" not in shown and shown.startswith("cannot read http") and " today" in shown


def test_a_url_in_the_wrong_setting_is_not_printed(tmp_path, monkeypatch, capsys):
    study = written(tmp_path, imports={"theirs": {"files": "https://me:s3cret@lab.example/t"}})
    monkeypatch.chdir(ROOT)
    assert main(["plan", "--configfile", str(study)]) == 2
    error = capsys.readouterr().err
    assert "imports.theirs.files" in error and "s3cret" not in error


@pytest.mark.parametrize(
    ("options", "is_refused"),
    [
        ({"api_key": "s3cret"}, True),
        ({"extra_headers": {"Authorization": "Bearer s3cret"}}, True),
        ({"hf_token": "s3cret"}, True),
        ({"max_tokens": 5, "eos_token": "</s>", "prompt_cache_key": "a"}, False),
    ],
)
def test_a_key_among_free_settings_is_refused(tmp_path, options, is_refused):
    entry = {"endpoint": "https://lab.example/v1", "source": "m", "options": options}
    registry = small_study()["registry"] | {"served": entry}
    for changes in ({"registry": registry}, {"engine": {"vllm": options}}):
        files = [written(tmp_path, **changes)]
        if is_refused:
            with pytest.raises(InputError, match="would be stored") as refusal:
                load_config(files, ROOT / "config/models.yaml")
            assert "s3cret" not in str(refusal.value)
        else:
            assert load_config(files, ROOT / "config/models.yaml")
