"""Finding the plan in an answer. Layout alone decides which text is the plan, never validity."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from frr.planning.strips import Atom
from frr.scoring.outline import Item, Row, numbered_list, read_rows
from frr.scoring.plans.steps import Line, StepReader

_TAG = re.compile(r"\[\s*(PLAN|PLAN[ _]END|END[ _]PLAN|/PLAN|STATEMENT)\s*\]", re.IGNORECASE)
_EXPLAINS = re.compile(
    r"\b(?:explan|explain|verif|validat|check|why|note|reason|justif|break ?down|detail|effects?\b"
    r"|rationale|result|state\b|analysis|walk)",
    re.IGNORECASE,
)
_PROPOSES = re.compile(
    r"\b(?:final|revised|corrected|new|updated|correct) (?:\w+ )?(?:plan|answer|sequence)|summar",
    re.IGNORECASE,
)
_RESTARTS = re.compile(
    r"\b(?:wait|again|alternativ\w+|instead|revis\w+|mistake|however)\b", re.IGNORECASE
)
_REMARK = re.compile(
    r"\W*(?:[(#;]|//|(?:now|note|the|this|that|these|at|after|since|because|by|goal|initial\w*|state"
    r"|result\w*|final|current\w*|done|end|we|i|you|it|there|here|so|all|no|pre\w*|effects?"
    r"|verify|check|ensure|confirm)\b)",
    re.IGNORECASE,
)
_LABELLED = re.compile(r"(?:action|step) ?: ?\S", re.IGNORECASE)
_CLAUSE = re.compile(r"[:,.;]\s|\s[-\u2014]\s|\s(?:by|so|then)\s")
# No step is this long. The limit bounds the work on the endless lines of a model in a loop.
_CLAUSE_CHARACTERS = 1000


@dataclass(frozen=True)
class ExtractedPlan:
    """The plan that an answer gives, as far as it can be read."""

    steps: tuple[Atom, ...] = ()
    unread: str | None = None
    """The line after the steps, if it should be a step but cannot be read as one."""
    closed: bool = False
    """Whether the answer marks the end of the plan."""


Part = tuple[Row, Line]


def read_plan(answer: str, reader: StepReader) -> ExtractedPlan:
    """Return the answer's last plan, ignoring any further problem that the model invents."""
    found = ExtractedPlan()
    parts = _TAG.split(answer)
    tags = ["", *(tag.upper() for tag in parts[1::2]), ""]
    for opener, text, closer in zip(tags, parts[::2], tags[1:], strict=False):
        if opener == "STATEMENT" and found != ExtractedPlan():
            return replace(found, closed=True)
        closed = closer not in ("", "PLAN", "STATEMENT")
        if opener == "PLAN" or not found.closed:
            reading = _choose(_lists(read_rows(text), reader, opener == "PLAN" and closed))
            found = replace(reading, closed=closed) if reading else found
    return found


def _choose(lists: Iterable[tuple[str, list[Part]]]) -> ExtractedPlan | None:
    """Return the last list of steps, skipping lists that only explain or recall an earlier one."""
    chosen = None
    for title, parts in lists:
        if not any(line.steps or line.broken for _, line in parts):
            continue
        reading = _join(parts)
        if chosen and chosen.steps and not _PROPOSES.search(title):
            if _EXPLAINS.search(title) or not any(line.steps for _, line in parts):
                continue
            earlier = iter(chosen.steps)  # `in` consumes it, so this tests for a subsequence.
            recalls = all(step in earlier for step in reading.steps)
            partial = len(parts) < len(chosen.steps)
            if recalls and partial and (reading.unread or parts[0][0].number is None):
                continue
        chosen = reading
    return chosen


def _join(parts: Sequence[Part]) -> ExtractedPlan:
    """Join the steps of a list, up to its first unreadable line."""
    steps: list[Atom] = []
    for row, line in parts:
        steps += line.steps
        if line.broken:
            return ExtractedPlan(tuple(steps), row.text)
    return ExtractedPlan(tuple(steps))


def _lists(
    rows: Sequence[Row], reader: StepReader, tagged: bool
) -> Iterator[tuple[str, list[Part]]]:
    """Yield the title and rows of each list that may be a plan.

    Args:
        tagged: Whether the rows stand between plan tags, where every line counts.
    """
    title, index = "", 0
    while index < len(rows):
        row = rows[index]
        if row.number is not None:
            items, index = numbered_list(rows, index)
            parts = [part for item in items for part in _read_item(item, reader)]
            if any(line.steps for _, line in parts):
                yield title, parts
        elif reader.read(row.text) != Line() or (tagged and _is_lost_step(row, reader)):
            parts, index = _plain_list(rows, index, reader, tagged)
            yield title, parts
        else:
            if row.introduces or not title:
                title = row.text
            index += 1


def _plain_list(
    rows: Sequence[Row], start: int, reader: StepReader, tagged: bool
) -> tuple[list[Part], int]:
    """Return the unnumbered list that begins at `start`, and the index at which to go on."""
    parts: list[Part] = []
    lost: list[Part] = []
    end = start + 1
    for index in range(start, len(rows)):
        row = rows[index]
        if row.indent > rows[start].indent + 1:
            continue
        line = reader.read(row.text)
        if row.number is not None or (line == Line() and _ends_list(row)):
            break
        if line != Line():
            if row.bullet != rows[start].bullet:
                continue
            parts += [*lost, (row, line)]
            lost, end = [], index + 1
        elif _is_lost_step(row, reader):
            lost.append((row, Line(broken=True)))
    return (parts + lost, max(end, index)) if tagged else (parts, end)


def _ends_list(row: Row) -> bool:
    return row.introduces or bool(_RESTARTS.search(row.text))


def _is_lost_step(row: Row, reader: StepReader) -> bool:
    """Whether a line with no known action is meant as a step, rather than as a remark."""
    said = re.split(r" [(#]|;", row.text)[0]
    is_title = row.introduces and (row.number is None or row.text.endswith(":"))
    is_remark = _REMARK.match(said) or reader.names_a_predicate(said) or is_title
    return not is_remark and reader.names_an_object(said)


def _read_item(item: Item, reader: StepReader) -> list[Part]:
    """Return the item's own steps, or else treat it as a title and return its nested steps."""
    line = reader.read(item.head.text)
    if line.steps:
        return [(item.head, line)]
    for clause in _CLAUSE.finditer(item.head.text):
        rest = item.head.text[clause.end() : clause.end() + _CLAUSE_CHARACTERS]
        if reader.read(rest).steps:
            return [(item.head, reader.read(item.head.text[clause.end() :]))]
    nested = [(row, _read_nested(row, reader)) for row in item.body]
    if indents := [row.indent for row, read in nested if read.steps or _LABELLED.match(row.text)]:
        outermost = min(indents)
        return [(row, read) for row, read in nested if row.indent <= outermost and read != Line()]
    if line.broken or _is_lost_step(item.head, reader):
        return [(item.head, Line(broken=True))]
    return [(row, read) for row, read in nested if read.broken]


def _read_nested(row: Row, reader: StepReader) -> Line:
    line = reader.read(row.text)
    lost = line == Line() and _LABELLED.match(row.text) and _is_lost_step(row, reader)
    return Line(broken=True) if lost else line
