"""Finding the prompts that a file of traces holds more than once, since each is one puzzle."""

from collections.abc import Sequence
from typing import Literal

from frr.errors import InputError
from frr.inputs.records import Placed
from frr.traces.records import TextTrace

Repeats = Literal["first", "separate"]

# A file with the first field repeats each puzzle for every value of the second. The prompts may
# still differ, as they do when options are shuffled.
_REPEATED_BY = {"resps": "filter", "input": "epoch"}


def check_one_run(records: Sequence[Placed], where: str) -> None:
    """Raise an InputError if a log says that it has each puzzle in several epochs or filters."""
    for marker, key in _REPEATED_BY.items():
        values = sorted({str(record.get(key)) for _, record in records if marker in record})
        if len(values) > 1:
            raise InputError(
                f"{where} has each prompt once for each {key} ({', '.join(values)}). Choose one, "
                f"as in `where: {{{key}: {values[0]}}}`."
            )


def one_for_each_prompt(
    traces: Sequence[TextTrace], records: Sequence[Placed], where: str, repeats: Repeats | None
) -> list[TextTrace]:
    """Drop the copies of a trace, and number the rest from 0.

    Raise an InputError if a prompt's traces differ, unless `repeats` says what to do with them.

    Args:
        records: The record that each trace was read from, with its place.
        where: The name of the file, for error messages.
    """
    if repeats == "separate":
        return list(traces)
    firsts: dict[str, int] = {}
    for index, trace in enumerate(traces):
        first = firsts.setdefault(" ".join(trace.prompt.split()), index)
        if repeats == "first":
            continue
        if trace.response != traces[first].response:
            fault, cure = "responses", "Choose some records with `where`"
        elif trace.correct != traces[first].correct:
            fault, cure = "scores", "Let frr score the traces with `fields: {correct: null}`"
        else:
            continue
        raise InputError(
            f"{where} has the same prompt twice, in {records[first][0]} and {records[index][0]}, "
            f"with different {fault}, and they are not independent puzzles. {cure}, or set "
            "`repeats: first` to read only the first trace of each prompt."
        )
    kept = enumerate(firsts.values())
    return [traces[index].model_copy(update={"puzzle": number}) for number, index in kept]
