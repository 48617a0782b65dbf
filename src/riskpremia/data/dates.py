"""Every way that dates are spelled."""

import calendar
import datetime
import re
from contextlib import suppress
from typing import NamedTuple, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from riskpremia.arrays import Indices
from riskpremia.data.choices import DateOrder
from riskpremia.errors import CellError, OptionError

When: TypeAlias = str | int | datetime.date | pd.Period | None

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
YEAR, _NAME, _GAP = r"(?:1[6-9]|2[01])\d\d", rf"(?:{'|'.join(MONTHS)})[a-z]*\.?", r"[-/. ]"
_ANY_YEAR = rf"(?:{YEAR}|\d\d)"
_NAMED = {name: n for n, name in enumerate(MONTHS, 1)} | {
    "s": 1925,
    "h": 1988,
    "r": 2018,
}  # Japan's eras
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_SPELLINGS = [  # `a` and `b` are the day and the month, in an order to be found
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        rf"(?P<y>{YEAR}){_GAP}(?P<m>\d\d?|{_NAME}){_GAP}(?P<d>\d\d?)",
        r"(?P<era>[shr])(?P<y>\d\d?)\.(?P<m>\d\d?)\.(?P<d>\d\d?)",
        rf"(?P<a>\d\d?)[-/.](?P<b>\d\d?)[-/.](?P<y>{_ANY_YEAR})",
        rf"{_WEEKDAY}(?P<d>\d\d?)\.?{_GAP}?(?P<m>{_NAME}){_GAP}?(?P<y>{_ANY_YEAR})",
        rf"{_WEEKDAY}(?P<m>{_NAME}){_GAP}(?P<d>\d\d?),?{_GAP}(?P<y>{_ANY_YEAR})",
        rf"(?P<y>{YEAR})(?:[-/]|[- :]?m)(?P<m>\d\d?)",
        rf"(?P<y>{YEAR}){_GAP}?(?P<m>{_NAME})",
        rf"(?P<m>{_NAME}){_GAP}?(?P<y>{_ANY_YEAR})",
        rf"(?P<m>\d\d?)[-/](?P<y>{YEAR})",
        rf"(?P<y>{YEAR})[-/.: ]?q(?P<q>\d)",
        rf"q(?P<q>\d){_GAP}?(?P<y>{_ANY_YEAR})",
        rf"(?P<q>\d)q{_GAP}?(?P<y>{_ANY_YEAR})",
    )
]
_COMPACT = re.compile(rf"(?P<y>{YEAR})(?:(?P<m>\d\d)(?P<d>\d\d)?)?(?:\.0+)?")
_FRACTION = re.compile(rf"({YEAR})(?:[.,:](\d+))?")
_YEAR_QUARTER = re.compile(rf"{YEAR}[1-4]")
_SERIAL = re.compile(r"(?:[1-7]|7[0-5])\d{4}(?:\.\d+)?")  # days, as Excel or Matlab counts them
_LAST_STATA_DAY = 30_000  # 2042 to Stata, which counts from 1960; 1982 to Excel
_CLOCK = (
    r"[T ] *(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))? ?(?P<half>[ap]m)?"
    r" ?(?P<zone>z|utc|gmt|[-+]\d\d(?::?\d\d)?)?"
)
_SWAPPED = (
    "A spreadsheet has swapped days and months. Use the original file, or import it again with "
    "the right order of day and month."
)


def _unnamed(*patterns: str) -> str:
    return re.sub(r"\?P<\w+>", "?:", f"(?:{'|'.join(patterns)})")


# Text that can only be a date; and that, or a number that may be one. Both ignore case.
WRITTEN_DATE = _unnamed(*(spelling.pattern for spelling in _SPELLINGS)) + _unnamed(_CLOCK, "")
_NUMERIC_DATE = _unnamed(_COMPACT.pattern, _FRACTION.pattern, _SERIAL.pattern)
ANY_DATE = f"(?:{WRITTEN_DATE}|{_NUMERIC_DATE}{_unnamed(_CLOCK, '')})"


class Dates(NamedTuple):
    """Parsed dates. A month, quarter or year is dated by its last day."""

    days: pd.DatetimeIndex
    months: Indices  # the length of the period named: 0 for a day, else 1, 3 or 12


def parse_dates(cells: pd.Series, order: DateOrder | None = None) -> Dates:
    """The calendar days that text cells name; any time of day is ignored."""
    codes, texts = pd.factorize(cells)
    if texts.str.contains(":", regex=False).any():
        again, texts = pd.factorize(texts.str.replace(f"(?i){_unnamed(_CLOCK)}$", "", regex=True))
        codes = again[codes]
    try:
        days, months = _parse_distinct(texts, order)
    except CellError as error:
        raise CellError(int((codes == error.position).argmax()), error.problem) from None
    years = days.astype("datetime64[Y]")
    if len(days) > 12 and (days - years).astype(int).max() < 12 and len(days) > 3 * len(set(years)):
        raise CellError(0, f"and all other dates fall on 1 to 12 January. {_SWAPPED}")
    return Dates(pd.DatetimeIndex(days.astype("datetime64[us]")[codes], name="date"), months[codes])


