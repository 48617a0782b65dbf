"""Estimating the hidden factor model: from the data alone, or from a nearby fit."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np

from riskpremia.arrays import Array, Indices
from riskpremia.bonds.filling import filled
from riskpremia.bonds.hidden.coordinates import Coordinates
from riskpremia.bonds.hidden.options import HiddenFactorOptions
from riskpremia.bonds.hidden.parameters import paper_parameters
from riskpremia.bonds.hidden.prior import BoundedObjective, SharpePrior
from riskpremia.bonds.hidden.starts import cold_start, warm_start
from riskpremia.data.curve import Curve
from riskpremia.estimation.objective import Objective
from riskpremia.estimation.optimizer import optimize
from riskpremia.estimation.workflow import Estimate, estimate
from riskpremia.statespace.stationary import StationaryFilter
from riskpremia.statespace.system import Observations

FEWEST_STARTS = 6
MOST_STARTS = 24  # where starts end in different places, the highest peak may be a narrow one


def months_of(curve: Curve) -> Indices:
    """Each date's month, counted from the first. Quarterly data leave two months in three empty."""
    return curve.steps * round(12 * curve.step)


def observations_of(curve: Curve) -> Observations:
    return Observations.from_table(curve.values, months_of(curve))


class HiddenFactorForm:
    """One model on one sample, in the form that the search takes."""

    def __init__(self, model: HiddenFactorOptions, sample: Curve) -> None:
        yields, options = filled(sample), (model.factors, model.exactly_hidden)
        self.space = Coordinates.of(yields, 12 * sample.maturities, *options, model.roots == "real")
        likelihood = self.space, observations_of(sample), StationaryFilter()
        self.objective = Objective(*likelihood)
        if model.prior != "none":
            prior = SharpePrior(len(sample) * sample.step, self.space.spreads[0])
            self.objective = BoundedObjective(*likelihood, (prior,))
        self.starts = partial(cold_start, self.space, yields)

    def estimate(
        self,
        seed: int = 0,
        start: Array | None = None,
        hold: Mapping[str, float] | None = None,
        lags: int | None = None,
    ) -> Estimate:
        """From `start`, or from scattered starts if that fails, hides other factors, or is None."""
        space, warm = self.space, None
        if start is not None:
            loadings = paper_parameters(space.factors).unpack(start)["delta1"]
            warm = warm_start(space, start) if np.count_nonzero(loadings) == space.priced else None
        options: dict[str, Any] = {"seed": seed, "warm": warm, "hold": hold, "lags": lags}
        search = partial(estimate, space, self.objective, self.starts, **options)
        found = search(fewest=FEWEST_STARTS)
        runs = len(found.convergence.finished)
        if warm is None and found.convergence.agreed < runs < MOST_STARTS:
            return search(fewest=MOST_STARTS)
        return found

    def highest(self, seed: int, runs: int = FEWEST_STARTS) -> float:
        """The best value of a few runs, be it at an optimum or on an endless ridge."""
        rng = np.random.default_rng(seed)
        thetas = (self.starts(number, rng) for number in range(runs))
        return max(optimize(self.objective, theta, budget=600).value for theta in thetas)
