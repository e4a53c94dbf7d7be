"""Where a word may start and end, in any script. The patterns are for folded text.

A word ends where its script does. Chinese, Japanese and Thai put no spaces between words, so there
a word may end anywhere but inside a run of katakana. A Korean word may also end before particles.
"""

import regex

from frr.namings.languages.korean import PARTICLES

_KATAKANA = r"[\p{Katakana}ー]"
_HANGUL = r"\p{Hangul}"
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
_OWN_RULES = rf"[{_UNSPACED}{_HANGUL}]"
# A letter, mark or digit of any other script. \b would miss Markdown's _attack_.
_LETTER = rf"[^\p{{Z}}\p{{P}}\p{{S}}\p{{C}}{_UNSPACED}{_HANGUL}]"
_OUTSIDE_KATAKANA = rf"(?!(?<={_KATAKANA}){_KATAKANA})"
_OUTSIDE_HANGUL = rf"(?!(?<={_HANGUL}){_HANGUL})"
_AFTER_GAP = rf"(?:(?<!{_LETTER})|(?={_OWN_RULES})){_OUTSIDE_KATAKANA}{_OUTSIDE_HANGUL}"

START = (
    rf"{_AFTER_GAP}"
    r"(?<!\bun-)(?<!\bre-)"  # A hyphen after these does not split a word.
    r"(?!(?<=(?<!\\)\\)[a-z])"  # The LaTeX command \left is not the word "left".
)
END = (
    rf"(?!\p{{M}})(?:(?!{_LETTER})|(?<={_OWN_RULES})){_OUTSIDE_KATAKANA}"
    rf"(?:{_OUTSIDE_HANGUL}|(?={PARTICLES}))"
)
_START, _END = regex.compile(_AFTER_GAP), regex.compile(END)


def spelling_pattern(spelling: str) -> str:
    """Return the pattern of a plain spelling, whose parts any separator may join."""
    return r"[ \t_-]+".join(map(regex.escape, spelling.split()))


def can_start(before: str, word: str) -> bool:
    """Whether a word is still a whole word when it is written straight after `before`."""
    return bool(_START.match(before + word, len(before)))


def can_end(word: str, after: str) -> bool:
    """Whether a word is still a whole word when `after` is written straight after it."""
    return bool(_END.match(word + after, len(word)))
