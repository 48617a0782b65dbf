"""Real consumption per head, by calendar year."""

import warnings

import numpy as np
import pandas as pd

from riskpremia.data.dates import DateOrder, When, span
from riskpremia.data.frequency import STEP, infer_frequency, periods
from riskpremia.data.parsing.files import File
from riskpremia.data.parsing.table import TextTable, listing, read_table
from riskpremia.data.sources import us
from riskpremia.disasters.outliers import suspect_moves
from riskpremia.errors import DataError

_MOST_GROWTH = 0.7  # in logs: a halving or a doubling within a year


def read_consumption(
    path: File,
    *,
    column: str | None = None,
    population: str | None = None,
    sheet: str | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
    start: When = None,
    end: When = None,
    keep_outliers: bool = False,
) -> pd.Series:
    """Levels of real consumption by year, from an annual, quarterly or monthly file.

    Parameters
    ----------
    path
        A CSV file or a workbook.
    column
        The column of consumption, if the file has several.
    population
        A column to divide by, for consumption per head.
    sheet, date_column, date_order
        As in `read_curve`.
    start, end
        The first and the last year to use. Values outside them are not checked.
    keep_outliers
        Whether to accept a large move amid ordinary growth, which is otherwise refused as a
        mistyped value or a change of base.
    """
    table = read_table(path, sheet=sheet, date_column=date_column, date_order=date_order)
    heads = None if population is None else table.column(population)
    names = {"Consumption": column or _only_column(table, heads), "Population": heads}
    series = {subject: table.series(name) for subject, name in names.items() if name}
    try:
        levels = [_screened(between(s, start, end), k, keep_outliers) for k, s in series.items()]
        return per_head(*levels) if heads else levels[0]
    except DataError as error:
        raise DataError(f"{table.name}: {error}") from None


def us_consumption(data: File | None = None) -> pd.Series:
    """US real consumption per head since 1929, in chained dollars, from the BEA through FRED.

    Parameters
    ----------
    data
        A folder with PCECCA.csv and B230RC0A052NBEA.csv. By default they are downloaded.
    """
    billions, thousands = us.series("PCECCA", data), us.series("B230RC0A052NBEA", data)
    return (1e6 * per_head(billions, thousands)).rename("US real consumption per head")


def between(levels: pd.Series, start: When, end: When) -> pd.Series:
    """The years of `levels` from that of `start` to that of `end`."""
    first, last = span(start, end)
    years = levels.index.year if isinstance(levels.index, pd.DatetimeIndex) else levels.index
    return levels[((start is None) | (years >= first.year)) & (years <= last.year)]


def per_head(consumption: pd.Series, population: pd.Series) -> pd.Series:
    """Consumption over population, in the years that both cover."""
    ratio = annual_levels(consumption) / annual_levels(population, "Population")
    return annual_levels(ratio.rename(f"{consumption.name} per head"))


def annual_levels(series: pd.Series, subject: str = "Consumption") -> pd.Series:
    """A series indexed by year or date, as averages over whole and consecutive years."""
    if not isinstance(series, pd.Series) or not pd.api.types.is_numeric_dtype(series):
        raise DataError(f"{subject} must be a pandas Series of numbers. Select one column.")
    known = series.dropna().astype(float).sort_index()
    if (wrong := ~(np.isfinite(known) & (known > 0))).any():
        raise DataError(
            f"{subject} is {known[wrong].iloc[0]:g} at {str(wrong.idxmax())[:10]}. "
            "Give levels, which are positive, not growth rates."
        )
    levels = _by_year(known, subject).rename_axis("year")
    if len(levels) < 2:
        raise DataError(f"{subject} covers {len(levels)} whole years. Growth needs at least 2.")
    if (gaps := np.diff(levels.index) > 1).any():
        raise DataError(
            f"{subject} is missing or incomplete in {levels.index[gaps.argmax()] + 1}. "
            "Beliefs need every year: fill it in, or keep the years on one side of it."
        )
    if (jumps := np.log(levels).diff().abs() > _MOST_GROWTH).any():
        year = jumps.idxmax()
        raise DataError(
            f"{subject} goes from {levels[year - 1]:g} to {levels[year]:g} in {year}. "
            "Give levels in one unit throughout, not growth rates."
        )
    return levels


def _screened(series: pd.Series, subject: str, keep_outliers: bool) -> pd.Series:
    """`annual_levels` of a file's column, judged before averaging can dilute an error."""
    levels, known = annual_levels(series, subject), series.dropna().sort_index()
    dates = pd.DatetimeIndex(known.index)
    per_year = round(1 / STEP[infer_frequency(dates)])
    known.index = dates.to_period({1: "Y", 4: "Q"}.get(per_year, "M"))
    for outlier in () if keep_outliers else suspect_moves(known, per_year):
        if outlier.refused:
            raise DataError(
                f"{subject} {outlier.description}, amid ordinary growth, as after a typing error "
                "or a change of base. Correct it, or use one side of it with `start` or `end`. If "
                "it is real, set `keep_outliers`."
            )
        if per_year > 1 or subject == "Population":  # a report names the others
            warnings.warn(f"{subject} {outlier.description}. Check that it is real.", stacklevel=3)
    return levels


def _by_year(series: pd.Series, subject: str) -> pd.Series:
    index = series.index
    if index.has_duplicates:
        repeated = str(index[index.duplicated()][0])[:10]
        raise DataError(f"{subject} has two values for {repeated}. Keep one of them.")
    if pd.api.types.is_integer_dtype(index) or index.empty:
        return series
    if not isinstance(index, pd.DatetimeIndex | pd.PeriodIndex):
        raise DataError(f"{subject} is not indexed by whole years or by dates. Set such an index.")
    dates = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index.tz_localize(None)
    frequency = infer_frequency(dates) if len(dates) > 1 else "annual"
    if STEP[frequency] < STEP["monthly"] or not np.diff(periods(dates, frequency)).all():
        raise DataError(f"{subject} is not annual, quarterly or monthly. Give one of those.")
    years = series.groupby(dates.year.astype(int))
    return years.mean()[years.size() == round(1 / STEP[frequency])]


def _only_column(table: TextTable, population: str | None) -> str:
    numeric = [n for n in table.value_columns if n != population and table.is_numeric(n)]
    if not numeric:
        raise DataError(f"{table.name} has no column of numbers. Add one of consumption.")
    if len(numeric) > 1:
        raise DataError(
            f"{table.name} has several columns of numbers. "
            f"Name the one for consumption with `column`: {listing(numeric)}."
        )
    return numeric[0]
