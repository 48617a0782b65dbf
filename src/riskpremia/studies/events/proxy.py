"""Zero-coupon yields at intraday frequency, proxied from on-the-run yields."""

from dataclasses import dataclass
from numbers import Real
from typing import Self

import pandas as pd

from riskpremia.data.curve import Curve
from riskpremia.data.maturities import maturity_label
from riskpremia.errors import DataError
from riskpremia.estimation.regression import regress
from riskpremia.studies.events.times import NEW_YORK, in_zone

_FEWEST_DAYS = 20


@dataclass(frozen=True, eq=False)
class ZeroProxy:
    """A linear regression of each daily zero-coupon yield on the quoted yields at the close.

    Attributes
    ----------
    intercepts, r_squared
        By zero-coupon maturity.
    slopes
        A row per quoted maturity and a column per zero-coupon maturity.
    days
        How many days it was estimated on.
    """

    intercepts: pd.Series
    slopes: pd.DataFrame
    r_squared: pd.Series
    days: int

    @classmethod
    def fit(
        cls, curve: Curve, quotes: pd.DataFrame, *, close: str = "15:30", timezone: str = NEW_YORK
    ) -> Self:
        """Regress the yields of `curve` on each day's last `quotes` up to `close`.

        Parameters
        ----------
        curve
            Daily zero-coupon yields.
        quotes
            Indexed by time, or by date if daily. Its yields are the columns named by a number of
            years.
        close, timezone
            The time of day at which the curve is priced, and its zone.
        """
        yields = quotes[quoted_maturities(quotes)]
        clock = in_zone(yields.index, timezone).tz_localize(None)
        day = clock.normalize()
        before = clock - day <= pd.Timedelta(f"{close}:00")
        closes = yields.set_axis(clock)[before].sort_index()
        closes = closes.groupby(closes.index.normalize()).last().dropna()
        closes = closes.loc[closes.index.intersection(curve.dates)]
        if len(closes) < _FEWEST_DAYS:
            raise DataError(
                f"The quotes and the curve share {len(closes)} days, and relating them needs "
                f"{_FEWEST_DAYS}. Give quotes for more days, and a daily curve."
            )
        fits = {
            years: regress(zeros, closes) for years, zeros in curve.yields.loc[closes.index].items()
        }
        coefficients = pd.DataFrame({years: fit.coefficients for years, fit in fits.items()})
        return cls(
            coefficients.iloc[0].rename("intercept"),
            coefficients.iloc[1:].set_axis(closes.columns),
            pd.Series({years: fit.r_squared for years, fit in fits.items()}, name="r_squared"),
            len(closes),
        )

    def zeros(self, quotes: pd.DataFrame) -> pd.DataFrame:
        """The zero-coupon yields that go with each row of `quotes`.

        Parameters
        ----------
        quotes
            Yields in percent, with the columns that the proxy was fitted on.
        """
        return self.zero_changes(quotes) + self.intercepts

    def zero_changes(self, changes: pd.DataFrame) -> pd.DataFrame:
        """The changes in zero-coupon yields that go with `changes` in the quoted ones.

        Parameters
        ----------
        changes
            In percentage points, with the columns that the proxy was fitted on.
        """
        if absent := [maturity_label(m) for m in self.slopes.index if m not in changes.columns]:
            raise DataError(f"The quotes have no yield for {', '.join(absent)}. Add it.")
        quoted = changes[list(self.slopes.index)].to_numpy(dtype=float)
        return pd.DataFrame(quoted @ self.slopes.to_numpy(), changes.index, self.slopes.columns)


def quoted_maturities(quotes: pd.DataFrame) -> list[float]:
    """The columns that hold yields: those named by a number of years."""
    maturities = sorted(float(name) for name in quotes.columns if isinstance(name, Real))
    if not maturities:
        raise DataError(
            "No column holds a yield. Name them by maturity: 2Y, 5Y and 10Y in a file, "
            "or 2.0, 5.0 and 10.0 in a data frame."
        )
    return maturities
