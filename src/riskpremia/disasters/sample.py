"""Simulated consumption with the truth behind it, for trying the model offline."""

from itertools import count

import pandas as pd

from riskpremia.disasters.model import DisasterModel

_YEARS, _FIRST_YEAR = 90, 1930
_SEEDS_EACH = 1000


def simulate_sample(seed: int = 0) -> pd.DataFrame:
    """Ninety years of `DisasterModel().simulate`, drawn until they hold a harmful disaster.

    `consumption` is the data; `disaster` and `severity` are the truth.

    Parameters
    ----------
    seed
        Each gives another history.
    """
    histories = (DisasterModel().simulate(_YEARS, seed=n) for n in count(_SEEDS_EACH * seed))
    history = next(h for h in histories if (h["severity"] < -0.03).sum() >= 3)
    return history.set_axis(history.index + _FIRST_YEAR)
