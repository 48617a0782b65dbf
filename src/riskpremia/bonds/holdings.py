"""Coupon bonds off a fitted curve: price, yield and its split, duration and expected return."""

from functools import partial

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.coupons.flows import CashFlows
from riskpremia.bonds.coupons.reading import PORTFOLIO, Bonds
from riskpremia.bonds.decomposition import Decomposition
from riskpremia.bonds.paths.motion import Motion
from riskpremia.bonds.pricer import Combined, Pricer, Rates
from riskpremia.estimation.bands import normal_band

PAIRS = 2000  # of mirrored paths, which leave an expected return about a basis point of noise


def value_bonds(fit: Decomposition, bonds: Bonds, horizon: float) -> pd.DataFrame:
    """See `BondFit.value_bonds`."""
    flows = CashFlows.of(fit, bonds)
    months, table = flows.holding_months(horizon), flows.bonds.copy()
    yields, durations = flows.yields(flows.prices)
    faces, values = table["face"].to_numpy(), flows.values

    def with_portfolio(cells: Array, weights: Array) -> Array:
        return np.concatenate([cells, [np.average(cells, axis=0, weights=weights)]])

    table = table.reindex(flows.names).astype({"frequency": "Int64"})
    table.loc[PORTFOLIO, ["coupon", "face"]] = (
        np.average(flows.bonds["coupon"], None, faces),
        faces.sum(),
    )
    table["clean_price"] = with_portfolio(flows.prices - flows.accrued, faces)
    table["accrued"] = with_portfolio(flows.accrued, faces)
    table["value"] = np.append(values, values.sum())
    table["duration"] = with_portfolio(durations, values)
    table["yield"] = with_portfolio(yields, risks := values * durations)

    # Each part is what it adds to the yield, when it is added to the curve that discounts the bond.
    def split(pricer: Pricer) -> dict[str, Rates]:
        return pricer.split(flows.grid, fit.convexity)

    def moved(part: str, pricer: Pricer) -> Rates:
        return Combined([(split(pricer)[part], responses)])

    bumps = flows.zeros + 1e-4 * np.eye(len(flows.zeros))
    slopes = np.array([flows.prices_at(zeros) / flows.prices - 1 for zeros in bumps]) / 1e-4
    responses = with_portfolio((-100 * slopes / durations).T, risks)
    state, curve, before = fit.solution().factors[-1:], 0 * flows.zeros, 0 * yields
    for part in fit.summands:
        curve += split(fit.pricer)[part].at(state)[0]
        after = flows.yields(flows.prices_at(curve))[0]
        table[part], before = with_portfolio(after - before, risks), after
        sd = np.sqrt(fit.variance(partial(moved, part), dates=[-1])[0])
        table[f"{part}_lower"], table[f"{part}_upper"] = normal_band(table[part], sd)

    motion = Motion.of(fit, "physical", months)
    drawn = motion.draw(np.random.default_rng(0), PAIRS)
    pairs = (drawn, 2 * motion.mean[:, :, None] - drawn)
    table["expected_return"] = sum(flows.returns(states).mean(axis=0) for states in pairs) / 2
    safe = 100 * np.expm1(fit.pricer.rates([months / 12]).at(state)[0, 0] * months / 1200)
    return table.assign(expected_excess_return=table["expected_return"] - safe)
