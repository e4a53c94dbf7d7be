"""Token ids in a form that is small enough to commit, and that any engine can continue."""

from collections.abc import Iterable
from pathlib import Path

from frr import __version__
from frr.base import Record
from frr.storage.records import read_records, write_records


class ArchivedTrace(Record):
    """The token ids of one trace, finished or not."""

    key: str
    """A hash of the model's revision, the prompt, the sampling and its seed, but no token limit."""
    puzzle: int
    sample: int
    prompt: list[int]
    response: list[int]
    stopped: bool
    """Whether the model ended the response. If not, a rollout continues it up to its limit."""
    engines: tuple[str, ...]
    """The engines that wrote a part of the response."""


def read_archived(path: Path) -> dict[str, ArchivedTrace]:
    """Return a file's archived traces by key. A file that does not exist yet holds none."""
    traces = read_records(path, "archived_traces", ArchivedTrace) if path.exists() else []
    return {trace.key: trace for trace in traces}


def write_archived(path: Path, traces: Iterable[ArchivedTrace], order: str) -> None:
    """Write archived traces, sorted by puzzle and sample.

    `order` records how the prompts listed their rules, so that a study with the other order can
    refuse the archive.
    """
    ordered = sorted(traces, key=lambda trace: (trace.puzzle, trace.sample))
    write_records(path, "archived_traces", {"frr": __version__, "order": order}, ordered)
