"""Files and frames as terminals, statistics packages and pandas write them."""

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from tests.data.made import LABELS, YEARS, assert_same, save, yields

TICKERS = ["USGG3M Index", "USGG12M Index", "USGG2YR Index", "USGG5YR Index", "USGG10YR Index"]


def labelled(labels):
    return yields().set_axis(labels, axis=1)


@pytest.mark.parametrize(
    "heading",
    [
        "".join(f"date,{label}," for label in LABELS),
        "".join(f"{ticker},," for ticker in TICKERS),
        "".join(f"{ticker},," for ticker in TICKERS) + "\n" + 5 * "Date,PX_LAST,",
    ],
)
def test_each_series_keeps_its_own_dates(tmp_path, heading):
    frame = yields(freq="B")
    frame.iloc[:9, 0] = frame.iloc[5, 2] = frame.iloc[20:23, 4] = np.nan
    pairs = pd.concat([frame[label].dropna().reset_index() for label in LABELS], axis=1)
    text = heading + "\n" + pairs.to_csv(index=False, header=False)
    assert_same(rp.read_curve(save(tmp_path, text)), frame)


def test_tickers_above_the_field_names(tmp_path):
    fields = f"{5 * ',Last Price'}\nDates{5 * ',PX_LAST'}\n"
    rows = (
        yields().to_csv(header=False).replace("\n", "\n2000-12-31" + 5 * ",#N/A History" + "\n", 1)
    )
    path = save(tmp_path, f",{','.join(TICKERS)}\n{fields}{rows}")
    assert_same(rp.read_curve(path), yields())
    assert rp.read_curve(path, columns={TICKERS[2]: "3y"}).maturities.tolist() == [3]


@pytest.mark.parametrize(
    "labels",
    [
        ["y0_25y", "y1y", "y2y", "y5y", "y10y"],
        ["y_0p25", "y_1", "y_2", "y_5", "y_10"],
        ["yield.3m", "yield.1y", "yield.2y", "yield.5y", "yield.10y"],
        ["X3.Mo", "X1.Yr", "X2.Yr", "X5.Yr", "X10.Yr"],
        ["3 meses", "1 año", "2 anni", "5年", "40q"],
        pd.MultiIndex.from_product([["yield"], YEARS]),
    ],
)
def test_labels_from_other_programs_and_languages(labels):
    assert_same(rp.Curve(labelled(labels)), yields())


@pytest.mark.parametrize(
    "labels", [["y025", "y1", "y2", "y5", "y10"], range(5), ["y1", "y3", "y6", "y9", "y18"]]
)
def test_numbers_that_may_be_no_years_are_refused(labels):
    with pytest.raises(rp.DataError, match="`maturity_unit"):
        rp.Curve(labelled(labels))


def test_other_series_with_a_maturity_stay_out_of_the_curve():
    others = {"TIPS 7y": 1.5, "30y mortgage": 6.0, "CPI 12m": 2.0, "OIS 3y": 4.0, "f4y": 5.0}
    assert_same(rp.Curve(yields().assign(**others)), yields())
    assert_same(rp.Curve(labelled([f"OIS {label}" for label in LABELS])), yields())


@pytest.mark.parametrize(
    ("title", "dates", "quote", "compounding"),
    [
        ("Bunds, annual compounding", None, "zero", "annual"),
        ("Par yields, compounded annually", None, "par", "annual"),
        ("Taux publiés par la Banque de France", None, "zero", "continuous"),
        ("Zero-coupon yields", "%m/%d/%Y", "zero", "continuous"),
        ("Gilts", "%d/%m/%Y", "zero", "continuous"),
    ],
)
def test_what_a_title_says_holds_for_every_column(tmp_path, title, dates, quote, compounding):
    text = labelled(["3 Mo", "1 Yr", "2 Yr", "5 Yr", "10 Yr"]).to_csv(date_format=dates)
    curve = rp.read_curve(save(tmp_path, f"{title}\n{text}"))
    assert_same(curve, rp.Curve(yields(), quote=quote, compounding=compounding).yields)


def test_a_long_table_says_what_its_values_are():
    long = yields().rename_axis(columns="tenor").stack().rename("value").reset_index()
    assert rp.Curve(long.assign(type="par")).source.quote == "par"
    with pytest.raises(rp.DataError, match="`value_column"):
        rp.Curve(long.rename(columns={"value": "forward"}))


@pytest.mark.parametrize(
    ("freq", "index"),
    [
        ("W-FRI", lambda dates: dates.to_period("W-FRI")),
        ("QE", lambda dates: dates.to_period("Q-MAR")),
        ("ME", lambda dates: dates.strftime("%Y%m").astype(int).rename(None)),
        ("B", lambda dates: dates.strftime("%A, %B %d, %Y")),
        ("B", lambda dates: dates.tz_localize("Asia/Tokyo")),
    ],
)
def test_other_indexes(freq, index):
    frame = yields(freq=freq)
    assert_same(rp.Curve(frame.set_axis(index(frame.index))), frame)


@pytest.mark.parametrize(
    ("index", "message"),
    [
        (lambda dates: (dates - pd.Timestamp("1960")).days, "Stata"),
        (lambda dates: dates.tz_localize("Asia/Tokyo").tz_convert("UTC"), "time zone"),
    ],
)
def test_dates_that_would_be_shifted_are_refused(index, message):
    frame = yields(freq="B")
    with pytest.raises(rp.DataError, match=message):
        rp.Curve(frame.set_axis(index(frame.index)))


def test_month_ends_before_daily_data_are_all_kept():
    frame = pd.concat([yields(12), yields(freq="B", start="2002-01-01")])
    curve = rp.Curve(frame)
    np.testing.assert_array_equal(curve.values, frame)
    assert curve.dates[2] == pd.Timestamp("2001-03-30")  # the 31st was a Saturday


@pytest.mark.parametrize("negative", ["({})", "–{}"])
def test_other_minus_signs(negative):
    frame = yields(level=-0.8)
    assert_same(rp.Curve(frame.map(lambda v: negative.format(-v) if v < 0 else str(v))), frame)
