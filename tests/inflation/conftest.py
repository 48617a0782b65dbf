import pytest

import riskpremia as rp


@pytest.fixture(scope="session")
def sample():
    return rp.samples.inflation(1, start="1995", every="ME")


@pytest.fixture(scope="session")
def data(sample):
    return {name: getattr(sample, name) for name in ("curve", "surveys", "real", "prices")}


@pytest.fixture(scope="session")
def fit(data):
    return rp.InflationModel().fit(**data)


@pytest.fixture(scope="session")
def true(sample, data):
    return rp.InflationModel().fix(sample.params, **data)
