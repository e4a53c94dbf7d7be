"""One request's edits and pools, applied to whichever of its positions a forward pass holds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from frr.engines.arithmetic import apply_edit
from frr.engines.interface import Edit, Floats, Pool, Site
from frr.engines.pooling import PoolChunk
from frr.errors import EngineError

Place = tuple[Site, int]
_ROWS_FOR_MEDIAN = 32


@dataclass
class Stream:
    """The states at one place in a forward pass, as [row, width] views.

    vLLM's native blocks leave the residual stream as two parts that the next block adds.
    """

    main: torch.Tensor
    addend: torch.Tensor | None = None

    def read(self, rows: torch.Tensor) -> torch.Tensor:
        states = self.main[rows].float()
        return states if self.addend is None else states + self.addend[rows].float()

    def write(self, rows: torch.Tensor, states: torch.Tensor) -> None:
        self.main[rows] = states.to(self.main.dtype)
        if self.addend is not None:
            self.addend[rows] = 0


class HookedRequest:
    """What the hooks must do to one request, and what they have captured from it.

    It is keyed by absolute position, so chunking and recomputation change nothing.
    """

    def __init__(self, length: int, edits: Sequence[Edit], pools: Sequence[Pool] = ()) -> None:
        self.length, self.edits, self.pools = length, edits, pools
        self.seen = 0
        """Every position before this one has been through the hooks."""
        self.fault: str | None = None
        self.total: torch.Tensor | None = None
        """If it starts as a zero, the sum of every state that was read, to compare between GPUs."""
        self.carried: dict[tuple[int, int], torch.Tensor] = {}
        """By (pool, layer), the states of spans that the last chunk left unfinished."""
        self._sums: list[dict[int, torch.Tensor]] = [{} for _ in pools]
        self._finite: dict[torch.device, torch.Tensor] = {}

    @property
    def first_needed(self) -> int:
        starts = [start for pool in self.pools for start, _, _ in pool.spans]
        edited = [position for edit in self.edits for position in edit.positions]
        return min(starts + edited, default=self.length)

    def note_values(self, values: torch.Tensor) -> None:
        # Kept on the device until the end: asking now would stall it at every layer.
        finite = values.isfinite().all()
        self._finite[values.device] = finite & self._finite.get(values.device, finite)

    def note_read(self, states: torch.Tensor) -> torch.Tensor:
        if self.total is not None:
            self.total = self.total + states.sum(dim=0)
        return states

    def add(self, pool: int, layer: int, slots: torch.Tensor, values: torch.Tensor) -> None:
        sums = self._sums[pool]
        if layer not in sums:
            sums[layer] = values.new_zeros(self.pools[pool].slots, values.shape[1])
        sums[layer][slots] += values

    def finish(self, width: int) -> list[Floats]:
        """Check that all that was planned was done. Gives each pool's [slot, layer, width]."""
        if self.fault:
            raise EngineError(self.fault)
        if self.seen < self.length and self.first_needed < self.length:
            raise EngineError(f"positions from {self.seen} on never reached the hooks")
        if not all(self._finite.values()):
            has_sinks = any(pool.skip_sinks for pool in self.pools)
            sinks = ", or every token of a mention is an attention sink" if has_sinks else ""
            raise EngineError(f"an edited or captured activation is not finite{sinks}")
        return [
            torch.stack([sums[layer].cpu() for layer in pool.layers], dim=1).numpy()
            if pool.spans
            else np.zeros((pool.slots, len(pool.layers), width), np.float32)
            for pool, sums in zip(self.pools, self._sums, strict=True)
        ]


class RequestChunk:
    """The work for a run of one request's positions that sits at `first_row` of a forward pass."""

    def __init__(self, hooked: HookedRequest, start: int, count: int, first_row: int) -> None:
        self.hooked = hooked
        end, shift = start + count, first_row - start
        if start > max(hooked.seen, hooked.first_needed):
            hooked.fault = (
                f"positions {hooked.seen} to {start} came from a cache and skipped the hooks"
            )
        self._edits = []
        for edit in hooked.edits:
            positions = np.array(edit.positions, dtype=np.int64)
            if (inside := (positions >= start) & (positions < end)).any():
                rows = torch.from_numpy(positions[inside] + shift)
                self._edits.append((edit, rows, np.array(edit.rows)[inside]))
        self._pools = []
        for index, pool in enumerate(hooked.pools):
            # A preempted request is computed again: edit again, but pool only once.
            chunk = PoolChunk(pool, max(start, hooked.seen), end)
            if len(chunk.positions):
                self._pools.append((index, chunk, torch.from_numpy(chunk.positions + shift)))
        self._some_rows = first_row + torch.arange(0, count, count // _ROWS_FOR_MEDIAN + 1)
        hooked.seen = max(hooked.seen, end)
        self.pending: set[Place] = {
            (edit.site, layer) for edit, _, _ in self._edits for layer in edit.vectors.layers
        }
        for _, chunk, _ in self._pools:
            self.pending.update(("residual", layer) for layer in chunk.pool.layers)

    def visit(self, place: Place, stream: Stream) -> None:
        self.pending.remove(place)
        site, layer = place
        device = stream.main.device
        for edit, rows, vector_rows in self._edits:
            if edit.site == site and layer in edit.vectors.layers:
                table = edit.vectors.values[edit.vectors.layers.index(layer)]
                rows = rows.to(device)
                vectors = torch.from_numpy(table[vector_rows]).to(device)
                states = self.hooked.note_read(stream.read(rows))
                stream.write(rows, apply_edit(edit, states, vectors))
                self.hooked.note_values(stream.read(rows))
        for index, chunk, rows in self._pools:
            if site == "residual" and layer in chunk.pool.layers:
                self._pool(index, chunk, layer, rows.to(device), stream)

    def _pool(
        self, index: int, chunk: PoolChunk, layer: int, rows: torch.Tensor, stream: Stream
    ) -> None:
        hooked, median = self.hooked, None
        states = hooked.note_read(stream.read(rows))
        carried = hooked.carried.get((index, layer), states[:0])
        if chunk.pool.skip_sinks:
            # The carried states count too, since a chunk may hold a single token.
            some = torch.cat([carried, stream.read(self._some_rows.to(rows.device))])
            median = some.norm(dim=-1).median()
        states = torch.cat([carried, states])
        hooked.carried[index, layer] = chunk.carried(states)
        slots, pooled = chunk.averaged(states, median)
        hooked.note_values(pooled)
        hooked.add(index, layer, slots, pooled)

    def close(self) -> None:
        if self.pending:
            site, layer = min(self.pending)
            self.hooked.fault = f"an edit or capture planned at layer {layer} ({site}) did not run"
