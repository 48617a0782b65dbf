import json
import shutil

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp


def read(folder):
    summary = json.loads((folder / "summary.json").read_text(), parse_constant=pytest.fail)
    return pd.read_csv(folder / "series.csv", index_col="date", parse_dates=True), summary


def test_the_sample_gives_every_output_and_shows_the_truth(command, tmp_path, capsys):
    assert command("termpremium", "--sample", "--start", "2005", "--out", tmp_path) == 0
    series, summary = read(tmp_path)
    for key in [*(f"{years}y" for years in range(1, 11)), "5y5y"]:
        premium = series[f"term_premium_{key}"]
        parts = series[f"expected_{key}"] + premium
        np.testing.assert_allclose(series[f"fitted_{key}"], parts, atol=1e-7)
        assert (series[f"convexity_{key}"] <= 0).all()
        assert (series[f"term_premium_{key}_lower"] < premium).all()
        assert (series[f"term_premium_{key}_upper"] > premium).all()
    assert (series["term_premium_10y"] - series["true_term_premium_10y"]).abs().mean() < 0.25
    assert summary["simulated"]
    assert summary["loglikelihood"] == rp.load(tmp_path / "model.json").loglikelihood
    printed = capsys.readouterr().out
    assert "simulated" in printed.lower()
    assert f"true value {series['true_term_premium_10y'].iloc[-1]:.2f}" in printed


def test_options_reach_the_model_and_the_report(command, own_data, tmp_path, capsys):
    files = [own_data / "yields.csv", "--surveys", own_data / "surveys.csv"]
    options = "--factors 2 --maturities 3m,1y,2y,4y,7y --exact 2y --convexity exclude --floor 2 "
    options += "--start 2001 --end 2024 --estimate-end 2020 --bootstrap 12 --jobs 1 --export tex -q"
    assert command("termpremium", *files, *options.split(), "--out", tmp_path) == 0
    assert capsys.readouterr() == ("", "")
    (series, summary), fit = read(tmp_path), rp.load(tmp_path / "model.json")
    assert fit.model == rp.AffineModel(2, (2,), (0.25, 1, 2, 4, 7), "exclude")
    assert [day.year for day in (series.index[0], fit.estimate_end, series.index[-1])] == [
        2001,
        2020,
        2024,
    ]
    assert not {"fitted_8y", "fitted_5y5y"} & set(series)
    parts = series[["expected_7y", "convexity_7y", "term_premium_7y"]].sum(axis=1)
    np.testing.assert_allclose(series["fitted_7y"], parts, atol=1e-7)
    bands = fit.bootstrap(12, jobs=1).bands(7)
    np.testing.assert_allclose(series["term_premium_7y_upper"], bands.iloc[:, 2], atol=1e-4)
    chance = fit.forecast(floor=2).loc[5, "below_floor"]
    assert summary["probability_below_floor"]["short_rate"]["5"] == pytest.approx(chance)
    assert series["near_floor"][fit.curve.values[:, 0] < 2].all()
    assert not series["near_floor"][fit.curve.values[:, 0] > 5].any()
    assert (tmp_path / "tables" / "parameters.tex").exists()


