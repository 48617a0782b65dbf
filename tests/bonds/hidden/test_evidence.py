import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import riskpremia as rp


def newey_west(y, x, lags):
    options = {"cov_type": "HAC", "cov_kwds": {"maxlags": lags, "use_correction": True}}
    return sm.OLS(y, sm.add_constant(x), missing="drop").fit(**options)


def standardised(fit, smoothed):
    return fit.risk_premium(smoothed=smoothed)["hidden_component"] / fit.population.hidden_sd


@pytest.fixture(scope="module")
def activity(sample):
    """A series that falls with the true hidden component, dated at the start of each month."""
    hidden = sample.risk_premium()["hidden_component"]
    noisy = np.random.default_rng(1).standard_normal(len(hidden)) * 0.3 - hidden
    return noisy.rename("activity").to_period("M").to_timestamp()


def test_regression_on_a_macro_series_matches_statsmodels(fit, activity):
    ours = fit.regress_hidden(activity)
    theirs = newey_west(standardised(fit, True).to_numpy(), activity.to_numpy(), 12)
    assert_allclose(ours.coefficients, theirs.params)
    assert_allclose(ours.standard_errors, theirs.bse)
    assert ours.table().loc["activity", "t_statistic"] < -5
    assert fit.macro_regressions(activity.to_period("M")).loc["activity", "r2"] == ours.r_squared


def test_series_that_do_not_meet_the_curve_are_refused(fit, activity):
    with pytest.raises(rp.DataError, match="share only 0 months"):
        fit.regress_hidden(activity.shift(100, freq="YS").iloc[::12])
    with pytest.raises(rp.DataError, match="dates"):
        fit.regress_hidden(activity.reset_index(drop=True))


def test_return_regressions_match_statsmodels(fit, activity):
    y, hidden = fit.curve.yields, standardised(fit, False)
    returns = 5 * y[5] - y[1] - 4 * y[4].shift(-12)
    table = fit.return_regressions(controls=activity)
    theirs = newey_west(returns, hidden, 18)
    ours = table.loc["hidden component", ["estimate", "standard_error", "r2", "observations"]]
    assert_allclose(ours, [theirs.params.iloc[1], theirs.bse.iloc[1], theirs.rsquared, 516])
    assert table.loc["yields", "r2"] <= newey_west(returns, y, 18).rsquared
    assert table.loc["yields + controls + hidden component", "r2"] > table.loc["yields", "r2"]


def test_forecasters_who_see_the_factors_expect_lower_rates_when_it_is_high(sample, fit):
    bill = sample.dynamics.ahead(sample.dynamics.yields(0.25)[0], 12)[0][-1]
    answers = (bill[0] + sample.factors @ bill[1:]).iloc[::3]
    rows = pd.DataFrame({"date": answers.index + pd.Timedelta(days=14), "value": answers.values})
    rows = rows.assign(variable="short_rate", start=1.0, end=1.0, series="a year ahead")
    row = fit.survey_regressions(rp.Surveys.from_rows(rows)).loc["a year ahead"]
    change = answers - fit.decompose(0.25)["fitted"].iloc[::3]
    assert row["estimate"] == pytest.approx(np.polyfit(change, standardised(fit, True)[::3], 1)[0])
    assert row["estimate"] < -3 * row["standard_error"]


def test_sample_loadings_are_near_the_models(fit):
    assert_allclose(fit.sample_loadings(), fit.loadings(), atol=1)


def test_fewer_factors_fit_worse_and_hide_little(fit):
    comparison = fit.compare()
    assert comparison.likelihoods["loglikelihood"].is_monotonic_increasing
    assert list(comparison.likelihoods["parameters"]) == [16, 22, 29]
    shares = comparison.excess_returns().loc[1, "spanned_share"]
    assert shares[3] > 0.95 > 0.7 > shares[5]


def test_forecast_errors_keep_the_later_sample_apart(sample):
    fit = rp.HiddenFactorModel().fit(sample.curve, estimate_end="1995")
    comparison, y = fit.compare([]), fit.curve.yields[5]
    for later, changes in ((False, y.diff(12)[:"1995"]), (True, y.diff(12)["1996-12":])):
        row = comparison.forecast_errors(out_of_sample=later).loc[(12, 5)]
        assert row["random walk"] == pytest.approx(100 * (changes**2).mean() ** 0.5)
        assert 0.5 < row["5 factors"] / row["random walk"] < 1.1


def test_exact_hiding_is_rejected_where_false_and_kept_where_true(sample):
    test = rp.HiddenFactorModel(4).fit(sample.curve).test_exactly_hidden()
    assert test.restrictions == 2
    assert test.p_value < 1e-10
    assert test.simulated_p_value(1, jobs=1) == 1 / 2
    null = test.restricted
    assert np.abs(null.dynamics.yields([1 / 12, 2, 30])[:, -1]).max() == 0
    assert null.excess_returns().loc[1, "spanned_share"] < 0.95
    assert null.model.fit(null.simulate(1).curve).test_exactly_hidden().p_value > 0.001
