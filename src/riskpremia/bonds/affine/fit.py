"""The affine model with its parameters and its data."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.affine.form import AffineForm, estimation_sample
from riskpremia.bonds.affine.options import AffineOptions
from riskpremia.bonds.decomposition import Solution, small_sample_widening
from riskpremia.bonds.drift import ANCHORED_SHARE_SD, DriftErrors
from riskpremia.bonds.dynamics import evaluate
from riskpremia.bonds.fit import error_table
from riskpremia.bonds.likelihood import LikelihoodFit
from riskpremia.bonds.measurements import survey_error
from riskpremia.bonds.prior import (
    LONG_RECORD,
    LONG_RUN,
    PRIOR_ERROR,
    LongRun,
    PremiumPrior,
    beliefs,
    long_range_record,
    volatility,
)
from riskpremia.bonds.simulated import BondSample
from riskpremia.data.curve import Curve
from riskpremia.data.source import SIMULATED
from riskpremia.data.splicing import extend_curve, extend_surveys
from riskpremia.data.surveys import Surveys
from riskpremia.errors import DataError
from riskpremia.estimation.likelihood import Likelihood
from riskpremia.estimation.objective import Objective
from riskpremia.estimation.optimizer import Convergence, inverse_information
from riskpremia.estimation.workflow import estimate
from riskpremia.results import Summary
from riskpremia.statespace.simulation import simulate

LEAST_BIAS = 0.25  # of a year's change in the yield; a short record of surveys fits too well
PILOTS = 8  # samples that show the bootstrap its curvature


@dataclass(frozen=True, eq=False, repr=False)
class AffineFit(LikelihoodFit):
    """A fitted `AffineModel`. Its factors are its own yields at a few maturities.

    For daily data, the `loglikelihood` is over their Wednesdays.

    Attributes
    ----------
    surveys
        The forecasts that anchor it, if any.
    prior, long_run
        The beliefs that entered the estimate, if any. The `loglikelihood` leaves them out.
    plain_params
        The estimate without the prior, if there is a prior and the likelihood has a maximum.
    """

    kind: ClassVar[str] = "affine"

    model: AffineOptions
    surveys: Surveys | None
    prior: PremiumPrior | None = None
    long_run: LongRun | None = None
    plain_params: pd.Series | None = None
    _warm_covariance: Array | None = field(default=None, kw_only=True)  # not saved

    @property
    def widening(self) -> float:
        if self.uncertainty == "full":
            return 1.0
        anchored = self.surveys is not None
        return small_sample_widening(self.curve.dates[0], self.estimate_end, anchored)

    @property
    def anchor_sd(self) -> float:
        """A survey's bias is of the order of its noise, and a prior's of the yield's volatility.

        A record of long-range forecasts counts in full once it is long enough to need no prior.
        """
        form = self._estimation_form
        sd = PRIOR_ERROR * volatility(form.curve) if self.prior else super().anchor_sd
        series, years = (None, 0.0) if self.surveys is None else long_range_record(form.forecasts)
        if series is None:
            return sd
        trust = min(1, years / LONG_RECORD) ** 2
        noise = max(self.params[survey_error(series)], LEAST_BIAS * volatility(form.curve))
        return (trust / noise**2 + (1 - trust) / sd**2) ** -0.5

    @property
    def share_sd(self) -> float:
        years = long_range_record(self._estimation_form.forecasts)[1] if self.surveys else 0
        return ANCHORED_SHARE_SD if years >= LONG_RECORD else super().share_sd

    @cached_property
    def drift_errors(self) -> DriftErrors | None:
        if (errors := super().drift_errors) is None or self.long_run is None:
            return errors
        state = self.solution().factors[self.position(self.estimate_end)]
        effects = evaluate(errors.effects(self.dynamics, *LONG_RUN), state)
        return errors.given(effects, self.long_run.sd)

    @cached_property
    def without_prior(self) -> Self | None:
        """This fit at `plain_params`, which it takes as known; None if there are none."""
        if self.plain_params is None:
            return None
        form = self._estimation_form.unaided
        value = form.objective.loglikelihood(form.space.encode(self.plain_params.to_numpy()))
        plain = {"params": self.plain_params, "loglikelihood": value, "convergence": Convergence()}
        return replace(self, **plain, covariance=None, prior=None, plain_params=None)

    @property
    def factor_names(self) -> list[str]:
        return self._form.space.factors

    def solve(self, params: Array, smoothed: bool = False) -> Solution:
        return self._form.solve(self._form.space.encode(params), smoothed)

    @property
    def likelihood(self) -> Likelihood:
        """The `loglikelihood` and its gradient at any parameters, on the data estimated on."""
        form = self._estimation_form.unaided
        return Likelihood(form.space, replace(form.objective, priors=()))

    @property
    def survey_fit(self) -> pd.DataFrame:
        """Each forecast used, as in `Surveys.rows`, with the model's `fitted` answer."""
        if self.surveys is None:
            raise DataError("This model reads no surveys. Estimate it with some.")
        form = self._form
        fitted = form.answers("surveys", self._theta, form.states(self._theta)[0])[0]
        table = form.forecasts[["date", "series", "start", "end", "value", "variable", "maturity"]]
        return table.assign(fitted=fitted + form.forecasts["known"]).reset_index(drop=True)

    @property
    def survey_errors(self) -> pd.DataFrame:
        """By series, the number of forecasts, and their mean error and RMSE in basis points."""
        table = self.survey_fit
        errors = table.assign(error=table["value"] - table["fitted"])
        return error_table(errors.pivot(columns="series", values="error"))

    def simulate(self, seed: int = 0) -> BondSample:
        """Draw yields and surveys from this fit, in the cells that its own data fill.

        Parameters
        ----------
        seed
            Of the draw.
        """
        form, theta, rng = self._form, self._theta, np.random.default_rng(seed)
        objective, values = form.objective, self.curve.values.copy()
        states, drawn = simulate(objective.system(theta), objective.observations, rng, form.filter)
        values[~np.isnan(values)] = drawn.values[drawn.rows < len(self.curve.maturities)]
        curve, surveys = self.curve.simulated(values), None
        if self.surveys is not None:
            form = replace(form, curve=curve)
            answers, sd = form.answers("surveys", theta, states)
            answers += form.forecasts["known"].to_numpy() + sd * rng.standard_normal(len(sd))
            surveys = Surveys.from_rows(form.forecasts.assign(value=answers), source=SIMULATED)
        factors = pd.DataFrame(form.factors(theta, states), curve.dates, self.factor_names)
        return BondSample(curve, surveys, self.params, factors, self.pricer)

    def reestimate(self, index: int, rng: np.random.Generator) -> dict[str, Array]:
        found = estimate(
            self._estimation_form.space,
            self._redrawn(rng),
            warm=self._theta,
            warm_covariance=self._spread_of_draws,
            hold={name: self.params[name] for name in self.held},
        )
        return {"params": found.params.to_numpy()}

    def update(self, new_data: Curve, surveys: Surveys | None = None) -> Self:
        """The same parameters on newer data. Earlier values move only if the past is revised.

        Parameters
        ----------
        new_data, surveys
            The latest rows, or a whole history.
        """
        known = self.surveys
        if surveys is not None:
            if known is None:
                raise DataError(
                    "This model was estimated without surveys. Leave them out, or estimate again."
                )
            known = extend_surveys(known, surveys)
        return replace(self, curve=extend_curve(self.curve, new_data), surveys=known)

    def summary(self) -> Summary:
        tables = self._tables()
        if self.surveys is not None:
            tables["Survey errors"] = self.survey_errors
        title = "Survey-anchored" if self.surveys is not None else "Yields-only"
        data = "simulated data" if self.curve.source.simulated else "data"
        notes = [
            f"Log-likelihood {self.loglikelihood:.2f} on {data} from "
            f"{self.curve.dates[0]:%Y-%m-%d} to {self.estimate_end:%Y-%m-%d}; {self.convergence}.",
            f"The term premium {self.convexity}s convexity.",
            *(str(note) for note in (self.prior, self.long_run, self.likelihood_ratio) if note),
        ]
        return Summary(f"{title} affine model, {self.model.factors} factors", tables, notes)

    def to_dict(self) -> dict[str, Any]:
        surveys = None if self.surveys is None else self.surveys.to_dict()
        return {
            **super().to_dict(),
            "surveys": surveys,
            "prior": self.prior,
            "long_run": self.long_run,
            "plain_params": self.plain_params,
        }

    def _redrawn(self, rng: np.random.Generator) -> Objective:
        """The objective of the estimate, on a sample drawn from this fit."""
        objective = self._estimation_form.objective
        system = objective.system(self._theta)
        drawn = simulate(system, objective.observations, rng, objective.filter)[1]
        return replace(objective, observations=drawn)

    @cached_property
    def _spread_of_draws(self) -> Array:
        """Roughly the covariance of `reestimate`'s coordinates, which guides its search."""
        rng = np.random.default_rng(0)
        return inverse_information([self._redrawn(rng) for _ in range(PILOTS)], self._theta)

    @cached_property
    def _form(self) -> AffineForm:
        return self.model._form(self.model._space_type.of(self.params), self.curve, self.surveys)

    @cached_property
    def _estimation_form(self) -> AffineForm:
        sample = estimation_sample(self.curve, self.estimate_end)
        return replace(self._form, curve=sample, beliefs=beliefs(self.prior, self.long_run))

    @cached_property
    def _theta(self) -> Array:
        return self._form.space.encode(self.params.to_numpy())
