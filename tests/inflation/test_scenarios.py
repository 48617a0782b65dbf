import pandas as pd
from numpy.testing import assert_allclose


def test_scenarios_and_bonds_serve_the_real_curve_model_too(fit):
    drawn, fan = fit.scenarios(20_000, 2).quantiles([10]).loc["10y"], fit.forecast(2, maturity=10)
    assert ((drawn["q95"] - fan["upper_90"]).abs() / fan["sd"]).iloc[1:].max() < 0.1
    table = fit.value_bonds(pd.DataFrame({"maturity": ["7y"], "coupon": ["par"]}))
    parts = ["expected_real", "expected_inflation", "real_premium", "inflation_premium"]
    assert_allclose(table[parts].sum(axis=1), table["coupon"])
    episode = fit.episode("2010", "2012")
    assert_allclose(episode[parts].sum(axis=1), episode["fitted"])
