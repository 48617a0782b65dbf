"""Layouts that are no plain table of dates by maturities, and publishers' own."""

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.data.parsing.table import read_table
from tests.data.made import LABELS, YEARS, assert_same, save, yields

FRAME = yields()


def test_dates_across_the_columns(tmp_path):
    across = FRAME.T.rename_axis("tenor").reset_index()
    across.insert(0, "id", range(20_001, 20_006))
    path = save(tmp_path, across, index=False)
    assert_same(rp.read_curve(path, value_column="value"), FRAME)
    assert rp.read_series(path)[LABELS].to_dict() == FRAME.to_dict()
    assert read_table(path).columns == ["id", "tenor", "date", "value"]
    with pytest.raises(rp.DataError, match=r"row 3, column '2001-01-31.*not a number"):
        rp.read_curve(save(tmp_path, FRAME.T.to_csv().replace("\n1y,", "\n1y,x")))


def test_years_across_the_columns(tmp_path):
    path = save(tmp_path, "Prices\nname,2020,2021,2022\nA,1,2,3\nB,4,,6\n")
    assert rp.read_series(path)["B"].dropna().to_dict() == {
        pd.Timestamp("2020-12-31"): 4,
        pd.Timestamp("2022-12-31"): 6,
    }


@pytest.mark.parametrize("average", [{}, {"Average": 9.0}])
@pytest.mark.parametrize("months", ["%m", "%b", "%B", "M%m"])
def test_a_row_per_year_and_a_column_per_month(tmp_path, months, average):
    frame = FRAME.assign(year=FRAME.index.year, month=FRAME.index.strftime(months))
    grids = {y: frame.pivot_table(y, "year", "month", sort=False).assign(**average) for y in LABELS}
    assert_same(rp.read_curve(save(tmp_path, grid, f"{y}.csv") for y, grid in grids.items()), FRAME)
    with pytest.raises(rp.DataError, match=r"months or maturities|no maturity"):
        rp.read_curve(save(tmp_path, grids["1y"]), maturity_unit="months")


@pytest.mark.parametrize("letter", ["Q", ""])
def test_a_row_per_year_and_a_column_per_quarter(tmp_path, letter):
    clean = yields(freq="QE")
    frame = clean.assign(year=clean.index.year, quarter=letter + clean.index.quarter.astype(str))
    files = [save(tmp_path, frame.pivot_table(y, "year", "quarter"), f"{y}.csv") for y in LABELS]
    assert_same(rp.read_curve(files), clean)


def test_a_row_per_year_may_still_be_a_curve(tmp_path):
    frame = pd.DataFrame(4 + np.arange(8)[:, None] / 9 + np.arange(10) / 20, range(2001, 2009))
    frame = frame.set_axis(range(1, 11), axis=1).rename_axis("year")
    assert rp.read_curve(save(tmp_path, frame)).maturities.tolist() == list(range(1, 11))


def test_a_file_per_date(tmp_path):
    for day, row in FRAME.iterrows():
        save(tmp_path, row.rename("yield").rename_axis("maturity"), f"curve_{day:%Y%m%d}.csv")
    assert_same(rp.read_curve(tmp_path), FRAME)


def test_a_quote_sites_price_is_a_par_yield(tmp_path):
    for label, name in zip(
        LABELS, ("3-Month", "1-Year", "2-Year", "5-Year", "10-Year"), strict=True
    ):
        quotes = pd.DataFrame({"Price": FRAME[label], "Open": 4.0, "Change %": "0.1%"})
        save(tmp_path, quotes, f"Utopia {name} Bond Yield Historical Data.csv")
    assert_same(rp.read_curve(tmp_path), rp.Curve(FRAME, quote="par").yields)


@pytest.mark.parametrize("year", [365, 360, 252])
def test_maturities_in_days(tmp_path, year):
    text = FRAME.set_axis([round(year * years) for years in YEARS], axis=1).to_csv()
    assert_same(rp.read_curve(save(tmp_path, ",Days to maturity\n" + text)), FRAME)
    assert_same(rp.read_curve(save(tmp_path, text), maturity_unit="days"), FRAME)


