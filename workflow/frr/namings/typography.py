"""Normalising the typographic hyphens, spaces and quotes that models write."""

_PLAIN = {
    "-": "\u2010\u2011\u2012\u2013\u2212\ufe63\uff0d",
    " ": "\u00a0\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200C))),
    "'": "\u2018\u2019\u201a",
    '"': "\u201c\u201d\u201e",
}
_TABLE = {ord(mark): plain for plain, marks in _PLAIN.items() for mark in marks}


def plain_typography(text: str) -> str:
    """Replace typographic hyphens, spaces and quotes with ASCII ones, keeping every offset.

    An em dash stays, since it separates words and never joins them.
    """
    return text.translate(_TABLE)
