import json
from functools import partial

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.valuation.data.files import read_newer


@pytest.fixture
def run(command):
    return partial(command, "valuation")


def city(seed, start="2010"):
    data = rp.samples.valuation(seed).data.between(start)
    rent = np.exp(data.growth.fillna(0).cumsum() / 400)
    return pd.DataFrame({"value": data.ratio * rent, "income": rent})


def test_the_sample_shows_the_truth_and_every_check(run, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("riskpremia.valuation.single.DRAWS", 20)
    options = ["--start", 2000, "--starts", 5, "--bootstrap", 2, "--jobs", 1]
    assert run("--sample", "--out", tmp_path, *options) == 0
    summary = json.loads((tmp_path / "summary.json").read_text())
    series = pd.read_csv(tmp_path / "series.csv", index_col="date")
    fit = rp.load(tmp_path / "model.json")
    assert summary["parameters"] == fit.params.to_dict()
    assert summary["loglikelihood"] == fit.loglikelihood
    assert summary["likelihood_ratio_tests"]["returns_constant"]["draws"] == 2
    assert (
        set(summary["optima"]) == {"returns", "growth", "momentum"} < set(summary["out_of_sample"])
    )
    each = series.filter(regex="^expected_return_10y_.*(persistent|momentum)$")
    assert (summary["model"], each.shape[1]) == ("average", 3)
    np.testing.assert_allclose(each.mean(axis=1), series["expected_return_10y"], atol=1e-6)
    logs = np.log(fit.data.ratio)
    assert f"{np.expm1(logs.iloc[-1] - logs.mean()):+.0%}" in (tmp_path / "report.html").read_text()
    np.testing.assert_allclose(
        series[["expected_return", "expected_growth"]], fit.expected(), atol=1e-7
    )
    assert series["expected_return"].corr(series["expected_return_true"]) > 0.8
    assert series.notna().all(axis=None)
    assert "simulated" in capsys.readouterr().out.lower()


def test_a_short_file_is_fitted_and_read_again_the_same_way(run, tmp_path):
    file = tmp_path / "city.csv"
    city(0, "2016")[:-8].to_csv(file)
    columns = ["--price", "value", "--payout", "income", "--mean-yield", 4]
    assert run(file, *columns, "--persistent", "growth", "--starts", 0, "--out", tmp_path) == 0
    assert "too short to forecast" in (tmp_path / "report.html").read_text()
    fit = rp.load(tmp_path / "model.json")
    city(0, "2016")[-8:-7].to_csv(file)
    updated = fit.update(read_newer(fit.data, file))
    assert (updated.persistent, len(updated.data)) == ("growth", len(fit.data) + 1)
    assert updated.data.growth[1:].notna().all()


def test_an_update_reads_the_same_dates_and_estimates_nothing(command, tmp_path, monkeypatch):
    frame, file = city(0, "2000"), tmp_path / "city.csv"
    frame.iloc[0] = 0.0
    frame.index = frame.index.to_period("Q").start_time.strftime("%d/%m/%Y")
    frame[:-2].to_csv(file)
    data = rp.read_valuation(
        file, price="value", payout="income", start=2001, date_order="dmy", mean_yield=4
    )
    fit = rp.ValuationModel().fit(data).with_bootstrap(5, jobs=1)
    fit.save(tmp_path / "old.json")
    frame.to_csv(file)
    monkeypatch.delattr("riskpremia.valuation.uncertainty.multistart")
    monkeypatch.delattr("riskpremia.valuation.forecasting.out_of_sample")
    out = tmp_path / "out"
    assert command("update", tmp_path / "old.json", file, "--date-order", "dmy", "--out", out) == 0
    series = pd.read_csv(out / "series.csv", index_col="date")
    np.testing.assert_allclose(series[fit.bands().columns][:-2], fit.bands(), atol=1e-6)
    assert (
        command(
            "update",
            out / "model.json",
            file,
            "--date-order",
            "dmy",
            "--end",
            "2024Q2",
            "--out",
            out,
        )
        == 0
    )
    pd.testing.assert_frame_equal(rp.load(out / "model.json").bands(10), fit.bands(10))


def test_an_update_may_hold_only_years_of_low_yields(tmp_path):
    frame = city(0).set_axis(["price", "rent"], axis=1)
    frame["price"] *= np.geomspace(1, 6, len(frame))
    fit = rp.PresentValueModel().fix(rp.samples.valuation().params, rp.Valuation(frame[:-1]))
    frame[-24:].to_csv(tmp_path / "new.csv")
    updated = fit.update(read_newer(fit.data, tmp_path / "new.csv"))
    np.testing.assert_allclose(updated.data.ratio, frame["price"] / frame["rent"])


@pytest.mark.parametrize(("frequency", "last"), [("QE", "2023-03-31"), ("ME", "2023-10-31")])
def test_a_lone_fractional_date_is_the_period_that_follows_the_saved_data(
    tmp_path, frequency, last
):
    frame = city(0).set_axis(["price", "rent"], axis=1)
    frame.index = pd.date_range(end=last, periods=len(frame), freq=frequency, name="date")
    frame[-1:].set_axis(pd.Index(["2023.1"], name="date")).to_csv(new := tmp_path / "new.csv")
    fit = rp.PresentValueModel().fix(rp.samples.valuation().params, rp.Valuation(frame[:-1]))
    updated = fit.update(read_newer(fit.data, new))
    np.testing.assert_allclose(updated.data.ratio, frame["price"] / frame["rent"])
    with pytest.raises(rp.DataError, match="a quarter or a month"):
        read_newer(rp.Valuation(frame[:-2]), new)


def test_markets_are_ranked_and_a_bad_one_is_listed(run, tmp_path):
    cities = {"<b>Ayr": city(1), "=Bath": city(2), "Cork": city(3).assign(income=0.0)}
    pd.concat(cities, names=["city"]).to_csv(tmp_path / "cities.csv")
    columns = ["--price", "value", "--payout", "income"]
    assert (
        run(tmp_path / "cities.csv", *columns, "--by", "city", "--jobs", 1, "--out", tmp_path) == 0
    )
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert [market["rank"] for market in summary["markets"].values()] == [1, 2]
    series = pd.read_csv(tmp_path / "series.csv").groupby("market").last()
    for name, market in summary["markets"].items():
        ratio = cities[name]["value"] / cities[name]["income"]
        typical = np.exp(np.log(ratio).mean())
        assert market["against_history"] == pytest.approx(100 * (ratio.iloc[-1] / typical - 1))
        assert (market["verdict"] == "dear") == (ratio.iloc[-1] > ratio[:-1].quantile(0.75))
        assert (market["verdict"] == "cheap") == (ratio.iloc[-1] < ratio[:-1].quantile(0.25))
    assert series["expected_return_10y_lower"].tolist() == pytest.approx(
        [summary["markets"][name]["expected_return_10y_lower"] for name in ("=Bath", "<b>Ayr")]
    )
    assert "income is 0" in summary["failures"]["Cork"]
    assert "<b>Ayr" not in (tmp_path / "report.html").read_text()
    assert run(tmp_path / "cities.csv", *columns, "--out", tmp_path) == 3


def test_a_ranking_of_like_markets_is_called_loose(run, tmp_path):
    pd.concat(dict.fromkeys("ABC", city(1)), names=["city"]).to_csv(file := tmp_path / "like.csv")
    options = ["--price", "value", "--payout", "income", "--by", "city", "--model", "paper"]
    assert run(file, *options, "--jobs", 1, "--out", tmp_path) == 0
    cautions = json.loads((tmp_path / "summary.json").read_text())["cautions"]
    assert any("bands of 2 other markets" in caution for caution in cautions)


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["--sample", "a.csv"],
        ["a.csv", "--by", "x", "--bootstrap", 9],
        ["--sample", "--model", "momentum", "--persistent", "growth"],
    ],
)
def test_options_that_conflict_are_refused(run, arguments, capsys):
    assert run(*arguments) == 2
    assert capsys.readouterr().err.count("\n") == 1


def test_the_momentum_model_runs_alone(run, tmp_path, monkeypatch):
    monkeypatch.setattr("riskpremia.valuation.single.DRAWS", 10)
    assert run("--sample", "--start", 2014, "--model", "momentum", "--out", tmp_path) == 0
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["parameters"] == rp.load(tmp_path / "model.json").params.to_dict()
    assert "momentum_persistence" in summary["parameters"]
