from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.linalg import toeplitz
from scipy.stats import multivariate_normal

import riskpremia as rp
from riskpremia.rstar.horizons import direct_surveys
from riskpremia.rstar.tracking import GRID


def drifting(curve, seed, every=3):
    """Two expectations that wander, whatever yields do, and surveys; on odd seeds, errors last."""
    rng = np.random.default_rng(seed)
    walks = rng.normal(0, 0.2 / 12**0.5, (len(curve), 2)).cumsum(axis=0) + np.array([4, 2])
    truth = pd.DataFrame(walks, curve.dates, ["short_rate", "inflation"])
    lasting = toeplitz(0.5 ** (np.arange(len(curve)) / 12))
    root = np.linalg.cholesky(lasting) if seed % 2 else np.eye(len(curve))
    answers = (truth + root @ rng.normal(0, 0.15, truth.shape))[::every]
    return truth.eval("short_rate - inflation"), direct_surveys(dict(answers.items()))


@pytest.fixture(scope="module")
def monthly(sample):
    return sample.curve.resample("monthly")


def test_the_estimate_and_its_band_are_those_of_a_dense_normal_mixture(monthly):
    curve, n = monthly.between(2009), 16
    surveys = drifting(curve, 0, every=12)[1]
    fit = rp.NaturalRateModel().fit(curve, surveys)
    answers = surveys.select(variable="short_rate").rows["value"].to_numpy()
    yields, days = curve.yields[[0.5, 5.0, 10.0]], (curve.dates - curve.dates[0]).days.to_numpy()
    rows = [*range(0, 12 * n, 12), len(curve) - 1]  # the surveys, then the last date
    decay = 0.5 ** ((days[rows, None] - days) / 365.25 / 3) * (days[rows, None] >= days)
    trend = decay @ yields[10.0] / decay.sum(axis=1)
    x, trend = yields.to_numpy()[rows] - yields.to_numpy()[0], trend - trend[0]
    years = np.append(np.arange(n), n - 1 + (days[-1] - days[rows[-2]]) / 365.25)

    scores, means, variances = [], [], []
    for walk, noise, slope, share in GRID.to_numpy():
        K = 1e4 + walk**2 * np.minimum.outer(years, years) + slope**2 * x @ x.T
        K += 0.25 * np.outer(trend, trend)
        S = K[:n, :n] + noise**2 * (share * toeplitz(0.5 ** np.arange(n)) + (1 - share) * np.eye(n))
        root = np.linalg.cholesky(S)
        each = multivariate_normal.logpdf(np.linalg.solve(root, answers)) - np.log(np.diag(root))
        scores.append(each @ 0.9 ** ((days[rows[-2]] - days[rows[:n]]) / 365.25))
        gain = np.linalg.solve(S, K[:n, n])
        means.append(gain @ answers)
        variances.append(K[n, n] - gain @ K[:n, n])
    weights = np.exp(scores - np.max(scores))
    mean = np.average(means, weights=weights)
    sd = np.average(variances + (means - mean) ** 2, weights=weights) ** 0.5
    last = fit.bands(level=0.95).iloc[-1]
    assert last["nominal"] == pytest.approx(mean, abs=1e-6)
    assert last["nominal_upper"] == pytest.approx(mean + 1.959964 * sd, abs=1e-5)


def test_it_follows_what_yields_do_not_show_and_its_bands_cover(monthly):
    errors, covered, scores = [], [], []
    for seed in range(12):
        truth, surveys = drifting(monthly, seed)
        fit = rp.NaturalRateModel().fit(monthly, surveys)
        bands = fit.bands()
        errors.append(fit.estimates[["rstar", "rstar_paper"]].sub(truth, axis=0).pow(2).mean())
        covered.append(truth.between(bands["rstar_lower"], bands["rstar_upper"]).mean())
        scores.append(fit.survey_forecasts().eval("(survey - forecast) / sd"))
    tracking, paper = np.mean(errors, axis=0) ** 0.5
    assert tracking < 0.15 * 2**0.5 < paper  # the noise in one survey's r*
    assert 0.87 < np.mean(covered) < 0.95
    assert 0.9 < pd.concat(scores).std() < 1.05


def test_a_surveys_forecast_is_the_estimate_of_its_day_without_it(monthly):
    surveys = drifting(monthly, 2)[1]
    last = rp.NaturalRateModel().fit(monthly, surveys).survey_forecasts().loc["nominal"].iloc[-1]
    earlier = surveys.between(None, last.name - pd.Timedelta(days=1))
    without = rp.NaturalRateModel().fit(monthly, earlier).estimates["nominal"]
    assert last["forecast"] == pytest.approx(without[last.name])


