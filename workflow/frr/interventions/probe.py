"""The `Probe` record, which is all that a new intervention has to define."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from frr.base import BASELINE, Concept
from frr.engines.interface import Floats, Operation
from frr.errors import InputError
from frr.interventions.experiments import Design


@dataclass(frozen=True)
class Ingredients:
    """The input of `Probe.vectors`, for one condition. Arrays are [layer, concept, width].

    Example:
        def uncentred(given: Ingredients):
            return given.mean + given.centred
    """

    centred: Floats
    """The condition's centred vectors (Eq. 2 or 3): shuffled or Gaussian, if it is a control."""
    mean: Floats
    """The mean over each concept's kind in the edited naming, which centring subtracted."""
    concepts: Sequence[Concept]
    layers: Sequence[int]
    scale: float
    partners: Sequence[int]
    """For the `interchange` outcome, the index of the concept whose role each concept takes. For
    other outcomes, each concept's own index.
    """


@dataclass(frozen=True)
class Sweep:
    """A figure of a probe's contrasts, along its layers or its scales.

    Example:
        Sweep("by_scale", "The effect at each scale.", along="scale", axis_label="scale s")
    """

    name: str
    caption: str
    along: Literal["layer", "scale"] = "layer"
    axis_label: str = "layer"
    against: tuple[str, ...] = (BASELINE,)
    """The controls to compare with. An experiment that has none of them uses its baseline."""
    without: tuple[str, ...] = ()
    """The conditions to leave out."""
    one_strip: bool = False
    """Whether to draw the scales (or the layers, if `along` is "scale") as lines in one panel.
    Otherwise each gets its own strip.
    """
    needs: str = ""
    """Describes what `shows` requires, for error messages."""
    shows: Callable[[Design], bool] = lambda _: True
    """Returns whether the figure includes an experiment."""


@dataclass(frozen=True)
class Probe:
    """A way to edit the state h at each mention of a concept, with that concept's vector v.

    Example:
        # Subtracting the negated vector adds the vector.
        AMPLIFY = Probe("amplify", "subtract", vectors=lambda given: -given.centred)
    """

    name: str
    operation: Operation
    """With scale s, `mix` gives s·h + (1-s)·v, `subtract` gives h - s·v and `replace` gives s·v."""
    vectors: Callable[[Ingredients], Floats] | None = None
    """Returns v as [layer, concept, width]. By default, v is the centred vector."""
    scale_is_in_vectors: bool = False
    """Whether `vectors` applies the scale itself, so that the operation takes s = 1."""
    likelihood_of: Literal["answer", "continuation"] = "answer"
    """What the likelihood outcome scores: a reference answer, or the trace's own next tokens."""
    aim: Literal["gain", "harm", "match"] = "gain"
    """What a screen looks for: an outcome above the baseline and the controls (`gain`), below them
    (`harm`), or above the controls alone (`match`).
    """
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Default values for the keys of an experiment that uses this probe."""
    check: Callable[[Design], str | None] = lambda _: None
    """Returns the reason why the probe cannot run a design, or None if it can."""
    figures: tuple[Sweep, ...] = ()

    def __post_init__(self) -> None:
        if self.operation not in get_args(Operation):
            known = ", ".join(get_args(Operation))
            raise InputError(f"the operation of probe {self.name} must be one of {known}")

    def uses_own_vectors(self, design: Design) -> bool:
        """Whether the edits depend on vectors from the traces of the naming that is edited.

        Args:
            design: The design of an experiment with this probe.
        """
        borrowed = set(design.vectors) == {"clean"} and "gaussian" not in design.controls
        return self.vectors is not None or not borrowed
