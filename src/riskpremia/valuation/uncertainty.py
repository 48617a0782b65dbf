"""The parametric bootstrap: errors of the parameters, and of the expectations filtered with them.

The correlations usually end on the edge of their disc, where the Hessian says nothing of their
error. Each draw is estimated again under the same bounds, so it meets that edge as the data did.
"""

from dataclasses import dataclass

import numpy as np

from riskpremia.arrays import Array
from riskpremia.errors import EstimationError
from riskpremia.estimation.bootstrap import Bootstrap
from riskpremia.statespace.simulation import simulate
from riskpremia.statespace.system import Observations
from riskpremia.valuation.expectations import deviations, expected_average
from riskpremia.valuation.parameters import Parameters
from riskpremia.valuation.search import climb_near
from riskpremia.valuation.system import Problem, system_of

Estimates = tuple[Parameters | None, ...]  # of each replication; None where it failed


@dataclass(frozen=True, eq=False, repr=False)
class PresentValueBootstrap(Bootstrap):
    """Parameter draws, and each artificial sample's expectations at them and at the truth."""

    paths: Array
    """(draws, filtered or smoothed, at the truth or at the draw, dates, 2) deviations."""

    @property
    def estimates(self) -> Estimates:
        rows = dict(zip(self.draws.index, self.draws.to_numpy().tolist(), strict=True))
        return tuple(Parameters(*rows[k]) if k in rows else None for k in range(self.replications))

    def estimation_variance(self, periods: int, smoothed: bool) -> Array:
        """The (dates, 2) mean squared error that estimating the parameters adds to expectations.

        This is the first term of Pfeffermann and Tiller's bootstrap error for estimated states.
        """
        truth, total = Parameters(*self.estimate), np.zeros(self.paths.shape[-2:])
        draws = filter(None, self.estimates)
        for draw, (known, found) in zip(draws, self.paths[:, int(smoothed)], strict=True):
            error = expected_average(draw, found, periods) - expected_average(truth, known, periods)
            total += error**2
        return total / len(self.draws)


def estimate_again(
    problem: Problem,
    truth: Parameters,
    dates: Observations,
    kept: Estimates,
    index: int,
    rng: np.random.Generator,
) -> dict[str, Array]:
    """One replication: draw all of `dates`, and estimate on those that `problem` covers.

    More dates leave the start of the draw as it was, so a `kept` estimate still holds.
    """
    _, drawn = simulate(system_of(truth, problem.point), dates, rng)
    found = kept[index] if kept else _estimate(problem, truth, drawn)
    if found is None:
        raise EstimationError("The estimate did not converge.")
    paths = [
        [deviations(at, problem.point, drawn, smoothed).means for at in (truth, found)]
        for smoothed in (False, True)
    ]
    return {"params": found.to_array(), "paths": np.array(paths, dtype=np.float32)}


def _estimate(problem: Problem, truth: Parameters, drawn: Observations) -> Parameters | None:
    sample = problem.observations.with_values(drawn.values[: len(problem.observations.values)])
    again = problem.on(sample)
    end = climb_near(again, truth)
    return again.parameters(end.theta) if end.converged else None
