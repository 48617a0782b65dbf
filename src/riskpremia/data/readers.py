"""Curves and surveys from the files that people have."""

import io
import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from riskpremia.data.choices import Compounding, DateOrder, MaturityUnit, Quote, Units
from riskpremia.data.curve import Curve
from riskpremia.data.dates import When
from riskpremia.data.maturities import parse_maturities
from riskpremia.data.parsing.forecasts import forecast_rows, is_survey_table
from riskpremia.data.parsing.grid import File
from riskpremia.data.parsing.panel import quoted_panel
from riskpremia.data.parsing.quotes import Columns, Reading, curve_sheets
from riskpremia.data.parsing.table import only_table, read_tables
from riskpremia.data.screening import Screening
from riskpremia.data.source import Source
from riskpremia.data.sources import spf
from riskpremia.data.surveys import Surveys
from riskpremia.errors import DataError, OptionError
from riskpremia.folder import own_files

_SUFFIXES = {".csv", ".tsv", ".txt", ".xls", ".xlsx", ".xlsm", ".parquet", ".dta"}


def read_curve(
    *paths: File | Iterable[File],
    units: Units | None = None,
    quote: Quote | None = None,
    compounding: Compounding | None = None,
    maturities: str | Iterable[str | float] | None = None,
    maturity_unit: MaturityUnit | None = None,
    sheet: str | None = None,
    columns: Columns | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
    maturity_column: str | None = None,
    value_column: str | None = None,
    start: When = None,
    end: When = None,
    keep_outliers: bool = False,
) -> Curve:
    """Read one yield curve from CSV, TSV, xls, xlsx or Parquet files, or a folder of them.

    Tables may be wide or long, and hold zero yields, par yields or Svensson parameters. Files may
    divide the maturities or the dates among them. Options are needed only where a file cannot
    tell; `describe()` on the result shows what was understood.

    Args:
        units, quote, compounding, maturity_unit, date_order, start, end, keep_outliers: As for
            `Curve`.
        maturities: Those to keep, or at which to evaluate Svensson parameters: [0.25, "10y"].
        sheet: The sheet of a workbook, if several hold yields.
        columns: The columns to read, or a mapping from each to its maturity: {"bund": "10y"}.
        date_column: The column of dates.
        maturity_column, value_column: In a long table, those of the maturity and the yield.

    Raises:
        DataError: If a file is unreadable, ambiguous or not credible; the message names the cell.
    """
    wanted = None if maturities is None else parse_maturities(maturities)
    reading = Reading(
        units, quote, compounding, maturity_unit, wanted, columns, maturity_column, value_column
    )
    files, tables = list_files(paths), []
    for file in files:
        sheets = read_tables(file, sheet=sheet, date_column=date_column, date_order=date_order)
        tables.append(only_table(curve_sheets(sheets, reading) if sheets[1:] else sheets, file))
    source = Source("Yields from file", tuple(file.name for file in files))
    source = source.noting(
        *(f"Read from sheet '{table.sheet}'." for table in tables if table.sheet)
    )
    screening = Screening(start, end, wanted, keep_outliers)
    return Curve.from_panel(quoted_panel(tables, reading, source), units, screening)


def read_surveys(
    *paths: File | Iterable[File],
    units: Units | None = None,
    compounding: Compounding | None = None,
    sheet: str | None = None,
    date_order: DateOrder | None = None,
    spf_series: Iterable[str] = spf.SERIES,
    start: When = None,
    end: When = None,
    keep_outliers: bool = False,
) -> Surveys:
    """Read forecasts from survey files, or from the SPF's workbooks as published.

    A survey file has a row per forecast, with the columns `date` (of release), `variable`
    (short_rate or inflation), `value`, and either `horizon` (1y for a point, 5y-10y for an
    average) or `period` (2026Q2, 2027, 2028-2032). An optional `series` groups the rows that share
    an error variance. SPF rounds are dated from spf-release-dates.txt if it is given or lies beside
    the workbook.

    Args:
        units, compounding, start, end, keep_outliers: As for `Surveys`. The SPF's
            conventions are known.
        spf_series: The series to take from SPF workbooks; by default all bill and CPI forecasts.
    """
    files = [file for file in list_files(paths) if file.name != spf.RELEASE_DATES]
    if not files:
        raise OptionError(f"{spf.RELEASE_DATES} holds no forecasts. Give the workbooks too.")
    listed = [f for f in list_files(paths) if f not in files] or [
        files[0].with_name(spf.RELEASE_DATES)
    ]
    own, official = [], []
    for file in files:
        tables = read_tables(file, sheet=sheet, date_order=date_order)
        if sheets := list(filter(spf.is_spf, tables)):
            releases = spf.read_release_dates(listed[0]) if listed[0].exists() else None
            official += [spf.spf_rows(table, releases) for table in sheets]
        else:
            table = only_table(list(filter(is_survey_table, tables)) or tables[:1], file)
            own.append(forecast_rows(table, units, compounding))
    taken = list(spf_series)
    rows = pd.concat([*own, *(frame[frame["series"].isin(taken)] for frame in official)])
    names = tuple(file.name for file in files)
    if rows.empty:
        raise DataError(f"{', '.join(names)}: none of {', '.join(taken)} is there. Give those too.")
    rows = rows[~rows.drop(columns="place", errors="ignore").duplicated().to_numpy()]
    if (clash := rows[rows.duplicated(["date", "series", "start", "end"])]).size:
        raise DataError(
            f"The files {', '.join(names)} give different values for {clash['series'].iloc[0]} on "
            f"{clash['date'].iloc[0]:%Y-%m-%d}. Give only one of them."
        )
    screening = Screening(start, end, keep_outliers=keep_outliers)
    if not own:
        return Surveys.screened(rows, spf.spf_source(names), screening)
    source = Source(
        "Surveys from file", names, units or "percent", compounding=compounding or "continuous"
    )
    return Surveys.screened(rows, source, screening)


def holds_surveys(file: Path, sheet: str | None = None, date_column: str | None = None) -> bool:
    """Whether a file is one for `read_surveys`."""
    return file.name == spf.RELEASE_DATES or any(
        spf.is_spf(table) or is_survey_table(table)
        for table in read_tables(file, sheet=sheet, date_column=date_column)
    )


def list_files(paths: Iterable[File | Iterable[File]]) -> list[Path]:
    """The files meant by paths, lists of paths, folders, and patterns that no shell expanded."""
    files = []
    for given in paths:
        if isinstance(given, pd.DataFrame | io.IOBase) or not isinstance(
            given, Iterable | os.PathLike
        ):
            raise OptionError(
                "Give the paths of files. For a data frame use rp.Curve or rp.Surveys."
            )
        if not isinstance(given, str | os.PathLike):
            files += list_files(given)
        elif (path := Path(given).expanduser()).is_dir():
            tables = (file for file in path.iterdir() if file.suffix.lower() in _SUFFIXES)
            files += _inputs_among(path, tables)
        elif "*" in path.name:
            files += _inputs_among(path.parent, path.parent.glob(path.name))
        else:
            files.append(path)
    if not files:
        raise DataError("There are no CSV, TSV, xls, xlsx or Parquet files there. Check the path.")
    return list(dict.fromkeys(files))


def _inputs_among(folder: Path, files: Iterable[Path]) -> list[Path]:
    """All but hidden files, spreadsheets' lock files, and the outputs of earlier runs."""
    outputs = own_files(folder)
    return sorted(f for f in files if not f.name.startswith((".", "~$")) and f.name not in outputs)
