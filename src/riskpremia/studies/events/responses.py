"""What an event study needs of a fitted model: its series at any yields."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Protocol

import pandas as pd

from riskpremia.data.curve import Curve

Evaluation = Callable[[pd.DataFrame], Any]
"""From rows of yields, labelled by time, to values by series, with the rows on the last axis."""


@dataclass(frozen=True, eq=False)
class Responses:
    """How the series of a fit respond to yields.

    Attributes
    ----------
    curve
        The yields that the series depend on.
    at
        The series at rows of zero-coupon yields, which have a column for each maturity of `curve`.
    labels
        The series to study and their names in print, the main one first.
    subject
        The main series, as it is named within a sentence.
    remark
        A sentence or two for the report on how to read the responses.
    errors
        As `at`, but what each independent error of the model adds, along a first axis. None if the
        model does not give them.
    drawn
        `drawn(bootstrap)`: as `at`, but each draw's series, for a model whose error takes one.
    minutes
        The spacing of the path that is drawn around one event.
    """

    curve: Curve
    at: Evaluation
    labels: Mapping[str, str]
    subject: str
    remark: str
    errors: Evaluation | None = None
    drawn: Callable[[Any], Evaluation] | None = None
    minutes: int = 1


class Responsive(Protocol):
    """A fit that an event study accepts."""

    def yield_responses(self, maturity: Any = None) -> Responses: ...


def latest_yields(curve: Curve, dates: pd.DatetimeIndex) -> pd.DataFrame:
    """The latest yields on or before each date; NaN where they are over a step and a week old."""
    stale = pd.Timedelta(days=366 * curve.step + 6)
    return curve.yields.ffill(limit=5).reindex(dates, method="pad", tolerance=stale)


def eves(times: pd.DatetimeIndex) -> pd.DatetimeIndex:
    """The day before each time, on its own clock."""
    return times.tz_localize(None).normalize() - pd.Timedelta(days=1)
