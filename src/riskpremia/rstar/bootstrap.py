"""The residual bootstrap (the paper's footnote 4), with bandwidths chosen again in every draw.

A draw is only its survey answers and its bandwidths. So it is small, and gives bands at any yields.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.errors import OptionError
from riskpremia.estimation.bands import LEVEL, percentile_band, tail, with_band
from riskpremia.estimation.bootstrap import Bootstrap
from riskpremia.estimation.replication import replicate
from riskpremia.rstar.regression import SurveyRegression, to_bandwidths

if TYPE_CHECKING:
    from riskpremia.rstar.fit import NaturalRateFit
    from riskpremia.rstar.model import NaturalRateModel

MOST_DRAWS = 20_000
_BATCH = 50  # draws that share one pass over the grid of bandwidths
_CELLS = 2**21  # draws times dates held at once

Regressions = Mapping[str, SurveyRegression]
Draws = Mapping[str, tuple[Array, Array]]
"""By regression: the answers (draws, surveys) and the sharpness (draws, regressors)."""


@dataclass(frozen=True, eq=False, repr=False)
class NaturalRateBootstrap(Bootstrap):
    """What `NaturalRateFit.bootstrap` returns: `draws` of the bandwidths, and `bands()`."""

    fit: "NaturalRateFit"
    samples: Draws

    def paths(self, yields: pd.DataFrame) -> dict[str, Array]:
        """Each draw's `rstar`, `nominal` and `inflation` at a few rows of yields, (draws, rows)."""
        points = yields[list(self.fit.model.maturities)].to_numpy(float)
        return _paths(self.fit.regressions, self.samples, points)

    def bands(
        self,
        yields: pd.DataFrame | None = None,
        *,
        level: float = LEVEL,
        symmetric: bool = True,
        jobs: int | None = None,
    ) -> pd.DataFrame:
        """`rstar`, `nominal` and `inflation`, each with `_lower` and `_upper`, and `extrapolated`.

        Parameters
        ----------
        yields
            As `NaturalRateFit.estimate` takes them. By default, those of the curve.
        symmetric
            Smoothing shifts the draws away from the estimate, much as it shifts the estimate away
            from the truth. So the band reaches as far on both sides as the farther percentile.
            False gives the percentiles themselves, as the paper does; they cover less than `level`.
        """
        tail(level)
        fit = self.fit
        estimates = fit.estimates if yields is None else fit.estimate(yields)
        points = (fit.regressors if yields is None else yields)[list(fit.model.maturities)]
        parts = np.array_split(points.to_numpy(float), len(points) * len(self.draws) // _CELLS + 1)
        task = partial(_limits, fit.regressions, self.samples, parts, level)
        limits = replicate(task, len(parts), jobs=jobs, label="Bands").results.values()
        columns = []
        for name in ("rstar", "nominal", "inflation"):
            centre = estimates[name].to_numpy()
            lower, upper = np.hstack([part[name] for part in limits])
            reach = np.maximum(upper - centre, centre - lower)
            band = (centre - reach, centre + reach) if symmetric else (lower, upper)
            columns.append(with_band(estimates[name], band))
        return pd.concat([*columns, estimates["extrapolated"]], axis=1)


def run_bootstrap(
    fit: "NaturalRateFit",
    n: int,
    persistent: bool,
    seed: int,
    jobs: int | None,
    scheduler: str | None,
) -> NaturalRateBootstrap:
    if not 2 <= n <= MOST_DRAWS:
        raise OptionError(f"Cannot make bands from {n} draws. Ask for 2 to {MOST_DRAWS:,}.")
    task = partial(_batch, fit.model, fit.regressions, persistent)
    batches = replicate(
        task, -(-n // _BATCH), seed=seed, jobs=jobs, scheduler=scheduler, label="Bootstrap batches"
    )

    def gather(name: str) -> Array:
        return np.vstack([batch[name] for batch in batches.results.values()])[:n]

    samples = {name: (gather(name), gather(f"{name}_rule")) for name in fit.regressions}
    bandwidths = to_bandwidths(np.hstack([sharpness for _, sharpness in samples.values()]))
    draws = pd.DataFrame(bandwidths, columns=fit.params.index).rename_axis("replication")
    failures = {
        number: cause
        for batch, cause in batches.failures.items()
        for number in range(batch * _BATCH, min((batch + 1) * _BATCH, n))
    }
    return NaturalRateBootstrap(fit.params, draws, failures, fit, samples)


def _batch(
    model: "NaturalRateModel",
    regressions: Regressions,
    persistent: bool,
    index: int,
    rng: np.random.Generator,
) -> dict[str, Array]:
    drawn = {}
    for name, regression in regressions.items():
        drawn[name] = regression.resample(rng, _BATCH, persistent=persistent)
        drawn[f"{name}_rule"] = model.choose(regression.design, drawn[name])
    return drawn


def _limits(
    regressions: Regressions,
    samples: Draws,
    parts: list[Array],
    level: float,
    index: int,
    rng: np.random.Generator,
) -> dict[str, Array]:
    paths = _paths(regressions, samples, parts[index])
    return {name: np.array(percentile_band(draws, level)) for name, draws in paths.items()}


def _paths(regressions: Regressions, samples: Draws, yields: Array) -> dict[str, Array]:
    paths = {
        name: np.array(
            [
                regression.design.estimate(values, sharpness, yields, regression.most_variance)[0]
                for values, sharpness in zip(*samples[name], strict=True)
            ]
        )
        for name, regression in regressions.items()
    }
    return paths | {"rstar": paths["nominal"] - paths["inflation"]}
