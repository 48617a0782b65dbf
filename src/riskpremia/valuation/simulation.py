"""Histories drawn from the model, with the expectations behind them."""

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.data.frequency import Frequency
from riskpremia.data.source import SIMULATED
from riskpremia.errors import OptionError
from riskpremia.statespace.simulation import simulate
from riskpremia.statespace.system import Observations
from riskpremia.valuation.data.history import MONTHS
from riskpremia.valuation.data.valuation import Valuation
from riskpremia.valuation.expectations import COLUMNS, expected_average
from riskpremia.valuation.parameters import Linearization, ParameterSet
from riskpremia.valuation.system import system_of

LAST_YEAR = 2024
MOST_YEARS = 1000


def draw_history(
    parameters: ParameterSet, periods: int, frequency: Frequency, rng: np.random.Generator
) -> tuple[Valuation, pd.DataFrame]:
    """A history linearised at its own long-run ratio, and the truth in percent a year."""
    spread = parameters.return_mean - parameters.growth_mean
    if spread <= 0:
        raise OptionError("The price is not finite. Give a return_mean above growth_mean.")
    if periods * MONTHS[frequency] > 12 * MOST_YEARS:
        raise OptionError(
            f"Cannot simulate {periods:,} periods. Ask for {MOST_YEARS:,} years at most."
        )
    point = Linearization.around(-np.log(np.expm1(spread)))  # Gordon's formula
    months = pd.date_range(end=f"{LAST_YEAR}-12-31", periods=periods, freq=f"{MONTHS[frequency]}ME")
    data, states = draw_on(parameters, point, months, frequency, rng)
    truth = expected_average(system_of(parameters, point), point, states)
    return data, pd.DataFrame(100 * data.periods_per_year * truth, data.dates, COLUMNS)[1:]


def draw_on(
    parameters: ParameterSet,
    point: Linearization,
    dates: pd.DatetimeIndex,
    frequency: Frequency,
    rng: np.random.Generator,
) -> tuple[Valuation, Array]:
    """Data on these dates, and the states behind them."""
    every_date = Observations.from_table(np.zeros((len(dates), 2)))
    states, drawn = simulate(system_of(parameters, point), every_date, rng)
    growth, log_ratio = drawn.values.reshape(-1, 2).T
    ratio, payout = np.exp(log_ratio) * MONTHS[frequency] / 12, np.exp(growth.cumsum())
    return Valuation.from_arrays(
        dates, ratio, payout, frequency=frequency, source=SIMULATED
    ), states
