"""Data drawn from a bond model, with the truth behind them."""

from dataclasses import dataclass

import pandas as pd

from riskpremia.bonds.dynamics import Dynamics
from riskpremia.bonds.maturity import Maturity
from riskpremia.bonds.pricer import Convexity, Pricer
from riskpremia.data.curve import Curve
from riskpremia.data.surveys import Surveys
from riskpremia.immutable import Immutable


@dataclass(frozen=True, eq=False)
class BondSample(Immutable):
    """Simulated yields and surveys, and the parameters and factors that made them."""

    curve: Curve
    surveys: Surveys | None
    params: pd.Series
    factors: pd.DataFrame
    pricer: Pricer

    @property
    def dynamics(self) -> Dynamics:
        return self.pricer.dynamics

    def decompose(
        self, maturity: Maturity = 10, *, convexity: Convexity = "include"
    ) -> pd.DataFrame:
        """The true split.

        Parameters
        ----------
        maturity, convexity
            As for a fit's `decompose`.
        """
        parts, states = self.pricer.split([maturity], convexity), self.factors.to_numpy()
        return pd.DataFrame(
            {k: part.at(states)[:, 0] for k, part in parts.items()}, self.curve.dates
        )