def parse_times(cells: pd.Series, zone: str, order: DateOrder | None = None) -> pd.DatetimeIndex:
    """The instants that text cells name, in `zone`, which also serves for cells with no offset."""
    clock = pc.extract_regex(pa.array(cells), f"(?i){_CLOCK}$")

    def part(name: str) -> pd.Series:
        return pd.Series(pc.struct_field(clock, name).fill_null(""), dtype="str")

    hour, minute, second = (
        pa.array("0" + part(name)).cast(pa.float64()).to_numpy()
        for name in ("hour", "minute", "second")
    )
    if (wrong := (hour > 24) | (minute > 59) | (second >= 61)).any():
        raise CellError(int(wrong.argmax()), "has an impossible time of day. Correct it.")
    half = part("half").str.lower()
    hour = np.where(half == "", hour, hour % 12 + 12 * (half == "pm"))
    if cells.str.fullmatch(_SERIAL.pattern).all():  # the fraction of a day is the time
        second = np.round(86_400 * (cells.astype(float).to_numpy() % 1))
        cells = cells.str.replace(r"\.\d+", "", regex=True)
    microseconds = np.round(1e6 * (3600 * hour + 60 * minute + second)).astype("timedelta64[us]")
    written = parse_dates(cells, order).days + microseconds
    codes, zones = pd.factorize(part("zone"))
    offsets = np.array([_offset(text) for text in zones], dtype="timedelta64[m]")[codes]
    times = (written - offsets).tz_localize("UTC").tz_convert(zone)
    if times.hasnans:
        times = times.where(times.notna(), written.tz_localize(zone, "NaT", "NaT"))
    if times.hasnans:
        problem = f"falls in a change of the clocks in {zone}. Add its offset from UTC."
        raise CellError(int(times.isna().argmax()), problem)
    return times.rename("time")


def span(start: When, end: When) -> tuple[pd.Timestamp, pd.Timestamp]:
    """The first instant of `start` and the last of `end`; None leaves that side open.

    A year, quarter or month counts whole: `end="2019"` includes 31 December.
    """
    first = pd.Timestamp("1000-01-01") if start is None else period(start).start_time
    last = pd.Timestamp("9999-01-01") if end is None else period(end).end_time
    if first > last:
        raise OptionError(f"The start, {start}, is after the end, {end}. Swap them.")
    return first, last


def period(when: When) -> pd.Period:
    """The day, month, quarter or year that `when` names."""
    if isinstance(when, pd.Timestamp) and when.tz is None and when == when.normalize():
        return when.to_period("D")
    try:
        (day,), (months,) = parse_dates(pd.Series([str(when).strip()], dtype="str"))
    except CellError:
        raise OptionError(
            f"'{when}' is not a clear date. Write it as 2019, 2019Q4, 2019-12 or 2019-12-31."
        ) from None
    return pd.Period(day, {0: "D", 1: "M", 3: "Q", 12: "Y"}[months])


def _parse_distinct(texts: pd.Index, order: DateOrder | None) -> tuple[np.ndarray, Indices]:
    with suppress(pa.ArrowInvalid):  # ISO dates, the usual case, in one pass
        days = pa.array(texts).cast(pa.date32())
        return np.array(days, dtype="datetime64[D]"), np.zeros(len(texts), dtype=np.int64)
    spelled = texts.tolist()
    if all(map(_YEAR_QUARTER.fullmatch, spelled)):
        spelled = [f"{text[:4]}.{text[4]}" for text in spelled]
    if all(map(_SERIAL.fullmatch, spelled)) and max(map(float, spelled)) < _LAST_STATA_DAY:
        raise CellError(0, "may count days as Excel, R or Stata does. Write it like 2024-01-31.")
    if all(map(_FRACTION.fullmatch, spelled)):
        fields = _fractions(spelled)
    else:
        fields = [_fields(position, text) for position, text in enumerate(spelled)]
    _check_not_half_swapped(fields)
    _order_days_and_months(fields, order)
    parsed = [_last_day(position, field) for position, field in enumerate(fields)]
    return (
        np.array([day for day, _ in parsed], dtype="datetime64[D]"),
        np.array([months for _, months in parsed], dtype=np.int64),
    )


def _fields(position: int, text: str) -> dict[str, int]:
    for spelling in (*_SPELLINGS, _COMPACT):
        if match := spelling.fullmatch(text):
            return {
                key: int(value) if value.isdigit() else _NAMED[value[:3].lower()]
                for key, value in match.groupdict().items()
                if value
            }
    if _SERIAL.fullmatch(text):
        count = int(float(text))
        day = datetime.date.fromordinal(count - 366 if count > 100_000 else count + 693_594)
        return {"y": day.year, "m": day.month, "d": day.day}
    raise CellError(position, "is not a date. Write it like 2024-01-31, 2024-01 or 2024Q1.")


