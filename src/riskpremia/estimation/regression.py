"""Least squares, with errors robust to heteroskedasticity and serial correlation."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import fdtrc, stdtr

from riskpremia.arrays import Array
from riskpremia.errors import EstimationError, OptionError
from riskpremia.estimation.covariance import newey_west
from riskpremia.results import Summarized, Summary

CONSTANT = "constant"


class WaldTest(NamedTuple):
    """An F test that some coefficients are all zero."""

    statistic: float
    p_value: float
    restrictions: int


@dataclass(frozen=True, eq=False, repr=False)
class Regression(Summarized):
    """A least-squares fit. Its tests use the t and F distributions."""

    coefficients: pd.Series
    covariance: pd.DataFrame
    residuals: pd.Series
    r_squared: float

    @property
    def observations(self) -> int:
        return len(self.residuals)

    @property
    def standard_errors(self) -> pd.Series:
        return pd.Series(np.sqrt(np.diag(self.covariance)), index=self.coefficients.index)

    @property
    def p_values(self) -> pd.Series:
        """For each coefficient, the two-sided test that it is zero."""
        return 2 * stdtr(self._freedom, -(self.coefficients / self.standard_errors).abs())

    @property
    def _freedom(self) -> int:
        return self.observations - len(self.coefficients)

    def table(self) -> pd.DataFrame:
        """A row for each coefficient: estimate, standard_error, t_statistic and p_value."""
        return pd.DataFrame(
            {
                "estimate": self.coefficients,
                "standard_error": self.standard_errors,
                "t_statistic": self.coefficients / self.standard_errors,
                "p_value": self.p_values,
            }
        )

    def wald(self, names: Sequence[str] | None = None) -> WaldTest:
        """Test that some coefficients are all zero.

        Parameters
        ----------
        names
            By default, all but the constant.
        """
        tested = (
            [n for n in self.coefficients.index if n != CONSTANT] if names is None else [*names]
        )
        values = self.coefficients.loc[tested].to_numpy()
        distance = values @ np.linalg.solve(self.covariance.loc[tested, tested], values)
        statistic = float(distance / len(tested))
        return WaldTest(statistic, float(fdtrc(len(tested), self._freedom, statistic)), len(tested))

    def summary(self) -> Summary:
        note = f"{self.observations:,} observations; R² {self.r_squared:.3f}."
        return Summary("Regression", {"Coefficients": self.table()}, [note])


def regress(
    y: pd.Series | ArrayLike,
    x: pd.DataFrame | pd.Series | ArrayLike,
    *,
    lags: int = 0,
    correction: Literal["HC1", "HC3"] = "HC1",
) -> Regression:
    """Regress `y` on a constant and `x`, matching rows by label and leaving out incomplete ones.

    Parameters
    ----------
    lags
        0 gives White's errors; more gives Newey and West's, with this many lags. Lags count rows
        of `y`, incomplete ones included.
    correction
        For small samples: HC1 scales by the degrees of freedom, HC3 by each row's leverage.
    """
    if lags < 0:
        raise OptionError(f"Cannot use {lags} lags. Give 0 or more.")
    target = pd.Series(y, dtype=float)
    labelled = isinstance(y, pd.Series) and isinstance(x, pd.Series | pd.DataFrame)
    frame = pd.DataFrame(x)
    frame = frame.reindex(target.index) if labelled else frame.set_axis(target.index)
    frame.insert(0, CONSTANT, 1.0)
    design, response = frame.to_numpy(dtype=float), target.to_numpy()
    complete = np.isfinite(response) & np.isfinite(design).all(axis=1)
    design, response = design[complete], response[complete]

    weights = _least_squares_weights(design)
    coefficients = response @ weights
    residuals = response - design @ coefficients
    rows, columns = design.shape
    if correction == "HC3":
        corrected = residuals / (1 - (design * weights).sum(axis=1))
    else:
        corrected = residuals * np.sqrt(rows / (rows - columns))
    influence = np.zeros(frame.shape)
    influence[complete] = weights * corrected[:, None]
    variation = response - response.mean()
    return Regression(
        coefficients=pd.Series(coefficients, index=frame.columns),
        covariance=pd.DataFrame(newey_west(influence, lags), frame.columns, frame.columns),
        residuals=pd.Series(residuals, index=target.index[complete]),
        r_squared=float(1 - residuals @ residuals / (variation @ variation)),
    )


def _least_squares_weights(design: Array) -> Array:
    """X (X'X)⁻¹, from the singular values of X with its columns at unit length."""
    rows, columns = design.shape
    if rows <= columns:
        raise EstimationError(
            f"A regression with {columns} coefficients has only {rows} complete observations. "
            "Give series that overlap for longer."
        )
    lengths = np.maximum(np.linalg.norm(design, axis=0), np.finfo(float).tiny)
    left, singular, right = np.linalg.svd(design / lengths, full_matrices=False)
    if singular[-1] <= 1e-10 * singular[0]:
        raise EstimationError(
            "A regressor is constant, or is a combination of the others. Leave it out."
        )
    return (left / singular) @ right / lengths
