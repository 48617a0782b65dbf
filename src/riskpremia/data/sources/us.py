"""Official US data: the Board's curves, Treasury bills, the CPI, the SPF and any FRED series.

Files are downloaded and cached. Every function also takes `data`, a folder that holds the
publishers' files under their own names, for machines without internet.
"""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from riskpremia.data.choices import MARKET_NAMES
from riskpremia.data.conventions import to_continuous
from riskpremia.data.curve import Curve
from riskpremia.data.dates import When
from riskpremia.data.maturities import in_years
from riskpremia.data.panel import YieldPanel
from riskpremia.data.parsing import spf
from riskpremia.data.parsing.files import File
from riskpremia.data.parsing.table import TextTable, read_table
from riskpremia.data.prices import PriceIndex
from riskpremia.data.screening import Screening
from riskpremia.data.source import Source
from riskpremia.data.sources.download import check_numbers, download_notes, fetch, files_below
from riskpremia.data.sources.recipes import recorded
from riskpremia.data.surveys import Surveys
from riskpremia.data.zeros import SVENSSON_PARAMETERS, svensson_yields
from riskpremia.errors import DataError, OptionError

DEFAULT_START = "1990-07"
DEFAULT_MATURITIES = (0.25, 0.5, 1, 2, 4, 7, 10)

# Close enough that a spline gives the months between them, at a sixth of the size.
_ACM_MONTHS = (1, 3, 4, 5, 6, 8, 10, 12, 15, 18, 24, 30, 36, 48, 60, 72, 84, 96, 108, 114, 120)
_BOARD_CURVE = "feds200628.csv"
_BOARD = "Federal Reserve Board, zero-coupon curve of Treasuries (Gürkaynak, Sack and Wright)"
_TIPS = "US TIPS zero-coupon curve, Federal Reserve Board (Gürkaynak, Sack and Wright)"
_CPI = "US consumer price index, Bureau of Labor Statistics, through FRED"
_BILLS = {0.25: "DTB3", 0.5: "DTB6"}
_SPF_FILES = {
    name: f"mean_{(name[:-1] if name[-1] in '23456ABCD' else name).lower()}_level.xlsx"
    for name in spf.SERIES
}
_SPF = (
    "https://www.philadelphiafed.org/-/media/frbp/assets/surveys-and-data/"
    "survey-of-professional-forecasters/"
)
_NEW_YORK = "https://www.newyorkfed.org/medialibrary/media/research/"
_FOLDERS = {  # where each kind of file name is published
    r"feds20\d{4}\.csv": "https://www.federalreserve.gov/data/yield-curve-tables/",
    r"(mean|median)_\w+\.xlsx": _SPF + "data-files/files/",
    r"spf-release-dates\.txt": _SPF,
    r"ACMTermPremium\.xls": _NEW_YORK + "data_indicators/",
    r"\w*Laubach_Williams_\w+\.xlsx": _NEW_YORK + "economists/williams/data/",
    r"DKW_updates\.csv": "https://www.federalreserve.gov/econres/notes/feds-notes/",
    r"USMPD\.xlsx": "https://www.frbsf.org/wp-content/uploads/",
}
FRED = "https://fred.stlouisfed.org/graph/fredgraph.csv?id="


@recorded
def curve(
    data: File | None = None,
    *,
    start: When = DEFAULT_START,
    end: When = None,
    maturities: Iterable[str | float] = DEFAULT_MATURITIES,
    bills: bool = True,
    keep_outliers: bool = False,
) -> Curve:
    """The daily Treasury zero curve, at any maturities in years up to 30.

    Three and six months are bill rates, converted from their discount basis, unless `bills` is
    false. Whole years are the Board's published zeros, which reach 10 years only from August
    1971. Any other maturity comes from the Board's Svensson parameters.

    Parameters
    ----------
    data
        A folder with feds200628.csv, DTB3.csv and DTB6.csv. Without one, they are downloaded.
    start, end, keep_outliers
        As for `Curve`.
    maturities
        In years, or like "3m".
    bills
        Whether three and six months are bill rates.
    """
    wanted = _checked(maturities)
    files = [path(_BOARD_CURVE, data)]
    board, columns = read_table(files[0]), {}
    for years in wanted:
        if bills and years in _BILLS:
            files.append(path(f"{_BILLS[years]}.csv", data))
            rates = read_table(files[-1]).series(_BILLS[years])
            columns[years] = to_continuous(rates, "discount", years)
        elif years.is_integer():
            columns[years] = board.series(f"SVENY{years:02.0f}")
    if others := [years for years in wanted if years not in columns]:
        columns |= dict(_from_parameters(board, others).items())
    source = _source(files, data)
    # The Board updates its curve less often than the bills, which alone would not make a curve.
    days = board.dates()
    frame = pd.concat(columns, axis=1, sort=True).loc[days.min() : days.max(), wanted]
    panel = YieldPanel.of_zeros(_daily_curve(frame, source).yields, source)
    return Curve.from_panel(panel, "percent", Screening(start, end, keep_outliers=keep_outliers))


