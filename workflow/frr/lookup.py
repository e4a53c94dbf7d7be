"""Finding the probes, analyses, figures and kinds of family that modules define."""

from collections.abc import Iterable
from importlib import import_module
from types import ModuleType
from typing import TypeVar

T = TypeVar("T")


def import_all(package: str, names: Iterable[str]) -> list[ModuleType]:
    """Import the named modules of a package."""
    return [import_module(f"{package}.{name}") for name in names]


def defined_in(module: ModuleType, kind: type[T]) -> list[T]:
    """Return the instances of `kind` among a module's globals, each once, in definition order."""
    found = {id(value): value for value in vars(module).values() if isinstance(value, kind)}
    return list(found.values())
