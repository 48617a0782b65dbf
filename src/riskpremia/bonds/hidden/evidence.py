"""The model against its sample: moments, and regressions on its factors."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from riskpremia.bonds.dynamics import evaluate
from riskpremia.bonds.hidden.factors import FactorFit
from riskpremia.bonds.maturity import holding_months
from riskpremia.data.surveys import Surveys
from riskpremia.errors import DataError
from riskpremia.estimation.regression import Regression, regress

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


@dataclass(frozen=True, eq=False, repr=False)
class EvidenceFit(FactorFit):
    """The part of a `HiddenFactorFit` that sets the model against its sample."""

    def sample_loadings(self) -> pd.DataFrame:
        """As `loadings`, from regressions of the observed yields on the smoothed factors."""
        factors, yields = self.factors(smoothed=True), self.curve.yields
        yields = yields.dropna(axis=1, thresh=FEWEST_MONTHS)
        factors -= factors.mean()
        slopes = [regress(yields[years], factors).coefficients[factors.columns] for years in yields]
        sds = np.sqrt(np.diag(self.dynamics.shock_covariance))
        return 100 * sds * pd.DataFrame(slopes, yields.columns)

    def yield_moments(self) -> pd.DataFrame:
        """Each yield's mean and deviation, and its monthly change's, in model and sample."""
        yields = self.sample.yields
        return self.population.yield_moments().assign(
            sample_mean=yields.mean(),
            sample_sd=yields.std(),
            sample_change_sd=by_month(yields).diff().std(),
        )

    def return_regressions(
        self,
        maturity: float | None = None,
        horizon: float = 1,
        controls: pd.DataFrame | pd.Series | None = None,
    ) -> pd.DataFrame:
        """In-sample regressions of realised excess returns.

        A row for each set of predictors, with the estimate and Newey-West error of the last one
        named: the model's forecast, or the filtered hidden component in standard deviations.

        Parameters
        ----------
        maturity, horizon
            As for `expected_excess_return`.
        controls
            Dated series to add to the predictors.
        """
        maturity = self.bond(maturity)
        returns, population = self._realised_returns(maturity, horizon), self.population
        yields = population.completed(self.curve.values, self.factors().to_numpy())
        blocks = {
            FORECAST: by_month(self.expected_excess_return(maturity, horizon).iloc[:, 0]),
            "yields": by_month(pd.DataFrame(population.components(yields), self.curve.dates)),
            HIDDEN: by_month(self._standardised(smoothed=False)),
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
        self, series: pd.DataFrame | pd.Series, *, lags: int = 12, smoothed: bool = True
    ) -> Regression:
        """Regress the hidden component, in standard deviations, on other series.

        Parameters
        ----------
        series
            Dated; they meet the curve by calendar month.
        lags
            Months, for the Newey-West errors.
        smoothed
            As for `risk_premium`.
        """
        hidden = by_month(self._standardised(smoothed)).iloc[:, 0]
        return regress(hidden, _aligned(series, hidden), lags=lags)

    def macro_regressions(self, series: pd.DataFrame | pd.Series) -> pd.DataFrame:
        """A table of `regress_hidden` on each series alone, and the R² of all together.

        Parameters
        ----------
        series
            As for `regress_hidden`.
        """
        frame = pd.DataFrame(series)
        rows = {
            str(name): last_slope(self.regress_hidden(column)) for name, column in frame.items()
        }
        if len(rows) > 1:
            rows["all together"] = last_slope(self.regress_hidden(frame)).iloc[-2:]
        return slope_table(rows, "series")

    def survey_regressions(self, surveys: Surveys, *, smoothed: bool = True) -> pd.DataFrame:
        """A regression of the hidden component, in standard deviations, on each survey series.

        Parameters
        ----------
        surveys
            Each forecast meets the last earlier curve. One of a short rate enters less the 3-month
            yield, so the slope is negative if the component lowers expected rates.
        smoothed
            As for `risk_premium`.
        """
        dates, rows = self.curve.dates, surveys.rows
        position = dates.searchsorted(rows["date"]) - 1
        age = (rows["date"] - dates[position]).dt.days / 365.25
        bill = self.decompose(0.25)["fitted"].to_numpy()[position]
        rows["value"] -= bill * (rows["variable"] == "short_rate")
        rows = rows.set_index(dates[position])[
            (position >= 0) & (age < 1.1 * self.curve.step).to_numpy()
        ]
        table = {
            name: last_slope(self.regress_hidden(answers, smoothed=smoothed))
            for name, answers in rows.groupby("series")["value"]
            if answers.index.nunique() >= FEWEST_MONTHS
        }
        if not table:
            raise DataError(
                f"No survey series has forecasts in {FEWEST_MONTHS} of the curve's months. Check "
                "the surveys' dates, or leave them out."
            )
        return slope_table(table, "series")

    def _realised_returns(self, maturity: float, horizon: float) -> pd.Series:
        """Equation 10, dated at purchase; from fitted yields unless all three are observed."""
        months = holding_months(maturity, horizon)
        years = np.array([maturity, months / 12, maturity - months / 12])
        gaps = np.abs(years[:, None] - self.curve.maturities)
        if gaps.min(axis=1).max() < 1e-3:
            values = self.curve.values[:, gaps.argmin(axis=1)]
        else:
            values = evaluate(self.dynamics.yields(years), self.factors().to_numpy())
        logs = by_month(pd.DataFrame(values * years, self.curve.dates))
        return logs[0] - logs[1] - logs[2].shift(-months)

    def _standardised(self, smoothed: bool) -> pd.Series:
        return self.risk_premium(smoothed=smoothed)["hidden_component"] / self.population.hidden_sd


def last_slope(regression: Regression) -> pd.Series:
    """The last regressor's estimate, error and p-value, then the regression's R² and size."""
    whole = pd.Series({"r2": regression.r_squared, "observations": regression.observations})
    return pd.concat([regression.table().iloc[-1].drop("t_statistic"), whole])


def slope_table(rows: dict[str, pd.Series], label: str) -> pd.DataFrame:
    table = pd.DataFrame(list(rows.values()), pd.Index(list(rows), name=label))
    return table.astype({"observations": int})


def _aligned(series: pd.DataFrame | pd.Series, target: pd.Series) -> pd.DataFrame:
    frame = by_month(series).reindex(target.index)
    if (shared := len(frame[target.notna()].dropna())) < FEWEST_MONTHS:
        raise DataError(
            f"The yields share only {shared} months with {', '.join(map(str, frame))}. Give series "
            f"that overlap them for at least {FEWEST_MONTHS}."
        )
    return frame