@recorded
def svensson(
    maturities: Iterable[str | float],
    data: File | None = None,
    *,
    start: When = None,
    end: When = None,
) -> Curve:
    """The Board's daily Svensson curve since 1961, evaluated at any maturities in years.

    The Board fits no bond with under three months to run, and before August 1971 none beyond
    seven years; maturities outside that range are extrapolations.

    Parameters
    ----------
    maturities, data, start, end
        As for `curve`.
    """
    file = path(_BOARD_CURVE, data)
    frame = _from_parameters(read_table(file), _checked(maturities))
    source = _source([file], data).noting("Evaluated from the Svensson parameters.")
    return _daily_curve(frame, source).between(start, end)


@recorded
def acm_curve(
    data: File | None = None, *, start: When = None, end: When = None, keep_outliers: bool = False
) -> Curve:
    """The daily curve that the New York Fed's ACM model reads: the Board's Svensson curve.

    Before 1982 that curve is erratic at one month, so the 1-month yield is then its fit on the
    month's federal funds rate, from a regression on the month-ends since 1982.

    Parameters
    ----------
    data, start, end, keep_outliers
        As for `curve`, but only whole dates are screened. The folder also holds FEDFUNDS.csv.
    """
    curve = svensson(np.array(_ACM_MONTHS) / 12, data, end=end)
    source = curve.source.noting("Before 1982 the 1-month yield is fitted to the funds rate.")
    curve = Curve.from_arrays(curve.dates, curve.maturities, curve.values.round(6), source=source)
    if keep_outliers:
        curve = curve.with_source(replace(source, outliers_kept=True))
    else:
        curve = _without_wrong_dates(curve, Screening(start, end))
    return with_early_bill_rate(series("FEDFUNDS", data), curve).between(start, end)


def _without_wrong_dates(curve: Curve, screening: Screening) -> Curve:
    """A slip in a parameter spoils its whole date. Under six months even sound ones are erratic."""
    steady = YieldPanel.of_zeros(curve.yields.loc[:, 0.5:], curve.source)
    screened = Curve.from_panel(steady, "percent", screening)
    source = screened.source.about(lambda cell: cell.series is None)
    wrong = curve.dates.isin(pd.DatetimeIndex([cell.date for cell in source.left_out]))
    return curve.on_dates(~wrong).with_source(source)


@recorded
def real_curve(
    data: File | None = None,
    *,
    start: When = None,
    end: When = None,
    maturities: Iterable[str | float] = (5, 10),
    keep_outliers: bool = False,
) -> Curve:
    """The Board's daily zero curve of inflation-indexed Treasuries (TIPS), since 1999.

    Parameters
    ----------
    data
        A folder with feds200805.csv. Without one, it is downloaded.
    start, end, keep_outliers
        As for `Curve`.
    maturities
        Whole years from 2 to 20. Those under 5 start in 2004.
    """
    wanted = sorted(set(in_years(maturities)))
    if not wanted or not set(wanted) <= set(range(2, 21)):
        raise OptionError("The TIPS curve has whole years from 2 to 20. Choose those `maturities`.")
    board = read_table(file := path("feds200805.csv", data))
    columns = {years: board.series(f"TIPSY{years:02.0f}") for years in wanted}
    source = replace(_source([file], data), name=_TIPS, kind="real")
    curve = _daily_curve(pd.concat(columns, axis=1, sort=True), source)
    screening = Screening(start, end, keep_outliers=keep_outliers)
    return Curve.from_panel(YieldPanel.of_zeros(curve.yields, source), "percent", screening)


@recorded
def prices(data: File | None = None, *, keep_outliers: bool = False) -> PriceIndex:
    """The consumer price index for all urban consumers, seasonally adjusted.

    Parameters
    ----------
    data, keep_outliers
        As for `curve`. The folder holds CPIAUCSL.csv.
    """
    file = path("CPIAUCSL.csv", data)
    source = replace(_source([file], data), name=_CPI)
    levels = read_table(file).series("CPIAUCSL")
    return PriceIndex(levels, keep_outliers=keep_outliers, source=source)


def with_early_bill_rate(funds_rate: pd.Series, curve: Curve) -> Curve:
    """The replacement of `acm_curve`, estimated on `curve` and on its finished months alone.

    Parameters
    ----------
    funds_rate
        The monthly federal funds rate.
    curve
        One that starts with the 1-month yield.
    """
    months, early = curve.dates.to_period("M"), curve.dates.year < 1982
    if not early.any():
        return curve
    funds, yields = funds_rate.to_period("M").reindex(months).to_numpy(), curve.values.copy()
    paired = ~months.duplicated(keep="last") & (months < months[-1]) & ~early & ~np.isnan(funds)
    if paired.sum() < 24 or np.isnan(funds[early]).any():
        raise DataError(
            "The New York Fed's recipe needs the federal funds rate from 1961, and data to at "
            "least 1984. Check FEDFUNDS.csv and `end`."
        )
    line = np.polyfit(funds[paired], yields[paired, 0], 1)
    yields[early, 0] = np.polyval(line, funds[early]).round(6)
    return curve.with_yields(yields)


