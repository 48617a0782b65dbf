import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import riskpremia as rp
from riskpremia.rstar.sample import true_inflation, true_nominal

SHOCKS = ["rate", "stocks"]


@pytest.fixture(scope="module")
def proxy(sample, fit):
    return rp.ZeroProxy.fit(fit.curve, sample.quotes)


@pytest.fixture(scope="module")
def study(sample, fit):
    return rp.EventStudy.from_quotes(fit, sample.quotes, sample.events, SHOCKS)


def quotes_at(sample, minutes):
    times = sample.events.index
    return sample.quotes.loc[times + pd.Timedelta(minutes=minutes)].set_axis(times)


def test_the_proxy_is_least_squares_on_closing_quotes(sample, fit, proxy):
    closes = sample.quotes.at_time("15:30")[[2.0, 5.0, 10.0]]
    zeros = fit.curve.yields.loc[closes.index.tz_localize(None).normalize(), 0.5]
    ols = sm.OLS(zeros.to_numpy(), sm.add_constant(closes.to_numpy())).fit()
    np.testing.assert_allclose(proxy.zeros(closes)[0.5], ols.fittedvalues)
    assert proxy.r_squared[0.5] == pytest.approx(ols.rsquared)


@pytest.mark.parametrize(
    ("window", "edges"), [("tight", (-10, 20)), ("wide", (-15, 45)), ((7, 33), (-10, 30))]
)
def test_windows_take_the_last_quote_at_each_edge(sample, fit, proxy, window, edges):
    study = rp.EventStudy.from_quotes(fit, sample.quotes, sample.events, SHOCKS, window=window)
    first, last = (quotes_at(sample, minutes) for minutes in edges)
    change = fit.estimate(proxy.zeros(last))["rstar"] - fit.estimate(proxy.zeros(first))["rstar"]
    np.testing.assert_allclose(study.changes["rstar"], change)
    np.testing.assert_allclose(study.shocks["rate"], last["rate"] - first["rate"])
    np.testing.assert_allclose(study.shocks["stocks"], 100 * (last["stocks"] / first["stocks"] - 1))


def test_precise_surveys_recover_the_true_effect(sample, proxy):
    model = rp.NaturalRateModel(method="paper")
    surveys = model.simulate(sample.curve, true_nominal, true_inflation, noise=0.005)
    fit = model.fit(sample.curve, surveys)
    study = rp.EventStudy.from_quotes(fit, sample.quotes, sample.events, ["rate"])
    first, last = (proxy.zeros(quotes_at(sample, minutes)) for minutes in (-10, 20))
    true = true_nominal(last) - true_inflation(last) - true_nominal(first) + true_inflation(first)
    slope = np.polyfit(study.shocks["rate"], true, 1)[0]
    assert study.table().loc[("rstar", "rate"), "slope"] == pytest.approx(slope, abs=0.02)


def test_survey_noise_is_counted_in_the_total_error(sample, fit, study):
    """Against the spread of the slope over surveys drawn afresh from the truth."""
    slopes = []
    for seed in range(30):
        surveys = fit.model.simulate(sample.curve, true_nominal, true_inflation, seed=seed)
        other = fit.model.fit(fit.curve, surveys)
        change = other.estimate(study.after)["rstar"] - other.estimate(study.before)["rstar"]
        slopes.append(np.polyfit(study.shocks["rate"], change, 1)[0])
    row = study.table(fit.bootstrap(100, jobs=1)).loc["rstar", "rate"]
    assert row["total_error"] == pytest.approx(np.std(slopes), rel=0.35)
    assert row["standard_error"] < np.std(slopes) / 2


def test_time_zones_and_row_order_make_no_difference(sample, fit, study):
    quotes = sample.quotes.tz_convert("Asia/Tokyo").iloc[::-1]
    for events in (sample.events.tz_localize(None), sample.events.tz_convert("UTC")):
        other = rp.EventStudy.from_quotes(fit, quotes, events, SHOCKS)
        pd.testing.assert_frame_equal(other.changes, study.changes)


def test_an_event_with_only_stale_quotes_is_left_out(sample, fit):
    event = sample.events.index[3]
    silent = (sample.quotes.index > event) & (sample.quotes.index < event + pd.Timedelta("1h"))
    study = rp.EventStudy.from_quotes(fit, sample.quotes[~silent], sample.events, ["rate"])
    assert list(study.left_out) == [event]
    assert "1 more lack yields" in study.note


