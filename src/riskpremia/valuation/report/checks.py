"""The present-value report's checks: forecasts, tests, diagnostics and random starts."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from riskpremia.errors import DataError, EstimationError
from riskpremia.estimation.optimizer import AGREEMENT
from riskpremia.estimation.regression import CONSTANT, Regression
from riskpremia.report.page import Content, Section, long_date
from riskpremia.report.tables import Table
from riskpremia.valuation.forecasting import OutOfSample
from riskpremia.valuation.hypotheses import NULLS
from riskpremia.valuation.markets import AnyFit
from riskpremia.valuation.report.charts import OPTIMA, SERIES, scattered_optima

LABELS = {
    CONSTANT: "Constant",
    **SERIES,
    **NULLS,
    **OPTIMA,
    "likelier": "The likelier peak at each date",
    "average": "The average",
    "return_r_squared": "Returns, R²",
    "return_p_value": "Returns, p",
    "growth_r_squared": "Growth, R²",
    "growth_p_value": "Growth, p",
    "estimate": "Estimate",
    "standard_error": "Standard error",
    "t_statistic": "t",
    "p_value": "p",
    "loglikelihood": "Log-likelihood",
    "statistic": "Ratio",
    "restrictions": "Restrictions",
    "chi2_p_value": "p, χ²",
    "critical_value": "5% critical value",
    "draws": "Draws",
    "mean": "Mean",
    "sd": "Standard deviation",
    "skewness": "Skewness",
    "kurtosis": "Kurtosis",
    "normality_p_value": "Normality (Jarque-Bera), p",
    "adf_statistic": "Unit root (ADF), statistic",
    "adf_p_value": "Unit root (ADF), p",
    "intercept": "Intercept",
    "intercept_se": "Intercept, standard error",
    "slope": "Slope",
    "slope_se": "Slope, standard error",
    "r_squared": "R²",
    "residual_sd": "Residual standard deviation",
    "serial_correlation_p_value": "Serial correlation, 4 lags, p",
    "reset_p_value": "Functional form (RESET), p",
    "break_statistic": "Break (Andrews), statistic",
    "break_p_value": "Break (Andrews), p",
}


@dataclass(frozen=True, eq=False)
class Checks:
    """Every check of one fit; None where it was not run."""

    regression: Regression | None = None
    moments: pd.DataFrame | None = None
    autoregression: pd.DataFrame | None = None
    forecasts: OutOfSample | None = None
    tests: pd.DataFrame | None = None
    starts: pd.DataFrame | None = None

    @classmethod
    def of(cls, fit: AnyFit, tests: pd.DataFrame | None, starts: pd.DataFrame | None) -> Self:
        """Run the other checks. Given parameters may leave nothing to check."""
        forecasts = None
        with suppress(DataError, EstimationError):  # too short to hold any dates back
            forecasts = fit.out_of_sample(seed=fit.seed)
        if not fit.optima:
            return cls(None, None, None, forecasts, tests, starts)
        quick = fit.predictive_regression(), fit.moments(), fit.autoregression(seed=fit.seed)
        return cls(*quick, forecasts, tests, starts)

    def sections(self, fit: AnyFit) -> list[Section]:
        contents = {
            "Does it forecast?": self._forecasting(fit),
            "Do expectations move, and last?": self._testing(),
            "Properties of the filtered series": self._properties(),
            "Random starts": self._scatter(fit),
        }
        return [Section(title, blocks) for title, blocks in contents.items() if blocks]

    def summary(self) -> dict[str, Any]:
        """The entries for summary.json."""
        entries = {
            "predictive_regression": self.regression
            and {"coefficients": self.regression.table(), "r_squared": self.regression.r_squared},
            "out_of_sample": self.forecasts and self.forecasts.scores,
            "likelihood_ratio_tests": self.tests,
            "moments": None if self.moments is None else self.moments.T,
            "autoregression": None if self.autoregression is None else self.autoregression.T,
        }
        return {name: entry for name, entry in entries.items() if entry is not None}

    def attachments(self) -> dict[str, pd.DataFrame]:
        files = {} if self.starts is None else {"random_starts.csv": self.starts}
        if self.forecasts:
            table = self.forecasts.forecasts
            files["out_of_sample.csv"] = table.set_axis(table.columns.map("_".join), axis=1)
        return files

    def _forecasting(self, fit: AnyFit) -> list[Content]:
        if not (self.forecasts or self.regression):
            return []
        blocks: list[Content] = ["The sample is too short to forecast out of sample."]
        if self.forecasts:
            dates = self.forecasts.forecasts.index
            note = (
                f"{len(dates):,} one-period forecasts from {long_date(dates[0])}, estimated on an "
                "expanding window. A positive R² beats the historical mean; p is Clark and West's."
            )
            blocks = [_table("Out of sample", self.forecasts.scores, 3, note)]
        if self.regression:
            returns = "Excess returns" if fit.data.reading.riskfree else "Returns"
            note = (
                f"R² {self.regression.r_squared:.3f} on {self.regression.observations:,} periods, "
                "in percent a year, with Newey-West errors that take the regressor as known."
            )
            note += "" if fit.data.reading.riskfree else " `riskfree` gives excess returns."
            title = f"In sample: {returns.lower()} on the expected return of the period before"
            blocks.append(_table(title, self.regression.table(), 3, note))
        return blocks

    def _testing(self) -> list[Content]:
        if self.tests is None:
            return []
        note = (
            "Each null against the higher peak of the paper's model. χ² is only a guide here; "
            + (
                "p and the critical value are from a parametric bootstrap."
                if "p_value" in self.tests
                else "a `bootstrap` of 500 draws adds better p-values."
            )
        )
        return [_table("Likelihood-ratio tests", self.tests, 3, note)]

    def _properties(self) -> list[Content]:
        if self.moments is None or self.autoregression is None:
            return []
        units = "Series are in percent a year."
        sieve = f"{units} Standard errors and the break's p are from a sieve bootstrap."
        return [
            _table("Moments and tests", self.moments, 3, units),
            _table("An AR(1) on each series", self.autoregression, 3, sieve),
        ]

    def _scatter(self, fit: AnyFit) -> list[Content]:
        if self.starts is None:
            return []
        values = self.starts["loglikelihood"]
        same = ((values - fit.loglikelihood).abs() <= AGREEMENT).sum()
        higher = (values > fit.loglikelihood + AGREEMENT).sum()
        text = (
            f"Of {len(values):,} runs that converged from random points of the paper's box, "
            f"{same:,} ended at the paper's model's estimate, {higher:,} higher and "
            f"{len(values) - same - higher:,} lower."
        )
        return [text, scattered_optima(self.starts, fit)]


def _table(title: str, frame: pd.DataFrame, digits: int, note: str) -> Table:
    return Table(title, frame.rename(index=LABELS, columns=LABELS).rename_axis(None), digits, note)
