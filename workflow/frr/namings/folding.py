"""Folding a text into the one spelling in which words are compared."""

import unicodedata
from bisect import bisect_right
from typing import NamedTuple

import regex

from frr.namings.typography import plain_typography

# A letter with its marks, if any part of it is outside ASCII.
_NON_ASCII_LETTER = regex.compile(r"(?=[^\P{L}A-Za-z]|[A-Za-z]\p{M})\X")


class Folded(NamedTuple):
    """A text in lower case, with plain typography and its letters in one Unicode normal form."""

    text: str
    anchors: list[tuple[int, int]]
    """The folded and the original offset of the text's start, and after each change of length."""

    def original(self, start: int, end: int) -> tuple[int, int]:
        """Return the offsets in the original text of a span of the folded one."""
        return self._original(start), self._original(end)

    def _original(self, offset: int) -> int:
        index = bisect_right(self.anchors, offset, key=lambda anchor: anchor[0]) - 1
        folded, original = self.anchors[index]
        return original + offset - folded


def fold(text: str, is_turkish: bool = False) -> Folded:
    """Fold away the differences that a mention ignores.

    Args:
        is_turkish: Whether "I" is the capital of the dotless i, and not of "i".
    """
    text = plain_typography(text)
    parts, anchors, done, growth = [], [(0, 0)], 0, 0
    for letter in _NON_ASCII_LETTER.finditer(text):
        normal = unicodedata.normalize("NFKC", letter[0])
        if normal != letter[0]:
            parts += [text[done : letter.start()], normal]
            done = letter.end()
            growth += len(normal) - len(letter[0])
            anchors.append((done + growth, done))
    text = "".join([*parts, text[done:]])
    if is_turkish:
        text = text.replace("I", "\N{LATIN SMALL LETTER DOTLESS I}")
    # `lower` would make two characters of İ, and would choose a sigma by its place in the word.
    text = text.replace("İ", "i").lower().replace("ς", "\N{GREEK SMALL LETTER SIGMA}")
    return Folded(text, anchors)
