"""The tables of the hidden factor report."""

from collections.abc import Mapping

import pandas as pd

from riskpremia.bonds.hidden.bootstrap import HiddenFactorBootstrap
from riskpremia.bonds.hidden.comparison import FactorComparison
from riskpremia.bonds.hidden.fit import HiddenFactorFit
from riskpremia.bonds.hidden.premium import HiddenFactorSample
from riskpremia.bonds.maturity import rate_name
from riskpremia.data.maturities import maturity_label
from riskpremia.report.tables import Table

_RETURNS = {
    "mean": "Mean",
    "true_variance": "True variance",
    "observed_variance": "Observed variance",
    "predictable_variance": "Predictable variance",
    "r2": "R²",
    "spanned_share": "Spanned share",
}
_SLOPES = {
    "estimate": "Slope",
    "standard_error": "Standard error",
    "p_value": "p-value",
    "r2": "R²",
    "observations": "Months",
}
ANNUAL_R2 = "R² of annual returns, %"
_MOMENTS = {"mean": "Mean", "sd": "SD", "change_sd": "SD of changes"}


def excess_returns(
    fit: HiddenFactorFit,
    bond: float,
    bands: pd.DataFrame,
    comparison: FactorComparison,
    truth: HiddenFactorSample | None,
) -> list[Table]:
    """The paper's Table 2, a table for each horizon."""
    blocks = {f"{n} factors": other.excess_returns(bond) for n, other in comparison.fits.items()}
    for edge in ("lower", "upper"):
        limits = bands[[f"{name}_{edge}" for name in _RETURNS]]
        blocks[f"{edge.capitalize()} bound"] = limits.set_axis(list(_RETURNS), axis=1)
    if truth is not None:
        blocks["True"] = truth.population.excess_returns(bond)
    notes = {
        "monthly": "Long-run moments, in percent. The observed variance adds measurement error. R² "
        "is the share of the true variance that the factors predict; the spanned share is how "
        "much of that the same date's yields predict. The rest is hidden. ",
        "annual": "",
    }
    return [
        Table(
            f"The {rate_name(bond)} bond's {name} excess return",
            pd.DataFrame({k: block.loc[months] for k, block in blocks.items()}).rename(_RETURNS),
            2,
            f"{note}The 95% bounds are for {fit.model.factors} factors.",
        )
        for months, (name, note) in zip((1, 12), notes.items(), strict=True)
    ]


def prior_effect(fit: HiddenFactorFit, plain: HiddenFactorFit | None, bond: float) -> Table | None:
    """The main results beside those of plain maximum likelihood, if there are any."""

    def results(fit: HiddenFactorFit) -> dict[str, float]:
        returns, premium = fit.excess_returns(bond), fit.decompose()["term_premium"]
        return {
            "Hidden share, monthly, %": 100 * (1 - returns.loc[1, "spanned_share"]),
            ANNUAL_R2: 100 * returns.loc[12, "r2"],
            "Mean annual excess return, %": returns.loc[12, "mean"],
            "Latest expected excess return, %": fit.expected_excess_return(bond).iloc[-1, 0],
            f"Latest {rate_name(fit.headline_maturity)} term premium, %": premium.iloc[-1],
            "Long-run mean of the shortest yield, %": fit.yield_moments()["mean"].iloc[0],
            "Log-likelihood": fit.loglikelihood,
        }

    if plain is None:
        return None
    frame = pd.DataFrame({"With the prior": results(fit), "Without": results(plain)})
    return Table("How far the prior moves the answer", frame, 2)


def regressions(results: Mapping[str, pd.DataFrame], bond: float) -> list[Table]:
    """Those of "returns", "surveys" and "macro" that were run."""
    texts = {
        "returns": (
            f"Predicting the {rate_name(bond)} bond's annual excess return",
            "The slope is that of the last predictor named; the hidden component is filtered, in "
            "standard deviations. The model's forecast would have a slope of 1 if it were right. "
            "The model was fitted to these same data, so the p-values flatter it.",
        ),
        "surveys": (
            "The hidden component and survey forecasts",
            "The smoothed component, in standard deviations, on each forecast less the current "
            "3-month yield. A negative slope says that forecasters expect lower rates when it is "
            "high.",
        ),
        "macro": (
            "The hidden component and the economy",
            "The smoothed component, in standard deviations, on each series, which is in its own "
            "units. These series are the controls in the return regressions.",
        ),
    }
    tables = []
    for name, result in results.items():
        (title, note), label = texts[name], result.index.name.capitalize()
        shown = result.rename(columns=_SLOPES, index=lambda row: row[:1].upper() + row[1:])
        tables.append(Table(title, shown.rename_axis(label), 3, f"{note} Newey-West errors."))
    return tables


def yield_moments(fit: HiddenFactorFit) -> Table:
    moments = fit.yield_moments()
    columns: dict[str, pd.Series] = {}
    for name, label in _MOMENTS.items():
        columns |= {f"{label}, model": moments[name], f"{label}, sample": moments[f"sample_{name}"]}
    table = pd.DataFrame(columns).rename(index=maturity_label).rename_axis("Maturity")
    return Table("Moments of yields", table, 2, "Percent a year. Changes are over a month.")


def factor_counts(comparison: FactorComparison) -> list[Table]:
    """Likelihoods, and forecast errors within the sample and, if there are any, after it."""
    labels = {"loglikelihood": "Log-likelihood", "parameters": "Parameters"}
    likelihoods = comparison.likelihoods.rename(columns=labels | {"error_bp": "Error, bp"})
    tables = [Table("Fit by number of factors", likelihoods.rename_axis("Factors"), 2)]
    fit = next(iter(comparison.fits.values()))
    for later in (False, True):
        if (errors := comparison.forecast_errors(out_of_sample=later)).empty:
            continue
        errors = errors.loc[errors.index.isin(fit.curve.maturities[[0, 2, -1]], level="years")]
        errors = errors.rename(index=maturity_label, level="years").rename(columns=str.capitalize)
        title = f"Errors of yield forecasts, {'out of' if later else 'in'} sample"
        shown = errors.rename_axis(["Months ahead", "Maturity"])
        tables.append(Table(title, shown, 1, "RMSE, in basis points."))
    return tables


def parameters(
    fit: HiddenFactorFit, bootstrap: HiddenFactorBootstrap | None, truth: HiddenFactorSample | None
) -> Table:
    """The paper's Table 1."""
    errors = (bootstrap or fit).standard_errors
    table = pd.DataFrame({"Estimate": fit.params, "Standard error": errors})
    if truth is not None and truth.params.index.equals(fit.params.index):
        table["True value"] = truth.params
    note = (
        f"{fit.model.free_parameters} are free; the rest follow from the principal components. "
        "Rates and factors are in percent a year, and a step is a month."
    )
    return Table("Parameters", table.rename_axis("Parameter"), note=note, folded=True)
