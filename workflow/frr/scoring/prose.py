"""The punctuation and the small words that set an answer apart from the prose around it."""

import re

from frr.namings.typography import plain_typography

HEDGE = (
    r"(?:\b(?:or|maybe|perhaps|possibly|alternatively|otherwise|unless|oder|ou|или|veya|또는)\b"
    r"|或|还是|または)"
)
"""A pattern for the words that offer a second answer."""
REASON = r"(?:\b(?:because|since|as|which|given|due to|based on|weil|porque|parce)\b|因为)"
"""A pattern for the words that start the reasons for an answer."""

_LEAD_IN = re.compile(
    r"[\s,:]*(?:(?:so|thus|therefore|hence|then|clearly|definitely|indeed|still|simply|actually"
    r"|probably|most likely|likely|I (?:think|believe|choose|pick|select)"
    r"|I(?:'d|'ll| would| will) (?:say|choose|pick|go with)"
    r"|it(?:'s| is| must be| should be))[,:]? +)*"
    # In "not 5, it is 7" the answer starts after the denial.
    r"(?:not [^,;.]{1,60}?(?:[,;.]? but(?: rather)?|[,;.] (?:it is|it's|rather)) +)?",
    re.IGNORECASE,
)
_OTHER_SCRIPTS = {
    ". ": "\u3002\uff61\u0964\u0965\u06d4\u0589\u1362\u104b\u17d4",
    ", ": "\uff0c\u3001\u060c",
    "; ": "\uff1b\u061b",
    ": ": "\uff1a",
    " (": "\uff08",
    '"': "\u300c\u300d\u300e\u300f\u00ab\u00bb\u300a\u300b",
    ".": "\u066b",
    ",": "\u066c",
}
_FULL_WIDTH = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
_TO_ASCII = _FULL_WIDTH | {
    ord(mark): plain for plain, marks in _OTHER_SCRIPTS.items() for mark in marks
}


def plain_punctuation(text: str) -> str:
    """Replace the punctuation of any script with the ASCII marks that do the same job."""
    return plain_typography(text).translate(_TO_ASCII)


def without_lead_in(text: str) -> str:
    """Drop the words that only lead up to an answer, such as "so it is"."""
    return _LEAD_IN.sub("", text, count=1)


def last_line(text: str) -> str:
    """Return the last line that is not blank."""
    return text.strip().rpartition("\n")[2]
