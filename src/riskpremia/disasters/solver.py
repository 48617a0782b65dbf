"""Newton's method for prices on a chain of beliefs.

A grid depends only on the next one and on the start. So each step solves one banded system, for
the last grid, and carries the result back through the others together with its derivative in the
start's value, which leaves one equation in one unknown.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.linalg.lapack import dgbsv

from riskpremia.arrays import Array
from riskpremia.disasters import preferences
from riskpremia.disasters.calibration import Calibration
from riskpremia.disasters.chain import Chain
from riskpremia.disasters.grid import RESET, Grid, banded_jacobian
from riskpremia.disasters.quadrature import Quadrature

TOLERANCE = 1e-8
"""The largest residual that the recursion for utility may leave at any node."""

_MOST_STEPS = 40
_SHORTER = (60, 10, 2.5)  # how many times shorter the chains are that give a first guess, in turn
_ROUGH = 0.2  # a step this small ends the work on such a chain
_LOG_RATIO_LIMIT = 16.0  # a price of many million years' payouts counts as infinite

Recursion = Callable[[int, Array], tuple[Array, Array]]
"""From a stage and next year's values (k, j): this year's (i, j) and their derivatives."""


class Unbounded(Exception):
    """A price grows without limit. `rows` marks the last grid's rows at which it does."""

    def __init__(self, beyond: list[NDArray[np.bool_]]) -> None:
        super().__init__()
        self.rows = np.asarray(beyond[-1].any(axis=1))


class Unconverged(Exception):
    """Newton's method did not settle on this grid."""


@dataclass(frozen=True)
class Prices:
    """For each stage of a chain: utility, the logs of its certainty equivalent and of the gross
    risk-free rate, and the state prices (k, j)."""

    utility: list[Array]
    equivalent: list[Array]
    riskfree: list[Array]
    state_prices: list[Array]


@dataclass(frozen=True)
class PriceFunctions:
    """Logs of prices and gross returns at the start and on each grid of beliefs.

    If equity has no finite price, its two lists are empty, and `unpriced` marks the rows of the
    last grid at which it was found to have none.
    """

    rule: Quadrature
    grids: tuple[Grid, ...]
    utility: list[Array]
    equivalent: list[Array]
    riskfree: list[Array]
    price_dividend: list[Array]
    expected_return: list[Array]
    unpriced: NDArray[np.bool_] | None


def newton_step(
    chain: Chain,
    recursion: Recursion,
    start: float,
    end: Array,
    limits: tuple[float, float] = (-np.inf, np.inf),
) -> list[Array]:
    """Every stage's values after one step, within `limits`, towards the fixed point of `recursion`.

    The step begins from the values at the `start` and on the last grid (`end`).
    """
    last, moves = len(chain.grids), chain.moves[-1]
    image, slopes = recursion(last, moves.following(end, start))
    band, below, above = banded_jacobian(
        slopes, moves.origins, moves.reached.severity, moves.rows, moves.columns
    )
    band[below + above] -= 1
    through_start = moves.total(slopes * (moves.rows == RESET)[:, None])
    sides = np.column_stack([(end - image).ravel(), -through_start.ravel()])
    *_, solved, singular = dgbsv(below, above, band, sides, overwrite_ab=True)
    if singular:
        raise np.linalg.LinAlgError
    change, response = solved.T.reshape(2, *end.shape).copy()
    stages = [(end + np.clip(change, *limits), response)]
    for stage in reversed(range(last)):
        moves, (image, response) = chain.moves[stage], stages[-1]
        image, slopes = recursion(stage, moves.following(image, start))
        stages.append((image, moves.total(slopes * moves.following(response, 1.0))))
    image, response = stages[-1]
    shift = np.clip((image - start) / (1 - response), *limits).item()
    return [image + shift * response for image, response in reversed(stages)]


