"""A batch of sequences in a transformers model, each of which starts from its own cached stem."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch.nn.attention import SDPBackend, sdpa_kernel

from frr.engines.hf.cache import KeysValues, contents, new_cache, stem_length, stop_keeping
from frr.engines.hooked import HookedRequest, RequestChunk
from frr.engines.hooks import Hooks
from frr.errors import EngineError

# Not cuDNN's kernel, with which one request decodes differently from run to run.
REPEATABLE_KERNELS = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]


class Batch:
    """Rows are laid out as [padding, stem, tokens, padding, generated tokens].

    The attention mask hides the padding, and each token is given its true position.
    """

    def __init__(self, model: Any, hooks: Hooks, stems: Sequence[KeysValues]) -> None:
        self._model, self._hooks = model, hooks
        self.cache = new_cache(model.config.get_text_config().num_hidden_layers, stems)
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
        """Append tokens to each row, and return float32 logits at each (row, offset) asked for.

        `hooked_requests` has a list for each row. Without `keep`, nothing is cached or may follow.
        """
        width = max(map(len, rows))
        counts = torch.tensor([len(row) for row in rows])[:, None]
        real = torch.arange(width) < counts
        tokens = torch.tensor([[*row, *[0] * (width - len(row))] for row in rows])
        positions = (torch.tensor(self.lengths)[:, None] + torch.arange(width)) * real
        # Padding after the last token cannot be seen by it, and no mask means a faster kernel.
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
        rows: Sequence[Sequence[int]],
        hooked_requests: Sequence[HookedRequest],
        logits_from: Sequence[int],
        tokens_per_pass: int,
        keep: bool = True,
    ) -> Iterator[tuple[list[tuple[int, int]], torch.Tensor]]:
        """Feed rows in chunks. Yields logits, with the (row, position) that each belongs to."""
        chunk, longest = max(1, tokens_per_pass // len(rows)), max(map(len, rows))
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

    def step(self, tokens: Sequence[int]) -> torch.Tensor:
        """Appends a token to each row, and gives the float32 logits of the next."""
        every_row = [(row, 0) for row in range(len(tokens))]
        return self.feed([[token] for token in tokens], logits_at=every_row)

    def cached(self, row: int) -> KeysValues:
        """One row's keys and values, without its padding. For a batch that has not yet decoded."""
        start = int(self._mask[row].int().argmax())
        place = slice(row, row + 1), slice(None), slice(start, start + self.lengths[row])
        return [(keys[place], values[place]) for keys, values in contents(self.cache)]

    def keep_rows(self, rows: Sequence[int]) -> list[int]:
        """Drops the other rows. Gives the rows' new order."""
        self.cache.batch_select_indices(torch.tensor(rows, dtype=torch.int64))
        self._mask = self._mask[list(rows)]
        self.lengths = [self.lengths[row] for row in rows]
        return list(rows)


@contextmanager
def logits_of_rows(model: Any, flat_rows: Sequence[int]) -> Iterator[None]:
    """Inside the block, the model gives logits for these rows of its input alone.

    Picking them just before the head keeps any scaling that the model applies after it.
    """

    def pick(_: Any, args: tuple[torch.Tensor]) -> tuple[torch.Tensor]:
        return (args[0].flatten(0, 1)[list(flat_rows)][None],)

    with model.get_output_embeddings().register_forward_pre_hook(pick):
        yield


def check_finite(logits: torch.Tensor) -> torch.Tensor:
    if not torch.stack(logits.aminmax()).isfinite().all():  # A NaN reaches both.
        raise EngineError("the model's logits are not finite")
    return logits
