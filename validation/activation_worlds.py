"""Simulated rereadings, for C1 and C2.

A state is the sum of a part that all namings share, its word's own part, its puzzle's part, and
noise. A size is given for each reading: before the thinking, and then at each timestamp. The last
size holds for all later readings, so `(0.3,)` is a constant.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import scipy

from frr.analysis.geometry import Array, same_and_different
from frr.analysis.reading import VerdictSettings
from frr.analysis.rise_verdicts import MEASURE_OF, judge_rise
from frr.analysis.rises import Readings, ViewSamples, curves_of, level_rows, rise_rows
from frr.analysis.samples import Sample
from frr.analysis.scope import VerdictScope
from validation.outcomes import Outcome

Sizes = Sequence[float]
VIEWS = ("joint", "sentences", "short_memory", "placebo", "filler")
CONCEPTS, WIDTH, STEP = 4, 48, 100
CLEAN_SHARE = 1.5
FLAT, RISING = (0.3,), (0.3, 0.3, 0.9)
# The roles and the clean words are what a study is about, so they are the same for every seed.
_ROLES, _CLEAN_WORDS = np.random.default_rng(0).standard_normal((2, CONCEPTS, WIDTH), np.float32)


@dataclass(frozen=True)
class ActivationWorld:
    """The first five fields give the size of the shared part in each view."""

    joint: Sizes = FLAT
    short_memory: Sizes = FLAT
    sentences: Sizes = FLAT
    placebo: Sizes = FLAT
    filler: Sizes = (0,)
    own: Sizes = (1,)
    """The size of a word's own part."""
    of_puzzle: Sizes = (0.3,)
    """The size of what a puzzle adds, which is the same in every naming."""
    noise: Sizes = (2,)
    namings: int = 8
    puzzles: int = 60
    timestamps: int = 2
    flat_layers: int = 0
    """How many analysis layers, in which nothing changes, come before the one described here."""
    mentioned: Sizes = (0.8,)
    """The share of traces that mention a concept."""
    short_traces: float = 0
    """The share of traces that stop before the last timestamp."""
    in_short_traces: Sizes = (0,)
    """The size of the shared part in those traces."""
    wandering: float = 0
    """How far each word's own part moves, in a direction of its own."""
    sparse_cell: bool = False
    """Whether one naming seldom names one action at the first timestamp."""
    learning_namings: float = 1
    """The share of namings in which the shared part changes at all."""
    heavy_tails: bool = False
    scope: VerdictScope = field(default_factory=VerdictScope)

    def outcomes(self, seed: int) -> dict[str, Outcome]:
        rng, readings = np.random.default_rng(seed), self.readings
        flat = ActivationWorld(
            namings=self.namings, puzzles=self.puzzles, timestamps=self.timestamps
        )
        level_table, rise_table = [], []
        for layer, world in enumerate([*[flat] * self.flat_layers, self]):
            curves = curves_of(world.views(rng), readings)
            level_table += [row | {"layer": layer} for row in level_rows(curves, readings)]
            rise_table += [row | {"layer": layer} for row in rise_rows(curves, readings)]
        rises, levels = pd.DataFrame(rise_table), pd.DataFrame(level_table)
        scope = self.scope._replace(layers=range(self.flat_layers + 1))
        smallest, outcomes = VerdictSettings().smallest_rise, {}
        # The interval that is checked is that of the probe sentences, over the whole thinking.
        whole = rises[(rises["test"] == "sentences") & rises["from_before_thinking"]]
        for criterion, measure in MEASURE_OF.items():
            verdict = judge_rise(criterion, rises, levels, smallest, scope)["verdict"]
            low, high = whole[whole["measure"] == measure].iloc[-1][["low", "high"]]
            outcomes[criterion] = Outcome(verdict, low <= self.true_rises[criterion] <= high)
        return outcomes

    @property
    def readings(self) -> Readings:
        return Readings(range(0, STEP * (self.timestamps + 1), STEP), before_thinking=0)

    @cached_property
    def true_rises(self) -> dict[str, float]:
        """Return each criterion's rise in the cohort's probe sentences, with no noise.

        It is the mean over many draws of namings, and is computed from the vectors themselves.
        """
        rng = np.random.default_rng(1)
        states = np.array(
            [
                [self._word_states(rng)["sentences"][[0, -1]] for _ in range(self.namings)]
                for _ in range(1000)
            ]
        ).swapaxes(1, 2)  # [draw, end, naming, concept, width]
        states -= states.mean(axis=-2, keepdims=True)
        clean = CLEAN_SHARE * _ROLES + _CLEAN_WORDS
        other_namings = states.sum(axis=-3, keepdims=True) - states
        targets = {"C1": other_namings, "C2": clean - clean.mean(axis=0)}
        return {
            criterion: float(np.diff(same_and_different(states, to)[0].mean(axis=(0, 2)))[0])
            for criterion, to in targets.items()
        }

    def views(self, rng: np.random.Generator) -> dict[str, ViewSamples]:
        shape = (self.puzzles, self.timestamps + 1, CONCEPTS, WIDTH)
        of_puzzles = self._sized(self.of_puzzle) * rng.standard_normal(shape, np.float32)
        samples: dict[str, list[Sample]] = defaultdict(list)
        for naming in range(self.namings + 1):
            is_clean = naming == self.namings
            short = rng.random(self.puzzles) < (0 if is_clean else self.short_traces)
            ends = STEP * self.timestamps - short
            mentioned = rng.random(shape[:3]) < self._sized(self.mentioned)[..., 0]
            mentioned[short, -1] = False
            if self.sparse_cell and naming == 0:
                mentioned[3:, 1, 0] = False
            words = self._word_states(rng)
            for view in VIEWS:
                states = np.where(short[:, None, None, None], words["short_traces"], words[view])
                if is_clean:
                    states[:] = CLEAN_SHARE * _ROLES + _CLEAN_WORDS
                states += of_puzzles + self._noise(shape, rng)
                at_mentions = view in ("joint", "short_memory")
                counts = np.where(at_mentions, mentioned, 1).astype(np.float32)
                samples[view].append(Sample(np.arange(self.puzzles), ends, counts, states))
        return {view: ViewSamples(each[:-1], each[-1]) for view, each in samples.items()}

    def _word_states(self, rng: np.random.Generator) -> dict[str, Array]:
        """Draw one naming's [reading, concept, width], in each view and in the short traces."""
        word, *moves = rng.standard_normal((self.timestamps + 2, CONCEPTS, WIDTH), np.float32)
        own = self._sized(self.own) * word + self.wandering * np.array(moves)
        last = None if rng.random() < self.learning_namings else 1
        sizes = {view: getattr(self, view) for view in VIEWS}
        sizes["short_traces"] = self.in_short_traces
        return {name: self._sized(each[:last]) * _ROLES + own for name, each in sizes.items()}

    def _noise(self, shape: tuple[int, ...], rng: np.random.Generator) -> Array:
        noise = self._sized(self.noise) * rng.standard_normal(shape, np.float32)
        if self.heavy_tails:  # Student's t with three degrees of freedom, for a whole state.
            noise /= np.sqrt(rng.chisquare(3, (*shape[:3], 1)) / 3)
        return noise

    def _sized(self, sizes: Sizes) -> Array:
        """Return the size at each reading, as [reading, 1, 1]."""
        readings = np.arange(self.timestamps + 1).clip(max=len(sizes) - 1)
        return np.array(sizes, np.float32)[readings, None, None]


def rising_by(effect: float, criterion: str, namings: int, puzzles: int) -> ActivationWorld:
    """Return a world in which that criterion's cosine rises by this much, at the last timestamp."""
    flat = ActivationWorld(namings=namings, puzzles=puzzles)

    def rising_to(size: float) -> ActivationWorld:
        return replace(flat, joint=(*RISING[:2], size), sentences=(*RISING[:2], size))

    def excess(size: float) -> float:
        return rising_to(size).true_rises[criterion] - effect

    return rising_to(scipy.optimize.brentq(excess, FLAT[0], 1, xtol=1e-3))
