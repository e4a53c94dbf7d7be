"""Parsing an answer's lists (numbered, bulleted or plain) into items and their nested rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from frr.namings.typography import plain_typography

_DECORATION = re.compile(r"\\(?:text\w*|math\w+|operatorname|quad|boxed)|\\[()\[\]]|[*`${}\\]")
_MARKER = re.compile(
    r"(?P<heading>#+\s)?\s*(?P<bullet>[-*+•>]\s+)?[*_\s]*"
    r"(?:(?P<rank>step|action|phase|part|move)\s*(?P<named>\d{1,4})\b[\s*_.:)\u2014-]*"
    r"|[(\[]?(?P<number>\d{1,4})(?:[.):\]]+(?!\d)|\s+[-\u2014]\s))?",
    re.IGNORECASE,
)
_INLINE_NUMBER = re.compile(r"(?<!\S)(?:[Ss]tep |\()?(\d{1,3})[.):]\s")


@dataclass(frozen=True)
class Row:
    """A non-blank line of an answer, with its place in the layout."""

    text: str
    """The line without its list marker or Markdown."""
    indent: int
    bullet: bool
    heading: bool
    number: int | None
    rank: str
    """The word before the number, as in "Step 3"."""

    @property
    def introduces(self) -> bool:
        """Whether the row introduces what follows: it is a heading, or ends in a colon."""
        return self.heading or self.text.endswith(":")


@dataclass
class Item:
    """An item of a numbered list: its numbered row, and the rows under it."""

    head: Row
    body: list[Row] = field(default_factory=list)


def undecorated(text: str) -> str:
    """Return the text without Markdown and LaTeX markup."""
    return " ".join(_DECORATION.sub("", text).split()).strip("_")


def read_rows(text: str) -> list[Row]:
    """Split a text into rows. Code fences and lines with no word are dropped."""
    rows = []
    lines = plain_typography(text).expandtabs(4).splitlines()
    for line in (part for whole in lines for part in _unfold(whole)):
        content = line.strip()
        if content.startswith("|"):
            content = _table_row(content)
        marker = _MARKER.match(content)
        if marker and re.search(r"\w", content) and not content.startswith("```"):
            number = marker["named"] or marker["number"]
            bold = bool(re.fullmatch(r"\*\*[^*]+\*\*:?", content))
            rows.append(
                Row(
                    text=undecorated(content[marker.end() :]),
                    indent=len(line) - len(line.lstrip()),
                    bullet=bool(marker["bullet"]),
                    heading=bool(marker["heading"]) or bold,
                    number=int(number) if number else None,
                    rank=(marker["rank"] or "").lower(),
                )
            )
    return rows


def _table_row(line: str) -> str:
    """Flatten a row of a Markdown table into a line of text.

    A one-word cell may be a step's object. A longer cell is a comment, or another step.
    """
    first, *rest = re.sub(r"^\|\W*(\d+)\W*\|", r"\1. ", line).strip("|").split("|")
    cells = (f"{';' if len(cell.split()) > 1 else ':'} {cell.strip()}" for cell in rest)
    return first.strip() + "".join(cells)


def _unfold(line: str) -> list[str]:
    """Split a numbered list that was written on one line into a line for each item."""
    markers = list(_INLINE_NUMBER.finditer(line))
    numbers = [int(marker[1]) for marker in markers]
    if len(numbers) < 2 or numbers != list(range(1, len(numbers) + 1)):
        return [line]
    starts = [marker.start() for marker in markers]
    indent = " " * (len(line) - len(line.lstrip()))
    return [line[: starts[0]], *(indent + line[a:b] for a, b in pairwise([*starts, len(line)]))]


def numbered_list(rows: Sequence[Row], start: int) -> tuple[list[Item], int]:
    """Return the list that starts at the numbered row `start`, and the next row's index."""
    first = rows[start]
    heads = [start]
    for index in range(start + 1, len(rows)):
        row, last = rows[index], rows[heads[-1]]
        if row.number is None or row.rank != first.rank or row.indent > first.indent + 1:
            continue
        assert last.number is not None
        # Markdown lets every item be "1.".
        repeats = row.number == last.number and index == _end_of_item(rows, heads[-1])
        if row.number <= last.number and not repeats:
            break
        heads.append(index)
    ends = [*heads[1:], _end_of_item(rows, heads[-1])]
    items = [Item(rows[a], list(rows[a + 1 : b])) for a, b in zip(heads, ends, strict=True)]
    return items, ends[-1]


def _end_of_item(rows: Sequence[Row], start: int) -> int:
    """Return the index of the first row that does not belong to the item at `start`."""
    head = rows[start]
    for index in range(start + 1, len(rows)):
        row = rows[index]
        nested = row.indent > head.indent + (row.number is not None)
        listed = row.bullet if row.number is None else bool(head.rank) and row.rank != head.rank
        follows_title = index == start + 1 and head.introduces and row.number is None
        if not (nested or (listed and not head.bullet) or (follows_title and not row.introduces)):
            return index
    return len(rows)
