"""What `riskpremia rstar` reads beside yields and surveys: events, quotes and other estimates."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from riskpremia.cli.inputs import SurveyInputs
from riskpremia.cli.options import DATA
from riskpremia.errors import DataError, EstimationError, OptionError

if TYPE_CHECKING:
    import pandas as pd

    from riskpremia.data.curve import Curve
    from riskpremia.rstar.events import EventStudy
    from riskpremia.rstar.fit import NaturalRateFit
    from riskpremia.rstar.sample import NaturalRateSample

_US_EVENTS, _US_SHOCKS = "USMPD.xlsx", ["ED3", "SP500"]
_MOST_UNNAMED_SHOCKS = 3


def _event(name: str, metavar: str, text: str) -> Any:
    return Option(name, metavar=metavar, help=text, rich_help_panel="Events and intraday quotes")


@dataclass(frozen=True)
class RstarInputs(SurveyInputs):
    """Where all the data of `riskpremia rstar` come from."""

    published: Annotated[
        list[Path] | None,
        Option(
            metavar="FILE",
            help="Other estimates of r* to chart, or a folder with the New York Fed's workbooks.",
            rich_help_panel=DATA,
        ),
    ] = None
    events: Annotated[
        Path | None,
        _event("--events", "FILE", "Announcement times; without --quotes, yield changes too."),
    ] = None
    events_sheet: Annotated[str | None, _event("--events-sheet", "NAME", "Its sheet.")] = None
    quotes: Annotated[
        Path | None, _event("--quotes", "FILE", "Intraday yields (2Y, 5Y, 10Y) and prices.")
    ] = None
    shock: Annotated[
        list[str] | None, _event("--shock", "COLUMN", "A measure of the shock. Repeat for several.")
    ] = None
    window: Annotated[
        list[str] | None,
        _event("--window", "WINDOW", "tight, wide (by default both), or minutes around: 5,30."),
    ] = None
    timezone: Annotated[
        str, _event("--timezone", "ZONE", "The market's, and that of times without an offset.")
    ] = "America/New_York"
    quotes_timezone: Annotated[
        str | None, _event("--quotes-timezone", "ZONE", "That of the quotes, if it differs.")
    ] = None

    @property
    def paths(self) -> list[Path]:
        others = [self.events, self.quotes, *(self.published or ())]
        return [*super().paths, *filter(None, others)]

    def check(self, sample: bool) -> None:
        """Refuse options that would be ignored."""
        if sample:
            self.refuse_with_sample()
        elif self.window and not (self.quotes and self.events):
            raise OptionError("--window measures --events in intraday --quotes. Give both files.")
        elif (self.shock or self.events_sheet) and not self.events and (self.files or self.quotes):
            raise OptionError("--shock and --events-sheet are for --events. Give that file too.")
        if self.quotes_timezone and not self.quotes:
            raise OptionError("--quotes-timezone is that of --quotes. Give that file too.")

    def other_estimates(self, omissions: list[str]) -> "pd.DataFrame | None":
        """Those of `--published`, or beside official US data the New York Fed's, if at hand."""
        import pandas as pd

        from riskpremia.bonds.published import yardstick
        from riskpremia.data.sources import us
        from riskpremia.rstar.data.published import NEW_YORK_FED, read_natural_rates

        frames: list[pd.DataFrame] = []
        for given in self.published or ():
            files = [us.path(name, given) for name in NEW_YORK_FED] if given.is_dir() else [given]
            frames += map(read_natural_rates, files)
        for name in () if self.published or self.files else NEW_YORK_FED:
            if file := yardstick(name, self.data):
                frames.append(read_natural_rates(file))
            else:
                omissions.append(f"{name} was not at hand. To chart it, give it to --published.")
        if not frames:
            return None
        estimates = pd.concat(frames, axis=1, sort=True)
        return estimates.loc[:, ~estimates.columns.duplicated()]

    def event_parts(
        self,
        fit: "NaturalRateFit",
        curve: "Curve",
        sample: "NaturalRateSample | None",
        period: tuple[str | None, str | None],
        omissions: list[str],
    ) -> dict[str, Any]:
        """The report's `studies` and `intraday`. Events that no one asked for may be omitted."""
        from riskpremia.data.sources import us

        try:
            if sample:
                return self._from_quotes(
                    fit, *(_cut(f, period) for f in (sample.quotes, sample.events))
                )
            if self.quotes:
                quotes = self._read(self.quotes, self.quotes_timezone or self.timezone)
                events = self.events and self._read(self.events, self.timezone, self.events_sheet)
                return self._from_quotes(fit, _cut(quotes, period), events)
            if self.events or not self.files:
                file = self.events or us.path(_US_EVENTS, self.data)
                changes = _cut(self._read(file, self.timezone, self.events_sheet), period)
                return {"studies": [self._from_changes(fit, curve, changes)]}
        except (DataError, EstimationError) as error:
            if self.events or self.quotes:
                raise
            omissions.append(f"There is no event study. {error}")
        return {}

    def _read(self, file: Path, timezone: str, sheet: str | None = None) -> "pd.DataFrame":
        from riskpremia.rstar.data.intraday import read_intraday

        return read_intraday(file, timezone=timezone, sheet=sheet, date_order=self.date_order)

    def _from_quotes(
        self, fit: "NaturalRateFit", quotes: "pd.DataFrame", events: "pd.DataFrame | None"
    ) -> dict[str, Any]:
        from riskpremia.rstar.events import WINDOWS, EventStudy
        from riskpremia.rstar.proxy import ZeroProxy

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
        self, fit: "NaturalRateFit", curve: "Curve", changes: "pd.DataFrame"
    ) -> "EventStudy":
        """Where the file lacks a regressor, the curve shows how it moves with those given."""
        from riskpremia.rstar.events import EventStudy
        from riskpremia.rstar.proxy import ZeroProxy, quoted_maturities

        given, proxy = set(quoted_maturities(changes)), None
        if not set(fit.model.maturities) <= given and (shared := given & set(curve.maturities)):
            proxy = ZeroProxy.fit(fit.curve, curve.select(shared).yields, timezone="UTC")
        shocks = self._shocks(changes)
        return EventStudy.from_changes(fit, changes, shocks, proxy=proxy, timezone=self.timezone)

    def _shocks(self, *frames: "pd.DataFrame") -> list[str]:
        """Those named, or the US database's usual two, or the few columns that are no yields."""
        from riskpremia.rstar.data.intraday import other_columns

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


def _cut(frame: "pd.DataFrame", period: tuple[str | None, str | None]) -> "pd.DataFrame":
    from riskpremia.data.dates import span

    first, last = span(*period)
    times = frame.index.tz_localize(None)
    return frame[(times >= first) & (times <= last)]
