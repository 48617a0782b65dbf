"""Real yields, breakevens and price indexes."""

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp

DAYS = pd.bdate_range("2020-01-01", periods=60, name="date")
MONTHS = pd.date_range("2010", periods=120, freq="MS", name="date")
CPI = pd.Series(100 * np.exp(np.random.default_rng(0).normal(0.002, 0.002, 120).cumsum()), MONTHS)


def write(tmp_path, levels):
    wave = 0.1 * np.sin(np.arange(len(DAYS)) / 5)
    frame = pd.DataFrame({name: level + wave for name, level in levels.items()}, DAYS)
    frame.to_csv(tmp_path / "rates.csv")
    return tmp_path / "rates.csv"


@pytest.mark.parametrize(
    ("nominal", "real", "breakeven"),
    [
        ("SVENY{:02}", "TIPSY{:02}", "BKEVEN{:02}"),
        ("{}y", "Real {}y", "Breakeven {}y"),
        ("nominal_{}y", "inflation-linked {}y", "TIPS break-even {}y"),
    ],
)
def test_each_kind_is_picked_from_a_file_of_all_three(tmp_path, nominal, real, breakeven):
    kinds = {"nominal": (nominal, 4), "real": (real, 1.7), "breakeven": (breakeven, 2.3)}
    file = write(tmp_path, {n.format(m): level for n, level in kinds.values() for m in (5, 10)})
    for kind, (_, level) in (kinds | {None: kinds["nominal"]}).items():
        assert rp.read_curve(file, kind=kind).values[0].tolist() == pytest.approx([level] * 2)


def test_labels_say_what_a_curve_is_and_refuse_another_kind(tmp_path):
    file = write(tmp_path, {"DFII5": 1.6, "DFII10": 1.8})
    assert (rp.read_curve(file).source.kind, rp.read_curve(file).source.quote) == ("real", "par")
    with pytest.raises(rp.DataError, match="holds real yields, by its labels"):
        rp.read_curve(file, kind="nominal")
    with pytest.raises(rp.DataError, match="holds nominal yields"):
        rp.read_curve(write(tmp_path, {"SVENY05": 4, "SVENY10": 4.2}), kind="real")


def test_a_publishers_real_curve_is_inspected_but_not_taken_as_nominal(tmp_path, command, capsys):
    file = write(tmp_path, {"TIPSY05": 1.6, "TIPSY10": 1.8})
    assert command("inspect", file) == 0
    assert "Kind real" in " ".join(capsys.readouterr().out.split())
    assert command("termpremium", file, "--out", tmp_path / "out") == 2
    assert "holds real yields" in capsys.readouterr().err


def test_inflation_swaps_are_annual_and_their_forwards_are_no_yields(tmp_path):
    swaps = {"Inflation swap 5y": 3, "Inflation swap 10y": 3, "Inflation swap 5y5y forward": 9}
    curve = rp.read_curve(write(tmp_path, swaps), kind="breakeven")
    assert curve.values[0].tolist() == pytest.approx([100 * np.log(1.03)] * 2)


def test_the_boards_real_curve_is_screened(tmp_path):
    frame = pd.read_csv(write(tmp_path, {"TIPSY05": 1.6, "TIPSY10": 1.8, "BKEVEN10": 2.2}))
    frame.loc[30, "TIPSY10"] *= 10
    frame.to_csv(tmp_path / "feds200805.csv", index=False)
    curve = rp.us.real_curve(tmp_path)
    assert curve.source.kind == "real"
    assert [(cell.date, cell.series) for cell in curve.left_out] == [(f"{DAYS[30]:%F}", "10y")]


@pytest.mark.parametrize(("months", "lost"), [(slice(50, 51), 2), (slice(50, None), 1)])
@pytest.mark.parametrize("factor", [10, 1.04, 0.8])
def test_a_slip_or_a_new_base_is_named_and_adds_no_inflation(months, lost, factor):
    levels = CPI.copy()
    levels.iloc[months] *= factor
    clean, prices = rp.PriceIndex(CPI).rows, rp.PriceIndex(levels)
    assert [cell.date for cell in prices.left_out] == ["2014-03-31", "2014-04-30"][:lost]
    assert (prices.rows["inflation"] - clean["inflation"]).abs().max() < 1e-9
    assert (prices.rows["log_level"] - clean["log_level"]).abs().max() < 1
    assert not rp.PriceIndex(levels, keep_outliers=True).left_out


def test_a_missing_month_gives_no_inflation_and_a_quarter_an_annual_rate():
    assert rp.PriceIndex(CPI.drop(MONTHS[50])).rows["inflation"].count() == 117
    quarterly = rp.PriceIndex(pd.Series(np.exp(0.01 * np.arange(40)), MONTHS[::3]))
    assert quarterly.rows["inflation"].iloc[-1] == pytest.approx(4)
    assert quarterly.dates[0] == pd.Timestamp("2010-05-05")


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        (100 * CPI.pct_change(), "not a rate of inflation"),
        (100 * CPI.pct_change(12), "not a rate of inflation"),
        (CPI.iloc[::12], "is annual"),
        (pd.concat([CPI, CPI.iloc[:1] + 1]), "different values for 2010-01"),
        (CPI.to_numpy(), "dated pandas Series"),
    ],
)
def test_what_is_no_price_index_is_refused(wrong, message):
    with pytest.raises(rp.DataError, match=message):
        rp.PriceIndex(wrong)


def test_an_index_is_continued_by_one_row_or_on_a_new_base():
    held, whole = rp.PriceIndex(CPI.iloc[:-1]), rp.PriceIndex(CPI).rows
    for new in (CPI.iloc[-1:], CPI.iloc[-24:] / 1.3):
        pd.testing.assert_frame_equal(held.extended(rp.PriceIndex(new)).rows, whole)
    with pytest.raises(rp.DataError, match="moves differently"):
        held.extended(rp.PriceIndex(CPI**4))


def test_the_index_is_found_among_other_columns(tmp_path):
    pd.DataFrame({"CPI": CPI, "CPI inflation": CPI.pct_change()}).to_csv(tmp_path / "cpi.csv")
    assert rp.read_prices(tmp_path / "cpi.csv").levels.tolist() == pytest.approx(CPI.tolist())
    pd.DataFrame({"CPI": CPI, "Core CPI": CPI}).to_csv(tmp_path / "cpi.csv")
    with pytest.raises(rp.DataError, match="Name the price index with `column`"):
        rp.read_prices(tmp_path / "cpi.csv")
