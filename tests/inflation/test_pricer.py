"""Prices of real bonds against simulation, and the filter's rows against the pricer's."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import riskpremia as rp
from riskpremia.bonds.dynamics import evaluate
from riskpremia.inflation.pricer import NOMINAL_PARTS

WITH_FACTOR = {
    "inflation_factor_speed": 0.7,
    "inflation_factor_volatility": 0.6,
    "factor_correlation": -0.5,
}


@pytest.fixture(scope="module")
def large(sample, data):
    """Five factors, and so much inflation risk that each term of the price matters."""
    changed = {"price_shock[3m]": -1.5, "price_shock[10y]": 3.0, "price_error_sd": 20.0}
    params = pd.Series({**sample.params, **WITH_FACTOR, **changed})
    return rp.InflationModel().fix(params, **data)


@given(st.floats(0, 9), st.floats(0.1, 20), st.sampled_from(["include", "exclude"]))
def test_the_parts_add_up(large, start, length, convexity):
    split = large.decompose((start, start + length), convexity=convexity, extrapolate=True)
    apart = split["convexity"] * (convexity == "exclude")
    gaps = [
        split[list(NOMINAL_PARTS)].sum(axis=1) + apart - split["fitted"],
        split.eval("expected_inflation + inflation_premium - liquidity_premium - breakeven"),
        split.eval("real_premium + inflation_premium - term_premium"),
    ]
    assert np.abs(gaps).max() < 1e-10


def test_real_bonds_agree_with_simulating_the_discount_factor_and_prices(large):
    """Under the physical measure, so nothing of the pricer's change of measure is used."""
    pricer, rng, paths, months = large.pricer, np.random.default_rng(0), 100_000, 24
    d, state = pricer.dynamics, large.solution().factors.mean(axis=0)
    root = np.linalg.cholesky(d.shock_covariance)
    beta = np.append(large.params.filter(like="price_shock"), [0, 0])
    own = (large.params["price_error_sd"] / 12) ** 2 - beta @ d.shock_covariance @ beta
    x, (discount, prices, spread) = np.tile(state, (paths, 1)), np.zeros((3, paths))
    for _ in range(months):
        draws = rng.standard_normal((paths // 2, 6))
        draws = np.vstack([draws, -draws])
        gap = d.drift - d.pricing_drift + x @ (d.transition - d.pricing_transition).T
        risk, shocks = gap @ np.linalg.inv(root).T, draws[:, :5] @ root.T
        discount -= (d.delta0 + x @ d.delta1) / 1200 + (risk * (risk / 2 + draws[:, :5])).sum(1)
        prices += evaluate(pricer.inflation, x) / 12 + shocks @ beta + own**0.5 * draws[:, 5]
        spread += evaluate(pricer.liquidity, x) / 1200
        x = d.drift + x @ d.transition.T + shocks

    split, weights = large.decompose(2).mean(), np.exp(discount) / np.exp(discount).mean()
    real = split["real_yield"] - split["liquidity_premium"]
    for breakeven, payoff in (
        (split["fitted"] - real, np.exp(prices / 100)),
        (split["breakeven"], np.exp(prices / 100 - spread)),
    ):
        error = 50 * (weights * (payoff - payoff @ weights / paths)).std() / paths**0.5
        assert error < 0.04
        assert 50 * np.log(payoff @ weights / paths) == pytest.approx(breakeven, abs=3 * error)
    assert prices.mean() / 2 == pytest.approx(split["expected_inflation"], abs=1e-8)
    assert abs(split["inflation_premium"]) > 5 * error  # or the test could not see it


def test_real_bonds_agree_with_the_exact_distribution_of_their_log_payoff(large):
    """The log payoff is linear in all the shocks, so its mean and variance give the price."""
    pricer, months, state = large.pricer, 120, large.solution().factors[100]
    d, beta = pricer.dynamics, np.append(large.params.filter(like="price_shock"), [0, 0])
    S, mean, loads = d.shock_covariance, state, np.zeros((5, months, 5))
    level, exposure = 0.0, np.zeros((months, 5))
    for month in range(months):  # under the nominal pricing measure
        shift = np.c_[d.pricing_drift - d.drift, d.pricing_transition - d.transition]
        row = (pricer.inflation - np.append(d.delta0, d.delta1)) / 1200 + beta @ shift / 100
        level += evaluate(row, mean)
        exposure += np.tensordot(row[1:], loads, 1)
        exposure[month] += beta / 100
        mean = d.pricing_drift + d.pricing_transition @ mean
        loads = np.tensordot(d.pricing_transition, loads, 1)
        loads[:, month] = np.eye(5)
    own = ((large.params["price_error_sd"] / 12) ** 2 - beta @ S @ beta) / 100**2
    variance = ((exposure @ S) * exposure).sum() + months * own
    assert pricer.real([10]).at(state)[0] == pytest.approx(-10 * (level + variance / 2), abs=1e-9)


@pytest.mark.parametrize("given_as", ["real", "breakevens"])
def test_the_filter_measures_what_the_pricer_prices(large, given_as):
    fit = replace(large, **{"real": None, given_as: large.real})
    form, theta = fit._form, fit._theta
    measured = form.answers("indexed", theta, form.states(theta)[0])[0].reshape(-1, 2)
    priced = [fit.decompose(m)["real_yield" if fit.real else "breakeven"] for m in (5, 10)]
    np.testing.assert_allclose(measured, np.transpose(priced)[-len(measured) :], atol=1e-9)


def test_the_prior_is_on_the_inflation_premium(large):
    form, theta = replace(large._form, prior_choice="modest").believing(), large._theta
    states = large._form.states(theta)[0]
    positions = form.blocks["InflationPremiumPrior"].positions
    premium = large.decompose()["inflation_premium"].iloc[positions]
    np.testing.assert_allclose(
        form.answers("InflationPremiumPrior", theta, states)[0], premium, atol=1e-3
    )


def test_a_survey_measures_expected_inflation(large):
    """On the date that it enters; the survey's path is straight where the pricer's has steps."""
    rows = large._form.forecasts.reset_index(drop=True).query("series == 'inflation over 10 years'")
    expected = large.decompose()["expected_inflation"].to_numpy()[rows["position"]]
    np.testing.assert_allclose(large.survey_fit["fitted"][rows.index], expected, atol=0.02)


def test_editing_the_pricers_rows_leaves_the_fit(true):
    before = true.decompose()
    true.pricer.inflation[0] += 1
    pd.testing.assert_frame_equal(true.decompose(), before)


def test_biased_inflation_surveys_leave_market_rates_alone(fit):
    for part in ("fitted", "real_yield", "breakeven"):
        assert np.abs(list(fit.anchor_errors(fit.measure([10], part)))).max() < 1e-6
    bias = list(fit.anchor_errors(fit.measure([10], "expected_inflation")))[-3]
    np.testing.assert_allclose(bias, fit.inflation_bias_sd, atol=1e-6)
