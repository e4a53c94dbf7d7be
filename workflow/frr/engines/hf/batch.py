"""A batch of sequences in a transformers model, each continuing a stem (a cached prefix)."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from frr.engines.hf.cache import KeysValues, contents, new_cache, stem_length, stop_keeping
from frr.engines.hooked import HookedRequest, RequestChunk
from frr.engines.hooks import Hooks
from frr.engines.interface import Request
from frr.errors import EngineError

# cuDNN's kernel is left out, because with it a request decodes differently from run to run.
REPEATABLE_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Batch:
    """Sequences that share forward passes, with one row for each stem.

    Rows are laid out as [padding, stem, tokens, padding, generated tokens]. The attention mask
    hides the padding, and each token is given its true position.
    """

    def __init__(self, model: Any, hooks: Hooks, stems: Sequence[KeysValues]) -> None:
        self._model, self._hooks = model, hooks
        self._config = model.config.get_text_config()
        self.cache = new_cache(self._config.num_hidden_layers, stems)
        self.lengths = [stem_length(stem) for stem in stems]
        lengths = torch.tensor(self.lengths)[:, None]
        self._mask = torch.arange(max(self.lengths)).flip(0) < lengths

    def feed(
        self,
        rows: Sequence[Sequence[int]],
        hooked_requests: Sequence[Sequence[HookedRequest]] = (),
        logits_at: Sequence[tuple[int, int]] = (),
        stop_after: int | None = None,
        keep: bool = True,
    ) -> torch.Tensor:
        """Append tokens to each row in one pass, and return the float32 logits asked for.

        Args:
            hooked_requests: For each row, the requests whose edits and pools apply to it.
            logits_at: The (row, offset among the new tokens) of each wanted row of logits.
            stop_after: The layer after which the pass may stop.
            keep: Whether to cache the new tokens. If not, no further pass may follow.
        """
        width = max(map(len, rows))
        counts = torch.tensor([len(row) for row in rows])[:, None]
        real = torch.arange(width) < counts
        tokens = torch.tensor([list(row) + [0] * (width - len(row)) for row in rows])
        positions = (torch.tensor(self.lengths)[:, None] + torch.arange(width)) * real
        # No token attends to trailing padding, and leaving it unmasked allows a faster kernel.
        masked = not bool(self._mask.all())
        use_cache = keep or any(self.lengths)
        if not keep:
            stop_keeping(self.cache)
        self._mask = torch.cat([self._mask, real], dim=1)
        chunks = [
            RequestChunk(hooked, self.lengths[row], len(rows[row]), row * width)
            for row, row_hooked in enumerate(hooked_requests)
            for hooked in row_hooked
        ]
        self.lengths = [length + len(row) for length, row in zip(self.lengths, rows, strict=True)]
        device = self._model.device
        inputs = {
            "input_ids": tokens.to(device),
            "position_ids": positions.to(device),
            # Without any mask, transformers takes the padding's position ids for packed sequences.
            "attention_mask": (self._mask if masked else torch.ones_like(self._mask)).to(device),
            "past_key_values": self.cache if use_cache else None,
            "use_cache": use_cache,
        }
        with self._hooks.step(chunks, stop_after), sdpa_kernel(REPEATABLE_KERNELS):
            if logits_at:
                with logits_of_rows(self._model, [row * width + at for row, at in logits_at]):
                    return check_finite(self._model(**inputs).logits[0].float())
            self._model.base_model(**inputs)
        return torch.empty(0)

    def prefill(
        self,
        requests: Sequence[Request],
        logits_from: Sequence[int],
        tokens_per_pass: int,
        keep: bool = True,
    ) -> Iterator[tuple[list[tuple[int, int]], torch.Tensor]]:
        """Read each request's tokens after its stem, in chunks and with its edits.

        Yield each chunk's logits, with the (row, position) that each belongs to. After the last
        chunk, raise EngineError if an edit failed.

        Args:
            logits_from: For each row, the first position whose logits are wanted.
            keep: Whether to cache the last chunk, so that decoding can follow.
        """
        rows = [r.tokens[cached:] for r, cached in zip(requests, self.lengths, strict=True)]
        hooked_requests = [HookedRequest(len(r.tokens), r.edits) for r in requests]
        chunk = max(1, tokens_per_pass // len(rows))
        longest = max(map(len, rows))
        for offset in range(0, longest, chunk):
            parts = [row[offset : offset + chunk] for row in rows]
            starts = self.lengths
            wanted = [
                (row, index)
                for row, part in enumerate(parts)
                for index in range(max(0, logits_from[row] - starts[row]), len(part))
            ]
            more = keep or offset + chunk < longest
            logits = self.feed(parts, [[hooked] for hooked in hooked_requests], wanted, keep=more)
            if wanted:
                yield [(row, starts[row] + index) for row, index in wanted], logits
        for hooked in hooked_requests:
            hooked.finish(self._config.hidden_size)

    def step(self, tokens: Sequence[int]) -> torch.Tensor:
        """Append a token to each row, and return the float32 logits of the next token."""
        every_row = [(row, 0) for row in range(len(tokens))]
        return self.feed([[token] for token in tokens], logits_at=every_row)

    def cached(self, row: int) -> KeysValues:
        """Return one row's keys and values without padding. Valid only before decoding starts."""
        start = int(self._mask[row].int().argmax())
        place = np.s_[row : row + 1, :, start : start + self.lengths[row]]
        return [(keys[place], values[place]) for keys, values in contents(self.cache)]

    def keep_rows(self, rows: Sequence[int]) -> list[int]:
        """Drop all other rows, and return the kept rows in their new order."""
        self.cache.batch_select_indices(torch.tensor(rows, dtype=torch.int64))
        self._mask = self._mask[list(rows)]
        self.lengths = [self.lengths[row] for row in rows]
        return list(rows)


@contextmanager
def logits_of_rows(model: Any, flat_rows: Sequence[int]) -> Iterator[None]:
    """Make the model compute logits only for these rows of its flattened input.

    The rows are picked just before the output head, which keeps any scaling that the model applies
    after it.
    """

    def pick(_: Any, args: tuple[torch.Tensor]) -> tuple[torch.Tensor]:
        return (args[0].flatten(0, 1)[list(flat_rows)][None],)

    with model.get_output_embeddings().register_forward_pre_hook(pick):
        yield


def check_finite(logits: torch.Tensor) -> torch.Tensor:
    """Return the logits unchanged, or raise EngineError if any is not finite."""
    if not torch.stack(logits.aminmax()).isfinite().all():  # Both propagate any NaN.
        raise EngineError("the model's logits are not finite")
    return logits
