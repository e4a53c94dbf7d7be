"""The settings that an analysis receives with its activations."""

from typing import Annotated

from pydantic import Field

from frr import limits
from frr.base import Record, Unit, added


class StatisticsSettings(Record):
    """How many permutations and resamples the statistical tests use."""

    permutations: Annotated[int, Field(ge=99, le=limits.DRAWS)] = 999
    """The number of permutations in the test of alignment. Tests of interventions use twenty times
    as many.
    """
    resamples: Annotated[int, Field(ge=20, le=limits.DRAWS)] = 20
    """The largest number of resamples in the controls' jackknife. Each leaves out one fold of the
    puzzles.
    """

    @property
    def sign_flips(self) -> int:
        """The number of random sign flips in a test of interventions."""
        return 20 * (self.permutations + 1) - 1


class Reading(Record):
    """A model that reads one author's traces of one family."""

    model: str
    traces_of: str
    family: str
    namings: tuple[str, ...]
    rewritten: tuple[str, ...]
    """The namings whose traces were rewritten from another naming's."""
    layers: tuple[int, ...]
    statistics: StatisticsSettings
    seed: int
    unit: Unit = added("tokens")
    geometry: bool = added(False)
    """Whether the family asks for its concepts' distances to be compared."""

    def labels(self, naming: str | None = None) -> dict[str, str | bool]:
        """Return the leading cells of a row about one naming, or by default about all namings."""
        rewritten = naming in self.rewritten if naming else bool(self.rewritten)
        names = self.model_dump(include={"model", "traces_of", "family"})
        return names | {"rewritten": rewritten} | self.model_dump(include={"unit"})


class VerdictSettings(Record):
    """The smallest effects of interest. `not supported` means that one so large is ruled out."""

    smallest_rise: Annotated[float, Field(gt=0, le=1)] = 0.1
    """The smallest rise in cosine that matters, for C1 and C2."""
    smallest_gain: Annotated[float, Field(gt=0, le=1)] = 0.015
    """The smallest gain in accuracy that matters, for C3. The default is the size of the paper's
    own gains.
    """
