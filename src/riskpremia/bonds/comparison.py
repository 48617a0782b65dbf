"""Would other models agree? The term premium by each, under one definition."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from riskpremia.bonds.acm.model import ACMModel
from riskpremia.bonds.affine.model import AffineModel
from riskpremia.bonds.fit import BondFit
from riskpremia.bonds.pricer import Convexity
from riskpremia.bonds.published import Published
from riskpremia.data.curve import Curve
from riskpremia.data.dates import When
from riskpremia.data.surveys import Surveys
from riskpremia.errors import EstimationError, RiskPremiaError
from riskpremia.estimation.replication import run_each
from riskpremia.results import Summarized, Summary

LATER_STARTS = 3
LEAST_LEFT = 8  # years that a later start must leave to estimate on


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison(Summarized):
    """The models "survey", "yields", "acm" and any "shadow", where each could be estimated.

    Attributes
    ----------
    fits
        By model.
    failures
        Why a model is missing.
    maturity
        In years, of the premium compared.
    convexity
        The definition that all series are put on.
    sensitivity
        The latest premium by the first year of the sample and by model; NaN where that sample does
        not identify the model.
    published
        Official series of the same premium, by name.
    """

    fits: Mapping[str, BondFit]
    failures: Mapping[str, str]
    maturity: float
    convexity: Convexity
    sensitivity: pd.DataFrame
    published: Mapping[str, Published] = field(default_factory=dict)

    @property
    def premia(self) -> pd.DataFrame:
        """Each model's premium on the dates that all cover, and `spread`: highest less lowest."""
        splits = {
            name: fit.decompose(self.maturity, convexity=self.convexity)["term_premium"]
            for name, fit in self.fits.items()
        }
        table = pd.concat(splits, axis=1, join="inner")
        return table.assign(spread=table.max(axis=1) - table.min(axis=1))

    @property
    def published_series(self) -> pd.DataFrame:
        """The published series on those dates.

        One on the other definition is moved by the convexity of the model that it resembles.
        """
        columns = {}
        for name, series in self.published.items():
            like = self.fits.get(series.model) or next(iter(self.fits.values()))
            convexity = like.decompose(self.maturity)["convexity"].iloc[-1]
            shift = (self.convexity == "include") - series.includes_convexity
            columns[name] = series.premium + shift * convexity
        return pd.DataFrame(columns).reindex(self.premia.index).dropna(axis=1, how="all")

    def distances(self) -> pd.DataFrame:
        """By published series and model, the RMSE in basis points and the correlation."""
        premia = self.premia
        table = {
            (name, model): (
                100 * ((premia[model] - series) ** 2).mean() ** 0.5,
                premia[model].corr(series),
            )
            for name, series in self.published_series.items()
            for model in self.fits
        }
        index = pd.MultiIndex.from_tuples(list(table), names=["published", "model"])
        return pd.DataFrame(list(table.values()), index, ["rmse_bp", "correlation"])

    def summary(self) -> Summary:
        tables = {"Latest": self.premia.tail(1), "By first year of the sample": self.sensitivity}
        if self.published:
            tables["Against published series"] = self.distances()
        notes = [f"Percent. Every premium {self.convexity}s convexity."]
        notes += [f"No {name} model: {cause}" for name, cause in self.failures.items()]
        return Summary(f"The {self.maturity:g}-year term premium by model", tables, notes)


def compare(
    curve: Curve,
    surveys: Surveys | None = None,
    *,
    affine: AffineModel | None = None,
    acm: ACMModel | None = None,
    shadow: AffineModel | None = None,
    acm_curve: Curve | None = None,
    published: Mapping[str, Published] | None = None,
    fitted: Mapping[str, BondFit] | None = None,
    convexity: Convexity = "include",
    estimate_end: When = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> ModelComparison:
    """Fit the survey-anchored, yields-only and ACM models, on the whole sample and on later starts.

    Parameters
    ----------
    curve, surveys, estimate_end, seed
        As for a model's `fit`. Without surveys there is no survey-anchored model.
    affine, acm
        The models, if not the default ones.
    shadow
        A `ShadowRateModel`, to compare as well.
    acm_curve
        The curve for the ACM model, if it has its own, as `us.acm_curve` is.
    published
        From `published_premia`.
    fitted
        Fits of these models to these data that are at hand, by name, such as "survey".
    convexity
        "include" or "exclude": the one definition on which the premia are compared.
    jobs, scheduler
        As for `replicate`.
    """
    affine = replace(affine or AffineModel(), convexity=convexity)
    runs_by_model: dict[str, tuple[Any, ...]] = {
        **({"shadow": (replace(shadow, convexity=convexity), curve, surveys)} if shadow else {}),
        **({} if surveys is None else {"survey": (affine, curve, surveys)}),
        "yields": (affine, curve),
        "acm": (replace(acm or ACMModel(), convexity=convexity), acm_curve or curve),
    }
    fits, failures = {}, {}
    for name, (model, *data) in runs_by_model.items():
        try:
            fits[name] = (fitted or {}).get(name) or model.fit(
                *data, estimate_end=estimate_end, seed=seed
            )
        except RiskPremiaError as error:
            failures[name] = str(error)
    if not fits:
        raise EstimationError(next(iter(failures.values())))
    maturity = min(fit.headline_maturity for fit in fits.values())

    first, last = curve.between(None, estimate_end).dates[[0, -1]]
    gap = max(2, min(5, (last.year - first.year - LEAST_LEFT) // LATER_STARTS))
    later = [first + pd.DateOffset(years=gap * k) for k in range(LATER_STARTS + 1)]
    starts = [first, *(start for start in later[1:] if start.year <= last.year - LEAST_LEFT)]
    latest = {
        (fit.curve.dates[0].year, name): fit.decompose(maturity, convexity=convexity)[
            "term_premium"
        ].iloc[-1]
        for name, fit in fits.items()
    }
    cases = [(s, name) for s in starts for name in fits if (s.year, name) not in latest]
    task = partial(_from_later_start, runs_by_model, maturity, estimate_end, seed)
    runs = run_each(task, cases, jobs=jobs, scheduler=scheduler, label="Later starts")
    latest |= {(cases[n][0].year, cases[n][1]): premium for n, premium in runs.results.items()}
    sensitivity = pd.Series(latest).unstack()[list(fits)].rename_axis("first_year")
    matching = {k: v for k, v in (published or {}).items() if v.maturity == maturity}
    return ModelComparison(fits, failures, maturity, convexity, sensitivity, matching)


def _from_later_start(
    runs_by_model: Mapping[str, tuple[Any, ...]],
    maturity: float,
    estimate_end: When,
    seed: int,
    case: tuple[pd.Timestamp, str],
) -> float:
    start, name = case
    model, curve, *surveys = runs_by_model[name]
    try:
        fit = model.fit(curve.between(start), *surveys, estimate_end=estimate_end, seed=seed)
    except RiskPremiaError:
        return np.nan
    return fit.decompose(maturity)["term_premium"].iloc[-1]
