import numpy as np
import pytest

import riskpremia as rp


@pytest.fixture(scope="session")
def sample():
    return rp.samples.rstar()


@pytest.fixture(scope="session")
def fit(sample):
    return rp.NaturalRateModel(method="paper").fit(sample.curve, sample.surveys)


@pytest.fixture(scope="session")
def tracking(sample):
    return rp.NaturalRateModel().fit(sample.curve, sample.surveys)


@pytest.fixture(scope="session")
def points():
    """Draw three correlated yields on each survey date, and answers that are nonlinear in them."""

    def draw(n, seed=0):
        rng = np.random.default_rng(seed)
        level, slope = rng.uniform(1, 8, n), rng.uniform(0, 3, n)
        yields = np.column_stack([level - slope, rng.normal(level - 0.3 * slope, 0.2), level])
        return yields, rng.normal(2 + np.tanh(level - 4) + 0.2 * np.sin(yields[:, 0]), 0.2)

    return draw
