"""A study's verdicts in plain words, for the report and the console."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import pandas as pd

from frr.analysis.criteria import LACKS_DATA, NOT_SUPPORTED, RULES, SUPPORTED
from frr.reporting import style
from frr.reporting.style import READING, groups
from frr.reporting.words import with_interval


class Claim(NamedTuple):
    """How one of the paper's criteria is worded, and where its evidence is."""

    short: str
    question: str
    effect: str
    figures: tuple[str, ...]
    tables: tuple[str, ...]


_RISE_EVIDENCE = ("rereading", "alignment_controls"), ("rise_tests", "rereading")
CLAIMS = {
    "C1": Claim(
        "namings converge over time",
        "Do an action's representations in different namings converge as the model thinks?",
        "change in cosine",
        *_RISE_EVIDENCE,
    ),
    "C2": Claim(
        "namings move toward the clean words",
        "Do those representations move toward the action's representation in the clean wording?",
        "change in cosine",
        *_RISE_EVIDENCE,
    ),
    "C3": Claim(
        "their shared form matters to the answer",
        "Does the model's accuracy depend on the representation that the namings share?",
        "smallest gain in accuracy over a control",
        ("positive_steering", "shuffled_steering", "negative_steering"),
        ("contrasts",),
    ),
}
_ANSWERS = {SUPPORTED: "Yes", NOT_SUPPORTED: "No", LACKS_DATA: "Too little data to tell"}
_LEADS = {
    SUPPORTED: ("The data show", "that"),
    NOT_SUPPORTED: ("The data do not support the claim", "that"),
    LACKS_DATA: ("The study cannot tell", "whether"),
}
NO_READING = (
    "A verdict needs a model with weights under `models`, and two obfuscated namings under its "
    "family's `namings`."
)


class Finding(NamedTuple):
    """The verdict on one criterion for one reading, in the report's words."""

    subject: str
    verdict: str
    answer: str
    effect: str
    reason: str
    scope: str = ""


class Criterion(NamedTuple):
    """One criterion, with its rule and the finding for each reading."""

    name: str
    claim: Claim
    rule: str
    findings: list[Finding]


def verdicts(criteria: pd.DataFrame | None) -> list[Criterion]:
    """Return C1 to C3 with their findings. Without a `criteria` table, each lacks data."""
    nothing = [Finding("This study", LACKS_DATA, _ANSWERS[LACKS_DATA], "", NO_READING)]
    rows = [] if criteria is None else [row for _, row in criteria.iterrows()]
    # An archived verdict keeps the rule that it was reached by.
    rules = RULES | {row["criterion"]: row["rule"] for row in rows}
    found = []
    for name, claim in CLAIMS.items():
        findings = [_finding(row) for row in rows if row["criterion"] == name]
        found.append(Criterion(name, claim, rules[name], findings or nothing))
    return found


def _finding(row: "pd.Series[Any]") -> Finding:
    effect = ""
    if pd.notna(row["low"]):
        number = with_interval(row["effect"], row["low"], row["high"])
        effect = f"The {CLAIMS[row['criterion']].effect} is {number}."
    subject = style.subject(row.to_frame().T, READING)
    scope = f"Scope: {row['scope']}." if pd.notna(row.get("scope")) else ""
    reason = sentence(row["reason"])
    return Finding(subject, row["verdict"], _ANSWERS[row["verdict"]], effect, reason, scope)


def sentence(text: str) -> str:
    """Capitalise `text` and end it with a full stop. A name at its start keeps its spelling."""
    is_name = re.match(r"\S+ (?:measures|has|edits)\b", text)
    return (text if is_name else text[0].upper() + text[1:]).removesuffix(".") + "."


def headlines(tables: Mapping[str, pd.DataFrame]) -> Iterator[tuple[str, str]]:
    """Yield the title of each reading, and a summary of its alignment and its three verdicts."""
    for rows in groups(tables["criteria"], READING) if "criteria" in tables else ():
        said = _level(tables["alignment_summary"].merge(rows[[*READING, "layer"]].head(1)))
        for verdict, (lead, link) in _LEADS.items():
            names = rows.loc[rows["verdict"] == verdict, "criterion"]
            if claims := [f"{CLAIMS[name].short} ({name})" for name in names]:
                *rest, last = (f"{link} {claim}" for claim in claims)
                joint = (" and " if verdict == SUPPORTED else " or ") if rest else ""
                said.append(f"{lead} {', '.join(rest)}{joint}{last}.")
        yield style.subject(rows, READING), " ".join(said)


def _level(summary: pd.DataFrame) -> list[str]:
    """State the level of alignment, since a model that is aligned from the start shows no rise."""
    known = summary.dropna(subset="leave_one_out").sort_values("kind").head(1)
    if known.empty:
        return []
    row = known.iloc[0]
    when = style.moment(known) + (" of the thinking" if style.unit_of(known) == "percent" else "")
    return [
        f"At layer {row['layer']} and {when}, {row['kind']}s align across namings "
        f"with a cosine of {row['leave_one_out']:z.2f} before any control (chance is 0)."
    ]
