"""Units and compounding, converted once to percent a year, continuously compounded."""

import numpy as np

from riskpremia.arrays import Array
from riskpremia.errors import OptionError

PERCENT_PER_UNIT = {"percent": 1.0, "decimal": 100.0, "bp": 0.01}
PAYMENTS_PER_YEAR = {"annual": 1, "semiannual": 2}


def to_continuous(rates: Array, compounding: str, years: float = 0.25) -> Array:
    """Percent rates as continuously compounded ones. Only a discount rate needs its maturity.

    A bill of n days quoted at discount d costs 1 - d n/360; three months are 91 days.
    """
    if compounding == "continuous":
        return rates
    if compounding == "discount":
        if years > 1:
            raise OptionError(
                f"A discount basis is for bills of up to a year, not {years:g} years. Put the "
                "bills in columns whose names include 'discount', and leave out `compounding`."
            )
        days = 364 * years
        return -100 * np.log1p(-rates / 100 * days / 360) * 365 / days
    payments = PAYMENTS_PER_YEAR[compounding]
    return 100 * payments * np.log1p(rates / 100 / payments)
