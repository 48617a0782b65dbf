"""Each market from made-up files in its publisher's layout, in a folder and on a local server."""

import io
import json
import os
import zipfile

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.data.sources import download, markets
from riskpremia.data.sources.recipes import read_again
from riskpremia.data.zeros import svensson_yields
from tests.data.made import ecb_round

DAYS = pd.bdate_range("2023-01-02", periods=300, name="Date")
LEVEL = 3 + np.cumsum(np.random.default_rng(0).normal(0, 0.02, len(DAYS))).round(4)
PARAMETERS = pd.DataFrame(
    {"BETA0": LEVEL, "BETA1": -1.0, "BETA2": 1.0, "BETA3": 0.5, "TAU1": 2.0, "TAU2": 8.0}, DAYS
)


def rates(years):
    return pd.DataFrame(svensson_yields(PARAMETERS.to_numpy(), years), DAYS, years)


def gilts(year):
    with pd.ExcelWriter(content := io.BytesIO(), engine="xlsxwriter") as book:
        for sheet, title, unit, labels in (
            (
                "2. fwd curve",
                "UK instantaneous nominal forward curve",
                "years",
                np.arange(1, 21) / 2,
            ),
            ("3. spot, short end", "UK nominal spot curve, short end", "months", np.arange(1, 13)),
            ("4. spot curve", "UK nominal spot curve", "years", np.arange(1, 21) / 2),
        ):
            frame = rates(labels / (12 if unit == "months" else 1)).loc[year] + ("fwd" in sheet)
            frame = frame.set_axis(labels, axis=1).rename_axis(f"{unit}:")
            frame.to_excel(book, sheet_name=sheet, startrow=2)
            book.sheets[sheet].write("B1", title)
    return content.getvalue()


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("markets")
    key = "YC.B.U2.EUR.4F.G_N_A.SV_C_YM"
    long = PARAMETERS.stack().rename_axis(["TIME_PERIOD", "DATA_TYPE_FM"]).rename("OBS_VALUE")
    long = long.reset_index().eval("FREQ = 'B'").iloc[:, [3, 1, 0, 2]]
    long.set_index((f"{key}." + long["DATA_TYPE_FM"]).rename("KEY")).to_csv(folder / f"{key}.csv")
    for name, parameter in zip(markets._MARKETS["de"].yields.addresses, PARAMETERS, strict=True):
        head = f'"",{name[:-4]},{name[:-4]}_FLAGS\nDecimals,5,\nlast update,2024-03-01 11:54:33,\n'
        rows = PARAMETERS[[parameter]].assign(flags="").to_csv(header=False)
        (folder / name).write_text(f"{head}2023-01-01,.,No value available\n{rows}")
    with zipfile.ZipFile(folder / "glcnominalmonthedata.zip", "w") as archive:
        for year in ("2023", "2024"):
            archive.writestr(f"GLC Nominal month end data_{year}.xlsx", gilts(year))
    par = rates([1, 2, 3, 5, 7, 10, 20]).add_suffix("Y")
    for name, rows in (("jgbcme_all.csv", par[:-9]), ("jgbcme.csv", par[-9:])):
        text = rows.to_csv(date_format="%Y/%m/%d") + ',,,,,,,\n"※If you cannot download",,,,,,,\n'
        (folder / name).write_text("Interest Rate,,,,,,,(Unit : %)\n" + text, encoding="cp932")
    zeros = rates(np.arange(1, 41) / 4).rename_axis("Series ID")
    titles = "".join(f",Zero-coupon yield – {years:g} yrs" for years in zeros)
    rows = zeros.rename(columns=lambda y: f"FZCY{100 * y:.0f}D").to_csv(date_format="%d-%b-%Y")
    (folder / "f17-yields.csv").write_text(f"F17 RATES\nTitle{titles}\n\n{rows}", encoding="cp1252")
    with zipfile.ZipFile(folder / "SPF_individual_forecasts.zip", "w") as archive:
        for quarter in pd.period_range("2023Q1", periods=4, freq="Q"):
            archive.writestr(f"{quarter}.csv", ecb_round(quarter))
    (folder / "ECBDFR.csv").write_text("observation_date,ECBDFR\n2019-09-18,-0.5\n")
    return folder


