"""Deciding which of the answers in a response is the final one, whatever kind of answer it is."""

import re
from dataclasses import dataclass
from typing import Generic

from frr.scoring.announcements import find_announcements, is_remark, without_announcement
from frr.scoring.marks import find_marks
from frr.scoring.prose import last_line, plain_punctuation
from frr.scoring.retractions import after_doubt, after_retraction, reconsiders
from frr.scoring.scores import Judgement
from frr.scoring.statements import LONGEST, Reader, Reading, Statement, Strength, Value

_STRUCK_OUT = re.compile(r"~~[^~\n]{1,200}~~")
_NEXT_QUESTION = re.compile(r"^(?:Q|Question):", re.MULTILINE)
_SHORT_FIRST_LINE = re.compile(r"\s*+(?!\W{0,3}[A1][.):] )([^\n]{1,60})\n *\n")
_SENTENCE = re.compile(r"[^\n]+?(?:[.!?](?= )|$)", re.MULTILINE)
_COURTESY = re.compile(
    r"\W{0,9}(?:(?:I )?hope\b|(?:please )?let me know|feel free|good luck|thank|would you like"
    r"|note\W{0,2}:|confidence\W{0,2}:)",
    re.IGNORECASE,
)
_CONCLUSION = re.compile(
    r"[.\n] ?(?:So|Therefore|Thus|Hence|In total|Altogether|Together)\b|, but\b"
)
_HIDDEN = "\0"
SHOWN = 200
"""The most characters of an unreadable answer that its score keeps."""


@dataclass(frozen=True)
class FinalAnswer(Generic[Value]):
    """The answer that a response ends with."""

    value: Value | None
    """The answer, or None if there is none or it is ambiguous."""
    is_stated: bool
    """Whether the response says that this is its answer."""
    text: str
    """The words that were read."""

    def unparsed(self) -> Judgement:
        """Return the judgement of an answer that has no value."""
        detail = f"cannot read: {self.text[:SHOWN]}" if self.text else "no answer found"
        return Judgement(outcome="unparsed", detail=detail)


def final_answer(response: str, read: Reader[Value]) -> FinalAnswer[Value]:
    """Return the last answer that a response states and does not take back, else its last words."""
    response = _own_text(response)
    statements = _statements(response)
    standing = _standing(response, statements, read)
    if standing is None:
        # What came before "Answer: I cannot tell" is no answer.
        start = max((one.start for one in statements if one.strength > Strength.ASIDE), default=0)
        closing = response[start:]
        corrected = after_retraction(closing, _no_is_an_answer(read))
        ending = _read_closing(closing if corrected is None else corrected, read)
        return FinalAnswer(ending.value if ending else None, False, last_line(closing))
    statement, reading = standing
    onwards, is_stated = response[statement.start :], statement.strength > Strength.HINT
    if (corrected := after_retraction(onwards, _no_is_an_answer(read))) is not None:
        new = read(Statement(corrected.partition("\n")[0][:LONGEST], Strength.UNSTATED))
        is_last_word = new is not None and new.is_direct and "\n" not in corrected.strip()
        return FinalAnswer(new.value if new and is_last_word else None, is_stated, onwards.strip())
    if _ends_otherwise(response, statement, reading, read):
        return FinalAnswer(None, is_stated, onwards.strip())
    return FinalAnswer(reading.value, is_stated, statement.text)


def states_an_answer(response: str) -> bool:
    """Whether a response marks or announces an answer, of whatever kind."""
    return any(one.strength > Strength.HINT for one in _statements(_own_text(response)))


def _no_is_an_answer(read: Reader[Value]) -> bool:
    """Whether "no" may answer the question, so that it does not take an answer back."""
    return read(Statement("no", Strength.HINT)) is not None


def _own_text(response: str) -> str:
    return _STRUCK_OUT.sub("", plain_punctuation(response).replace("\r\n", "\n"))


def _statements(response: str) -> list[Statement]:
    """Return the statements in order, up to any further question that the model invents."""
    statements, unmarked = [], list(response)
    for mark in find_marks(response):
        statements.append(Statement(without_announcement(mark.text), Strength.MARK, mark.start))
        # Blank lines hide a mark from the search for announcements, and keep every offset.
        unmarked[mark.start : mark.end] = _HIDDEN.ljust(mark.end - mark.start, "\n")
    announced = find_announcements("".join(unmarked))
    statements += [one for one in announced if _HIDDEN not in one.text]
    statements.sort(key=lambda one: one.start)
    if statements and (invented := _NEXT_QUESTION.search(response, statements[0].start)):
        statements = [one for one in statements if one.start < invented.start()]
    if opening := _SHORT_FIRST_LINE.match(response):
        statements.insert(0, Statement(opening[1], Strength.HINT, opening.start(1)))
    return statements


def _standing(
    response: str, statements: list[Statement], read: Reader[Value]
) -> tuple[Statement, Reading[Value]] | None:
    """Return the statement that no later one replaces, with its reading."""
    standing: tuple[Statement, Reading[Value]] | None = None
    for statement in statements:
        reading = read(statement)
        if reading is None and statement.strength is Strength.MARK:
            reading = Reading(None)
        if reading is None:
            # "Final answer: none of these" withdraws any answer that was not marked.
            is_marked = standing is not None and standing[0].strength is Strength.MARK
            if statement.strength is Strength.LABEL and not is_marked:
                standing = None
        elif standing is None:
            standing = statement, reading
        else:
            standing = _later_of(response, *standing, statement, reading)
    return standing


def _later_of(
    response: str, old: Statement, was: Reading[Value], new: Statement, now: Reading[Value]
) -> tuple[Statement, Reading[Value]]:
    """Return which of two statements stands. A weaker one that contradicts leaves no answer."""
    are_phrases = old.strength == new.strength == Strength.PHRASE
    if are_phrases and was.is_direct and not now.is_direct:
        return old, was
    if new.strength >= old.strength:
        return new, now
    if new.strength < Strength.PHRASE or not now.is_direct:
        return old, was
    if now.value == was.value:
        return new._replace(strength=old.strength), now
    if not was.is_direct or reconsiders(response[old.start : new.start]):
        return new, now
    return new._replace(text=f"{old.text} / {new.text}"), Reading(None)


def _ends_otherwise(
    response: str, statement: Statement, reading: Reading[Value], read: Reader[Value]
) -> bool:
    """Whether the response doubts a statement or reasons on, and ends on another answer."""
    onwards = response[statement.start :]
    rest = after_doubt(onwards, _no_is_an_answer(read))
    if rest is None and not reading.is_direct and response.endswith("\n", 0, statement.start):
        rest = onwards  # A whole worked solution may stand under the heading "Answer".
    is_firm = reading.is_direct and statement.strength > Strength.ASIDE
    if rest is None and not is_firm and (conclusion := _CONCLUSION.search(onwards)):
        rest = onwards[conclusion.end() :]
    ending = _read_closing(onwards if rest is None else rest, read)
    if ending is None or ending.value == reading.value:
        return False
    return rest is not None or (statement.strength is Strength.HINT and ending.is_direct)


def _read_closing(text: str, read: Reader[Value]) -> Reading[Value] | None:
    """Read the last words of a text, without its courtesies and its remarks on the answer."""

    def unless_remark(sentence: re.Match[str]) -> str:
        return "" if _COURTESY.match(sentence[0]) or is_remark(sentence[0]) else sentence[0]

    return read(Statement(_SENTENCE.sub(unless_remark, text), Strength.UNSTATED))
