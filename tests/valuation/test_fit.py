import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.signal import lfilter

import riskpremia as rp
from riskpremia.estimation.optimizer import optimize
from riskpremia.valuation.expectations import observed_table
from riskpremia.valuation.parameters import Parameters
from riskpremia.valuation.specification import Specification
from tests.valuation import oracles

MODEL = rp.PresentValueModel()


def test_long_horizons_average_the_forecast_path(market_fit):
    mean, persistence = (
        400 * market_fit.params["return_mean"],
        market_fit.params["return_persistence"],
    )
    now = market_fit.expected()["expected_return"].iloc[-1]
    path = mean + (now - mean) * persistence ** np.arange(40)
    assert market_fit.expected(10)["expected_return"].iloc[-1] == pytest.approx(path.mean())
    with pytest.raises(rp.OptionError, match="whole number"):
        market_fit.expected(0.1)


def test_variance_shares_match_the_stationary_covariance(market, market_fit):
    *_, B1, B2 = oracles.constants(market_fit.params, oracles.observed(market.data)[1])
    V = oracles.stationary(market_fit.params)[1]
    parts = np.array([B1**2 * V[1, 1], B2**2 * V[0, 0], -2 * B1 * B2 * V[0, 1]])
    np.testing.assert_allclose(market_fit.variance_shares(), 100 * parts / parts.sum())
    within = market_fit.decompose().cov()
    covariance = 200 * within.loc["discount_rates", "growth"] / within.loc["deviation", "deviation"]
    assert market_fit.variance_shares(in_sample=True)["covariance"] == pytest.approx(covariance)


def test_bands_hold_the_truth_and_count_the_estimates_error(market, market_fit):
    bands, known = market_fit.bands(), MODEL.fix(market_fit.params, market.data).bands()
    for name, truth in market.truth.items():
        assert truth.between(bands[f"{name}_lower"], bands[f"{name}_upper"]).mean() > 0.8
        assert (bands[f"{name}_upper"] > known[f"{name}_upper"]).all()


def test_errors_on_the_edge_match_the_spread_of_estimates(market):
    truth = market.params.copy()
    truth.iloc[7:] = 0.6, -0.8
    estimates = []
    for seed in range(150):
        spec = Specification.of(observed_table(MODEL.simulate(truth, 240, seed=seed)))
        estimates.append(
            spec.parameters(optimize(spec.objective, spec.near(Parameters(*truth))).theta)
        )
    assert 0.25 < np.mean([one.on_edge for one in estimates]) < 0.75  # half, in theory
    spread = np.std([one.to_array() for one in estimates], axis=0)
    errors = MODEL.fix(truth, MODEL.simulate(truth, 240)).bootstrap(150, jobs=1).standard_errors
    np.testing.assert_allclose(errors, spread, rtol=0.4)


@pytest.mark.parametrize("side", ["lower", "upper"])
def test_an_interval_ends_where_the_profile_likelihood_has_fallen_enough(market, market_fit, side):
    limit = market_fit.intervals().loc["return_persistence", side]
    spec = Specification.of(observed_table(market.data))
    theta = spec.encode(market_fit.parameters.to_array())

    def loss(others):
        return -spec.objective.loglikelihood(np.insert(others, 3, np.arctanh(limit)))

    profile = -minimize(loss, np.delete(theta, 3)).fun
    critical = ar1_critical_value(market_fit.params["return_persistence"], 239)
    assert 2 * (market_fit.loglikelihood - profile) == pytest.approx(critical, rel=0.1)


def ar1_critical_value(root, length, samples=8000):
    """The simulated 90% point of the exact likelihood ratio for the root of an AR(1)."""
    shocks = np.random.default_rng(0).standard_normal((samples, length))
    shocks[:, 0] /= np.sqrt(1 - root**2)
    y = lfilter([1], [1, -root], shocks)
    roots = np.append(1 - np.geomspace(1e-6, 0.5, 200), root)
    now, past, first = y[:, 1:], y[:, :-1], y[:, :1]
    nn, nb, bb, n, b = (z.sum(1, keepdims=True) for z in (now**2, now * past, past**2, now, past))
    squares = (1 - roots**2) * first**2 + nn - 2 * roots * nb + roots**2 * bb
    on_mean = (1 - roots**2) * first + (1 - roots) * (n - roots * b)
    squares -= on_mean**2 / (1 - roots**2 + (length - 1) * (1 - roots) ** 2)
    twice = np.log(1 - roots**2) - length * np.log(squares)
    return np.quantile(twice.max(axis=1) - twice[:, -1], 0.9)


@pytest.mark.parametrize("new_from", ["1965", "2010", "2015"])
@pytest.mark.parametrize("mean_yield", [None, 4])
def test_updating_equals_filtering_everything(market_frame, mean_yield, new_from):
    def read(rows):
        return rp.Valuation(rows, mean_yield=mean_yield)

    old = MODEL.fit(read(market_frame[:"2014"])).with_bootstrap(5, jobs=1)
    updated = old.update(read(market_frame[new_from:]))
    whole = MODEL.fit(read(market_frame), estimate_end="2014")
    pd.testing.assert_frame_equal(updated.expected(), whole.expected())
    pd.testing.assert_frame_equal(updated.bands()[:"2014"], old.bands())


def test_a_saved_fit_comes_back_whole(market_frame, tmp_path):
    frame = market_frame.drop(market_frame.index[7])
    fit = MODEL.fit(rp.Valuation(frame, mean_yield=4), estimate_end="2010", seed=2)
    fit = fit.with_bootstrap(5, jobs=1)
    fit.save(tmp_path / "model.json")
    loaded = rp.load(tmp_path / "model.json")
    assert loaded.to_json() == fit.to_json()
    assert repr(loaded) == repr(fit)
    pd.testing.assert_frame_equal(loaded.bands(), fit.bands())


def test_simulated_data_keep_the_dates_and_say_so(market_fit):
    drawn = market_fit.simulate(seed=1)
    assert drawn.dates.equals(market_fit.data.dates)
    assert drawn.source.simulated
    assert drawn.growth.std() == pytest.approx(market_fit.data.growth.std(), rel=0.25)


def test_a_fit_taken_back_keeps_its_level(market, market_frame):
    fit = MODEL.fix(market.params, rp.Valuation(market_frame, mean_yield=4))
    pd.testing.assert_frame_equal(fit.until("1990").expected(), fit.expected()[:"1990"])
