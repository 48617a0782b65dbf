import json

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp

QUICK = ["--no-affine", "--bootstrap", "0"]


def outputs(folder):
    series = pd.read_csv(folder / "series.csv", index_col="date", parse_dates=True)
    page = (folder / "report.html").read_text(encoding="utf-8")
    return series, json.loads((folder / "summary.json").read_text()), page


@pytest.fixture(scope="module")
def sample():
    return rp.samples.rstar()


@pytest.fixture(scope="module")
def files(sample, tmp_path_factory):
    """The sample as a user's own files, with the quotes' times in UTC and the events' local."""
    folder = tmp_path_factory.mktemp("inputs")

    def labelled(frame):
        return frame.rename(columns=lambda name: name if isinstance(name, str) else f"{name:g}y")

    labelled(sample.curve.between(2008).yields).to_csv(folder / "yields.csv")
    sample.surveys.rows.to_csv(folder / "surveys.csv", index=False)
    labelled(sample.quotes.tz_convert(None)).to_csv(folder / "quotes.csv")
    sample.events.tz_localize(None).to_csv(folder / "events.csv")
    before, after = (
        sample.quotes.loc[sample.events.index + pd.Timedelta(minutes=minutes)]
        for minutes in (-10, 20)
    )
    labelled(after - before.to_numpy()).to_csv(folder / "changes.csv")
    return folder


@pytest.fixture
def run_own(command, files):
    own = [files / "yields.csv", "--surveys", files / "surveys.csv"]
    return lambda out, *arguments: command("rstar", *own, "--out", out, *QUICK, *arguments)


def test_the_sample_gives_every_figure_with_the_truth(command, sample, tmp_path, capsys):
    assert command("rstar", "--sample", "--bootstrap", 50, "--out", tmp_path) == 0
    series, summary, page = outputs(tmp_path)
    for name in ("rstar", "nominal", "inflation"):
        assert series[name].between(series[f"{name}_lower"], series[f"{name}_upper"]).all()
    np.testing.assert_allclose(series["rstar_true"], sample.truth["rstar"], atol=1e-7)
    np.testing.assert_allclose(
        rp.load(tmp_path / "model.json").estimates["rstar"], series["rstar"], atol=1e-7
    )
    paper = rp.NaturalRateModel(method="paper").fit(sample.curve, sample.surveys)
    np.testing.assert_allclose(series["rstar_paper"], paper.estimates["rstar"], atol=1e-7)
    assert f"gives {paper.estimates['rstar'].iloc[-1]:.2f}%" in summary["answer"]
    assert summary["method"] == "tracking" and summary["tracking"]["nominal"]["forecasts"] == 120
    assert summary["simulated"] and set(summary["bandwidths"]["nominal"]) == {"6m", "5y", "10y"}
    assert len(summary["event_studies"]) == len(summary["affine_comparison"]) == 2
    for title in ("linear regressions", "daily changes", "around the announcement", "only yields"):
        assert title in page
    assert "121 surveys of the short rate" in capsys.readouterr().out


def test_own_files_with_intraday_quotes(run_own, sample, files, tmp_path):
    quotes = ["--quotes", files / "quotes.csv", "--quotes-timezone", "UTC"]
    events = ["--events", files / "events.csv", "--window", "5,30"]
    assert run_own(tmp_path, *quotes, *events, "--bandwidths", "2,inf,1") == 0
    model = rp.NaturalRateModel(bandwidths=(2, np.inf, 1))
    fit = model.fit(sample.curve.between(2008), sample.surveys)
    series, summary, _ = outputs(tmp_path)
    np.testing.assert_allclose(series["rstar"], fit.estimates["rstar"], atol=1e-7)
    study = rp.EventStudy.from_quotes(
        fit, sample.quotes, sample.events, ["rate", "stocks"], window=(5, 30)
    )
    (rows,) = summary["event_studies"].values()
    assert [row["slope"] for row in rows] == pytest.approx(study.table()["slope"].tolist())
    intraday = pd.read_csv(tmp_path / "intraday.csv", index_col="time", parse_dates=True)
    assert list(intraday.index) == list(sample.quotes.index)


def test_ready_changes_and_other_estimates(run_own, files, tmp_path):
    (tmp_path / "staff.csv").write_text("date,<b>Staff</b>\n2015Q1,1.0\n2020Q1,0.5\n")
    options = ["--events", files / "changes.csv", "--shock", "rate", "--end", 2022]
    assert run_own(tmp_path, *options, "--published", tmp_path / "staff.csv") == 0
    _, summary, page = outputs(tmp_path)
    assert [row["shock"] for row in summary["event_studies"]["as given"]] == ["rate", "rate"]
    latest = {"rstar": 0.5, "date": "2020-03-31", "source": "staff.csv", "sidedness": "not stated"}
    assert summary["published"] == {"<b>Staff</b>": latest}
    assert "Staff" in page and "<b>Staff" not in page and "lack yields" not in page


