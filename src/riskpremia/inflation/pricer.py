"""Real and indexed bonds, and the five parts of yields and breakevens.

Over a month, 100 times the log of the price level grows by

    inflation (1, x) / 12 + price_shocks . (the factors' shocks) + a shock of its own

The factors' shocks carry the nominal model's prices of risk, and the last carries none. A real bond
pays the price level, so it is priced as a nominal one is, from another short rate and drift. An
indexed bond is a real bond that is discounted at a further liquidity spread.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from riskpremia.arrays import Array
from riskpremia.bonds.dynamics import Dynamics
from riskpremia.bonds.maturity import Maturity, spot_weights
from riskpremia.bonds.pricer import Convexity, LinearRates, Pricer, Rates
from riskpremia.bonds.pricing import JENSEN
from riskpremia.immutable import Immutable

NOMINAL_PARTS = ("expected_real", "expected_inflation", "real_premium", "inflation_premium")
LIQUIDITY = "liquidity_premium"


@dataclass(frozen=True, eq=False)
class InflationPricer(Pricer, Immutable):
    """The Gaussian pricer, with the price level. Rows have their intercept first.

    Attributes
    ----------
    inflation
        The row of the inflation expected over the next month.
    real_rate, real_drift
        The row of the real short rate, and the pricing drift of real bonds.
    liquidity
        The row of the spread of indexed bonds; None if the model reads none.
    """

    inflation: Array
    real_rate: Array
    real_drift: Array
    liquidity: Array | None

    def real(self, maturities: Sequence[Maturity]) -> LinearRates:
        """Real yields or forwards, of bonds as liquid as nominal ones."""
        return self._discounted(self.real_rate, maturities)

    def indexed(self, maturities: Sequence[Maturity]) -> LinearRates:
        """The yields or forwards of indexed bonds as they trade, liquidity premium included."""
        spread = 0 if self.liquidity is None else self.liquidity
        return self._discounted(self.real_rate + spread, maturities)

    def split(self, maturities: Sequence[Maturity], convexity: Convexity) -> dict[str, Rates]:
        """The nominal split, and each of its two parts as real and as inflation."""
        nominal = super().split(maturities, convexity)
        fitted, expected, premium = (
            nominal[part].rows  # type: ignore[attr-defined]
            for part in ("fitted", "expected", "term_premium")
        )
        years, weights = spot_weights(maturities)
        inflation = weights @ self._with_rate(self.inflation).expected(years)
        real = indexed = self.real(maturities).rows
        inflation_premium = fitted - real - inflation
        parts = expected - inflation, inflation, premium - inflation_premium, inflation_premium
        rows = dict(zip(NOMINAL_PARTS, parts, strict=True))
        if self.liquidity is not None:
            indexed = self.indexed(maturities).rows
            rows[LIQUIDITY] = indexed - real
        rows |= {"real_yield": indexed, "breakeven": fitted - indexed}
        return nominal | {part: LinearRates(row) for part, row in rows.items()}

    def misjudged(self, expected: Array, priced: Array) -> "InflationPricer":
        """With these rows added to expected inflation and to its premium. Market rates stay."""
        both = expected + priced
        return replace(
            self,
            inflation=self.inflation + expected,
            real_rate=self.real_rate - both,
            liquidity=None if self.liquidity is None else self.liquidity + both,
        )

    def _with_rate(self, row: Array) -> Dynamics:
        return replace(self.dynamics, delta0=row[0], delta1=row[1:])

    def _discounted(self, rate: Array, maturities: Sequence[Maturity]) -> LinearRates:
        years, weights = spot_weights(maturities)
        dynamics = replace(self._with_rate(rate), pricing_drift=self.real_drift)
        return LinearRates(weights @ dynamics.yields(years))


def real_terms(
    nominal: Dynamics, inflation: Array, price_shocks: Array, price_sd: Array
) -> tuple[Array, Array]:
    """The real short rate's row and real bonds' pricing drift, for one model or for a batch.

    `price_sd` is that of a month's unexpected inflation, at an annual rate.
    """
    d, shocks = nominal, price_shocks[..., None, :]
    drift = d.pricing_drift
    short_rate = np.concatenate([np.asarray(d.delta0)[..., None], d.delta1], axis=-1)
    prices_of_risk = np.concatenate(
        [(d.drift - drift)[..., None], d.transition - d.pricing_transition], axis=-1
    )
    rate = short_rate - inflation + 12 * (shocks @ prices_of_risk)[..., 0, :]
    rate[..., 0] -= JENSEN * price_sd**2
    return rate, drift + (shocks @ d.shock_covariance)[..., 0, :] / 100
