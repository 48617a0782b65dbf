"""The affine model's options, and its estimation."""

from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
import pandas as pd

from riskpremia.bonds.affine.fit import AffineFit
from riskpremia.bonds.affine.panel import Panel, entries, estimation_sample
from riskpremia.bonds.affine.parameters import Layout
from riskpremia.bonds.affine.starts import smooth_twin, starting_values
from riskpremia.bonds.dynamics import Convexity, check_convexity
from riskpremia.bonds.identification import (
    check_curve,
    check_estimate,
    check_sample,
    check_smooth,
)
from riskpremia.bonds.truth import BondSample
from riskpremia.data.curve import Curve
from riskpremia.data.dates import When
from riskpremia.data.surveys import Surveys
from riskpremia.errors import DataError, OptionError
from riskpremia.estimation.optimizer import AGREEMENT, Convergence, Search, climb, maximize
from riskpremia.estimation.transforms import jacobian

MOST_FACTORS = 6
USUAL_MATURITIES = np.array([0.25, 0.5, 1, 1.5, 2, 3, 4, 5, 6, 7, 8, 9])  # and the last
MOST_MATURITIES = 12  # by default; a fitted curve's close neighbours are not independent evidence
FEWEST_FORECASTS = 5
ERROR_MEMORY = 1.0  # years over which errors may be correlated, for standard errors


@dataclass(frozen=True)
class AffineModel:
    """A Gaussian no-arbitrage model of the yield curve, anchored by surveys if it is given any.

    Parameters
    ----------
    factors
        1 to 6.
    exact
        Maturities, in years, observed without error; at most one for each factor. The other yields
        share one error variance.
    maturities
        Those to use. By default the curve's from 3 months to 10 years, thinned if it has more than
        12.
    convexity
        Whether the term premium includes convexity, as the Federal Reserve Board's does.
    """

    factors: int = 3
    exact: tuple[float, ...] = ()
    maturities: tuple[float, ...] | None = None
    convexity: Convexity = "include"

    def __post_init__(self) -> None:
        if not isinstance(self.factors, Integral) or not 1 <= self.factors <= MOST_FACTORS:
            raise OptionError(f"Cannot fit {self.factors} factors. Give 1 to {MOST_FACTORS}.")
        check_convexity(self.convexity)
        object.__setattr__(self, "exact", tuple(sorted(set(map(float, self.exact)))))
        if self.maturities is not None:
            object.__setattr__(self, "maturities", tuple(sorted(set(map(float, self.maturities)))))
        if len(self.exact) > self.factors:
            raise OptionError(
                f"{self.factors} factors cannot match {len(self.exact)} yields exactly. Make at "
                "most one yield exact for each factor."
            )

    def fit(
        self,
        curve: Curve,
        surveys: Surveys | None = None,
        *,
        estimate_end: When = None,
        seed: int = 0,
        start: pd.Series | None = None,
    ) -> AffineFit:
        """Estimate by maximum likelihood on the data up to `estimate_end`, then filter all dates.

        Daily data are estimated on their Wednesdays. No starting values are needed: `seed` scatters
        the starts. `start`, the `params` of a fit on much the same data, takes the place of the
        search where it converges. Raises `EstimationError` if the data do not identify the model.
        """
        curve = self._used(curve, estimate_end)
        sample = estimation_sample(curve, estimate_end)
        check_sample(sample, self.factors)
        layout = Layout(_anchors(sample, self.factors), _usable_series(sample, surveys))
        panel = Panel(layout, sample, surveys, self.exact)
        likelihood, starts = panel.likelihood, starting_values(panel)
        if start is not None and Layout.of(start) == layout:
            warm = layout.encode(start[layout.names].to_numpy())
            search = maximize(
                likelihood, lambda i, rng: starts(i - 1, rng) if i else warm, agree=1, fewest=1
            )
        else:
            search = maximize(likelihood, starts, seed=seed)
        if (twin := smooth_twin(panel, search.best.theta)) is not None:
            again = climb(likelihood, twin)
            if again.converged and again.loglikelihood > search.best.loglikelihood - AGREEMENT:
                search = Search(again, [*search.climbs, again])

        theta = search.best.theta
        slopes = jacobian(layout.decode, theta)
        covariance = likelihood.covariance(theta, lags=round(ERROR_MEMORY / sample.step))
        fit = AffineFit(
            curve=curve,
            params=pd.Series(layout.decode(theta), layout.names, name="estimate"),
            covariance=pd.DataFrame(slopes @ covariance @ slopes.T, layout.names, layout.names),
            model=self,
            surveys=surveys.select(layout.series, "short_rate") if surveys else None,
            estimate_end=sample.dates[-1],
            loglikelihood=search.best.loglikelihood,
            convergence=search.convergence,
        )
        estimated = replace(fit, curve=sample)
        check_smooth(estimated)
        more = "a longer sample" if surveys else "a longer sample, or add --surveys"
        check_estimate(estimated, sample, f"Use {more}, or lower --factors.")
        return fit

    def fix(self, params: pd.Series, curve: Curve, surveys: Surveys | None = None) -> AffineFit:
        """Evaluate the model at `params`, labelled as a fit's are. Its bands hold them as known."""
        params = pd.Series(params, dtype=float, name="estimate")
        layout = Layout.of(params)
        if len(layout.anchors) != self.factors:
            raise OptionError(
                f"These parameters are for {len(layout.anchors)} factors, not {self.factors}. "
                f"Use AffineModel(factors={len(layout.anchors)})."
            )
        if surveys is not None:
            surveys = surveys.select(variable="short_rate")
            if unknown := sorted(set(surveys.series) - set(layout.series)):
                raise OptionError(
                    f"The parameters have no survey_error_sd for {', '.join(unknown)}. Add it, or "
                    "leave the series out with surveys.select."
                )
        curve = self._used(curve, None)
        sample, params = estimation_sample(curve, None), params[layout.names]
        likelihood = Panel(layout, sample, surveys, self.exact).likelihood
        value = likelihood.value(layout.encode(params.to_numpy()))
        return AffineFit(curve, params, None, sample.dates[-1], value, Convergence(), self, surveys)

    def simulate(
        self, params: pd.Series, curve: Curve, surveys: Surveys | None = None, *, seed: int = 0
    ) -> BondSample:
        """Draw data from `params`, with the dates, maturities and questions of the data given."""
        return self.fix(params, curve, surveys).simulate(seed)

    def _used(self, curve: Curve, estimate_end: When) -> Curve:
        """The maturities to read, chosen on the estimation sample, blind to later data."""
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


