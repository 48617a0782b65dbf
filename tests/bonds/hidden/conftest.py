import numpy as np
import pytest

import riskpremia as rp


@pytest.fixture(scope="session")
def sample():
    return rp.samples.hidden()


@pytest.fixture(scope="session")
def truth(sample):
    return rp.HiddenFactorModel().fix(sample.params, sample.curve)


@pytest.fixture(scope="session")
def fit(sample):
    return rp.HiddenFactorModel().fit(sample.curve)


@pytest.fixture(scope="session")
def symbols(sample):
    """The sample's parameters under the paper's symbols, as a JSON file would hold them."""
    d = sample.dynamics
    return {
        "maturities_months": [3, 12, 24, 36, 48, 120],
        "delta0": d.delta0,
        "delta1": d.delta1.tolist(),
        "Kq": d.pricing_transition.tolist(),
        "lambda0": d.drift.tolist(),
        "lambda1_first_row": (d.transition - d.pricing_transition)[0].tolist(),
        "shock_variances": np.diag(d.shock_covariance).tolist(),
        "measurement_sd": sample.population.error_sd,
    }


@pytest.fixture(scope="session")
def long_run():
    """300,000 months, from a recursion of the test's own: the factors and the observed yields."""
    population, rng = rp.samples.hidden().population, np.random.default_rng(0)
    d = population.dynamics
    factors = d.drift + rng.standard_normal((301_000, 5)) * np.diag(d.shock_covariance) ** 0.5
    for t in range(1, len(factors)):
        factors[t] += d.transition @ factors[t - 1]
    rows, factors = d.yields(population.maturities), factors[1000:]
    noise = population.error_sd * rng.standard_normal((len(factors), 6))
    return factors, rows[:, 0] + factors @ rows[:, 1:].T + noise
