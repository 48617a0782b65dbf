"""The search for two maxima: where returns are the more persistent, and where growth is."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from riskpremia.arrays import Array
from riskpremia.estimation.optimizer import Convergence, Run, multistart, optimize
from riskpremia.valuation.parameters import Parameters
from riskpremia.valuation.system import FREE, REGIONS, Problem, Region

STARTS = 32  # in each region
NUDGE = 0.1


@dataclass(frozen=True)
class Optimum:
    """The best parameters of one region, and the record of the search for them."""

    parameters: Parameters
    loglikelihood: float
    convergence: Convergence


def find_optima(problem: Problem, seed: int, starts: int = STARTS) -> dict[Region, Optimum]:
    """Each region's optimum, the higher first."""
    found = {region: find_optimum(problem.under(region), seed, starts) for region in REGIONS}
    return dict(sorted(found.items(), key=lambda item: -item[1].loglikelihood))


def find_optimum(problem: Problem, seed: int, starts: int) -> Optimum:
    """The highest peak inside a region.

    A climb that ends with equal persistences is on the flank of the other region's peak, and
    counts only when this region has no peak of its own.
    """
    start = partial(random_start, problem)
    search = multistart(problem.likelihood, start, seed=seed, fewest=starts, most=3 * starts)
    peaks = [c for c in search.runs if c.converged and not problem.parameters(c.theta).tied]
    best = max(peaks, key=lambda c: c.value, default=search.best)
    record = [replace(c, converged=c in peaks) for c in search.runs] if peaks else search.runs
    return Optimum(problem.parameters(best.theta), best.value, Convergence.of(record))


def climb_near(problem: Problem, parameters: Parameters) -> Run:
    """Run from an estimate made on similar data."""
    return optimize(problem.likelihood, nudged(problem, parameters))


def nudged(problem: Problem, parameters: Parameters) -> Array:
    """Coordinates moved off any zero loading or tie of persistences, which would hold a climb."""
    theta = problem.theta(parameters.reduced(problem.point))
    mirrored = [4, 5, 8, *([3] if problem.variant in REGIONS else [])]
    stuck = np.isin(FREE[problem.variant], mirrored)
    theta[stuck] = theta[stuck].clip(NUDGE)
    return theta


def random_start(problem: Problem, number: int, rng: np.random.Generator) -> Array:
    """Coordinates that roughly match the data's variances.

    Even starts let expected growth explain part of realised growth. Odd ones let it explain
    momentum in the ratio instead: that peak is often the highest, and seldom found from the others.
    """
    noise, moves = problem.scales[5:7]
    momentum = number % 2 == 1
    higher = math.tanh(rng.uniform(2.3, 4.0) if momentum else rng.uniform(1.3, 3.5))
    lower = math.tanh(math.atanh(higher) * rng.uniform(0.2 if momentum else -0.3, 0.95))
    if number % 8 == 4:  # a zigzag, such as seasons leave, has a peak of its own
        lower = -math.tanh(rng.uniform(1.5, 3.0))
    γ1, δ1 = (higher, lower) if _growth_leads(problem.variant, number) else (lower, higher)
    share = rng.uniform(0.1, 0.9)
    σg, σx = noise * math.sqrt(share * (1 - γ1**2)), noise * math.sqrt(1 - share)
    loadings = rng.standard_normal(3)
    if momentum:
        pull = (γ1 - δ1) * problem.point.multiplier(γ1)
        σg, σx = min(moves * share / abs(pull), noise / 4), noise
        loadings[0] += math.copysign(3, pull)
    loadings *= moves / np.linalg.norm(loadings)
    return problem.theta(np.array([*problem.centers[:2], γ1, δ1, σg, σx, *loadings]))


def _growth_leads(variant: str, number: int) -> bool:
    if variant == "unrestricted":
        return number % 4 in (1, 2)
    return variant in ("growth", "returns_not_persistent", "returns_constant")
