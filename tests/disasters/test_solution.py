import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm

import riskpremia as rp
from riskpremia.disasters import paper
from riskpremia.disasters.moments import Returns, summarise


def test_state_learning_reproduces_the_paper():
    found = rp.DisasterModel().solve("state_learning").simulate()
    expected = paper.RETURN_MOMENTS.loc["state_learning"]
    assert found.moments.tolist() == pytest.approx(expected.tolist(), abs=0.3)
    slopes = paper.SLOPES.loc["state_learning"].tolist()
    assert found.regressions["slope"].tolist() == pytest.approx(slopes, abs=0.05)


def test_the_papers_benchmark_appears_only_with_the_floor(printed, floored):
    assert printed.simulate().moments["premium"] > 70
    found = floored.simulate()
    expected = paper.RETURN_MOMENTS.loc["rational"]
    assert found.moments.tolist() == pytest.approx(expected.tolist(), abs=0.3)
    slopes = paper.SLOPES.loc["rational"].tolist()
    assert found.regressions["slope"].tolist() == pytest.approx(slopes, abs=0.05)


def test_no_learning_moments_are_lognormal():
    solution = rp.DisasterModel().solve("no_learning")
    found, prices = solution.simulate(), solution.prices().iloc[0]
    growth = 2.5 * 0.022 + solution.model.dividend_terms[0] + 0.129**2 / 2
    mean = 100 * ((1 + 1 / prices["price_dividend"]) * np.exp(growth) - 1)
    assert found.moments["equity_mean"] == pytest.approx(mean, abs=3 * found.errors["equity_mean"])
    assert found.moments["riskfree_mean"] == pytest.approx(prices["riskfree"])
    assert found.moments["riskfree_sd"] == 0
    assert found.regressions.isna().all(axis=None)


def test_monte_carlo_errors_match_the_spread_over_seeds(floored):
    runs = [floored.simulate(100, seed=seed) for seed in range(60)]
    spread = pd.DataFrame([run.moments for run in runs]).std()
    stated = pd.DataFrame([run.errors for run in runs]).mean()
    assert (spread / stated).between(0.7, 1.3).all()


def test_regressions_match_statsmodels():
    returns = Returns(*np.random.default_rng(0).normal(0, 0.1, (3, 60, 3)))
    found = summarise([returns], "").regressions.loc[4]
    ahead = pd.DataFrame(returns.equity - returns.riskfree).rolling(4).sum().dropna().to_numpy()
    fits = [
        sm.OLS(ahead[:, path], sm.add_constant(returns.dividend_yield[:57, path])).fit()
        for path in range(3)
    ]
    assert found["slope"] == pytest.approx(np.mean([fit.params[1] for fit in fits]))
    slopes = sorted(fit.params[1] for fit in fits)
    assert found[["slope_lower", "slope_upper"]].tolist() == pytest.approx(slopes[::2])
    assert found["r_squared"] == pytest.approx(np.mean([fit.rsquared for fit in fits]))


def test_episode_stocks_fall_at_the_onset_only_with_the_floor(printed, floored):
    episode = floored.episode()
    assert episode.index.tolist() == list(range(1, 21))
    assert episode.index[episode["updates"] > 0].tolist() == [5, 6, 7, 8, 9, 10]
    assert episode.loc[5:10, "probability"].is_monotonic_increasing
    assert episode.loc[5, "equity_return"] < 0 < episode.loc[11, "equity_return"]
    assert printed.episode().loc[4:5, "equity_return"].is_monotonic_increasing


def test_returns_along_a_series_follow_from_its_prices(floored):
    history = rp.samples.disasters(seed=1)
    path = floored.along(history["consumption"])
    assert path["growth"].tolist() == pytest.approx(history["growth"].iloc[1:].tolist())
    ratio, dividends = (
        path["price_dividend"],
        2.5 * path["growth"] + floored.model.dividend_terms[0],
    )
    earned = 100 * ((1 + ratio) / ratio.shift() * np.exp(dividends) - 1)
    assert path["equity_return"].iloc[1:].tolist() == pytest.approx(earned.iloc[1:].tolist())
    assert path["riskfree_return"].iloc[1:].tolist() == path["riskfree"].iloc[:-1].tolist()
    severe = history["severity"].iloc[1:] < -0.03
    assert path.loc[severe, "probability"].mean() > 0.5
    pd.testing.assert_frame_equal(floored.along(history["consumption"].iloc[:41]), path.iloc[:40])


def test_the_great_depression_is_the_only_us_disaster(floored, real_data):
    path = floored.along(rp.us_consumption(real_data / "us"))
    feared = path.index[(path["probability"] > 0.5) & (path["severity"] < 0)]
    assert feared.tolist() == [1930, 1931, 1932, 1933]


def test_adaptive_bonds_are_priced_when_equity_is_not():
    found = rp.DisasterModel().solve("adaptive", need_equity=False).simulate(500)
    assert found.moments.notna().tolist() == [True, True, False, False, False]
    assert found.infinite
    assert "no finite price" in found.note


@pytest.mark.parametrize(
    ("beliefs", "cause"),
    [
        ((25, -0.03, 1), "probability"),
        ((0.2, -0.03, 0), "trigger is off"),
        ((0.2, -0.03, 1.5), "whole numbers"),
        ((0.2, -0.1, 1), "outside"),
        ((0.2, np.nan, 1), "outside"),
    ],
)
def test_impossible_beliefs_are_refused(floored, beliefs, cause):
    with pytest.raises(rp.OptionError, match=cause):
        floored.prices(*beliefs)


def test_results_cannot_be_edited_through_what_they_hand_out(floored):
    calm = floored.simulate(100)
    moments, errors, before = calm.moments, floored.euler_errors(), calm.moments["premium"]
    moments["premium"] += 1
    errors["largest"] = 99
    assert calm.moments["premium"] == before
    assert floored.euler_errors()["largest"].max() < 1
