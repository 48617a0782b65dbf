import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp

PARTS = ["term_premium", "expected", "fitted"]


@pytest.fixture(scope="module")
def sample():
    return rp.samples.termpremium(start="2017")


@pytest.fixture(scope="module")
def fit(sample):
    return rp.AffineModel().fix(sample.params, sample.curve, sample.surveys)


def announcements(sample, days):
    """Window changes that come from moves in the true factors, and the true parts' changes."""
    moves = np.random.default_rng(0).normal(0, 0.05, (len(days), sample.factors.shape[1]))
    factors = sample.factors.copy()
    factors.loc[days] += moves
    moved = replace(sample, factors=factors)

    def change(maturity):
        return (moved.decompose(maturity) - sample.decompose(maturity)).loc[days, PARTS]

    changes = pd.DataFrame({years: change(years)["fitted"] for years in sample.curve.maturities})
    return changes.assign(surprise=moves[:, 0]), change


@pytest.mark.parametrize("maturity", [10, "5y5y"])
def test_the_true_split_of_each_move_is_recovered_however_close_the_events(sample, fit, maturity):
    days = sample.curve.dates[[100, 101, 102, *range(110, 2000, 30)]]
    changes, truth = announcements(sample, days)
    study = rp.EventStudy.from_changes(fit, changes, ["surprise"], maturity=maturity)
    np.testing.assert_allclose(study.changes, truth(maturity), atol=1e-3)
    assert "total_error" not in study.table()  # the parameters were given


def test_a_few_quoted_maturities_stand_for_the_curve_and_two_do_not(sample, fit):
    changes, truth = announcements(sample, sample.curve.dates[100::30])
    study = rp.EventStudy.from_changes(fit, changes[[0.25, 2.0, 10.0, "surprise"]], ["surprise"])
    assert (
        study.changes["term_premium"].corr(truth(10)["term_premium"].set_axis(study.changes.index))
        > 0.95
    )
    with pytest.raises(rp.DataError, match="3 or more"):
        rp.EventStudy.from_changes(fit, changes[[2.0, 10.0, "surprise"]], ["surprise"])


def test_events_outside_the_curve_or_without_a_yield_are_left_out(sample, fit):
    changes = announcements(sample, sample.curve.dates[100::100])[0]
    changes.iloc[3, 0] = np.nan
    changes.loc[pd.Timestamp("2001-05-04")] = changes.loc[pd.Timestamp("2026-05-04")] = 0.01
    study = rp.EventStudy.from_changes(fit, changes, ["surprise"])
    assert study.left_out.year.tolist() == [2001, changes.index[3].year, 2026]


def test_the_models_error_is_the_spread_of_the_slope_over_its_parameters(own_data):
    curve = rp.read_curve(own_data / "yields.csv")
    fit = rp.AffineModel().fit(curve, rp.read_surveys(own_data / "surveys.csv"))
    moves = curve.yields.diff()[10::12] / 4
    changes = moves.assign(surprise=moves[2.0])

    def row(each):
        return (
            rp.EventStudy.from_changes(each, changes, ["surprise"])
            .table()
            .loc["term_premium", "surprise"]
        )

    # Small draws, scaled up again, stay where the slope is linear in the parameters.
    draws = np.random.default_rng(0).multivariate_normal(fit.params, fit.covariance / 1e4, 25)
    others = (replace(fit, params=pd.Series(x, fit.params.index), covariance=None) for x in draws)
    spread = 100 * np.std([row(other)["slope"] for other in others], ddof=1)
    ours = row(fit)
    assert (
        0.7 * spread < (ours["total_error"] ** 2 - ours["standard_error"] ** 2) ** 0.5 < 3 * spread
    )


@pytest.mark.parametrize("model", ["yields", "acm"])
def test_the_command_studies_intraday_quotes(command, tmp_path, model):
    known = rp.samples.rstar()
    for name, frame in (
        ("yields", known.curve.between(2014).yields),
        ("quotes", known.quotes),
        ("events", known.events),
    ):
        labelled = frame.rename(columns=lambda n: n if isinstance(n, str) else f"{n:g}y")
        labelled.to_csv(tmp_path / f"{name}.csv")
    files = ["--events", tmp_path / "events.csv", "--quotes", tmp_path / "quotes.csv"]
    options = ["--model", model, "--factors", 3, "--window", "tight", "--out", tmp_path / "out"]
    assert command("termpremium", tmp_path / "yields.csv", *files, *options) == 0

    events = pd.read_csv(tmp_path / "out" / "events.csv", index_col="time", parse_dates=True)
    before, after = (
        known.quotes[10.0][events.index + pd.Timedelta(minutes=m)].to_numpy() for m in (-10, 20)
    )
    assert np.polyfit(after - before, events["fitted_change"], 1)[0] == pytest.approx(1, abs=0.1)
    np.testing.assert_allclose(
        events.eval("term_premium_change + expected_change"), events["fitted_change"], atol=1e-6
    )
    (rows,) = json.loads((tmp_path / "out" / "summary.json").read_text())["event_studies"].values()
    assert all(row["total_error"] > row["standard_error"] for row in rows)
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert "move the 10-year term premium?" in page and "stocks is the change in that quote" in page


@pytest.mark.parametrize("option", ["--quotes", "--shock", "--window"])
def test_options_without_events_are_refused(command, own_data, tmp_path, capsys, option):
    assert command("termpremium", own_data / "yields.csv", option, "x", "--out", tmp_path) == 2
    assert f"{option} needs --events" in capsys.readouterr().err
