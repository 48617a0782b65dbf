"""Bands for a bond model's split, from its bootstrap."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from riskpremia.bonds.dynamics import Convexity, Dynamics, Maturity, evaluate
from riskpremia.estimation.bands import LEVEL, tail, with_band
from riskpremia.estimation.bootstrap import Bootstrap

if TYPE_CHECKING:
    from riskpremia.bonds.fit import BondFit

DATES_AT_ONCE = 1000


@dataclass(frozen=True, eq=False, repr=False)
class BondBootstrap(Bootstrap):
    """A bond model's parameters, estimated again on samples drawn from it."""

    fit: "BondFit"
    seed: int

    def bands(
        self,
        maturity: Maturity = 10,
        *,
        part: str = "term_premium",
        level: float = LEVEL,
        convexity: Convexity | None = None,
    ) -> pd.DataFrame:
        """As the fit's `bands`, from each draw's parameters applied to the real data.

        The band is symmetric: it holds `level` of the draws, stretched by the fit's `widening`.
        Percentiles would add the bias in persistence a second time, and cover less often.
        """
        convexity = convexity or self.fit.convexity
        own = self.fit.bands(maturity, part=part, convexity=convexity)[part]
        rows = [dynamics.split(maturity, convexity)[part] for dynamics, _ in self.evaluated]
        center, reach = own.to_numpy(), np.empty(len(own))
        for first in range(0, len(own), DATES_AT_ONCE):
            dates = slice(first, first + DATES_AT_ONCE)
            draws = [evaluate(r, x[dates]) for r, (_, x) in zip(rows, self.evaluated, strict=True)]
            misses = np.abs(draws - center[dates])
            reach[dates] = np.quantile(misses, 1 - 2 * tail(level), axis=0, method="weibull")
        reach *= self.fit.widening
        return with_band(own, (center - reach, center + reach))

    @cached_property
    def evaluated(self) -> list[tuple[Dynamics, np.ndarray]]:
        """Each draw's dynamics, and its factors on the real data plus an error of filtering."""
        rng = np.random.default_rng(self.seed)
        covariances = self.fit.evaluate(self.estimate.to_numpy())[1].covariances
        variances, directions = np.linalg.eigh(covariances)
        roots = directions * np.sqrt(variances.clip(0))[:, None, :]
        evaluated = []
        for params in self.draws.to_numpy():
            dynamics, states = self.fit.evaluate(params)
            errors = np.einsum("tij,tj->ti", roots, rng.standard_normal(states.means.shape))
            evaluated.append((dynamics, (states.means + errors).astype(np.float32)))
        return evaluated
