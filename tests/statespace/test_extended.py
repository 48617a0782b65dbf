"""The extended filter against a textbook one, the linear filter, and numerical differences."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal, norm

from riskpremia.errors import EstimationError
from riskpremia.statespace.extended import ExtendedFilter, FlooredSystem
from riskpremia.statespace.filtering import KALMAN
from riskpremia.statespace.puts import unit_put
from riskpremia.statespace.system import Observations
from tests.statespace.oracles import random_problem


def problem(seed, passes=3, floor=0.3, **options):
    linear, table = random_problem(seed, **options)
    table[5] = np.nan  # a step with nothing seen
    rng = np.random.default_rng(seed)
    puts = np.column_stack([0.4 * rng.standard_normal((5, 4)), rng.uniform(0.5, 2, 5)])
    weights = rng.uniform(0, 0.5, (4, 5)) * (rng.random((4, 5)) < 0.6)
    floors = np.where(np.arange(len(table)) < 15, np.nan, floor + rng.standard_normal(len(table)))
    system = FlooredSystem(*linear, puts, np.array([floor]))
    return ExtendedFilter(weights, floors, passes), system, table, linear


def measured(filter, system, t, x):
    """Every row's value and slopes at x."""
    sd = system.puts[:, -1]
    floor = system.floor if np.isnan(filter.floors[t]) else filter.floors[t]
    z = (floor - system.puts[:, 0] - system.puts[:, 1:-1] @ x) / sd
    values = filter.weights @ (sd * (z * norm.cdf(z) + norm.pdf(z)))
    slopes = -(filter.weights * norm.cdf(z)) @ system.puts[:, 1:-1]
    return system.intercepts + system.loadings @ x + values, system.loadings + slopes


def textbook(filter, system, table):
    """The log-likelihood, the filtered means, and Rauch, Tung and Striebel's smoothed ones."""
    a, P, T, total, kept = *system[6:8], system.transition, 0.0, []
    for t, y in enumerate(table):
        x, seen = a, ~np.isnan(y)
        if seen.any():
            for p in range(filter.passes):
                bent = system if t or p else system._replace(floor=np.array([-1e3]))
                h, Z = (part[seen] for part in measured(filter, bent, t, x))
                v, F = y[seen] - h - Z @ (a - x), Z @ P @ Z.T + np.diag(system.variances[seen])
                K = P @ Z.T @ np.linalg.inv(F)
                x = a + K @ v
            total, P = total + multivariate_normal(cov=F).logpdf(v), P - K @ Z @ P
        a, ahead = system.drift + T @ x, T @ P @ T.T + system.shock_covariance
        kept.append((x, a, P @ T.T @ np.linalg.inv(ahead)))
        P = ahead
    smoothed = [kept[-1][0]]
    for x, a, J in kept[-2::-1]:
        smoothed.append(x + J @ (smoothed[-1] - a))
    return total, np.array([x for x, _, _ in kept]), np.array(smoothed[::-1])


@given(st.floats(-12, 12))
def test_the_put_and_its_derivatives(z):
    g, cdf, pdf = unit_put(z)
    assert g == pytest.approx(z * norm.cdf(z) + norm.pdf(z), abs=1e-11)
    assert cdf == pytest.approx(norm.cdf(z), abs=1e-9)
    assert pdf == pytest.approx(norm.pdf(z), abs=1e-7)


@pytest.mark.parametrize(("passes", "exact"), [(1, 0), (3, 0), (3, 1)])
def test_it_is_the_textbook_filter(passes, exact):
    filter, system, table, _ = problem(passes, passes, exact=exact)
    seen = Observations.from_table(table)
    value, filtered, smoothed = textbook(filter, system, table)
    assert filter.terms(system, seen)[0] == pytest.approx(value, abs=1e-6)
    np.testing.assert_allclose(filter.states(system, seen).means, filtered, atol=1e-7)
    np.testing.assert_allclose(filter.states(system, seen, True).means, smoothed, atol=1e-7)
    signal = [measured(filter, system, t, x)[0] for t, x in enumerate(filtered)]
    np.testing.assert_allclose(
        filter.signal(system, filtered, seen.steps, seen.rows),
        np.array(signal)[seen.steps, seen.rows],
        atol=1e-10,
    )


def test_far_above_the_floor_it_is_the_linear_filter():
    filter, system, table, linear = problem(0, floor=-1e3)
    seen = Observations.from_table(table)
    value, gradient = filter.gradient(system, seen)
    expected, linear_gradient = KALMAN.gradient(linear, seen)
    assert value == pytest.approx(expected, abs=1e-9)
    for ours, theirs in zip(gradient, linear_gradient, strict=False):
        np.testing.assert_allclose(ours, theirs, atol=1e-8)
    ours, theirs = filter.states(system, seen, True), KALMAN.states(linear, seen, True)
    np.testing.assert_allclose(ours.covariances, theirs.covariances, atol=1e-9)


@given(st.integers(0, 1000), st.integers(1, 3))
def test_the_gradient_matches_differences(seed, passes):
    filter, system, table, _ = problem(seed, passes)
    seen, rng = Observations.from_table(table), np.random.default_rng(seed)
    gradient = filter.gradient(system, seen)[1]
    for name, matrix in system._asdict().items():
        move = 1e-6 * rng.standard_normal(matrix.shape)
        move = move + move.T if "covariance" in name else move
        up, down = (
            filter.terms(system._replace(**{name: matrix + m}), seen)[0] for m in (move, -move)
        )
        slope = (getattr(gradient, name) * move).sum()
        assert slope == pytest.approx((up - down) / 2, rel=1e-4, abs=1e-9), name


def test_an_impossible_system_has_no_likelihood():
    filter, system, table, _ = problem(0)
    broken, seen = system._replace(puts=system.puts * np.nan), Observations.from_table(table)
    assert filter.gradient(broken, seen)[0] == -np.inf
    with pytest.raises(EstimationError, match="no density"):
        filter.states(broken, seen)
