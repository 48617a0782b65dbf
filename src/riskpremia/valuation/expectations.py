"""Expected returns and expected growth, read off the filter or the smoother."""

from typing import NamedTuple

import numpy as np

from riskpremia.arrays import Array
from riskpremia.statespace import filtering
from riskpremia.statespace.system import Observations
from riskpremia.valuation.data.valuation import Valuation
from riskpremia.valuation.parameters import Linearization, Parameters, average_weight
from riskpremia.valuation.system import system_of

COLUMNS = ["expected_return", "expected_growth"]


class Deviations(NamedTuple):
    """μ - δ0 and g - γ0 at each date, (dates, 2), and their variances at known parameters."""

    means: Array
    variances: Array


def observed_table(data: Valuation) -> Array:
    """Growth and the log ratio of price to one period's payout, from the second date on."""
    per_year = data.periods_per_year
    return np.column_stack([data.growth / (100 * per_year), np.log(data.ratio * per_year)])[1:]


def deviations(
    parameters: Parameters, point: Linearization, observations: Observations, smoothed: bool = False
) -> Deviations:
    """Both expectations less their means, given data up to each date or, if `smoothed`, all."""
    estimate = filtering.smoothed if smoothed else filtering.filtered
    states = estimate(system_of(parameters, point), observations)
    weights = state_weights(parameters, point)
    variances = np.einsum("ki,tij,kj->tk", weights, states.covariances, weights)
    return Deviations(states.means @ weights.T, variances.clip(0))


def state_weights(parameters: Parameters, point: Linearization) -> Array:
    """The (2, 3) map from the state to μ - δ0 and g - γ0: the present-value identity, inverted."""
    B1 = point.multiplier(parameters.return_persistence)
    B2 = point.multiplier(parameters.growth_persistence)
    return np.array([[B2 / B1, -1 / B1, 0], [1, 0, 0]])


def horizon_weights(parameters: Parameters, periods: int) -> Array:
    """What is left of each deviation, on average over the next `periods`."""
    persistences = parameters.return_persistence, parameters.growth_persistence
    return np.array([average_weight(persistence, periods) for persistence in persistences])


def expected_average(parameters: Parameters, means: Array, periods: int = 1) -> Array:
    """The return and the growth expected on average over the next `periods`, per period."""
    long_run = np.array([parameters.return_mean, parameters.growth_mean])
    return long_run + horizon_weights(parameters, periods) * means
