import json

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.report.episodes import episode_limits

SINCE, UNTIL = "2015-03", "2016-09"


@pytest.fixture(scope="module")
def sample():
    return rp.samples.termpremium(start="2005", every="ME")


@pytest.fixture(scope="module")
def fit(sample):
    return rp.AffineModel(factors=2, convexity="exclude").fit(sample.curve, sample.surveys)


@pytest.fixture(scope="module")
def natural():
    sample = rp.samples.rstar()
    return rp.NaturalRateModel().fit(sample.curve, sample.surveys)


def test_the_parts_add_up_to_the_change(fit):
    table = fit.episode(SINCE, UNTIL)
    assert table["fitted"].to_numpy() == pytest.approx(table[fit.summands].sum(axis=1).to_numpy())
    ends = ["2015-03-31", "2016-09-30"]
    seen = fit.curve.yields.loc[ends].diff().iloc[1]
    assert fit.episode(SINCE, UNTIL, ["2y8y"]).iloc[0]["observed"] == pytest.approx(
        125 * seen[10] - 25 * seen[2]
    )
    moves = rp.changes(fit, since=SINCE, until=UNTIL).iloc[-1]
    assert moves["10-year term premium"] == pytest.approx(table.loc["10y", "term_premium"])


def test_the_band_of_a_change_is_that_of_drawn_parameters(fit):
    """Draws a hundredth of the size, so that they stay linear, with no shared code but `solve`."""
    rng, on, draws = np.random.default_rng(0), [fit.position(SINCE), fit.position(UNTIL)], []
    drift = fit.drift_errors
    covariances = fit.solution().covariances
    for params in rng.multivariate_normal(fit.params, fit.covariance / 1e4, 400, method="eigh"):
        pricer, factors, _ = fit.solve(params)
        states = [rng.multivariate_normal(factors[t], covariances[t] / 1e4) for t in on]
        row = drift.applied(pricer.dynamics, rng.standard_normal(3) / 100).expected(10)[0]
        draws.append(row[1:] @ (states[1] - states[0]))
    found = fit.episode(SINCE, UNTIL, [10]).iloc[0]
    reach = found["expected_upper"] - found["expected"]
    assert reach == pytest.approx(1.645 * 1e4 * np.std(draws), rel=0.12)
    level = fit.bands(10, part="expected").iloc[on[1]]
    assert reach < 100 * (level["expected_upper"] - level["expected"])


def test_the_change_in_rstar_has_a_band_that_grows_with_the_episode(natural):
    dates = natural.curve.dates
    for each in (natural, natural.paper):
        row = each.episode(dates[len(dates) // 2], dates[-1]).iloc[0]
        assert row["observed"] == pytest.approx(row[["rstar", "inflation", "term_premium"]].sum())
        assert row["rstar_lower"] < row["rstar"] < row["rstar_upper"]
    levels = 100 * (natural.bands()["rstar_upper"] - natural.estimates["rstar"])
    short, long = (natural.episode(dates[k]).iloc[0] for k in (-2, len(dates) // 3))
    assert short["rstar_upper"] - short["rstar"] < levels.iloc[-1] / 2
    independent = np.hypot(levels.iloc[-1], levels.iloc[len(dates) // 3])
    assert long["rstar_upper"] - long["rstar"] == pytest.approx(independent, rel=0.25)


@pytest.mark.parametrize(
    ("episode", "message"),
    [
        ("2015", "no episode"),
        ("2016:2015", "Swap"),
        ("2015:2015", "start earlier"),
        ("1990:2015", "series run from"),
        ("2015:2090", "series run from"),
    ],
)
def test_a_bad_episode_is_refused(fit, episode, message):
    with pytest.raises(rp.OptionError, match=message):
        fit.episode(*episode_limits([episode])[0])


def test_an_update_reports_episodes(fit, command, tmp_path):
    fit.save(tmp_path / "old.json")
    given = ["--episode", f"{SINCE}:{UNTIL}", "--episode", "2019:", "--end", "2020"]
    assert command("update", tmp_path / "old.json", *given, "--out", tmp_path / "out") == 0
    first, second = json.loads((tmp_path / "out" / "summary.json").read_text())["episodes"]
    assert (first["from"], second["to"]) == ("2015-03-31", "2020-12-31")
    wanted = fit.episode(SINCE, UNTIL).loc["10y", "term_premium"]
    assert first["changes_bp"]["10y"]["term_premium"] == pytest.approx(wanted)
    assert len(pd.read_csv(tmp_path / "out" / "episodes.csv")) == 10