def _fractions(texts: list[str]) -> list[dict[str, int]]:
    """Years with a suffix, told apart by the suffixes that occur in the whole column."""
    years, suffixes = zip(*(re.split("[.,:]", text + ".")[:2] for text in texts), strict=True)
    shares = np.array([float("0." + suffix) for suffix in suffixes])
    hundredths, twelfths = np.round(100 * shares, 6), 12 * shares
    if not shares.any():
        return [{"y": int(year)} for year in years]
    quarters = set(suffixes) <= set("1234")
    if (quarters and 1 in (len(set(years)), len(set(suffixes)))) or set(suffixes) == {"5"}:
        # Only the turn of a year tells quarters from months, and 2023.1 may be October.
        raise CellError(
            0, "could be a quarter or a month. Write it like 2024Q1 or 2024-01, or add more rows."
        )
    if quarters:  # 1960.4, 1961.1
        key, numbers = "q", 10 * shares
    elif np.isin(hundredths, range(1, 13)).all():  # 1871.01 is January and 1871.1 October
        key, numbers = "m", hundredths
    elif all(suffix and 1 <= int(suffix) <= 12 for suffix in suffixes):  # 1960.9, 1960.10
        key, numbers = "m", np.array(suffixes, dtype=float)
    elif (shares * 8 % 1 == 0).all():  # 1960.25 starts the second quarter
        key, numbers = "q", np.floor(4 * shares) + 1
    elif (np.abs(2 * twelfths - np.round(2 * twelfths)) < 0.15).all():  # 1960.083, 1960.042
        key, numbers = "m", np.floor(twelfths + 0.1) + 1
    else:
        raise CellError(
            int(shares.argmax()), "is no clear month or quarter. Write it like 2024-01."
        )
    return [{"y": int(y), key: round(n)} for y, n in zip(years, numbers, strict=True)]


def _check_not_half_swapped(fields: list[dict[str, int]]) -> None:
    """A spreadsheet that expects the other order reads 02/01 wrongly, and leaves 13/01 as text."""
    left = [max(field["a"], field["b"]) for field in fields if "a" in field]
    read = {position: field for position, field in enumerate(fields) if "d" in field}
    if left and min(left) > 12 and all(field["d"] <= 12 for field in read.values()):
        for position, field in read.items():
            if field["d"] != field["m"]:
                raise CellError(
                    position, f"is a date, while days after the 12th are text. {_SWAPPED}"
                )


def _order_days_and_months(fields: list[dict[str, int]], order: DateOrder | None) -> None:
    """Settle 01/02/2024 from the other dates of its column."""
    unsettled = {position: field for position, field in enumerate(fields) if "a" in field}
    triples = [(field["a"], field["b"], field["y"]) for field in unsettled.values()]
    if order is None and triples:
        day_first = sum(a > 12 for a, _, _ in triples)
        month_first = sum(b > 12 for _, b, _ in triples)
        year_first = (  # 24-01-31 follows 24-01-30
            not month_first
            and all(last <= 31 for _, _, last in triples)
            and len({last for _, _, last in triples}) > 1
            and triples in (sorted(triples), sorted(triples, reverse=True))
            and len({(a, b) for a, b, _ in triples}) > 1
        )
        unclear = [position for position, field in unsettled.items() if field["a"] != field["b"]]
        if unclear and (year_first or day_first == month_first):
            problem = (
                "could have the day or the month first. Say which: `date_order='dmy'`, mdy or ymd."
            )
            raise CellError(unclear[0], problem)
        order = "dmy" if day_first > month_first else "mdy"
    for field, triple in zip(unsettled.values(), triples, strict=True):
        field.update(zip(str(order), triple, strict=True))


def _last_day(position: int, field: dict[str, int]) -> tuple[datetime.date, int]:
    year = field["y"] + field.get("era", 0)
    if year < 100:  # the latest such year that is not in the future
        year += 2000 if 2000 + year <= datetime.date.today().year else 1900
    month = field.get("m", 3 * field.get("q", 4))
    months = 0 if "d" in field else 1 if "m" in field else 3 if "q" in field else 12
    try:
        day = field["d"] if "d" in field else calendar.monthrange(year, month)[1]
        return datetime.date(year, month, day), months
    except ValueError:
        raise CellError(position, "is not in the calendar. Correct it, or `date_order`.") from None


def _offset(text: str) -> int | None:
    """Minutes ahead of UTC, or None where no zone is written."""
    if not text:
        return None
    digits = re.sub(r"\D", "", text).ljust(4, "0")
    return (-1 if text[0] == "-" else 1) * (60 * int(digits[:2]) + int(digits[2:]))
