"""Replies as servers really send them. llama_suite asks a real server."""

import json
from http.server import BaseHTTPRequestHandler

import pytest

from frr.errors import EngineError, InputError
from frr.inputs.traces.chat import read_completion
from frr.models.registry import Connection, Endpoint
from frr.models.settings import Decoding
from frr.running.endpoints import chat_request, get_replies
from frr.storage.journal import Journal
from frr.traces.replies import Written, join_replies
from support.server import serve
from support.traces import completion

LIMITS = ("max_completion_tokens", "max_tokens")


def ask(folder, reply, retries=1, **options):
    """`reply` takes a request and how many came before, and gives a status and a body."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            seen.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            status, body = reply(seen[-1], len(seen) - 1)
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    with serve(Handler) as url:
        model = Endpoint(endpoint=url, source="m", options=options)
        request = chat_request(model, Decoding(max_tokens=20), "?", 0)
        [found] = get_replies(url, Connection(retries=retries), [request], Journal(folder))
    return found, seen


@pytest.mark.parametrize(
    "failure",
    [
        completion("Half an", "error"),
        completion("Half an", "abort"),
        completion("", "insufficient_system_resource"),
        completion("Half an", "unknown"),
        completion("", None),
        completion("") | {"error": {"message": "gone"}},
        {"choices": [{"message": {"content": ""}, "error": {"message": "gone"}}]},
        ["not a completion"],
    ],
)
def test_a_failure_is_asked_again_and_never_kept_as_an_answer(tmp_path, failure):
    with pytest.raises(EngineError, match="failed"):
        ask(tmp_path, lambda *_: (200, failure), retries=0)
    assert not list(tmp_path.glob("*"))
    reply, seen = ask(tmp_path, lambda _, earlier: (200, completion("18") if earlier else failure))
    assert (reply["answer"], len(seen)) == ("18", 2)


@pytest.mark.parametrize(("refused", "known"), [LIMITS, LIMITS[::-1]])
def test_the_limit_reaches_a_server_that_ignores_or_refuses_one_of_its_names(
    tmp_path, refused, known
):
    assert ask(tmp_path / "a", lambda *_: (200, completion("18")))[1][0][known] == 20
    refusal = {"error": {"message": f"Unsupported parameter: '{refused}'. Use '{known}'."}}
    _, seen = ask(
        tmp_path / "b",
        lambda body, _: (400, refusal) if refused in body else (200, completion("18")),
    )
    assert seen[-1][known] == 20 and len(seen) == 2
    with pytest.raises(InputError, match="Unsupported"):
        ask(tmp_path / "c", lambda *_: (400, refusal))


def text(words):
    return {"type": "text", "text": words}


@pytest.mark.parametrize(
    ("body", "response"),
    [
        (completion([text("1"), {"type": "image_url"}, text("8")]), "18"),
        (completion([{"type": "thinking", "thinking": [text("Hm")]}, text("18")]), "Hm</think>18"),
        (completion([{"type": "thinking", "thinking": "Hm"}, text("18")]), "Hm</think>18"),
        (completion("18", reasoning_details=[{"text": "Hm"}]), "Hm</think>18"),
        (completion("18", thinking="Hm"), "Hm</think>18"),
        (
            completion("18", reasoning_details=[{"type": "reasoning.encrypted", "data": "Qk"}]),
            "</think>18",
        ),
        (completion("<|channel>thought\nHm<channel|>18"), "Hm</think>18"),
        (completion(None, reasoning_content="So 18"), "So 18"),
        (completion("", reasoning="Hm</think>18"), "Hm</think>18"),
        (completion(None, "length", reasoning="Hm, 7"), "Hm, 7"),
    ],
)
def test_the_answer_is_found_wherever_a_server_puts_it(body, response):
    reply = read_completion(body)
    written = Written("?", reply["thinking"], reply["answer"], reply["truncated"])
    [joined] = join_replies([written], None)
    assert joined["response"] == response
    # Only thinking that was cut off, or that has an end, is kept from the judge.
    assert bool(joined["thinking_tag"]) == (reply["truncated"] or "</think>" in response)
