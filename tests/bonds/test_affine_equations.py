"""The affine model's compiled map, against its equations written out densely."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, linalg

import riskpremia as rp
from riskpremia.bonds.affine.form import AffineForm
from riskpremia.bonds.affine.parameters import AffineSpace
from riskpremia.bonds.affine.sample import PARAMS
from riskpremia.statespace.system import System
from tests.statespace.oracles import dense_loglikelihood

MATURITIES = np.array([0.25, 0.5, 1, 2, 4, 7, 10])
WINDOWS = {"point": (0.6, 0.6), "quarter": (0.4, 0.65), "decade": (0, 10)}
SURVEY_PARAMS = pd.concat(
    [PARAMS[:-3], pd.Series({f"survey_error_sd[{name}]": 0.3 for name in WINDOWS})]
)


def dense_system(params, step, exact):
    """The state is the 3-month, 2-year and 10-year yields; pricing uses a diagonal of roots."""
    K = params.filter(like="mean_reversion").to_numpy().reshape(3, 3)
    mean, L = params.filter(like="mean[").to_numpy(), np.zeros((3, 3))
    L[np.tril_indices(3)] = params.filter(like="volatility")
    V = linalg.solve_continuous_lyapunov(K, L @ L.T)

    def over(years):
        transition = linalg.expm(-K * years)
        return transition, V - transition @ V @ transition.T

    polynomial = params.filter(like="polynomial").to_numpy()
    roots = 1 + np.roots([1, *polynomial[::-1]]).real / 12
    months = np.arange(121)[:, None]
    sums = (1 - roots**months) / (1 - roots)
    anchors = [3, 24, 120]
    to_latent = linalg.inv(sums[anchors] / months[anchors])
    sums = sums @ to_latent
    jensen = np.einsum("hi,ij,hj->h", sums, over(1 / 12)[1], sums) / 2400
    intercepts = params["pricing_drift"] / polynomial[0] - jensen.cumsum()[:-1] / months[1:, 0]
    loadings = sums[1:] / months[1:]
    intercepts -= loadings @ intercepts[np.array(anchors) - 1]

    bill = np.array([loadings[2] @ linalg.expm(-K * h / 12) for h in range(122)])
    rows = list(loadings[(12 * MATURITIES - 1).astype(int)])
    constants = list(intercepts[(12 * MATURITIES - 1).astype(int)])
    for start, end in WINDOWS.values():
        grid = np.linspace(12 * start, 12 * end, 12001)
        path = np.array([np.interp(grid, range(122), column) for column in bill.T])
        rows.append(integrate.trapezoid(path, dx=1 / 12000))
        constants.append(intercepts[2] + (loadings[2] - rows[-1]) @ mean)
    errors = np.where(np.isin(MATURITIES, exact), 0, params["yield_error_sd"])
    transition, shocks = over(step)
    variances = np.append(errors, [0.3] * 3) ** 2
    drift = mean - transition @ mean
    return System(
        transition, drift, shocks, np.array(rows), np.array(constants), variances, mean, V
    )


def problem(every):
    curve = rp.samples.termpremium(1, start="2000", end="2004", every=every).curve
    curve = curve.on_dates(np.arange(len(curve)) < 40)
    answers = np.full((len(curve), 3), np.nan)
    answers[::4] = 4 + np.random.default_rng(0).random((10, 3))
    rows = [
        (date, "short_rate", *window, value, name)
        for date, values in zip(curve.dates[::4], answers[::4], strict=True)
        for (name, window), value in zip(WINDOWS.items(), values, strict=True)
    ]
    columns = ["date", "variable", "start", "end", "value", "series"]
    return curve, rp.Surveys.from_rows(pd.DataFrame(rows, columns=columns)), answers


@pytest.mark.parametrize(("every", "exact"), [("ME", ()), ("W-WED", ()), ("ME", (0.5, 10))])
def test_likelihood_equals_the_equations_written_out(every, exact):
    curve, surveys, answers = problem(every)
    yields = curve.values.copy()
    yields[5:9, :2] = np.nan
    fit = rp.AffineModel(exact=exact).fix(SURVEY_PARAMS, curve.with_yields(yields), surveys)
    system = dense_system(SURVEY_PARAMS, curve.step, exact)
    dense = dense_loglikelihood(system, np.hstack([yields, answers]))
    assert fit.loglikelihood == pytest.approx(dense, rel=1e-7)
    priced = np.column_stack([system.intercepts, system.loadings])[:7]
    np.testing.assert_allclose(fit.dynamics.yields(MATURITIES), priced, atol=1e-8)


def test_gradient_matches_differences_of_the_likelihood():
    curve, surveys, _ = problem("ME")
    space = AffineSpace.of(SURVEY_PARAMS)
    theta = space.encode(SURVEY_PARAMS[space.labels].to_numpy())
    likelihood = AffineForm(space, curve, surveys).objective
    moves = 1e-5 * np.eye(len(theta))
    numeric = [
        (likelihood.loglikelihood(theta + m) - likelihood.loglikelihood(theta - m)) / 2e-5
        for m in moves
    ]
    np.testing.assert_allclose(likelihood.value_and_gradient(theta)[1], numeric, 1e-5, 1e-4)


@given(st.integers(1, 6), st.integers(0, 10**6))
def test_every_theta_is_a_stable_model_and_decodes_reversibly(factors, seed):
    space = AffineSpace((1, 6, 12, 24, 60, 120)[:factors], ("a",))
    theta = 0.5 * np.random.default_rng(seed).standard_normal(len(space.labels))
    theta[-2:] = np.abs(theta[-2:]) + 0.1
    params = pd.Series(space.decode(theta), space.labels)
    reversion = params.filter(like="mean_reversion").to_numpy().reshape(factors, factors)
    assert np.linalg.eigvals(reversion).real.min() > 0
    assert AffineSpace.of(params.sample(frac=1, random_state=0)) == space
    np.testing.assert_allclose(space.encode(params.to_numpy()), theta, atol=1e-6)


def test_a_period_already_begun_counts_the_rates_realised():
    curve = rp.samples.termpremium(2, start="2000", end="2001-06-30", every="ME").curve
    question = {"date": curve.dates[-1:], "variable": "short_rate", "value": 4.0, "series": "point"}

    def answer(start, end):
        surveys = rp.Surveys.from_rows(pd.DataFrame(question | {"start": start, "end": end}))
        quiet = SURVEY_PARAMS.where(SURVEY_PARAMS.index != "survey_error_sd[point]", 1e3)
        return rp.AffineModel(exact=[0.25]).fix(quiet, curve, surveys).survey_fit["fitted"][0]

    realised = curve.values[-7:, 0].mean()
    assert answer(-0.5, 0.5) == pytest.approx((realised + answer(0, 0.5)) / 2, abs=1e-6)
