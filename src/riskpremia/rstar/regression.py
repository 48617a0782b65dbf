"""One regression of a long-range survey on yields (equation 1), ready to evaluate anywhere."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.data.maturities import maturity_label
from riskpremia.errors import DataError
from riskpremia.immutable import Immutable
from riskpremia.rstar.kernel import Design

_MOST_MEMORY = 0.9  # autocorrelation of resampled errors
_FAR = 2.0  # leverage, over the largest of any survey, from which a date is extrapolated


@dataclass(frozen=True, eq=False)
class SurveyRegression(Immutable):
    """The surveys' dates, the yields then, the answers, and each regressor's sharpness 1/b².

    `most_variance` is where the bandwidths start to widen; see `Design.estimate`.
    """

    dates: pd.DatetimeIndex
    yields: Array
    values: Array
    sharpness: Array
    most_variance: float = 1.0

    @cached_property
    def design(self) -> Design:
        return Design(self.yields)

    @property
    def bandwidths(self) -> Array:
        """In percentage points of yield; infinite where the regression is linear."""
        return to_bandwidths(self.sharpness)

    def estimate(self, yields: Array) -> tuple[Array, np.ndarray]:
        """The expectation at each row of `yields`, and whether it is extrapolated.

        It is where the local regression is noisier than one survey, or where the yields lie well
        outside the ellipsoid that holds those of every survey date.
        """
        estimate, variance = self.design.estimate(
            self.values, self.sharpness, yields, self.most_variance
        )
        outside = self.design.leverage(yields) > _FAR * self.design.leverage(self.yields).max()
        return estimate, outside | (variance > 1 + 1e-9)

    @cached_property
    def fitted(self) -> Array:
        return self.estimate(self.yields)[0]

    @property
    def residuals(self) -> Array:
        return self.values - self.fitted

    @cached_property
    def left_out(self) -> tuple[Array, Array]:
        """Each survey's error when it is left out, and its own weight H_ii when it is not."""
        errors, variance = self.design.leave_one_out(self.values[None], self.sharpness[None])
        return errors[0, 0], variance[0] / (1 + variance[0])

    @property
    def autocorrelation(self) -> float:
        """Of the residuals, from one survey to the next."""
        residuals = self.residuals
        return float(residuals[1:] @ residuals[:-1] / (residuals @ residuals + 1e-30))

    def resample(self, rng: np.random.Generator, samples: int, *, persistent: bool) -> Array:
        """Fitted values plus resampled residuals, (samples, surveys).

        A fit pulls each residual towards zero, so they are first scaled by 1/√(1 - H_ii). If
        `persistent`, they follow a first-order autoregression, whose innovations are resampled. A
        fit also lowers their autocorrelation, by about the mean of H_ii, which is added back.
        """
        own_weights = self.left_out[1]
        errors = self.residuals / np.sqrt(np.maximum(1 - own_weights, 1e-6))
        errors -= errors.mean()
        memory = persistent * np.clip(self.autocorrelation + own_weights.mean(), 0, _MOST_MEMORY)
        innovations = errors[1:] - memory * errors[:-1] if memory else errors
        drawn = rng.choice(innovations - innovations.mean(), (len(errors), samples))
        drawn[0] /= np.sqrt(1 - memory**2)
        for survey in range(1, len(drawn)):
            drawn[survey] += memory * drawn[survey - 1]
        return self.fitted + drawn.T

    def diagnostics(self) -> dict[str, float]:
        """How many surveys there are, and how well they are matched, in percentage points."""
        residuals, (errors, own_weights) = self.residuals, self.left_out
        return {
            "surveys": len(residuals),
            "effective_parameters": own_weights.sum(),
            "rmse": np.sqrt(np.mean(residuals**2)),
            "leave_one_out_rmse": np.sqrt(np.mean(errors**2)),
            "residual_autocorrelation": self.autocorrelation,
        }

    def to_dict(self) -> dict[str, Any]:
        saved = {"dates": self.dates, "yields": self.yields, "values": self.values}
        return saved | {"bandwidths": self.bandwidths}

    @classmethod
    def from_dict(cls, saved: dict[str, Any], most_variance: float) -> Self:
        yields, values, bandwidths = (
            np.array(saved[key], dtype=float) for key in ("yields", "values", "bandwidths")
        )
        dates = pd.DatetimeIndex(saved["dates"], name="date")
        return cls(dates, yields, values, bandwidths**-2.0, most_variance)


Regressions = Mapping[str, SurveyRegression]
"""Those of "nominal" and "inflation"."""


def regression_estimates(regressions: Regressions, yields: pd.DataFrame) -> pd.DataFrame:
    """`rstar`, `nominal`, `inflation` and `extrapolated` at each row of the regressors."""
    points = yields.to_numpy(dtype=float)
    nominal, far_nominal = regressions["nominal"].estimate(points)
    inflation, far_inflation = regressions["inflation"].estimate(points)
    columns = {"rstar": nominal - inflation, "nominal": nominal, "inflation": inflation}
    return pd.DataFrame(columns | {"extrapolated": far_nominal | far_inflation}, yields.index)


def regressors_in(yields: pd.DataFrame | None, own: pd.DataFrame) -> pd.DataFrame:
    """The columns of a user's `yields` that a fit's `own` regressors have; without any, those."""
    if yields is None:
        return own
    years = own.columns.tolist()
    if absent := [maturity_label(m) for m in years if m not in yields.columns]:
        raise DataError(
            f"The yields have no column for {', '.join(absent)}. Name the columns by maturity "
            f"in years, {years}, or convert other quotes with ZeroProxy."
        )
    largest, usual = yields[years].abs().max().max(), np.abs(own.to_numpy()).max(axis=1).min()
    if largest > 100 or largest < min(0.2, usual / 5):
        raise DataError(f"The largest yield is {largest:g}. Give yields in percent a year.")
    return yields[years]


def to_bandwidths(sharpness: Array) -> Array:
    with np.errstate(divide="ignore"):
        return sharpness**-0.5
