"""The floored pricer against simulated paths of the model itself, and against the Gaussian one."""

import numpy as np
import pytest

from riskpremia.bonds.shadow import horizons
from riskpremia.bonds.shadow.liftoff import liftoff_chances
from riskpremia.bonds.shadow.pricer import without_floor

PATHS = 20_000


def paths(dynamics, state, months, pricing=False):
    """The (months + 1, paths, n) states, from antithetic shocks."""
    d, rng = without_floor(dynamics), np.random.default_rng(5)
    drift, T = (d.pricing_drift, d.pricing_transition) if pricing else (d.drift, d.transition)
    root, states = np.linalg.cholesky(d.shock_covariance), [np.tile(state[:-1], (PATHS, 1))]
    for _ in range(months):
        shocks = rng.standard_normal((PATHS // 2, len(root))) @ root.T
        states.append(drift + states[-1] @ T.T + np.vstack([shocks, -shocks]))
    return np.pad(states, [(0, 0), (0, 0), (0, 1)], constant_values=state[-1])


def short_rates(dynamics, states):
    return np.maximum(dynamics.delta0 + states @ dynamics.delta1, states[..., -1])


STATES = {  # the shadow yields at 3 months, 2 and 10 years, and the floor
    "far under": [-3.0, -1.0, 2.0, 0.1],
    "at": [0.1, 0.2, 1.5, 0.1],
    "negative": [-0.7, -0.6, 0.5, -0.5],
    "away": [4.0, 4.2, 5.0, 0.1],
}


@pytest.mark.parametrize("name", STATES)
def test_yields_are_near_monte_carlo_prices(truth, name):
    state, months = np.array(STATES[name]), np.array([3, 12, 24, 60, 120])
    rates = short_rates(truth.dynamics, paths(truth.dynamics, state, 119, pricing=True))
    prices = np.exp(-rates.cumsum(axis=0)[months - 1] / 1200).mean(axis=1)
    ours = truth.pricer.rates(list(months / 12)).at(state[None])[0]
    np.testing.assert_allclose(ours, -1200 * np.log(prices) / months, atol=0.05)


def test_expectations_fans_and_chances_are_those_of_simulated_paths(truth):
    pricer, state = truth.pricer, np.array(STATES["far under"])
    states = paths(truth.dynamics, state, 36)
    for maturity in (1 / 12, 5, "2y3y"):
        outcomes = np.array([pricer.rates([maturity]).at(x)[:, 0] for x in states[::12]])
        expected = pricer.ahead(maturity, 36).at(state[None])[0, ::12]
        np.testing.assert_allclose(expected, outcomes.mean(axis=1), atol=0.015)
        fan = pricer.fan(maturity, state, np.zeros(37), [0.05, 0.5, 0.95], 1.0)
        quantiles = np.quantile(outcomes, [0.05, 0.5, 0.95], axis=1)
        np.testing.assert_allclose(fan.quantiles[:, ::12], quantiles, atol=0.07)
        np.testing.assert_allclose(fan.sd[::12], outcomes.std(axis=1), atol=0.02)
        np.testing.assert_allclose(fan.below[::12], (outcomes < 1).mean(axis=1), atol=0.015)
    rates = short_rates(truth.dynamics, states)
    average = pricer.split([3], "include")["expected"].at(state[None]).item()
    assert average == pytest.approx(rates[:36].mean(), abs=0.01)
    chances = pricer.probability_below(0.5, state[None], 36)[0]
    np.testing.assert_allclose(chances, (rates[1:] < 0.5).mean(axis=1), atol=0.01)
    assert not pricer.probability_below(0.0, state[None], 36).any()


def test_liftoff_is_the_start_of_the_first_year_above_the_level(truth):
    state = np.array(STATES["far under"])
    above = short_rates(truth.dynamics, paths(truth.dynamics, state, 71)) > 0.5
    lasting = np.lib.stride_tricks.sliding_window_view(above, 12, axis=0).all(axis=-1)
    ours = liftoff_chances(truth.pricer, state[None], np.array([0.5]), 60, PATHS)[0]
    np.testing.assert_allclose(ours, np.maximum.accumulate(lasting).mean(axis=1), atol=0.015)
    assert 0.2 < ours[-1] < 0.9


def test_far_above_the_floor_it_is_the_gaussian_pricer(truth):
    pricer, state = truth.pricer, np.array([[1.0, 1.5, 2.5, -100.0]])
    ours, gaussian = (p.split([0.3, 10, "5y5y"], "exclude") for p in (pricer, pricer.shadow))
    for part, rates in ours.items():
        np.testing.assert_allclose(rates.at(state), gaussian[part].at(state), atol=1e-10)
    given = (10, state[0], np.full(25, 0.04), [0.05, 0.95], 2.0)
    for a, b in zip(pricer.fan(*given), pricer.shadow.fan(*given), strict=True):
        np.testing.assert_allclose(a, b, atol=2e-3)


def test_slopes_match_differences(truth):
    states = np.array(list(STATES.values()))
    for rates in (truth.pricer.split([1, 10], "include")["term_premium"], truth.pricer.ahead(2, 9)):
        moved = [rates.at(states + e) - rates.at(states - e) for e in 1e-5 * np.eye(4)]
        np.testing.assert_allclose(rates.slopes(states), np.stack(moved, -1) / 2e-5, atol=1e-6)


@pytest.mark.parametrize(("first", "last"), [(-1.4, 1.6), (4.5, 7.5), (0, 120), (59.5, 119.5)])
def test_a_window_averages_a_smooth_path(first, last):
    def path(months):
        return np.exp(-months / 30)

    whole, fine = np.arange(200), np.linspace(first, last, 20_001)
    expected = np.interp(fine, whole, path(whole)).mean()
    assert horizons.window(first, last) @ path(horizons.NODES) == pytest.approx(expected, abs=1e-4)
