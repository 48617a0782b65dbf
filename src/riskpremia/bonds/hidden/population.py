"""What the parameters imply in the long run: return predictability, and how much of it yields hide.

Returns are log returns in percent over the holding period. Maturities and horizons are in years.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from riskpremia.arrays import Array
from riskpremia.bonds.dynamics import Dynamics, evaluate
from riskpremia.bonds.maturity import holding_months, segment
from riskpremia.data.maturities import maturity_label
from riskpremia.immutable import Immutable

MONTH = 1 / 12
HORIZONS = (MONTH, 1.0)


@dataclass(frozen=True, eq=False)
class Population(Immutable):
    """A model in the principal-components rotation, whose yields at `maturities` are observed."""

    dynamics: Dynamics
    error_sd: float
    maturities: Array

    @property
    def premium(self) -> Array:
        """The risk premium factor's row: equation 24 with its constant, high when premia are."""
        d = self.dynamics
        return -np.append(d.drift[0], (d.transition - d.pricing_transition)[0])

    @property
    def hidden_sd(self) -> float:
        """The standard deviation of the hidden component."""
        return float(np.sqrt(self.premium[1:] @ self._unspanned @ self.premium[1:]))

    def completed(self, yields: Array, states: Array) -> Array:
        """Observed yields, with the model's own in the place of missing ones."""
        return np.where(np.isnan(yields), evaluate(self._yields, states), yields)

    def components(self, yields: Array) -> Array:
        """The first principal components of observed yields, z of equation 20, on each date."""
        return (yields - evaluate(self._yields, self._stationary[0])) @ self._portfolios

    def spanned(self, row: Array, yields: Array) -> Array:
        """What those components alone say of a linear quantity, on each date."""
        usual = evaluate(row, self._stationary[0])
        return usual + self.components(yields) @ (row[1:] @ self._projection)

    def premium_variances(self, missing: NDArray[np.bool_], covariances: Array) -> Array:
        """(dates, 2) variances of the factor and of its hidden component, given the filter's.

        They differ only where a yield is `missing`, since the spanned part is then uncertain too.
        """
        row = self.premium[1:]
        weights = missing * (self._portfolios @ (row @ self._projection))
        rows = row - weights @ self._yields[:, 1:]
        hidden = np.einsum("ti,tij,tj->t", rows, covariances, rows)
        hidden += self.error_sd**2 * (weights**2).sum(axis=1)
        return np.column_stack([covariances @ row @ row, hidden]).clip(0)

    def excess_return(self, maturity: float, horizon: float) -> tuple[Array, float]:
        """Equation 11: the row of the expected excess return, and the variance of its surprise."""
        months = holding_months(maturity, horizon)
        horizon, left = months / 12, maturity - months / 12
        bought, safe, sold = self.dynamics.yields([maturity, horizon, left])
        path, variances = self.dynamics.ahead(left * sold, months)
        return maturity * bought - horizon * safe - path[months], variances[months]

    def excess_returns(self, maturity: float, horizons: Iterable[float] = HORIZONS) -> pd.DataFrame:
        """Table 2; see `HiddenFactorFit.excess_returns`."""
        mean, covariance = self._stationary
        table = {}
        for horizon in horizons:
            row, surprise = self.excess_return(maturity, horizon)
            predictable = row[1:] @ covariance @ row[1:]
            noise = self.error_sd**2 * (maturity**2 + horizon**2 + (maturity - horizon) ** 2)
            table[round(12 * horizon)] = {
                "mean": evaluate(row, mean),
                "true_variance": predictable + surprise,
                "observed_variance": predictable + surprise + noise,
                "predictable_variance": predictable,
                "r2": predictable / (predictable + surprise),
                "spanned_share": 1 - row[1:] @ self._unspanned @ row[1:] / predictable,
            }
        return pd.DataFrame.from_dict(table, orient="index").rename_axis("months")

    def loadings(self, maturities: ArrayLike) -> Array:
        """(maturities, factors) basis points by which a shock of one deviation moves each yield."""
        sds = np.sqrt(np.diag(self.dynamics.shock_covariance))
        return 100 * self.dynamics.yields(maturities)[:, 1:] * sds

    def responses(self, maturity: float, years: float) -> pd.DataFrame:
        """To a hidden component of one deviation; see `HiddenFactorFit.responses`."""
        d, months = self.dynamics, round(12 * segment(years)[1])
        impulse = self._unspanned @ self.premium[1:] / self.hidden_sd
        rows = {
            "short_rate": d.yields(MONTH)[0],
            **{f"yield_{maturity_label(m)}": d.yields(m)[0] for m in self.maturities},
            "excess_return_1m": self.excess_return(maturity, MONTH)[0],
        }
        if maturity > 1:
            rows["excess_return_1y"] = self.excess_return(maturity, 1)[0]
        paths = {name: d.ahead(row, months)[0][:, 1:] @ impulse for name, row in rows.items()}
        return pd.DataFrame(paths).rename_axis("months_ahead")

    def yield_moments(self) -> pd.DataFrame:
        """Of each observed yield: its mean, deviation, and that of its monthly change."""
        (mean, covariance), B = self._stationary, self._yields[:, 1:]
        variances = np.diag(B @ covariance @ B.T) + self.error_sd**2
        lagged = np.diag(B @ self.dynamics.transition @ covariance @ B.T)
        table = {
            "mean": evaluate(self._yields, mean),
            "sd": np.sqrt(variances),
            "change_sd": np.sqrt(2 * (variances - lagged)),
        }
        return pd.DataFrame(table, pd.Index(self.maturities, name="years"))

    @cached_property
    def _stationary(self) -> tuple[Array, Array]:
        return self.dynamics.stationary()

    @cached_property
    def _yields(self) -> Array:
        return self.dynamics.yields(self.maturities)

    @cached_property
    def _portfolios(self) -> Array:
        """Weights of as many principal components as there are factors, each of unit variance."""
        B = self._yields[:, 1:]
        observed = B @ self._stationary[1] @ B.T + self.error_sd**2 * np.eye(len(B))
        variances, weights = np.linalg.eigh(observed)
        return (weights / np.sqrt(variances))[:, ::-1][:, : B.shape[1]]

    @cached_property
    def _projection(self) -> Array:
        """Of the factors on those components."""
        return self._stationary[1] @ self._yields[:, 1:].T @ self._portfolios

    @cached_property
    def _unspanned(self) -> Array:
        """The covariance of what that projection leaves."""
        return self._stationary[1] - self._projection @ self._projection.T