@recorded
def surveys(
    data: File | None = None,
    *,
    series: Iterable[str] | Literal["all"] = spf.DEFAULT_SERIES,
    keep_outliers: bool = False,
) -> Surveys:
    """Mean forecasts from the Survey of Professional Forecasters, dated by their release.

    Parameters
    ----------
    data, keep_outliers
        As for `curve`. The folder holds the survey's workbooks and spf-release-dates.txt.
    series
        Any of TBILL2-6, TBILLA-D, BILL10, CPI2-6, CPIA-C and CPI10, or "all". By default, the bill
        rate two and four quarters ahead (TBILL4, TBILL6) and over ten years (BILL10).
    """
    names = list(_SPF_FILES if series == "all" else [series] if isinstance(series, str) else series)
    if not names or set(names) - set(_SPF_FILES):
        raise OptionError(f"Choose SPF series from {', '.join(_SPF_FILES)}, not {names}.")
    files = [path(name, data) for name in dict.fromkeys(_SPF_FILES[name] for name in names)]
    releases = path(spf.RELEASE_DATES, data)
    days = spf.read_release_dates(releases)
    rows = pd.concat([spf.spf_rows(_spf_table(file), days) for file in files])
    source = replace(spf.SOURCE, files=tuple(file.name for file in (*files, releases)))
    screening = Screening(keep_outliers=keep_outliers)
    surveys = Surveys.screened(rows, source.noting(*download_notes(files, data)), screening)
    return surveys.select(names)


def series(fred_id: str, data: File | None = None) -> pd.Series:
    """One FRED series as published: in its own units and on its own dates, with gaps dropped.

    Parameters
    ----------
    fred_id
        Such as "FEDFUNDS".
    data
        A folder that holds the series as FEDFUNDS.csv. Without one, it is downloaded.
    """
    return read_table(path(f"{fred_id}.csv", data)).series(fred_id)


def path(file_name: str, data: File | None = None) -> Path:
    """An official file, from a folder or else downloaded.

    Parameters
    ----------
    file_name
        Its publisher's name for it. A FRED series is its id followed by ".csv".
    data
        As for `curve`.
    """
    if data is None:
        check = spf.read_release_dates if file_name == spf.RELEASE_DATES else check_numbers
        return fetch(_address(file_name), file_name, check)
    for file in files_below(data):
        if file.name.lower() == file_name.lower():
            return file
    raise DataError(f"{data} has no {file_name}. Save it there from {_address(file_name)}")


def _address(file_name: str) -> str:
    for pattern, folder in _FOLDERS.items():
        if re.fullmatch(pattern, file_name):
            return folder + file_name
    if re.fullmatch(r"\w+\.csv", file_name, re.ASCII):
        return FRED + file_name.removesuffix(".csv")
    raise OptionError(f"'{file_name}' is no FRED series or official file. Check the name.")


def _checked(maturities: Iterable[str | float]) -> list[float]:
    wanted = sorted(set(in_years(maturities)))
    if not wanted or not all(0 < years <= 30 for years in wanted):
        raise OptionError("The US curve has maturities above 0 and up to 30 years. Choose those.")
    return wanted


def _from_parameters(board: TextTable, maturities: list[float]) -> pd.DataFrame:
    parameters = pd.concat(map(board.series, SVENSSON_PARAMETERS), axis=1, sort=True)
    yields = svensson_yields(parameters.to_numpy(), maturities)
    return pd.DataFrame(yields, parameters.index, maturities)


def _daily_curve(frame: pd.DataFrame, source: Source) -> Curve:
    frame = frame[~np.isnan(frame.to_numpy()).all(axis=1) & (frame.index.day_of_week < 5)]
    if frame.empty:
        raise DataError(f"There are no yields in {', '.join(source.files)}. Download them again.")
    return Curve.from_arrays(frame.index, frame.columns, frame, source=source)


def _spf_table(file: Path) -> TextTable:
    table = read_table(file)
    if not spf.is_spf(table):
        raise DataError(f"{file.name} does not hold the SPF's forecasts. Download it again.")
    return table


def _source(files: list[Path], data: File | None) -> Source:
    names = tuple(file.name for file in files)
    source = Source(_BOARD, names, notes=download_notes(files, data), market=MARKET_NAMES["us"])
    if len(files) == 1:
        return source
    compounding = "continuous; bills converted from discount basis"
    return replace(source, name=f"{_BOARD}, with bill rates from FRED", compounding=compounding)
