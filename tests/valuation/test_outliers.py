import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import riskpremia as rp
from riskpremia.valuation.data.files import read_newer
from tests.valuation.test_data import FRAME, history, same

COLUMNS = st.sampled_from(["price", "rent", "cpi"])


def changed(rows, column, factor, frame=FRAME):
    frame = frame.copy()
    frame.iloc[rows, frame.columns.get_loc(column)] *= factor
    return frame


def read(frame, **options):
    return rp.Valuation(frame, deflator="cpi", mean_yield=5, **options)


@given(st.integers(0, 46), COLUMNS, st.sampled_from([0.1, 0.6, 1.4, 1000]))
def test_a_slipped_cell_is_left_out_and_named(row, column, factor):
    data = read(changed(row, column, factor))
    same(data, read(changed(row, column, np.nan)))
    (cell,) = data.source.left_out
    assert (cell.date, cell.series) == (f"{FRAME.index[row]:%Y-%m-%d}", column)
    assert cell.value == pytest.approx(factor * FRAME[column].iloc[row])
    assert f"row {row + 1}," in cell.place


@given(st.integers(2, 47), COLUMNS, st.sampled_from([0.6, 0.8, 1.25, 100]))
def test_a_break_is_refused_with_its_row_unless_it_is_kept(row, column, factor):
    frame = changed(slice(row, None), column, factor)
    with pytest.raises(rp.DataError, match=f"row {row + 1}, column '{column}'.*`keep_outliers`"):
        read(frame)
    assert read(frame, keep_outliers=True).ratio.notna().all()


def test_a_crash_in_a_volatile_market_and_a_new_currency_stay_in():
    moves = np.random.default_rng(0).normal(0, 0.04, 240)
    moves[100:104] = -0.1, -0.26, 0.08, -0.12
    stocks = history(240, "ME")
    stocks["price"] *= np.exp(moves.cumsum())
    assert not read(stocks).source.left_out
    same(read(FRAME.mul(np.repeat([1, 0.001], 24), axis=0)), read(FRAME))


def test_rows_outside_the_dates_asked_for_refuse_nothing(tmp_path):
    frame = changed(slice(44, None), "price", 0.5).astype(object)
    frame.iloc[0, 0], frame.iloc[1, 1] = "12x", -1
    pd.concat([frame, 2 * FRAME[2:3]]).to_csv(tmp_path / "a.csv")
    same(rp.read_valuation(tmp_path / "a.csv", start=1991, end=2000), rp.Valuation(FRAME[4:44]))


@pytest.fixture
def update(tmp_path):
    def extended(new, old=FRAME[:44], **options):
        new.to_csv(tmp_path / "new.csv")
        old = old if isinstance(old, rp.Valuation) else read(old)
        return old.extended(read_newer(old, [tmp_path / "new.csv"], **options))

    return extended


@pytest.mark.parametrize("first", [0, 41, 44])
def test_an_update_guards_every_new_row(update, first):
    for row in (44, 46):
        data = update(changed(row, "price", 0.1)[first:])
        same(data, update(changed(row, "price", np.nan)[first:]))
        assert [cell.series for cell in data.source.left_out] == ["price"]
        assert not update(FRAME[40:], data).source.left_out
    with pytest.raises(rp.DataError, match=f"row {49 - first}, column 'price'"):
        update(changed(47, "price", 0.6)[first:])


def test_a_jump_that_was_kept_is_not_refused_again(update):
    frame = changed(slice(45, None), "price", 0.6)
    kept = update(frame[:46], keep_outliers=True)
    same(update(frame, kept), read(frame, keep_outliers=True).leveled(FRAME.index[43]))


def test_a_slip_does_not_replace_a_stored_value(update):
    same(update(changed(40, "rent", 10)), update(FRAME))


@pytest.mark.parametrize("row", [40, 43])
def test_an_emptied_cell_removes_a_value(update, row):
    frame = changed(row, "price", np.nan)[:44]
    np.testing.assert_allclose(
        update(frame[38:]).ratio,
        read(FRAME[:44]).ratio.where(frame["price"].notna())[: 44 - row // 43],
    )


def test_a_mistyped_year_is_refused(update):
    frame = FRAME.rename(index={FRAME.index[-1]: pd.Timestamp("2101-12-31")})
    for attempt in (lambda: update(frame[44:]), lambda: read(frame)):
        with pytest.raises(rp.DataError, match="2101-12-31 is in the future"):
            attempt()


def test_real_markets_lose_nothing(real_data):
    housing, us = real_data / "housing", real_data / "us"
    oecd = rp.read_valuations(housing / "oecd_analytical_house_prices.csv", "COU", mean_yield=5)
    markets = [data for data in oecd.values() if isinstance(data, rp.Valuation)]
    markets.append(rp.read_valuation(us / "ie_data.xls"))
    files = [housing / "nationwide_uk_since_1952.xls", housing / "uk_cpi_and_bill_rate.csv"]
    markets.append(rp.read_valuation(files, payout="cpi", mean_yield=5))
    assert len(markets) == 26
    assert not any(data.source.left_out for data in markets)
