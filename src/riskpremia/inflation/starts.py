"""Starting values for the inflation model: the affine model's, and regressions on its factors."""

import numpy as np

from riskpremia.arrays import Array
from riskpremia.bonds.affine.starts import starting_values as nominal_starts
from riskpremia.bonds.filling import filled
from riskpremia.estimation.optimizer import Starts
from riskpremia.estimation.transforms import sd_to_theta
from riskpremia.inflation.form import InflationForm
from riskpremia.inflation.measurements import INFLATION
from riskpremia.inflation.parameters import PRICE_ERROR, REAL_ERROR

_OWN_FACTOR = np.log([0.5, 0.5])  # speed and volatility
_REAL_SD = 0.08


def starting_values(form: InflationForm) -> Starts:
    """Inflation starts from its line on the longest yield, and liquidity from nothing."""
    nominal, space = nominal_starts(form), form.space
    longest = filled(form.curve)[:, -1]
    positions, values = inflation_readings(form)
    slope = np.polyfit(longest[positions], values, 1)[0].clip(0, 1) if len(values) > 2 else 0.0
    intercept = (values - slope * longest[positions]).mean()
    errors = {label: place for place, label in enumerate(space.blocks["errors"].labels)}

    def start(number: int, rng: np.random.Generator) -> Array:
        parts, scatter = space.split(nominal(number, rng)), 0.5 * (number > 0)
        parts["inflation"][[0, -1]] = intercept, slope
        for name in ("inflation_factor", "liquidity_factor"):
            if name in parts:
                parts[name] = _OWN_FACTOR + scatter * rng.standard_normal(2)
        if form.prices:
            sd = form.blocks["prices"].values.std() * form.prices.months**0.5
            parts["errors"][errors[PRICE_ERROR]] = sd_to_theta(max(sd, 0.1))
        if form.comovement is not None:
            parts["price_shocks"] = form.comovement[0]
        if form.indexed:
            parts["errors"][errors[REAL_ERROR]] = sd_to_theta(_REAL_SD)
        if "liquidity_pricing" in parts:
            parts["liquidity_pricing"][0] = 0.2 * np.exp(scatter * rng.standard_normal())
        return space.join(**parts)

    return start


def inflation_readings(form: InflationForm) -> tuple[np.ndarray, Array]:
    """The places among the dates and the values of inflation surveys, or else of prices."""
    if form.surveys is not None:
        rows = form.forecasts[form.forecasts["variable"] == INFLATION]
        if len(rows):
            return rows["position"].to_numpy(), rows["value"].to_numpy()
    return form.blocks["prices"].positions, form.blocks["prices"].values
