"""Keeping a loaded model for the next job of a pack."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

from frr.engines.interface import Engine
from frr.errors import InputError


class Loaded(NamedTuple):
    engine: Engine
    longest: int
    """The most tokens that a request may have."""
    facts: dict[str, Any]
    """For the provenance of every result that it gives."""
    close: Callable[[], None] = lambda: None


@dataclass
class _Kept:
    key: str = ""
    outcome: Loaded | InputError | None = None


_kept: list[_Kept] = []


@contextmanager
def keeping_models() -> Iterator[None]:
    """Within it, a job gets the last job's engine if that will do."""
    _kept.append(_Kept())
    try:
        yield
    finally:
        _kept.pop()


def is_kept() -> bool:
    return bool(_kept)


def load_once(key: str, longest: int, load: Callable[[], Loaded]) -> Loaded:
    """`key` covers all that `load` depends on. A model that was refused is not loaded again."""
    kept = _kept[-1] if _kept else _Kept()
    if isinstance(kept.outcome, Loaded) and (kept.key != key or kept.outcome.longest < longest):
        kept.outcome.close()
        kept.outcome = None
        gc.collect()  # Its memory must be free before the next is loaded.
    if kept.outcome is None or kept.key != key:
        try:
            kept.key, kept.outcome = key, load()
        except InputError as error:
            kept.key, kept.outcome = key, error
    if isinstance(kept.outcome, InputError):
        raise kept.outcome
    return kept.outcome
