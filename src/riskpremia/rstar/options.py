"""The model's options, and what follows from them alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from riskpremia.arrays import Array
from riskpremia.data.choices import check_choice
from riskpremia.data.maturities import maturity_label
from riskpremia.errors import OptionError
from riskpremia.rstar import bandwidths as rules
from riskpremia.rstar.kernel import Design

Method = Literal["tracking", "paper"]

MOST_REGRESSORS = 6
_NARROWEST = 0.001  # percentage points
_NEARLY_SINGULAR = 1e6  # variance of a local regression, in surveys
_RULES: dict[str, Callable[[Design, Array], Array]] = {
    "averaged": rules.averaged,
    "leave-one-out": rules.cross_validated,
    "linear": rules.linear,
}


@dataclass(frozen=True)
class NaturalRateOptions:
    """The options of a `NaturalRateModel`, which documents them."""

    maturities: Sequence[float] = (0.5, 5.0, 10.0)
    bandwidths: str | Sequence[float] = "averaged"
    blue_chip: bool = False
    method: Method | None = None

    def __post_init__(self) -> None:
        years = tuple(float(maturity) for maturity in self.maturities)
        if not 1 <= len(years) <= MOST_REGRESSORS or not np.all(np.diff([0, *years]) > 0):
            raise OptionError(
                f"Cannot regress on the maturities {list(years)}. Give 1 to {MOST_REGRESSORS} "
                "different ones, in years, shortest first."
            )
        object.__setattr__(self, "maturities", years)
        if not isinstance(self.bandwidths, str):
            widths = np.array(self.bandwidths, dtype=float)
            if widths.shape != (len(years),) or not np.all(widths >= _NARROWEST):
                raise OptionError(
                    f"Cannot use the bandwidths {widths.tolist()}. Give one for each of the "
                    f"{len(years)} maturities, in percentage points, from {_NARROWEST} up."
                )
            object.__setattr__(self, "bandwidths", tuple(widths.tolist()))
        elif self.bandwidths not in _RULES:
            raise OptionError(
                f"There is no bandwidth rule {self.bandwidths!r}. Choose from {', '.join(_RULES)}, "
                "or give a bandwidth for each maturity."
            )
        check_choice("`method`", self.method, Method)
        usual = "tracking" if self.bandwidths == "averaged" else "paper"
        object.__setattr__(self, "method", self.method or usual)

    @property
    def rule(self) -> str:
        """How bandwidths are chosen: a rule's name, or "fixed"."""
        return self.bandwidths if isinstance(self.bandwidths, str) else "fixed"

    @property
    def most_variance(self) -> float:
        """The variance of the estimate, in surveys, from which the bandwidths widen.

        Fixed bandwidths are the user's word, so they hold until the regression breaks down.
        """
        return _NEARLY_SINGULAR if self.rule == "fixed" else 1.0

    def labels(self, name: str) -> list[str]:
        """The names in `params` of one regression's bandwidths.

        Parameters
        ----------
        name
            "nominal" or "inflation".
        """
        return [f"{name}_bandwidth_{maturity_label(years).lower()}" for years in self.maturities]

    def choose(self, design: Design, values: Array) -> Array:
        """The sharpness 1/b² that this model's rule gives for each sample of survey answers.

        Parameters
        ----------
        design
            The yields on the surveys' dates.
        values
            The answers, (samples, surveys).
        """
        if isinstance(self.bandwidths, str):
            return _RULES[self.bandwidths](design, values)
        return np.tile(np.array(self.bandwidths) ** -2.0, (len(values), 1))
