"""The present-value model of Rambaccussing (2015), after van Binsbergen and Koijen (2010)."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from riskpremia.data.dates import When
from riskpremia.data.frequency import Frequency
from riskpremia.errors import DataError, EstimationError, OptionError, RiskPremiaError
from riskpremia.estimation.replication import run_each
from riskpremia.valuation.data.history import MONTHS
from riskpremia.valuation.data.valuation import Valuation
from riskpremia.valuation.expectations import observed_table
from riskpremia.valuation.fit import PresentValueFit
from riskpremia.valuation.markets import Markets
from riskpremia.valuation.parameters import Linearization, Parameters
from riskpremia.valuation.search import find_optima
from riskpremia.valuation.simulation import draw_history
from riskpremia.valuation.specification import REGIONS, Region, Specification

_RANKING_DRAWS = 100  # enough for the one band that a ranking shows
_DETAILS = ["expected_return_10y_lower", "expected_return_10y_upper", "out_of_sample_r_squared"]


@dataclass(frozen=True)
class PresentValueModel:
    """Expected returns and expected growth as AR(1) processes that price an asset.

    The likelihood usually has a peak where expected returns are the more persistent of the two,
    and another where expected growth is. Both are always found, and they can disagree on what
    moves prices.

    Parameters
    ----------
    persistent
        "returns" or "growth", to choose that peak. By default, the higher.
    """

    persistent: Region | None = None

    def __post_init__(self) -> None:
        if self.persistent not in (None, *REGIONS):
            raise OptionError(
                f"'{self.persistent}' cannot be the persistent one. Choose returns or growth."
            )

    def fit(self, data: Valuation, *, estimate_end: When = None, seed: int = 0) -> PresentValueFit:
        """Estimate by maximum likelihood up to `estimate_end`, and filter every date."""
        if seed < 0:
            raise OptionError(f"The seed {seed} is negative. Give a whole number from 0 up.")
        sample = _checked(data).between(end=estimate_end)
        spec = Specification.of(observed_table(sample))
        optima = find_optima(spec, seed)
        chosen = self.persistent or next(iter(optima))
        optima = {chosen: optima[chosen]} | optima
        end = sample.dates[-1]
        parameters = optima[chosen].parameters
        return PresentValueFit(data.leveled(end), parameters, spec.point, end, optima, seed)

    def fix(self, params: Mapping[str, float] | pd.Series, data: Valuation) -> PresentValueFit:
        """The same kind of result at given parameters, linearised at the data's mean log ratio."""
        if len(_checked(data)) < 2:
            raise DataError("One date gives no growth. Give data for two dates or more.")
        point = Linearization.around(float(np.nanmean(observed_table(data)[:, 1])))
        fit = PresentValueFit(data, Parameters.checked(params), point, data.dates[-1])
        if fit.loglikelihood == -np.inf:
            raise EstimationError(
                "These parameters leave the ratio or growth without a shock of its own. Give "
                "larger standard deviations."
            )
        return fit

    def simulate(
        self,
        params: Mapping[str, float] | pd.Series,
        periods: int = 200,
        *,
        frequency: Frequency = "quarterly",
        seed: int = 0,
    ) -> Valuation:
        """Draw `periods` dates of real prices and payouts from the stationary distribution."""
        if frequency not in MONTHS or periods < 2:
            raise OptionError(
                f"Cannot simulate {periods} {frequency} periods. Ask for two or more, and for one "
                f"of {', '.join(MONTHS)}."
            )
        rng = np.random.default_rng(seed)
        return draw_history(Parameters.checked(params), periods, frequency, rng)[0]

    def fit_each(
        self,
        markets: Mapping[str, Valuation | RiskPremiaError],
        *,
        estimate_end: When = None,
        seed: int = 0,
        jobs: int | None = None,
        scheduler: str | None = None,
    ) -> Markets:
        """Fit many markets in parallel. One that fails is listed with its reason."""
        usable = {name: data for name, data in markets.items() if isinstance(data, Valuation)}
        failures = {name: str(data) for name, data in markets.items() if name not in usable}
        if not usable:
            reason = next(iter(failures.values()), "There are none. Give at least one.")
            raise DataError(f"No market can be fitted. {reason}")
        names = list(usable)
        task = partial(_fit_one, self, estimate_end, seed)
        runs = run_each(task, usable.values(), jobs=jobs, scheduler=scheduler, label="Markets")
        fits = {names[k]: fit for k, (fit, _) in runs.results.items()}
        failures |= {names[k]: reason for k, reason in runs.failures.items()}
        details = pd.DataFrame([row for _, row in runs.results.values()], list(fits), _DETAILS)
        return Markets(fits, dict(sorted(failures.items())), details)


def _checked(data: Valuation) -> Valuation:
    if not isinstance(data, Valuation):
        raise DataError(
            f"This model takes a Valuation, not a {type(data).__name__}. Make one with "
            "Valuation(frame) or read_valuation(file)."
        )
    return data


def _fit_one(
    model: PresentValueModel, estimate_end: When, seed: int, data: Valuation
) -> tuple[PresentValueFit, list[float]]:
    fit = model.fit(data, estimate_end=estimate_end, seed=seed)
    band = fit.with_bootstrap(_RANKING_DRAWS).bands(10).iloc[-1]
    try:
        yearly = fit.out_of_sample(every=fit.data.periods_per_year, seed=seed)
        skill = yearly.scores.loc[fit.persistent, "return_r_squared"]
    except (DataError, EstimationError):  # too short to hold any dates back
        skill = np.nan
    return fit, [band["expected_return_lower"], band["expected_return_upper"], skill]
