import numpy as np
import pandas as pd
import pytest

import riskpremia as rp

MODEL = rp.PresentValueModel()


def forecasts(frame, params):
    data = rp.Valuation(frame, mean_yield=4)
    return MODEL.fix(params, data).out_of_sample("2015", every=4).forecasts


def test_later_data_leave_a_forecast_unchanged(market, market_frame):
    scrambled = market_frame.copy()
    scrambled["2020":] *= np.random.default_rng(0).uniform(0.7, 1.1, (20, 2))
    before, after = (forecasts(frame, market.params) for frame in (market_frame, scrambled))
    made = before.columns.get_level_values(1) != "realized"
    pd.testing.assert_frame_equal(before.loc[:"2020-03", made], after.loc[:"2020-03", made])
    assert not np.allclose(before.loc["2020-06", made], after.loc["2020-06", made])


def test_a_forecast_is_that_of_a_fit_on_the_data_before_it(market, market_fit):
    found = market_fit.out_of_sample("2020")
    first = found.forecasts.iloc[0]
    then = MODEL.fit(market.data.between(end="2019"))
    assert first["return", "likelier"] == pytest.approx(then.expected().iloc[-1, 0], abs=0.01)
    assert first["return", "historical_mean"] == pytest.approx(then.data.returns.mean())
    assert first["growth", "realized"] == market.data.growth["2020-03-31"]
    errors = (
        found.forecasts["return"].sub(found.forecasts["return", "realized"], axis=0).pow(2).sum()
    )
    r_squared = 1 - errors["returns"] / errors["historical_mean"]
    assert found.scores.loc["returns", "return_r_squared"] == pytest.approx(r_squared)


def test_too_few_forecasts_are_refused(market_fit):
    with pytest.raises(rp.DataError, match="more to forecast"):
        market_fit.out_of_sample("2024")
