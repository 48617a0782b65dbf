"""Data drawn from a bond model, with the truth behind them."""

from dataclasses import dataclass

import pandas as pd

from riskpremia.bonds.dynamics import Convexity, Dynamics, Maturity
from riskpremia.data.curve import Curve
from riskpremia.data.surveys import Surveys


@dataclass(frozen=True, eq=False)
class BondSample:
    """Simulated yields and surveys, and the parameters and factors that made them."""

    curve: Curve
    surveys: Surveys | None
    params: pd.Series
    factors: pd.DataFrame
    dynamics: Dynamics

    def decompose(
        self, maturity: Maturity = 10, *, convexity: Convexity = "include"
    ) -> pd.DataFrame:
        """The true split, shaped like a fit's."""
        return self.dynamics.decompose(self.factors, maturity, convexity)
