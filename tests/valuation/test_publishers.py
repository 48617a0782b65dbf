"""Files in publishers' layouts, with made-up numbers."""

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from tests.valuation.test_data import FRAME, history, same

YEARS = history(30, "YE")


def goyal_welch(frame, dates, per_year):
    columns = {"Index": frame["price"] * 10, "D12": frame["rent"] * 10, "E12": 1.0, "tbl": 0.04}
    rates = {"Rfree": 1.04 ** (1 / per_year) - 1, "infl": frame["cpi"].pct_change()}
    return pd.DataFrame(columns | rates).set_axis(dates)


def test_goyal_and_welchs_months_give_real_decembers(tmp_path):
    months = history(360, "ME")
    table = goyal_welch(months, months.index.strftime("%Y%m").rename("yyyymm"), 12)
    table.assign(Index=table["Index"].map("{:,.8f}".format)).to_csv(
        tmp_path / "a.csv", na_rep="NaN"
    )
    decembers = rp.Valuation(months[11::12].assign(bill=4), deflator="cpi", riskfree="bill")
    for options in ({}, {"inflation": "infl", "riskfree": "Rfree"}):
        data = rp.read_valuation(tmp_path / "a.csv", **options)
        same(data, decembers)
        np.testing.assert_allclose(data.riskfree, decembers.riskfree, atol=1e-9)


def test_goyal_and_welchs_workbook_needs_no_sheet(tmp_path):
    with pd.ExcelWriter(tmp_path / "a.xlsx") as book:
        quarters = pd.Index(10 * FRAME.index.year + FRAME.index.quarter, name="yyyyq")
        goyal_welch(FRAME, quarters, 4).to_excel(book, sheet_name="Quarterly")
        goyal_welch(YEARS, YEARS.index.year.rename("yyyy"), 1).to_excel(book, sheet_name="Annual")
    same(rp.read_valuation(tmp_path / "a.xlsx"), rp.Valuation(YEARS, deflator="cpi"))


def test_the_macrohistory_database_gives_houses_or_stocks(tmp_path):
    stocks = history(30, "YE", seed=1).assign(cpi=YEARS["cpi"])
    columns = {
        "cpi": YEARS["cpi"],
        "hpnom": YEARS["price"],
        "bill_rate": 0.3,
        "housing_rent_yd": YEARS["rent"] / YEARS["price"],
        "eq_capgain": stocks["price"].pct_change(),
        "eq_dp": stocks["rent"] / stocks["price"],
    }
    table = pd.DataFrame(columns).set_axis(YEARS.index.year.rename("year"))
    both = [table.assign(country=name, iso=name[:3].upper()) for name in ("Ruritania", "Freedonia")]
    pd.concat(both).to_csv(tmp_path / "a.csv")
    houses = rp.read_valuation(tmp_path / "a.csv", region="RUR")
    same(houses, rp.Valuation(YEARS, deflator="cpi"))
    assert houses.riskfree.mean() == pytest.approx(100 * np.log(1.3), abs=1)
    markets = rp.read_valuations(tmp_path / "a.csv", "country", payout_yield="eq_dp")
    same(markets["Freedonia"], rp.Valuation(stocks, deflator="cpi"))
    assert markets["Freedonia"].source.market == "Freedonia, stocks"


def test_nationwides_prices_are_named_by_the_kind_of_house(tmp_path):
    headings = (
        ",All Houses (UK),,,New Houses (UK),,\n" + "1990 Q1 = 100" + ",Index,Price,Change" * 2
    )
    rows = [
        f"Q{d.quarter} {d.year},{p / 2},{p},1.5,{p / 3},{2 * p},2"
        for d, p in FRAME["price"].items()
    ]
    (tmp_path / "a.csv").write_text("\n".join([headings, *rows]))
    FRAME["rent"].to_csv(tmp_path / "b.csv")
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    for price, scale in {None: 1, "New Houses (UK) Price": 2, "All Houses (UK)": 0.5}.items():
        same(rp.read_valuation(files, price=price), rp.Valuation(FRAME * [scale, 1, 1]))


def test_zillows_home_values_and_monthly_rents(tmp_path):
    towns = {"Ayr, OH": history(60, "ME"), "Bath, NY": history(60, "ME", seed=1)}
    for file, (column, scale, kept) in {
        "a": ("rent", 1000 / 12, 1),
        "b": ("price", 1000, 2),
    }.items():
        rows = pd.DataFrame({name: scale * town[column] for name, town in towns.items()}).T[:kept]
        rows.columns = rows.columns.strftime("%Y-%m-%d")
        names = [(7 + k, k, name, "msa", name[-2:]) for k, name in enumerate(rows.index)]
        levels = ["RegionID", "SizeRank", "RegionName", "RegionType", "StateName"]
        rows.set_axis(pd.MultiIndex.from_tuples(names, names=levels)).to_csv(
            tmp_path / f"{file}.csv"
        )
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    same(rp.read_valuation(files, region="ayr, oh"), rp.Valuation(towns["Ayr, OH"]))
    markets = rp.read_valuations(files, "RegionName")
    same(markets["Ayr, OH"], rp.Valuation(towns["Ayr, OH"]))
    assert "a.csv has no rows for Bath" in str(markets["Bath, NY"])
    with pytest.raises(rp.DataError, match="no rows for Bath"):
        rp.read_valuation(files, region="Bath, NY")
