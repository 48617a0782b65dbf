import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import riskpremia as rp
from riskpremia.valuation.parameters import Parameters
from tests.valuation import oracles

MODEL = rp.PresentValueModel()


@st.composite
def parameters(draw):
    persistences = [draw(st.floats(-0.9, 0.995)) for _ in range(2)]
    sds = [draw(st.floats(0.001, 0.02)) for _ in range(3)]
    radius, angle = draw(st.floats(0, 1)), draw(st.floats(0.1, 1.4))
    signs = [draw(st.sampled_from([-1, 1])) for _ in range(2)]
    correlations = radius * np.array([np.cos(angle), np.sin(angle)]) * signs
    return pd.Series(
        [0.002, draw(st.floats(0.01, 0.02)), *persistences, *sds, *correlations], Parameters.names()
    )


@given(parameters())
def test_likelihood_and_filter_match_the_one_state_form(market, params):
    data = market.data.between(end="1979")
    fit = MODEL.fix(params, data)
    value, growth = oracles.one_state_filter(params, data)
    assert fit.loglikelihood == pytest.approx(value, rel=1e-7)
    np.testing.assert_allclose(fit.expected()["expected_growth"], 400 * growth, atol=1e-6)


@given(parameters(), st.booleans())
def test_the_identity_holds_at_every_date(market, params, smoothed):
    fit = MODEL.fix(params, market.data)
    ratio = oracles.observed(market.data)[1]
    *_, A, B1, B2 = oracles.constants(params, ratio)
    returns, growth = fit.expected(smoothed=smoothed).to_numpy().T / 400
    implied = A - B1 * (returns - params["return_mean"]) + B2 * (growth - params["growth_mean"])
    np.testing.assert_allclose(implied, ratio, atol=1e-8)
    parts = fit.decompose(smoothed=smoothed)
    np.testing.assert_allclose(
        parts["discount_rates"] + parts["growth"], 100 * (ratio - A), atol=1e-6
    )


def test_gaps_and_smoothing_match_a_dense_likelihood(market, market_frame):
    frame = market_frame[:50].drop(market_frame.index[[10, 11, 30]])
    frame.iloc[20, 1] = np.nan
    data = rp.Valuation(frame)
    fit = MODEL.fix(market.params, data)
    value, means, variances = oracles.dense(market.params, data)
    bands = fit.bands(smoothed=True) / 400
    assert fit.loglikelihood == pytest.approx(value, abs=1e-6)
    np.testing.assert_allclose(bands["expected_return"], means, atol=1e-9)
    reach = bands["expected_return_upper"] - bands["expected_return"]
    np.testing.assert_allclose(reach, 1.6448536 * np.sqrt(variances), rtol=1e-5)


@pytest.mark.parametrize(
    ("persistent", "dynamics"),
    [
        ("returns", [0.7, 0.96, 0.004, 0.002, 0.004, 0.4]),
        ("growth", [0.97, 0.6, 0.002, 0.015, 0.004, 0.9]),
    ],
)
def test_parameters_are_recovered(market, persistent, dynamics):
    truth = market.params.copy()
    truth.iloc[2:8] = dynamics
    fit = MODEL.fit(MODEL.simulate(truth, 1600, seed=1)).with_bootstrap(30, jobs=1)
    assert fit.persistent == persistent
    assert ((fit.params - truth).abs() < 3.5 * fit.standard_errors).all()
    assert fit.standard_errors.filter(like="persistence").max() < 0.06


def test_either_optimum_can_be_chosen(market, market_fit):
    other = rp.PresentValueModel("growth").fit(market.data, seed=3)
    assert market_fit.persistent == other.rival.persistent == "returns"
    assert other.params["growth_persistence"] > other.params["return_persistence"]
    assert other.loglikelihood == pytest.approx(market_fit.rival.loglikelihood, abs=1e-3)
    assert other.loglikelihood < market_fit.loglikelihood


def test_one_run_from_a_start_reaches_its_regions_peak(market, market_fit):
    fit = MODEL.fit(market.data, start=market.params)
    assert fit.loglikelihood == pytest.approx(market_fit.loglikelihood, abs=1e-3)
    assert fit.rival is None


def test_data_after_the_estimate_end_do_not_touch_it(market_frame):
    data = rp.Valuation(market_frame, mean_yield=4)
    early, cut = MODEL.fit(data, estimate_end="2004"), MODEL.fit(data.between(end="2004"))
    pd.testing.assert_series_equal(early.params, cut.params)
    pd.testing.assert_frame_equal(early.expected()[:"2004"], cut.expected())
    assert early.loglikelihood == cut.loglikelihood
    assert early.expected().index[-1] == data.dates[-1]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"return_persistence": 1.0}, "strictly between"),
        ({"growth_shock_sd": np.nan}, "finite"),
        ({"growth_shock_return_correlation": 0.95}, "squares"),
        ({"colour": 1}, "colour"),
    ],
)
def test_impossible_parameters_are_refused(market, change, message):
    with pytest.raises(rp.OptionError, match=message):
        MODEL.fix({**market.params, **change}, market.data)


def test_data_that_say_nothing_are_refused(market, market_frame):
    with pytest.raises(rp.DataError, match="needs 24"):
        MODEL.fit(market.data.between(end="1968"))
    with pytest.raises(rp.DataError, match="payout is constant"):
        MODEL.fit(rp.Valuation(market_frame.assign(rent=1.0)))
    with pytest.raises(rp.DataError, match="takes a Valuation"):
        MODEL.fit(market_frame)


@pytest.mark.parametrize(
    ("area", "higher", "lower"), [("GBR", 933.25, 870.92), ("USA", 1218.17, 1170.08)]
)
def test_oecd_optima_from_ten_seeds(real_data, area, higher, lower):
    file = real_data / "housing/oecd_analytical_house_prices.csv"
    data = rp.read_valuation(file, region=area, mean_yield=5).between("1970", "2013")
    for seed in range(10):
        fit = MODEL.fit(data, seed=seed)
        assert (fit.persistent, fit.loglikelihood) == ("growth", pytest.approx(higher, abs=0.05))
        assert fit.rival.loglikelihood == pytest.approx(lower, abs=0.05)
    for one in (fit, fit.rival):
        assert oracles.one_state_filter(one.params, data)[0] == pytest.approx(one.loglikelihood)
