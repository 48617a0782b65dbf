import math

import pytest

import riskpremia as rp


@pytest.fixture(scope="session")
def market():
    return rp.samples.valuation()


@pytest.fixture(scope="session")
def market_fit(market):
    return rp.PresentValueModel().fit(market.data)


@pytest.fixture(scope="session")
def market_frame(market):
    return market.data.ratio.to_frame().assign(
        rent=market.data.growth.fillna(0).cumsum().div(400).map(math.exp)
    )
