"""A user's own prompts and answers, from a CSV or JSON Lines file."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, StringConstraints, model_validator

from frr.base import CLEAN, Concept, Kind, derive_seed
from frr.errors import InputError
from frr.families.kind import Drawn, PuzzleCount, PuzzleSource, check_count
from frr.families.prompts.files import Columns, read_questions, with_rivals
from frr.families.prompts.wording import Question, QuestionSet
from frr.inputs.datasets import local_file
from frr.inputs.records import read_user_records
from frr.namings.markup import PROMPT_BREAK
from frr.namings.naming import Naming, Term


def _word_of(entry: Any) -> str:
    """Return the word of an entry, which is a word, a list of forms or a whole term."""
    if isinstance(entry, dict):
        return str(entry.get("word"))
    return str(entry[0] if isinstance(entry, list) and entry else entry)


def _by_name(given: Any) -> Any:
    """Key the entries by lower-case concept name. In a list, a concept is named by its word."""
    if isinstance(given, list):
        given = {_word_of(one): one for one in given}
    return {str(k).lower(): v for k, v in given.items()} if isinstance(given, dict) else given


_Word = Term | str | list[str]
Words = Annotated[
    dict[str, Term],
    BeforeValidator(_by_name, json_schema_input_type=dict[str, _Word] | list[_Word]),
]


def _count_prompts(given: dict[str, Any]) -> int:
    if not given.get("prompts"):
        raise InputError("a family with no `prompts` needs `puzzles`: how many traces to import")
    path = local_file(given["prompts"])
    heading = [given.get("columns", Columns()).prompt]
    return len(read_user_records(path, path.suffix.lower(), heading))


class Prompts(PuzzleSource):
    """Puzzles from a user's own file of prompts and answers."""

    shared_type = QuestionSet
    puzzle_type = Question
    default_template = "prompts"
    implied_by = "prompts"
    held_out_share = 1 / 3

    kind: Literal["prompts"] = "prompts"
    prompts: str | None = None
    """A table or JSON file, or `hf://datasets/OWNER/NAME/SPLIT`. Imported traces need none."""
    columns: Columns = Columns()
    concepts: Words
    """The words that are replaced, measured and edited. Each may be a list of a word's forms."""
    predicates: Words = {}
    """A second set of words, compared only with each other. Tables call the first set `action`."""
    meanings: Annotated[dict[str, str], BeforeValidator(_by_name)] = {}
    """The meaning of each concept. An obfuscated prompt starts with these meanings."""
    answer_format: Annotated[str, StringConstraints(pattern=r"\{\}")] = "Answer: {}"
    """How a model writes an answer, with `{}` for the answer. Likelihoods score this text."""
    puzzles: PuzzleCount = Field(default_factory=_count_prompts)
    """The number of puzzles. By default, every prompt is one."""

    @model_validator(mode="after")
    def _is_coherent(self) -> Self:
        if twice := sorted(self.concepts.keys() & self.predicates.keys()):
            raise ValueError(f"{twice[0]} is in both `concepts` and `predicates`")
        if unknown := sorted(self.meanings.keys() - self.own_clean_naming().terms.keys()):
            raise ValueError(f"`meanings` has {unknown[0]}, which is not a concept")
        return self

    def own_clean_naming(self) -> Naming:
        return Naming(name=CLEAN, terms=self.concepts | self.predicates)

    def user_files(self) -> list[Path]:
        return [local_file(self.prompts)] if self.prompts else []

    def listed_as(self) -> str | None:
        return "meanings" if len(self.meanings) > 1 else None

    def lacks_puzzles(self) -> str | None:
        return None if self.prompts else "the family has no `prompts`"

    def shared(self) -> QuestionSet:
        kinds: dict[Kind, dict[str, Term]] = {"action": self.concepts, "predicate": self.predicates}
        return QuestionSet(
            clean=self.own_clean_naming(),
            named=tuple(Concept(name=n, kind=kind, arity=0) for kind in kinds for n in kinds[kind]),
            meanings=self.meanings,
            answer_format=self.answer_format,
        )

    def trial_puzzle(self) -> Question | None:
        """Return all the prompts joined into one. Raise an InputError if a concept is unused."""
        if not self.prompts:
            return None
        parts = (part for one in self.questions for part in (one.text, *one.choices))
        text = PROMPT_BREAK.join(parts)
        clean = self.own_clean_naming()
        said = {concept for concept, _, _ in clean.find(text)}
        if unused := sorted(clean.terms.keys() - said - self.meanings.keys()):
            raise InputError(f"no prompt in {self.prompts} holds the word for {unused[0]}")
        return self.questions[0].model_copy(update={"place": self.prompts, "text": text})

    def make_puzzles(self, seed: int) -> Drawn:
        """Draw the prompts in a seeded order. Files are often sorted by topic or difficulty."""
        questions = with_rivals(self.questions)
        # Seed by position rather than by text, so that editing one prompt moves no other.
        order = sorted(range(len(questions)), key=lambda index: derive_seed(seed, index))
        return Drawn(self.shared(), [questions[index] for index in order[: self.puzzles]])

    @cached_property
    def questions(self) -> list[Question]:
        """Every record of the user's file, in the file's order."""
        if not self.prompts:
            return []
        questions = read_questions(local_file(self.prompts), self.columns)
        check_count(self.puzzles, len(questions))
        return questions


SOURCE = Prompts
