"""Finding where a response doubts or takes back what it has said."""

import re

_NEW_CLAUSE = r"(?:(?<=[.!?,;\n(\u2014\u2026])|(?<= -))[ *]{0,4}"
_INTERJECTION = (
    r"(?:(?:but |oh,? )?(?:wait|actually|hmm+|hold on|sorry|on (?:second thoughts?|reflection))\b"
    r"|no(?=[,.!]| wait)|等等)"
)
_IS_WRONG = (
    r"(?:(?:'s| is| was| seems| would be) (?:wrong|incorrect|a mistake|not (?:quite )?"
    r"(?:right|correct|it))| (?:isn't|can't be|cannot be) (?:right|correct)"
    r"| does(?:n't| not) (?:work|(?:look|seem) (?:right|correct)))\b"
)
_CORRECTION = r"(?:it(?:'s| is| should be| must be)|I meant?|make that)\b"
_RETRACTION = re.compile(
    rf"{_NEW_CLAUSE}(?:"
    rf"(?:{_INTERJECTION}[ ,.!]{{1,4}}|but |however, ){{0,3}}(?:"
    rf"(?:that|this|which|(?:that|this|my|the)(?: \w+)? answer){_IS_WRONG}"
    r"|I (?:was (?:wrong|mistaken)|made an? (?:mistake|error)"
    r"|mis(?:read|counted|calculated|spoke)|retract)"
    r"|I take (?:that|it) back|(?:scratch|ignore|disregard) that|my (?:mistake|bad)|oops"
    r"|correction\b|edit:|let me correct|不对|我错了|更正)"
    r"|(?:wait|actually)[ ,.\u2014]{1,4}no(?=[,.!:\u2014])|no,? wait\b|no[.!]\s*$"
    rf"|{_INTERJECTION}[ ,.!]{{1,4}}(?={_CORRECTION}|the answer is not)|(?=I meant?\b|make that\b))"
    rf"|(?<=[}}$]){_IS_WRONG}|\?\sNo(?=[,.!])",
    re.IGNORECASE,
)
_BEFORE_CORRECTION = re.compile(
    rf"[\s,.:;!*\u2014]*(?:- )?(?:{_CORRECTION}|应该是)?", re.IGNORECASE
)
_DOUBT = re.compile(
    rf"{_NEW_CLAUSE}(?:{_INTERJECTION}|(?<!, )(?<!,)or\b|however,(?! (?:if|note)\b)"
    r"|but(?= it (?:is|should be|must be)\b)|let me (?:re-?\w+|think again))",
    re.IGNORECASE,
)
_SECOND_LOOK = re.compile(
    r"\b(?:but|however|again|instead|mistake|wrong|re-?(?:check|consider|calculat|read|think)\w*"
    r"|double-check\w*)\b",
    re.IGNORECASE,
)
_CONFIRMATION = re.compile(
    r"(?<!not )(?<!n't )\b(?:correct|right|checks out|holds|confirmed|matches)\W*$", re.IGNORECASE
)
_NO = re.compile(r"(?<!wait, )\bno\b(?!,? wait)", re.IGNORECASE)
_REVIEW_OF_OPTION = re.compile(
    r"(?:(?<=\n)|(?<=\. ))[-* ]{0,9}(?:Option [A-Z]\b|\(?[A-Z][*]{0,2}(?:[.):]| - | is | seems ))"
    r"(?:(?!\b(?i:wait|actually|sorry|oops)\b).)*"
    r"|(?<=\n) {0,9}(?:\d+[.)]|[-*]) [^:\n]{1,40}:.*"
)


def after_retraction(text: str, no_is_an_answer: bool) -> str | None:
    """Return what follows the text's last retraction, or None if it takes nothing back."""
    # In a review of the options, "that is wrong" is said of an option.
    reviewed = _REVIEW_OF_OPTION.sub(lambda review: "_" * len(review[0]), text)
    if no_is_an_answer:
        reviewed = _NO.sub("__", reviewed)
    retractions = list(_RETRACTION.finditer(reviewed))
    if not retractions:
        return None
    return _BEFORE_CORRECTION.sub("", text[retractions[-1].end() :], count=1)


def after_doubt(text: str, no_is_an_answer: bool) -> str | None:
    """Return what follows the text's last "wait" or the like, unless it ends by confirming."""
    doubts = list(_DOUBT.finditer(text))
    if not doubts or _CONFIRMATION.search(text.rstrip()[-40:]):
        return None
    last = doubts[-1]
    answers_no = no_is_an_answer and _NO.search(last[0])
    return text[last.start() if answers_no else last.end() :].lstrip(" .,:!")


def reconsiders(text: str) -> bool:
    """Whether the text takes a second look, which explains why another answer follows it."""
    return any(cue.search(text) for cue in (_SECOND_LOOK, _DOUBT, _RETRACTION))
