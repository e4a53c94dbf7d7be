"""The link between a trace's alignment and its being correct."""

import numpy as np
import pytest

from frr.analysis.analyses.solving import link
from frr.analysis.samples import Sample


@pytest.mark.parametrize("within", [True, False])
def test_the_link_to_solving_is_within_namings(within):
    """Without it, easier namings still align sooner, which must not count."""
    rng, samples, solved = np.random.default_rng(0), [], []
    shared = rng.normal(size=(4, 30))
    for ease in np.linspace(0.2, 0.8, 6):
        solved.append(rng.random(60) < ease)
        size = np.stack([ease + 0.3 * within * solved[-1], np.ones(60)], axis=1)
        states = size[..., None, None] * shared + rng.normal(size=(60, 2, 4, 30))
        samples.append(Sample(np.arange(60), np.zeros(60), np.ones((60, 2, 4)), states))
    row = link(samples, solved, 0)
    assert (row["low"] > 0) == within and row["high"] > 0 and row["traces"] == 360
    assert np.isnan(link(samples, [np.ones(60, bool)] * 6, 0)["correlation"])
