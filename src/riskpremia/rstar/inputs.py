"""What `riskpremia rstar` reads beside yields and surveys: other estimates, and US events."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from riskpremia.cli.events import DateRange, EventInputs
from riskpremia.cli.options import data_option
from riskpremia.errors import DataError, EstimationError

if TYPE_CHECKING:
    import pandas as pd

    from riskpremia.data.curve import Curve


@dataclass(frozen=True)
class RstarInputs(EventInputs):
    """Where all the data of `riskpremia rstar` come from."""

    published: Annotated[
        list[Path] | None,
        data_option(
            "Other estimates of r* to chart, or a folder with the New York Fed's workbooks.", "FILE"
        ),
    ] = None

    @property
    def paths(self) -> list[Path]:
        return [*super().paths, *(self.published or ())]

    def check(self, sample: bool) -> None:
        """Refuse options that would be ignored. The sample and US data bring their own events."""
        if sample:
            self.refuse_with_sample()
        brought = ["shock", "events_sheet"] if not self.files and not self.quotes else []
        self.check_events("quotes", *brought, *["window"] * sample)

    def other_estimates(self, omissions: list[str]) -> "pd.DataFrame | None":
        """Those of `--published`, or beside official US data the New York Fed's, if at hand."""
        from riskpremia.bonds.published import published_file
        from riskpremia.data.sources import us
        from riskpremia.rstar.published import NEW_YORK_FED, read_natural_rates

        files: list[Path] = []
        for given in self.published or ():
            files += [us.path(name, given) for name in NEW_YORK_FED] if given.is_dir() else [given]
        for name in () if self.published or not self.is_official_us else NEW_YORK_FED:
            if file := published_file(name, self.data):
                files.append(file)
            else:
                omissions.append(f"{name} was not at hand. To chart it, give it to --published.")
        return read_natural_rates(*files) if files else None

    def events_or_us(
        self, fit: Any, period: DateRange, curve: "Curve", omissions: list[str]
    ) -> dict[str, Any]:
        """The `event_parts` asked for, or beside official US data the FOMC's, if at hand."""
        from riskpremia.data.sources import us

        if self.events or self.quotes or not self.is_official_us:
            return self.event_parts(fit, period, curve)
        try:
            fomc = replace(self, events=us.path("USMPD.xlsx", self.data))
            return fomc.event_parts(fit, period, curve)
        except (DataError, EstimationError) as error:
            omissions.append(f"There is no event study. {error}")
            return {}
