import pytest

import riskpremia as rp


def test_a_failed_market_is_listed_and_stops_nothing(market, market_fit):
    short, unread = market.data.between(end="1967"), rp.DataError("No rents.")
    markets = {"short": short, "whole": market.data, "unread": unread}
    found = rp.PresentValueModel().fit_each(markets, jobs=1)
    assert found.fits["whole"].params.equals(market_fit.params)
    assert found.failures["unread"] == "No rents."
    assert "needs 24" in found.failures["short"]


@pytest.mark.parametrize(
    ("share", "verdict"), [(0.2, "cheap"), (0.3, "neither"), (0.7, "neither"), (0.8, "dear")]
)
def test_a_market_is_dear_in_the_top_quarter_of_its_history(market, market_frame, share, verdict):
    frame = market_frame.copy()
    frame.iloc[-1, 0] = frame["ratio"].quantile(share)
    fit = rp.PresentValueModel().fix(market.params, rp.Valuation(frame, keep_outliers=True))
    row = rp.Markets({"a": fit}).ranking().loc["a"]
    assert (row["verdict"], row["percentile"]) == (verdict, pytest.approx(100 * share, abs=1))


def test_markets_are_ranked_and_correlated(market, market_fit):
    other = rp.PresentValueModel().fix(market.params, rp.samples.valuation(1).data.between("1990"))
    markets = rp.Markets({"a": market_fit, "b": other})
    returns = {name: fit.expected(10).iloc[-1, 0] for name, fit in markets.fits.items()}
    assert list(markets.ranking().index) == sorted(returns, key=returns.get, reverse=True)
    direct = other.expected()["expected_growth"].corr(market_fit.expected()["expected_growth"])
    assert markets.correlations("expected_growth").loc["a", "b"] == pytest.approx(direct)
