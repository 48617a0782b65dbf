"""The hidden factor model's options, and its estimation."""

from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Integral
from typing import Literal, cast

import numpy as np
import pandas as pd

from riskpremia.bonds.hidden.coordinates import count_parameters
from riskpremia.bonds.hidden.estimation import Problem, observations_of
from riskpremia.bonds.hidden.fit import HiddenFactorFit
from riskpremia.bonds.hidden.parameters import Given, checked, names, system_of, unpack
from riskpremia.bonds.hidden.premium import HiddenFactorSample
from riskpremia.bonds.identification import check_curve, check_estimate, check_sample
from riskpremia.bonds.pricer import Convexity, check_convexity
from riskpremia.data.curve import Curve
from riskpremia.data.dates import When
from riskpremia.errors import EstimationError, OptionError
from riskpremia.estimation.optimizer import Convergence
from riskpremia.statespace.filtering import loglikelihood

MOST_FACTORS = 7
MOST_MONTHS = 1_000_000  # in a simulation
PAPER_MATURITIES = (0.25, 1.0, 2.0, 3.0, 4.0, 5.0)
MOST_MATURITIES = 8  # by default; a fitted curve's close neighbours are not independent evidence
NEAR = 7.0  # in log-likelihood: an exactly hidden factor is not rejected at 0.1%
LOCAL = 20.0  # by which one climb may fall short of a whole search


def usual_maturities(factors: int) -> list[float]:
    """The paper's six, and more between them if there are more than five factors."""
    return sorted([*PAPER_MATURITIES, 1.5, 2.5][: max(6, factors + 1)])


