"""Floors from users' files, and Wu and Xia's shadow rate, on which nothing is ever estimated."""

from pathlib import Path
from typing import Any

import pandas as pd

from riskpremia.bonds.published import published_file
from riskpremia.cli.newdata import on_new_yields
from riskpremia.data.parsing.files import File
from riskpremia.data.parsing.table import read_table
from riskpremia.errors import DataError

WU_XIA = "wu_xia_us_shadow_rate.csv"


def read_floor(floor: float | Path | None) -> float | pd.Series | None:
    """`--floor` as a model's `floor`."""
    return _only_series(floor) if isinstance(floor, Path) else floor


def wu_xia(data: File | None) -> pd.Series | None:
    """The published monthly series, if the user has saved it among the data."""
    file = None if data is None else published_file(WU_XIA, data)
    return _only_series(file) if file else None


def on_new_data(fit: Any, inputs: Any, end: str | None, floor: float | Path | None = None) -> Any:
    """The family's `update`: new yields and surveys, and any new dates of the floor."""
    fit = on_new_yields(fit, inputs, end)
    return fit if floor is None else fit.with_floor(read_floor(floor))


def _only_series(file: Path) -> pd.Series:
    table = read_table(file)
    if len(names := [name for name in table.value_columns if table.is_numeric(name)]) != 1:
        raise DataError(
            f"{file.name} has {len(names)} columns of numbers. Give it one of dates, and one of "
            "rates in percent."
        )
    return table.series(names[0])
