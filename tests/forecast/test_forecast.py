"""`frr plan`, against what runs really take."""

import json

import numpy as np
import pytest
from scipy import stats

from frr.analysis.estimates import POWER
from frr.analysis.power import DISCORDANCE, detectable_effect
from frr.forecast.roofline import Roofline
from frr.running.speeds import Work
from frr.study.config.loading import load_config
from frr.study.study import Study
from support.project import ROOT, Project, rules_run, small_study


def forecast(project, *arguments):
    plan = json.loads(project.frr("plan", "--json", *arguments))
    return plan | {"stages": {row["stage"]: row for row in plan["stages"]}}


def test_the_jobs_are_those_that_then_run(finished, tmp_path):
    plan = forecast(Project(tmp_path, small_study()))
    jobs = {stage: row["jobs"] for stage, row in plan["stages"].items()}
    ran = rules_run(finished.first_run)
    assert jobs == {**ran, "total": ran.total()}
    assert all(figure.startswith("assumed") for figure in plan["basis"].values())


def test_earlier_jobs_give_measured_speeds_and_a_finished_study_costs_nothing(finished):
    assert forecast(finished)["stages"]["total"]["jobs"] == 0
    basis = forecast(finished, "--config", "seed=1")["basis"]
    assert len(basis) == 6 and all(figure.startswith("measured") for figure in basis.values())


def test_the_single_gpu_study_fits_one_card_and_one_night(finished):
    options = ["--configfile", "config/single-gpu.yaml"]
    plan = forecast(finished, *options)
    assert [(row["gpus"], row["fits"]) for row in plan["gpus"]] == [(1, "yes")]
    assert 1 < plan["stages"]["total"]["gpu_hours"] < 14
    small = ["--config", "registry={qwen3-8b: {gpu_memory_gb: 24}}"]
    assert "NO: raise its `gpus`" in finished.frr("plan", *options, *small)


@pytest.mark.parametrize(("puzzles", "contrasts"), [(100, 1), (400, 24)])
def test_the_detectable_effect_is_found_as_often_as_promised(puzzles, contrasts):
    def found(effect):
        flipping = max(DISCORDANCE, effect)
        shares = [(flipping + effect) / 2, (flipping - effect) / 2, 1 - flipping]
        fixed, broken, _ = np.random.default_rng(0).multinomial(puzzles, shares, 20_000).T
        return np.mean(2 * stats.binom.cdf(broken, fixed + broken, 0.5) <= 0.05 / contrasts)

    effect = detectable_effect(puzzles, 1, contrasts, 19_980)
    assert found(effect - 0.01) - 0.01 < POWER < found(effect) + 0.01


def test_too_few_puzzles_can_detect_nothing():
    assert detectable_effect(5, 14, 1, 19_980) is None


def test_the_roofline_is_bound_by_memory_in_decoding_and_by_products_in_reading():
    def roofline(gpu):
        changes = {"engine": {"gpu_model": gpu}}
        study = load_config([ROOT / "config/single-gpu.yaml"], ROOT / "config/models.yaml", changes)
        return Roofline.of(Study(study), "qwen3-8b")

    h100, h200, a100 = map(roofline, ("h100", "h200", "a100"))
    alone, read = Work("rollout", 1, 1000, 10), Work("capture", 1, 0, 1000)
    # 16.4 GB of weights at 70% of 3,350 GB/s, and 36 layers' launches.
    assert h100.seconds(alone) == pytest.approx(1000 * (16.4 / 2345 + 36 * 5e-5), rel=0.02)
    assert h100.seconds(read) == pytest.approx(1000 * 16.4e9 / 494.5e12, rel=0.02)
    assert h200.seconds(alone) < h100.seconds(alone) and h200.seconds(read) == h100.seconds(read)
    assert a100.seconds(read) == pytest.approx(h100.seconds(read) * 989 / 312)
    assert h100.seconds(Work("rollout", 32, 32_000, 320)) < 1.3 * h100.seconds(alone)
