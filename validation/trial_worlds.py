"""Simulated trials of positive and negative steering, for C3."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from frr.analysis.contrasts import contrasts
from frr.analysis.reading import VerdictSettings
from frr.analysis.scope import VerdictScope
from frr.analysis.steering_verdict import judge_interventions
from frr.base import BASELINE, SCREEN
from validation.outcomes import Outcome

BASE_ACCURACY = 0.3
REDRAWN = 0.4
"""How often a condition draws a trace's outcome afresh. Two then differ on about a quarter."""
PUZZLE_SPREAD = 0.02
"""Of a condition's effect, between puzzles."""
POSITIVE_ARMS = ("cross_naming", "in_naming", "gaussian", "shuffled_cross_naming")
NEGATIVE_ARMS = ("in_naming", "shuffled_in_naming")


@dataclass(frozen=True)
class TrialWorld:
    """Each condition's true change in accuracy. One that is not listed has none."""

    positive: Mapping[str, float] = field(default_factory=dict)
    negative: Mapping[str, float] = field(default_factory=dict)
    namings: int = 14
    puzzles: int = 100
    layers: int = 1
    only_last_layer: bool = False
    """Whether edits at the other layers do nothing."""
    last_layer: Literal["whole", "no shuffled arm", "screened out", "two namings"] = "whole"
    """What was run there."""
    naming_spread: float = 0.007
    """Of a condition's effect, between namings."""
    smallest_gain: float = VerdictSettings().smallest_gain
    scope: VerdictScope = field(default_factory=VerdictScope)

    def outcomes(self, seed: int) -> dict[str, Outcome]:
        rng = np.random.default_rng(seed)
        baseline = rng.random((self.namings, self.puzzles)) < BASE_ACCURACY
        tables = []
        for probe, arms in (("positive", POSITIVE_ARMS), ("negative", NEGATIVE_ARMS)):
            trials = [self._rows(baseline, BASELINE, None)]
            for layer, arm in product(range(self.layers), arms):
                solved = self._solved(baseline, self._effect(probe, arm, layer), rng)
                shortfall = self.last_layer if layer == self.layers - 1 else "whole"
                if shortfall == "two namings":
                    solved = solved[:2]
                if not (shortfall == "no shuffled arm" and arm.startswith("shuffled")):
                    trials.append(self._rows(solved, arm, layer))
            # The verdict reads the intervals, so the test of signs needs no more permutations.
            table = contrasts(pd.concat(trials), ["accuracy"], 1, seed)
            tables.append(table.assign(probe=probe, experiment=probe))
        table = pd.concat(tables, ignore_index=True)
        if self.last_layer == "screened out":
            dropped = table["layer"] == self.layers - 1
            table.loc[dropped, "experiment"] += SCREEN
            table.loc[dropped, "outcome"] = "log_likelihood"
        verdict = judge_interventions(table, self.smallest_gain, self.scope)["verdict"]
        # The interval that is checked is that of cross-naming vectors against no edit.
        low, high = table.iloc[0][["low", "high"]]
        return {
            "C3": Outcome(verdict, low <= self._effect("positive", POSITIVE_ARMS[0], 0) <= high)
        }

    def _effect(self, probe: str, arm: str, layer: int) -> float:
        works = layer == self.layers - 1 or not self.only_last_layer
        return float(getattr(self, probe).get(arm, 0) * works)

    def _solved(
        self, baseline: NDArray[np.bool_], effect: float, rng: np.random.Generator
    ) -> NDArray[np.bool_]:
        effects = effect + rng.normal(0, self.naming_spread, (self.namings, 1))
        effects = effects + rng.normal(0, PUZZLE_SPREAD, self.puzzles)
        afresh = rng.random(baseline.shape) < BASE_ACCURACY + effects / REDRAWN
        return np.where(rng.random(baseline.shape) < REDRAWN, afresh, baseline)

    def _rows(self, solved: NDArray[np.bool_], condition: str, layer: int | None) -> pd.DataFrame:
        naming, puzzle = np.indices(solved.shape).reshape(2, -1)
        rows = pd.DataFrame(
            {"naming": naming, "puzzle": puzzle, "accuracy": solved.ravel().astype(float)}
        )
        setting = (
            {"layer": np.nan, "scale": np.nan} if layer is None else {"layer": layer, "scale": 1.0}
        )
        return rows.assign(
            condition=condition, **setting, reached=True, edited_tokens=1, verdict=""
        )
