"""The disaster model: Newton against value iteration, accuracy, simulation and the command."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy.interpolate import RectBivariateSpline

import riskpremia as rp
from benchmarks.harness import Case, Command, Finding
from riskpremia.arrays import Array
from riskpremia.disasters import preferences, solver
from riskpremia.disasters.chain import Chain, build_chain
from riskpremia.disasters.grid import RESET
from riskpremia.disasters.paper import FITTED_FLOOR

MODELS = {
    "with the floor": (rp.DisasterModel(severity_floor=FITTED_FLOOR), 0.1),
    "as printed": (rp.DisasterModel(), 0.5),
}

Following = Callable[[Chain, list[Array], int], Array]


def solve(model: rp.DisasterModel) -> Array:
    """The documented call, which also designs the grid and checks the Euler errors."""
    functions = model.solve()._functions
    return _flat(functions.utility + functions.price_dividend)


def solve_by_newton(model: rp.DisasterModel, chain: Chain) -> Array:
    """Utility and the log price-dividend ratio at every node of a given grid, from a cold start."""
    prices = solver.solve_utility(model, chain)
    return _flat(prices.utility + solver.solve_equity(model, chain, prices))


def scipy_following(chain: Chain, values: list[Array], stage: int) -> Array:
    """Next year's values by SciPy's bicubic spline, in place of our compiled interpolation."""
    moves, reached = chain.moves[stage], values[min(stage + 1, len(chain.grids))]
    nodes, on = moves.reached.severity, moves.rows != RESET
    spline = RectBivariateSpline(nodes, np.arange(reached.shape[1]), reached)
    severity = np.interp(moves.rows[on], np.arange(len(nodes)), nodes)
    following = np.full(moves.columns.shape, values[0].item())
    following[on] = spline.ev(severity[:, None], moves.columns[on])
    return following


def iterate_values(
    model: rp.DisasterModel, chain: Chain, following: Following = Chain.following
) -> Array:
    """The same by plain iteration, to the same tolerance, given the grid and the integrals."""

    def utility(values: list[Array], stage: int) -> Array:
        ahead = following(chain, values, stage)
        equivalent, _ = preferences.certainty_equivalent(model, chain.moves[stage], ahead)
        return preferences.aggregate(model, equivalent)[0]

    def ratio(values: list[Array], stage: int) -> Array:
        return chain.moves[stage].total(payoffs[stage] * (1 + following(chain, values, stage)))

    prices = solver.prices_at(model, chain, _fixed_point(chain, utility))
    payoffs = [
        state_prices * np.exp(preferences.log_dividend_growth(model, moves, model.risk_aversion))
        for state_prices, moves in zip(prices.state_prices, chain.moves, strict=True)
    ]
    return _flat(prices.utility + [np.log(each) for each in _fixed_point(chain, ratio)])


def _fixed_point(chain: Chain, update: Callable[[list[Array], int], Array]) -> list[Array]:
    """Iterate until the error left, judged by the rate at which changes shrink, is in tolerance."""
    values, change = [moves.total(np.zeros_like(moves.columns)) for moves in chain.moves], 0.0
    while True:
        new = [update(values, stage) for stage in range(len(values))]
        after, before = _flat(new), change
        change = np.max(np.abs(after - _flat(values)) / (1 + np.abs(after)))
        if change**2 <= solver.TOLERANCE * (before - change):
            return new
        values = new


def _flat(values: list[Array]) -> Array:
    return np.concatenate([each.ravel() for each in values])


@cache
def _solved(model: rp.DisasterModel) -> rp.DisasterSolution:
    return model.solve()


@cache
def _chain(model: rp.DisasterModel) -> Chain:
    functions = _solved(model)._functions
    return build_chain(model, "rational", functions.rule, functions.grids)


def _on_grid(way: Callable[[rp.DisasterModel, Chain], Array], model: rp.DisasterModel) -> Array:
    return way(model, _chain(model))


def _euler_error(model: rp.DisasterModel, limit: float) -> tuple[str, bool]:
    error = _solved(model).euler_errors()["largest"].max()
    states = sum(each.size for each in _solved(model)._functions.utility)
    return f"{error:.3f}% on {states:,} states", error < limit


def _doubling(model: rp.DisasterModel) -> tuple[str, bool]:
    usual, doubled = _solved(model), model.solve(resolution=2)
    move = abs(usual.simulate().moments["premium"] - doubled.simulate().moments["premium"])
    return f"moves by {move:.3f}", move < 0.05


def cases(folder: Path) -> Iterator[Case | Command | Finding]:
    """Solutions and grids are made in a case's first call, which the best time leaves out."""
    for name, (model, limit) in MODELS.items():
        ours, newton = partial(solve, model), partial(_on_grid, solve_by_newton, model)
        compiled = partial(_on_grid, iterate_values, model)
        plain = partial(_on_grid, partial(iterate_values, following=scipy_following), model)
        # The two kinds of cubic differ between nodes, by about as much as the Euler errors.
        case = partial(Case, warm_peer=newton)
        yield case("Solve", name, ours, plain, "value iteration with SciPy", limit / 100)
        yield case("Solve", name, ours, compiled, "value iteration with our kernel", 1e-7)
        yield case("Solve on a given grid", name, newton, compiled, "the same", 1e-7)
        yield Finding("Largest Euler error", name, partial(_euler_error, model, limit))
        yield Finding("Premium on a doubled grid", name, partial(_doubling, model))

    floored = partial(_solved, MODELS["with the floor"][0])
    for paths in (10_000, 100_000):
        yield Case("Simulate", f"{paths:,} paths", lambda n=paths: floored().simulate(n))
    for years in (100, 1000):
        levels = rp.DisasterModel().simulate(years)["consumption"]
        yield Case("Follow consumption", f"{years:,} years", lambda c=levels: floored().along(c))

    yield Command("riskpremia disasters", "default", ["disasters"])
    yield Command("riskpremia disasters", "first run", ["disasters"], first_run=True)
    yield Command(
        "riskpremia disasters", "100,000 paths", ["disasters", "--paths", "100000"], once=True
    )
