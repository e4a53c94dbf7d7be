"""Evaluating LaTeX fractions, roots and powers with math-verify."""

import logging
import re
import unicodedata
from fractions import Fraction
from functools import lru_cache

UNREADABLE = "\ufffd"
"""The placeholder for an expression with no known value, whose digits must not be read as one."""

_FUNCTION = r"\\(?:[dtc]?frac|sqrt|pi|pm|log|ln|exp|sin|cos|tan|[dt]?binom)(?![a-z])"
_PART = rf"{_FUNCTION}|\d+(?:\.\d+)?|\\(?:times|cdot|div|left|right)(?![a-z])|[-+*/^_!(){{}}\[\] ]"
_RUN = re.compile(rf"(?<![A-Za-z\d_.])(?=-?(?:\(|\d|{_FUNCTION}))(?:{_PART}){{1,400}}")
_NEEDS_EVALUATING = re.compile(rf"{_FUNCTION}|\^")
_SYMBOLS = {"\u03c0": r"\pi ", "\u00b1": r"\pm ", "\u00d7": r"\times ", "\u2044": "/"}
_SUPERSCRIPTS = "\u2070\u00b9\u00b2\u00b3\u2074-\u2079\u207b"
_SMALL_POWER = re.compile(r"\^ ?(?:\{-?\d{1,2}(?:/\d)?\}|\d{1,2}(?!\d))(?! ?\^)")
_LONGEST = 200


def evaluated(text: str) -> str:
    """Return the text with each expression replaced by its value, such as `-1/2` or `4.2426`."""
    return _RUN.sub(_evaluate_run, _as_latex(text))


def _as_latex(text: str) -> str:
    """Rewrite Unicode maths as LaTeX, and drop superscripts that are not powers."""

    def spelled(found: re.Match[str]) -> str:
        return unicodedata.normalize("NFKC", found[0]).replace("\u2212", "-")

    text = re.sub(rf"(?<=\d)[{_SUPERSCRIPTS}]+", lambda power: f"^{{{spelled(power)}}}", text)
    text = re.sub(r"(?<!-) ?[\u00bc-\u00be\u2150-\u215e]", lambda part: " " + spelled(part), text)
    text = re.sub(r"[\u00bc-\u00be\u2150-\u215e]", spelled, text)
    text = re.sub(r"\u221a ?\(?(\d+(?:\.\d+)?)\)?", r"\\sqrt{\1}", text)
    text = re.sub(r"\^\{?(?:\\circ|\\text\{[a-z]+\}|st|nd|rd|th)\}?", "", text)
    text = re.sub(r"\\[()\[\]]", " $ ", text)
    return text.translate(str.maketrans(_SYMBOLS))


def _evaluate_run(run: re.Match[str]) -> str:
    if not _NEEDS_EVALUATING.search(run[0]):
        return run[0]
    # The match may include the punctuation around the expression.
    latex = _balanced(run[0]).rstrip(" -+*/_!")
    if not latex:
        return run[0][0] + _RUN.sub(_evaluate_run, run[0][1:].lstrip("(-"))
    value = _value(latex) if _is_bounded(latex) else None
    return f" {UNREADABLE if value is None else value} {run[0][len(latex) :]}"


def _balanced(run: str) -> str:
    """Return the run up to the first bracket that closes nothing, or that is never closed."""
    opened: list[int] = []
    for at, mark in enumerate(run):
        if mark in "({[":
            opened.append(at)
        elif mark in ")}]":
            if not opened:
                return run[:at]
            opened.pop()
    # A command whose argument is cut short stays whole, and so is unreadable.
    return run[: opened[0]] if opened and run[opened[0]] != "{" else run


def _is_bounded(latex: str) -> bool:
    """Whether the expression is quick to evaluate. For example, 9^{9^9} is not."""
    powers = len(_SMALL_POWER.findall(latex))
    grows = re.search(r"!|binom.*\d{4}|exp", latex)
    return len(latex) <= _LONGEST and powers == latex.count("^") and powers <= 2 and not grows


@lru_cache(maxsize=4096)
def _value(latex: str) -> str | None:
    """Return the expression's value as a fraction or decimal, or None if it cannot be read."""
    import sympy
    from math_verify import LatexExtractionConfig, parse

    # `_is_bounded` replaces the library's timeout, which uses a signal.
    logging.getLogger("math_verify").setLevel(logging.ERROR)
    found = parse(
        rf"\boxed{{{latex}}}",
        [LatexExtractionConfig()],
        fallback_mode="no_fallback",
        extraction_mode="first_match",
        parsing_timeout=None,
    )
    if not found or not isinstance(found[0], sympy.Expr):
        return None
    exact = found[0].xreplace({x: sympy.Rational(str(x)) for x in found[0].atoms(sympy.Float)})
    value = exact.doit()
    if value.is_Rational:
        return str(Fraction(value.p, value.q)) if abs(value.p) + value.q < 10**400 else None
    return f"{float(value):.20f}" if value.is_number and value.is_real else None
