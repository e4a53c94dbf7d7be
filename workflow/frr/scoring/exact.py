"""Judging an answer that must equal the right one, apart from capitals, articles and Markdown."""

import re
import unicodedata

from frr.namings.typography import plain_typography
from frr.prompts.problems import ExpectedAnswer
from frr.scoring.marks import FoundAnswer, unreadable
from frr.scoring.outline import undecorated
from frr.scoring.scores import Judgement

_START_OF_REASONS = re.compile(r"\.\s|,?\s(?:because|since)\b|\s\((?!or\b)")


def judge_exact(expected: ExpectedAnswer, found: FoundAnswer) -> Judgement:
    """Compare an answer with the accepted ones. The answer may go on to give its reasons."""
    accepted = [plain_answer(one) for one in (*expected.accepted, *expected.letters)]
    read = plain_answer(found.text)
    if read not in accepted:
        read = plain_answer(_START_OF_REASONS.split(found.text)[0])
    # A closing sentence may well hold the right answer among other words.
    is_sentence = len(read.split()) > max(len(one.split()) for one in accepted) + 1
    if not read or (is_sentence and not found.marked):
        return unreadable(found)
    return Judgement(outcome="correct" if read in accepted else "wrong", plan=read)


def plain_answer(text: str) -> str:
    """Normalise an answer: drop capitals, markup, quotes, a leading article and a full stop."""
    text = unicodedata.normalize("NFKC", text)
    text = undecorated(plain_typography(text)).strip(" \"'").rstrip(".!").strip(" \"'") or text
    return re.sub(r"^(?:the|an?) (?=\w\w)", "", text.strip().casefold())