def test_between_surveys_it_moves_with_yields_that_explain_them(sample, tracking):
    moves = (
        tracking.estimates["nominal"]
        .diff()["2005":]
        .drop(sample.surveys.rows["date"], errors="ignore")
    )
    assert moves.corr(sample.truth["nominal"].diff()) > 0.8


@pytest.mark.parametrize("end", ["2001-03-15", "2012-06-29"])
def test_later_data_change_no_earlier_value(sample, tracking, end):
    then = rp.NaturalRateModel().fit(
        sample.curve.between(None, end), sample.surveys.between(None, end)
    )
    pd.testing.assert_frame_equal(then.bands(), tracking.bands()[:end], rtol=1e-10)
    pd.testing.assert_frame_equal(then.bands(), tracking.until(end).bands(), rtol=1e-10)
    assert tracking.until(end).horizons["released"].max() <= pd.Timestamp(end)


def test_a_survey_counts_from_its_release_not_from_the_day_it_was_taken(sample):
    rows = sample.surveys.between(2016, 2023).rows
    surveys = rp.Surveys.from_rows(rows.assign(date=rows["date"] + pd.offsets.MonthBegin()))
    surprised = surveys.with_values(rows["value"] + (surveys.rows["date"] == "2023-06-01"))
    model, curve = rp.NaturalRateModel(blue_chip=True), sample.curve.between(2016)
    usual, other = (model.fit(curve, each).estimates["nominal"] for each in (surveys, surprised))
    assert usual.index[usual != other][0] == pd.Timestamp("2023-06-01")


def test_an_update_follows_new_and_corrected_surveys_of_either_kind(sample):
    curve, rows = sample.curve.resample("monthly"), sample.surveys.rows
    late = (rows["variable"] == "short_rate") & (rows["date"] > "2024-07")
    old = rp.NaturalRateModel().fit(curve, rp.Surveys.from_rows(rows[~late]))
    corrected = sample.surveys.with_values(rows["value"] + 0.2 * (rows["date"].dt.year == 2023))
    new = old.update(curve, corrected)
    afresh = rp.NaturalRateModel().fit(curve, corrected)
    pd.testing.assert_frame_equal(new.bands(), afresh.bands())
    pd.testing.assert_series_equal(new.estimates["rstar_paper"], old.estimates["rstar_paper"])


def test_dates_far_from_any_survey_are_marked_and_have_wider_bands(monthly):
    fit = rp.NaturalRateModel().fit(monthly, drifting(monthly, 1)[1].between(2000, 2019))
    bands = fit.bands()
    assert bands["extrapolated"][
        ["1999-12-31", "2000-01-31", "2020-12-31", "2021-12-31"]
    ].tolist() == [True, False, False, True]
    width = bands.eval("rstar_upper - rstar_lower")
    assert width.iloc[-1] > 2 * width["2019-12-31"]
    assert "Add newer `surveys`" in fit.caveats[-1]


def test_given_yields_meet_the_surveys_of_their_date_or_else_the_latest(tracking):
    yields = tracking.regressors.iloc[[3000, -1]]
    afternoon = yields.set_axis(
        (yields.index + pd.Timedelta("23h")).tz_localize("America/New_York")
    )
    expected = tracking.estimates.iloc[[3000, -1], :3]
    np.testing.assert_allclose(tracking.estimate(afternoon).iloc[:, :3], expected)
    undated = tracking.estimate(yields.reset_index(drop=True))["rstar"]
    assert np.isclose(undated, expected["rstar"]).tolist() == [False, True]


def test_a_bootstrap_gives_bands_for_the_fits_own_estimate(tracking):
    pd.testing.assert_frame_equal(tracking.bootstrap(2, jobs=1).bands(), tracking.bands())


def test_chosen_bandwidths_and_released_models_keep_the_papers_method():
    assert rp.NaturalRateModel().method == "tracking"
    assert rp.NaturalRateModel(bandwidths="linear").method == "paper"
    assert rp.NaturalRateModel(bandwidths="linear", method="tracking").method == "tracking"
    saved = rp.load(Path(__file__).parents[1] / "studies" / "format_1" / "rstar.json")
    assert saved.model == rp.NaturalRateModel(saved.model.maturities, method="paper")
