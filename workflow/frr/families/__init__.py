"""The kinds of family. Each kind's module names its `PuzzleSource` as `SOURCE`."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from frr import RESOURCES
from frr.base import CLEAN, narrow
from frr.errors import InputError
from frr.families.kind import PuzzleSource
from frr.families.planning.source import BuiltInDomain
from frr.families.planning.wording import PlanningSet
from frr.lookup import import_all
from frr.namings.files import SEEDED, read_namings
from frr.namings.naming import Naming

_MODULES = (
    "blocksworld",
    "logistics",
    "pddl",
    "gsm8k.source",
    "lexicon",
    "prompts.source",
    "texts.source",
    "graph",
)

FAMILY_KINDS: dict[str, type[PuzzleSource]] = {
    module.SOURCE.kind_name(): module.SOURCE for module in import_all(__name__, _MODULES)
}


def source_of(family: PuzzleSource) -> PuzzleSource:
    """Return only those settings of a family that decide its puzzles."""
    return narrow(FAMILY_KINDS[family.kind], family)


def built_in(kind: str) -> PlanningSet:
    """Return the domain and worked examples of a planning kind that ships with frr."""
    source = FAMILY_KINDS[kind]
    assert issubclass(source, BuiltInDomain)
    return source.shared()


def listed_namings(
    kind: str, files: Sequence[str] = (), clean: Naming | None = None
) -> dict[str, Naming]:
    """Return the built-in namings of a kind of family and those in the user's files, by name.

    Args:
        clean: The clean naming, for a kind whose settings give the clean words.
    """
    namings = dict(_built_in_namings(kind)) or ({CLEAN: clean} if clean else {})
    for file in files:
        for name, naming in read_namings(Path(file)).items():
            if clean and name == CLEAN and _words(naming) == _words(clean):
                continue  # A table of namings may show the clean words beside the others.
            if name in namings or SEEDED.fullmatch(name):
                raise InputError(f"{file}: there is already a naming called {name}. Rename it.")
            namings[name] = naming
    return namings


@cache
def _built_in_namings(kind: str) -> dict[str, Naming]:
    path = RESOURCES / kind / "namings.yaml"
    return read_namings(path) if path.exists() else {}


def _words(naming: Naming) -> dict[str, str]:
    return {name: term.spellings[0] for name, term in naming.terms.items()}