def _anchors(sample: Curve, factors: int) -> tuple[int, ...]:
    """Whole months near observed maturities, spread from the shortest to the longest."""
    months = np.unique((12 * sample.maturities).round().clip(1))
    if len(months) < factors:
        raise OptionError("The maturities are less than a month apart. Add longer ones.")
    wanted = np.linspace(months[-1] ** 0.25, months[0] ** 0.25, factors) ** 4
    chosen: list[int] = []
    for month in wanted:
        free = np.setdiff1d(months, chosen)
        chosen.append(int(free[np.abs(np.log(free / month)).argmin()]))
    return tuple(sorted(chosen))


def _usable_series(sample: Curve, surveys: Surveys | None) -> tuple[str, ...]:
    """The series with enough forecasts in the sample for their error to be estimated."""
    if surveys is None:
        return ()
    counts = entries(sample, surveys)["series"].value_counts()
    if not (counts >= FEWEST_FORECASTS).any():
        raise DataError(
            f"No survey series has {FEWEST_FORECASTS} forecasts of the short rate from "
            f"{sample.dates[0]:%Y-%m-%d} to {sample.dates[-1]:%Y-%m-%d}, the dates to estimate on. "
            "Check the surveys' dates and variable, or fit without them (--model yields)."
        )
    return tuple(sorted(counts.index[counts >= FEWEST_FORECASTS]))
