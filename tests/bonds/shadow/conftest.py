import pytest

import riskpremia as rp
from riskpremia.bonds.shadow.sample import sample


@pytest.fixture(scope="session")
def truth():
    """Month-ends that spend years at the floor."""
    return sample(0, every="ME")


@pytest.fixture(scope="session")
def fit(truth):
    return rp.ShadowRateModel().fit(truth.curve, truth.surveys)
