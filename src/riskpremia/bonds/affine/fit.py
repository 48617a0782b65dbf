"""The affine model with its parameters and its data."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.affine.panel import Panel, estimation_sample
from riskpremia.bonds.affine.parameters import Layout
from riskpremia.bonds.dynamics import Convexity, Dynamics
from riskpremia.bonds.fit import small_sample_widening
from riskpremia.bonds.likelihoodfit import LikelihoodFit
from riskpremia.bonds.truth import BondSample
from riskpremia.data.curve import Curve
from riskpremia.data.source import SIMULATED
from riskpremia.data.splicing import extend_curve, extend_surveys
from riskpremia.data.surveys import Surveys
from riskpremia.errors import DataError, EstimationError
from riskpremia.estimation.likelihood import Likelihood
from riskpremia.estimation.optimizer import climb
from riskpremia.results import Summary
from riskpremia.statespace import filtering
from riskpremia.statespace.simulation import simulate

if TYPE_CHECKING:
    from riskpremia.bonds.affine.model import AffineModel


@dataclass(frozen=True, eq=False, repr=False)
class AffineFit(LikelihoodFit):
    """A fitted `AffineModel`. Its factors are its own yields at a few maturities.

    `surveys` are the forecasts that anchor it, if any. For daily data, the `loglikelihood` is over
    their Wednesdays.
    """

    kind: ClassVar[str] = "affine"

    model: "AffineModel"
    surveys: Surveys | None

    @property
    def convexity(self) -> Convexity:
        return self.model.convexity

    @property
    def widening(self) -> float:
        anchored = self.surveys is not None
        return small_sample_widening(self.curve.dates[0], self.estimate_end, anchored)

    @property
    def factor_names(self) -> list[str]:
        return self._layout.factors

    def evaluate(self, params: Array, smoothed: bool = False) -> tuple[Dynamics, filtering.States]:
        theta, likelihood = self._layout.encode(params), self._panel.likelihood
        infer = filtering.smoothed if smoothed else filtering.filtered
        means, covariances = infer(likelihood.system(theta), likelihood.observations)
        (mean, L), steps = self._layout.placement(theta), self.curve.steps
        spread = covariances[steps].reshape(len(steps), -1) @ np.kron(L, L).T  # L P L' by date
        states = filtering.States(mean + means[steps] @ L.T, spread.reshape(-1, *L.shape))
        return self._layout.dynamics(theta), states

    @property
    def survey_fit(self) -> pd.DataFrame:
        """Each forecast used: date, series, start, end, value, and the model's `fitted` answer."""
        panel = self._panel
        system = panel.likelihood.system(self._theta)
        states = filtering.filtered(system, panel.likelihood.observations).means
        fitted = panel.fitted_forecasts(system, states[self.curve.steps])
        table = panel.forecasts[["date", "series", "start", "end", "value"]]
        return table.assign(fitted=fitted).reset_index(drop=True)

    @property
    def survey_errors(self) -> pd.DataFrame:
        """By series, the number of forecasts, and their mean error and RMSE in basis points."""
        table = self.survey_fit
        errors = 100 * (table["value"] - table["fitted"])
        plain, squared = errors.groupby(table["series"]), (errors**2).groupby(table["series"])
        rmse = squared.mean() ** 0.5
        return pd.DataFrame({"count": plain.count(), "mean_bp": plain.mean(), "rmse_bp": rmse})

    def simulate(self, seed: int = 0) -> BondSample:
        """Draw yields and surveys from this fit, in the cells that its own data fill."""
        likelihood, curve = self._panel.likelihood, self.curve
        system = likelihood.system(self._theta)
        rng = np.random.default_rng(seed)
        states, drawn = simulate(system, likelihood.observations, rng)
        values = curve.values.copy()
        values[~np.isnan(values)] = drawn.values[drawn.rows < len(curve.maturities)]
        curve = curve.simulated(values)
        states, surveys = states[curve.steps], None
        if self.surveys is not None:
            panel = replace(self._panel, curve=curve)
            rows = panel.forecasts["row"].to_numpy()
            noise = np.sqrt(system.variances[rows]) * rng.standard_normal(len(rows))
            answers = panel.fitted_forecasts(system, states) + noise
            table = panel.forecasts.assign(value=answers)
            surveys = Surveys.from_rows(table, source=SIMULATED)
        mean, L = self._layout.placement(self._theta)
        factors = pd.DataFrame(mean + states @ L.T, curve.dates, self.factor_names)
        return BondSample(curve, surveys, self.params, factors, self.dynamics)

    def reestimate(self, index: int, rng: np.random.Generator) -> dict[str, Array]:
        likelihood, theta = self._estimation, self._theta
        _, drawn = simulate(likelihood.system(theta), likelihood.observations, rng)
        result = climb(Likelihood(likelihood.systems, drawn), theta)
        if not result.converged:
            raise EstimationError("The likelihood of a simulated sample had no maximum.")
        return {"params": self._layout.decode(result.theta)}

    def update(self, new_data: Curve, surveys: Surveys | None = None) -> Self:
        """The same parameters on newer yields and surveys: the latest rows, or a whole history.

        Earlier filtered values move only where `new_data` revise the past.
        """
        held = self.surveys
        if surveys is not None:
            if held is None:
                raise DataError(
                    "This model was estimated without surveys. Leave them out, or estimate again."
                )
            held = extend_surveys(held, surveys)
        return replace(self, curve=extend_curve(self.curve, new_data), surveys=held)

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
        return {"model": asdict(self.model), **super().to_dict(), "surveys": surveys}

    @classmethod
    def from_dict(cls, saved: dict[str, Any]) -> Self:
        from riskpremia.bonds.affine.model import AffineModel

        params = pd.Series(saved["params"], dtype=float, name="estimate")
        return cls(
            **cls._fields_from(saved, params[Layout.of(params).names]),
            model=AffineModel(**saved["model"]),
            surveys=None if saved["surveys"] is None else Surveys.from_dict(saved["surveys"]),
        )

    @cached_property
    def _layout(self) -> Layout:
        return Layout.of(self.params)

    @cached_property
    def _theta(self) -> Array:
        return self._layout.encode(self.params.to_numpy())

    @cached_property
    def _panel(self) -> Panel:
        return Panel(self._layout, self.curve, self.surveys, self.model.exact)

    @cached_property
    def _estimation(self) -> Likelihood:
        sample = estimation_sample(self.curve, self.estimate_end)
        return replace(self._panel, curve=sample).likelihood
