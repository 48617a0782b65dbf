"""The parametric bootstrap: errors of the parameters, and of the expectations filtered with them.

The correlations usually end on the edge of their disc, where the Hessian says nothing of their
error. Each draw is estimated again under the same bounds, so it meets that edge as the data did.
"""

from dataclasses import dataclass, replace

import numpy as np

from riskpremia.arrays import Array
from riskpremia.errors import EstimationError
from riskpremia.estimation.bootstrap import Bootstrap
from riskpremia.estimation.optimizer import multistart
from riskpremia.statespace import filtering
from riskpremia.statespace.simulation import simulate
from riskpremia.statespace.system import Observations
from riskpremia.valuation.expectations import expected_average
from riskpremia.valuation.parameters import Linearization, ParameterSet
from riskpremia.valuation.specification import Specification
from riskpremia.valuation.system import system_of, systems

Estimates = tuple[ParameterSet | None, ...]  # of each replication; None where it failed


@dataclass(frozen=True, eq=False, repr=False)
class PresentValueBootstrap(Bootstrap):
    """Parameter draws, and each artificial sample's states at them and at the truth."""

    _truth: ParameterSet
    _point: Linearization
    _states: Array  # (draws, filtered or smoothed, at the truth or at the draw, dates, states)

    @property
    def estimates(self) -> Estimates:
        rows = dict(zip(self.draws.index, self.draws.to_numpy().tolist(), strict=True))
        kind = type(self._truth)
        return tuple(kind(*rows[k]) if k in rows else None for k in range(self.replications))

    def estimation_variance(self, periods: int, smoothed: bool) -> Array:
        """The (dates, 2) mean squared error that estimating the parameters adds to expectations.

        This is the first term of Pfeffermann and Tiller's bootstrap error for estimated states.

        Parameters
        ----------
        periods
            The horizon to average over.
        smoothed
            As for the fit's `expected`.
        """
        point, (known, found) = self._point, self._states[:, int(smoothed)].swapaxes(0, 1)
        drawn = systems(np.array([one.reduced(point) for one in self.estimates if one]), point.rho)
        errors = expected_average(drawn, point, found, periods)
        errors -= expected_average(system_of(self._truth, point), point, known, periods)
        return np.mean(errors**2, axis=0)


def estimate_again(
    spec: Specification,
    truth: ParameterSet,
    dates: Observations,
    kept: Estimates,
    index: int,
    rng: np.random.Generator,
) -> dict[str, Array]:
    """One replication: draw all of `dates`, and estimate on those that `spec` covers.

    More dates leave the start of the draw as it was, so a `kept` estimate still holds.
    """
    true = system_of(truth, spec.point)
    _, drawn = simulate(true, dates, rng)
    if not kept:
        sample = spec.observations.with_values(drawn.values[: len(spec.observations.values)])
        again = multistart(
            replace(spec.objective, observations=sample), None, warm=spec.near(truth)
        )
        found = spec.parameters(again.best.theta)
    elif (found := kept[index]) is None:  # type: ignore[assignment]
        raise EstimationError("The estimate did not converge.")
    both = true, system_of(found, spec.point)
    states = [
        [how(at, drawn).means for at in both] for how in (filtering.filtered, filtering.smoothed)
    ]
    return {"params": found.to_array(), "states": np.array(states, dtype=np.float32)}
