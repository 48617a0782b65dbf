"""Likelihood-ratio tests of persistence and of time variation (the paper's Table 4)."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import chdtrc

from riskpremia.arrays import Array
from riskpremia.errors import EstimationError, OptionError
from riskpremia.estimation.optimizer import Run, multistart, optimize
from riskpremia.estimation.replication import replicate
from riskpremia.statespace.simulation import simulate
from riskpremia.valuation.parameters import ParameterSet
from riskpremia.valuation.specification import FREE, Specification
from riskpremia.valuation.system import system_of

NULLS = {
    "returns_not_persistent": "Expected returns are not persistent",
    "returns_constant": "Expected returns are constant",
    "growth_not_persistent": "Expected growth is not persistent",
    "growth_constant": "Expected growth is constant",
}
FREE_STARTS = 5  # random ones in each draw, besides the warm start
TRIAL_BUDGET = 20  # evaluations that each of many starts gets
FOLLOWED = 3  # the best of them, which then go on
PRECISION = 1e-3  # of a draw's log-likelihood, which is only ranked among the others


def likelihood_ratio_tests(
    spec: Specification, highest: float, draws: int, seed: int, **work: Any
) -> pd.DataFrame:
    """Each null against the highest optimum; with `draws`, parametric-bootstrap p-values too."""
    if draws < 0:
        raise OptionError(f"Cannot make {draws} draws. Ask for 0 or more, such as 500.")
    nulls = [estimate_null(spec.under(null), seed) for null in NULLS]
    table = pd.DataFrame(index=pd.Index(list(NULLS), name="null"))
    table["loglikelihood"] = [value for _, value in nulls]
    table["statistic"] = (2 * (highest - table["loglikelihood"])).clip(lower=0)
    table["restrictions"] = [len(FREE["unrestricted"]) - len(FREE[null]) for null in NULLS]
    table["chi2_p_value"] = chdtrc(table["restrictions"], table["statistic"])
    if not draws:
        return table
    task = partial(_one_test, spec, [parameters for parameters, _ in nulls])
    runs = replicate(task, len(NULLS) * draws, seed=seed, label="Testing", **work)
    drawn = pd.Series(runs.stack("statistic"), np.array(list(runs.results)) % len(NULLS))
    for number, null in enumerate(NULLS):
        ratios = drawn[drawn.index == number]
        as_large = (ratios >= table.loc[null, "statistic"] - 1e-4).sum()
        table.loc[null, "critical_value"] = ratios.quantile(0.95)
        table.loc[null, "p_value"] = (1 + as_large) / (1 + len(ratios))
        table.loc[null, "draws"] = len(ratios)
    return table.astype({"draws": int})


def estimate_null(spec: Specification, seed: int) -> tuple[ParameterSet, float]:
    """The best parameters under a null, and their log-likelihood."""
    best = multistart(spec.objective, spec.start, seed=seed, fewest=12, most=48).best
    return spec.parameters(best.theta), best.value


def simulated_statistic(
    null: Specification, truth: ParameterSet, rng: np.random.Generator
) -> float:
    """The likelihood ratio on a sample drawn under the null.

    It keeps the ρ with which it was drawn. Near a unit root its own mean can lie far from the
    data's, and at the ρ of that mean a null on returns would be false in it.

    The free model has several peaks when the null holds, so it is estimated from the null's
    estimate and from each kind of random start.
    """
    _, drawn = simulate(system_of(truth, null.point), null.observations, rng)
    table = np.full((drawn.length, 2), np.nan)
    table[drawn.steps, drawn.rows] = drawn.values
    free = Specification.of(table, null.point)
    bound = free.under(null.variant)
    best = _highest(bound, [bound.start(0, rng), bound.near(truth)])
    if not np.isfinite(best.value):
        raise EstimationError("The null could not be estimated.")
    starts = [free.start(k, rng) for k in range(FREE_STARTS)]
    return 2 * max(
        0, _highest(free, [*starts, free.near(bound.parameters(best.theta))]).value - best.value
    )


def _highest(spec: Specification, starts: list[Array]) -> Run:
    """The best of these starts. Of many, only those that lead after a few steps are followed."""
    run = partial(optimize, spec.objective, tolerance=PRECISION)
    if len(starts) > FOLLOWED:
        trials = [run(start, budget=TRIAL_BUDGET) for start in starts]
        starts = [end.theta for end in sorted(trials, key=lambda end: -end.value)[:FOLLOWED]]
    return max(map(run, starts), key=lambda end: end.value)


def _one_test(
    spec: Specification, truths: list[ParameterSet], index: int, rng: np.random.Generator
) -> dict[str, float]:
    number = index % len(NULLS)
    null = spec.under(list(NULLS)[number])
    return {"statistic": simulated_statistic(null, truths[number], rng)}
