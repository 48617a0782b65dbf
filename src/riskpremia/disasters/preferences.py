"""Epstein-Zin preferences (2.11 to 2.15), written so that unit parameters are ordinary cases.

The unknown is `utility`, the log of lifetime utility over this year's consumption. The paper's
recursion for the price-consumption ratio is the same equation, but divides by zero at an IES or a
risk aversion of one. Arrays run over beliefs (i, j) and next year's outcomes (k).
"""

import numpy as np

from riskpremia.arrays import Array
from riskpremia.disasters.calibration import Calibration
from riskpremia.disasters.chain import Transitions


def log_expectation(log_terms: Array) -> tuple[Array, Array]:
    """The log of the sum over k of exp(`log_terms`), and each term's share. It cannot overflow."""
    peak = log_terms.max(axis=-1, keepdims=True)
    shares = np.exp(log_terms - peak)
    total = shares.sum(axis=-1, keepdims=True)
    shares /= total
    return (peak + np.log(total))[..., 0], shares


def certainty_equivalent(
    model: Calibration, moves: Transitions, utility: Array
) -> tuple[Array, Array]:
    """The log certainty equivalent of next year's utility, and the risk-adjusted probabilities."""
    outcome, power = moves.growth + utility, 1 - model.risk_aversion
    level, shares = log_expectation(moves.log_weight + power * outcome)
    if abs(power) > 1e-3:
        return level / power, shares
    # Dividing by a tiny power loses digits. The trapezoid rule for the same quantity does not.
    return np.vecdot((np.exp(moves.log_weight) + shares) / 2, outcome), shares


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
    news = (1 / model.ies - model.risk_aversion) * (utility - equivalent[..., None])
    discount = np.log(model.discount_factor) - model.risk_aversion * moves.growth
    return moves.log_weight + discount + news


def log_dividend_growth(model: Calibration, growth: Array) -> Array:
    """The log of expected dividend growth, given consumption growth (2.14)."""
    drift, shock = model.dividend_terms
    return model.leverage * growth + drift + shock**2 / 2
