"""The natural rate's regressions beside affine term structure models (the paper's section 5)."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.affine.fit import AffineFit
from riskpremia.bonds.affine.model import AffineModel
from riskpremia.bonds.dynamics import evaluate
from riskpremia.data.curve import Curve
from riskpremia.errors import DataError, EstimationError
from riskpremia.estimation.bands import LEVEL, percentile_band, tail, with_band
from riskpremia.estimation.replication import describe_failures, replicate
from riskpremia.results import Summarized, Summary
from riskpremia.rstar.fit import NaturalRateFit, with_regressors
from riskpremia.rstar.horizons import direct_surveys
from riskpremia.statespace.simulation import accumulate

BLOCK_MONTHS = 60
MODELS = {"yields_only": "Affine, yields only", "with_surveys": "Affine, with surveys"}


@dataclass(frozen=True, eq=False, repr=False)
class AffineComparison(Summarized):
    """Four estimates of the 3-month yield expected 5 to 10 years ahead, at each month-end.

    Attributes
    ----------
    expectations
        The `nonlinear` and `linear` regressions, and the affine models `yields_only` and
        `with_surveys`, each of those with `_lower` and `_upper`.
    fits
        The affine models. One that the data do not identify is missing here and above.
    notes
        For each affine model, how its band was made, or why it is missing.
    """

    expectations: pd.DataFrame
    fits: Mapping[str, AffineFit]
    notes: Mapping[str, str]

    def table(self) -> pd.DataFrame:
        """How far each affine model lies from each regression, and its band's mean width, in bp."""
        paths = 100 * self.expectations
        rows = {
            name: {
                "rmse_from_linear_bp": _rms(paths[name] - paths["linear"]),
                "rmse_from_nonlinear_bp": _rms(paths[name] - paths["nonlinear"]),
                "mean_above_nonlinear_bp": (paths[name] - paths["nonlinear"]).mean(),
                "band_width_bp": (paths[f"{name}_upper"] - paths[f"{name}_lower"]).mean(),
            }
            for name in self.fits
        }
        return pd.DataFrame.from_dict(rows, orient="index")

    def summary(self) -> Summary:
        notes = [f"{MODELS[name]}: {note}" for name, note in self.notes.items()]
        return Summary("Regressions and affine models", {"Distances": self.table()}, notes)


