import numpy as np
import pytest
from numpy.testing import assert_allclose

import riskpremia as rp
from riskpremia.bonds.dynamics import Dynamics, evaluate
from riskpremia.bonds.hidden.population import Population
from riskpremia.bonds.returns import sharpe_ratios

# From a separate implementation, at the sample's parameters.
INTERCEPTS = [5.99426937, 5.99011644, 5.97869882, 5.96278916, 5.94302473, 5.92075402]
MOMENTS = {
    "mean": [0.11269008, 0.80308674],
    "predictable_variance": [0.50269191, 16.61396608],
    "r2": [0.13916103, 0.42968968],
    "spanned_share": [0.53273029, 0.73805967],
}


def projection(target, regressors):
    design = np.column_stack([np.ones(len(regressors)), regressors])
    return design @ np.linalg.lstsq(design, target)[0]


def first_components(yields, count=5):
    return yields @ np.linalg.eigh(np.cov(yields.T))[1][:, -count:]


def test_intercepts_and_moments_match_a_separate_implementation(truth):
    assert_allclose(truth.yield_coefficients()["intercept"], INTERCEPTS, 0, 1e-6)
    for name, values in MOMENTS.items():
        assert_allclose(truth.excess_returns()[name], values, 0, 1e-6)


@pytest.mark.parametrize(("maturity", "months"), [(5, 1), (5, 12), (2, 6)])
def test_a_long_simulation_has_the_moments_of_table_2(truth, long_run, maturity, months):
    factors, yields = long_run
    years = np.array([maturity, months / 12, maturity - months / 12])
    logs = years * evaluate(truth.dynamics.yields(years), factors)
    returns = logs[:-months, 0] - logs[:-months, 1] - logs[months:, 2]
    known = projection(returns, factors[:-months]).var()
    seen = projection(returns, first_components(yields)[:-months]).var()
    row = truth.excess_returns(maturity, [months / 12]).loc[months]
    assert returns.mean() == pytest.approx(row["mean"], abs=0.01 * months)
    simulated = [returns.var(), known, known / returns.var(), seen / known]
    names = ["true_variance", "predictable_variance", "r2", "spanned_share"]
    assert_allclose(simulated, row[names], rtol=0.04)


def test_observed_variance_adds_the_errors_of_three_yields(truth, long_run):
    factors, yields = long_run
    errors = yields - evaluate(truth.dynamics.yields(truth.curve.maturities), factors)
    noise = 5 * errors[:-12, 5] - errors[:-12, 1] - 4 * errors[12:, 4]
    row = truth.excess_returns().loc[12]
    assert row["observed_variance"] - row["true_variance"] == pytest.approx(noise.var(), rel=0.02)


def test_hidden_component_and_its_responses_are_those_of_regressions(truth, long_run):
    factors, yields = long_run
    population = truth.population
    premium = evaluate(population.premium, factors)
    hidden = premium - projection(premium, first_components(yields))
    assert (premium - population.spanned(population.premium, yields) - hidden).std() < 0.01
    assert hidden.std() == pytest.approx(population.hidden_sd, rel=0.01)

    hidden, responses = hidden / hidden.std(), truth.responses()
    short_rate = evaluate(truth.dynamics.yields(1 / 12)[0], factors)
    returns = 5 * yields[:-12, 5] - yields[:-12, 1] - 4 * yields[12:, 4]
    slopes = [np.cov(hidden[:-12], later)[0, 1] for later in (short_rate[12:], returns)]
    expected = [responses.loc[12, "short_rate"], responses.loc[0, "excess_return_1y"]]
    assert_allclose(slopes, expected, rtol=0.05)
    assert expected[0] < 0 < expected[1]
    assert responses.filter(like="yield").loc[0].abs().max() < 0.03


def test_yield_moments_and_sharpe_ratios_match_a_long_simulation(truth, long_run):
    factors, yields = long_run
    moments = truth.yield_moments()
    assert_allclose(moments["mean"], yields.mean(axis=0), atol=0.15)
    assert_allclose(moments["sd"], yields.std(axis=0), rtol=0.03)
    assert_allclose(moments["change_sd"], np.diff(yields, axis=0).std(axis=0), rtol=0.01)

    ratios = sharpe_ratios(truth.pricer, 5, factors[:-1])
    years = np.array([5, 1 / 12, 59 / 12])
    logs = years * evaluate(truth.dynamics.yields(years), factors)
    returns = logs[:-1, 0] - logs[:-1, 1] - logs[1:, 2]
    surprise = (returns - projection(returns, factors[:-1])).std()
    simple = 100 * np.expm1(returns / 100)
    assert (projection(simple, factors[:-1]) / surprise - ratios["bond"]).std() < 0.015
    assert simple.mean() / surprise == pytest.approx(ratios["bond"].mean(), abs=0.006)
    assert (np.abs(ratios["bond"]) <= ratios["maximum"] + 1e-12).all()


def test_the_two_factor_example_hides_its_second_factor():
    """The paper's section 2.4: equations 16 and 17."""
    k11, k12, q11, m = 0.95, 0.3, 0.99, 60
    physical, pricing = np.array([[k11, k12], [0.01, 0.7]]), np.array([[q11, 0], [0.01, 0.7]])
    drift, shocks = np.array([0.1, 0.0]), np.diag([0.2, 0.1])
    dynamics = Dynamics(0.0, np.array([1.0, 0]), drift, physical, np.zeros(2), pricing, shocks)
    assert_allclose(dynamics.yields(m / 12)[0, 1:], [(1 - q11**m) / (1 - q11) / m, 0])

    population = Population(dynamics, 1e-4, np.array([0.25, 1, 5]))
    row = 12 * population.excess_return(m / 12, 1 / 12)[0]  # the paper's rates are per month
    on_rate = ((1 - q11**m) - (1 - q11 ** (m - 1)) * k11) / (1 - q11) - 1
    assert_allclose(row[1:], [on_rate, -(1 - q11 ** (m - 1)) / (1 - q11) * k12])

    covariance = dynamics.stationary()[1]  # yields reveal the short rate and nothing else
    seen = (row[1:] @ covariance[0]) ** 2 / covariance[0, 0] / (row[1:] @ covariance @ row[1:])
    assert population.excess_returns(5).loc[1, "spanned_share"] == pytest.approx(seen, abs=1e-5)
    assert seen < 0.9


@pytest.mark.parametrize(("maturity", "horizon"), [(1, 1), (5, 12), (5, 0.1), (5, 0), (-1, 1)])
def test_impossible_holding_periods_are_refused(truth, maturity, horizon):
    with pytest.raises(rp.OptionError):
        truth.excess_returns(maturity, [horizon])
