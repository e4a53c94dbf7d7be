"""Finding the answers that a response announces in words, and telling them from remarks."""

import re
from collections.abc import Iterator

from frr.scoring.statements import LONGEST, Statement, Strength

_NOUN = (
    r"\b(?:answer|antwort|respuesta|réponse|resposta|risposta|ответ|cevap|jawaban|उत्तर)"
    r"|\b(?:correct|right|best|final|my) (?:option|choice)|答案|答え|正解|정답|答(?=:)"
)
_VERB = (
    r"(?:(?:to|for) [^.,:\n]{1,60}? |here )?"
    r"(?:is|(?:would|should|must|will) be|remains|ist|lautet|es|est|é|è)\b"
    r"|(?:应该|就)?[是为為]|[は은]"
)
_ANNOUNCEMENT = re.compile(
    rf"(?:(?P<short>^A:)|(?:{_NOUN})[*_ ]{{0,9}}"
    rf"(?:(?P<label>[:=\u2014]|- |$)|(?:{_VERB})(?:[* ]{{0,3}}:)?))"
    r"(?:\s|[*_]+(?=\s)|\\\[\s|\$\$\s|```\w*\n)*",
    re.IGNORECASE | re.MULTILINE,
)
# The next four patterns look at the words before "answer", within its sentence.
_ANOTHER_ANSWER = re.compile(
    r"\b(?:this|that|your|their|another|other|each|any|whose|wrong|incorrect|common|tempting|naive"
    r"|previous|earlier|first|initial|original|rejected|alternative|runner-up"
    r"|(?:second|next)[- ]best)[ *]+$"
    r"|\b(?:check|verify|explain|justify|hope)\w* (?:the |my |our )?(?:final )?$"
    r"|\b(?:explanation|reasons?|reasoning|confidence) (?:of|for|behind|in) (?:\w+ ){1,2}$",
    re.IGNORECASE,
)
_SUPPOSING = re.compile(
    r"\b(?:if|unless|whether|otherwise|suppose|without|why|thought|(?:might|may|could) \w+)\b"
    r"|^\W*(?:at first|initially|had|some|others|many)\b",
    re.IGNORECASE,
)
_FIRM = re.compile(r"\b(?:final|correct|corrected|revised)[ *]+$", re.IGNORECASE)
_OPENS_CLAUSE = re.compile(
    r"(?:^|[,:;])[\W\d]*(?:(?:so|thus|therefore|hence|here is|here's|the|my|our|best)\W+)*$",
    re.IGNORECASE,
)
_APPRAISAL = re.compile(
    r"(?:(?:\w+ly|also|quite|very|well|thus|therefore)[ -])?"
    r"(?:(?:correct|right|unique|consistent|reasonable|plausible|clear|obvious|evident|certain"
    r"|simple|easy|straightforward|helpful|accurate|exact|final|complete|known|verified|confirmed"
    r"|unchanged|the same|in line|in agreement|above|below)\b"
    r"|(?:\w{2,}ed|given|shown|found|taken|drawn) (?:by|on|from|in|with|to|using|above|below)\b"
    r"|\d+ (?:times (?:the|as|that)|digits? long|(?:more|less|fewer) than)\b)"
    r"(?!:| to be\b)",
    re.IGNORECASE,
)
_ITEM = r"[-* ]{0,9}\(?(?:Step |Option )?"
_START_OF_LIST = re.compile(rf"{_ITEM}[A1][.):].*\n\s*{_ITEM}[B2][.):]|[-•] .*\n *[-•] ")
_SECOND_OPTION = re.compile(r"^B:", re.MULTILINE)
_END_OF_SENTENCE = re.compile(r"[.!?]\s|\n")
_LOOK_BACK = 120


def find_announcements(response: str) -> Iterator[Statement]:
    """Yield the rest of the line after each "Answer:", "the answer is" and the like."""
    found = list(_ANNOUNCEMENT.finditer(response))
    if _SECOND_OPTION.search(response):  # Then "A:" is an option, and not short for "Answer:".
        found = [one for one in found if not one["short"]]
    limits = [*(one.start() for one in found), len(response)][1:]
    for announcement, limit in zip(found, limits, strict=True):
        start, strength = announcement.end(), _strength(response, announcement)
        rest = response[start : min(limit, start + LONGEST)]
        line = rest.partition("\n")[0].strip()
        if "\n" in announcement[0]:
            # Above a list, "Answer" is only a heading.
            line = "" if _START_OF_LIST.match(rest) else line.removeprefix("- ")
        if strength is not None and line:
            yield Statement(line, strength, start)


def is_remark(sentence: str) -> bool:
    """Whether a sentence speaks of an answer without giving it, as in "this answer is unique"."""
    found = _ANNOUNCEMENT.search(sentence)
    return found is not None and _strength(sentence, found) in (None, Strength.HINT)


def without_announcement(text: str) -> str:
    """Drop the "Answer:" that a marked answer may start with."""
    found = _ANNOUNCEMENT.search(text, 0, _LOOK_BACK)
    if not found or found["short"] or found.end() == len(text):
        return text
    is_in_braces = text.count("{", 0, found.end()) > text.count("}", 0, found.end())
    return ("\\text{" if is_in_braces else "") + text[found.end() :]


def _strength(response: str, announcement: re.Match[str]) -> Strength | None:
    """Return how firm an announcement is, or None if it is about some other answer."""
    before = response[max(0, announcement.start() - _LOOK_BACK) : announcement.start()]
    before = _END_OF_SENTENCE.split(before)[-1]
    if _ANOTHER_ANSWER.search(before):
        return None
    if announcement["short"] or _SUPPOSING.search(before):
        return Strength.ASIDE
    if announcement["label"] is not None:
        # In "how I found the answer:" the colon need not lead to the answer.
        is_label = _OPENS_CLAUSE.search(before) or _FIRM.search(before)
        return Strength.LABEL if is_label else Strength.PHRASE
    if _APPRAISAL.match(response, announcement.end()):
        return Strength.HINT
    return Strength.LABEL if _FIRM.search(before) else Strength.PHRASE
