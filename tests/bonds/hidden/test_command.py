import json

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp


def outputs(folder):
    series = pd.read_csv(folder / "series.csv", index_col="date")
    return series, json.loads((folder / "summary.json").read_text())


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """A user's yields to 2007, and an index of output."""
    folder, curve = tmp_path_factory.mktemp("hidden"), rp.samples.hidden(3).curve
    curve.yields.rename(columns=lambda years: f"{12 * years:g}m").to_csv(folder / "yields.csv")
    growth = 0.003 + 0.005 * np.random.default_rng(0).standard_normal(len(curve))
    pd.DataFrame({"<output>": np.exp(growth.cumsum())}, curve.dates).to_csv(folder / "macro.csv")
    return folder


def test_sample_shows_the_truth_beside_monte_carlo_bounds(command, tmp_path):
    assert command("hidden", "--sample", "--bootstrap", 20, "--jobs", 1, "--out", tmp_path) == 0
    series, summary = outputs(tmp_path)
    fit = rp.load(tmp_path / "model.json")
    np.testing.assert_allclose(series.iloc[:, :3], fit.risk_premium(), atol=1e-7)
    assert series["hidden_component"].corr(series["true_hidden_component"]) > 0.5
    assert np.isfinite(series).all(axis=None)
    assert summary["simulated"] and summary["loglikelihood"] == fit.loglikelihood
    table = fit.excess_returns()[["mean", "predictable_variance", "r2", "spanned_share"]]
    assert summary["excess_returns"] == table.rename(index=str).to_dict("index")
    slopes = fit.params.filter(like="level_price_loading").to_numpy()
    np.testing.assert_allclose(series["lambda1_x"], fit.factors() @ slopes, atol=1e-7)
    assert list(summary["by_factors"]) == ["3", "4", "5"]
    assert summary["bootstrap"] == {"replications": 20, "failed": 0}
    assert not summary["cautions"]


def test_own_files_then_an_update(command, files, tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    options = ["--macro", files / "macro.csv", "--factors", 4, "--bond", 3, "--end", 2005]
    options += ["--prior", "none"]
    assert command("hidden", files / "yields.csv", *options, "--out", first) == 0
    summary = outputs(first)[1]
    assert (summary["factors"], summary["bond"], summary["simulated"]) == (4, 3, False)
    assert (summary["prior"], summary["prior_effect"]) == ("none", None)
    assert list(summary["regressions"]["macro"]) == ["<output>, 12-month growth in percent"]
    assert "<output>" not in (first / "report.html").read_text()

    assert command("update", first / "model.json", files / "yields.csv", "--out", second) == 0
    before, after = (outputs(f)[0].filter(regex="factor|component|term") for f in (first, second))
    assert len(after) == len(before) + 24
    np.testing.assert_allclose(after.loc[before.index], before, atol=1e-7)


def test_five_maturities_get_four_factors(command, files, tmp_path, capsys):
    options = ["--maturities", "1,2,3,4,5", "--out", tmp_path]
    assert command("hidden", files / "yields.csv", *options) == 0
    assert outputs(tmp_path)[1]["factors"] == 4
    assert "four are fitted" in capsys.readouterr().err


def test_report_warns_of_a_long_run_mean_far_from_the_sample():
    sample = rp.samples.hidden()
    fit = rp.HiddenFactorModel().fix(
        sample.params, sample.curve.with_yields(sample.curve.values + 8)
    )
    assert any("to settle at" in caution for caution in rp.make_report(fit).page.cautions)


@pytest.mark.parametrize(
    ("options", "code", "message"),
    [
        (["--factors", 9], 2, "Give 2 to 7"),
        (["--factors", 6], 5, "more maturities than factors"),
        (["--bond", 1], 2, "cannot be held"),
        (["--sample"], 2, "not both"),
        (["--end", 1965], 5, "longer sample"),
    ],
)
def test_bad_requests_write_nothing(command, files, tmp_path, capsys, options, code, message):
    assert command("hidden", files / "yields.csv", *options, "--out", tmp_path / "out") == code
    assert message in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


def test_us_report_says_that_a_smoothed_curve_hides_little(command, real_data, tmp_path):
    assert command("hidden", "--data", real_data / "us", "--out", tmp_path) == 0
    series, summary = outputs(tmp_path)
    assert series.index[0] == "1964-01-31"
    assert summary["maturities"] == [0.25, 1, 2, 3, 4, 5]
    assert any("smoothed curve" in caution for caution in summary["cautions"])
    assert "under 0.1%" in summary["answer"] and "0% to 0%" not in json.dumps(summary)
    assert {"CFNAI", "UNRATE"} < set(summary["regressions"]["macro"])
    assert len(summary["regressions"]["surveys"]) == 4
