"""Euler errors: how well a solution prices assets at beliefs that it was not solved at."""

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.disasters import preferences
from riskpremia.disasters.calibration import Calibration, Variant
from riskpremia.disasters.chain import transitions_from
from riskpremia.disasters.quadrature import Quadrature
from riskpremia.disasters.solver import PriceFunctions

_STAGES = (0, 1, 2, 3, 5, 8, 13, 21, 34, 60)
_WITHIN = 0.5  # severities checked: a loss of half of consumption a year, to a like gain


def euler_errors(model: Calibration, variant: Variant, functions: PriceFunctions) -> pd.DataFrame:
    """The mean and the largest pricing error of each asset, in percent.

    The beliefs are the start, and the centres of the grid's cells, where interpolation is worst.
    The integrals use other nodes than the solver's: three times as many, reaching further.
    """
    stages = [stage for stage in _STAGES if stage <= len(functions.grids)]
    errors = pd.concat(pd.DataFrame(_errors_at(model, variant, functions, n)) for n in stages)
    percent = 100 * np.expm1(errors).abs()
    return pd.DataFrame({"mean": percent.mean(), "largest": percent.max(skipna=False)})


def _errors_at(
    model: Calibration, variant: Variant, functions: PriceFunctions, stage: int
) -> dict[str, Array]:
    grid, reached = functions.grids[stage - 1], min(stage + 1, len(functions.grids))
    if stage:
        severity = (grid.severity[1:] + grid.severity[:-1]) / 2
        severity = severity[np.abs(severity) <= _WITHIN]
        chance = grid.chance_at(np.arange(0.5, grid.width - 1, dtype=np.float64))
    else:
        severity, chance = np.array([[model.severity_mean], [model.entry_probability]])
    rule = Quadrature(3 * functions.rule.resolution, functions.rule.extra + 4)
    moves = transitions_from(
        model, variant, rule, severity, chance, stage, functions.grids[reached - 1]
    )

    def now(values: list[Array]) -> Array:
        return grid.across(values[stage], severity, chance) if stage else values[0]

    def following(values: list[Array]) -> Array:
        return moves.following(values[reached], values[0].item())

    utility, equivalent = following(functions.utility), now(functions.equivalent)
    state_prices = preferences.log_state_prices(model, moves, utility, equivalent)
    news = (1 - 1 / model.ies) * (utility - moves.by_outcome(equivalent))
    growth = preferences.log_growth(moves, 1, model.risk_aversion)
    returns = {
        "bond": moves.by_outcome(now(functions.riskfree)),
        "consumption": growth + news - np.log(model.discount_factor),
    }
    if ratio := functions.price_dividend:
        dividend = preferences.log_dividend_growth(model, moves, model.risk_aversion)
        payoff = dividend + np.log1p(np.exp(following(ratio)))
        returns["equity"] = payoff - moves.by_outcome(now(ratio))
    return {name: moves.log_total(state_prices + x)[0].ravel() for name, x in returns.items()}
