"""The console's warning that many answers of a naming could not be read."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from frr.errors import DamagedFileError
from frr.scoring.scores import ScoredTrace
from frr.storage.records import read_header, read_records

SCORE_RULE = "score"
"""The rule whose outputs `unparsed_lines` takes."""
_MUCH = 0.2
_MOST_NAMINGS, _MOST_EXAMPLES, _EXAMPLE_LENGTH = 3, 2, 80


def unparsed_lines(scores: Iterable[Path]) -> Iterator[str]:
    """Yield a warning with examples for each naming of which a fifth or more is `unparsed`."""
    affected = []
    for subject, scored in _by_naming(scores).items():
        unparsed = [one for one in scored if one.outcome == "unparsed"]
        if unparsed and len(unparsed) / len(scored) >= _MUCH:
            affected.append((subject, unparsed, len(scored)))
    affected.sort(key=lambda naming: len(naming[1]) / naming[2], reverse=True)
    for subject, unparsed, total in affected[:_MOST_NAMINGS]:
        yield f"{subject}: {len(unparsed)} of {total} answers are unparsed, and count as wrong."
        puzzles: dict[str, int] = {}
        for one in unparsed:
            puzzles.setdefault(_as_one_short_line(one.detail), one.puzzle)
        for example, puzzle in list(puzzles.items())[:_MOST_EXAMPLES]:
            yield f"  puzzle {puzzle}: {example}"
    if len(affected) > _MOST_NAMINGS:
        yield f"{len(affected) - _MOST_NAMINGS} more such namings are in the `accuracy` table."
    if affected:
        yield "Say in the prompt how to answer. Your own prompts can also set a `pattern`."


def _by_naming(scores: Iterable[Path]) -> dict[str, list[ScoredTrace]]:
    by_naming: dict[str, list[ScoredTrace]] = defaultdict(list)
    for path in sorted(scores):
        # The next run that needs a deleted or damaged file makes it again.
        with suppress(FileNotFoundError, DamagedFileError):
            about = read_header(path, "scores")["about"]
            subject = f"{about['model']} on {about['family']}, naming {about['naming']}"
            by_naming[subject] += read_records(path, "scores", ScoredTrace)
    return by_naming


def _as_one_short_line(text: str) -> str:
    """Shorten a model's text, and spell out any character that a terminal would act on."""
    spaced = " ".join(text.split())
    shown = "".join(one if one.isprintable() else ascii(one)[1:-1] for one in spaced)
    return shown if len(shown) <= _EXAMPLE_LENGTH else shown[: _EXAMPLE_LENGTH - 3] + "..."
