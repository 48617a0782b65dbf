"""Where climbs end when they start anywhere in the paper's box of values (its section 4.1)."""

import math
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from riskpremia.errors import EstimationError
from riskpremia.estimation.optimizer import optimize
from riskpremia.estimation.replication import replicate
from riskpremia.valuation.parameters import NAMES, Parameters
from riskpremia.valuation.system import Problem

STRANDED = 1 - 1e-7  # a persistence on the flat ridge towards ±1, where a climb stalls
BUDGET = 500  # evaluations; a climb that reaches a peak takes about 150


def scattered_optima(
    problem: Problem, n: int, seed: int, jobs: int | None, scheduler: str | None
) -> pd.DataFrame:
    """A row for each start that converged: its log-likelihood, its region and its parameters."""
    task = partial(_one_start, problem)
    runs = replicate(task, n, seed=seed, jobs=jobs, scheduler=scheduler, label="Random starts")
    table = pd.DataFrame(runs.stack("params"), pd.Index(list(runs.results), name="start"), NAMES)
    table.insert(0, "persistent", runs.stack("persistent"))
    table.insert(0, "loglikelihood", runs.stack("loglikelihood"))
    return table


def _one_start(problem: Problem, index: int, rng: np.random.Generator) -> dict[str, Any]:
    radius, angle = math.sqrt(rng.uniform()), rng.uniform(0, 2 * math.pi)
    values = rng.uniform([-0.5, -0.5, -1, -1, 0, 0, 0], [1, 1, 1, 1, 0.6, 0.6, 0.6]).tolist()
    start = Parameters(*[*values, radius * math.cos(angle), radius * math.sin(angle)])
    end = optimize(problem.likelihood, problem.theta(start.reduced(problem.point)), budget=BUDGET)
    found = problem.parameters(end.theta)
    if (
        not end.converged
        or max(abs(found.growth_persistence), abs(found.return_persistence)) > STRANDED
    ):
        raise EstimationError("The climb did not converge.")
    return {
        "params": found.to_array(),
        "persistent": found.persistent,
        "loglikelihood": end.value,
    }