def test_other_series_in_a_long_table(tmp_path):
    frame = FRAME.set_axis(["3M", "1J", "2J", "5J", "10J"], axis=1)
    frame = frame.assign(**dict.fromkeys(["10J1", "E", "K", "P", "AAA", "AA"], 9.0))
    assert_same(rp.read_curve(save(tmp_path, frame.stack().rename_axis(["Date", "D0"]))), FRAME)


def test_only_one_sheet_holds_yields(tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        FRAME.add_prefix("Discount factor ").to_excel(book, sheet_name="a")
        FRAME.add_prefix("Zero-coupon yield ").to_excel(book, sheet_name="b")
    assert_same(rp.read_curve(tmp_path / "book.xlsx"), FRAME)


def test_stata_is_read_and_matlab_is_named(tmp_path):
    FRAME.add_prefix("y").to_stata(tmp_path / "yields.dta")
    assert_same(rp.read_curve(tmp_path), FRAME)
    (tmp_path / "yields.dta").write_bytes((tmp_path / "yields.dta").read_bytes()[:300])
    with pytest.raises(rp.DataError, match="Stata"):
        rp.read_curve(tmp_path)
    with pytest.raises(rp.DataError, match="Matlab"):
        rp.read_curve(save(tmp_path, "MATLAB 5.0 MAT-file", "yields.mat"))


def test_a_code_inside_a_heading_names_its_column(tmp_path):
    path = save(tmp_path, FRAME.set_axis([f"Rate (X.B.K{n})" for n in (1, 10, 2, 3, 4)], axis=1))
    columns = dict(zip(["K1", "K10", "K2", "K3", "x.b.k4"], YEARS, strict=True))
    assert_same(rp.read_curve(path, columns=columns), FRAME)
    assert rp.read_series(path, "K10").iloc[:, 0].tolist() == FRAME["1y"].tolist()


@pytest.mark.parametrize(
    ("key", "description", "quote"),
    [
        ("WZ9826", "", "zero"),
        ("WT3229", "Svensson method / residual maturity of 10.0 years", "zero"),
        ("WZ3409", "Svensson method / annual coupon payments / 10.0 years", "par"),
    ],
)
def test_the_bundesbanks_older_keys(tmp_path, key, description, quote):
    rows = FRAME[["10y"]].assign(flags="").to_csv(header=False)
    curve = rp.read_curve(
        save(tmp_path, f",BBK01.{key},BBK01.{key}_FLAGS\n,{description},\n{rows}")
    )
    assert (curve.source.quote, curve.maturities.tolist()) == (quote, [10])
    np.testing.assert_allclose(curve.values[:, 0], 100 * np.log1p(FRAME["10y"] / 100))


def test_japans_yields_are_par_yields(tmp_path):
    frame = FRAME.iloc[:, 1:]
    expected = rp.Curve(frame, quote="par").yields
    eras = frame.set_axis([f"H{d.year - 1988}.{d.month}.{d.day}" for d in frame.index])
    for text, name in (
        (frame.to_csv(), "jgbcme_all.csv"),
        ("Interest Rate,,,,(Unit : %)\n" + frame.to_csv(), "renamed.csv"),
        ("国債金利情報,,,,(単位 : %)\n基準日" + eras.to_csv().replace("y", "年"), "renamed.csv"),
    ):
        pd.testing.assert_frame_equal(rp.read_curve(save(tmp_path, text, name)).yields, expected)


def test_discount_factors_are_never_offered_as_yields(tmp_path):
    with pytest.raises(rp.DataError, match="holds discount factors"):
        rp.read_curve(save(tmp_path, FRAME.add_prefix("Discount factor ")))


def test_a_guess_at_the_conventions_is_recorded(tmp_path):
    path = save(tmp_path, FRAME)
    assert "zero-coupon" in rp.read_curve(path).source.guesses[0]
    assert "semiannual" in rp.read_curve(path, quote="par").source.guesses[0]
    assert not rp.read_curve(path, quote="zero", compounding="annual").source.guesses


def test_text_outside_the_dates_and_maturities_asked_for_refuses_nothing(tmp_path):
    frame = FRAME.astype(object)
    frame.iloc[3, 1] = "abc"
    path = save(tmp_path, frame)
    assert_same(rp.read_curve(path, start="2002"), FRAME["2002":])
    assert len(rp.read_curve(path, maturities="3m,2y")) == len(FRAME)
    with pytest.raises(rp.DataError, match="not a number"):
        rp.read_curve(path, maturities="3m,2y", quote="par")
