"""Reducing a text answer to what matters in it, and finding where it may end."""

import re
import unicodedata
from functools import lru_cache

from frr.scoring.prose import REASON, plain_punctuation

# Each of these pairs holds the text that it decorates. A sign with no partner is part of the text.
_PAIRS = [
    re.compile(pair)
    for pair in (
        r"\\(?:text\w*|math\w+|operatorname|boxed) ?\{((?:[^{}]|\{[^{}]*\})*)\}",
        r"(?<![\w*])\*{1,3}([^\s*](?:[^*]*[^\s*])?)\*{1,3}(?![A-Za-z\d*])",
        r"`+([^`]+)`+",
        r"\$+([^$]+)\$+",
        r"\\[(\[](.{1,400}?)\\[)\]]",
    )
]
_LATEX_SPACE = re.compile(r"\\(?:q?quad\b|[,;! ])")
_NO_MEANING = re.compile(
    r"\\(?:left|right|displaystyle)(?![a-z])|\\?\$(?=\d)|\\(?=[{}%&#_$])|(?<=\\)[dt](?=frac)"
    # A bold line such as "**Answer: yes**" leaves half of its pair in the answer.
    r"|(?<!\w)\*\*(?=\w)|(?<=[\w.!)\"])\*\*(?![A-Za-z\d(])"
)
_SUPERSCRIPT = re.compile(r"[\u2070\u00b9\u00b2\u00b3\u2074-\u207b]+")
_SINGLE_ARGUMENT = re.compile(r"(?<=[\^_])\{(\w)\}")
# After a digit or a lone letter, "!" is a factorial.
_FULL_STOP = re.compile(r"(?:(?<=[^.])\.{1,3}|(?<=[^\W\d]{2})!{1,3}|(?<=[^\x00-\x7f])!)$")
_ENCLOSED = re.compile(r"\"([^\"]+)\"|'(.+)'|\(([A-Za-z])\)")
_BREAK = re.compile(
    rf"[.!,;:](?=[*\"]*\s)| \(| - |\u2014|\n|\s(?={REASON})|(?=因为)"
    r"|(?:(?<=^yes)|(?<=^no)) (?=(?:it|he|she|they|there)\b)",
    re.IGNORECASE,
)
_SET_APART = re.compile(r"\*\*[^*]+\*\*|\"[^\"]+\"|`[^`]+`")
_MOST_BREAKS = 40


@lru_cache(maxsize=4096)
def without_markup(text: str) -> str:
    """Drop the Markdown and LaTeX that only decorate a text, and keep its brackets and signs."""
    text = _SUPERSCRIPT.sub(lambda power: f"^{{{power[0]}}}", plain_punctuation(text))
    text = _LATEX_SPACE.sub(" ", unicodedata.normalize("NFKC", text))
    # One decoration may hold another.
    for pair in (*_PAIRS, *_PAIRS):
        text = pair.sub(r"\1", text)
    return " ".join(_SINGLE_ARGUMENT.sub(r"\1", _NO_MEANING.sub("", text)).split())


def bare_answer(text: str) -> str:
    """Drop an answer's markup, the quotes around it and its full stop."""
    text = _FULL_STOP.sub("", without_markup(text)).strip()
    if enclosed := _ENCLOSED.fullmatch(text):
        text = _FULL_STOP.sub("", enclosed[enclosed.lastindex or 0].strip())
    return text


def plain_answer(text: str) -> str:
    """Normalise an answer: drop capitals, markup, quotes, a leading article and a full stop."""
    # Folding the Turkish capital İ leaves a dot above the i.
    folded = bare_answer(text).casefold().replace("i\u0307", "i")
    return re.sub(r"^(?:the|an?) (?=\w\w)", "", folded)


@lru_cache(maxsize=4096)
def comparable(text: str) -> str:
    """Return a text that equal answers share. A space counts only between two words."""
    return re.sub(r"(?<!\w) | (?!\w)", "", plain_answer(text))


def splits(text: str) -> list[tuple[str, str]]:
    """Return each way to cut a text into an answer and what follows it, the shortest first."""
    cuts = [found.start() for found in _BREAK.finditer(text)][:_MOST_BREAKS]
    if set_apart := _SET_APART.match(text):
        cuts = sorted({set_apart.end(), *cuts})
    return [(text[:cut], text[cut:]) for cut in cuts if cut]
