"""The model against its sample: regressions on its factors, and the accuracy of its forecasts."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from riskpremia.bonds.dynamics import evaluate
from riskpremia.bonds.hidden.population import holding_months
from riskpremia.data.surveys import Surveys
from riskpremia.errors import DataError
from riskpremia.estimation.regression import Regression, regress

if TYPE_CHECKING:
    from riskpremia.bonds.hidden.fit import HiddenFactorFit

FEWEST_MONTHS = 20  # that a series must share with the curve
HIDDEN, FORECAST = "hidden component", "model's forecast"


def by_month(table: pd.DataFrame | pd.Series) -> pd.DataFrame:
    """Monthly means of dated series, with a row for every month from the first to the last."""
    frame = pd.DataFrame(table, dtype=float)
    if isinstance(frame.index, pd.PeriodIndex):
        frame = frame.to_timestamp(how="end")
    if not isinstance(frame.index, pd.DatetimeIndex):
        raise DataError("The series need dates as their index. Read them with rp.read_series.")
    return frame.tz_localize(None).resample("ME").mean()


def sample_moments(yields: pd.DataFrame) -> pd.DataFrame:
    changes = by_month(yields).diff()
    return pd.DataFrame({"mean": yields.mean(), "sd": yields.std(), "change_sd": changes.std()})


def sample_loadings(fit: "HiddenFactorFit") -> pd.DataFrame:
    factors, yields = fit.factors(smoothed=True), fit.curve.yields
    yields = yields.dropna(axis=1, thresh=FEWEST_MONTHS)
    factors -= factors.mean()
    slopes = [regress(yields[years], factors).coefficients[factors.columns] for years in yields]
    sds = np.sqrt(np.diag(fit.dynamics.shock_covariance))
    return 100 * sds * pd.DataFrame(slopes, yields.columns)


def realised_returns(fit: "HiddenFactorFit", maturity: float, horizon: float) -> pd.Series:
    """Equation 10, dated at purchase; from fitted yields unless all three are observed."""
    months = holding_months(maturity, horizon)
    years = np.array([maturity, months / 12, maturity - months / 12])
    gaps = np.abs(years[:, None] - fit.curve.maturities)
    if gaps.min(axis=1).max() < 1e-3:
        values = fit.curve.values[:, gaps.argmin(axis=1)]
    else:
        values = evaluate(fit.dynamics.yields(years), fit.factors().to_numpy())
    logs = by_month(pd.DataFrame(values * years, fit.curve.dates))
    return logs[0] - logs[1] - logs[2].shift(-months)


def return_regressions(
    fit: "HiddenFactorFit",
    maturity: float,
    horizon: float,
    controls: pd.DataFrame | pd.Series | None,
) -> pd.DataFrame:
    returns, population = realised_returns(fit, maturity, horizon), fit.population
    yields = population.completed(fit.curve.values, fit.factors().to_numpy())
    blocks = {
        FORECAST: by_month(fit.expected_excess_return(maturity, horizon).iloc[:, 0]),
        "yields": by_month(pd.DataFrame(population.components(yields), fit.curve.dates)),
        HIDDEN: by_month(_standardised(fit, smoothed=False)),
    }
    choices = [[FORECAST], [HIDDEN], ["yields"], ["yields", HIDDEN]]
    if controls is not None:
        blocks["controls"] = _aligned(controls, returns)
        returns = returns.where(blocks["controls"].notna().all(axis=1))  # one sample for all
        choices += [["yields", "controls"], ["yields", "controls", HIDDEN]]
    rows = {}
    for choice in choices:
        predictors = pd.concat([blocks[name] for name in choice], axis=1, ignore_index=True)
        row = last_slope(regress(returns, predictors, lags=round(18 * horizon)))
        rows[" + ".join(choice)] = row if choice[-1] in (FORECAST, HIDDEN) else row.iloc[-2:]
    return slope_table(rows, "predictors")


def regress_hidden(
    fit: "HiddenFactorFit", series: pd.DataFrame | pd.Series, lags: int, smoothed: bool
) -> Regression:
    hidden = by_month(_standardised(fit, smoothed)).iloc[:, 0]
    return regress(hidden, _aligned(series, hidden), lags=lags)


def macro_regressions(fit: "HiddenFactorFit", series: pd.DataFrame | pd.Series) -> pd.DataFrame:
    frame = pd.DataFrame(series)
    rows = {str(name): last_slope(fit.regress_hidden(column)) for name, column in frame.items()}
    if len(rows) > 1:
        rows["all together"] = last_slope(fit.regress_hidden(frame)).iloc[-2:]
    return slope_table(rows, "series")


def survey_regressions(fit: "HiddenFactorFit", surveys: Surveys, smoothed: bool) -> pd.DataFrame:
    dates, rows = fit.curve.dates, surveys.rows
    position = dates.searchsorted(rows["date"]) - 1
    age = (rows["date"] - dates[position]).dt.days / 365.25
    bill = fit.decompose(0.25)["fitted"].to_numpy()[position]
    rows["value"] -= bill * (rows["variable"] == "short_rate")
    rows = rows.set_index(dates[position])[
        (position >= 0) & (age < 1.1 * fit.curve.step).to_numpy()
    ]
    table = {
        name: last_slope(fit.regress_hidden(answers, smoothed=smoothed))
        for name, answers in rows.groupby("series")["value"]
        if answers.index.nunique() >= FEWEST_MONTHS
    }
    if not table:
        raise DataError(
            f"No survey series has forecasts in {FEWEST_MONTHS} of the curve's months. Check the "
            "surveys' dates, or leave them out."
        )
    return slope_table(table, "series")


def forecast_errors(fit: "HiddenFactorFit", horizons: Iterable[float]) -> pd.DataFrame:
    """Errors of the `model` and of a `random_walk`, in points, by horizon, date and maturity."""
    yields, dynamics, errors = by_month(fit.curve.yields), fit.dynamics, {}
    factors = by_month(fit.factors()).to_numpy()
    for months in (holding_months(100, horizon) for horizon in horizons):
        rows = [dynamics.ahead(row, months)[0][-1] for row in dynamics.yields(yields.columns)]
        later = yields.shift(-months)
        both = {"model": later - evaluate(np.array(rows), factors), "random_walk": later - yields}
        errors[months] = pd.DataFrame({name: e.stack() for name, e in both.items()}).dropna()
    return pd.concat(errors, names=["months"])


def last_slope(regression: Regression) -> pd.Series:
    """The last regressor's estimate, error and p-value, then the regression's R² and size."""
    whole = pd.Series({"r2": regression.r_squared, "observations": regression.observations})
    return pd.concat([regression.table().iloc[-1].drop("t_statistic"), whole])


def slope_table(rows: dict[str, pd.Series], label: str) -> pd.DataFrame:
    table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name=label))
    return table.astype({"observations": int})


def _standardised(fit: "HiddenFactorFit", smoothed: bool) -> pd.Series:
    return fit.risk_premium(smoothed=smoothed)["hidden_component"] / fit.population.hidden_sd


def _aligned(series: pd.DataFrame | pd.Series, target: pd.Series) -> pd.DataFrame:
    frame = by_month(series).reindex(target.index)
    if (shared := len(frame[target.notna()].dropna())) < FEWEST_MONTHS:
        raise DataError(
            f"The yields share only {shared} months with {', '.join(map(str, frame))}. Give series "
            f"that overlap them for at least {FEWEST_MONTHS}."
        )
    return frame
