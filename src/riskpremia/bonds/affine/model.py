"""The affine model, and its estimation."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import pandas as pd

from riskpremia.bonds.affine.fit import AffineFit
from riskpremia.bonds.affine.form import AffineForm, estimation_sample
from riskpremia.bonds.affine.options import AffineOptions
from riskpremia.bonds.affine.parameters import AffineSpace
from riskpremia.bonds.affine.starts import starting_values, unaliased
from riskpremia.bonds.identification import check_estimate, check_sample, check_smooth
from riskpremia.bonds.simulated import BondSample
from riskpremia.data.curve import Curve
from riskpremia.data.dates import When
from riskpremia.data.surveys import Surveys
from riskpremia.errors import DataError, OptionError
from riskpremia.estimation.optimizer import Convergence
from riskpremia.estimation.workflow import estimate

ERROR_MEMORY = 1.0  # years over which errors may be correlated, for standard errors


@dataclass(frozen=True)
class AffineModel(AffineOptions):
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

    def fit(
        self,
        curve: Curve,
        surveys: Surveys | None = None,
        *,
        estimate_end: When = None,
        seed: int = 0,
        start: pd.Series | None = None,
        hold: Mapping[str, float] | None = None,
    ) -> AffineFit:
        """Estimate the parameters, then filter every date. No starting values are needed.

        Parameters
        ----------
        curve
            Zero-coupon yields. Daily ones are estimated on their Wednesdays.
        surveys
            Forecasts of interest rates.
        estimate_end
            The last date to estimate on.
        seed
            Scatters the starting values. The estimate should not depend on it.
        start
            The `params` of a fit on much the same data. They replace the search if they converge.
        hold
            Parameters to keep at these values, by their labels in `params`.

        Raises
        ------
        EstimationError
            If the data do not identify the model.
        """
        curve = self._curve_to_read(curve, estimate_end)
        sample = estimation_sample(curve, estimate_end)
        check_sample(sample, self.factors)
        surveys = self._surveys_to_read(sample, surveys)
        space = self._space(sample, surveys)
        form = AffineForm(space, sample, surveys, self.exact)
        warm = start is not None and AffineSpace.of(start) == space
        found = estimate(
            space,
            form.objective,
            starting_values(form),
            seed=seed,
            warm=space.encode(space.checked(start).to_numpy()) if warm else None,
            hold=hold,
            rival=partial(unaliased, form),
            lags=round(ERROR_MEMORY / sample.step),
        )
        fit = AffineFit(
            curve=sample,
            params=found.params,
            estimate_end=sample.dates[-1],
            covariance=found.covariance,
            loglikelihood=form.objective.loglikelihood(found.theta),
            convergence=found.convergence,
            model=self,
            surveys=surveys,
            held=tuple(hold or ()),
        )
        check_smooth(fit)
        more = "a longer sample" if surveys else "a longer sample, or add `surveys`"
        check_estimate(fit, sample, f"Use {more}, or lower `factors`.")
        return replace(fit, curve=curve)

    def fix(self, params: pd.Series, curve: Curve, surveys: Surveys | None = None) -> AffineFit:
        """Evaluate the model at given parameters, which its bands take as known.

        Parameters
        ----------
        params
            Labelled as a fit's are.
        curve, surveys
            As for `fit`.
        """
        space = AffineSpace.of(params := pd.Series(params))
        if len(space.tenors) != self.factors:
            raise OptionError(
                f"These parameters are for {len(space.tenors)} factors, not {self.factors}. "
                f"Use AffineModel(factors={len(space.tenors)})."
            )
        if surveys is not None:
            if not len(surveys := surveys.select(variable="short_rate")):
                raise DataError("These surveys forecast no interest rate. Leave them out.")
            if unknown := sorted(set(surveys.series) - set(space.series)):
                raise OptionError(
                    f"The parameters have no survey_error_sd for {', '.join(unknown)}. Add it, or "
                    "leave the series out with surveys.select."
                )
        curve, params = self._curve_to_read(curve, None), space.checked(params)
        sample = estimation_sample(curve, None)
        objective = AffineForm(space, sample, surveys, self.exact).objective
        value = objective.loglikelihood(space.encode(params.to_numpy()))
        return AffineFit(curve, params, sample.dates[-1], None, value, Convergence(), self, surveys)

    def simulate(
        self, params: pd.Series, curve: Curve, surveys: Surveys | None = None, *, seed: int = 0
    ) -> BondSample:
        """Draw data from the model.

        Parameters
        ----------
        params
            The truth, labelled as a fit's `params` are.
        curve, surveys
            Give the dates, maturities and questions; their values are not used.
        seed
            Of the draw.
        """
        return self.fix(params, curve, surveys).simulate(seed)

    @classmethod
    def load(cls, saved: dict[str, Any]) -> AffineFit:
        """The inverse of a fit's `to_dict`."""
        params = pd.Series(saved["params"])
        return AffineFit(
            **AffineFit.fields_from(saved, AffineSpace.of(params).checked(params)),
            model=cls(**saved["model"]),
            surveys=None if saved["surveys"] is None else Surveys.from_dict(saved["surveys"]),
            held=tuple(saved["held"]),
        )
