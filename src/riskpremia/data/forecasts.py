"""Survey forecasts as given, a row each: their checks, and conversion to continuous percent."""

import numpy as np
import pandas as pd

from riskpremia.data.checks import check_forecast_units
from riskpremia.data.choices import Compounding, Units, check_choice
from riskpremia.data.conventions import PERCENT_PER_UNIT, to_continuous
from riskpremia.data.outliers import HIGHEST, LOWEST
from riskpremia.data.screening import Screening
from riskpremia.errors import DataError

COLUMNS = {
    "date": "datetime64[us]",
    "variable": "str",
    "start": "float64",
    "end": "float64",
    "value": "float64",
    "series": "str",
    "maturity": "float64",
}
_LONGEST = 50.0  # years


def checked_forecasts(
    rows: pd.DataFrame,
    units: str | None,
    compounding: str | None,
    screening: Screening,
    name: str,
    column: str = "value",
) -> pd.DataFrame:
    """`rows`, indexed by row number in the file `name`, checked and converted.

    Rows without a value come back unchecked: in an update they remove stored forecasts.
    """
    check_choice("`units`", units, Units)
    check_choice("`compounding`", compounding, Compounding)
    rows, empty = rows.dropna(subset="value"), rows[rows["value"].isna()]
    if (instant := rows["variable"].eq("inflation") & rows["start"].eq(rows["end"])).any():
        raise DataError(
            f"{name}, row {instant.idxmax()}, column 'variable': inflation needs a window. Write "
            "0-10y for the average over ten years, 9y-10y for the tenth year, or a period."
        )
    rows = rows.drop_duplicates()
    _check_distinct(rows, name)
    rows["value"] *= PERCENT_PER_UNIT[units or "percent"]
    rows["place"] = [f"{name}, row {row}, column {column!r}" for row in rows.index]
    check_forecast_units(rows[screening.rows(pd.DatetimeIndex(rows["date"]))], units, name)
    if compounding is not None:
        convert = rows["variable"].eq("short_rate") | (compounding != "discount")
        convert &= rows["value"].between(LOWEST, HIGHEST)  # no others survive the screen
        rows.loc[convert, "value"] = to_continuous(rows["value"][convert].to_numpy(), compounding)
    return pd.concat([rows, empty])


def with_maturity(rows: pd.DataFrame) -> pd.DataFrame:
    """`rows` with the maturity of each forecast's rate, which only a "yield" has to state."""
    usual = 0.25 * (rows["variable"] == "short_rate")
    return rows.assign(
        maturity=np.where(rows["variable"] == "yield", rows.get("maturity", np.nan), usual)
    )


def window_faults(start: pd.Series, end: pd.Series) -> dict[str, pd.Series]:
    """What can be wrong with a forecast's window, and the rows of which it is true."""
    return {
        "gives no horizon or period. Write one, such as 1y, 5y-10y or 2026Q2.": end.isna(),
        "is over before the survey's date. Keep only forecasts.": (end < 0)
        | (start < 0) & (end == 0),
        "ends before it starts. Correct it.": start > end,
        f"is more than {_LONGEST:g} years ahead. Write its unit, as in 120m.": end > _LONGEST,
    }


def _check_distinct(rows: pd.DataFrame, name: str) -> None:
    question = ["date", "series", "variable", "start", "end"]
    if (repeats := rows[rows.duplicated(question, keep=False)]).size:
        first, second = repeats.sort_values(question, kind="stable").index[:2]
        raise DataError(
            f"{name}, rows {first} and {second}: two different answers to the same question on "
            "the same date. Keep one. Or say in a column 'variable' what each forecasts, and in a "
            "column 'series' which survey it is from."
        )
    if (
        mixed := with_maturity(rows)
        .groupby("series")[["variable", "maturity"]]
        .nunique()
        .max(axis=1)
        > 1
    ).any():
        raise DataError(
            f"{name}: series '{mixed.idxmax()}' has forecasts of different things. "
            "Give each its own name."
        )
