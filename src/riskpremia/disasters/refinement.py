"""Solving on ever better grids, until the Euler errors are small.

Prices bend sharply where a believed disaster becomes worse than the risk of a fresh one, next to a
bound, and where the trigger changes sides. Those places depend on the parameters, so each solution
says where the next grid's rows should go.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.disasters import accuracy, existence, solver
from riskpremia.disasters.calibration import Calibration, Variant
from riskpremia.disasters.chain import Chain, build_chain, first_grids
from riskpremia.disasters.quadrature import Quadrature
from riskpremia.disasters.solver import PriceFunctions, Unbounded, Unconverged

_MOST_ERROR = 0.5  # the largest Euler error in percent, at resolution 1 or more
_AIM = 1.5e-4  # error of interpolation in log prices, at resolution 1
_MOST_ROUNDS, _MOST_MISSES, _MOST_ROWS = 7, 2, 240
_TAIL_SHARE = 1e-5
_EXTRAS = (0.0, 4.0, 12.0, 24.0, 48.0)  # further reach into the lower tail, tried in turn


def solve_functions(
    model: Calibration, variant: Variant, resolution: float
) -> tuple[PriceFunctions, pd.DataFrame]:
    """Prices and their Euler errors; raises `Unbounded` for infinite utility, or `Unconverged`."""
    now, chain = _first_round(model, variant, resolution)
    # Where discount factors span many orders of magnitude, a larger error is accepted.
    span = _sensitivity(model) * np.ptp(now.equivalent[1])
    aim = _AIM * np.clip(span / 4, 1, 5) / resolution**4
    limit = _MOST_ERROR / min(resolution, 1) ** 4
    width, misses = now.grids[0].width, 0
    for rounds_left in reversed(range(_MOST_ROUNDS)):
        errors = _errors(model, now)
        worst = np.concatenate(errors).max()
        if worst < 3 * aim or not rounds_left:
            measured = accuracy.euler_errors(model, variant, now)
            # A sum that truly diverges shows on the last grid; elsewhere the grid is at fault.
            spurious = now.unpriced is not None and not now.unpriced.any()
            if (measured["largest"] < limit).all() and not spurious:
                expected = solver.expected_returns(model, chain, now.price_dividend)
                return replace(now, expected_return=expected), measured
            aim, width, misses = aim / 2, width + width // 4, misses + 1
        if not rounds_left or misses > _MOST_MISSES or not np.isfinite(worst):
            break
        grids = tuple(
            replace(grid.refined(error / aim, round(_MOST_ROWS * resolution)), width=width)
            for grid, error in zip(now.grids, errors, strict=True)
        )
        end = now.grids[-1].across(now.utility[-1], grids[-1].severity, grids[-1].chance)
        chain = build_chain(model, variant, now.rule, grids)
        now, _ = _round(model, variant, now.rule, chain, (now.utility[0].item(), end))
    raise Unconverged


def _first_round(
    model: Calibration, variant: Variant, resolution: float
) -> tuple[PriceFunctions, Chain]:
    """A coarse solution, whose integrals reach as far into the lower tail as prices do."""
    for extra in _EXTRAS[1:] if model.severity_floor is None else _EXTRAS:
        rule = Quadrature(resolution, extra)
        chain = build_chain(model, variant, rule, first_grids(model, variant, rule))
        trial, tail = _round(model, variant, rule, chain, None)
        if tail < _TAIL_SHARE:
            return trial, chain
    raise Unconverged


def _round(
    model: Calibration,
    variant: Variant,
    rule: Quadrature,
    chain: Chain,
    guess: tuple[float, Array] | None,
) -> tuple[PriceFunctions, float]:
    """The solution on `chain`, and the share of a bond's price that is due to the far tail."""
    prices = solver.solve_utility(model, chain, guess)
    equity: list[Array] = []
    unpriced = None
    if not existence.unbounded_equity(model, variant):
        try:
            equity = solver.solve_equity(model, chain, prices)
        except Unbounded as failure:
            unpriced = failure.rows
    known = prices.utility, prices.equivalent, prices.riskfree, equity
    growth, weights = chain.moves[0].growth, prices.state_prices[0][:, 0]
    tail = weights[growth < growth.min() + 0.04 * np.ptp(growth)].sum() / weights.sum()
    return PriceFunctions(rule, chain.grids, *known, [], unpriced), float(tail)


def _errors(model: Calibration, now: PriceFunctions) -> list[Array]:
    """For each grid and gap between its rows, the largest estimated error in a log price."""
    discounting = [_sensitivity(model) * each for each in now.equivalent]
    fields = [field for field in (discounting, now.riskfree, now.price_dividend) if field]
    return [
        grid.row_errors(np.hstack([field[stage] for field in fields]))
        for stage, grid in enumerate(now.grids, 1)
    ]


def _sensitivity(model: Calibration) -> float:
    """How far an error in utility moves the discount factor or the price-consumption ratio."""
    return max(abs(model.risk_aversion - 1 / model.ies), abs(1 - 1 / model.ies))
