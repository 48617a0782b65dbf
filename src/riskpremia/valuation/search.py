"""The search for two maxima: where returns are the more persistent, and where growth is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from riskpremia.errors import EstimationError
from riskpremia.estimation.optimizer import Convergence, multistart, optimize
from riskpremia.estimation.replication import replicate
from riskpremia.valuation.parameters import Parameters, ParameterSet
from riskpremia.valuation.specification import REGIONS, Specification

STARTS = 32  # in each region
STRANDED = 1 - 1e-7  # a persistence on the flat ridge towards ±1, where a run stalls
BUDGET = 500  # evaluations from the paper's box; a run that reaches a peak takes about 150


@dataclass(frozen=True)
class Optimum:
    """The best parameters of one region, and the record of the search for them."""

    parameters: ParameterSet
    loglikelihood: float
    convergence: Convergence


def find_optima(
    spec: Specification, seed: int, starts: int = STARTS, variants: Sequence[str] = REGIONS
) -> dict[str, Optimum]:
    """Each variant's optimum, the higher first."""
    found = {variant: find_optimum(spec.under(variant), seed, starts) for variant in variants}
    return dict(sorted(found.items(), key=lambda item: -item[1].loglikelihood))


def find_optimum(spec: Specification, seed: int, starts: int = STARTS) -> Optimum:
    """The highest peak inside a region.

    A run that ends with equal persistences is on the flank of the other region's peak, and counts
    only when this region has no peak of its own.
    """
    search = multistart(spec.objective, spec.start, seed=seed, fewest=starts, most=3 * starts)
    peaks = [run for run in search.runs if run.converged and not spec.parameters(run.theta).tied]
    best = max(peaks, key=lambda run: run.value, default=search.best)
    record = [replace(run, converged=run in peaks) for run in search.runs] if peaks else search.runs
    return Optimum(spec.parameters(best.theta), best.value, Convergence.of(record))


def scattered_optima(spec: Specification, n: int, **work: Any) -> pd.DataFrame:
    """Where runs end that start anywhere in the paper's box of values (its section 4.1)."""
    runs = replicate(partial(_from_the_box, spec), n, label="Random starts", **work)
    starts = pd.Index(list(runs.results), name="start")
    table = pd.DataFrame(runs.stack("params"), starts, spec.labels)
    table.insert(0, "persistent", runs.stack("persistent"))
    table.insert(0, "loglikelihood", runs.stack("loglikelihood"))
    return table


def _from_the_box(spec: Specification, index: int, rng: np.random.Generator) -> dict[str, Any]:
    radius, angle = math.sqrt(rng.uniform()), rng.uniform(0, 2 * math.pi)
    values = rng.uniform([-0.5, -0.5, -1, -1, 0, 0, 0], [1, 1, 1, 1, 0.6, 0.6, 0.6])
    start = spec.encode(np.append(values, [radius * math.cos(angle), radius * math.sin(angle)]))
    end = optimize(spec.objective, start, budget=BUDGET)
    found = Parameters(*spec.decode(end.theta))
    if not end.converged or np.abs(found.to_array()[2:4]).max() > STRANDED:
        raise EstimationError("The run did not converge.")
    return {"params": found.to_array(), "persistent": found.persistent, "loglikelihood": end.value}
