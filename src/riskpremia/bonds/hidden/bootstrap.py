"""The paper's Monte Carlo errors and bounds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskpremia.bonds.hidden.factors import PAPER_LEVEL, FactorFit, bounded
from riskpremia.bonds.hidden.population import HORIZONS, Population
from riskpremia.bonds.resampling import BondBootstrap
from riskpremia.estimation.bands import percentile_band


@dataclass(frozen=True, eq=False, repr=False)
class HiddenFactorBootstrap(BondBootstrap):
    """Its `standard_errors` are Table 1's. Its tables are the fit's, with limits added."""

    fit: FactorFit

    def excess_return_bands(
        self,
        maturity: float | None = None,
        horizons: Iterable[float] = HORIZONS,
        *,
        level: float = PAPER_LEVEL,
    ) -> pd.DataFrame:
        """Table 2 with its bounds.

        Parameters
        ----------
        maturity, horizons
            As for the fit's `excess_returns`.
        level
            The share of draws between the bounds.
        """
        bond, horizons = self.fit.bond(maturity), list(horizons)
        own = self.fit.excess_returns(bond, horizons)
        return self._bounded(own, lambda draw: draw.excess_returns(bond, horizons), level)

    def loadings(
        self, maturities: Iterable[float] | None = None, *, level: float = PAPER_LEVEL
    ) -> pd.DataFrame:
        """Figure 1 with its bounds.

        Parameters
        ----------
        maturities
            As for the fit's `loadings`.
        level
            The share of draws between the bounds.
        """
        own = self.fit.loadings(maturities)
        return self._bounded(own, lambda draw: draw.loadings(own.index), level)

    def responses(
        self, maturity: float | None = None, years: float = 5, *, level: float = PAPER_LEVEL
    ) -> pd.DataFrame:
        """The responses to the hidden component, with their bounds.

        Parameters
        ----------
        maturity, years
            As for the fit's `responses`.
        level
            The share of draws between the bounds.
        """
        bond = self.fit.bond(maturity)
        own = self.fit.responses(bond, years)
        return self._bounded(own, lambda draw: draw.responses(bond, years), level)

    def _bounded(
        self, own: pd.DataFrame, measure: Callable[[Population], ArrayLike], level: float
    ) -> pd.DataFrame:
        draws = [np.asarray(measure(self.fit.population_at(row))) for row in self.draws.values]
        return bounded(own, *percentile_band(draws, level))