@pytest.fixture(autouse=True)
def publishers(server, folder, monkeypatch):
    """Every address leads to the local server."""
    fetch, server.folder = download.fetch, folder
    monkeypatch.setattr(
        download, "fetch", lambda _, name, check: fetch(server.address + name, name, check)
    )


@pytest.mark.parametrize("market", ["ea", "de", "uk", "jp", "au"])
def test_each_market_keeps_its_conventions(server, folder, market):
    curve = rp.markets.curve(market, folder)
    assert not server.asked
    expected = rates([0.25, 0.5, 1, 2, 3, 5, 7, 10]).loc[:, {"de": 0.5, "jp": 1}.get(market) :]
    if market == "de":
        expected = 100 * np.log1p(expected / 100)
    if market == "jp":
        expected = rp.Curve(rates([1, 2, 3, 5, 7, 10, 20]), quote="par").yields.loc[:, :10]
    np.testing.assert_allclose(curve.values, expected, atol=1e-8)
    assert curve.source.market and not curve.source.guesses

    for _ in range(2):
        pd.testing.assert_frame_equal(rp.markets.curve(market).yields, curve.yields)
    assert len(server.asked) == len(set(server.asked)) > 0


@pytest.mark.parametrize("market", ["ea", "uk"])
@pytest.mark.parametrize("answer", [b"<!DOCTYPE html><p>Moved", b"", "half a zip"])
def test_a_bad_answer_is_one_error_and_leaves_the_cache_whole(
    server, folder, tmp_path, market, answer
):
    if answer == "half a zip":
        answer = (folder / "glcnominalmonthedata.zip").read_bytes()[:9000]
    server.answers = [answer]
    with pytest.raises(rp.DownloadError, match="no cached copy"):
        rp.markets.curve(market)
    assert not list(tmp_path.rglob("*.*"))

    good = rp.markets.curve(market)
    (cached,) = tmp_path.rglob("*.*")
    os.utime(cached, (0, 0))
    server.answers = [answer]
    with pytest.warns(UserWarning, match="days old"):
        pd.testing.assert_frame_equal(rp.markets.curve(market).yields, good.yields)


def test_japan_runs_without_the_current_months_file(server, folder):
    server.answers = [(folder / "jgbcme_all.csv").read_bytes(), 404]
    with pytest.warns(UserWarning, match="latest days"):
        assert rp.markets.curve("jp").dates[-1] == DAYS[-10]


def test_the_euro_areas_survey_and_floor(folder, tmp_path):
    for data in (None, folder):
        assert rp.markets.surveys("ea", data).series == ("MRO quarter +1", "MRO year +2")
        assert "HICP long run" in rp.markets.surveys("de", data, series="all").series
        assert rp.markets.floor("ea", data).tolist() == [-0.5]
    assert rp.markets.floor("jp") is None
    (tmp_path / "empty").mkdir()
    assert not rp.markets.has_surveys("uk") and not rp.markets.has_surveys("ea", tmp_path / "empty")


def test_what_is_missing_is_named(folder, tmp_path):
    with pytest.raises(rp.DataError, match=r"has no f17-yields\.csv.*rba\.gov\.au"):
        rp.markets.curve("au", tmp_path)
    with pytest.raises(rp.OptionError, match="no maturity of 3m"):
        rp.markets.curve("jp", folder, maturities=["3m", "1y"])
    with pytest.raises(rp.OptionError, match="us, ea, de"):
        rp.markets.curve("fr")


def test_a_saved_curve_says_how_to_read_it_again(folder):
    curve = rp.markets.curve("au", folder, start="2023-03", end="2023-06")
    saved = rp.Curve.from_dict(json.loads(json.dumps(curve.to_dict())))
    again = read_again(saved.source, folder)
    assert (again.dates[0], again.dates[-1]) == (curve.dates[0], DAYS[-1])
    assert again.source.market == "Australia"


@pytest.mark.parametrize(
    ("market", "day", "ten_years"),
    [
        ("ea", "2004-09-06", 4.21),
        ("de", "2020-12-30", -0.57),
        ("uk", "2024-03-31", 3.89),
        ("jp", "2024-03-29", 0.76),
        ("au", "2024-03-28", 3.96),
    ],
)
def test_the_real_files(real_data, market, day, ten_years):
    curve = rp.markets.curve(market, real_data)
    assert curve.yields.loc[day, 10] == pytest.approx(ten_years, abs=0.005)
