"""The decoding loop of the transformers engine."""

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol

import torch

from frr.engines.hf.batch import Batch
from frr.engines.hf.sampling import draw_token
from frr.engines.hf.slots import SlotBatch
from frr.engines.interface import Checkpoint, Generate, Generation, Stop

Finished = Iterator[tuple[int, Generation]]


class Rows(Protocol):
    """Sequences that are decoded together."""

    def step(self, tokens: Sequence[int]) -> torch.Tensor: ...

    def keep_rows(self, rows: Sequence[int]) -> list[int]: ...


class BatchDecoder:
    """Decodes requests in a batch, tracking each row's request and what it has written."""

    def __init__(
        self, requests: Sequence[Generate], stop: Stop, checkpoint: Checkpoint | None
    ) -> None:
        self._requests, self._stop, self._checkpoint = requests, stop, checkpoint
        self._rows: list[tuple[int, list[int]]] = []
        """For each row, the index of its request and its whole sequence."""

    def fixed(self, group: range, batch: Rows, logits: torch.Tensor) -> Finished:
        """Decode one group of requests to the end, given the logits of their first new tokens."""
        self._add(group)
        yield from self._append(logits, batch)
        while self._rows:
            yield from self._append(self._step(batch), batch)

    def refilled(
        self,
        batch: SlotBatch,
        slots: int,
        prefill: Callable[[range], tuple[Batch, torch.Tensor]],
        tokens_at_once: int,
    ) -> Finished:
        """Decode every request, starting a waiting one as soon as a slot is free.

        Args:
            prefill: Reads a group's prompts, and returns their batch and next-token logits.
            tokens_at_once: The limit on the padded prompt tokens of a group of several requests.
        """
        waiting = range(len(self._requests))
        while waiting or self._rows:
            logits = [self._step(batch)] if self._rows else []
            while group := waiting[: slots - len(self._rows)]:
                longest = max(len(self._requests[index].tokens) for index in group)
                group = group[: tokens_at_once // longest or 1]
                prompts, first = prefill(group)
                batch.join(prompts)
                del prompts  # Free its cache, which is as large as the copy.
                self._add(group)
                logits.append(first)
                waiting = waiting[len(group) :]
            yield from self._append(torch.cat(logits) if len(logits) > 1 else logits[0], batch)

    def _add(self, group: range) -> None:
        self._rows += [(index, list(self._requests[index].tokens)) for index in group]

    def _step(self, batch: Rows) -> torch.Tensor:
        return batch.step([sequence[-1] for _, sequence in self._rows])

    def _append(self, logits: torch.Tensor, batch: Rows) -> Finished:
        """Append each row's next token, and yield and remove the rows that it finishes."""
        running = []
        # `max` is several times faster than `argmax` on a CPU.
        greedy = logits.max(-1).indices.tolist()
        for row, (index, sequence) in enumerate(self._rows):
            request = self._requests[index]
            if request.temperature > 0:
                sequence.append(draw_token(logits[row], request, len(sequence)))
            else:
                sequence.append(greedy[row])
            stopped = self._stop.reached(sequence)
            if stopped or len(sequence) == request.max_tokens:
                yield index, Generation(sequence[len(request.tokens) :], truncated=not stopped)
            else:
                running.append(row)
        if len(running) < len(self._rows):
            self._rows = [self._rows[row] for row in batch.keep_rows(running)]
        if self._checkpoint and self._checkpoint.due():
            self._checkpoint.save(
                {i: sequence[len(self._requests[i].tokens) :] for i, sequence in self._rows}
            )
