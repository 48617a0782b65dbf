"""Official data, from a folder of made-up files and from a server on this machine."""

import os
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.data.sources import download, us
from riskpremia.data.zeros import svensson_yields

GOOD = b"observation_date,RATE\n2024-01-01,5.33\n2024-02-01,5.31\n"
PARAMETERS = {"BETA0": 5, "BETA1": -2, "BETA2": 1, "BETA3": 0, "TAU1": 2, "TAU2": -999.99}
RELEASES = (
    "Survey  Deadline  Release\n\n2019 Q1   3/12/19**   3/22/19**\n     Q2\t5/7/19\t5/10/19\n"
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("us")
    days = pd.bdate_range("2019-01-01", periods=30, name="Date")
    board = pd.DataFrame(PARAMETERS | {f"SVENY{n:02d}": 3 + n / 10 for n in range(1, 11)}, days)
    (folder / "feds200628.csv").write_text('"Note: a title."\n\n' + board[:25].to_csv())
    pd.DataFrame({"DTB3": 2.4}, days[:20]).to_csv(folder / "DTB3.csv")
    pd.DataFrame({"DTB6": 2.5}, days).to_csv(folder / "DTB6.csv")
    rounds = pd.DataFrame({"YEAR": 2019, "QUARTER": [1, 2, 3]})
    bills = rounds.assign(TBILL1=9.0, TBILL4=2.6, TBILL6=2.8, TBILLB=2.9)
    bills.to_excel(folder / "mean_tbill_level.xlsx", index=False)
    rounds.assign(BILL10=[2.7, "#N/A", "#N/A"]).to_excel(
        folder / "mean_bill10_level.xlsx", index=False
    )
    (folder / "spf-release-dates.txt").write_text(RELEASES)
    return folder


@pytest.fixture(autouse=True)
def publishers(server, folder, monkeypatch):
    """Every address leads to the local server."""
    server.folder, server.real_address = folder, us._address
    monkeypatch.setattr(us, "_address", lambda name: server.address + name)


def cached_days_ago(server, days):
    server.answers = [GOOD]
    path = us.path("RATE.csv")
    os.utime(path, (time.time() - days * 86400,) * 2)
    return path


def test_the_default_curve(folder, server):
    yields = us.curve(folder).yields
    assert yields.columns.tolist() == [0.25, 0.5, 1, 2, 4, 7, 10]
    assert yields.count().tolist() == [20, 25, 25, 25, 25, 25, 25]
    assert yields.iloc[0, 2:].tolist() == [3.1, 3.2, 3.4, 3.7, 4]
    assert np.exp(-yields.iloc[0, 1] / 100 * 182 / 365) == pytest.approx(1 - 0.025 * 182 / 360)
    assert not server.asked


def test_other_maturities_come_from_the_parameters(folder):
    expected = svensson_yields(np.array([[5, -2, 1, 0, 2, 1.0]]), [0.5, 1.5, 5])[0]
    assert us.svensson([0.5, 1.5, 5], folder).values[0] == pytest.approx(expected)
    mixed = us.curve(folder, maturities=[0.5, 1.5, 5], bills=False)
    assert mixed.values[0] == pytest.approx([*expected[:2], 3.5])
    with pytest.raises(rp.OptionError, match="30 years"):
        us.curve(folder, maturities=[40])


def test_surveys_are_dated_by_release_with_calendar_windows(folder):
    surveys = us.surveys(folder)
    rows = surveys.select("TBILL4").rows
    assert surveys.series == ("BILL10", "TBILL4", "TBILL6")
    assert rows["date"].astype(str).tolist() == ["2019-03-22", "2019-05-10", "2019-08-31"]
    for edge, first in (("start", "2019-07-01"), ("end", "2019-10-01")):
        days = rows["date"] + pd.to_timedelta((rows[edge] * 365.25).round(), "D")
        assert days.tolist() == pd.date_range(first, periods=3, freq="QS").tolist()
    assert np.exp(-rows["value"][0] / 100 * 91 / 365) == pytest.approx(1 - 0.026 * 91 / 360)
    decade = surveys.select("BILL10").rows.iloc[0]
    edges = decade["date"] + pd.to_timedelta(
        np.round(365.25 * decade[["start", "end"]].to_numpy(float)), "D"
    )
    assert edges.astype(str).tolist() == ["2019-01-01", "2029-01-01"]


def test_a_folder_that_lacks_a_file_never_downloads(tmp_path, server):
    with pytest.raises(rp.DataError, match=r"has no feds200628\.csv"):
        us.curve(tmp_path)
    with pytest.raises(rp.DataError, match="not a folder"):
        us.curve(tmp_path / "absent")
    assert not server.asked


def test_downloads_give_the_same_data_and_are_cached(folder, server):
    for _ in range(2):
        pd.testing.assert_frame_equal(us.curve().yields, us.curve(folder).yields)
        pd.testing.assert_frame_equal(us.surveys().rows, us.surveys(folder).rows)
    assert len(server.asked) == 6
    assert "Downloaded on" in us.curve().describe()["Notes"]


@pytest.mark.parametrize("failure", [503, 429, "cut", "silence"])
def test_passing_failures_are_retried(server, monkeypatch, failure):
    monkeypatch.setattr(download, "SILENCE_SECONDS", 1.0)
    server.answers = [failure, GOOD]
    assert us.series("RATE").tolist() == [5.33, 5.31]


@pytest.mark.parametrize(
    "answers", [[404], [500] * 3, [b"<html><body>2024-01-01,1</body></html>"], [b""], [b"Busy"]]
)
def test_without_a_copy_a_failure_names_the_ways_out(server, tmp_path, answers):
    server.answers = list(answers)
    with pytest.raises(rp.DownloadError, match=r"`data`.*`sample`"):
        us.series("RATE")
    assert len(server.asked) == len(answers)
    assert not list(tmp_path.rglob("*.*"))


@pytest.mark.parametrize(
    "failure", [500, "cut", b"<!DOCTYPE html><p>Page not found", b"date,status\n2024-03-01,down\n"]
)
def test_a_failure_never_spoils_the_cache_and_says_its_age(server, failure):
    path = cached_days_ago(server, 3)
    server.answers = [failure]
    with pytest.warns(UserWarning, match=r"3\.0 days old"):
        assert us.series("RATE").tolist() == [5.33, 5.31]
    assert path.read_bytes() == GOOD


def test_a_cache_that_cannot_be_written_is_named(server, tmp_path):
    (tmp_path / "downloads").write_text("not a folder")
    server.answers = [GOOD]
    with pytest.raises(rp.DownloadError, match="RISKPREMIA_CACHE"):
        us.series("RATE")


def test_an_old_copy_is_renewed(server):
    cached_days_ago(server, 1)
    server.answers = [GOOD + b"2024-03-01,5.3\n"]
    assert len(us.series("RATE")) == 3


def test_an_endless_answer_is_cut_off(server, monkeypatch):
    monkeypatch.setattr(download, "MAX_BYTES", 10)
    server.answers = [GOOD]
    with pytest.raises(rp.DownloadError, match="does not end"):
        us.series("RATE")


def test_each_publisher_gets_a_user_agent_that_it_accepts(server, monkeypatch):
    us.path("feds200628.csv")
    assert server.agent.startswith("riskpremia/")
    address = f"{server.address}graph/fredgraph.csv?id=RATE"
    monkeypatch.setattr(us, "_address", lambda name: address)
    server.answers = [GOOD]
    us.series("RATE")
    assert server.agent.startswith("Python-urllib/")


def test_addresses(server):
    assert server.real_address("DTB3.csv").endswith("fredgraph.csv?id=DTB3")
    assert server.real_address("feds200628.csv").endswith("yield-curve-tables/feds200628.csv")
    with pytest.raises(rp.OptionError):
        server.real_address("../DTB3.csv")


def test_the_real_files(real_data):
    curve, surveys = us.curve(real_data / "us"), us.surveys(real_data / "us", series="all")
    assert curve.dates[0] == pd.Timestamp("1990-07-02")
    assert (curve.yields[0.5] - curve.yields[1]).abs().median() < 0.25
    assert len(surveys.series) == 19
    assert pd.Timestamp("2019-03-22") in set(surveys.select("BILL10").rows["date"])
    month_ends = us.svensson([1, 5, 10], real_data / "us", start=1972).resample("monthly")
    published = us.curve(real_data / "us", start=1972, maturities=[1, 5, 10]).resample("monthly")
    # On a handful of days the Board's parameters do not quite give its own yields.
    assert np.quantile(np.abs(month_ends.values - published.values), 0.99) < 0.001


def test_the_module_is_reached_from_the_package_alone():
    subprocess.run([sys.executable, "-c", "import riskpremia; riskpremia.us.curve"], check=True)


def test_a_slipped_parameter_costs_the_acm_curve_its_date(tmp_path):
    days = pd.bdate_range("2019-01-01", periods=30, name="Date")
    board = pd.DataFrame(PARAMETERS, days)
    board.iloc[[10, -1], 0] *= 10
    board.to_csv(tmp_path / "feds200628.csv")
    pd.DataFrame(
        {"FEDFUNDS": 2.4}, pd.date_range("2019", periods=3, freq="MS", name="Date")
    ).to_csv(tmp_path / "FEDFUNDS.csv")
    with pytest.raises(rp.DataError, match=f"{days[-1]:%Y-%m-%d}"):
        us.acm_curve(tmp_path)
    curve = us.acm_curve(tmp_path, end=days[-2])
    assert [cell.date for cell in curve.left_out] == [f"{days[10]:%Y-%m-%d}"]
    assert curve.dates.equals(days.delete([10, -1]))
    kept = us.acm_curve(tmp_path, keep_outliers=True)
    assert (len(kept), kept.source.outliers_kept) == (30, True)
