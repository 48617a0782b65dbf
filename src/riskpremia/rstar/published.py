"""Other people's estimates of r*, to chart beside ours."""

import pandas as pd

from riskpremia.data.parsing.grid import File
from riskpremia.data.parsing.series import read_series
from riskpremia.data.parsing.table import read_tables

NEW_YORK_FED = (
    "Laubach_Williams_current_estimates.xlsx",
    "Holston_Laubach_Williams_current_estimates.xlsx",
)
_COLUMNS = {
    "Laubach-Williams": "Two-Sided Estimates rstar",
    "Holston-Laubach-Williams": "Natural Rate (r*) US",
}


def read_natural_rates(path: File) -> pd.DataFrame:
    """The US r* from either of the New York Fed's workbooks, or each dated series of any file."""
    for table in read_tables(path):
        for label, column in _COLUMNS.items():
            if table.find(column):
                return table.series(column).to_frame(label)
    return read_series(path)
