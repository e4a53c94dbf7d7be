"""Reading namings from YAML files and tables, and generating seeded ones."""

import random
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from frr.base import CLEAN, Concept, derive_seed, describe_invalid
from frr.errors import InputError
from frr.inputs.cells import usable
from frr.inputs.files import read_yaml_mapping
from frr.inputs.tables import is_table, read_table
from frr.namings.naming import Naming

SEEDED = re.compile(r"random-\d+")
_KEYS = ("concept", "naming")
_NOTES = re.compile(r"#.*|(?:\w+ )?(?:notes?|comments?|remarks?|descriptions?)", re.IGNORECASE)
_ENDINGS = {"action": ("", "s", "ing", "ed"), "predicate": ("", "s")}


def make_naming(given: Naming | str, concepts: Sequence[Concept]) -> Naming:
    """Return the given naming, or build one from its name.

    `clean` uses the concepts' own names. Any other name is the seed of a pseudoword for each
    concept.
    """
    if isinstance(given, Naming):
        return given
    terms = {c.name: c.name if given == CLEAN else _pseudoword(given, c) for c in concepts}
    try:
        return Naming.model_validate({"name": given, "terms": terms})
    except ValidationError as error:
        raise InputError(f"naming {given}: {describe_invalid(error)}") from error


def read_namings(path: Path) -> dict[str, Naming]:
    """Read the namings in a YAML file or a table, by name."""
    read = _read_table if is_table(path) else read_yaml_mapping
    namings = {}
    for given, terms in read(path).items():
        name = CLEAN if str(given).lower() == CLEAN else str(given)
        if isinstance(terms, dict):  # PDDL names have no letter case.
            terms = _unique([(str(key).lower(), term) for key, term in terms.items()], path)
        try:
            namings[name] = Naming(name=name, terms=terms)
        except ValidationError as error:
            raise InputError(f"{path}, naming {name}: {describe_invalid(error)}") from error
    return namings


def _read_table(path: Path) -> Mapping[str, Any]:
    """Read a table that has a row for each concept, or a row for each naming.

    A cell holds a word and then its forms, separated by `|`.
    """
    given = read_table(path, _KEYS)
    cells = zip(given.headings, *(row for _, row in given.rows), strict=True)
    columns = [column for column in cells if any(column) and not _NOTES.fullmatch(column[0])]
    columns.sort(key=lambda column: column[0].lower() not in _KEYS)
    # A row that holds only a note is now empty.
    try:
        rows = [_words(row) for row in zip(*columns, strict=True) if any(row)]
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    if rows[0][0].lower() == "concept":  # Transpose, so that each row is a naming.
        rows = list(zip(*rows, strict=True))
    header, *namings = rows
    table = []
    for name, *words in namings:
        if not name or not all(header):
            raise InputError(f"{path} has a row or column of words that has no heading. Add one.")
        terms = [
            (key, word.split("|")) for key, word in zip(header[1:], words, strict=True) if word
        ]
        table.append((name, _unique(terms, path)))
    return _unique(table, path)


def _words(row: Sequence[str]) -> tuple[str, ...]:
    return tuple(usable(cell).strip() for cell in row)


def _unique(pairs: Sequence[tuple[str, Any]], path: Path) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"{path} lists {repeated[0]} twice. Remove one.")
    return dict(pairs)


def _pseudoword(naming: str, concept: Concept) -> list[str]:
    """Return a made-up word and its forms, which depend only on the two names."""
    rng = random.Random(derive_seed(naming, concept.name))
    letters = ("bdfgklmnprtvz", "aiou", "dgkvz", "aeiou", "bdfgklmnprtvz", "aiou", "bfkmnp")
    word = "".join(map(rng.choice, letters))
    return [word + ending for ending in _ENDINGS[concept.kind]]
