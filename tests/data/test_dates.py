import datetime

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from riskpremia.data.dates import parse_dates, parse_times, span
from riskpremia.errors import CellError, OptionError

SPELLINGS = [
    *("%Y-%m-%d", "%Y/%m/%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y", "%d%b%Y"),
    *("%d-%b-%Y", "%B %d, %Y", "%Y-%m-%d 00:00:00", "%Y-%m-%dT23:00:00-05:00", "%m/%d/%Y 4:00 PM"),
]


def cells(*texts):
    return pd.Series(texts, dtype="str")


def days(*texts, order=None):
    return parse_dates(cells(*texts), order).days.strftime("%Y-%m-%d").tolist()


@given(
    st.lists(st.dates(datetime.date(1930, 1, 1), datetime.date(2099, 1, 1)), max_size=8),
    st.sampled_from(
        [
            "%Y-%m-%d",
            "%Y/%m/%d",
            "%Y%m%d",
            "%d/%m/%Y",
            "%m/%d/%Y",
            "%d.%m.%Y",
            "%d %b %Y",
            "%d-%b-%Y",
            "%d%b%Y",
            "%B %d, %Y",
            "%Y-%m-%d 00:00:00",
            "%Y-%m-%dT23:00:00-05:00",
            "%m/%d/%Y 4:00 PM",
        ]
    ),
)
def test_any_spelling_of_a_day(dates, spelling):
    dates = [*dates, datetime.date(2020, 1, 31)]
    assert days(*(date.strftime(spelling) for date in dates)) == [str(date) for date in dates]


@pytest.mark.parametrize(
    ("texts", "last", "months"),
    [
        *((text, "1960-06-30", 3) for text in ("1960Q2", "1960-Q2", "Q2 1960", "2Q60")),
        *((text, "1960-06-30", 1) for text in ("1960-06", "1960M06", "Jun-60", "196006", "6/1960")),
        ("1959.4|1960.1|1960.2", "1960-06-30", 3),
        ("1959:4|1960:2", "1960-06-30", 3),
        ("19594|19601|19602", "1960-06-30", 3),
        ("1960|1960.25", "1960-06-30", 3),
        ("1871.09|1871.1", "1871-10-31", 1),
        ("1960.1|1960.9|1960.10", "1960-10-31", 1),
        ("1960|1960.083|1960.167", "1960-03-31", 1),
        ("1871.0417|1871.125", "1871-02-28", 1),
        ("1970-Q1|1970", "1970-12-31", 12),
        ("45322", "2024-01-31", 0),
        ("730486", "2000-01-01", 0),
        ("8/23/90", "1990-08-23", 0),
        ("1/1/1929|1/1/1930", "1930-01-01", 0),
    ],
)
def test_periods_and_counts(texts, last, months):
    parsed = parse_dates(cells(*texts.split("|")))
    assert (parsed.days[-1], parsed.months[-1]) == (pd.Timestamp(last), months)


@pytest.mark.parametrize(
    "texts", [("01/02/2020", "01/03/2020"), ("24-01-30", "24-01-31", "24-02-01")]
)
def test_an_order_that_cannot_be_told_is_refused(texts):
    with pytest.raises(CellError, match="`date_order"):
        days(*texts)


@pytest.mark.parametrize("texts", ["2023.1", "2024.1|2024.2|2024.3", "2022.1|2023.1", "2024.5"])
def test_months_are_never_taken_for_quarters(texts):
    with pytest.raises(CellError, match="a quarter or a month"):
        days(*texts.split("|"))


@pytest.mark.parametrize("freq", ["B", "MS", "QS"])
def test_dates_that_a_spreadsheet_swapped_are_refused(freq):
    dates = pd.date_range("2020-01-01", periods=40, freq=freq)
    opened = [date.strftime("%Y-%d-%m" if date.day <= 12 else "%d/%m/%Y") for date in dates]
    with pytest.raises(CellError, match="swapped days and months"):
        days(*opened)


def test_two_spellings_in_one_column_are_no_swap():
    assert days("2020-01-10", "2020-01-13", "14/01/2020")[-1] == "2020-01-14"


def test_a_declared_order_is_followed():
    assert days("01/02/2020", order="dmy") == ["2020-02-01"]
    assert days("01/02/2020", order="mdy") == ["2020-01-02"]
    assert days("24-01-30", order="ymd") == ["2024-01-30"]


@pytest.mark.parametrize("wrong", ["2021-02-30", "2021-13-01", "soon", "2021Q5", "2021-00"])
def test_the_wrong_cell_is_found(wrong):
    with pytest.raises(CellError) as caught:
        days("2021-01-29", "2021-01-29", wrong)
    assert caught.value.position == 2


def test_times_honour_offsets_and_take_the_zone_otherwise():
    texts = ("2020-06-01T18:30:00Z", "2020-06-01 20:30+02:00", "2020-06-01 2:30 PM")
    times = parse_times(cells(*texts), "America/New_York")
    assert set(times) == {pd.Timestamp("2020-06-01 18:30", tz="UTC")}
    with pytest.raises(CellError, match="change of the clocks"):
        parse_times(cells("2020-11-01 01:30"), "America/New_York")


def test_a_span_counts_periods_whole():
    first, last = span("2019Q2", 2019)
    assert (first, last.date()) == (pd.Timestamp("2019-04-01"), datetime.date(2019, 12, 31))
    assert span(pd.Period("2019-02"), None)[0] == pd.Timestamp("2019-02-01")
    for start, end in (("2020", "2019"), ("01/02/2020", None), ("last year", None)):
        with pytest.raises(OptionError):
            span(start, end)
