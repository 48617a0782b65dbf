import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import riskpremia as rp
from riskpremia.bonds.hidden.estimation import HiddenFactorForm
from riskpremia.bonds.hidden.parameters import system_of
from tests.statespace.oracles import statsmodels_loglikelihood

CURVE = rp.samples.hidden(months=120).curve
MODELS = st.builds(
    rp.HiddenFactorModel,
    st.sampled_from([4, 5]),
    st.sampled_from(["real", "any"]),
    st.integers(0, 2),
    prior=st.just("none"),
)


def somewhere(model, seed):
    """A problem, and a possible theta with no entry at zero."""
    problem, rng = HiddenFactorForm(model, CURVE), np.random.default_rng(seed)
    theta = problem.starts(0, rng)
    theta += 0.003 * rng.standard_normal(len(theta))
    assume(problem.objective.loglikelihood(theta) > -np.inf)
    return problem, theta


@given(MODELS, st.integers(0, 1000))
def test_table_1_has_the_papers_restrictions_and_the_same_likelihood(model, seed):
    problem, theta = somewhere(model, seed)
    params, p = problem.space.decode(theta), model.factors - model.exactly_hidden
    system = system_of(*model.parameters.model(params), CURVE.maturities)
    # Orthonormal loadings on uncorrelated, ordered shocks make those shocks principal components.
    assert_allclose(
        system.loadings.T @ system.loadings, np.diag(np.arange(model.factors) < p), 0, 1e-8
    )
    assert (np.diff(np.diag(system.shock_covariance)[:p]) < 0).all()
    value = problem.objective.loglikelihood(theta)
    assert statsmodels_loglikelihood(system, CURVE.values) == pytest.approx(value, rel=1e-7)
    assert_allclose(problem.space.decode(problem.space.encode(params)), params, 1e-5, 1e-6)
    assert len(theta) == model.free_parameters


@given(MODELS, st.integers(0, 1000))
def test_gradient_with_its_stationary_start_matches_differences(model, seed):
    problem, theta = somewhere(model, seed)
    likelihood, moves = problem.objective, 1e-6 * np.eye(len(theta))
    slopes = [
        (likelihood.loglikelihood(theta + m) - likelihood.loglikelihood(theta - m)) / 2e-6
        for m in moves
    ]
    assert_allclose(likelihood.value_and_gradient(theta)[1], slopes, rtol=1e-4, atol=1e-3)


def test_the_papers_model_has_29_free_parameters_among_44(fit):
    correlation = fit.covariance / np.outer(fit.standard_errors, fit.standard_errors)
    assert (len(fit.params), fit.model.free_parameters) == (44, 29)
    assert np.linalg.matrix_rank(correlation, tol=1e-9) <= 29


def test_explosive_factors_have_no_likelihood():
    problem = HiddenFactorForm(rp.HiddenFactorModel(), CURVE)
    theta = problem.starts(0, np.random.default_rng(0))
    theta[problem.space.slices["feedback"].start] = 5
    assert problem.objective.value_and_gradient(theta)[0] == -np.inf
