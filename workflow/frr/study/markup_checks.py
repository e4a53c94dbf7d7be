"""Checks of the concepts that a user's own prompts hold in code or LaTeX, where none is renamed."""

from collections.abc import Iterator

from frr.base import CLEAN
from frr.errors import InputError
from frr.families.prompts.words import OwnWords
from frr.namings.markup import markup_test
from frr.study.config.families import Family

_CURE = "To have it renamed, write it as plain text, with no backticks or dollar signs around it."


def check_concepts_are_renamed(family: Family) -> None:
    """Refuse a concept that stands only in code or LaTeX. Every naming would be clean in it."""
    in_markup, in_prose = _first_places(family)
    for concept in sorted(in_markup.keys() - in_prose.keys()):
        raise InputError(
            f"the prompts hold the word for {concept} only in code or LaTeX, as in "
            f"{in_markup[concept]}, so no naming would replace it. {_CURE}"
        )


def markup_warnings(family: Family) -> Iterator[str]:
    """Yield a warning for each concept whose clean word stays in some code or LaTeX."""
    in_markup, _ = _first_places(family)
    for concept, place in in_markup.items():
        yield f"{place} holds the word for {concept} in code or LaTeX, where it stays. {_CURE}"


def _first_places(family: Family) -> tuple[dict[str, str], dict[str, str]]:
    """Return the first prompt that has each concept in markup, and the first that has it in prose.

    Both are empty unless the family renames a user's own prompts.
    """
    in_markup: dict[str, str] = {}
    in_prose: dict[str, str] = {}
    if family.namings == (CLEAN,) or not isinstance(family, OwnWords):
        return in_markup, in_prose
    clean = family.own_clean_naming()
    for question in family.questions:
        for text in question.texts:
            is_markup = markup_test(text)
            for concept, start, end in clean.find(text):
                places = in_markup if is_markup(start, end) else in_prose
                places.setdefault(concept, question.place)
    return in_markup, in_prose
