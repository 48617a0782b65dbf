import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.estimation.bands import normal_band, percentile_band


def test_the_bootstrap_of_a_mean_matches_theory():
    def task(index, rng):
        if index == 5:
            raise rp.EstimationError("No optimum.")
        return {"params": [rng.normal(3, 2, size=100).mean()]}

    result = rp.Bootstrap.collect(pd.Series({"mean": 3.0}), rp.replicate(task, 4000, jobs=1))
    row = result.intervals().loc["mean"]
    assert row["standard_error"] == pytest.approx(0.2, rel=0.04)
    assert [row["lower"], row["upper"]] == pytest.approx([2.671, 3.329], abs=0.02)
    assert 5 not in result.draws.index
    assert "1 of 4,000 replications failed. The commonest cause: No optimum." in repr(result)


def test_one_draw_gives_no_standard_error():
    with pytest.raises(rp.EstimationError, match="at least two"):
        rp.Bootstrap.collect(pd.Series([0.0]), rp.replicate(lambda i, rng: {"params": [1.0]}, 1))


def test_bands_cover_their_level():
    assert normal_band(1.0, 2.0, 0.95) == pytest.approx((1 - 3.919928, 1 + 3.919928))
    lower, upper = percentile_band(np.random.default_rng(0).uniform(size=(200, 2000)))
    assert np.mean(upper - lower) == pytest.approx(0.9, abs=0.005)
    with pytest.raises(rp.OptionError, match="between 0 and 1"):
        normal_band(0, 1, 90)
