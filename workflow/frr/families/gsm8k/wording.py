"""Writing GSM8K word problems in a naming, which replaces their nouns and operation verbs."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

from jinja2 import Template

from frr import RESOURCES
from frr.base import CLEAN, KINDS, Concept, Record
from frr.errors import InputError
from frr.inputs.files import read_json_lines, read_yaml_mapping
from frr.namings.files import read_namings
from frr.namings.naming import Naming
from frr.namings.rewriting import rewrite
from frr.prompts.order import ListOrder
from frr.prompts.problems import ExpectedNumber
from frr.prompts.records import Prompt, Task
from frr.prompts.templates import check_frame, check_unused, fill
from frr.scoring.numbers import as_decimal, parse_number

_SENTENCE_START = re.compile(r"(?:\A|(?<!\bM[rs])(?<!\bMrs)(?<!\bDr)[.?!][\"\u201d]?\s)\s*\Z")


class WordProblem(ExpectedNumber):
    """A word problem and its answer."""

    question: str
    row: int
    """The problem's row in the source, counted from 1."""


class WordCoverage(Record):
    """How many of the source's problems have a given word, or class of words, replaced."""

    words: str
    problems: int
    of: int


class WordProblemSet(Record):
    """The `PuzzleSet` of a GSM8K family: the word list and the meanings of its words."""

    clean: Naming
    named: tuple[Concept, ...]
    """Every concept that a naming replaces. Verbs are actions, and nouns are predicates."""
    meanings: dict[str, str]
    measured: tuple[str, ...] = ()
    coverage: tuple[WordCoverage, ...] = ()

    def task(self, family: str, naming: Naming) -> Task:
        concepts = tuple(concept for concept in self.named if concept.name in self.measured)
        return Task(family=family, naming=naming, concepts=concepts, answer_lead="\\boxed{")

    def prompt(
        self, naming: Naming, template: Template, puzzle: WordProblem, order: ListOrder
    ) -> Prompt:
        question, meanings = puzzle.question, []
        if naming.name != CLEAN:
            check_unused(naming, question, f"problem {puzzle.row}")
            question = self._rename(question, naming)
            meanings = sorted(
                (naming.terms[name].word, self._rename(self.meanings[name], naming))
                for name in self._to_explain(puzzle.question)
            )
        return Prompt(
            puzzle=order.puzzle,
            text=fill(template, question=question, meanings=order.arrange(meanings, "meanings")),
            reference=as_decimal(puzzle.answer) + "}",
            problem=ExpectedNumber(answer=puzzle.answer),
        )

    def check(self, naming: Naming, clean: Naming | None, template: Template, puzzle: Any) -> None:
        """Check the naming against the template and meanings. `prompt` checks each problem."""
        naming.check_covers(self.named)
        check_frame(naming, self.clean, fill(template, question="#", meanings=[("#", "#")]))
        if naming.name != CLEAN:
            check_unused(naming, "\n".join(self.meanings.values()), "the list of meanings")

    def replaced_in(self, text: str) -> set[str]:
        """Return the concepts whose clean words a naming would replace in the text."""
        found = self.clean.find(text)
        return {concept for concept, start, end in found if not _is_name(text, start, end)}

    def count_coverage(self, problems: Sequence[WordProblem]) -> tuple[WordCoverage, ...]:
        """Count the problems that have any word, any verb, any noun and each word replaced."""
        counts: Counter[str] = Counter()
        groups = {c.name: "any verb" if c.kind == "action" else "any noun" for c in self.named}
        for problem in problems:
            if found := self.replaced_in(problem.question):
                counts.update({"any word", *found, *(groups[name] for name in found)})
        return tuple(
            WordCoverage(words=words, problems=counts[words], of=len(problems))
            for words in ("any word", "any verb", "any noun", *groups)
        )

    def _to_explain(self, text: str) -> set[str]:
        """Return the concepts in the text and, recursively, those in their meanings."""
        found = self.replaced_in(text)
        return found.union(*(self._to_explain(self.meanings[name]) for name in found))

    def _rename(self, text: str, naming: Naming) -> str:
        return rewrite(text, self.clean, naming, keep=partial(_is_name, text), fix_articles=True)


def _is_name(text: str, start: int, end: int) -> bool:
    """Whether the word has a capital anywhere but at the start of a sentence, as in "Mr. Day"."""
    word = text[start:end]
    places = (found.start() for found in re.finditer(rf"\b{re.escape(word)}\b", text))
    return word[0].isupper() and not all(_SENTENCE_START.search(text[:at]) for at in places)


@cache
def word_list() -> WordProblemSet:
    """Read the built-in word list and its meanings."""
    meanings = read_yaml_mapping(RESOURCES / "gsm8k" / "meanings.yaml")
    return WordProblemSet(
        clean=read_namings(RESOURCES / "gsm8k" / "namings.yaml")[CLEAN],
        named=tuple(Concept(name=n, kind=kind, arity=1) for kind in KINDS for n in meanings[kind]),
        meanings=meanings["action"] | meanings["predicate"],
    )


def read_word_problems(path: Path) -> list[WordProblem]:
    """Read the distinct problems of a JSON Lines or Parquet file.

    Each row has a `question`, and an `answer` that is a number or ends in `#### number`.
    """
    problems: dict[str, WordProblem] = {}
    for number, row in _rows(path):
        question = row.get("question")
        answer = parse_number(str(row.get("answer")).rpartition("####")[2])
        if not (isinstance(question, str) and question.strip()) or answer is None:
            raise InputError(
                f"{path}, row {number}: each row needs a `question`, and an `answer` that is a "
                "number or ends in `#### number`"
            )
        # Drop repeats, which could be both held out and used for vectors.
        problems.setdefault(question, WordProblem(question=question, answer=answer, row=number))
    return list(problems.values())


def _rows(path: Path) -> list[tuple[int, dict[str, Any]]]:
    if path.suffix != ".parquet":
        return read_json_lines(path)
    from pyarrow.parquet import read_table

    return list(enumerate(read_table(path).to_pylist(), 1))
