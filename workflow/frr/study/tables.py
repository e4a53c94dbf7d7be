"""The tables of a study, with the parts that each is gathered from and its caption."""

import re
from collections.abc import Callable
from typing import Literal, NamedTuple

from frr.analysis.record import Analysis
from frr.errors import InputError
from frr.families.gsm8k.wording import WordProblemSet
from frr.study.study import Study

_CONTRAST_KEYS = ("probe", "condition", "control", "scale")
_SWITCHED_ON_BY = {"rereadings": "rereading", "mention_states": "mention_states"}


class Table(NamedTuple):
    """A table under `tables/`, and what a study needs in order to give it."""

    name: str
    parts: Literal["writing", "reading", "experiment"] | None = None
    """The table is gathered from one file for each of these. With None, one job writes it whole."""
    caption: str = ""
    """The table's caption. The report prints only the tables that have one."""
    applies: Callable[[Study], object] = lambda _: True
    """Tests whether a study that has the table's parts can give it."""
    analysis: Analysis | None = None
    """The analysis that makes the table, if one does."""
    keys: tuple[str, ...] = ()
    """The columns that say what a row is about, beyond the standard ones."""
    needs_questions: bool = False
    """Whether only the readings that answer by likelihood have a part of the table."""

    def readings(self, study: Study) -> list[tuple[str, str, str]]:
        """Return (reader, author, family) for each reading that has a part of this table."""
        every = study.config.readings()
        if self.analysis is None:
            asks = study.config.asks_questions
            return [one for one in every if asks(*one[1:]) or not self.needs_questions]
        setting = _SWITCHED_ON_BY.get(self.analysis.reads)
        if setting and not getattr(study.config, setting):
            return []
        return [one for one in every if self.analysis.applies(study.reading(*one))]

    @property
    def needs(self) -> str:
        """What a reading needs for this table, as a phrase for an error message."""
        if self.needs_questions:
            return "a family of texts, or `forced_answers: true`, and two obfuscated namings"
        if self.analysis and self.analysis.reads in _SWITCHED_ON_BY and not self.analysis.needs:
            return f"`{_SWITCHED_ON_BY[self.analysis.reads]}: {{}}` in the study"
        own = self.analysis.needs if self.analysis else ""
        return own or "a family with two obfuscated namings that are analysed"


def word_families(study: Study) -> list[str]:
    """Return the families whose problems are renamed by a word list."""
    families = study.config.families.items()
    return [name for name, family in families if family.shared_type is WordProblemSet]


_BEFORE_ANALYSES = (
    Table(
        "accuracy",
        caption="Outcomes for each model and naming, with a 95% Wilson interval for accuracy that "
        "is clustered by puzzle. The table also counts traces that end in a loop.",
    ),
    Table("behaviour", "writing", keys=("label", "start", "end")),
    Table(
        "naming_overlaps",
        caption="Words that two namings share, which align them with no abstraction.",
        keys=("word", "other_naming"),
    ),
    Table(
        "word_coverage",
        caption="How many problems have a word that is replaced.",
        applies=word_families,
        keys=("words",),
    ),
    Table("windows", "reading"),
    Table("answers", "reading", keys=("wording", "measure"), needs_questions=True),
)
_AFTER_ANALYSES = (
    Table("unembedding", "reading", applies=lambda study: study.config.unembedding, keys=("rank",)),
    Table(
        "criteria",
        caption="A verdict on each of the paper's three criteria, with its effect and its rule.",
        applies=lambda study: study.config.readings(),
        keys=("criterion",),
    ),
    Table("trials", "experiment", keys=("probe", "condition", "scale", "seed")),
    Table(
        "contrasts",
        "experiment",
        "Each condition against each of its controls, paired by puzzle. Holm's correction "
        "covers one model, experiment and outcome.",
        keys=(*_CONTRAST_KEYS, "outcome"),
    ),
    Table(
        "steering_tests",
        "experiment",
        "The paper's one-tailed t-test over namings, for gains from positive steering. It "
        "cannot see a harm, compares with no control, and takes namings that share "
        "puzzles as independent, so prefer the contrasts.",
        applies=lambda study: study.config.paper,
        keys=_CONTRAST_KEYS,
    ),
    Table(
        "interchange",
        "experiment",
        "The log-odds that the model uses each word in the role that it was given, and not in "
        "another that was tried. Chance is zero.",
        applies=lambda study: any(
            "interchange" in one.outcomes for one in study.config.experiments.values()
        ),
        keys=_CONTRAST_KEYS,
    ),
    Table("steering_by_naming", "experiment", keys=_CONTRAST_KEYS),
    Table("noise_floor", "experiment", "Outcomes that flip when the baseline is only run again."),
)


def known_tables(study: Study) -> dict[str, Table]:
    """Return every table by its name, whether or not this study can give it."""
    analysed = [
        Table(name, "reading", caption, analysis=analysis, keys=analysis.keys)
        for analysis in study.catalogue.analyses.values()
        for name, caption in analysis.tables.items()
    ]
    tables: dict[str, Table] = {}
    for table in (*_BEFORE_ANALYSES, *analysed, *_AFTER_ANALYSES):
        if not re.fullmatch(r"[a-z]\w*", table.name, re.ASCII) or table.name in tables:
            raise InputError(f"plugins: the table {table.name!r} needs a new name, in snake_case")
        tables[table.name] = table
    return tables


def tables_with(study: Study, *parts: str) -> list[str]:
    """Return the names of the tables that are gathered from these kinds of parts."""
    return [name for name, table in known_tables(study).items() if table.parts in parts]