@pytest.mark.parametrize(("options", "model"), [([], "yields"), (["--model", "acm"], "acm")])
def test_without_surveys(command, own_data, tmp_path, options, model):
    assert command("termpremium", own_data / "yields.csv", *options, "--out", tmp_path) == 0
    series, summary = read(tmp_path)
    assert summary["model"] == model
    assert np.isfinite(series).all(axis=None)
    assert any("(--prior none) gives" in note for note in summary["cautions"]) == (
        model == "yields"
    )


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        ("yields.csv --sample", 2, "not both"),
        ("yields.csv --long-run 2", 2, "standard deviation"),
        ("yields.csv --hold yield_error_sd", 2, "its value"),
        ("yields.csv --hold colour=1", 2, "no parameter colour"),
        ("yields.csv --model acm --long-run 2,1", 2, "no likelihood"),
        ("yields.csv --data .", 2, "stands in for"),
        ("yields.csv --model survey", 2, "Add --surveys"),
        ("yields.csv --model acm --surveys surveys.csv", 2, "reads no surveys"),
        ("yields.csv --factors 9", 2, "1 to 6"),
        ("yields.csv --floor nan", 2, "percent"),
        ("yields.csv --export gif", 2, "Choose from png"),
        ("yields.csv --out yields.csv", 2, "Cannot write"),
        ("series.csv --out .", 2, "would replace the input"),
        ("absent.csv", 3, "absent.csv"),
        ("yields.csv --start 2024", 5, "do not identify"),
    ],
)
def test_refusals_write_nothing(
    command, own_data, tmp_path, monkeypatch, capsys, arguments, code, message
):
    shutil.copytree(own_data, tmp_path, dirs_exist_ok=True)
    shutil.copy(own_data / "yields.csv", tmp_path / "series.csv")
    monkeypatch.chdir(tmp_path)
    assert command("termpremium", *arguments.split()) == code
    assert message in capsys.readouterr().err
    assert len(list(tmp_path.iterdir())) == 3


def test_us_data_against_the_boards_series(command, real_data, tmp_path):
    assert command("termpremium", "--data", real_data / "us", "--out", tmp_path) == 0
    series, summary = read(tmp_path)
    board = rp.us.series("THREEFYTP10", real_data / "published")
    assert ((series["term_premium_10y"] - board) ** 2).mean() ** 0.5 < 0.17
    assert summary["prior"] is None and not summary["left_out"]


def test_beliefs_and_restrictions_are_stated_and_saved(command, own_data, tmp_path):
    options = ["--long-run", "2.5,0.05", "--hold", "yield_error_sd=0.06", "--out", tmp_path]
    assert command("termpremium", own_data / "yields.csv", *options) == 0
    series, summary = read(tmp_path)
    assert series["expected_5y5y"].iloc[-1] == pytest.approx(2.5, abs=0.05)
    assert summary["parameters"]["yield_error_sd"] == 0.06
    assert 0.001 < summary["likelihood_ratio"]["p_value"] <= 1
    assert command("update", tmp_path / "model.json", own_data / "yields.csv", *options[-2:]) == 0
    again = read(tmp_path)[1]
    assert all(again[key] == summary[key] for key in ("long_run", "prior", "likelihood_ratio"))


def test_thin_inputs_are_named(command, own_data, tmp_path, capsys):
    """A short sample, a series of three forecasts, and a yield read because it is exact."""
    surveys = pd.read_csv(own_data / "surveys.csv")
    thin = surveys[(surveys["series"] != "bill over 10 years") | (surveys["date"] > "2020")]
    thin.to_csv(tmp_path / "thin.csv", index=False)
    options = "--start 2015 --estimate-end 2022 --maturities 3m,1y,2y,4y --exact 10y -q"
    options += " --uncertainty sampling"
    files = [own_data / "yields.csv", "--surveys", tmp_path / "thin.csv"]
    assert command("termpremium", *files, *options.split(), "--out", tmp_path) == 0
    assert "Left out" in (warning := capsys.readouterr().err) and "over 10 years" in warning
    summary = read(tmp_path)[1]
    assert "widened 1.4" in (tmp_path / "report.html").read_text()  # for 8 years
    assert summary["yield_errors"]["10y"]["rmse_bp"] < 1e-4


def test_the_chart_of_changes_starts_where_the_table_s_year_does():
    sample = rp.samples.termpremium(start="2022")  # a year before its end was a Sunday
    report = rp.make_report(rp.AffineModel().fix(sample.params, sample.curve, sample.surveys))
    assert report.summary["changes_bp"].loc["year", "from"] == pd.Timestamp("2024-06-28")
    assert "Change since 28 June 2024." in report.page.to_html()
