"""Turkish: its two letters i, and the suffixes of its nouns."""

# ruff: noqa: RUF001, RUF002

from collections.abc import Iterable

import regex

_SOFTENED = {"k": "ğg", "p": "b", "t": "d", "ç": "c"}
_HIGH = "[ıiuü]"
_POSSESSIVE = rf"(?:{_HIGH}?[mn](?:{_HIGH}z)?|s?{_HIGH})"
_CASE = rf"(?:[yn]?[aeıiuü]|n?[dt][ae](?:n|ki)?|n?{_HIGH}n(?:ki)?|y?l[ae])"
_COPULA = (
    rf"(?:[dt]{_HIGH}r|y?(?:[dt]{_HIGH}|m{_HIGH}ş|s[ae]|ken|{_HIGH}[mz])|s{_HIGH}n)(?:l[ae]r)?"
)
SUFFIXES = rf"(?:l[ae]r)?{_POSSESSIVE}?{_CASE}?(?:{_COPULA})?"
"""A pattern for the suffixes that a noun may take, in their order."""


def is_turkish(words: Iterable[str]) -> bool:
    """Whether any of the words has a letter that only Turkish and its relatives use."""
    return any(letter in word for word in words for letter in "ıİğĞ")


def changed_stems(word: str) -> list[str]:
    """Return what a noun may become before a suffix, as in "kitab-ı" and "oğl-u"."""
    softened = [word[:-1] + letter for letter in _SOFTENED.get(word[-1], "")]
    drops_vowel = regex.fullmatch(rf".+[^aeıioöuü]{_HIGH}[lmnrz]", word)
    return [*softened, word[:-2] + word[-1]] if drops_vowel else softened


def upper(text: str) -> str:
    """Return the text in capitals, with the dot of each i kept."""
    return text.replace("i", "İ").upper()
