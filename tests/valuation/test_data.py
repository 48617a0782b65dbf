import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import riskpremia as rp


def history(periods=48, freq="QE", seed=0):
    moves = np.random.default_rng(seed).normal(0.005, 0.01, (periods, 3)).cumsum(axis=0)
    dates = pd.date_range("1990-01-01", periods=periods, freq=freq, name="date")
    return pd.DataFrame([200, 10, 50] * np.exp(moves), dates, ["price", "rent", "cpi"])


FRAME = history()


def same(one, other):
    np.testing.assert_allclose(one.ratio, other.ratio)
    np.testing.assert_allclose(one.growth, other.growth, atol=1e-9)


def test_returns_are_exact_real_and_at_an_annual_rate():
    data = rp.Valuation(FRAME.assign(bill=4.0), deflator="cpi", riskfree="bill")
    (price, _, cpi), (next_price, rent, next_cpi) = FRAME.to_numpy()[:2]
    real = cpi / next_cpi
    assert data.returns.iloc[1] == pytest.approx(
        400 * np.log((next_price + rent / 4) / price * real)
    )
    assert data.riskfree.iloc[1] == pytest.approx(400 * np.log(1.01 * real))
    assert data.real
    assert not rp.Valuation(FRAME).real


@pytest.mark.parametrize("kept", ["price", "rent"])
def test_the_ratio_stands_in_for_either(kept):
    frame = FRAME[[kept]].assign(**{"Price-rent ratio": FRAME["price"] / FRAME["rent"]})
    same(rp.Valuation(frame), rp.Valuation(FRAME))


@given(st.floats(1e-3, 1e3), st.floats(1e-3, 1e3), st.floats(1, 10))
def test_an_index_base_does_not_matter(price_base, rent_base, mean_yield):
    data = rp.Valuation(FRAME * [price_base, rent_base, 1], mean_yield=mean_yield)
    same(data, rp.Valuation(FRAME, mean_yield=mean_yield))
    used = data.between("1995").ratio[1:]
    assert 100 / np.exp(np.log(used).mean()) == pytest.approx(mean_yield)


@pytest.mark.parametrize(
    "spelling",
    ["{0.year}Q{0.quarter}", "{0.year}.{0.quarter}", "Q{0.quarter} {0.year}", "{0:%Y-%m}"],
)
def test_quarters_however_spelled(tmp_path, spelling):
    FRAME.rename(index=spelling.format).to_csv(tmp_path / "a.csv")
    data = rp.read_valuation(tmp_path / "a.csv")
    assert data.dates.equals(FRAME.index)
    same(data, rp.Valuation(FRAME.to_period("Q")))


def test_a_dropped_date_is_a_gap():
    data = rp.Valuation(FRAME.drop(FRAME.index[5]))
    assert data.dates.equals(FRAME.index)
    assert np.flatnonzero(data.growth.isna()).tolist() == [0, 5, 6]


def test_monthly_rents_are_averaged_to_meet_quarterly_prices(tmp_path):
    rents = history(143, "MS")["rent"]  # the last quarter is incomplete
    FRAME["price"].to_csv(tmp_path / "price.csv")
    rents.to_csv(tmp_path / "rent.csv")
    data = rp.read_valuation([tmp_path / "price.csv", tmp_path / "rent.csv"])
    np.testing.assert_allclose(data.ratio, (FRAME["price"] / rents.resample("QE").mean())[:-1])


def test_interpolated_dividends_are_used_annually():
    frame = history(361, "ME")
    frame["rent"] = frame["rent"].where(frame.index.month % 3 == 0).interpolate()
    same(rp.Valuation(frame), rp.Valuation(frame[frame.index.month == 12]))
    assert rp.Valuation(history(361, "ME")).frequency == "monthly"


def test_shillers_layout_gives_real_decembers(tmp_path):
    frame = history(360, "ME").set_axis(["P", "D", "CPI"], axis=1).assign(E=1.0)
    frame.rename(index=lambda day: day.year + day.month / 100).round(8).to_csv(tmp_path / "a.csv")
    decembers = rp.Valuation(frame.round(8)[frame.index.month == 12], deflator="CPI")
    same(rp.read_valuation(tmp_path / "a.csv"), decembers)
    with pytest.raises(rp.OptionError, match="interpolated"):
        rp.read_valuation(tmp_path / "a.csv", frequency="monthly")


