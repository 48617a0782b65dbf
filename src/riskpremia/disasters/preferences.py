"""Epstein-Zin preferences (2.11 to 2.15), written so that unit parameters are ordinary cases.

The unknown is `utility`, the log of lifetime utility over this year's consumption. The paper's
recursion for the price-consumption ratio is the same equation, but divides by zero at an IES or a
risk aversion of one. This year's arrays run over beliefs (i, j), and next year's over
outcomes (k, j); see `Transitions`.
"""

import numpy as np

from riskpremia.arrays import Array
from riskpremia.disasters.calibration import Calibration
from riskpremia.disasters.chain import Transitions

_SMALL_POWER = 1e-3  # dividing by less loses digits


def certainty_equivalent(
    model: Calibration, moves: Transitions, utility: Array
) -> tuple[Array, Array]:
    """The log certainty equivalent of next year's utility, and the risk-adjusted probabilities."""

    def at(power: float) -> tuple[Array, Array]:
        level, shares = moves.log_total(moves.log_prior + moves.log_moment(power) + power * utility)
        return level / power, shares

    if abs(power := 1 - model.risk_aversion) > _SMALL_POWER:
        return at(power)
    # Both are smooth in the power, so interpolate across zero.
    below, above, weight = at(-_SMALL_POWER), at(_SMALL_POWER), (1 + power / _SMALL_POWER) / 2
    return below[0] + weight * (above[0] - below[0]), below[1] + weight * (above[1] - below[1])


def aggregate(model: Calibration, equivalent: Array) -> tuple[Array, Array]:
    """This year's utility from the certainty equivalent (2.11), and its derivative."""
    patience, power = model.discount_factor, 1 - 1 / model.ies
    excess = patience * np.expm1(np.minimum(power * equivalent, 30))  # far past any finite price
    utility = np.log1p(excess) / power if power else patience * equivalent
    return utility, (patience + excess) / (1 + excess)


def log_price_consumption(model: Calibration, equivalent: Array) -> Array:
    """The log price of a claim to consumption, over this year's consumption (2.13)."""
    patience = model.discount_factor
    return np.log(patience / (1 - patience)) + (1 - 1 / model.ies) * equivalent


def log_state_prices(
    model: Calibration, moves: Transitions, utility: Array, equivalent: Array
) -> Array:
    """The log of each outcome's probability times the stochastic discount factor (2.12)."""
    news = (1 / model.ies - model.risk_aversion) * (utility - moves.by_outcome(equivalent))
    discount = np.log(model.discount_factor) + moves.log_moment(-model.risk_aversion)
    return moves.log_prior + discount + news


def log_growth(moves: Transitions, exposure: float, risk_aversion: float) -> Array:
    """The log of E[exp(`exposure` growth)] in each outcome, as weighed at this risk aversion."""
    return moves.log_moment(exposure - risk_aversion) - moves.log_moment(-risk_aversion)


def log_dividend_growth(model: Calibration, moves: Transitions, risk_aversion: float) -> Array:
    """The same for dividends (2.14)."""
    drift, shock = model.dividend_terms
    return log_growth(moves, model.leverage, risk_aversion) + drift + shock**2 / 2
