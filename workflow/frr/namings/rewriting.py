"""Rewriting a text from one naming into another, word for word."""

import re
from collections.abc import Callable

from frr.namings.naming import Naming, Term, plain_spelling


def rewrite(
    text: str,
    source: Naming,
    target: Naming,
    keep: Callable[[int, int], bool] = lambda start, end: False,
    fix_articles: bool = False,
) -> str:
    """Replace each mention with the target naming's word, keeping its inflection and capitals.

    Args:
        keep: Given a mention's start and end, says whether to leave the mention as it is.
        fix_articles: Whether to make "a" or "an" agree with the new word that follows it.
    """
    changes = []
    for concept, start, end, verb in source.occurrences(text):
        if keep(start, end):
            continue
        said, place = text[start:end], (start, end)
        if verb:  # "Picked it up" becomes "attacked it".
            changes.append((start - 1, end, ""))
            said, place = f"{text[slice(*verb)]} {said}", verb
        new = _same_form(said, source.terms[concept], target.terms[concept])
        changes.append((*place, _same_capitals(said, new)))
    parts, done = [], 0
    for start, end, new in sorted(changes):
        before = text[done:start]
        if fix_articles and new:
            ending = "n" if new[0].lower() in "aeiou" else ""
            before = re.sub(r"\b([Aa])n?(\s+)\Z", rf"\g<1>{ending}\2", before)
        parts += [before, new]
        done = end
    return "".join([*parts, text[done:]])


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


def _same_capitals(old: str, new: str) -> str:
    if old.isupper() and len(old) > 1:
        return new.upper()
    return new[0].upper() + new[1:] if old[0].isupper() else new


def _same_form(said: str, source: Term, target: Term) -> str:
    """Return the target's form with the inflection of `said`, or its word if it lists none."""
    if plain_spelling(said) == source.spellings[0]:
        return target.word
    forms = {_inflection(word, target): word for word in reversed(target.forms)}
    return forms.get(_inflection(said, source), target.word)


def _inflection(said: str, term: Term) -> str:
    first = plain_spelling(said).split()[0]
    for ending in ("ing", "ed", "s"):
        if first.endswith(ending) and not first.endswith("ss"):
            return ending
    # Any other form is the bare word, or an irregular past tense such as "sold".
    return "" if term.spellings[0].replace(" ", "").startswith(first) else "ed"
