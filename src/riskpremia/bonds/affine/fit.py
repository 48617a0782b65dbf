"""The affine model with its parameters and its data."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.affine.form import AffineForm, estimation_sample
from riskpremia.bonds.affine.options import AffineOptions
from riskpremia.bonds.affine.parameters import AffineSpace
from riskpremia.bonds.decomposition import Solution, small_sample_widening
from riskpremia.bonds.fit import error_table
from riskpremia.bonds.likelihood import LikelihoodFit
from riskpremia.bonds.pricer import Convexity
from riskpremia.bonds.simulated import BondSample
from riskpremia.data.curve import Curve
from riskpremia.data.source import SIMULATED
from riskpremia.data.splicing import extend_curve, extend_surveys
from riskpremia.data.surveys import Surveys
from riskpremia.errors import DataError
from riskpremia.estimation.workflow import estimate
from riskpremia.results import Summary
from riskpremia.statespace.simulation import simulate


@dataclass(frozen=True, eq=False, repr=False)
class AffineFit(LikelihoodFit):
    """A fitted `AffineModel`. Its factors are its own yields at a few maturities.

    For daily data, the `loglikelihood` is over their Wednesdays.

    Attributes
    ----------
    surveys
        The forecasts that anchor it, if any.
    held
        The parameters that were not estimated.
    """

    kind: ClassVar[str] = "affine"

    model: AffineOptions
    surveys: Surveys | None
    held: tuple[str, ...] = ()

    @property
    def convexity(self) -> Convexity:
        return self.model.convexity

    @property
    def widening(self) -> float:
        anchored = self.surveys is not None
        return small_sample_widening(self.curve.dates[0], self.estimate_end, anchored)

    @property
    def factor_names(self) -> list[str]:
        return self._form.space.factors

    def solve(self, params: Array, smoothed: bool = False) -> Solution:
        return self._form.solve(self._form.space.encode(params), smoothed)

    @property
    def survey_fit(self) -> pd.DataFrame:
        """Each forecast used: date, series, start, end, value, and the model's `fitted` answer."""
        if self.surveys is None:
            raise DataError("This model reads no surveys. Estimate it with some.")
        form = self._form
        fitted = form.answers("surveys", self._theta, form.states(self._theta)[0])[0]
        table = form.forecasts[["date", "series", "start", "end", "value"]]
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
        form, theta = self._estimation_form, self._theta
        objective, hold = form.objective, self.params[list(self.held)].to_dict()
        _, drawn = simulate(objective.system(theta), objective.observations, rng, form.filter)
        found = estimate(form.space, replace(objective, observations=drawn), warm=theta, hold=hold)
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
        ]
        return Summary(f"{title} affine model, {self.model.factors} factors", tables, notes)

    def to_dict(self) -> dict[str, Any]:
        surveys = None if self.surveys is None else self.surveys.to_dict()
        return {
            "model": asdict(self.model),
            **super().to_dict(),
            "surveys": surveys,
            "held": self.held,
        }

    @cached_property
    def _form(self) -> AffineForm:
        return AffineForm(AffineSpace.of(self.params), self.curve, self.surveys, self.model.exact)

    @cached_property
    def _estimation_form(self) -> AffineForm:
        return replace(self._form, curve=estimation_sample(self.curve, self.estimate_end))

    @cached_property
    def _theta(self) -> Array:
        return self._form.space.encode(self.params.to_numpy())
