"""The Philadelphia Fed's Survey of Professional Forecasters: what each column asks, and when."""

import re

import numpy as np
import pandas as pd

from riskpremia.data.conventions import to_continuous
from riskpremia.data.dates import parse_dates
from riskpremia.data.frequency import years_between
from riskpremia.data.parsing.files import File, Located, read_bytes
from riskpremia.data.parsing.table import TextTable
from riskpremia.data.source import Source
from riskpremia.errors import CellError, DataError

SOURCE = Source(
    "Survey of Professional Forecasters, Federal Reserve Bank of Philadelphia",
    compounding="discount basis (bills), annual (inflation)",
    notes=("A round with no listed release day is dated at the end of its middle month.",),
    market="United States",
)
RELEASE_DATES = "spf-release-dates.txt"
DEFAULT_SERIES = ("TBILL4", "TBILL6", "BILL10")

# Series 2 is the survey's own quarter (1 is already past); series A is its own year.
_QUARTERS = {f"{name}{n}": n - 2 for name in ("TBILL", "CPI") for n in range(2, 7)}
_YEARS = {f"TBILL{letter}": (n, n) for n, letter in enumerate("ABCD")}
_YEARS |= {f"CPI{letter}": (n, n) for n, letter in enumerate("ABC")}
_YEARS |= {"CPI10": (0, 9), "BILL10": (0, 9)}
SERIES = (*_QUARTERS, *_YEARS)

_RELEASE = re.compile(r"(?m)^\s*(\d{4})?\s*Q([1-4])\s+[\d/]+\**\s+([\d/]+)")


def is_spf(table: TextTable) -> bool:
    """Whether a table has the survey's layout and one of its bill or CPI series."""
    return bool(table.find("YEAR") and table.find("QUARTER") and table.find(*SERIES))


def read_release_dates(path: File | Located) -> pd.Series:
    """The day on which each round was published, by quarter."""
    listed = _RELEASE.findall(read_bytes(path).decode(errors="replace"))
    rounds = pd.DataFrame(listed, columns=["year", "quarter", "day"], dtype="str")
    years = rounds["year"].replace("", None).ffill()
    try:
        days = parse_dates(rounds["day"], "mdy").days
    except CellError:
        days = None
    if days is None or days.empty or years.hasnans:
        raise DataError(f"{RELEASE_DATES} does not list release dates. Download it again.")
    quarters = pd.PeriodIndex(years + "Q" + rounds["quarter"], freq="Q")
    return pd.Series(days, quarters)[~quarters.duplicated()]


def spf_rows(table: TextTable, releases: pd.Series | None) -> pd.DataFrame:
    """Survey rows from every bill and CPI column of one sheet."""
    frames = []
    for name in filter(table.find, SERIES):
        values = table.series(name)
        rounds = values.index.to_period("Q")
        dates = (rounds.asfreq("M", "start") + 1).end_time.normalize()
        if releases is not None:
            listed = pd.DatetimeIndex(releases.reindex(rounds))
            dates = listed.where(listed.notna(), dates)
        start, end = _window(name, rounds, dates)
        bills = "BILL" in name
        columns = {
            "date": dates,
            "variable": "short_rate" if bills else "inflation",
            "start": start,
            "end": end,
            "value": to_continuous(values.to_numpy(), "discount" if bills else "annual"),
            "series": name,
        }
        # The round of 1990Q2 came out with the next one, when its own quarter was over.
        rows = pd.DataFrame(columns)[end > 0]
        frames.append(rows.drop_duplicates(["date", "start"], keep="last"))
    return pd.concat(frames, ignore_index=True)


def _window(
    name: str, rounds: pd.PeriodIndex, dates: pd.DatetimeIndex
) -> tuple[np.ndarray, np.ndarray]:
    if name in _QUARTERS:
        first = last = rounds + _QUARTERS[name]
    else:
        first, last = (rounds.asfreq("Y") + ahead for ahead in _YEARS[name])
    return years_between(dates, first.start_time), years_between(dates, (last + 1).start_time)
