"""Solving and simulating many calibrations, on the replication runner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import pandas as pd

from riskpremia.disasters.calibration import Calibration, Variant
from riskpremia.disasters.moments import ReturnStatistics, check_draws
from riskpremia.disasters.solution import DisasterSolution, solve
from riskpremia.errors import EstimationError, NoFinitePriceError, OptionError
from riskpremia.estimation.replication import run_each

YEARS = 60


@dataclass(frozen=True)
class MonteCarlo:
    """The size of a simulation, and where it runs."""

    paths: int = 10_000
    seed: int = 0
    jobs: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        check_draws(self.paths, YEARS, self.seed)


@dataclass(frozen=True)
class Case:
    """A variant of `model` with `changes`, which may turn out to be impossible."""

    model: Calibration
    changes: Mapping[str, float]
    variant: Variant = "rational"
    resolution: float = 1.0


def attempt(case: Case, draws: MonteCarlo) -> tuple[DisasterSolution | None, ReturnStatistics]:
    """Solve and simulate. A failure becomes missing figures, with its reason as their note."""
    try:
        solution = solve(case.model.changed(case.changes), case.variant, case.resolution)
        return solution, solution.simulate(draws.paths, YEARS, seed=draws.seed)
    except (EstimationError, OptionError) as error:
        return None, ReturnStatistics.missing(str(error), isinstance(error, NoFinitePriceError))


def run_cases(cases: Sequence[Case], draws: MonteCarlo) -> list[ReturnStatistics]:
    """The statistics of each case, all on the same shocks."""
    task = partial(_statistics, MonteCarlo(draws.paths, draws.seed))
    done = run_each(task, cases, jobs=draws.jobs, scheduler=draws.scheduler, label="Calibrations")
    missing = {i: ReturnStatistics.missing(why, False) for i, why in done.failures.items()}
    return [result for _, result in sorted({**done.results, **missing}.items())]


def _statistics(draws: MonteCarlo, case: Case) -> ReturnStatistics:
    return attempt(case, draws)[1]


def sweep_cases(
    model: Calibration, parameter: str, values: Sequence[float], variant: Variant = "rational"
) -> dict[float, Case]:
    """A case for each distinct value. An impossible one is refused before any work is done."""
    if not len(values) or any(value is None for value in values):
        raise OptionError(f"The sweep over {parameter} lacks a value. Give one or more numbers.")
    for value in values:
        model.changed({parameter: value})
    return {float(value): Case(model, {parameter: value}, variant) for value in values}


def sweep_table(parameter: str, results: Mapping[float, ReturnStatistics]) -> pd.DataFrame:
    """A row for each value, as `DisasterModel.sweep` describes it."""
    rows = {
        value: {
            **each.moments,
            **each.errors.add_suffix("_error"),
            **each.regressions["slope"].add_prefix("slope_"),
            **each.regressions["r_squared"].add_prefix("r_squared_"),
            "note": each.note,
        }
        for value, each in results.items()
    }
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis(parameter)
