"""What `fit.bootstrap` returns, for every model."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

from riskpremia.errors import EstimationError
from riskpremia.estimation.bands import LEVEL, percentile_band
from riskpremia.estimation.replication import Replications, describe_failures
from riskpremia.results import Summarized, Summary


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap(Summarized):
    """Parameters estimated again on each of many artificial samples.

    Attributes
    ----------
    estimate
        The parameters of the fit itself.
    draws
        A row for each successful replication, and a column for each parameter.
    failures
        Why each failed replication failed, by its number.
    """

    estimate: pd.Series
    draws: pd.DataFrame
    failures: Mapping[int, str]

    @classmethod
    def collect(cls, estimate: pd.Series, replications: Replications, **extra: Any) -> Self:
        """Gather the draws of a bootstrap.

        Parameters
        ----------
        estimate
            The parameters of the fit itself.
        replications
            Each result has its "params".
        **extra
            The further fields of a subclass.
        """
        if len(replications.results) < 2:
            raise EstimationError(
                "A bootstrap needs at least two successful replications. Ask for more, such as 200."
            )
        numbers = pd.Index(list(replications.results), name="replication")
        draws = pd.DataFrame(replications.stack("params"), index=numbers, columns=estimate.index)
        return cls(estimate, draws, replications.failures, **extra)

    @property
    def replications(self) -> int:
        """How many were run, failed ones included."""
        return len(self.draws) + len(self.failures)

    @property
    def note(self) -> str:
        """A sentence on how many replications failed, and why."""
        return describe_failures(self.failures, self.replications)

    @property
    def standard_errors(self) -> pd.Series:
        """The standard deviation of each parameter over the draws."""
        return self.draws.std().rename("standard_error")

    def intervals(self, level: float = LEVEL) -> pd.DataFrame:
        """Each parameter's estimate, standard error, and lower and upper percentile limits.

        Parameters
        ----------
        level
            The share of draws between the limits.
        """
        lower, upper = percentile_band(self.draws, level)
        errors = self.standard_errors
        return pd.DataFrame(
            {"estimate": self.estimate, "standard_error": errors, "lower": lower, "upper": upper}
        )

    def summary(self) -> Summary:
        """The intervals, and the count of failures."""
        tables = {f"Parameters, with {LEVEL:.0%} intervals": self.intervals()}
        return Summary("Bootstrap", tables, [self.note])
