"""`termpremium --model shadow`, and the choice that `auto` makes."""

import json

import pandas as pd
import pytest


@pytest.fixture
def run(tmp_path, monkeypatch, truth, command):
    monkeypatch.chdir(tmp_path)
    yields = truth.curve.yields.rename(columns=lambda years: f"{12 * years:.0f}m")
    yields[:"2020"].to_csv("old.csv")
    yields["2020":].to_csv("new.csv")
    pd.Series({"1990-01-01": 0.1}, name="rate").rename_axis("date").to_csv("floor.csv")

    def run(*arguments):
        assert command(*arguments, "--out", "out") == 0
        summary = json.loads((tmp_path / "out/summary.json").read_text())
        return summary, pd.read_csv("out/series.csv", index_col=0)

    return run


def test_auto_takes_the_floor_only_if_the_estimation_sample_has_one(run, capsys, truth):
    summary, series = run("termpremium", "old.csv", "--compare", "--jobs", "1")
    assert summary["model"] == "shadow" and summary["factors"] == 3
    assert "sat at a floor" in capsys.readouterr().out
    assert {"shadow_rate", "shadow_rate_lower", "floor", "liftoff_months"} <= set(series)
    assert {"shadow", "yields"} <= set(summary["comparison"]["latest"])
    assert run("termpremium", "old.csv", "--model", "yields", "--floor", "0.1")[0]["floor"] == 0.1
    early = str(truth.curve.yields.iloc[:, 0].lt(0.3).idxmax().year)
    assert run("termpremium", "old.csv", "--estimate-end", early)[0]["model"] == "yields"


def test_a_comparison_says_that_it_drops_judgements(run):
    options = ["--model", "yields", "--start", "2010", "--factors", "2", "--jobs", "1"]
    summary = run("termpremium", "old.csv", *options, "--compare", "--long-run", "3,0.5")[0]
    assert any("without the judgements" in caution for caution in summary["cautions"])


def test_a_floor_from_a_file_is_continued_by_update(run, capsys, command):
    before = run("termpremium", "old.csv", "--floor", "floor.csv")[1]
    assert (before["floor"] == 0.1).all()
    pd.Series({"2022-01-01": -0.1}, name="rate").rename_axis("date").to_csv("floor.csv")
    after = run("update", "out/model.json", "new.csv", "--floor", "floor.csv")[1]
    pd.testing.assert_frame_equal(after.loc[before.index], before, check_dtype=False)
    assert after["floor"].iloc[-1] == -0.1
    for wrong in (["--model", "yields", "--floor", "floor.csv"], ["--floor", "missing.csv"]):
        assert command("termpremium", "old.csv", *wrong) != 0
        assert "floor" in capsys.readouterr().err


def test_official_us_data_stay_gaussian_with_the_floor_beside_them(run, real_data):
    dates = ("--start", "2012", "--end", "2020-08")
    summary, series = run("termpremium", "--data", real_data / "us", *dates)
    assert summary["model"] == "survey" and "shadow_rate" not in series
    assert summary["lower_bound"]["liftoff_months_by_probability"]["0.5"] > 6


def test_an_update_that_reaches_the_floor_shows_it_too(run, real_data):
    data = ("--data", real_data / "us")
    assert "lower_bound" not in run("termpremium", *data, "--start", "2012", "--end", "2018")[0]
    summary = run("update", "out/model.json", *data, "--end", "2020-08")[0]
    assert summary["model"] == "survey"
    assert summary["lower_bound"]["liftoff_months_by_probability"]["0.5"] > 6
    assert "lower_bound" not in run("update", "out/model.json", *data, "--end", "2023-08")[0]