@dataclass(frozen=True)
class HiddenFactorModel:
    """Duffee's (2011) monthly model, in which part of the risk premium does not show in yields.

    Shocks to the level and the slope are priced, and only the level's price varies.

    Parameters
    ----------
    factors
        2 to 7, exactly hidden ones included. The curve needs more maturities than this.
    roots
        Whether the roots of the pricing dynamics must be "real", or may be "any".
    exactly_hidden
        How many of the factors must move no yield at all (the paper's equation 18).
    maturities
        Those to use, in years. By default the curve's well-filled ones from 3 months to 5 years,
        thinned if there are more than 8, and others only if the factors need them.
    convexity
        Whether the term premium includes convexity, as the Federal Reserve Board's does.
    """

    factors: int = 5
    roots: Literal["real", "any"] = "real"
    exactly_hidden: int = 0
    maturities: tuple[float, ...] | None = None
    convexity: Convexity = "include"

    def __post_init__(self) -> None:
        if not isinstance(self.factors, Integral) or not 2 <= self.factors <= MOST_FACTORS:
            raise OptionError(f"Cannot fit {self.factors} factors. Give 2 to {MOST_FACTORS}.")
        if self.roots not in ("real", "any"):
            raise OptionError(f"The roots cannot be {self.roots!r}. Give real or any.")
        hidden, most = self.exactly_hidden, self.factors - 2
        if not isinstance(hidden, Integral) or not 0 <= hidden <= most:
            raise OptionError(
                f"Cannot hide {hidden} of {self.factors} factors: the level and the slope must "
                f"show in yields. Hide 0 to {most}."
            )
        check_convexity(self.convexity)
        if self.maturities is not None:
            object.__setattr__(self, "maturities", tuple(sorted(set(map(float, self.maturities)))))

    @property
    def free_parameters(self) -> int:
        """29 for five factors; the rest of Table 1 follows from the principal components."""
        return count_parameters(self.factors, self.factors - self.exactly_hidden)

    @property
    def label(self) -> str:
        """The options in words, for titles."""
        hidden = f", {self.exactly_hidden} exactly hidden" if self.exactly_hidden else ""
        return f"{self.factors} factors{hidden}, {self.roots} roots"

    def fit(
        self,
        curve: Curve,
        *,
        estimate_end: When = None,
        seed: int = 0,
        start: Given | None = None,
    ) -> HiddenFactorFit:
        """Estimate by maximum likelihood on the data up to `estimate_end`, then filter all dates.

        Daily and weekly data are read at month-ends. No starting values are needed: `seed` scatters
        the starts. `start`, the `params` of a fit on much the same data, takes the place of the
        search where it converges. Raises `EstimationError` if the data do not identify the model.

        An exactly hidden factor is a limit of the free model, which no climb reaches. Where that
        limit fits best, it is the estimate, and the fit's `model` has `exactly_hidden=1`.
        """
        curve = self._used(curve, estimate_end)
        sample = curve.between(None, estimate_end)
        check_sample(sample, self.factors)
        start = None if start is None else checked(start, self.factors)
        if self.exactly_hidden or self.factors == 2:
            return self._estimate(curve, sample, seed, start)
        limit = replace(self, exactly_hidden=1)
        try:
            fit = self._estimate(curve, sample, seed, start)
        except EstimationError:
            highest = Problem.of(self, sample).highest(seed)
            if nearest := limit._reaching(highest - NEAR, curve, sample, seed):
                return nearest
            raise
        return limit._reaching(fit.loglikelihood, curve, sample, seed) or fit

    def fix(self, params: Given, curve: Curve) -> HiddenFactorFit:
        """Evaluate the model at `params`. Its bands hold them as known.

        They are labelled as a fit's are, or by the paper's symbols: `delta0`, `delta1`, `Kq`,
        `lambda0`, `lambda1_first_row`, `shock_variances` and `measurement_sd`.
        """
        params, curve = checked(params, self.factors), self._used(curve, None)
        system = system_of(*unpack(params.to_numpy()), curve.maturities)
        value = loglikelihood(system, observations_of(curve))
        return HiddenFactorFit(curve, params, curve.dates[-1], None, value, Convergence(), self)

    def simulate(
        self, params: Given, curve: Curve | int = 528, *, seed: int = 0
    ) -> HiddenFactorSample:
        """Draw yields from `params`, given as to `fix`, with the dates and maturities of `curve`.

        A number in its place asks for that many month-ends from January 1964. Their maturities are
        the model's, or else the `maturities_months` among `params`, or else the paper's.
        """
        if not isinstance(curve, Integral):
            return self.fix(params, cast(Curve, curve)).simulate(seed)
        if not 2 <= (months := int(curve)) <= MOST_MONTHS:
            raise OptionError(f"Cannot draw {months} months. Give 2 to {MOST_MONTHS:,}.")
        listed = np.divide(params.get("maturities_months", []), 12)
        years = self.maturities or tuple(sorted(listed)) or tuple(usual_maturities(self.factors))
        dates = (np.datetime64("1964-02") + np.arange(months)).astype("datetime64[D]") - 1
        blank = Curve.from_arrays(dates, years, np.zeros((months, len(years))), frequency="monthly")
        return replace(self, maturities=years).simulate(params, blank, seed=seed)

    def _estimate(
        self, curve: Curve, sample: Curve, seed: int, start: pd.Series | None
    ) -> HiddenFactorFit:
        problem, labels = Problem.of(self, sample), names(self.factors)
        # A start that hides other factors than this model does lies outside it.
        if start is None or (start.filter(like="rate_loading") == 0).sum() != self.exactly_hidden:
            search = problem.search(seed)
        else:
            search = problem.search_from(start.to_numpy())
        fit = HiddenFactorFit(
            curve=curve,
            params=pd.Series(problem.space.decode(search.best.theta), labels, name="estimate"),
            covariance=pd.DataFrame(problem.covariance(search.best.theta), labels, labels),
            model=self,
            estimate_end=sample.dates[-1],
            loglikelihood=search.best.value,
            convergence=search.convergence,
        )
        check_estimate(fit, sample, "Use a longer sample, or lower --factors.")
        return fit

    def _reaching(
        self, least: float, curve: Curve, sample: Curve, seed: int
    ) -> HiddenFactorFit | None:
        """This model's fit, if it has one with a log-likelihood of `least` or more."""
        if Problem.of(self, sample).highest(seed, starts=1) > least - LOCAL:
            with suppress(EstimationError):
                fit = self._estimate(curve, sample, seed, None)
                return fit if fit.loglikelihood >= least else None
        return None

    def _used(self, curve: Curve, estimate_end: When) -> Curve:
        """Month-ends, at maturities chosen on the estimation sample alone."""
        check_curve(curve)
        if curve.frequency in ("daily", "weekly"):
            curve = curve.resample("monthly")
        if self.maturities is not None:
            return curve.select(self.maturities)
        known, wanted = curve.between(None, estimate_end), np.array(usual_maturities(self.factors))
        years, counts = known.maturities, known.counts
        sparse = years[counts < counts.max() / 2]
        chosen = np.setdiff1d(years[(years > 0.24) & (years < 5.1)], sparse)
        if len(chosen) > MOST_MATURITIES:
            chosen = np.unique(chosen[np.abs(chosen - wanted[:, None]).argmin(axis=1)])
        spare = sorted(
            np.setdiff1d(years[counts > 0], chosen), key=lambda m: (m in sparse, m < 0.24, m)
        )
        return curve.select([*chosen, *spare[: max(0, self.factors + 1 - len(chosen))]])
