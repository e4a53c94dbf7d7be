"""The vectors that each condition writes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from frr.base import CLEAN, KINDS, Concept, derive_seed, is_obfuscated
from frr.engines.interface import Floats, VectorTable
from frr.errors import InputError
from frr.interventions.experiments import Condition, Design
from frr.interventions.probe import Ingredients, Probe
from frr.representations.reduction import (
    Representations,
    centre,
    columns_of,
    concept_set_mean,
    cross_naming_mean,
)


def derangement(concepts: Sequence[Concept], seed: int) -> list[int]:
    """Return a permutation within actions and within predicates that leaves no concept in place."""
    order = np.arange(len(concepts))
    for kind in KINDS:
        columns = columns_of(concepts, kind)
        if len(columns) == 1:
            raise InputError(f"a shuffled control needs two or more {kind}s: change `kinds`")
        rng = np.random.default_rng(derive_seed(seed, kind))
        while (order[columns] == columns).any():
            order[columns] = rng.permutation(columns)
    return [int(index) for index in order]


def rotations(concepts: Sequence[Concept], most: int) -> list[list[int]]:
    """Return up to `most` ways to pair each concept with another of its kind, as lists of indices.

    The first way takes the next concept of the kind, the second the one after that, and so on.
    """
    groups = [columns_of(concepts, kind) for kind in {concept.kind for concept in concepts}]
    found = []
    for step in range(1, min(most + 1, *map(len, groups))):
        partners = np.arange(len(concepts))
        for columns in groups:
            partners[columns] = np.roll(columns, -step)
        found.append(partners.tolist())
    return found


@dataclass(frozen=True)
class VectorSource:
    """Builds the tables of vectors for one experiment, in the naming that it edits."""

    probe: Probe
    design: Design
    naming: str
    by_naming: Mapping[str, Representations]
    """The representations of each naming that the design uses."""
    seed: int
    min_traces: int = 1
    """How many traces must mention a concept, for its vector to be used."""

    @property
    def all_concepts(self) -> Sequence[Concept]:
        return next(iter(self.by_naming.values())).concepts

    @property
    def concepts(self) -> list[Concept]:
        """The edited concepts, in the order of a table's rows."""
        return [concept for concept in self.all_concepts if concept.kind in self.design.kinds]

    def table(self, condition: Condition, partners: Sequence[int] = ()) -> VectorTable:
        """Return the vectors that a condition writes. See `Ingredients` for `partners`."""
        assert condition.layer is not None and condition.scale is not None
        layers = self.design.edited_layers(condition.layer)
        seed = derive_seed(self.seed, self.naming, condition.seed)
        if condition.name == "zeroed":
            return VectorTable(layers, np.zeros_like(self._centred(self.design.vectors[0], layers)))
        if condition.name == "gaussian":
            values = self._gaussian(layers, seed)
        else:
            values = self._centred(condition.name.removeprefix("shuffled_"), layers)
        if condition.name.startswith("shuffled_"):
            values = values[:, derangement(self.concepts, seed)]
        if self.probe.vectors is None:
            return VectorTable(layers, values)
        mean = concept_set_mean(self._raw(self.naming, layers), self.concepts)
        partners = partners or range(len(self.concepts))
        given = Ingredients(values, mean, self.concepts, layers, condition.scale, partners)
        made = self.probe.vectors(given)
        if np.shape(made) != values.shape or not np.isfinite(made).all():
            raise InputError(
                f"probe {self.probe.name} must give finite vectors as [layer, concept, width], "
                f"here {values.shape}. It gave an array of shape {np.shape(made)}."
            )
        return VectorTable(layers, np.asarray(made, np.float32))

    def _centred(self, source: str, layers: Sequence[int]) -> Floats:
        obfuscated = sorted(name for name in self.by_naming if is_obfuscated(name))
        namings = {
            "in_naming": [self.naming],
            "cross_naming": obfuscated,
            "leave_one_out": [name for name in obfuscated if name != self.naming],
            "clean": [CLEAN],
        }[source]
        return cross_naming_mean([centre(self._raw(n, layers), self.concepts) for n in namings])

    def _gaussian(self, layers: Sequence[int], seed: int) -> Floats:
        """Return random vectors, each with the norm of the in-naming vector that it replaces."""
        own = self._centred("in_naming", layers)
        noise = np.stack(
            [np.random.default_rng([seed, layer]).normal(size=own.shape[1:]) for layer in layers]
        )
        ratio = np.linalg.norm(own, axis=-1) / np.linalg.norm(noise, axis=-1)
        return np.asarray(noise * ratio[..., None], np.float32)

    def _raw(self, naming: str, layers: Sequence[int]) -> Floats:
        """Return a naming's uncentred vectors. Raise `InputError` if one has too few traces."""
        stored = self.by_naming[naming]
        timestamp = self.design.timestamp
        columns = [stored.concepts.index(concept) for concept in self.concepts]
        concept, traces = stored.scarcest_concept(timestamp, self.design.kinds)
        if traces < self.min_traces:
            lack = "too few traces for the vector of" if traces else "no vector for"
            fewer = ", or lower `vectors.min_traces`" if traces else ""
            raise InputError(
                f"naming {naming} has {lack} {concept}: {traces} of its {len(stored.puzzles)} "
                f"traces mention it at timestamp {timestamp}, and the minimum is "
                f"{self.min_traces}. Choose another `timestamp` or fewer `kinds` in the "
                f"experiment, raise `representations.window` or `representations.pool`{fewer}."
            )
        return stored.at(layers, timestamp)[:, columns]
