"""The affine model's options, and what they choose from the data."""

from dataclasses import dataclass

import numpy as np

from riskpremia.bonds.affine.parameters import AffineSpace
from riskpremia.bonds.identification import check_curve
from riskpremia.bonds.measurements import entries
from riskpremia.bonds.options import check_factors, in_order
from riskpremia.bonds.pricer import Convexity, check_convexity
from riskpremia.data.curve import Curve
from riskpremia.data.dates import When
from riskpremia.data.surveys import Surveys
from riskpremia.errors import DataError, OptionError

MOST_FACTORS = 6
USUAL_MATURITIES = np.array([0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9])  # and the last
MOST_MATURITIES = 12  # by default; a fitted curve's close neighbours are not independent evidence
FEWEST_FORECASTS = 5


@dataclass(frozen=True)
class AffineOptions:
    """The fields of `AffineModel`, which documents them."""

    factors: int = 3
    exact: tuple[float, ...] = ()
    maturities: tuple[float, ...] | None = None
    convexity: Convexity = "include"

    def __post_init__(self) -> None:
        check_factors(self.factors, 1, MOST_FACTORS)
        check_convexity(self.convexity)
        for name in ("exact", "maturities"):
            object.__setattr__(self, name, in_order(getattr(self, name)))
        if len(self.exact) > self.factors:
            raise OptionError(
                f"{self.factors} factors cannot match {len(self.exact)} yields exactly. Make at "
                "most one yield exact for each factor."
            )

    def _curve_to_read(self, curve: Curve, estimate_end: When) -> Curve:
        """The maturities are chosen on the estimation sample, blind to later data."""
        check_curve(curve)
        if self.maturities is not None:
            return curve.select([*self.maturities, *self.exact])
        known = curve.between(None, estimate_end)
        years = known.maturities[known.counts > 0]
        ten = years[years > 9.99].min(initial=years[-1])  # ten years, or else the next or the last
        for shortest, longest in ((0.24, ten), (0, ten), (0, np.inf)):
            chosen = years[(years > shortest) & (years <= longest)]
            if len(chosen) > self.factors + (shortest > 0):
                break
        if len(chosen) > MOST_MATURITIES:
            wanted = np.append(USUAL_MATURITIES * min(1, chosen[-1] / 10), chosen[-1])
            chosen = chosen[np.abs(chosen - wanted[:, None]).argmin(axis=1)]
        return curve.select([*chosen, *self.exact])

    def _surveys_to_read(self, sample: Curve, surveys: Surveys | None) -> Surveys | None:
        """The series with enough forecasts in the sample for their error to be estimated."""
        if surveys is None:
            return None
        surveys = surveys.select(variable="short_rate")
        counts = entries(sample, surveys)["series"].value_counts()
        if not (counts >= FEWEST_FORECASTS).any():
            raise DataError(
                f"No survey series has {FEWEST_FORECASTS} forecasts of the short rate from "
                f"{sample.dates[0]:%Y-%m-%d} to {sample.dates[-1]:%Y-%m-%d}, the dates to estimate "
                "on. Check the surveys' dates and variable, or fit without them."
            )
        return surveys.select(counts.index[counts >= FEWEST_FORECASTS])

    def _space(self, sample: Curve, surveys: Surveys | None) -> AffineSpace:
        """The tenors are whole months near maturities read, from the shortest to the longest."""
        months = np.unique((12 * sample.maturities).round().clip(1))
        if len(months) < self.factors:
            raise OptionError("The maturities are less than a month apart. Add longer ones.")
        chosen: list[int] = []
        for month in np.linspace(months[-1] ** 0.25, months[0] ** 0.25, self.factors) ** 4:
            free = np.setdiff1d(months, chosen)
            chosen.append(int(free[np.abs(np.log(free / month)).argmin()]))
        return AffineSpace(tuple(sorted(chosen)), () if surveys is None else surveys.series)
