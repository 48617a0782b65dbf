"""Other people's estimates of r*, to chart beside ours."""

from pathlib import Path

import pandas as pd

from riskpremia.data.parsing.series import read_series
from riskpremia.data.parsing.table import read_tables

NEW_YORK_FED = (
    "Laubach_Williams_current_estimates.xlsx",
    "Holston_Laubach_Williams_current_estimates.xlsx",
)
_SOURCE = "Federal Reserve Bank of New York"
_COLUMNS = {
    "Laubach-Williams": ("Two-Sided Estimates rstar", "two-sided"),
    "Holston-Laubach-Williams": ("Natural Rate (r*) US", "one-sided"),
}


def read_natural_rates(*paths: Path) -> pd.DataFrame:
    """The US r* from the New York Fed's workbooks, and each dated series of any other file.

    `attrs` holds each column's source, and whether it is two-sided.
    """
    columns: dict[str, pd.Series] = {}
    about: dict[str, tuple[str, str]] = {}
    for path in paths:
        official = {
            label: (table.series(column), (f"{_SOURCE}, {path.name}", sides))
            for table in read_tables(path)
            for label, (column, sides) in _COLUMNS.items()
            if table.find(column)
        }
        found = official or {
            n: (s, (path.name, "not stated")) for n, s in read_series(path).items()
        }
        for label in [label for label in found if label not in columns]:
            columns[label], about[label] = found[label]
    estimates = pd.concat(columns, axis=1, sort=True)
    estimates.attrs = about
    return estimates


def latest_published(estimates: pd.DataFrame, end: pd.Timestamp) -> pd.DataFrame:
    """Each series' last value up to `end`: `rstar`, its `date`, `source` and `sidedness`."""
    rows = {}
    for label, column in estimates.items():
        if len(known := column.loc[:end].dropna()):
            about = estimates.attrs.get(label, ("", "not stated"))
            rows[label] = (known.iloc[-1], known.index[-1].date(), *about)
    return pd.DataFrame.from_dict(rows, "index", columns=["rstar", "date", "source", "sidedness"])
