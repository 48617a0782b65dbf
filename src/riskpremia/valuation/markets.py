"""Several markets side by side: overlays, correlations and a ranking."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import pandas as pd

from riskpremia.data.frequency import STEP
from riskpremia.errors import OptionError
from riskpremia.results import Summarized, Summary
from riskpremia.valuation.expectations import COLUMNS
from riskpremia.valuation.fit import PresentValueFit

FEWEST_IN_COMMON = 12  # dates, for a correlation


@dataclass(frozen=True, eq=False, repr=False)
class Markets(Summarized):
    """Fits by name: `Markets({"UK": uk, "US": us})`, or from `PresentValueModel.fit_each`.

    Attributes
    ----------
    failures
        Why each market that is missing could not be fitted.
    details
        Further columns for the ranking, a row per market.
    """

    fits: Mapping[str, PresentValueFit]
    failures: Mapping[str, str] = field(default_factory=dict)
    details: pd.DataFrame = field(default_factory=pd.DataFrame)

    def overlay(self, series: str = "expected_return") -> pd.DataFrame:
        """One filtered series with a column per market, at the period ends of the coarsest."""
        if series not in COLUMNS:
            raise OptionError(f"There is no series '{series}'. Choose {' or '.join(COLUMNS)}.")
        months = round(12 * max(STEP[fit.data.frequency] for fit in self.fits.values()))
        rule = {1: "ME", 3: "QE", 12: "YE"}[months]
        paths = {
            name: fit.expected()[series].resample(rule).last() for name, fit in self.fits.items()
        }
        return pd.DataFrame(paths)

    def correlations(self, series: str = "expected_return") -> pd.DataFrame:
        """The correlation of each pair of markets over the dates that both have."""
        return self.overlay(series).corr(min_periods=FEWEST_IN_COMMON)

    def ranking(self) -> pd.DataFrame:
        """A row per market at its last date, the highest expected ten-year return first."""
        table = pd.DataFrame.from_dict(
            {n: _row(fit) for n, fit in self.fits.items()}, orient="index"
        )
        table = table.join(self.details).sort_values("expected_return_10y", ascending=False)
        table.insert(0, "rank", range(1, len(table) + 1))
        return table.rename_axis("market")

    def summary(self) -> Summary:
        notes = [f"{name} was not fitted. {reason}" for name, reason in self.failures.items()]
        return Summary("Present-value model by market", {"Ranking": self.ranking()}, notes)


def _row(fit: PresentValueFit) -> dict[str, object]:
    rival = fit.rival
    return {
        "date": fit.data.dates[-1],
        "yield": 100 / fit.data.ratio.iloc[-1],
        **fit.expected(1).iloc[-1].add_suffix("_1y"),
        **fit.expected(10).iloc[-1].add_suffix("_10y"),
        "persistent": fit.persistent,
        "loglikelihood": fit.loglikelihood,
        "rival_loglikelihood": rival.loglikelihood if rival else float("nan"),
        "rival_return_10y": rival.expected(10).iloc[-1, 0] if rival else float("nan"),
    }
