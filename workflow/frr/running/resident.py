"""Keep a model loaded for the next job of a pack."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from frr.engines.interface import Engine
from frr.errors import InputError


class Loaded(NamedTuple):
    """A loaded engine, with its length limit and the function that shuts it down."""

    engine: Engine
    longest: int
    """The most tokens that a request may have."""
    facts: dict[str, Any]
    """Facts to add to the provenance of every result from this engine."""
    close: Callable[[], None] = lambda: None


@dataclass
class _Kept:
    key: str = ""
    outcome: Loaded | InputError | None = None


_kept: list[_Kept] = []


@contextmanager
def keeping_models() -> Iterator[None]:
    """Let each job inside the block reuse the previous job's engine, if that engine suits it."""
    _kept.append(_Kept())
    try:
        yield
    finally:
        _kept.pop()


def is_kept() -> bool:
    """Whether the caller is inside `keeping_models`."""
    return bool(_kept)


def load_once(key: str, longest: int, load: Callable[[], Loaded]) -> Loaded:
    """Return the kept engine if it has this key and takes `longest` tokens, or else load one.

    `key` must cover everything that `load` depends on. If a model was refused with an InputError,
    that error is raised again without another load.
    """
    kept = _kept[-1] if _kept else _Kept()
    if isinstance(kept.outcome, Loaded) and (kept.key != key or kept.outcome.longest < longest):
        kept.outcome.close()
        kept.outcome = None
        gc.collect()  # Free the old model's memory before the next one is loaded.
    if kept.outcome is None or kept.key != key:
        try:
            kept.key, kept.outcome = key, load()
        except InputError as error:
            kept.key, kept.outcome = key, error
    if isinstance(kept.outcome, InputError):
        raise kept.outcome
    return kept.outcome
