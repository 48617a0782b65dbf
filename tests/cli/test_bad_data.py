"""Slips in a user's files, through the commands."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp


@pytest.fixture(scope="module")
def estimated(own_data, tmp_path_factory):
    path = tmp_path_factory.mktemp("estimated") / "model.json"
    curve = rp.read_curve(own_data / "yields.csv", end="2025-04")
    rp.AffineModel().fit(curve, rp.read_surveys(own_data / "surveys.csv")).save(path)
    return path


@pytest.fixture
def frame(own_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return pd.read_csv(own_data / "yields.csv", index_col="date")


@pytest.fixture
def run(command):
    def run(*arguments):
        assert command(*arguments, "--out", "out") == 0
        premium = pd.read_csv("out/series.csv")["term_premium_10y"].iloc[-1]
        return premium, json.loads(Path("out/summary.json").read_text())["left_out"]

    return run


def written(frame, name="new.csv", last=None):
    frame = frame.copy()
    if last is not None:
        frame.iloc[-1, -1] = last
    frame.to_csv(name)
    return name


def test_slips_are_named_everywhere_and_leave_the_answer_alone(run, frame, own_data, capsys):
    clean, nothing = run("termpremium", written(frame), "--surveys", own_data / "surveys.csv")
    forecasts = pd.read_csv(own_data / "surveys.csv", index_col="date")
    forecasts.iloc[100, forecasts.columns.get_loc("value")] += 30
    frame.iloc[200] = 0
    slipped = written(frame, last=frame.iloc[-1, -1] + 3)
    premium, cells = run("termpremium", slipped, "--surveys", written(forecasts, "forecasts.csv"))
    assert premium == pytest.approx(clean, abs=0.05)
    assert nothing == []
    assert {(cell["date"], cell["series"]) for cell in cells} == {
        (forecasts.index[100], forecasts["series"].iloc[100]),
        (frame.index[200], None),
        (frame.index[-1], "10y"),
    }
    shown, page = capsys.readouterr().out, Path("out/report.html").read_text("utf-8")
    for cell in cells:
        assert cell["reason"] in shown and cell["reason"] in page
    assert len(rp.load("out/model.json").curve.left_out) == 2


@pytest.mark.parametrize("name", ["termpremium", "hidden", "rstar", "inspect"])
def test_every_command_refuses_a_last_row_in_other_units(command, frame, own_data, capsys, name):
    frame.iloc[-1] *= 10
    assert command(name, written(frame), "--surveys", own_data / "surveys.csv") == 3
    message = capsys.readouterr().err
    assert f"new.csv, row {len(frame) + 1}" in message and "--keep-outliers" in message


@pytest.mark.parametrize("options", [["--end", "2025-05"], ["--keep-outliers"]])
def test_the_remedies_work(command, frame, options):
    frame.iloc[-1] *= 10
    assert command("inspect", written(frame), *options) == 0


def test_an_update_leaves_a_slip_out_and_an_emptied_cell_undoes_one(run, frame, estimated):
    week, slip = frame[-5:], frame.iloc[-1, -1] + 3
    right, _ = run("update", estimated, written(week, last=np.nan))
    premium, cells = run("update", estimated, written(week, last=slip))
    assert (premium, [cell["value"] for cell in cells]) == (right, [pytest.approx(slip)])
    premium, cells = run("update", estimated, "new.csv", "--keep-outliers")
    assert abs(premium - right) > 0.2 and cells == []
    assert run("update", "out/model.json", written(week, last=np.nan))[0] == right


def test_a_crisis_once_accepted_stops_no_later_update(run, command, frame, estimated):
    frame.iloc[-2:] += 8
    assert command("update", estimated, written(frame[:-1]), "--out", "out") == 3
    run("update", estimated, "new.csv", "--keep-outliers")
    assert run("update", "out/model.json", written(frame))[1] == []
    frame.iloc[-1] *= 10
    assert command("update", "out/model.json", written(frame), "--out", "out") == 3


@pytest.mark.parametrize("rows", [1, 5])
def test_a_mistyped_year_is_refused(command, frame, estimated, rows, capsys):
    week = frame[-rows:].rename({frame.index[-1]: "2052-06-28"})
    assert command("update", estimated, written(week), "--out", "out") == 3
    assert "2052-06-28" in capsys.readouterr().err
    assert not Path("out/model.json").exists()


def test_two_survey_rows_lose_no_round(run, frame, estimated, own_data):
    forecasts = pd.read_csv(own_data / "surveys.csv", index_col="date")
    one = forecasts[forecasts["series"] == forecasts["series"].iloc[0]]
    two = written(one.iloc[[1, -1]], "two.csv")
    run("update", estimated, written(frame[-5:]), "--surveys", two)
    before, after = (rp.load(path).surveys.rows for path in (estimated, "out/model.json"))
    assert sorted(after["value"]) == sorted(before["value"])
