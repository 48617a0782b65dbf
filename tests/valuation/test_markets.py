import pytest

import riskpremia as rp


def test_a_failed_market_is_listed_and_stops_nothing(market, market_fit):
    short, unread = market.data.between(end="1967"), rp.DataError("No rents.")
    markets = {"short": short, "whole": market.data, "unread": unread}
    found = rp.PresentValueModel().fit_each(markets, jobs=1)
    assert found.fits["whole"].params.equals(market_fit.params)
    assert found.failures["unread"] == "No rents."
    assert "needs 24" in found.failures["short"]


def test_markets_are_ranked_and_correlated(market, market_fit):
    other = rp.PresentValueModel().fix(market.params, rp.samples.valuation(1).data.between("1990"))
    markets = rp.Markets({"a": market_fit, "b": other})
    returns = {name: fit.expected(10).iloc[-1, 0] for name, fit in markets.fits.items()}
    assert list(markets.ranking().index) == sorted(returns, key=returns.get, reverse=True)
    direct = other.expected()["expected_growth"].corr(market_fit.expected()["expected_growth"])
    assert markets.correlations("expected_growth").loc["a", "b"] == pytest.approx(direct)