def compare_with_affine(
    fit: NaturalRateFit,
    curve: Curve,
    n: int = 0,
    *,
    level: float = LEVEL,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> AffineComparison:
    """Fit affine models to `curve` and to the surveys of `fit`.

    The models observe the regressors exactly, at month-ends. The curve's other maturities, of which
    there must be one, identify the short rate. One model sees only yields, and the other also the
    5-to-10-year survey.

    Parameters
    ----------
    fit
        The natural rate model, whose regressions are compared.
    curve
        The yields of `fit`, with further maturities.
    n
        Draws of the paper's bootstrap, which rebuilds the yields from residuals resampled in blocks
        of 60 months and estimates the model again. With none, bands come from the standard errors,
        which is quick, but rough for the yields-only model.
    level
        The share of cases that a band should cover.
    seed, jobs, scheduler
        As for any bootstrap.
    """
    tail(level)
    fit, curve = fit.paper, with_regressors(curve, fit.model.maturities)
    years = tuple(fit.model.maturities)
    dates = fit.curve.resample("monthly").dates.intersection(curve.dates)
    if len(dates) < 2 * BLOCK_MONTHS:
        raise DataError("The comparison with affine models needs ten years of yields. Add more.")
    if len(curve.maturities) <= len(years):
        raise DataError(
            "The comparison with affine models needs a maturity beside the regressors, to identify "
            "the short rate. Add one to the yields."
        )
    curve = Curve.from_arrays(dates, curve.maturities, curve.yields.loc[dates], source=curve.source)
    exact = fit.regressors.loc[dates].to_numpy()
    nominal = fit.regressions["nominal"]
    surveys = direct_surveys(
        {"short_rate": pd.Series(nominal.values, nominal.dates)}, fit.surveys.source
    )
    columns = [
        fit.estimates["nominal"][dates].rename("nonlinear"),
        fit.linear().estimates["nominal"][dates].rename("linear"),
    ]
    model = AffineModel(len(years), exact=years, prior="none", uncertainty="sampling")
    fits, notes = {}, {}
    for name, anchor in zip(MODELS, (None, surveys), strict=True):
        try:
            affine = model.fit(curve, anchor, estimate_end=fit.estimate_end, seed=seed)
            estimate = pd.Series(evaluate(_long_run(affine), exact), dates, name=name)
            if n:
                task, label = partial(_draw, affine), MODELS[name]
                draws = replicate(task, n, seed=seed, jobs=jobs, scheduler=scheduler, label=label)
                band = percentile_band(evaluate(draws.stack("loadings"), exact).T, level)
                notes[name] = f"Block bootstrap. {describe_failures(draws.failures, n)}"
            else:
                centre, *limits = affine.bands((5, 10), part="expected", level=level).to_numpy().T
                band = (estimate + limits[0] - centre, estimate + limits[1] - centre)
                notes[name] = "The band comes from standard errors."
        except EstimationError as error:
            notes[name] = str(error)
        else:
            fits[name] = affine
            columns.append(with_band(estimate, band))
    return AffineComparison(pd.concat(columns, axis=1), fits, notes)


def _long_run(fit: AffineFit) -> Array:
    """The 3-month yield expected over years 5 to 10: a constant, and slopes on exact yields."""
    dynamics = fit.dynamics
    path, _ = dynamics.ahead(dynamics.yields(0.25)[0], 120)
    constant = np.eye(1, path.shape[1])
    to_yields = np.vstack([constant, dynamics.yields(np.array(fit.model.exact))])
    return np.linalg.solve(to_yields.T, path[60:120].mean(axis=0))


def _draw(fit: AffineFit, index: int, rng: np.random.Generator) -> dict[str, Array]:
    """Estimate the model again on resampled yields and surveys."""
    curve, surveys = _resample_curve(fit, rng), None
    if fit.surveys is not None:
        actual = fit.survey_fit
        errors = (actual["value"] - actual["fitted"]).to_numpy()
        expected = replace(fit, curve=curve).survey_fit.set_index("date")["fitted"]
        answers = expected + rng.choice(errors - errors.mean(), len(expected))
        surveys = direct_surveys({"short_rate": answers})
    again = AffineModel(**vars(fit.model)).fit(curve, surveys, start=fit.params)
    return {"loadings": _long_run(again)}


def _resample_curve(fit: AffineFit, rng: np.random.Generator) -> Curve:
    """Run equation 9 from the first month, on residuals drawn in circular blocks.

    The errors in the other yields stay with their months.
    """
    dynamics, curve = fit.dynamics, fit.curve.between(None, fit.estimate_end)
    steps, factors = curve.steps, fit.factors().to_numpy()[: len(curve)]
    residuals = factors[1:] - dynamics.drift - factors[:-1] @ dynamics.transition.T
    residuals = residuals[np.diff(steps) == 1]
    starts = rng.integers(len(residuals), size=(steps[-1] // BLOCK_MONTHS + 1, 1))
    picks = (starts + np.arange(BLOCK_MONTHS)).ravel()[: steps[-1]] % len(residuals)
    path = np.vstack([factors[0], dynamics.drift + (residuals - residuals.mean(axis=0))[picks]])
    accumulate(np.ascontiguousarray(dynamics.transition), path)
    loadings = dynamics.yields(curve.maturities)[:, 1:]
    return curve.with_yields(curve.values + (path[steps] - factors) @ loadings.T)


def _rms(values: pd.Series) -> float:
    return float(np.sqrt((values**2).mean()))
