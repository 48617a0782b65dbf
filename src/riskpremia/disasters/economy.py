"""Paths of consumption and dividends (2.1 and 2.14): random ones, and a single set disaster."""

import numpy as np
import pandas as pd

from riskpremia.disasters.calibration import Calibration
from riskpremia.errors import OptionError
from riskpremia.estimation.replication import check_seed

_MOST_YEARS = 10_000  # the level of consumption would soon overflow
_YEARS_AFTER_EPISODE = 10


def simulate_economy(model: Calibration, years: int, seed: int) -> pd.DataFrame:
    """A history from a calm year 0, as `DisasterModel.simulate` describes it."""
    if not 1 <= years <= _MOST_YEARS:
        raise OptionError(f"Cannot simulate {years} years. Ask for 1 to {_MOST_YEARS:,}.")
    check_seed(seed)
    rng = np.random.default_rng(seed)
    noise, shock, draw = rng.standard_normal((3, years + 1))
    disaster, severity = np.zeros(years + 1, dtype=bool), np.zeros(years + 1)
    for year, luck in enumerate(rng.random(years), 1):
        if disaster[year - 1] and luck >= model.exit_probability:
            disaster[year], severity[year] = True, severity[year - 1]
        elif not disaster[year - 1] and luck < model.entry_probability:
            disaster[year] = True
            severity[year] = model.severity_mean + model.severity_sd * draw[year]
    growth = model.growth_mean + severity + model.growth_sd * noise
    growth[0] = np.nan
    drift, shock_sd = model.dividend_terms
    columns = {
        "consumption": 100 * np.exp(np.nancumsum(growth)),
        "growth": growth,
        "dividend_growth": model.leverage * growth + drift + shock_sd * shock,
        "disaster": disaster,
        "severity": severity,
    }
    return pd.DataFrame(columns).rename_axis("year")


def single_disaster(
    model: Calibration, severity: float = -0.04, start: int = 5, length: int = 6
) -> pd.DataFrame:
    """`growth` and `disaster` from year 1, with one disaster and no other shock (section 3.1)."""
    if not abs(severity) < 0.5:
        raise OptionError(f"The episode's severity is {severity}. Give a decimal: -0.04 for -4%.")
    if not (1 <= start <= 1000 and 1 <= length <= 1000):
        raise OptionError("The episode's start and length are years. Give each from 1 to 1,000.")
    years = pd.RangeIndex(1, start + length + _YEARS_AFTER_EPISODE, name="year")
    disaster = (years >= start) & (years < start + length)
    growth = model.growth_mean + severity * disaster
    return pd.DataFrame({"growth": growth, "disaster": disaster}, years)
