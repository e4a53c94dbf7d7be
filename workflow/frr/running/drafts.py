"""Keep what a model has generated for each request, so that no token is generated twice.

A journal entry is a run of tokens that names the entry before it. Its key leaves out the token
limit, so a sequence resumes where a kill or a lower limit cut it off.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from frr.base import digest
from frr.engines.interface import Generate, Generation
from frr.running.engine_choice import EngineChoice
from frr.storage.journal import Journal
from frr.traces.archive import ArchivedTrace


class Draft(NamedTuple):
    """The new tokens of one request, finished or not."""

    tokens: list[int]
    stopped: bool = False
    """Whether the model ended the sequence itself."""
    engines: frozenset[str] = frozenset()
    """The engines that wrote some part of the draft."""
    link: str = ""
    """A hash that identifies the last entry, and through it all earlier entries."""

    def completes(self, request: Generate) -> bool:
        """Whether the draft has stopped or has reached the request's token limit."""
        return self.stopped or len(request.tokens) + len(self.tokens) >= request.max_tokens

    def within(self, request: Generate) -> Generation:
        """Return the draft as a result, cut to the request's token limit."""
        room = request.max_tokens - len(request.tokens)
        return Generation(self.tokens[:room], not self.stopped or len(self.tokens) > room)


class Drafts:
    """The drafts of some requests in one journal. Equal requests share a draft."""

    def __init__(
        self,
        journal: Journal,
        identity: Mapping[str, Any],
        scope: Any,
        requests: Sequence[Generate],
        archived: Sequence[ArchivedTrace | None] = (),
    ) -> None:
        """Read the drafts from the journal.

        Args:
            identity: Everything about the model that decides a result.
            scope: Everything else, apart from the request, that decides a result.
            archived: For each request, an archived trace to start from, if it has one.
        """
        self._journal, self._identity, self._scope = journal, identity, scope
        self._keys = [self._key(request, None) for request in requests]
        self._requests = dict(zip(self._keys, requests, strict=True))
        pairs = zip(self._keys, archived, strict=False)
        self._archived = {key: trace for key, trace in pairs if trace}
        self._drafts = self._read()
        if found := [*self._from_archive(), *self._from_whole_results()]:
            journal.add_all(found)
            self._drafts = self._read()
        self._resumed = {key: len(draft.tokens) for key, draft in self._drafts.items()}

    def __len__(self) -> int:
        return len(self._requests)

    def unfinished(self) -> dict[str, Generate]:
        """Return the unfinished requests by key, each with its draft appended to its tokens."""
        return {
            key: replace(request, tokens=[*request.tokens, *self._drafts[key].tokens])
            for key, request in self._requests.items()
            if not self._drafts[key].completes(request)
        }

    def extend(self, written: Mapping[str, Sequence[int]], stopped: bool = False) -> int:
        """Save any new tokens to the journal, and return how many there were.

        Args:
            written: By key, all the tokens generated so far for requests from `unfinished`.
            stopped: Whether the model ended these sequences itself.
        """
        entries: list[tuple[str, dict[str, Any]]] = []
        for key, tokens in written.items():
            draft = self._drafts[key]
            if new := list(tokens[len(draft.tokens) - self._resumed[key] :]):
                entries.append((key, {"after": draft.link, "tokens": new, "stopped": stopped}))
        self._journal.add_all(entries)
        for key, entry in entries:
            self._drafts[key] = self._joined(self._drafts[key], entry)
        return sum(len(entry["tokens"]) for _, entry in entries)

    def latest(self) -> list[Draft]:
        """Return each request's draft, reread in case a duplicate of this job finished first."""
        drafts = self._read()
        return [drafts[key] for key in self._keys]

    def _key(self, request: Generate, limit: int | None) -> str:
        return digest(self._identity, self._scope, request.key_with(limit))

    def _read(self) -> dict[str, Draft]:
        entries = self._journal.find_all(self._requests)
        return {key: self._best(key, entries.get(key, [])) for key in self._requests}

    def _best(self, key: str, entries: Sequence[Mapping[str, Any]]) -> Draft:
        """Return the first draft to finish, or else the longest, as copies of a job can diverge."""
        by_link = {"": Draft([])}
        pending = list(entries)
        # Two nodes' clocks can disagree, so an entry may be listed ahead of the one it follows.
        while entry := next((one for one in pending if one["after"] in by_link), None):
            pending.remove(entry)
            draft = self._joined(by_link[entry["after"]], entry)
            by_link.setdefault(draft.link, draft)
        start = self._archived[key].response if key in self._archived else []
        drafts = [draft for draft in by_link.values() if draft.tokens[: len(start)] == start]
        finished = (draft for draft in drafts if draft.completes(self._requests[key]))
        return next(finished, None) or max(drafts, key=lambda d: len(d.tokens), default=Draft([]))

    def _joined(self, draft: Draft, entry: Mapping[str, Any]) -> Draft:
        engines = draft.engines.union(entry.get("engines", [str(EngineChoice.of(self._identity))]))
        link = digest(draft.link, entry["tokens"])
        return Draft(draft.tokens + entry["tokens"], entry["stopped"], engines, link)

    def _from_archive(self) -> Iterator[tuple[str, dict[str, Any]]]:
        for key, trace in self._archived.items():
            if not self._drafts[key].tokens:
                rest = {"stopped": trace.stopped, "engines": list(trace.engines)}
                yield key, {"after": "", "tokens": trace.response, **rest}

    def _from_whole_results(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield an entry for each whole result that a version 1 journal keys by its token limit."""
        old_keys = {
            self._key(request, request.max_tokens): key
            for key, request in self._requests.items()
            if not self._drafts[key].tokens and key not in self._archived
        }
        results = self._journal.find(old_keys) if old_keys else {}
        for old_key, result in results.items():
            entry = {"after": "", "tokens": result["tokens"], "stopped": not result["truncated"]}
            yield old_keys[old_key], entry
