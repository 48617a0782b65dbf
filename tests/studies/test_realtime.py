import functools

import numpy as np
import pandas as pd
import pytest

import riskpremia as rp
from riskpremia.estimation.regression import regress
from riskpremia.studies.forecasts import forecast_accuracy

CUT = pd.Timestamp("2014-08-31")


@pytest.fixture(scope="module")
def truth():
    return rp.samples.termpremium(0, start="2000", end="2014-12-31", every="ME")


@pytest.fixture(scope="module")
def history(truth):
    return rp.real_time(rp.AffineModel(), truth.curve, truth.surveys, start="2014-06", jobs=1)


def test_scrambling_the_future_leaves_the_past_unchanged(truth, history):
    rng, curve, rows = np.random.default_rng(0), truth.curve, truth.surveys.rows
    noise = rng.standard_normal(curve.values.shape) * (curve.dates > CUT)[:, None]
    answers = rows["value"] + rng.standard_normal(len(rows)) * (rows["date"] > CUT)
    data = curve.with_yields(curve.values + 0.3 * noise), truth.surveys.with_values(answers)
    scrambled = rp.real_time(rp.AffineModel(), *data, start="2014-06", jobs=1)
    pd.testing.assert_frame_equal(
        scrambled.estimates[:CUT], history.estimates[:CUT], check_exact=True
    )
    assert (scrambled.estimates.iloc[-1] != history.estimates.iloc[-1]).all()


def test_a_warm_window_equals_a_full_search_on_its_data(truth, history):
    fit = rp.AffineModel().fit(truth.curve.between(None, CUT), truth.surveys.between(None, CUT))
    np.testing.assert_allclose(history.estimates.loc[CUT], fit.decompose(10).iloc[-1], atol=2e-3)
    forecast = history.forecasts.loc[CUT, 2, 0.25]
    expected = fit.expected_path(0.25, maturity=2)["expected"].iloc[-1]
    forward = fit.decompose("3m2y")["fitted"].iloc[-1]
    seen = truth.curve.yields[2]
    wanted = [expected, forward, seen[CUT], seen["2014-11-30"]]
    np.testing.assert_allclose(forecast, wanted, atol=2e-3)


def test_windows_too_short_are_listed_and_stop_nothing(truth):
    history = rp.real_time(rp.ACMModel(3), truth.curve.between(None, "2008"), start="2004", jobs=1)
    assert "at least 5 years" in history.failures[pd.Timestamp("2004-01-31")]
    assert len(history.failures) + len(history.estimates) == 60
    assert "failed" in history.note
    with pytest.raises(rp.EstimationError, match="No real-time window"):
        rp.real_time(rp.ACMModel(3), truth.curve.between(None, "2002"), jobs=1)


def test_accuracy_is_the_rmse_of_each_rule():
    dates = pd.date_range("2000", periods=200, freq="ME")
    index = pd.MultiIndex.from_product(
        [dates, [2], [0.25]], names=["date", "maturity", "years_ahead"]
    )
    errors = np.random.default_rng(0).standard_normal((200, 3)) * [0.1, 0.3, 0.2]
    forecasts = pd.DataFrame(3 + errors, index, ["model", "random_walk", "forward"])
    row = forecast_accuracy(forecasts.assign(outcome=3.0)).iloc[0]
    np.testing.assert_allclose(row[1:4], 100 * np.sqrt((errors**2).mean(axis=0)))
    assert row["p_value"] < 1e-6


def test_the_early_bill_rate_is_estimated_without_the_future(real_data):
    folder = real_data / "us"
    funds = rp.us.series("FEDFUNDS", folder)
    window = rp.us.with_early_bill_rate(funds, rp.us.acm_curve(folder).between(None, "1995"))
    np.testing.assert_array_equal(window.values, rp.us.acm_curve(folder, end="1995").values)


def test_windows_before_the_longest_yield_begins_are_not_mixed_in(truth):
    values = truth.curve.values.copy()
    values[truth.curve.dates <= "2014-10-31", -1] = np.nan
    ragged = truth.curve.with_yields(values)
    history = rp.real_time(rp.AffineModel(), ragged, truth.surveys, start="2014-10", jobs=1)
    assert (history.maturity, list(history.estimates.index.month)) == (10, [11, 12])
    assert "reached 7 years" in history.note


def test_lags_span_the_same_time_in_quarterly_forecasts():
    dates = pd.date_range("2000", periods=50, freq="QE")
    index = pd.MultiIndex.from_product([dates, [2], [1]], names=["date", "maturity", "years_ahead"])
    errors = np.random.default_rng(0).standard_normal((50, 3))
    forecasts = pd.DataFrame(errors, index, ["model", "random_walk", "forward"]).assign(outcome=0.0)
    gain = errors[:, 1] ** 2 - errors[:, 0] ** 2
    six_quarters = regress(gain, np.empty((50, 0)), lags=6).p_values.iloc[0]
    assert forecast_accuracy(forecasts)["p_value"].iloc[0] == pytest.approx(six_quarters)


def test_the_hidden_model_runs_in_real_time_and_says_that_it_takes_no_surveys(truth):
    model, curve = rp.HiddenFactorModel(3), rp.samples.hidden(months=240).curve
    history = rp.real_time(model, curve, start="1983-10", jobs=1)
    alone = model.fit(curve.between(None, "1983-11")).decompose(history.maturity).iloc[-1]
    np.testing.assert_allclose(history.estimates.loc["1983-11-30"], alone, atol=5e-3)
    with pytest.raises(rp.OptionError, match="takes no `surveys`"):
        rp.real_time(model, curve, truth.surveys)


def test_a_window_sees_only_released_surveys_and_starts_from_the_last(truth, monkeypatch):
    calls, estimate = [], rp.AffineModel.fit

    @functools.wraps(estimate)
    def watched(model, curve, surveys, **options):
        calls.append((surveys.rows["date"].max() <= curve.dates[-1], "start" in options))
        return estimate(model, curve, surveys, **options)

    monkeypatch.setattr(rp.AffineModel, "fit", watched)
    rp.real_time(rp.AffineModel(), truth.curve, truth.surveys, start="2014-10", jobs=1)
    assert calls == [(True, False), (True, True), (True, True)]
