import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from riskpremia import EstimationError
from riskpremia.estimation.regression import regress


def sample(rows=80):
    rng = np.random.default_rng(0)
    x = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["a", "b"])
    return 1 + 0.3 * x["a"] + rng.normal(size=rows) * (1 + x["b"] ** 2), x


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({}, {"cov_type": "HC1"}),
        ({"correction": "HC3"}, {"cov_type": "HC3"}),
        ({"lags": 5}, {"cov_type": "HAC", "cov_kwds": {"maxlags": 5, "use_correction": True}}),
    ],
)
def test_agrees_with_statsmodels(ours, theirs):
    y, x = sample()
    fit, oracle = regress(y, x, **ours), sm.OLS(y, sm.add_constant(x)).fit(use_t=True, **theirs)
    expected = np.column_stack([oracle.params, oracle.bse, oracle.tvalues, oracle.pvalues])
    np.testing.assert_allclose(fit.table(), expected, rtol=1e-9)
    assert fit.r_squared == pytest.approx(oracle.rsquared)
    joint = oracle.f_test("a = 0, b = 0")
    assert fit.wald() == pytest.approx((joint.fvalue, joint.pvalue, 2))


def test_rows_are_matched_by_label_and_incomplete_ones_left_out():
    y, x = sample()
    y[3] = np.nan
    fit = regress(y, x.drop(7).iloc[::-1])
    assert fit.observations == 78
    np.testing.assert_allclose(fit.table(), regress(y.drop([3, 7]), x.drop([3, 7])).table())


def test_a_gap_is_not_closed_up_when_lags_are_counted():
    y, x = sample()
    y[1::2] = np.nan
    np.testing.assert_allclose(regress(y, x, lags=1).covariance, regress(y, x).covariance)


@given(st.integers(-12, 12))
def test_a_regressors_units_do_not_matter(power):
    y, x = sample()
    scaled = regress(y, x * [10.0**power, 1])
    np.testing.assert_allclose(scaled.p_values, regress(y, x).p_values, rtol=1e-8)


def test_degenerate_regressions_are_refused():
    y, x = sample()
    with pytest.raises(EstimationError, match="constant"):
        regress(y, x.assign(c=2.0))
    with pytest.raises(EstimationError, match="only 3 complete"):
        regress(y[:3], x)
