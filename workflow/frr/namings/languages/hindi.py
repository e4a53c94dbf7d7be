"""The plurals of Hindi nouns."""

import regex

PLURAL_ENDING = r"(?:े|ों|ें|[िु]?(?:या[ँं]|यों|ओं|ए[ँं]))"
"""A pattern for the endings that follow a noun, or replace its last vowel."""
_POSTPOSITION = regex.compile(r" (?:ने|को|से|का|की|के|में|पर)(?![\p{L}\p{M}])")


def is_plural(form: str, after: str) -> bool:
    """Whether a form of a noun is a plural, given the text that follows it."""
    if form.endswith("े"):  # Before a postposition, this ending marks a singular.
        return not _POSTPOSITION.match(after)
    return bool(regex.search(rf"{PLURAL_ENDING}\Z", form))
