"""What zero-coupon bonds are expected to earn over the safe rate, and at what risk."""

import numpy as np

from riskpremia.arrays import Array
from riskpremia.bonds.maturity import SHORT_RATE, holding_months
from riskpremia.bonds.pricer import Combined, Pricer, Rates


def excess_return(maturity: float, horizon: float, pricer: Pricer) -> Rates:
    """The expected log return in percent over `horizon` years, less that of a bond of that life."""
    months = holding_months(maturity, horizon)
    held, left = months / 12, maturity - months / 12
    bought = (pricer.rates([maturity, held]), np.array([[maturity, -held]]))
    sold = (pricer.ahead(left, months), -left * np.eye(1, months + 1, months))
    return Combined([bought, sold])


def sharpe_ratios(pricer: Pricer, maturity: float, states: Array) -> dict[str, Array]:
    """Monthly conditional Sharpe ratios: a bond's, and the highest of any portfolio."""
    d, left = pricer.dynamics, maturity - SHORT_RATE
    mean = excess_return(maturity, SHORT_RATE, pricer).at(states)[:, 0]
    expected = d.drift + states @ d.transition.T
    slopes = left * pricer.rates([left]).slopes(expected)[..., 0, :]
    variance = ((slopes @ d.shock_covariance) * slopes).sum(axis=-1)
    prices = expected - d.pricing_drift - states @ d.pricing_transition.T
    squared = ((prices @ np.linalg.pinv(d.shock_covariance, hermitian=True)) * prices).sum(axis=1)
    return {"bond": (mean + variance / 200) / np.sqrt(variance), "maximum": np.sqrt(squared)}
