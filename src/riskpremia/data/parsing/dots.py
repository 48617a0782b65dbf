"""The FOMC's dot plot: how many participants project each policy rate, by year."""

import re

import numpy as np
import pandas as pd

from riskpremia.data.dates import YEAR
from riskpremia.data.frequency import years_between
from riskpremia.data.parsing.table import TextTable
from riskpremia.data.source import Source
from riskpremia.errors import CellError

SOURCE = Source(
    "Summary of Economic Projections, Federal Open Market Committee",
    compounding="as quoted",
    notes=("Medians of the dots. The longer run is taken as the average 5 to 10 years ahead.",),
    market="United States",
)

_LONGER_RUN = (5.0, 10.0)
_TARGET = re.compile(rf"(?i){YEAR}|long(er)?[-_ ]?(run|term)")
_RATE = re.compile(r"(?i)mid[-_ ]?point|target|rate")


def is_dot_plot(table: TextTable) -> bool:
    """Whether a table has a column of rates, and beside it only years and the longer run."""
    others = [name for name in table.value_columns if not _TARGET.fullmatch(name)]
    if len(others) == len(table.value_columns):
        return False
    others = [name for name in others if not name.startswith("column ") and table.is_numeric(name)]
    return len(others) == 1 and bool(_RATE.search(others[0]))


def dot_rows(table: TextTable) -> pd.DataFrame:
    """Survey rows: each meeting's median for the end of each year, and for the longer run."""
    rate_column = next(filter(table.is_numeric, filter(_RATE.search, table.value_columns)))
    rates, days, frames = table.numbers(rate_column, thousands=False), table.dates(), []
    for name in filter(_TARGET.fullmatch, table.value_columns):
        counts = np.nan_to_num(table.numbers(name))
        if (wrong := (counts % 1 != 0) | (counts < 0) | (counts > 99)).any():
            with table.naming_cells(name):
                raise CellError(int(wrong.argmax()), "is no count of participants. Correct it.")
        if (wrong := (counts > 0) & np.isnan(rates)).any():
            with table.naming_cells(rate_column):
                raise CellError(int(wrong.argmax()), "gives no rate for its dots. Fill it in.")
        dots = pd.Series(rates, days).repeat(counts.astype(int))
        median = dots.groupby(level=0).median()
        rows = pd.DataFrame(
            {"date": median.index, "variable": "policy_rate", "value": median.array}
        )
        if name.isdigit():
            ahead = years_between(median.index, pd.DatetimeIndex([f"{name}-12-31"]))
            series = [f"dots year {int(name) - year:+d}" for year in median.index.year]
            frames.append(rows.assign(start=ahead, end=ahead, series=series)[ahead >= 0])
        else:
            start, end = _LONGER_RUN
            frames.append(rows.assign(start=start, end=end, series="dots longer run"))
    return pd.concat(frames, ignore_index=True)
