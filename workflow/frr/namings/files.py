"""Where namings come from: YAML files, CSV tables and seeds."""

import random
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from frr.base import CLEAN, Concept, derive_seed, describe_invalid
from frr.errors import InputError
from frr.inputs.files import read_yaml_mapping
from frr.inputs.tables import TABLE_SUFFIXES, read_table
from frr.namings.naming import Naming

SEEDED = re.compile(r"random-\d+")
_KEYS = ("concept", "naming")
_NOTES = re.compile(r"#.*|(?:\w+ )?(?:notes?|comments?|remarks?|descriptions?)", re.IGNORECASE)
_ENDINGS = {"action": ("", "s", "ing", "ed"), "predicate": ("", "s")}


def make_naming(given: Naming | str, concepts: Sequence[Concept]) -> Naming:
    """A name alone is a seeded naming, or a clean one that says the domain's own names."""
    if isinstance(given, Naming):
        return given
    terms = {c.name: c.name if given == CLEAN else _made_up(given, c) for c in concepts}
    try:
        return Naming.model_validate({"name": given, "terms": terms})
    except ValidationError as error:
        raise InputError(f"naming {given}: {describe_invalid(error)}") from error


def read_namings(path: Path) -> dict[str, Naming]:
    is_table = path.suffix.lower() in TABLE_SUFFIXES
    namings = {}
    for given, terms in (_read_table(path) if is_table else read_yaml_mapping(path)).items():
        name = CLEAN if str(given).lower() == CLEAN else str(given)
        if isinstance(terms, dict):  # PDDL names have no letter case.
            terms = _unique([(str(key).lower(), term) for key, term in terms.items()], path)
        try:
            namings[name] = Naming(name=name, terms=terms)
        except ValidationError as error:
            raise InputError(f"{path}, naming {name}: {describe_invalid(error)}") from error
    return namings


def _read_table(path: Path) -> Mapping[str, Any]:
    """A row for each concept, or for each naming. A cell is a word, then `|` and its forms."""
    given = read_table(path, _KEYS)
    cells = zip(given.headings, *(row for _, row in given.rows), strict=True)
    columns = [column for column in cells if any(column) and not _NOTES.fullmatch(column[0])]
    columns.sort(key=lambda column: column[0].lower() not in _KEYS)
    # A row that holds only a note is now empty.
    rows = [row for row in zip(*columns, strict=True) if any(row)]
    header, *namings = zip(*rows, strict=True) if rows[0][0].lower() == "concept" else rows
    table = []
    for name, *words in namings:
        if not name or not all(header):
            raise InputError(f"{path} has a row or column that holds words, but has no heading")
        terms = [
            (key, word.split("|")) for key, word in zip(header[1:], words, strict=True) if word
        ]
        table.append((name, _unique(terms, path)))
    return _unique(table, path)


def _unique(pairs: Sequence[tuple[str, Any]], path: Path) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    if repeated := [key for key in keys if keys.count(key) > 1]:
        raise InputError(f"{path} lists {repeated[0]} twice")
    return dict(pairs)


def _made_up(naming: str, concept: Concept) -> list[str]:
    """A word and its forms. It depends on the two names alone."""
    rng = random.Random(derive_seed(naming, concept.name))
    letters = ("bdfgklmnprtvz", "aiou", "dgkvz", "aeiou", "bdfgklmnprtvz", "aiou", "bfkmnp")
    word = "".join(map(rng.choice, letters))
    return [word + ending for ending in _ENDINGS[concept.kind]]