def test_real_time_estimates_ignore_everything_released_later(sample):
    curve, day = sample.curve.between(2016, 2023), "2023-05-31"
    rows, rng = sample.surveys.between(2016).rows, np.random.default_rng(0)
    surveys = rp.Surveys.from_rows(rows.assign(date=rows["date"] + pd.offsets.MonthBegin()))
    late_yields = (curve.dates > day)[:, None] * rng.normal(size=curve.values.shape)
    late_answers = (surveys.rows["date"] > day) * rng.normal(size=len(surveys))
    assert (surveys.rows["date"] == "2023-06-01").any()
    model = rp.NaturalRateModel(blue_chip=True)  # taken before their release, yet unknown until it
    honest = rp.real_time(model, curve, surveys, start=2023).estimates
    scrambled = rp.real_time(
        model,
        curve.with_yields(curve.values + late_yields),
        surveys.with_values(surveys.rows["value"] + late_answers),
        start=2023,
    ).estimates
    pd.testing.assert_frame_equal(scrambled[:day], honest[:day], check_exact=True)
    assert (scrambled["rstar"] != honest["rstar"])["2023-06":].all()


def test_real_time_ends_on_the_full_sample_estimate(command, tmp_path):
    assert (
        command("rstar", "--sample", "--start", 2020, "--real-time", *QUICK, "--out", tmp_path) == 0
    )
    series, _, page = outputs(tmp_path)
    history = pd.read_csv(tmp_path / "real_time.csv", index_col="date", parse_dates=True)
    assert history["rstar"].iloc[-1] == pytest.approx(series["rstar"].iloc[-1])
    assert "in real time" in page and "surveys were too few" in page and "more failed" not in page


@pytest.mark.parametrize("method", ["tracking", "paper"])
def test_update_continues_a_saved_model_with_its_method_and_draws(command, tmp_path, method):
    options = ["--no-affine", "--bootstrap", 20, "--method", method, "--end", 2023]
    assert command("rstar", "--sample", "--start", 2015, *options, "--out", tmp_path / "old") == 0
    saved = tmp_path / "old" / "model.json"
    assert command("update", saved, "--sample", "--out", tmp_path / "new") == 0
    (old, _, _), (new, summary, _) = (outputs(tmp_path / name) for name in ("old", "new"))
    assert new.index[-1].year == 2024
    np.testing.assert_allclose(new.loc[old.index], old, atol=2e-8)
    assert (summary["method"], summary["bootstrap"]["draws"]) == (method, 20)
    assert new["rstar"].equals(new["rstar_paper"]) == (method == "paper")


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["--bandwidths", "best"], 2, "no bandwidth rule"),
        (["--bandwidths", "1,2"], 2, "one for each"),
        (["--maturities", "6m,20y"], 2, "no maturity of 20y"),
        (["--window", "tight"], 2, "--quotes"),
        (["--maturities", "10y,2y", "--bandwidths", "1,3"], 2, "shortest yield up"),
        (["--no-affine", "--affine-bootstrap", "9"], 2, "Leave out --no-affine"),
        (["--quotes-timezone", "UTC"], 2, "--quotes"),
        (["--sample"], 2, "not both"),
        (["--start", "2023"], 5, "Only 8 surveys"),
    ],
)
def test_bad_input_gives_one_error_and_no_output(
    run_own, tmp_path, capsys, arguments, code, message
):
    assert run_own(tmp_path / "out", *arguments) == code
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_own_yields_need_surveys(command, files, tmp_path, capsys):
    assert command("rstar", files / "yields.csv", "--out", tmp_path) == 3
    assert "--surveys" in capsys.readouterr().err


def test_us_data_with_events_and_published_estimates(command, real_data, tmp_path):
    data = ["--data", real_data / "us", "--published", real_data / "published"]
    assert command("rstar", *data, "--end", 2020, *QUICK, "--out", tmp_path) == 0
    _, summary, page = outputs(tmp_path)
    assert summary["regressions"]["nominal"]["surveys"] == 29
    published = summary["published"]
    assert [row["sidedness"] for row in published.values()] == ["two-sided", "one-sided"]
    assert published["Laubach-Williams"]["date"].startswith("2020-1")
    assert "Holston-Laubach-Williams" in page and "on 2009-03-18" in page


def test_us_estimates_are_steady_whenever_the_sample_ends(real_data):
    curve = rp.us.curve(real_data / "us", start=1990, maturities=(0.5, 5, 10), bills=False)
    surveys = rp.us.surveys(real_data / "us", series="all")
    for year in range(2010, 2026):
        fit = rp.NaturalRateModel().fit(curve.between(None, year), surveys.between(None, year))
        assert fit.estimates["rstar_paper"].between(-1, 3.5).all()
        assert fit.estimates["rstar_paper"].diff().abs().max() < 0.35
    for name, limit in (("nominal", 0.38), ("inflation", 0.14)):
        errors = fit.survey_forecasts().loc[name]["2005":].eval("survey - forecast")
        assert (errors**2).mean() ** 0.5 < limit
