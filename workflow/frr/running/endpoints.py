"""Get replies from a model behind an OpenAI-compatible endpoint, paying for each only once."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from typing import TYPE_CHECKING, Any

import tenacity

from frr.base import digest
from frr.errors import EngineError, InputError
from frr.inputs.traces.chat import FailedReplyError, Reply, read_completion
from frr.jobs.progress import Progress
from frr.models.registry import Connection, Endpoint
from frr.models.settings import Decoding
from frr.storage.journal import Journal

if TYPE_CHECKING:
    import openai

_LIMIT, _OLDER_LIMIT = "max_completion_tokens", "max_tokens"


def chat_request(model: Endpoint, decoding: Decoding, prompt: str, seed: int) -> dict[str, Any]:
    """Return the body of the chat completion request for one prompt."""
    turns = (("system", model.system_prompt), ("user", prompt))
    request = {
        "model": model.source,
        "messages": [{"role": role, "content": text} for role, text in turns if text is not None],
        _LIMIT: decoding.max_tokens,
        "temperature": decoding.temperature,
        "top_p": decoding.top_p,
        "top_k": decoding.top_k or None,
        "min_p": decoding.min_p or None,
        "seed": seed,
    } | model.options
    return {field: value for field, value in request.items() if value is not None}


def get_replies(
    url: str, connection: Connection, requests: Sequence[dict[str, Any]], journal: Journal
) -> list[Reply]:
    """Return a reply to each request, sending only the requests that the journal lacks."""
    keys = [digest(url, request) for request in requests]
    by_key = dict(zip(keys, requests, strict=True))
    _reuse_finished(url, by_key, journal)
    found = journal.find(keys)
    if missing := {key: request for key, request in by_key.items() if key not in found}:
        _send(url, connection, missing, journal)
    replies = journal.find(keys)
    return [replies[key] for key in keys]


def _key_under_any_limit(url: str, request: dict[str, Any]) -> str:
    return digest(url, request | {_LIMIT: None})


def _reuse_finished(url: str, requests: dict[str, dict[str, Any]], journal: Journal) -> None:
    """Reuse replies that ended by themselves under a lower limit. Truncated ones are sent again."""
    missing = requests.keys() - journal.find(requests)
    keys = {_key_under_any_limit(url, requests[key]): key for key in missing}
    journal.add_all(
        [
            (keys[found], earlier["reply"])
            for found, earlier in journal.find(keys).items()
            if earlier["limit"] <= requests[keys[found]].get(_LIMIT, 0)
        ]
    )


def _send(
    url: str, connection: Connection, requests: dict[str, dict[str, Any]], journal: Journal
) -> None:
    """Send the requests, and save each reply to the journal.

    After a failure no more requests are sent, and replies that are already paid for are kept.
    """
    import openai

    secret = _api_key(connection.key_variable)
    client = openai.OpenAI(
        base_url=url,
        api_key=secret or "none",
        max_retries=connection.retries,
        timeout=60 * connection.timeout_minutes,
    )
    progress = Progress("ask", len(requests))
    failures: list[Exception] = []
    chat = _Chat(client, connection.retries)

    def attempt(key: str) -> bool:
        try:
            reply = None if failures else chat.complete(requests[key])
        except (openai.OpenAIError, ValueError) as error:
            failures.append(error)
            return False
        if reply:
            journal.add(key, reply)
            limit = requests[key].get(_LIMIT)
            if limit and not reply["truncated"]:
                finished = {"limit": limit, "reply": reply}
                journal.add(_key_under_any_limit(url, requests[key]), finished)
        return bool(reply)

    with client, ThreadPoolExecutor(connection.concurrency) as pool:
        try:
            for future in as_completed([pool.submit(attempt, key) for key in requests]):
                if future.result():
                    progress.advance()
        finally:
            pool.shutdown(cancel_futures=True)
    if failures:
        # A server may quote the API key that it refuses, so hide the key.
        cause = str(failures[0]).replace(secret, "[key]") if secret else failures[0]
        refused = getattr(failures[0], "status_code", None) in (400, 401, 403, 404, 422)
        raise (InputError if refused else EngineError)(f"a request to {url} failed: {cause}")


def _api_key(variable: str | None) -> str:
    key = os.environ.get(variable, "").strip() if variable else ""
    if variable and not (key and key.isascii() and key.isprintable()):
        raise InputError(f"set the environment variable {variable} to the endpoint's key")
    return key


class _Chat:
    """A chat client that sends the token limit under both of its names.

    Some servers ignore one name. Others refuse one, and that name is then dropped.
    """

    def __init__(self, client: "openai.OpenAI", retries: int) -> None:
        self._client, self._retries = client, retries
        self._limit_names: tuple[str, ...] = (_LIMIT, _OLDER_LIMIT)

    def complete(self, request: dict[str, Any]) -> Reply:
        """Return the reply, retrying failures reported in it. The client retries error statuses."""
        with_retries = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(FailedReplyError),
            wait=tenacity.wait_exponential(multiplier=0.5, max=8),
            stop=tenacity.stop_after_attempt(1 + self._retries),
            reraise=True,
        )
        return with_retries(lambda: read_completion(self._post(request)))

    def _post(self, request: dict[str, Any]) -> Any:
        import openai

        body = dict(request)
        names = self._limit_names
        # A model's `options` may already name the limit as its server wants.
        chosen = _LIMIT not in body or _OLDER_LIMIT in body
        if not chosen:
            body |= dict.fromkeys(names, body.pop(_LIMIT))
        try:
            return self._client.post("/chat/completions", body=body, cast_to=object)
        except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
            named = sorted((name for name in names if name in str(error)), key=str(error).find)
            if chosen or len(names) == 1 or not named:
                raise
            # The refused name comes first: "max_tokens is not supported. Use max_completion_tokens"
            self._limit_names = tuple(name for name in names if name != named[0])
            return self._post(request)
