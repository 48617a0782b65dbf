"""Do announcements move a model's series? Aronovich and Meldrum's (2021) equation 7."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, Self

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.errors import DataError, EstimationError, OptionError
from riskpremia.estimation.regression import Regression, regress
from riskpremia.results import Summarized, Summary
from riskpremia.studies.events.proxy import ZeroProxy, quoted_maturities
from riskpremia.studies.events.responses import (
    Evaluation,
    Responses,
    Responsive,
    eves,
    latest_yields,
)
from riskpremia.studies.events.shocks import PERCENT, POINTS, meaning
from riskpremia.studies.events.times import NEW_YORK, in_zone

WINDOWS = {"tight": (10, 20), "wide": (15, 45)}
"""Minutes before and after the announcement (Gürkaynak, Sack and Swanson 2005)."""

_FEWEST_EVENTS = 8
_SHAPES = 3  # yields that it takes to tell the level, slope and curvature of a move apart
_LARGEST_CHANGE = 2.0  # percentage points of yield in one window
_SMALLEST_CHANGE = 0.005  # that the largest must reach
_HIGHEST_RATE = 30.0
_STALE_QUOTE = pd.Timedelta(minutes=10)


@dataclass(frozen=True, eq=False, repr=False)
class EventStudy(Summarized):
    """Changes in a model's series around announcements, regressed on shocks.

    Build one with `from_quotes` or `from_changes`.

    Attributes
    ----------
    changes
        The change in each series over each event's window, in percentage points.
    shocks
        A column for each measure of the shock, in its own units.
    before, after
        The zero-coupon yields at the edges of each window.
    window
        What the changes span, in words.
    left_out
        The events without the yields that they need.
    responses
        The fit's series as a function of yields.
    units
        Those of each shock; empty where they are the file's own, and not known.
    largest_day
        From intraday quotes, the main series for three hours on each side of the `largest` event.
    """

    changes: pd.DataFrame
    shocks: pd.DataFrame
    before: pd.DataFrame
    after: pd.DataFrame
    window: str
    left_out: pd.DatetimeIndex
    responses: Responses
    units: Mapping[str, str]
    largest_day: pd.Series | None = None

    @classmethod
    def from_quotes(
        cls,
        fit: Responsive,
        quotes: pd.DataFrame,
        events: pd.DataFrame,
        shocks: Sequence[str],
        *,
        window: str | tuple[float, float] = "tight",
        proxy: ZeroProxy | None = None,
        timezone: str = NEW_YORK,
        maturity: Any = None,
    ) -> Self:
        """Measure each event's window in intraday quotes.

        Parameters
        ----------
        fit
            The natural rate model, or any bond model.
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
        maturity
            For a bond model, the yield or forward whose parts are studied; by default 10 years.
        """
        before, after = _minutes(window)
        times = _event_times(events, timezone)
        if (times == times.normalize()).all():
            raise DataError("The events have no time of day. Write them as 2009-03-18 14:15.")
        _check_names(shocks, [*quotes.columns, *events.columns])
        responses = fit.yield_responses(maturity)
        proxy = proxy or ZeroProxy.fit(responses.curve, quotes, timezone=timezone)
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
        years = list(responses.curve.maturities)
        first, last = (proxy.zeros(edge)[years] for edge in (first, last))
        study = cls._between(responses, first, last, measured[[*shocks]], words)
        minutes = np.arange(-180, 181, responses.minutes)
        day = _latest(quotes, study.largest + pd.to_timedelta(minutes, unit="min"))
        path = responses.at(proxy.zeros(day)[years])[study.changes.columns[0]]
        path = path.set_axis(pd.Index(minutes / 60, name="hours_after"))
        quoted = {s: PERCENT if s in prices else POINTS for s in shocks if s not in events.columns}
        return replace(study, units={**study.units, **quoted}, largest_day=path.dropna())

    @classmethod
    def from_changes(
        cls,
        fit: Responsive,
        changes: pd.DataFrame,
        shocks: Sequence[str],
        *,
        proxy: ZeroProxy | None = None,
        timezone: str = NEW_YORK,
        maturity: Any = None,
    ) -> Self:
        """Add ready window changes to the last yields before the day of each event.

        Parameters
        ----------
        fit, shocks, timezone, maturity
            As for `from_quotes`.
        changes
            Indexed by event. It has the `shocks`, and the changes in yields, in percentage points,
            under their maturities in years. These stand for changes in zero-coupon yields.
        proxy
            From the maturities of `changes` to those that the model reads. By default the fit's
            curve shows how those that are missing move with the others.
        """
        times = _event_times(changes, timezone)
        _check_names(shocks, changes.columns)
        changes = changes.set_axis(times)
        responses = fit.yield_responses(maturity)
        years = responses.curve.maturities.tolist()
        if proxy is None and not set(years) <= set(given := quoted_maturities(changes)):
            if len(shared := set(given) & set(years)) < _SHAPES:
                raise DataError(
                    f"The events have changes in {len(shared)} of the yields that the model reads. "
                    f"Give {min(len(years), _SHAPES)} or more, or a ZeroProxy from others."
                )
            proxy = ZeroProxy.fit(responses.curve, responses.curve.select(shared).yields)
        moves = (proxy.zero_changes(changes) if proxy else changes)[years].astype(float)
        first = latest_yields(responses.curve, eves(times)).set_axis(times)
        return cls._between(responses, first, first + moves, changes[[*shocks]], "as given")

    @classmethod
    def _between(
        cls,
        responses: Responses,
        first: pd.DataFrame,
        last: pd.DataFrame,
        shocks: pd.DataFrame,
        window: str,
    ) -> Self:
        sizes = (last - first).abs().max(axis=1).dropna()
        if len(sizes) and not _SMALLEST_CHANGE < sizes.max() < _LARGEST_CHANGE:
            raise DataError(
                f"The largest change in a yield is {sizes.max():g}, on {sizes.idxmax():%Y-%m-%d}. "
                "Check it. Changes in yields are in percentage points, not basis points or "
                "decimals, and levels belong in `quotes`."
            )
        names = list(responses.labels)
        changes = (responses.at(last)[names] - responses.at(first)[names]).dropna()
        kept = shocks.loc[changes.index].astype(float)
        if (count := kept.count().min()) < _FEWEST_EVENTS:
            raise EstimationError(
                f"Only {count} of {len(first)} events have both yields and a shock, and a study "
                f"needs {_FEWEST_EVENTS}. Check the time zones, and that the dates overlap."
            )
        edges = first.loc[changes.index], last.loc[changes.index]
        left_out = first.index.difference(changes.index)
        units = {name: meaning(shock)[1] for name, shock in kept.items()}
        return cls(changes, kept, *edges, window, left_out, responses, units)

    def regression(self, response: str, shock: str, *, trimmed: bool = False) -> Regression:
        """One series' changes regressed on one shock, with HC3 errors.

        Parameters
        ----------
        response, shock
            A column of `changes`, and one of `shocks`.
        trimmed
            Leave out the `most_influential` event.
        """
        changes = self.changes[response]
        if trimmed:
            changes = changes.drop(self.most_influential(response, shock))
        return regress(changes, self.shocks[shock], correction="HC3")

    def most_influential(self, response: str, shock: str) -> pd.Timestamp:
        """The event whose omission moves the slope most.

        Parameters
        ----------
        response, shock
            A column of `changes`, and one of `shocks`.
        """
        residuals = self.regression(response, shock).residuals
        x = self.shocks.loc[residuals.index, shock]
        x = x - x.mean()
        return (x * residuals / (1 - 1 / len(x) - x**2 / (x @ x))).abs().idxmax()

    def table(self, bootstrap: Any = None) -> pd.DataFrame:
        """Each response's slope on each shock, with and without the most influential event.

        `standard_error` and `p_value` take the model as known, so they test whether its estimate
        responds. `total_error` and `total_p_value` also count the error in the model, and test
        whether the quantity itself does.

        Parameters
        ----------
        bootstrap
            For r*, the fit's bootstrap, without which there is no total error.
        """
        rows = {}
        for response in self.changes:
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
        if (own := self._model_error(bootstrap)) is not None:
            table["total_error"] = np.hypot(table["standard_error"], own)
            scores = (table["slope"] / table["total_error"]).abs()
            table["total_p_value"] = 2 * (-scores).map(NormalDist().cdf)
        return table

    def _model_error(self, bootstrap: Any) -> Array | None:
        """The standard error that each slope owes to the model."""
        if self.responses.errors:
            return np.linalg.norm(self._slopes(self.responses.errors), axis=0)
        if self.responses.drawn and bootstrap is not None:
            return self._slopes(self.responses.drawn(bootstrap)).std(axis=0, ddof=1)
        return None

    def _slopes(self, at: Evaluation) -> Array:
        """The slopes in the order of `table`, had the series been those of `at`."""
        before, after = at(self.before), at(self.after)
        centred = (self.shocks - self.shocks.mean()).fillna(0).to_numpy()
        weights = centred / (centred**2).sum(axis=0)
        return np.hstack([np.asarray(after[n] - before[n]) @ weights for n in self.changes])

    @property
    def largest(self) -> pd.Timestamp:
        """The event at which the main series moved most."""
        return self.changes.iloc[:, 0].abs().idxmax()

    @property
    def shock_note(self) -> str:
        """A sentence on each shock whose meaning or units are known."""
        sentences = []
        for name, units in self.units.items():
            words = meaning(self.shocks[name])[0] or "the change in that quote"
            sentences += [f"{name} is {words}, in {units}."] if units else []
        return " ".join(sentences)

    @property
    def note(self) -> str:
        """A sentence on the events used, and one on the largest move."""
        largest, subject = self.largest, self.responses.subject
        move = 100 * self.changes.iloc[:, 0][largest]
        dropped = f"; {len(self.left_out)} more lack yields" if len(self.left_out) else ""
        return (
            f"{len(self.changes)} events, with windows {self.window}{dropped}. The largest change "
            f"in {subject} is {move:+.0f} bp, on {largest:%Y-%m-%d}."
        )

    def summary(self) -> Summary:
        """The slopes, in percentage points per unit of shock."""
        return Summary(
            "Event study",
            {"Slopes, with robust errors": self.table()},
            [f"{self.note} {self.shock_note}".strip()],
        )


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
            f"Name the columns that measure the shock in `shocks`, from: {', '.join(names)}."
        )


def _latest(quotes: pd.DataFrame, times: pd.DatetimeIndex) -> pd.DataFrame:
    """Each column's last quote at or before each time; NaN if it is stale."""
    columns = {}
    for name, column in quotes.items():
        column = column.dropna()
        column = column[~column.index.duplicated(keep="last")]
        columns[name] = column.reindex(times, method="pad", tolerance=_STALE_QUOTE)
    return pd.DataFrame(columns)
