"""The survey file: a forecast per row, for a horizon or a calendar period."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.data.dates import ANY_DATE, parse_dates
from riskpremia.data.forecasts import checked_forecasts, window_faults
from riskpremia.data.frequency import years_between
from riskpremia.data.maturities import bare_number, maturity_label, stated_years
from riskpremia.data.parsing.layout import matches, name_key
from riskpremia.data.parsing.table import TextTable, listing
from riskpremia.data.screening import Screening
from riskpremia.errors import CellError, DataError, OptionError

_VARIABLES = {
    "short_rate": r"short ?(term )?rate|(t ?)?bill( rate)?|3 ?m(onth)?( rate| yield| bill)?",
    "policy_rate": r"(policy|bank|cash|repo|deposit|refi(nancing)?) rate"
    r"|fed(eral)? funds( rate)?|mro|selic",
    "inflation": r"(cpi |hicp )?inflation|cpi|hicp|pce",
}
_YIELD = re.compile(r"(yield )?[\d.]+ ?[a-z]*( (government|treasury))?( bond)?( yield| rate)?")
_WINDOW_COLUMNS = (
    "horizon",
    "horizon_years",
    "horizon_quarters",
    "horizon_months",
    "period",
    "period_end",
)
_EXAMPLE = "`columns={'date': 'NAME', 'period': 'NAME', 'value': 'NAME'}`"
_BARE_PER_YEAR = {"horizonyears": 1, "horizonquarters": 4, "horizonmonths": 12, "end": 1}
_RANGE = re.compile(r"\s*(?:[-–]|\bto\b)\s*(?=\d)")
_YEAR_RANGE = r"(\d{4})\s*(?:[-–/]|to)\s*(\d{4})"


def is_survey_table(table: TextTable) -> bool:
    """Whether a table has the survey file's columns."""
    return bool(table.find("variable") and table.find(*_WINDOW_COLUMNS, "start"))


def as_survey_table(
    table: TextTable, columns: Mapping[str, str], variable: str | None
) -> TextTable:
    """Any table under a survey file's column names, given which of its own play each part."""
    if unknown := sorted(
        set(columns)
        - {"date", "value", "variable", "maturity", "series", "start", "end", *_WINDOW_COLUMNS}
    ):
        raise OptionError(
            f"A survey file has no column {listing(unknown)}. Write `columns` like {_EXAMPLE}."
        )
    given = {part: table.text(name) for part, name in columns.items() if part != "date"}
    given |= {"variable": variable} if variable else {}
    replaced = [*given, *(_WINDOW_COLUMNS if set(given) & set(_WINDOW_COLUMNS) else ())]
    others = [name for name in map(table.find, replaced) if name and name != table.date_column]
    cells = table.cells.drop(columns=others).assign(**given)
    return replace(table, cells=cells, headings=pd.DataFrame(columns=cells.columns))


def forecast_rows(
    table: TextTable, units: str | None, compounding: str | None, screening: Screening
) -> pd.DataFrame:
    """The rows of `Surveys` from a survey file, checked and converted."""
    value = table.find("value", "forecast")
    if value is None or not table.find(*_WINDOW_COLUMNS, "start"):
        raise DataError(
            f"{table.name} is no survey file: its columns are {listing(table.columns)}. It needs "
            "date, variable, value, and horizon (such as 1y or 5y-10y) or period (2026Q2, 2027). "
            f"Say which of its columns they are, like {_EXAMPLE}."
        )
    if not table.find("variable"):
        raise DataError(
            f"{table.name} does not say what is forecast. Add a column 'variable', or give "
            "`variable`: short_rate, policy_rate, inflation, or a yield's maturity such as 10y."
        )
    empty = np.isnan(table.numbers(value, thousands=False))
    if empty.all():
        raise DataError(f"{table.name} has no forecasts in its column '{value}'. Check the file.")
    rows = _rows(table.where(~empty), value)
    if empty.any():
        with suppress(DataError):  # a row without a value need not make sense
            rows = pd.concat([rows, _rows(table.where(empty), value)])
    return checked_forecasts(rows, units, compounding, screening, table.name, value)


def _rows(table: TextTable, value: str) -> pd.DataFrame:
    rows = _windows(table).assign(date=table.dates()).join(_variables(table))
    rows["series"] = rows.pop("subject") + " " + rows["series"]
    if column := table.find("series"):
        named = table.text(column).to_numpy()
        rows["series"] = np.where(named != "", named, rows["series"])
    rows["value"] = table.numbers(value, thousands=False)
    return rows.set_axis(table.cells.index)


def _variables(table: TextTable) -> pd.DataFrame:
    """Each row's variable, a yield's maturity, and the two in words."""
    written = table.text("variable").str.lower().str.replace(r"[-_\s]+", " ", regex=True)
    if table.find("maturity"):
        written = written.mask(written == "yield", table.text("maturity"))
    codes, texts = pd.factorize(written)
    found = []
    for code, text in enumerate(texts):
        known = next((name for name, words in _VARIABLES.items() if re.fullmatch(words, text)), "")
        years = 0.0 if known else stated_years(text) or bare_number(text)
        if years is None or years > 50 or not (known or _YIELD.fullmatch(text)):
            with table.naming_cells("variable"):
                raise CellError(
                    int((codes == code).argmax()),
                    "is no known variable. Write short_rate, policy_rate, inflation, or a "
                    "yield's maturity such as 10y.",
                )
        known = known or ("short_rate" if years == 0.25 else "")
        found.append((known or "yield", years, known or f"{maturity_label(years)} yield"))
    return (
        pd.DataFrame(found, columns=["variable", "maturity", "subject"])
        .take(codes)
        .reset_index(drop=True)
    )


