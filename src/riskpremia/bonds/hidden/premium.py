"""The risk premium factor date by date, as a fit infers it or as a simulation knows it."""

from dataclasses import dataclass

import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.dynamics import evaluate
from riskpremia.bonds.hidden.population import Population
from riskpremia.bonds.simulated import BondSample
from riskpremia.data.curve import Curve


def premium_parts(population: Population, curve: Curve, states: Array) -> pd.DataFrame:
    """The factor, what each date's yields alone say of it, and the rest."""
    factor = evaluate(population.premium, states)
    spanned = population.spanned(population.premium, population.completed(curve.values, states))
    parts = {"spanned_component": spanned, "hidden_component": factor - spanned}
    return pd.DataFrame({"risk_premium_factor": factor, **parts}, curve.dates)


@dataclass(frozen=True, eq=False)
class HiddenFactorSample(BondSample):
    """Yields drawn from a hidden factor model, with the truth behind them."""

    population: Population

    def risk_premium(self) -> pd.DataFrame:
        """The true factor and its components, shaped like a fit's."""
        return premium_parts(self.population, self.curve, self.factors.to_numpy())
