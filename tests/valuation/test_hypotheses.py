from dataclasses import replace

import numpy as np
import pytest

import riskpremia as rp
from riskpremia.statespace.simulation import simulate
from riskpremia.valuation.expectations import observed_table
from riskpremia.valuation.hypotheses import NULLS, estimate_null, simulated_statistic
from riskpremia.valuation.search import find_optima
from riskpremia.valuation.specification import Specification
from riskpremia.valuation.system import system_of
from tests.valuation import oracles

ZEROS = {
    "returns_not_persistent": ["return_persistence"],
    "returns_constant": ["return_persistence", "expected_return_sd"],
    "growth_not_persistent": ["growth_persistence"],
    "growth_constant": ["growth_persistence", "expected_growth_sd"],
}


@pytest.mark.parametrize("null", NULLS)
def test_each_null_restricts_what_it_says(market, null):
    parameters, value = estimate_null(Specification.of(observed_table(market.data)).under(null), 0)
    params = parameters.to_series()
    np.testing.assert_allclose(params[ZEROS[null]], 0, atol=1e-15)
    assert oracles.one_state_filter(params, market.data)[0] == pytest.approx(value)


def test_false_nulls_are_rejected(market_fit):
    table = market_fit.likelihood_ratio_tests(4, jobs=1)
    np.testing.assert_allclose(
        table["statistic"] / 2 + table["loglikelihood"], market_fit.loglikelihood
    )
    assert table["p_value"].tolist() == [0.2] * 4
    assert table["draws"].tolist() == [4] * 4


def test_the_bootstrap_has_about_its_nominal_size(market):
    """One draw for each sample, pooled: Davidson and MacKinnon's fast estimate of size."""
    truth = market.params.copy()
    truth[ZEROS["growth_constant"]] = 0
    observed, drawn = [], []
    for seed in range(60):
        data = rp.PresentValueModel().simulate(truth, 100, seed=seed)
        free = Specification.of(observed_table(data))
        null = free.under("growth_constant")
        estimate, value = estimate_null(null, 0)
        highest = max(optimum.loglikelihood for optimum in find_optima(free, 0, starts=4).values())
        observed.append(2 * (highest - value))
        drawn.append(simulated_statistic(null, estimate, np.random.default_rng(1000 + seed)))
    assert 0.05 <= np.mean(observed > np.quantile(drawn, 0.8)) <= 0.35  # 0.2, give or take 0.07


@pytest.mark.parametrize("variant", ["returns_not_persistent", "returns_constant"])
def test_a_null_on_returns_holds_in_draws_whose_level_wanders(market, variant):
    """With growth this near a unit root, a draw's mean ratio is often several times the data's."""
    null = Specification.of(observed_table(market.data)).under(variant)
    truth = replace(estimate_null(null, 0)[0], growth_persistence=0.9999, expected_growth_sd=0.0005)
    ratios = [simulated_statistic(null, truth, np.random.default_rng(seed)) for seed in range(20)]
    assert np.quantile(ratios, 0.8) < 15  # χ² with four restrictions passes this once in 200


def test_a_draws_short_search_finds_the_ratio_of_the_full_one(market):
    null = Specification.of(observed_table(market.data)[:100]).under("growth_not_persistent")
    truth, misses = estimate_null(null, 0)[0], []
    for seed in range(8):
        drawn = simulate(
            system_of(truth, null.point), null.observations, np.random.default_rng(seed)
        )
        free = Specification.of(drawn[1].values.reshape(-1, 2), null.point)
        highest = max(optimum.loglikelihood for optimum in find_optima(free, 0, starts=8).values())
        full = 2 * (highest - estimate_null(free.under(null.variant), 0)[1])
        misses.append(full - simulated_statistic(null, truth, np.random.default_rng(seed)))
    assert np.mean(np.abs(misses) < 0.05) >= 0.75


def test_random_starts_find_nothing_above_the_estimate(market_fit):
    ends = market_fit.random_starts(100, jobs=1)
    assert ends["loglikelihood"].max() == pytest.approx(market_fit.loglikelihood, abs=1e-3)
    assert set(ends["persistent"]) == {"returns", "growth"}


def test_random_starts_leave_out_runs_that_strand(real_data):
    file = real_data / "housing/oecd_analytical_house_prices.csv"
    data = rp.read_valuation(file, region="GBR", end="2013", mean_yield=5)
    ends = rp.PresentValueModel().fit(data).random_starts(jobs=1)
    assert len(ends) > 150
    assert ends["return_mean"].between(0.01, 0.03).all()
