"""What a study ran, what limits its findings, and what data it lacks."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from frr.analysis.scope import ONE_ORDER
from frr.base import CLEAN, is_obfuscated
from frr.reporting.findings import sentence
from frr.reporting.style import READING, describe, groups, moment

Tables = Mapping[str, pd.DataFrame]
_WRITING = ["model", "family"]
_OWN_MODELS = ("resources/calibration/", "resources/controls/")
_FEW_NAMINGS, _FEW_PUZZLES = 6, 50


def what_was_run(tables: Tables) -> Iterator[str]:
    for rows in groups(tables["accuracy"], _WRITING):
        model, family = rows.iloc[0][_WRITING]
        namings = sum(map(is_obfuscated, rows["naming"]))
        wording = " and the clean wording" if CLEAN in set(rows["naming"]) else ""
        worded = f"in {namings} obfuscated naming{'s' * (namings != 1)}{wording}"
        if not (total := rows["traces"].sum()):
            yield f"{model} has traces of {family} {worded}, with no verdicts."
            continue
        yield (
            f"{model} answered {rows['puzzles'].max()} puzzles of {family} "
            f"{worded if namings else 'in the clean wording'}, and was right in "
            f"{rows['correct'].sum():,} of {total:,} traces."
        )
    for rows in groups(tables["criteria"], READING) if "criteria" in tables else ():
        first = rows.iloc[0]
        if first["model"] != first["traces_of"]:
            yield f"{first['model']} read {first['traces_of']}'s traces of {first['family']}."
    if "trials" in tables:
        experiments = (
            describe(one.iloc[0], ["experiment"])
            for one in groups(tables["trials"], ["experiment"])
        )
        count = len(tables["trials"])
        yield f"Activations were edited in {count:,} trials: {'; '.join(experiments)}."


def caveats(tables: Tables, models: Sequence[Mapping[str, Any]]) -> Iterator[str]:
    """Only those that apply to this study, the gravest first. None is told twice."""
    subjects: dict[str, list[str]] = defaultdict(list)
    for subject, caveat in _caveats(tables, models):
        subjects[caveat].append(subject)
    for caveat, whose in subjects.items():
        yield f"{'; '.join(whose)}: {caveat}" if any(whose) else caveat


def _caveats(tables: Tables, models: Sequence[Mapping[str, Any]]) -> Iterator[tuple[str, str]]:
    sources = {model["name"]: model["facts"].get("source", "") for model in models}
    if own := [
        name for name, source in sources.items() if any(one in source for one in _OWN_MODELS)
    ]:
        yield (
            "",
            f"The tiny models that ship with frr ({', '.join(own)}) only check the instrument. "
            "They are no evidence about real models.",
        )
    for rows in groups(tables["accuracy"], _WRITING):
        subject, total = describe(rows.iloc[0], _WRITING), rows["traces"].sum()
        if total and (cut := rows["truncated"].sum()) > total / 4:
            yield (
                subject,
                f"{cut:,} of {total:,} traces were cut off. Accuracy partly measures "
                "the token limit, and nothing is known of later thinking.",
            )
        elif total and rows["correct"].sum() < total / 10:
            yield subject, "it seldom solves the task, so it may never work the words out."
        if rows["rewritten"].any():
            yield (
                subject,
                "some traces are rewritten from another naming, so their thinking was written "
                "about other words.",
            )
    windows = tables.get("windows")
    for rows in groups(windows, ["traces_of", "family"]) if windows is not None else ():
        subject = f"{rows['traces_of'].iloc[0]}, {rows['family'].iloc[0]}"
        if "order_agreement" in rows and rows["order_agreement"].max() > ONE_ORDER:
            yield (
                subject,
                "the prompts name the actions in one order, so alignment before any control may "
                "be a word's place in that order, and not its role.",
            )
        if (share := rows["prompt_share"].mean()) > 0.5:
            yield (
                subject,
                f"{share:.0%} of what the windows hold is the prompt, so alignment "
                "there is more about reading than about thinking.",
            )
    obfuscated = tables["accuracy"][tables["accuracy"]["naming"].map(is_obfuscated).astype(bool)]
    for rows in groups(obfuscated, _WRITING) if "criteria" in tables else ():
        if len(rows) < _FEW_NAMINGS or 0 < rows["puzzles"].max() < _FEW_PUZZLES:
            yield (
                describe(rows.iloc[0], _WRITING),
                f"it is a small study, with {len(rows)} "
                f"obfuscated namings and {rows['puzzles'].max() or 'unscored'} puzzles.",
            )
    if "criteria" in tables and "rise_tests" not in tables:
        yield (
            "",
            "The traces were not read again under the controls, so C1 and C2 get no answer.",
        )


class Gap(NamedTuple):
    subject: str
    cause: str
    cure: str


def missing_data(tables: Tables, reported: Mapping[str, Sequence[int]]) -> Iterator[Gap]:
    yield from _in_answers(tables["accuracy"])
    for rows in groups(tables["mentions"], READING) if "mentions" in tables else ():
        first = rows.iloc[0]
        rows = rows[rows["timestamp"].isin(reported[f"{first['traces_of']}/{first['family']}"])]
        for cell in groups(rows, ["timestamp", "kind"]):
            if namings := list(cell.loc[cell["mentions"] == 0, "naming"].unique()):
                yield Gap(
                    describe(first, READING),
                    f"At {moment(cell)} some {cell['kind'].iloc[0]} has no mention in "
                    f"{', '.join(namings)}, which is left out there.",
                    "Widen `representations.window`, or move `timestamps`.",
                )
    for rows in groups(tables["windows"], READING) if "windows" in tables else ():
        first = rows.iloc[0]
        if pd.notna(first["shortfall"]):
            cure = sentence(first["advice"]) if pd.notna(first["advice"]) else "Raise `puzzles`."
            yield Gap(describe(first, READING), sentence(first["shortfall"]), cure)
    for rows in groups(tables["trials"], ["model", "experiment"]) if "trials" in tables else ():
        subject = describe(rows.iloc[0], ["model", "experiment"])
        window = f"`experiments.{rows['experiment'].iloc[0]}.window`"
        traces = rows.groupby(["naming", "puzzle"])[["reached", "edited_tokens"]].max()
        if count := (~traces["reached"]).sum():
            cause = f"{count} of {len(traces)} traces end before the window does."
            yield Gap(subject, cause, f"End {window} sooner.")
        if count := (traces["reached"] & (traces["edited_tokens"] == 0)).sum():
            cause = f"{count} of {len(traces)} traces have no mention to edit."
            yield Gap(subject, cause, f"Widen {window}.")


def _in_answers(accuracy: pd.DataFrame) -> Iterator[Gap]:
    kinds = {
        "truncated": ("hit the token limit, and count as wrong", "Raise `decoding.max_tokens`."),
        "unparsed": (
            "cannot be read, and count as wrong",
            "Look at some under Traces, and let the prompt say how to answer.",
        ),
        "looping": (
            "end in a loop, whose mentions count like any others",
            "Sample, with `decoding.recommended` or a `temperature`.",
        ),
    }
    for rows in groups(accuracy, _WRITING):
        subject, total = describe(rows.iloc[0], _WRITING), rows["traces"].sum()
        if not total:
            cause = "The traces came with no problems, so none is scored."
            yield Gap(subject, cause, "Give each a `problem`, `expected` or `correct`.")
        for column, (said, cure) in kinds.items():
            if count := rows[column].sum():
                among = f"of {total} answers" if total else "traces"
                yield Gap(subject, f"{count} {among} {said}.", cure)
