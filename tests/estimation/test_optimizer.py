import numpy as np
import pytest

from riskpremia.errors import EstimationError
from riskpremia.estimation.covariance import robust_covariance
from riskpremia.estimation.objective import Objective
from riskpremia.estimation.optimizer import Convergence, multistart, optimize
from riskpremia.statespace.system import Observations, blank_systems


def autoregression(thetas):
    """theta is (mean, persistence, log variance); the second state is idle."""
    mean, persistence, log_variance = thetas.T
    batch = blank_systems(len(thetas), 2, 1)
    batch.transition[:, 0, 0] = persistence
    batch.shock_covariance[:, 0, 0] = np.exp(log_variance)
    stationary = np.where(abs(persistence) < 1, 1 - persistence**2, np.nan)
    batch.initial_covariance[:, 0, 0] = np.exp(log_variance) / stationary
    batch.loadings[:, 0, 0] = 1
    batch.intercepts[:, 0] = mean
    return batch


def draw(persistence, length=400):
    series = np.random.default_rng(1).standard_normal(length)
    for t in range(1, length):
        series[t] += persistence * series[t - 1]
    return 2 + series


def likelihood_of(series):
    return Objective(autoregression, Observations.from_table(series[:, None]))


def scattered(number, rng):
    return rng.uniform(-0.9, 0.9, 3)


def test_estimates_and_errors_match_statsmodels():
    from statsmodels.tsa.arima.model import ARIMA

    series = draw(0.9)
    peer = ARIMA(series, order=(1, 0, 0)).fit(cov_type="approx")
    likelihood = likelihood_of(series)
    search = multistart(likelihood, scattered)
    assert search.best.value == pytest.approx(peer.llf, abs=1e-4)
    np.testing.assert_allclose(search.best.theta[:2], peer.params[:2], atol=2e-3)
    errors = np.sqrt(np.diag(np.linalg.inv(likelihood.information(search.best.theta))))
    np.testing.assert_allclose(errors[:2], peer.bse[:2], rtol=0.01)
    assert search.convergence.agreed == len(search.runs) == 4
    assert Convergence.from_dict(search.convergence.to_dict()) == search.convergence


def test_a_seed_fixes_the_search():
    first, second = (multistart(likelihood_of(draw(0.5)), scattered, seed=3) for _ in range(2))
    assert first.convergence == second.convergence


def test_a_run_survives_steps_into_the_undefined_region():
    result = optimize(likelihood_of(draw(1.0)), np.array([0.0, 0.0, 0.0]))
    assert result.converged
    assert 0.95 < result.theta[1] < 1


def test_the_sandwich_widens_errors_when_shocks_are_correlated():
    shocks = np.random.default_rng(0).standard_normal(4000)
    likelihood = likelihood_of(shocks[2:] + shocks[:-2])  # no AR(1) sees the second lag
    theta = optimize(likelihood, np.zeros(3)).theta
    information = likelihood.information(theta)
    plain = np.linalg.inv(information)
    robust = robust_covariance(information, likelihood.scores(theta), lags=20)
    assert robust[0, 0] == pytest.approx(4 / 4000, rel=0.25)  # the long-run variance is 4
    assert np.linalg.eigvalsh(robust - plain).min() > -1e-12


def test_no_defined_start_is_an_error():
    with pytest.raises(EstimationError, match="not identify"):
        multistart(likelihood_of(draw(0.5)), lambda number, rng: np.array([0, 2.0, 0]), most=3)


def test_a_warm_start_with_the_last_curvature_reaches_the_optimum_in_fewer_steps():
    series = draw(0.9)
    earlier = multistart(likelihood_of(series[:-10]), scattered).best
    cold = multistart(likelihood_of(series), scattered).best
    warm = multistart(
        likelihood_of(series), None, warm=earlier.theta, covariance=earlier.covariance
    )
    assert warm.best.value == pytest.approx(cold.value, abs=1e-5)
    assert warm.best.evaluations < cold.evaluations
