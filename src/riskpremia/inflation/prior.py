"""What is believed of the inflation premium, where a sample is too short to measure it.

The premium is inflation's exposure to the factors times their prices of risk. A short sample gives
both badly, and their product can reach several points: nearly 2 on US data from 2012.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from riskpremia.bonds.maturity import headline_maturity, rate_name
from riskpremia.bonds.measurements import Measurements, Question
from riskpremia.bonds.prior import PriorChoice, volatility
from riskpremia.data.curve import Curve

INFLATION_PREMIUM = "inflation_premium"
LONG_SAMPLE = 25  # years that make the prior needless
SCALE = 1 / 3  # of a year's change in the 10-year yield; for a shorter one, in proportion
DATES = 40  # spread over the sample


@dataclass(frozen=True)
class InflationPremiumPrior:
    """The premium at `maturity` is small: `sd` is the scale of its root mean square, in points."""

    maturity: float
    sd: float

    @classmethod
    def chosen(cls, sample: Curve, choice: PriorChoice) -> Self | None:
        """The prior for a sample, if a model's `prior` calls for one."""
        if choice == "none" or (choice == "auto" and sample.steps[-1] * sample.step >= LONG_SAMPLE):
            return None
        years = headline_maturity(sample)
        return cls(years, SCALE * volatility(sample) * min(1, years / 10))

    def __str__(self) -> str:
        return (
            f"A weak prior holds that the {rate_name(self.maturity)} inflation premium is small: "
            f"{self.sd:.2f} points throughout the sample count as one standard deviation."
        )

    def block(self, sample: Curve) -> Measurements:
        question = Question(self.sd * DATES**0.5, 0, 0, 12 * self.maturity, INFLATION_PREMIUM)
        positions = np.linspace(0, len(sample) - 1, DATES).astype(np.int64)
        return Measurements([question], positions, 0 * positions, np.zeros(DATES))
