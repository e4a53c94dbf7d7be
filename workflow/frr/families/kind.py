"""What a kind of family must provide. Each kind is one file in `kinds/`."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, NamedTuple, Protocol

from jinja2 import Template
from pydantic import Field

from frr import limits
from frr.base import Concept, Record
from frr.namings.naming import Naming
from frr.prompts.order import FIXED_ORDER, ListOrder
from frr.prompts.records import Prompt, Task

PuzzleCount = Annotated[int, Field(gt=0, le=limits.PUZZLES)]


class PuzzleSet(Protocol):
    """What a family's puzzles share, such as their domain. It words them in a naming."""

    @property
    def named(self) -> tuple[Concept, ...]:
        """The concepts that a naming gives words to."""

    def task(self, family: str, naming: Naming) -> Task:
        """What later stages need, to find mentions and to judge answers."""

    def prompt(
        self,
        naming: Naming,
        template: Template,
        number: int,
        puzzle: Any,
        order: ListOrder = FIXED_ORDER,
    ) -> Prompt:
        """One puzzle as a model meets it. Every list of concepts goes through `order`."""

    def check(self, naming: Naming, clean: Naming | None, template: Template, puzzle: Any) -> None:
        """Refuses a naming whose words the prompt also uses for something else."""


class Drawn(NamedTuple):
    """A family's puzzles."""

    shared: Record
    puzzles: Sequence[Record]
    provenance: Mapping[str, str] = {}
    """Facts on where they came from, such as a dataset's revision."""


class PuzzleSource(Record):
    """A kind of family. Its fields are the settings that decide its puzzles."""

    kind: str
    if TYPE_CHECKING:  # Each kind declares it, since its default may depend on earlier fields.
        puzzles: int

    shared_type: ClassVar[type[Record]]
    """A `PuzzleSet`."""
    puzzle_type: ClassVar[type[Record]]
    default_template: ClassVar[str]
    implied_by: ClassVar[str | None] = None
    """A setting that marks a family as of this kind, where it gives no `kind`."""
    held_out_share: ClassVar[float | None] = None
    """Of the puzzles, where a study does not set `held_out`. Otherwise it is the paper's 100."""

    @abstractmethod
    def shared(self) -> PuzzleSet:
        """Without drawing any puzzle, for the checks before a run."""

    @abstractmethod
    def make_puzzles(self, seed: int) -> Drawn:
        """Exactly `puzzles` of them, in an order that depends on the seed alone."""

    def trial_puzzle(self) -> Any:
        """A puzzle on which `PuzzleSet.check` can try the namings before a run, if it needs one."""
        return None

    def own_clean_naming(self) -> Naming | None:
        """For a kind whose settings give the clean words."""
        return None

    def listed_as(self) -> str | None:
        """The template's variable that lists the concepts, if the kind has such a list.

        A template that does not use the variable has nothing to balance.
        """
        return None

    def lacks_puzzles(self) -> str | None:
        """Why no model can write traces of this family."""
        return None

    def lacks_references(self) -> str | None:
        """Why some puzzle has no right answer to take the likelihood of."""
        return None

    def warnings(self) -> Iterator[str]:
        """Yield a message for each thing in the settings that may be a mistake."""
        yield from ()

    def user_files(self) -> list[Path]:
        """The user's files that the puzzles come from."""
        return []

    def built_in_content(self) -> Any:
        """Return what the puzzles take from `resources/`, so that an edit there reruns them."""
        return None

    @classmethod
    def kind_name(cls) -> str:
        return str(cls.model_fields["kind"].default)


def check_count(wanted: int, available: int) -> None:
    """For a validator: refuses more puzzles than there are."""
    if wanted > available:
        raise ValueError(f"puzzles is {wanted}, but only {available} distinct ones exist")