def solve_utility(
    model: Calibration, chain: Chain, guess: tuple[float, Array] | None = None
) -> Prices:
    """Solve for utility, which gives the price-consumption ratio and the risk-free rate.

    `guess` is utility at the start and on the last grid. By default shortened chains give it.
    """
    if guess is None:
        guess = 0.0, np.zeros((len(chain.grids[-1].severity), chain.grids[-1].width))
        with suppress(Unbounded, Unconverged):  # only the whole chain can tell
            for years in sorted({math.ceil(len(chain.grids) / times) for times in _SHORTER}):
                steps = _steps(model, chain.shortened(years), *guess)
                guess = next((v[0].item(), v[-1]) for v, change in steps if change < _ROUGH)
    for values, change in _steps(model, chain, *guess):
        if change < TOLERANCE**0.5:  # convergence is quadratic, so look at the residual now
            prices = prices_at(model, chain, values)
            images = [preferences.aggregate(model, each)[0] for each in prices.equivalent]
            if _distance(images, values) < TOLERANCE:
                break
    return prices


def _steps(
    model: Calibration, chain: Chain, start: float, end: Array
) -> Iterator[tuple[list[Array], float]]:
    """Newton's iterates for utility, and the size of each step. It ends only by raising."""

    def recursion(stage: int, following: Array) -> tuple[Array, Array]:
        equivalent, shares = preferences.certainty_equivalent(model, chain.moves[stage], following)
        utility, slope = preferences.aggregate(model, equivalent)
        shares *= chain.moves[stage].by_outcome(slope)
        return utility, shares

    # A long step towards higher prices could be mistaken for a price that does not exist.
    power = 1 - 1 / model.ies
    limits = (2 / power if power < 0 else -np.inf, 2 / power if power > 0 else np.inf)
    for _ in range(_MOST_STEPS):
        values = newton_step(chain, recursion, start, end, limits)
        beyond = [power * utility > _LOG_RATIO_LIMIT for utility in values]
        if any(stage.any() for stage in beyond):
            raise Unbounded(beyond)
        change = _distance([values[0], values[-1]], [np.array(start), end])
        if not np.isfinite(change):
            break
        yield values, change
        start, end = values[0].item(), values[-1]
    raise Unconverged


def prices_at(model: Calibration, chain: Chain, utility: list[Array]) -> Prices:
    """What follows from `utility` at every stage."""
    equivalents, rates, state_prices = [], [], []
    for stage, moves in enumerate(chain.moves):
        following = chain.following(utility, stage)
        equivalent, _ = preferences.certainty_equivalent(model, moves, following)
        equivalents.append(equivalent)
        logs = preferences.log_state_prices(model, moves, following, equivalent)
        state_prices.append(np.exp(logs, out=logs))
        rates.append(-np.log(moves.total(state_prices[-1])))
    return Prices(utility, equivalents, rates, state_prices)


def solve_equity(model: Calibration, chain: Chain, prices: Prices) -> list[Array]:
    """The log price-dividend ratio (2.15).

    The equation is linear, so one step is exact. Its solution is the sum of discounted dividends
    if it is positive everywhere; otherwise that sum diverges.
    """

    def recursion(stage: int, following: Array) -> tuple[Array, Array]:
        moves = chain.moves[stage]
        growth = preferences.log_dividend_growth(model, moves, model.risk_aversion)
        payoff = prices.state_prices[stage] * np.exp(growth)
        return moves.total(payoff * (1 + following)), payoff

    ratios = newton_step(chain, recursion, 0.0, np.zeros_like(prices.riskfree[-1]))
    beyond = [~((ratio > 0) & (ratio < np.exp(_LOG_RATIO_LIMIT))) for ratio in ratios]
    if any(stage.any() for stage in beyond):
        raise Unbounded(beyond)
    return [np.log(ratio) for ratio in ratios]


def expected_returns(model: Calibration, chain: Chain, equity: list[Array]) -> list[Array]:
    """The log of the gross return on equity that agents expect, given its log price."""
    ratios, returns = [np.exp(each) for each in equity], []
    for stage, moves in enumerate(chain.moves if equity else ()):
        growth = moves.log_moment(0) + preferences.log_dividend_growth(model, moves, 0)
        payoff = np.exp(moves.log_prior + growth) * (1 + chain.following(ratios, stage))
        returns.append(np.log(moves.total(payoff) / ratios[stage]))
    return returns


def _distance(first: list[Array], second: list[Array]) -> float:
    return float(np.max([np.abs(a - b).max() for a, b in zip(first, second, strict=True)]))
