"""The options for an event study, and the reading of its files."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from riskpremia.cli.inputs import SurveyInputs
from riskpremia.cli.options import option
from riskpremia.errors import OptionError, arguments_as

if TYPE_CHECKING:
    import pandas as pd

    from riskpremia.data.curve import Curve
    from riskpremia.report.document import Report
    from riskpremia.studies.events.study import EventStudy

_US_SHOCKS = ["ED3", "SP500"]
_MOST_UNNAMED_SHOCKS = 3
_NEEDS = {
    "window": ["events", "quotes"],
    "shock": ["events"],
    "events_sheet": ["events"],
    "quotes": ["events"],
    "quotes_timezone": ["quotes"],
}

_event_option = partial(option, "Events and intraday quotes")

DateRange = tuple[str | None, str | None]  # --start and --end


@dataclass(frozen=True)
class EventInputs(SurveyInputs):
    """Where the yields, the surveys, the events and any intraday quotes come from."""

    events: Annotated[
        Path | None,
        _event_option("Announcement times; without --quotes, yield changes too.", "FILE"),
    ] = None
    events_sheet: Annotated[str | None, _event_option("Its sheet.", "NAME")] = None
    quotes: Annotated[
        Path | None, _event_option("Intraday yields (2Y, 5Y, 10Y) and prices.", "FILE")
    ] = None
    shock: Annotated[
        list[str] | None, _event_option("A measure of the shock. Repeat for several.", "COLUMN")
    ] = None
    window: Annotated[
        list[str] | None,
        _event_option(
            "tight, wide (by default both), or minutes around: 5,30.", "WINDOW", name="--window"
        ),
    ] = None
    timezone: Annotated[
        str, _event_option("The market's, and that of times without an offset.", "ZONE")
    ] = "America/New_York"
    quotes_timezone: Annotated[
        str | None, _event_option("That of the quotes, if it differs.", "ZONE")
    ] = None

    @property
    def paths(self) -> list[Path]:
        return [*super().paths, *filter(None, [self.events, self.quotes])]

    def check_events(self, *exempt: str) -> None:
        """Refuse options that would be ignored, apart from those that a command can use alone."""
        for given, files in _NEEDS.items():
            absent = " and ".join(f"--{name}" for name in files if not getattr(self, name))
            if absent and getattr(self, given) and given not in exempt:
                raise OptionError(f"--{given.replace('_', '-')} needs {absent}. Give that too.")

    def with_event_study(self, report: "Report", period: DateRange) -> "Report":
        """`report` with the study of its fit that --events asks for, if it is given."""
        if not self.events:
            return report
        from riskpremia.studies.events.section import with_events

        return with_events(report, self.event_parts(report.fit, period)["studies"])

    @arguments_as(shocks="shock")
    def event_parts(
        self, fit: Any, period: DateRange, curve: "Curve | None" = None
    ) -> dict[str, Any]:
        """The `studies` of --events and, with --quotes, those `quotes` and their `proxy`.

        Where the events lack a yield that `fit` reads, `curve` shows how it moves with theirs.
        """
        events = self.events and self._read(self.events, self.timezone, self.events_sheet)
        if self.quotes:
            quotes = self._read(self.quotes, self.quotes_timezone or self.timezone)
            return self.from_quotes(fit, within(quotes, period), events)
        changes = [] if events is None else [within(events, period)]
        return {"studies": [self._from_changes(fit, curve, frame) for frame in changes]}

    def _read(self, file: Path, timezone: str, sheet: str | None = None) -> "pd.DataFrame":
        from riskpremia.studies.events.intraday import read_intraday

        return read_intraday(file, timezone=timezone, sheet=sheet, date_order=self.date_order)

    @arguments_as(shocks="shock")
    def from_quotes(
        self, fit: Any, quotes: "pd.DataFrame", events: "pd.DataFrame | None"
    ) -> dict[str, Any]:
        """As `event_parts`, from quotes and events that have been read."""
        from riskpremia.studies.events.proxy import ZeroProxy
        from riskpremia.studies.events.study import WINDOWS, EventStudy

        proxy = ZeroProxy.fit(fit.curve, quotes, timezone=self.timezone)
        studies = [
            EventStudy.from_quotes(
                fit,
                quotes,
                events,
                self._shocks(events, quotes),
                window=numbers(window),
                proxy=proxy,
                timezone=self.timezone,
            )
            for window in (() if events is None else self.window or WINDOWS)
        ]
        return {"studies": studies, "proxy": proxy, "quotes": quotes}

    def _from_changes(
        self, fit: Any, curve: "Curve | None", changes: "pd.DataFrame"
    ) -> "EventStudy":
        from riskpremia.studies.events.proxy import ZeroProxy, quoted_maturities
        from riskpremia.studies.events.study import EventStudy

        given, proxy = set(quoted_maturities(changes)), None
        needed = set(fit.yield_responses().curve.maturities)
        if curve and not needed <= given and (shared := given & set(curve.maturities)):
            proxy = ZeroProxy.fit(fit.curve, curve.select(shared).yields, timezone="UTC")
        shocks = self._shocks(changes)
        return EventStudy.from_changes(fit, changes, shocks, proxy=proxy, timezone=self.timezone)

    def _shocks(self, *frames: "pd.DataFrame") -> list[str]:
        """Those named, or the US database's usual two, or the few columns that are no yields."""
        from riskpremia.studies.events.intraday import other_columns

        found = list(dict.fromkeys(name for frame in frames for name in other_columns(frame)))
        if self.shock or set(_US_SHOCKS) <= set(found):
            return list(dict.fromkeys(self.shock or _US_SHOCKS))
        return found if len(found) <= _MOST_UNNAMED_SHOCKS else []


def numbers(text: str) -> Any:
    """An option that is a name or a list of numbers, as the one or the other."""
    try:
        return tuple(float(part) for part in text.split(","))
    except ValueError:
        return text


def within(frame: "pd.DataFrame", period: DateRange) -> "pd.DataFrame":
    """The rows between --start and --end."""
    from riskpremia.data.dates import span

    first, last = span(*period)
    times = frame.index.tz_localize(None)
    return frame[(times >= first) & (times <= last)]