def test_errors_and_the_most_influential_event_match_statsmodels(study):
    y, x = study.changes["rstar"], sm.add_constant(study.shocks["stocks"])
    ols = sm.OLS(y, x).fit(cov_type="HC3")
    without = {time: sm.OLS(y.drop(time), x.drop(time)).fit().params["stocks"] for time in y.index}
    event = (pd.Series(without) - ols.params["stocks"]).abs().idxmax()
    row = study.table().loc["rstar", "stocks"]
    assert row["standard_error"] == pytest.approx(ols.bse["stocks"])
    assert row["most_influential"] == event.date()
    assert row["slope_without"] == pytest.approx(without[event])


def test_ready_changes_start_from_the_day_before(fit):
    days = fit.curve.dates[100::200]
    changes = fit.regressors.diff().loc[days].assign(surprise=np.arange(len(days)))
    study = rp.EventStudy.from_changes(fit, changes, ["surprise"])
    np.testing.assert_allclose(study.changes["rstar"], fit.estimates["rstar"].diff()[days])


def test_a_monthly_curve_keeps_the_events_of_the_whole_month(sample):
    fit = rp.NaturalRateModel(method="paper").fit(sample.curve.resample("monthly"), sample.surveys)
    moves = np.random.default_rng(0).normal(0, 0.05, (len(sample.events), 4))
    changes = pd.DataFrame(moves, sample.events.index, [0.5, 5.0, 10.0, "shock"])
    assert len(rp.EventStudy.from_changes(fit, changes, ["shock"]).changes) == len(changes)


def test_ready_changes_at_other_maturities_go_through_the_proxy(sample, fit, proxy, study):
    changes = quotes_at(sample, 20) - quotes_at(sample, -10)
    with pytest.raises(rp.DataError, match="ZeroProxy"):
        rp.EventStudy.from_changes(fit, changes, ["rate"])
    ready = rp.EventStudy.from_changes(fit, changes, ["rate"], proxy=proxy)
    assert ready.changes["rstar"].corr(study.changes["rstar"]) > 0.99


def test_bad_input_is_named(sample, fit, proxy):
    def run(quotes=sample.quotes, events=sample.events, shocks=("rate",), **options):
        return rp.EventStudy.from_quotes(fit, quotes, events, shocks, **options)

    with pytest.raises(rp.OptionError, match="from: rate, stocks"):
        run(shocks=["MP4"])
    with pytest.raises(rp.OptionError, match="not a window"):
        run(window="narrow")
    with pytest.raises(rp.OptionError, match="not a time zone"):
        run(timezone="Eastern")
    with pytest.raises(rp.DataError, match="no time of day"):
        run(events=sample.events.set_axis(sample.events.index.normalize()))
    with pytest.raises(rp.DataError, match="listed twice"):
        run(events=sample.events.iloc[[0, 0, 1]])
    with pytest.raises(rp.DataError, match="clocks change"):
        run(events=pd.DataFrame(index=pd.DatetimeIndex(["2020-03-08 02:30"])))
    with pytest.raises(rp.EstimationError, match="time zones"):
        run(events=sample.events.tz_localize(None).tz_localize("UTC"))
    with pytest.raises(rp.DataError, match="basis points"):
        changes = 100 * (quotes_at(sample, 20) - quotes_at(sample, -10))
        rp.EventStudy.from_changes(fit, changes, ["rate"], proxy=proxy)


def test_a_tracking_fit_is_studied_through_the_papers_regression(sample, tracking, study):
    other = rp.EventStudy.from_quotes(tracking, sample.quotes, sample.events, SHOCKS)
    pd.testing.assert_frame_equal(other.changes, study.changes)
    assert study.units == {"rate": "percentage points", "stocks": "percent"}


def test_the_usual_shocks_are_explained_unless_their_size_says_other_units(fit):
    changes = fit.regressors.diff().iloc[100::200]
    changes = changes.assign(ED3=changes[0.5], ED4=100 * changes[0.5])
    study = rp.EventStudy.from_changes(fit, changes, ["ED3", "ED4"])
    assert study.units == {"ED3": "percentage points", "ED4": ""}
    assert "futures contract 3" in study.shock_note and "ED4" not in study.shock_note
