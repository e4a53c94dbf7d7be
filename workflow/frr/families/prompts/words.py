"""What the families of a user's own file share: the concepts' words, and the file's records."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, Any, Self, TypeVar

from pydantic import BeforeValidator, model_validator

from frr.base import CLEAN, Concept, Kind, derive_seed
from frr.errors import InputError
from frr.families.kind import PuzzleSource
from frr.families.prompts.wording import Question
from frr.namings.markup import PROMPT_BREAK
from frr.namings.naming import Naming, Term

T = TypeVar("T")


def _word_of(entry: Any) -> str:
    """Return the word of an entry, which is a word, a list of forms or a whole term."""
    if isinstance(entry, dict):
        return str(entry.get("word"))
    return str(entry[0] if isinstance(entry, list) and entry else entry)


def by_concept_name(given: Any) -> Any:
    """Key the entries by lower-case concept name. In a list, a concept is named by its word."""
    if isinstance(given, list):
        given = {_word_of(one): one for one in given}
    return {str(k).lower(): v for k, v in given.items()} if isinstance(given, dict) else given


_Word = Term | str | list[str]
Words = Annotated[
    dict[str, Term],
    BeforeValidator(by_concept_name, json_schema_input_type=dict[str, _Word] | list[_Word]),
]


class OwnWords(PuzzleSource):
    """A kind of family whose concepts are words in a user's own file."""

    held_out_share = 1 / 3

    concepts: Words
    """The words that are replaced, measured and edited. Each may be a list of a word's forms."""
    predicates: Words = {}
    """A second set of words, compared only with each other. Tables call the first set `action`."""

    @model_validator(mode="after")
    def _has_each_word_once(self) -> Self:
        if twice := sorted(self.concepts.keys() & self.predicates.keys()):
            raise ValueError(f"{twice[0]} is in both `concepts` and `predicates`")
        return self

    @property
    @abstractmethod
    def questions(self) -> Sequence[Question]:
        """Every record of the user's file, in the file's order."""

    def own_clean_naming(self) -> Naming:
        return Naming(name=CLEAN, terms=self.concepts | self.predicates)

    def named(self) -> tuple[Concept, ...]:
        kinds: dict[Kind, dict[str, Term]] = {"action": self.concepts, "predicate": self.predicates}
        return tuple(Concept(name=n, kind=kind, arity=0) for kind in kinds for n in kinds[kind])

    def joined(self, file: str, explained: Sequence[str] = ()) -> Question:
        """Return all the records as one. Raise an InputError if none has some concept's word.

        Args:
            explained: The concepts that need not be in the file.
        """
        text = PROMPT_BREAK.join(part for one in self.questions for part in one.texts)
        clean = self.own_clean_naming()
        said = {concept for concept, _, _ in clean.find(text)}
        if unused := sorted(clean.terms.keys() - said - set(explained)):
            raise InputError(f"no record in {file} holds the word for {unused[0]}")
        return self.questions[0].model_copy(update={"place": file, "text": text})

    def drawn(self, records: Sequence[T], seed: int) -> list[T]:
        """Return `puzzles` records in a seeded order. Files are often sorted by topic."""
        # Seed by position rather than by text, so that editing one record moves no other.
        order = sorted(range(len(records)), key=lambda index: derive_seed(seed, index))
        return [records[index] for index in order[: self.puzzles]]
