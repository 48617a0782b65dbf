"""The shadow-rate model with its parameters and its data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self, cast

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.affine.fit import AffineFit
from riskpremia.bonds.drift import DriftErrors
from riskpremia.bonds.maturity import SHORT_RATE, whole_months
from riskpremia.bonds.shadow.floor import NEAR, as_option
from riskpremia.bonds.shadow.form import ShadowForm
from riskpremia.bonds.shadow.liftoff import liftoff_chances
from riskpremia.bonds.shadow.options import ShadowRateOptions
from riskpremia.bonds.shadow.parameters import FLOOR
from riskpremia.bonds.shadow.pricer import ShadowPricer
from riskpremia.data.curve import Curve
from riskpremia.data.dates import When
from riskpremia.errors import OptionError
from riskpremia.estimation.bands import LEVEL, normal_band, with_band
from riskpremia.results import Summary

LONGEST_WAIT = 30  # years, for the median time to liftoff
CLEAR = 1.0  # points above its level, expected for a year, at which liftoff has plainly come
PATHS = 2000


@dataclass(frozen=True, eq=False, repr=False)
class ShadowRateFit(AffineFit):
    """A fitted `ShadowRateModel`. It answers all that an `AffineFit` does, with the floor in force.

    Its factors are the yields that would hold without a floor, and then the floor itself. Its
    `dynamics` are those of the shadow rate.
    """

    kind: ClassVar[str] = "shadow"

    model: ShadowRateOptions
    _floors: pd.Series | None = None  # in place of those that the model finds; see `on`

    @property
    def pricer(self) -> ShadowPricer:
        return cast(ShadowPricer, super().pricer)

    @property
    def factor_names(self) -> list[str]:
        return [*super().factor_names, FLOOR]

    @property
    def floor(self) -> pd.Series:
        """The floor on each date, in percent. Forecasts take it to stay where it then was."""
        return self.factors()[FLOOR]

    @property
    def prices_of_risk(self) -> pd.DataFrame:
        return super().prices_of_risk.drop(index=FLOOR, columns=FLOOR)

    @cached_property
    def drift_errors(self) -> DriftErrors | None:
        """They are sized on the shadow rate, of whose moves the floor lets only a share through."""
        if (errors := super().drift_errors) is None:
            return None
        factors = self.solution().factors[self.curve.dates <= self.estimate_end]
        passed = 1 - self.measure([None], "expected")(self.pricer).slopes(factors)[:, 0, -1]
        return replace(errors, rows=errors.rows / np.sqrt((passed**2).mean()))

    def shadow_rate(self, *, level: float = LEVEL, smoothed: bool = False) -> pd.DataFrame:
        """The short rate that would hold without a floor, on every date, beside its limits.

        The band counts an estimated floor's error. For other floors, see `shadow_rate_by_floor`.

        Parameters
        ----------
        level, smoothed
            As for `bands`.
        """
        values = self.pricer.shadow.rates([SHORT_RATE]).at(self.solution(smoothed).factors)[:, 0]
        variance = self.variance(lambda pricer: pricer.shadow.rates([SHORT_RATE]), smoothed)
        series = pd.Series(values, self.curve.dates, name="shadow_rate")
        return with_band(series, normal_band(values, np.sqrt(variance[:, 0]), level))

    def shadow_rate_by_floor(self, shifts: Sequence[float] = (-0.25, -0.1, 0, 0.1)) -> pd.DataFrame:
        """The shadow rate that the same parameters would infer under other floors.

        Parameters
        ----------
        shifts
            Points added to the floor on every date. There is a column for each.
        """
        form, rate = self._form, self.pricer.shadow.rates([SHORT_RATE])
        solutions = {s: replace(form, floors=self.floor + s).solve(self._theta) for s in shifts}
        columns = {shift: rate.at(each.factors)[:, 0] for shift, each in solutions.items()}
        return pd.DataFrame(columns, self.curve.dates).rename_axis(columns="floor_shift")

    def floor_outlook(
        self, years: float = 10, *, date: When = None, above: float | None = None
    ) -> pd.DataFrame:
        """The short rate's prospects of leaving the floor, or of meeting it, month by month.

        Parameters
        ----------
        years, date
            As for `expected_path`.
        above
            As for `liftoff_months`.

        Returns
        -------
        pandas.DataFrame
            `expected` and `most_likely`, two paths of the short rate; `at_floor`, the probability
            that it lies within 25 basis points of the floor; and `lifted_off`, the probability
            that liftoff has come by then. All take the estimates as known.
        """
        months, state = whole_months(years), self.solution().factors[[self.position(date)]]
        pricer, floor, level = self.pricer, state[0, -1], self._liftoff_levels(state, above)
        expected = pricer.ahead(SHORT_RATE, months).at(state)[0]
        at_floor = pricer.probability_below(floor + NEAR, state, months)[0]
        table = {
            "expected": expected,
            "most_likely": pricer.shadow.ahead(SHORT_RATE, months).at(state)[0].clip(floor),
            "at_floor": np.append(expected[0] < floor + NEAR, at_floor),
            "lifted_off": liftoff_chances(pricer, state, level, months, PATHS)[0],
        }
        return pd.DataFrame(table, pd.Index(np.arange(months + 1) / 12, name="years_ahead"))

    def liftoff_months(self, *, above: float | None = None) -> pd.Series:
        """On every date, the median number of months to liftoff: 0 after it, and NaN past 30 years.

        Parameters
        ----------
        above
            The rate, in percent, that the short rate must pass and stay above for a year. By
            default it is 25 basis points over the floor, or over zero if the floor is negative.
        """
        states, months = self.solution().factors, np.zeros(len(self.curve))
        levels = self._liftoff_levels(states, above)
        waiting = self.pricer.ahead(SHORT_RATE, 12).at(states).min(axis=1) < levels + CLEAR
        for horizon in (60, 12 * LONGEST_WAIT):  # most dates need only the first
            if waiting.any():
                given = (states[waiting], levels[waiting], horizon, PATHS)
                likely = liftoff_chances(self.pricer, *given) >= 0.5
                months[waiting] = np.where(likely[:, -1], likely.argmax(axis=1), np.nan)
                waiting = np.isnan(months)
        return pd.Series(months, self.curve.dates, name="liftoff_months")

    def on(self, curve: Curve) -> Self:
        """A made-up low moves the floor on its own date only, not on all that come after."""
        floors = self._form.floors
        lowest = self.curve.yields.min(axis=1).cummin()
        following = (floors == lowest).reindex(curve.dates, method="ffill", fill_value=False)
        floors = floors.reindex(curve.dates, method="ffill").fillna(floors.iloc[0])
        floors = floors.mask(following, np.minimum(floors, curve.yields.min(axis=1)))
        return replace(self, curve=curve, _floors=floors)

    def with_floor(self, floor: pd.Series) -> Self:
        """The same parameters with a newer dated floor. Without one, the last stays in force.

        Parameters
        ----------
        floor
            The latest dates, or a whole history.
        """
        old, new = self.model.floor, as_option(floor)
        if not isinstance(old, tuple):
            raise OptionError(
                "This model's floor is not a dated series, and its estimates rest on it. Leave out "
                "`floor`, or estimate again."
            )
        if not isinstance(new, tuple):
            raise OptionError("This model has a dated floor. Give `floor` with its dates.")
        changes = (*(change for change in old if change[0] < new[0][0]), *new)
        return replace(self, model=replace(self.model, floor=changes))

    def summary(self) -> Summary:
        summary, floor = super().summary(), self.floor.iloc[-1]
        notes = [*summary.notes, f"The floor is {floor:z.2f}% on the last date."]
        return Summary(f"Shadow-rate model, {self.model.factors} factors", summary.tables, notes)

    @cached_property
    def _form(self) -> ShadowForm:
        form = cast(ShadowForm, super()._form)
        return form if self._floors is None else replace(form, floors=self._floors)

    def _liftoff_levels(self, states: Array, above: float | None) -> Array:
        return states[:, -1].clip(0) + NEAR if above is None else np.full(len(states), above)