def _windows(table: TextTable) -> pd.DataFrame:
    """Each row's start and end, in years after its date, and a name for rows that ask alike."""
    windows = pd.DataFrame({"start": np.nan, "end": np.nan, "series": ""}, range(len(table.cells)))
    column = table.date_column
    if table.find("start") and table.find("end"):
        column = table.column("end")
        _fill_horizons(windows, table, table.text("start") + " to " + table.text("end"), column)
    for name in _WINDOW_COLUMNS:
        if (found := table.find(name)) and found != table.date_column:
            column, cells = found, table.text(found)
            calendar = matches(cells, f"{ANY_DATE}|{_YEAR_RANGE}")
            if "period" in name:  # a number without a unit is no horizon here
                calendar |= matches(cells, "[^a-z]+")
            _fill_horizons(windows, table, cells.where(~calendar, ""), column)
            if calendar.any():
                _fill_periods(windows, table, calendar, column)
    for problem, wrong in window_faults(windows["start"], windows["end"]).items():
        if wrong.any():
            with table.naming_cells(column):
                raise CellError(int(wrong.argmax()), problem)
    return windows


def _fill_horizons(windows: pd.DataFrame, table: TextTable, cells: pd.Series, column: str) -> None:
    """From 1y (a point), 5y-10y or 5-10y (a window), or numbers whose unit is known."""
    codes, texts = pd.factorize(cells)
    edges = [_edges(text) if text not in ("", " to ") else [(np.nan, True)] * 2 for text in texts]
    bare = [edge for pair in edges for edge, stated in pair if not stated]
    per_year = _BARE_PER_YEAR.get(name_key(column), 1 if any(edge % 1 for edge in bare) else None)
    with table.naming_cells(column):
        for row, pair in zip(np.unique(codes, return_index=True)[1].tolist(), edges, strict=True):
            if not pair:
                raise CellError(
                    row, "is no clear horizon. Write 2y for a point, 0-10y for an average."
                )
            if per_year is None and any(edge and not stated for edge, stated in pair):
                raise CellError(row, "could be months, quarters or years. Write it like 6m or 2y.")
    years = np.array([[e if stated else e / (per_year or 1) for e, stated in p] for p in edges])
    names = np.array([_window_name(*pair) for pair in years])
    given = ~np.isnan(years[codes, 0])
    _fill(windows, given, years[codes[given], 0], years[codes[given], 1], names[codes[given]])


def _edges(text: str) -> list[tuple[float, bool]]:
    """A horizon's start and end, each with whether it stated its unit; empty if unreadable."""
    parts = text.split(" to ") if " to " in text else _RANGE.split(text)
    if forward := re.fullmatch(r"(?i)(\d+)y ?(\d+)y", text):  # 5y5y
        return [(float(forward[1]), True), (float(forward[1]) + float(forward[2]), True)]
    if len(parts) > 2 or (len(parts) == 1 and re.search(r"(?i)next|over|av(era)?ge?|mean", text)):
        return []
    unit = re.sub(r"[\d.,\s]", "", parts[-1]) if stated_years(parts[-1]) else ""
    edges = []
    for part in (parts[0], parts[-1]):
        if re.fullmatch(r"-?\d+([.,]\d+)?(e-?\d+)?", part) and not unit:
            edges.append((float(part.replace(",", ".")), False))
        elif (years := stated_years(part if bare_number(part) is None else part + unit)) is None:
            return []
        else:
            edges.append((years, True))
    return edges


def _window_name(start: float, end: float) -> str:
    """Rounded, since windows that drift with the release day still ask the same question."""
    if np.isnan(start + end):
        return ""
    first, last = (maturity_label(round(12 * edge) / 12) for edge in (max(start, 0), end))
    return last if start == end else f"{first}-{last}"


def _fill_periods(windows: pd.DataFrame, table: TextTable, given: np.ndarray, column: str) -> None:
    """From 2026Q2, 2027 or 2028-2032 (windows), or a day (a point)."""
    table = table.where(given)
    cells = table.text(column)
    with table.naming_cells(column):
        first, last = (
            parse_dates(cells.str.replace(f"^{_YEAR_RANGE}$", part, regex=True), table.date_order)
            for part in (r"\1", r"\2")
        )
    dates, length = table.dates(), first.months
    months = first.days.to_numpy().astype("datetime64[M]")
    opens = np.where(length > 0, months - (length - 1), first.days.to_numpy())
    start = years_between(dates, pd.DatetimeIndex(opens))
    end = years_between(dates, last.days + pd.to_timedelta((length > 0).astype(int), "D"))
    size = np.maximum(length, 1)
    ahead = (
        months.astype(int) // size - dates.to_numpy().astype("datetime64[M]").astype(int) // size
    )
    if name_key(column) == "periodend":
        start = end = years_between(dates, last.days)
    kinds = {0: "day in month", 1: "month", 3: "quarter", 12: "year"}
    names = [
        "end of " * (name_key(column) == "periodend")
        + f"{kinds[months]} {n:+d}"
        + (f" to {n + more:+d}" if more else "")
        for months, n, more in zip(length, ahead, last.days.year - first.days.year, strict=True)
    ]
    _fill(windows, given, start, end, np.array(names))


def _fill(
    windows: pd.DataFrame, given: np.ndarray, start: Array, end: Array, names: np.ndarray
) -> None:
    for column, values in (("start", start), ("end", end), ("series", names)):
        windows.loc[given, column] = values
