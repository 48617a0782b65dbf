import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import signal, stats

from riskpremia.valuation import diagnostics


def autoregressive(weights, seed=0, length=200):
    shocks = np.random.default_rng(seed).standard_normal(length)
    return pd.Series(3 + signal.lfilter([1], [1, *-np.array(weights)], shocks))


def test_moments_match_scipy():
    series = autoregressive([0.5]) ** 2
    found = diagnostics.moments(series)
    assert found["skewness"] == pytest.approx(stats.skew(series))
    assert found["kurtosis"] == pytest.approx(stats.kurtosis(series, fisher=False))
    assert found["normality_p_value"] == pytest.approx(stats.jarque_bera(series).pvalue)
    assert found["adf_p_value"] < 0.01 < diagnostics.moments(autoregressive([1.0]))["adf_p_value"]


def test_the_autoregression_matches_statsmodels():
    from statsmodels.stats.diagnostic import linear_reset

    series = autoregressive([0.8])
    found = diagnostics.autoregression(series, seed=0)
    peer = sm.OLS(series.to_numpy()[1:], sm.add_constant(series.to_numpy()[:-1])).fit()
    np.testing.assert_allclose(found[["intercept", "slope"]], peer.params)
    np.testing.assert_allclose(found[["intercept_se", "slope_se"]], peer.bse, rtol=0.2)
    reset = linear_reset(peer, use_f=True, cov_type="HC1")
    assert found["reset_p_value"] == pytest.approx(reset.pvalue, rel=1e-6)
    assert found.filter(like="p_value").min() > 0.01


def test_serial_correlation_and_breaks_are_found():
    assert (
        diagnostics.autoregression(autoregressive([1.3, -0.5]), 0)["serial_correlation_p_value"]
        < 1e-3
    )
    broken = pd.concat([autoregressive([0.8]), autoregressive([-0.3], 1)], ignore_index=True)
    assert diagnostics.autoregression(broken, 0)["break_p_value"] < 0.01


def test_the_break_statistic_matches_separate_regressions():
    series = autoregressive([0.7], length=61).to_numpy()
    x, y = sm.add_constant(series[:-1]), series[1:]
    split = min(
        sm.OLS(y[:k], x[:k]).fit().ssr + sm.OLS(y[k:], x[k:]).fit().ssr for k in range(9, 52)
    )
    wald = (sm.OLS(y, x).fit().ssr - split) / (split / 56)
    assert diagnostics.largest_break(series[None])[0] == pytest.approx(wald)


def test_expected_returns_predict_returns_one_for_one(market_fit):
    slope = market_fit.predictive_regression().table().loc["expected_return"]
    assert slope["estimate"] == pytest.approx(1, abs=2 * slope["standard_error"])
    assert slope["p_value"] < 0.01
