"""From dated columns of prices and payouts to one checked table on a regular grid."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from riskpremia.data.dates import When, span
from riskpremia.data.frequency import Frequency, infer_frequency, periods
from riskpremia.data.parsing.table import Table, listing
from riskpremia.errors import DataError, OptionError

Columns = dict[str, Callable[[], pd.Series]]

MONTHS: dict[Frequency, int] = {"monthly": 1, "quarterly": 3, "annual": 12}
PERIOD: dict[Frequency, str] = {"monthly": "month", "quarterly": "quarter", "annual": "year"}
LARGEST_MOVE = 5.0  # a factor, from one period to the next
ROLES = ("price", "payout", "ratio", "deflator", "riskfree")
_NAMES = {  # the words that mark a column, and those that rule it out
    "ratio": (r"ratio|price (to )?(rent|dividend|payout)|^p ?[dr]$", "income|earnings"),
    "price": (r"prices?|^p$|hpi", "ratio|rents?|dividends?|payout|consumer|income"),
    "payout": (r"rents?|dividends?|payout|^d$", "ratio|price (to )?(rent|dividend|payout)|yield"),
    "deflator": ("deflator", "^$"),
    "riskfree": ("risk ?free", "^$"),
}


@dataclass(frozen=True)
class Reading:
    """How a table was read. A saved model keeps it, to read newer files the same way."""

    price: str | None = None
    payout: str | None = None
    ratio: str | None = None
    deflator: str | None = None
    riskfree: str | None = None
    real: bool = False
    mean_yield: float | None = None
    frequency: Frequency | None = None
    region: str | None = None
    by: str | None = None

    @property
    def columns(self) -> dict[str, str]:
        """The column of each role that has one."""
        return {role: name for role in ROLES if (name := getattr(self, role)) is not None}


def table_columns(table: Table) -> Columns:
    """Each column but the dates, to be read when it is asked for."""
    return {n: partial(table.series, n) for n in table.columns if n != table.date_column}


def name_columns(available: list[str], reading: Reading) -> Reading:
    """`reading` with the exact name of each column, found by its heading where none was given."""
    found = {role: _find(available, str(name), role) for role, name in reading.columns.items()}
    if {"price", "payout", "ratio"} <= found.keys():
        raise OptionError("Any two of --price, --payout and --ratio give the third. Leave one out.")
    for role in ROLES:
        if role in found or (role in ROLES[:3] and len(found.keys() & ROLES[:3]) == 2):
            continue
        matches = [n for n in available if n not in found.values() and _marks(role, n)]
        if len(matches) == 1:
            found[role] = matches[0]
    choices = listing(available)
    if len(found.keys() & ROLES[:3]) < 2:
        raise DataError(
            "Cannot tell which columns hold the price and the rent or dividend. Name two of "
            f"--price, --payout and --ratio, from: {choices}."
        )
    if len(set(found.values())) < len(found):
        raise OptionError(f"One column is named for two roles. Choose one each from: {choices}.")
    levels = [found[role] for role in ("price", "payout") if role in found]
    said_real = [bool(re.search(r"\breal\b(?! estate)", _words(name))) for name in levels]
    if any(said_real) and not all(said_real) and not reading.real:
        raise DataError(
            f"Only one of {listing(levels)} is called real. Name a price and a payout in the same "
            "terms, or add --real if both are."
        )
    real = reading.real or all(said_real)
    if real and "riskfree" in found and "deflator" not in found:
        raise OptionError(
            "Prices are real, so the bill rate must be made real too. Name a consumer price "
            "index with --deflator; it is then applied to the bill rate alone."
        )
    return replace(reading, real=real, **found)  # type: ignore[arg-type]


def regular_table(
    columns: Columns, reading: Reading, start: When, end: When
) -> tuple[pd.DataFrame, Reading, list[str]]:
    """A row per period, by its number, with date, ratio, payout, deflator and riskfree.

    Also `reading` with the frequency chosen, and notes on what was converted.
    """
    first, last = span(start, end)
    series = {
        role: _checked(columns[name]().loc[first:last].rename(name), role)
        for role, name in reading.columns.items()
    }
    own = {
        role: _own_frequency(values, reading.frequency or "monthly")
        for role, values in series.items()
    }
    frequency, notes = _frequency(series, own, reading)
    leader = "price" if "price" in series else "ratio"
    # A price that is an average over its period is matched by averages; a closing price is not.
    averaged = {role: own[leader] == frequency and role != "riskfree" for role in series}
    table = pd.DataFrame(
        {
            role: _by_period(values, own[role], frequency, averaged[role])
            for role, values in series.items()
        }
    ).reindex(columns=list(ROLES))
    for how, mean in {"Averaged over": True, "Taken at the end of": False}.items():
        finer = [
            n
            for role, n in reading.columns.items()
            if own[role] != frequency and averaged[role] == mean
        ]
        notes += [f"{how} each {PERIOD[frequency]}: {', '.join(finer)}."] if finer else []
    if "ratio" not in series:
        table["ratio"] = table["price"] / table["payout"]
    elif "payout" not in series:
        table["payout"] = table["price"] / table["ratio"]
    if "deflator" in series and not reading.real:
        table["payout"] /= table["deflator"]
    dates = series[leader].index.to_series(index=series[leader].index)
    table["date"] = _by_period(dates, own[leader], frequency, average=False)
    return (
        on_grid(table.drop(columns="price"), frequency),
        replace(reading, frequency=frequency),
        notes,
    )


def on_grid(table: pd.DataFrame, frequency: Frequency) -> pd.DataFrame:
    """Every period from the first with a ratio and a payout to the last; a gap gets a date too."""
    complete = table.index[table[["ratio", "payout"]].notna().all(axis=1)]
    if complete.empty:
        raise DataError(
            f"The series have no whole {PERIOD[frequency]} in common. Check that they cover the "
            "same dates."
        )
    table = table.reindex(range(complete.min(), complete.max() + 1))
    first = table["date"].iloc[0]
    months = pd.period_range(first, periods=len(table) * MONTHS[frequency], freq="M")
    days = months[:: MONTHS[frequency]].to_timestamp(how="end" if first.day > 15 else "start")
    table["date"] = table["date"].fillna(pd.Series(days.normalize(), table.index)).dt.as_unit("us")
    for role in ("payout", "ratio"):
        _refuse_jumps(table.set_index("date")[role], role)
    return table


def _find(available: list[str], name: str, role: str) -> str:
    alike = [n for n in available if _words(n) == _words(name)]
    if name not in available and len(alike) != 1:
        raise OptionError(
            f"There is no column '{name}'. Choose --{role} from: {listing(available)}."
        )
    return name if name in available else alike[0]


def _words(name: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def _marks(role: str, name: str) -> bool:
    wanted, barred = (re.search(rf"\b({words})\b", _words(name)) for words in _NAMES[role])
    return bool(wanted and not barred)


def _checked(values: pd.Series, role: str) -> pd.Series:
    if values.empty:
        raise DataError(
            f"{values.name} has no numbers on these dates. Check --{role}, --start and --end."
        )
    bad = ~np.isfinite(values) | (values <= (-50 if role == "riskfree" else 0))
    if bad.any():
        raise DataError(
            f"{values.name} is {values[bad].iloc[0]:g} on {values.index[bad][0]:%Y-%m-%d}, which "
            f"is impossible for the {role}. Give levels, not changes or logarithms, and leave a "
            "cell empty where the value is missing."
        )
    if role == "ratio" and (values.median() < 0.25 or "yield" in _words(str(values.name))):
        raise DataError(
            f"{values.name} looks like a yield, the payout over the price. --ratio takes the "
            "price over the payout: invert it."
        )
    if role == "riskfree" and len(values) > 20 and values.abs().max() < 0.25:
        raise DataError(f"{values.name} looks like decimals. Give the rate in percent a year.")
    return values


def _own_frequency(values: pd.Series, of_one_date: Frequency) -> Frequency:
    return infer_frequency(values.index) if len(values) > 1 else of_one_date


def _frequency(
    series: dict[str, pd.Series], own: dict[str, Frequency], reading: Reading
) -> tuple[Frequency, list[str]]:
    """The frequency asked for, or else the finest at which every series is really measured."""
    slowest = max(own, key=lambda role: MONTHS.get(own[role], 0))
    finest: Frequency = own[slowest] if own[slowest] in MONTHS else "monthly"
    if reading.frequency is None:
        if "payout" in series and _interpolated(series["payout"], own["payout"]):
            return "annual", [f"{reading.payout} is interpolated, so the data are used annually."]
        return finest, []
    if reading.frequency not in MONTHS:
        raise OptionError(
            f"Cannot use {reading.frequency} data. Choose --frequency from {', '.join(MONTHS)}."
        )
    if MONTHS[reading.frequency] < MONTHS[finest]:
        raise DataError(
            f"{reading.columns[slowest]} is {finest}, so it cannot be used {reading.frequency}. "
            f"Give {reading.frequency} data."
        )
    return reading.frequency, []


def _interpolated(payout: pd.Series, frequency: Frequency) -> bool:
    """Whether the series bends only at certain times of the year, and is straight in between."""
    if frequency not in ("monthly", "quarterly") or len(payout) < 36:
        return False
    bends = (payout.diff().diff().abs() / payout).groupby(payout.index.month).median()
    return bool((bends < 0.05 * bends.max()).mean() >= 1 / 3)


def _by_period(values: pd.Series, own: Frequency, frequency: Frequency, average: bool) -> pd.Series:
    """Each whole period's average or last value, by the period's number."""
    if own not in MONTHS:  # daily or weekly: each month's last, unless the month is cut short
        late = values[values.index.days_in_month - values.index.day < 7]
        values, own = late[~late.index.to_period("M").duplicated(keep="last")], "monthly"
    numbers = pd.Index(periods(values.index, own))
    if numbers.has_duplicates:
        raise DataError(
            f"The data are {own}, but the {PERIOD[own]} of "
            f"{values.index[numbers.duplicated()][0]:%Y-%m-%d} has two rows. Keep one."
        )
    values, parts = values.set_axis(numbers), MONTHS[frequency] // MONTHS[own]
    if average:
        return values.groupby(numbers // parts).sum(min_count=parts) / parts
    last = values[numbers % parts == parts - 1]
    return last.set_axis(last.index // parts)


def _refuse_jumps(values: pd.Series, role: str) -> None:
    factors = values / values.shift()
    wild = factors[np.abs(np.log(factors)) > np.log(LARGEST_MOVE)]
    if len(wild):
        raise DataError(
            f"The {role} is multiplied by {wild.iloc[0]:.3g} in the one period to "
            f"{wild.index[0]:%Y-%m-%d}. Correct that value or its units, or leave it out with "
            "--start or an empty cell."
        )
