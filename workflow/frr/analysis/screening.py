"""Choosing the layers and scales of a sweep that are worth decoding, from likelihoods alone."""

from typing import Literal

import pandas as pd

from frr.analysis.contrasts import controls_of, is_control
from frr.base import BASELINE


def best_settings(
    trials: pd.DataFrame, outcome: str, aim: Literal["gain", "harm", "match"], keep: int
) -> list[tuple[int, float]]:
    """Return the `keep` pairs of (layer, scale) whose best vectors lead their controls the most.

    Args:
        trials: Every condition, on the same traces. If none has the outcome, nothing is chosen.
        aim: What counts as a lead. See `Probe.aim`.
    """
    trials = trials.dropna(subset=outcome)
    baseline = trials.loc[trials["condition"] == BASELINE, outcome].mean()
    leads: dict[tuple[int, float], float] = {}
    for _, setting in trials.groupby(["layer", "scale"]):
        means = {str(n): arm[outcome].mean() for n, arm in setting.groupby("condition")}
        own = []
        for name in (name for name in means if not is_control(name)):
            controls = controls_of(name, means).values()
            rivals = [means[arm] for arm in controls if is_control(arm) and arm != BASELINE]
            # Patching always harms, so it is compared only with its controls, if it has any.
            if aim != "match" or not rivals:
                rivals.append(baseline)
            own.append(min(rivals) - means[name] if aim == "harm" else means[name] - max(rivals))
        leads[int(setting["layer"].iloc[0]), float(setting["scale"].iloc[0])] = max(own)
    return sorted(leads, key=lambda setting: -leads[setting])[:keep]