def test_the_oecds_layout_with_annual_rows_and_an_area_without_rents(tmp_path):
    series = {"RHP": FRAME["price"], "HPI_RPI_AVG": 5 * FRAME["price"] / FRAME["rent"]}
    rows = [
        (area, code, time, value)
        for area, codes in {"AAA": series, "BBB": ["RHP"]}.items()
        for code in codes
        for day, level in series[code].items()
        for time, value in [(f"{day.year}-Q{day.quarter}", level), (day.year, 100)]
    ]
    file = tmp_path / "oecd.csv"
    pd.DataFrame(rows, columns=["COU", "IND", "TIME", "Value"]).drop_duplicates().to_csv(
        file, index=False
    )
    markets = rp.read_valuations(file, "COU", mean_yield=5)
    same(markets["AAA"], rp.Valuation(FRAME, mean_yield=5))
    same(markets["AAA"], rp.read_valuation(file, region="aaa", mean_yield=5))
    assert "no price-rent ratio" in str(markets["BBB"])
    with pytest.raises(rp.DataError, match="`region`"):
        rp.read_valuation(file, mean_yield=5)
    with pytest.raises(rp.OptionError, match="`mean_yield`"):
        rp.read_valuation(file, region="AAA")


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (100 * FRAME / FRAME.iloc[0], {}, "`mean_yield`"),
        (FRAME / [1, 12, 1], {}, "annual rate"),
        (FRAME.assign(ratio=np.geomspace(20, 100, 48)), {"ratio": "ratio"}, "is an index"),
        (FRAME, {"mean_yield": 0.05}, "in percent"),
        (FRAME.assign(dp=0.05), {"ratio": "dp", "mean_yield": 5}, "`payout_yield`"),
        (FRAME.assign(rent=FRAME["rent"].diff()), {}, "Give levels"),
        (FRAME.assign(rent=FRAME["rent"] * np.repeat([1, 12], 24)), {}, "1996-03-31"),
        (FRAME.set_axis(["a", "b", "c"], axis=1), {}, "'a', 'b', 'c'"),
        (FRAME.rename(columns={"price": "real price"}), {}, "called real"),
        (FRAME.assign(bill=0.2), {"riskfree": "bill"}, "percent or in decimals"),
        (FRAME.assign(bill=4), {"riskfree": "bill", "real": True}, "`deflator`"),
        (FRAME, {"frequency": "monthly"}, "is quarterly"),
    ],
)
def test_bad_input_names_its_cause(frame, options, message):
    with pytest.raises(rp.RiskPremiaError, match=message):
        rp.Valuation(frame, **options)


def test_a_rebased_index_is_linked_and_a_revision_prevails():
    old = rp.Valuation(FRAME[:40], mean_yield=5)
    new = FRAME[30:] * [0.7, 1.3, 1]
    new.iloc[9, 0] *= 1.01
    joined = old.extended(rp.Valuation(new, mean_yield=5))
    expected = rp.Valuation(FRAME, mean_yield=5).leveled(FRAME.index[39])
    np.testing.assert_allclose(joined.growth, expected.growth)
    np.testing.assert_allclose(
        joined.ratio / expected.ratio, np.where(np.arange(48) == 39, 1.01, 1)
    )


@pytest.mark.parametrize("first", [37, 39])
def test_a_short_overlap_tells_a_new_base_from_a_revision(first):
    old, revised = rp.Valuation(FRAME[:40], mean_yield=5), FRAME.copy()
    revised.iloc[39] *= [1.01, 1.005, 1]
    for new, whole in [(FRAME * [0.7, 1.3, 1], FRAME), (revised, revised)]:
        short, long = (rp.Valuation(rows, mean_yield=5) for rows in (new[first:], whole))
        same(old.extended(short), old.extended(long))


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (history(seed=1), {}, "same market"),
        (FRAME[40:] * [0.85, 1, 1], {}, "new base"),
        (FRAME, {"frequency": "annual"}, "are annual"),
        (FRAME, {"deflator": "cpi"}, "are real"),
    ],
)
def test_data_of_another_kind_cannot_continue(frame, options, message):
    with pytest.raises(rp.DataError, match=message):
        rp.Valuation(FRAME[:40]).extended(rp.Valuation(frame, **options))


def test_publishers_files(real_data):
    stocks = rp.read_valuation(real_data / "us/ie_data.xls")
    assert (stocks.frequency, stocks.dates[0]) == ("annual", pd.Timestamp("1871-12-31"))
    assert stocks.ratio.iloc[0] == pytest.approx(4.74 / 0.26)
    file = real_data / "housing/oecd_analytical_house_prices.csv"
    areas = rp.read_valuations(file, "Country", mean_yield=5).values()
    assert sum(isinstance(area, rp.Valuation) for area in areas) == 24


@pytest.mark.parametrize("scale", [1, 100])
@pytest.mark.parametrize("freq", ["YE", "QE"])
def test_a_yield_inflation_and_bills_in_percent_or_decimals(scale, freq):
    frame, per_year = history(30, freq).assign(bill=4.0), {"YE": 1, "QE": 4}[freq]
    rates = {
        "Rental yield": frame["rent"] / frame["price"],
        "infl": (frame["cpi"] / frame["cpi"].shift()) ** per_year - 1 + 0.0,
        "Rfree": frame["bill"] / 100,
    }
    given = frame[["price"]].join(scale * pd.DataFrame(rates))
    data = rp.Valuation(given, inflation="infl", riskfree="Rfree")
    plain = rp.Valuation(frame, deflator="cpi", riskfree="bill")
    same(data, plain)
    np.testing.assert_allclose(data.riskfree, plain.riskfree)
    early, late = (rp.Valuation(rows, inflation="infl") for rows in (given[:-2], given[-2:]))
    same(early.extended(late), plain)


def test_a_typed_frame_and_its_text_agree():
    frame = FRAME.iloc[::-1].rename(columns={"price": "Price [QX7], pounds"})
    frame.iloc[5, 1] = np.nan
    same(rp.Valuation(frame, price="qx7"), rp.Valuation(frame.astype(str).reset_index()))
    with pytest.raises(rp.DataError, match="rows 1 and 49"):
        rp.Valuation(pd.concat([FRAME, 2 * FRAME[:1]]))


def test_data_cannot_be_edited_through_what_they_hand_out():
    frame = FRAME.copy()
    data = rp.Valuation(frame)
    before, ratio = data.to_dict(), data.ratio
    frame.iloc[3], ratio.iloc[3] = 1.0, 1.0
    data.dates.name = "day"
    assert (data.to_dict(), data.dates.name) == (before, "date")
