"""Forecast whether each model fits on its GPUs, and what each experiment could detect."""

from collections.abc import Iterator
from typing import Any

from frr.analysis.contrasts import controls_of
from frr.analysis.power import detectable_effect
from frr.forecast.roofline import Roofline, usable_gb
from frr.study.study import Study


def gpu_fit(study: Study) -> Iterator[dict[str, Any]]:
    """Yield a row for each model on a GPU: its memory use, and how many full-length traces fit."""
    tokens = study.config.decoding.max_tokens
    for model in (use.name for use in study.config.readers):
        if study.numerics(model).device == "cpu":
            continue
        row = {"model": model, "gpus": study.gpus(model), "usable_gb": usable_gb(study, model)}
        roofline = Roofline.of(study, model)
        if roofline is None:
            yield row | {"fits": "unknown: set billion_parameters and kv_width in the registry"}
            continue
        yield row | {
            "weights_gb": roofline.weights_gb,
            "kv_gb_a_trace": roofline.cache_gb_a_token * tokens,
            "full_traces": roofline.sequences(tokens),
            "fits": "yes" if roofline.sequences(tokens) else "NO: raise its `gpus`",
        }


def sensitivity(study: Study) -> Iterator[dict[str, Any]]:
    """Yield the smallest change in accuracy that each model's experiment could detect.

    `at_best` treats a puzzle's namings as independent, and `at_worst` counts them as one.
    """
    for model, name in study.runs():
        experiment = study.config.experiments[name]
        if "accuracy" not in experiment.outcomes:
            continue
        arms = {one.name for one in experiment.conditions() if one.layer is not None}
        contrasts = experiment.tested_settings * sum(len(controls_of(arm, arms)) for arm in arms)
        puzzles, namings = len(study.held_out(experiment)), len(study.namings_of(model, experiment))
        permutations = study.config.statistics.sign_flips
        yield {
            "model": model,
            "experiment": name,
            "puzzles": puzzles,
            "namings": namings,
            "contrasts": contrasts,
            "at_best": detectable_effect(puzzles, namings, contrasts, permutations),
            "at_worst": detectable_effect(puzzles, 1, contrasts, permutations),
        }
