"""The transformers engine."""

from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from functools import partial
from itertools import groupby, pairwise
from typing import Any

import numpy as np
import torch

from frr.engines.hf.batch import Batch
from frr.engines.hf.blocks import PLAIN_ARCHITECTURES, chunked_mlps, recording, resuming
from frr.engines.hf.cache import KeysValues, contents, stem_length
from frr.engines.hf.decoding import BatchDecoder
from frr.engines.hf.slots import SlotBatch
from frr.engines.hf.stem import MIN_SHARED_TOKENS, Stem
from frr.engines.hooked import HookedRequest
from frr.engines.hooks import Hooks
from frr.engines.interface import (
    Capture,
    Checkpoint,
    Floats,
    Generate,
    Generation,
    Request,
    Score,
    Stop,
    common_length,
)
from frr.engines.traits import attends_locally

# A resumed pass cannot be cut into chunks, so it may be this many times as long as others.
_RESUMED_PASSES = 4
# Prompts are read into a cache of their own, so only this many passes' worth join at a time.
_ADMITTED = 2
# Additions to a shared start are padded to the longest in their batch.
_LONGEST_ADDITION = 64


class TransformersEngine:
    """Batches neighbouring requests, and computes the unedited start that they share once."""

    def __init__(
        self,
        model: Any,
        batch_size: int = 16,
        batch_tokens: int = 32768,
        prefill_tokens: int = 2048,
    ) -> None:
        self._model = model.eval()
        config = model.config.get_text_config()
        self._width = config.hidden_size
        self._hooks = Hooks(model, config.num_hidden_layers)
        self._plain_blocks = model.config.model_type in PLAIN_ARCHITECTURES
        local = attends_locally(config.to_dict())
        self._batch_size = 1 if local else batch_size
        self._refills = self._plain_blocks and not local
        self._batch_tokens, self._prefill_tokens = batch_tokens, prefill_tokens
        self._stem = Stem(model, self._hooks, prefill_tokens)

    @torch.inference_mode()
    def generate(
        self, requests: Sequence[Generate], stop: Stop, checkpoint: Checkpoint | None = None
    ) -> Iterator[tuple[int, Generation]]:
        shared = _shared_starts(requests, [len(request.tokens) - 1 for request in requests])
        prefill = partial(self._prefill, requests, shared)
        limits = [request.max_tokens for request in requests]
        if self._refills and requests:
            slots = min(self._batch_size, len(requests), self._batch_tokens // max(limits)) or 1
            batch = SlotBatch(self._model, slots)
            decoding = BatchDecoder(requests, stop, checkpoint)
            yield from decoding.refilled(batch, slots, prefill, _ADMITTED * self._prefill_tokens)
        else:
            for group in self._groups(limits):
                yield from BatchDecoder(requests, stop, checkpoint).fixed(group, *prefill(group))

    def _prefill(
        self, requests: Sequence[Generate], shared: Sequence[int], group: range
    ) -> tuple[Batch, torch.Tensor]:
        """Reads a group's prompts, with their edits. Gives the logits of each one's next token."""
        batch, rests, hooked_requests = self._start(requests, shared, group)
        last = [len(requests[index].tokens) - 1 for index in group]
        by_row: dict[int, torch.Tensor] = {}
        for places, logits in batch.prefill(rests, hooked_requests, last, self._prefill_tokens):
            by_row.update(zip((row for row, _ in places), logits, strict=True))
        for hooked in hooked_requests:
            hooked.finish(self._width)
        return batch, torch.stack([by_row[row] for row in range(len(group))])

    @torch.inference_mode()
    def score(self, requests: Sequence[Score]) -> Iterator[tuple[int, Floats]]:
        others: list[int] = []
        texts = [(list(request.tokens), request.start) for request in requests]
        for _, run in groupby(range(len(requests)), texts.__getitem__):
            conditions = {index: requests[index] for index in run}
            if self._worth_resuming(list(conditions.values())):
                yield from self._score_conditions(conditions)
            else:
                others += conditions
        for index, values in self._score_each([requests[i] for i in others]):
            yield others[index], values

    def _score_each(self, requests: Sequence[Score]) -> Iterator[tuple[int, Floats]]:
        shared = _shared_starts(requests, [request.start - 1 for request in requests])
        for group in self._groups([len(request.tokens) for request in requests]):
            chosen = [requests[i] for i in group]
            scores = self._scores(
                chosen, *self._start(requests, shared, group), self._prefill_tokens
            )
            yield from zip(group, scores, strict=True)

    def _worth_resuming(self, conditions: Sequence[Score]) -> bool:
        """Whether the blocks skipped outweigh the pass that records them, and one pass fits."""
        depth, first = len(self._hooks.blocks), conditions[0]
        skipped = [_unedited_blocks(request, depth) for request in conditions]
        rest = len(first.tokens) - min(_first_own(request) for request in conditions)
        scored = len(first.tokens) - first.start
        fits = rest <= _RESUMED_PASSES * self._prefill_tokens and scored <= self._prefill_tokens
        return self._plain_blocks and fits and sum(skipped) > max(skipped)

    def _score_conditions(self, conditions: dict[int, Score]) -> Iterator[tuple[int, Floats]]:
        """One text under several edits. Each starts at its first edited layer."""
        blocks, tokens = self._hooks.blocks, next(iter(conditions.values())).tokens
        skipped = {i: _unedited_blocks(request, len(blocks)) for i, request in conditions.items()}
        stem = self._stem.of(tokens[: min(map(_first_own, conditions.values()))])
        rest, layers = tokens[stem_length(stem) :], set(skipped.values())
        with recording(blocks, layers - {0}) as states:
            Batch(self._model, self._hooks, [stem]).feed([rest], stop_after=max(layers), keep=False)
        rows = min(self._batch_size, self._batch_tokens // len(tokens))
        rows = max(1, min(rows, self._prefill_tokens // len(rest)))
        for layer in sorted(layers):
            indices = [index for index in conditions if skipped[index] == layer]
            for group in (indices[at : at + rows] for at in range(0, len(indices), rows)):
                chosen = [conditions[index] for index in group]
                batch = Batch(self._model, self._hooks, [stem] * len(group))
                hooked_requests = [HookedRequest(len(tokens), request.edits) for request in chosen]
                rests, one_pass = [rest] * len(group), len(group) * len(rest)
                with resuming(blocks, layer, states[layer]) if layer else nullcontext():
                    scores = self._scores(chosen, batch, rests, hooked_requests, one_pass)
                yield from zip(group, scores, strict=True)

    def _scores(
        self,
        requests: Sequence[Score],
        batch: Batch,
        rests: Sequence[Sequence[int]],
        hooked_requests: Sequence[HookedRequest],
        tokens_per_pass: int,
    ) -> list[Floats]:
        scores: list[list[float]] = [[] for _ in requests]
        first = [request.start - 1 for request in requests]
        for places, logits in batch.prefill(
            rests, hooked_requests, first, tokens_per_pass, keep=False
        ):
            # The last token predicts nothing that was asked for.
            following = [requests[row].tokens[at + 1 : at + 2] for row, at in places]
            targets = torch.tensor([ids or [0] for ids in following], device=logits.device)
            values = logits.log_softmax(-1).gather(1, targets)[:, 0].tolist()
            for (row, _), ids, value in zip(places, following, values, strict=True):
                scores[row] += [value] * len(ids)
        for hooked in hooked_requests:
            hooked.finish(self._width)
        return [np.array(values, np.float32) for values in scores]

    @torch.inference_mode()
    def capture(self, requests: Sequence[Capture]) -> Iterator[tuple[int, list[Floats]]]:
        """Neighbours that add a few tokens to a long shared start read that start only once."""
        shared = _shared_starts(requests, [request.first_needed for request in requests])
        depth = max((request.deepest_layer for request in requests), default=0)
        stem = Stem(self._model, self._hooks, self._prefill_tokens, depth)

        def is_short_addition(index: int) -> bool:
            added = len(requests[index].needed_tokens) - shared[index]
            is_short = added <= min(shared[index], _LONGEST_ADDITION)
            return depth > 0 and is_short and shared[index] >= MIN_SHARED_TOKENS

        for additions, indices in groupby(range(len(requests)), is_short_addition):
            run = list(indices)
            if additions:
                lengths = [len(requests[index].needed_tokens) for index in run]
                for group in ([run[at] for at in part] for part in self._groups(lengths)):
                    stems = [stem.of(requests[i].tokens[: shared[i]]) for i in group]
                    pooled = self._capture_after([requests[i] for i in group], stems)
                    yield from zip(group, pooled, strict=True)
                continue
            # The last of the run may be the trace that the next ones add to.
            last, following = requests[run[-1]], requests[run[-1] + 1 :][:1]
            overlap = max(
                (common_length(last.needed_tokens, r.tokens) for r in following), default=0
            )
            lends = overlap > len(last.needed_tokens) // 2 and last.deepest_layer == depth
            lender = [run.pop()] if lends and not last.edits else []
            for at, sums in self._capture_whole([requests[index] for index in run]):
                yield run[at], sums
            for index in lender:
                yield index, self._capture_after([last], [[]], lend_to=stem)[0]

    def _capture_after(
        self, requests: Sequence[Capture], stems: Sequence[KeysValues], lend_to: Stem | None = None
    ) -> list[list[Floats]]:
        """One pass over what each request has past its stem."""
        hooked = list(map(_hooked_capture, requests))
        batch = self._read_rests(requests, hooked, stems, keep=lend_to is not None)
        if lend_to:
            lend_to.keep(requests[0].needed_tokens, contents(batch.cache))
        return [one.finish(self._width) for one in hooked]

    def _capture_whole(self, requests: Sequence[Capture]) -> Iterator[tuple[int, list[Floats]]]:
        """For requests that are pooled throughout, so that a shared start passes the hooks too."""
        for group in self._groups([len(request.needed_tokens) for request in requests]):
            chosen = [requests[index] for index in group]
            hooked = list(map(_hooked_capture, chosen))
            deepest = max(request.deepest_layer for request in chosen)
            shared = min(_shared_with_next(chosen, [one.length - 1 for one in hooked]), default=0)
            stem: KeysValues = []
            # With a stem, attention needs an explicit mask, which is slow for long traces.
            if deepest and shared >= max(MIN_SHARED_TOKENS, max(one.length for one in hooked) // 8):
                start = Batch(self._model, self._hooks, [[]])
                start.feed([chosen[0].tokens[:shared]], [hooked], stop_after=deepest)
                stem = contents(start.cache)
            self._read_rests(chosen, hooked, [stem] * len(chosen), keep=False)
            yield from zip(group, (one.finish(self._width) for one in hooked), strict=True)

    def _read_rests(
        self,
        requests: Sequence[Capture],
        hooked: Sequence[HookedRequest],
        stems: Sequence[KeysValues],
        keep: bool,
    ) -> Batch:
        batch = Batch(self._model, self._hooks, stems)
        rests = [r.needed_tokens[done:] for r, done in zip(requests, batch.lengths, strict=True)]
        deepest = max(request.deepest_layer for request in requests)
        chunked = chunked_mlps(self._hooks.blocks, self._prefill_tokens)
        with chunked if self._plain_blocks else nullcontext():
            batch.feed(rests, [[one] for one in hooked], stop_after=deepest, keep=keep)
        return batch

    def close(self) -> None:
        """Takes the engine's hooks off the model."""
        self._hooks.close()

    def _groups(self, lengths: Sequence[int]) -> Iterator[range]:
        """Runs of requests within the limits on rows and on padded tokens."""
        start = 0
        for end in range(1, len(lengths) + 1):
            larger = lengths[start : end + 1]
            full = len(larger) > self._batch_size or len(larger) * max(larger) > self._batch_tokens
            if full or end == len(lengths):
                yield range(start, end)
                start = end

    def _start(
        self, requests: Sequence[Request], shared: Sequence[int], group: range
    ) -> tuple[Batch, list[Sequence[int]], list[HookedRequest]]:
        stems = [self._stem.of(requests[i].tokens[: shared[i]]) for i in group]
        batch = Batch(self._model, self._hooks, stems)
        rests = [requests[i].tokens[done:] for i, done in zip(group, batch.lengths, strict=True)]
        return (
            batch,
            rests,
            [HookedRequest(len(requests[i].tokens), requests[i].edits) for i in group],
        )


def _hooked_capture(request: Capture) -> HookedRequest:
    return HookedRequest(len(request.needed_tokens), request.edits, request.pools)


def _first_own(request: Score) -> int:
    """The first position that is edited, or whose logits are needed."""
    return min([request.start - 1, *(p for edit in request.edits for p in edit.positions)])


def _unedited_blocks(request: Request, depth: int) -> int:
    """How many blocks run before any edit. A residual edit comes after its block."""
    edited = ((layer, edit.site) for edit in request.edits for layer in edit.vectors.layers)
    return max(0, min([depth, *(layer - (site != "residual") for layer, site in edited)]))


def _shared_with_next(requests: Sequence[Request], limits: Sequence[int]) -> list[int]:
    """For each pair of neighbours, the length of the start that is equal and unedited in both."""
    plain = [
        request.tokens[: min([limit, *(p for edit in request.edits for p in edit.positions)])]
        for request, limit in zip(requests, limits, strict=True)
    ]
    return [common_length(first, second) for first, second in pairwise(plain)]


def _shared_starts(requests: Sequence[Request], limits: Sequence[int]) -> list[int]:
    """How many tokens each request shares with either neighbour."""
    return [max(pair) for pair in pairwise([0, *_shared_with_next(requests, limits), 0])]
