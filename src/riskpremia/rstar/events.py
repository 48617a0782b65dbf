"""Do monetary policy shocks move r*? The event study of section 4 (equation 7)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Self

import numpy as np
import pandas as pd

from riskpremia.errors import DataError, EstimationError, OptionError
from riskpremia.estimation.regression import Regression, regress
from riskpremia.results import Summarized, Summary
from riskpremia.rstar.bootstrap import NaturalRateBootstrap
from riskpremia.rstar.data.times import NEW_YORK, in_zone
from riskpremia.rstar.fit import NaturalRateFit
from riskpremia.rstar.proxy import ZeroProxy, quoted_maturities
from riskpremia.rstar.regression import yields_on

WINDOWS = {"tight": (10, 20), "wide": (15, 45)}
"""Minutes before and after the announcement (Gürkaynak, Sack and Swanson 2005)."""

RESPONSES = ["rstar", "inflation"]
_FEWEST_EVENTS = 8
_LARGEST_CHANGE = 2.0  # percentage points of yield in one window
_SMALLEST_CHANGE = 0.005  # that the largest must reach
_HIGHEST_RATE = 30.0
_STALE_QUOTE = pd.Timedelta(minutes=10)


@dataclass(frozen=True, eq=False, repr=False)
class EventStudy(Summarized):
    """Changes in r* and in long-run inflation around announcements, regressed on shocks.

    Build one with `from_quotes` or `from_changes`.

    Attributes
    ----------
    changes
        The change in `rstar` and `inflation` over each event's window, in percentage points.
    shocks
        A column for each measure of the shock, in its own units.
    before, after
        The zero-coupon yields at the edges of each window.
    window
        What the changes span, in words.
    left_out
        The events without the yields that they need.
    largest_day
        From intraday quotes, r* by the minute for three hours on each side of the `largest` event.
    """

    changes: pd.DataFrame
    shocks: pd.DataFrame
    before: pd.DataFrame
    after: pd.DataFrame
    window: str
    left_out: pd.DatetimeIndex
    largest_day: pd.Series | None = None

    @classmethod
    def from_quotes(
        cls,
        fit: NaturalRateFit,
        quotes: pd.DataFrame,
        events: pd.DataFrame,
        shocks: Sequence[str],
        *,
        window: str | tuple[float, float] = "tight",
        proxy: ZeroProxy | None = None,
        timezone: str = NEW_YORK,
    ) -> Self:
        """Measure each event's window in intraday quotes.

        Parameters
        ----------
        quotes
            Indexed by time. On-the-run yields are the columns named by a number of years.
        events
            Indexed by the time of each announcement. It need have no columns.
        shocks
            Columns of `quotes`, whose change is the shock, or of `events`, taken as they are.
            A column quoted above 30 is a price, such as a stock index: its change is in percent.
        window
            "tight", "wide", or the minutes before and after.
        proxy
            From quoted to zero-coupon yields. By default it is estimated from `quotes`.
        timezone
            The market's, and that of any times given without one.
        """
        before, after = _minutes(window)
        times = _event_times(events, timezone)
        if (times == times.normalize()).all():
            raise DataError("The events have no time of day. Write them as 2009-03-18 14:15.")
        _check_names(shocks, [*quotes.columns, *events.columns])
        proxy = proxy or ZeroProxy.fit(fit.curve, quotes, timezone=timezone)
        quotes = quotes.set_axis(in_zone(quotes.index, timezone)).sort_index(kind="stable")
        first, last = (
            _latest(quotes, times + pd.Timedelta(minutes=offset)).set_axis(times)
            for offset in (-before, after)
        )
        moves = last - first
        prices = first.columns[first.median() > _HIGHEST_RATE]
        moves[prices] *= 100 / first[prices]
        measured = moves.drop(columns=events.columns, errors="ignore").join(events.set_axis(times))
        words = f"{before:g} minutes before to {after:g} after"
        study = cls._between(fit, proxy.zeros(first), proxy.zeros(last), measured[[*shocks]], words)
        hours = pd.Index(np.arange(-180, 181) / 60, name="hours_after")
        day = _latest(quotes, study.largest + pd.to_timedelta(60 * hours, unit="min").round("min"))
        path = fit.estimate(proxy.zeros(day))["rstar"].set_axis(hours).dropna()
        return replace(study, largest_day=path)

    @classmethod
    def from_changes(
        cls,
        fit: NaturalRateFit,
        changes: pd.DataFrame,
        shocks: Sequence[str],
        *,
        proxy: ZeroProxy | None = None,
        timezone: str = NEW_YORK,
    ) -> Self:
        """Add ready window changes to the last yields before the day of each event.

        `changes` is indexed by event, and has the `shocks` and the changes in yields, in percentage
        points, under their maturities in years. Those at the model's maturities stand for changes
        in its zero-coupon yields; for other maturities give a `proxy`.
        """
        times = _event_times(changes, timezone)
        _check_names(shocks, changes.columns)
        changes = changes.set_axis(times)
        years = list(fit.model.maturities)
        if proxy is None and not set(years) <= set(quoted_maturities(changes)):
            raise DataError(
                f"The events have no change in the yield at each of {years} years. Add them, or "
                "give a ZeroProxy from the maturities that they have."
            )
        moves = (proxy.zero_changes(changes) if proxy else changes)[years].astype(float)
        eve = times.tz_localize(None).normalize() - pd.Timedelta(days=1)
        first = yields_on(fit.curve.select(years), eve).set_axis(years, axis=1).set_axis(times)
        return cls._between(fit, first, first + moves, changes[[*shocks]], "as given")

    @classmethod
    def _between(
        cls,
        fit: NaturalRateFit,
        first: pd.DataFrame,
        last: pd.DataFrame,
        shocks: pd.DataFrame,
        window: str,
    ) -> Self:
        sizes = (last - first).abs().max(axis=1).dropna()
        if len(sizes) and not _SMALLEST_CHANGE < sizes.max() < _LARGEST_CHANGE:
            raise DataError(
                f"The largest change in a yield is {sizes.max():g}, on {sizes.idxmax():%Y-%m-%d}. "
                "Check it. Changes belong in --events, in percentage points, not basis points or "
                "decimals, and levels belong in --quotes."
            )
        changes = (fit.estimate(last)[RESPONSES] - fit.estimate(first)[RESPONSES]).dropna()
        kept = shocks.loc[changes.index].astype(float)
        if (count := kept.count().min()) < _FEWEST_EVENTS:
            raise EstimationError(
                f"Only {count} of {len(first)} events have both yields and a shock, and a study "
                f"needs {_FEWEST_EVENTS}. Check the time zones, and that the dates overlap."
            )
        edges = first.loc[changes.index], last.loc[changes.index]
        return cls(changes, kept, *edges, window, first.index.difference(changes.index))

    def regression(self, response: str, shock: str, *, trimmed: bool = False) -> Regression:
        """Equation 7 with HC3 errors; `trimmed` leaves out the `most_influential` event."""
        changes = self.changes[response]
        if trimmed:
            changes = changes.drop(self.most_influential(response, shock))
        return regress(changes, self.shocks[shock], correction="HC3")

    def most_influential(self, response: str, shock: str) -> pd.Timestamp:
        """The event whose omission moves the slope most."""
        residuals = self.regression(response, shock).residuals
        x = self.shocks.loc[residuals.index, shock]
        x = x - x.mean()
        return (x * residuals / (1 - 1 / len(x) - x**2 / (x @ x))).abs().idxmax()

    def table(self, bootstrap: NaturalRateBootstrap | None = None) -> pd.DataFrame:
        """Each response's slope on each shock, with and without the most influential event.

        These errors take the regressions on yields as known, as the paper does, so they test
        whether the estimate responds. With the fit's `bootstrap`, `total_error` and `total_p_value`
        also count the surveys' noise, and test whether the expectation itself does.
        """
        rows = {}
        for response in RESPONSES:
            for shock in self.shocks:
                whole = self.regression(response, shock)
                trimmed = self.regression(response, shock, trimmed=True)
                rows[response, shock] = {
                    "events": whole.observations,
                    "slope": whole.coefficients[shock],
                    "standard_error": whole.standard_errors[shock],
                    "p_value": whole.p_values[shock],
                    "most_influential": self.most_influential(response, shock).date(),
                    "slope_without": trimmed.coefficients[shock],
                    "p_value_without": trimmed.p_values[shock],
                }
        table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["response", "shock"])
        if bootstrap is not None:
            table["total_error"] = np.hypot(table["standard_error"], self._survey_errors(bootstrap))
            scores = (table["slope"] / table["total_error"]).abs()
            table["total_p_value"] = 2 * (-scores).map(NormalDist().cdf)
        return table

    def _survey_errors(self, bootstrap: NaturalRateBootstrap) -> list[float]:
        """The standard deviation over the draws of each slope, in the order of `table`."""
        before, after = bootstrap.paths(self.before), bootstrap.paths(self.after)
        centred = (self.shocks - self.shocks.mean()).fillna(0).to_numpy()
        weights = centred / (centred**2).sum(axis=0)
        slopes = [(after[response] - before[response]) @ weights for response in RESPONSES]
        return np.hstack(slopes).std(axis=0, ddof=1).tolist()

    @property
    def largest(self) -> pd.Timestamp:
        """The event at which r* moved most."""
        return self.changes["rstar"].abs().idxmax()

    @property
    def note(self) -> str:
        """A sentence on the events used, and one on the largest move."""
        largest = self.largest
        dropped = f"; {len(self.left_out)} more lack yields" if len(self.left_out) else ""
        return (
            f"{len(self.changes)} events, with windows {self.window}{dropped}. The largest change "
            f"in r* is {100 * self.changes['rstar'][largest]:+.0f} bp, on {largest:%Y-%m-%d}."
        )

    def summary(self) -> Summary:
        """The slopes, in percentage points per unit of shock."""
        return Summary("Event study", {"Slopes, with robust errors": self.table()}, [self.note])


def _minutes(window: str | tuple[float, float]) -> tuple[float, float]:
    minutes = np.array(WINDOWS.get(window, ()) if isinstance(window, str) else window, dtype=float)
    if minutes.shape != (2,) or not (0 <= minutes[0] < 1e4 and 0 < minutes[1] < 1e4):
        raise OptionError(
            f"{window!r} is not a window. Give tight, wide, or the minutes before and after: 10,20."
        )
    return minutes[0], minutes[1]


def _event_times(events: pd.DataFrame, timezone: str) -> pd.DatetimeIndex:
    times = in_zone(events.index, timezone).rename("time")
    if times.has_duplicates:
        raise DataError(f"The event at {times[times.duplicated()][0]} is listed twice. Keep one.")
    return times


def _check_names(shocks: Sequence[str], columns: Sequence[object]) -> None:
    names = [name for name in columns if isinstance(name, str)]
    if not len(shocks) or not set(shocks) <= set(names):
        raise OptionError(
            f"Name the columns that measure the shock with --shock, from: {', '.join(names)}."
        )


def _latest(quotes: pd.DataFrame, times: pd.DatetimeIndex) -> pd.DataFrame:
    """Each column's last quote at or before each time; NaN if it is stale."""
    columns = {}
    for name, column in quotes.items():
        column = column.dropna()
        column = column[~column.index.duplicated(keep="last")]
        columns[name] = column.reindex(times, method="pad", tolerance=_STALE_QUOTE)
    return pd.DataFrame(columns)
