"""The disaster model: Newton against value iteration, accuracy, simulation and the command."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np

import riskpremia as rp
from benchmarks.harness import Case, Command, Finding
from riskpremia.arrays import Array
from riskpremia.disasters import preferences, solver
from riskpremia.disasters.chain import Chain, build_chain
from riskpremia.disasters.paper import FITTED_FLOOR

MODELS = {
    "with the floor": (rp.DisasterModel(severity_floor=FITTED_FLOOR), 0.1),
    "as printed": (rp.DisasterModel(), 0.5),
}


def solve_by_newton(model: rp.DisasterModel, chain: Chain) -> Array:
    """Utility and the log price-dividend ratio at every node, from a cold start."""
    prices = solver.solve_utility(model, chain)
    return _flat(prices.utility + solver.solve_equity(model, chain, prices))


def iterate_values(model: rp.DisasterModel, chain: Chain) -> Array:
    """The same by plain iteration, with the same compiled interpolation, to the same accuracy."""

    def utility(stage: int, following: Array) -> Array:
        equivalent, _ = preferences.certainty_equivalent(model, chain.moves[stage], following)
        return preferences.aggregate(model, equivalent)[0]

    prices = solver.prices_at(model, chain, _fixed_point(chain, utility))
    payoffs = [
        state_prices * np.exp(preferences.log_dividend_growth(model, moves.growth))
        for state_prices, moves in zip(prices.state_prices, chain.moves, strict=True)
    ]
    ratios = _fixed_point(chain, lambda stage, following: np.vecdot(payoffs[stage], 1 + following))
    return _flat(prices.utility + [np.log(ratio) for ratio in ratios])


def _fixed_point(chain: Chain, update: Callable[[int, Array], Array]) -> list[Array]:
    """Iterate until the error left, judged by the rate at which changes shrink, is in tolerance."""
    values, change = [np.zeros(moves.columns.shape[:2]) for moves in chain.moves], 0.0
    while True:
        new = [update(stage, chain.following(values, stage)) for stage in range(len(values))]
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
    functions = _solved(model).functions
    return build_chain(model, "rational", functions.rule, functions.grids)


def _on_grid(way: Callable[[rp.DisasterModel, Chain], Array], model: rp.DisasterModel) -> Array:
    return way(model, _chain(model))


def _euler_error(model: rp.DisasterModel, limit: float) -> tuple[str, bool]:
    error = _solved(model).euler_errors()["largest"].max()
    states = sum(each.size for each in _solved(model).functions.utility)
    return f"{error:.3f}% on {states:,} states", error < limit


def _doubling(model: rp.DisasterModel) -> tuple[str, bool]:
    usual, doubled = _solved(model), model.solve(resolution=2)
    move = abs(usual.simulate().moments["premium"] - doubled.simulate().moments["premium"])
    return f"moves by {move:.3f}", move < 0.05


def cases(folder: Path) -> Iterator[Case | Command | Finding]:
    """Solutions and grids are made in a case's first call, which the best time leaves out."""
    for name, (model, limit) in MODELS.items():
        newton, plain = (partial(_on_grid, way, model) for way in (solve_by_newton, iterate_values))
        yield Case("Solve on a given grid", name, newton, plain, "value iteration", 1e-7)
        yield Case("Solve, with set-up and refinement", name, model.solve)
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
    yield Command("riskpremia disasters", "100,000 paths", ["disasters", "--paths", "100000"])
