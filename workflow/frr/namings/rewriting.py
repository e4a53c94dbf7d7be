"""Rewriting a text from one naming into another, word for word."""

from collections.abc import Callable, Mapping

from frr.namings.articles import labels_like_articles, with_agreeing_article
from frr.namings.boundaries import can_end, can_start
from frr.namings.forms import same_form
from frr.namings.languages import turkish
from frr.namings.languages.korean import with_agreeing_particle
from frr.namings.naming import Naming

_CONTEXT = 40
"""How many characters after a word can bear on its form, its article or its end."""


def rewrite(
    text: str,
    source: Naming,
    target: Naming,
    keep: Callable[[int, int], bool] = lambda start, end: False,
    fix_articles: bool = False,
    word_at: Mapping[int, str] | None = None,
) -> str:
    """Replace each mention with the target naming's word, keeping its inflection and capitals.

    Args:
        keep: Given a mention's start and end, says whether to leave the mention as it is.
        fix_articles: Whether to make "a" or "an" agree with the new word that follows it.
        word_at: The concept whose word a mention gets in place of its own, by the mention's start.
    """
    upper = turkish.upper if source.is_turkish or target.is_turkish else str.upper
    changes = []
    for found in source.occurrences(text):
        if keep(found.start, found.end):
            continue
        said, place = text[found.start : found.end], (found.start, found.end)
        if found.verb:  # "Picked it up" becomes "attacked it".
            changes.append((found.start - 1, found.end, ""))
            said, place = f"{text[slice(*found.verb)]} {said}", found.verb
        new = same_form(
            found,
            source,
            target,
            text[found.end : found.end + _CONTEXT],
            (word_at or {}).get(found.start),
        )
        changes.append((*place, _same_capitals(said, new, upper)))
    return _apply(text, sorted(changes), fix_articles)


def _apply(text: str, changes: list[tuple[int, int, str]], fix_articles: bool) -> str:
    """Put each new word in its span of the text, and fit the text on both sides to it."""
    starts = [*(start for start, _, _ in changes), len(text)]
    labels = labels_like_articles(text)
    parts = [text[: starts[0]]]
    for (start, end, new), next_start in zip(changes, starts[1:], strict=True):
        after = text[end:next_start]
        if not new:
            parts.append(after)
            continue
        if fix_articles:
            old, context = text[start:end], text[end : end + _CONTEXT]
            parts[-1] = with_agreeing_article(parts[-1], old, new, context, labels)
        after = with_agreeing_particle(new, after)
        # A word that replaces a Chinese one must not run into a label, a digit or another word.
        last_character = "".join(parts[-2:])[-1:]
        if not can_start(last_character, new):
            new = " " + new
        if not can_end(new, after[:_CONTEXT]):
            new += " "
        parts += [new, after]
    return "".join(parts)


def without_own_uses(text: str, source: Naming, target: Naming) -> str:
    """Return the text with "..." wherever it already uses a word of the target naming.

    "Let me attack this problem" is not about the action that the target calls "attack". Left as it
    is, it would count as a mention of that action once the text is rewritten.
    """
    mentions = {at for _, start, end in source.find(text) for at in range(start, end)}
    parts, done = [], 0
    for _, start, end in target.find(text):
        if mentions.isdisjoint(range(start, end)):
            parts += [text[done:start], "..."]
            done = end
    return "".join([*parts, text[done:]])


def _same_capitals(old: str, new: str, upper: Callable[[str], str]) -> str:
    if old.isupper() and len(old) > 1:
        return upper(new)
    return upper(new[0]) + new[1:] if old[0].isupper() else new
