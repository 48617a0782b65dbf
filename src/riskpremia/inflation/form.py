"""The inflation model on some data, in state-space form."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from riskpremia.arrays import Array, Indices
from riskpremia.bonds.affine.form import AffineForm
from riskpremia.bonds.measurements import Measurements, Question
from riskpremia.data.curve import Curve
from riskpremia.data.prices import PriceIndex
from riskpremia.inflation.equations import batch_yields, fill_expected
from riskpremia.inflation.measurements import (
    INFLATION,
    comovement,
    indexed_block,
    net_of_realised,
    price_block,
)
from riskpremia.inflation.parameters import PRICE_ERROR, InflationSpace
from riskpremia.inflation.pricer import InflationPricer
from riskpremia.statespace.system import System

_COMOVEMENT = "comovement"


class _Rows(NamedTuple):
    """Where the further measurements lie in a system."""

    inflation: Indices
    windows: Array  # of those
    prices: Indices
    indexed: Indices
    comovement: Indices


@dataclass(frozen=True, eq=False)
class InflationForm(AffineForm):
    """The affine form, which also observes `real` yields or `breakevens`, and `prices`."""

    space: InflationSpace
    real: Curve | None = None
    breakevens: Curve | None = None
    prices: PriceIndex | None = None

    @property
    def indexed(self) -> Curve | None:
        return self.real or self.breakevens

    def observing(self, **others: Any) -> Self:
        form = replace(self, **others)
        count = min(2, len(form.indexed.maturities)) if form.indexed else 0
        return replace(form, space=replace(self.space, prices=bool(form.prices), indexed=count))

    @cached_property
    def forecasts(self) -> pd.DataFrame:
        return net_of_realised(super().forecasts, self.prices)

    @cached_property
    def blocks(self) -> dict[str, Measurements]:
        blocks = dict(super().blocks)
        if self.indexed:
            variable = "real" if self.real else "breakeven"
            blocks["indexed"] = indexed_block(self.curve, self.indexed, variable)
        if self.prices:
            blocks["prices"] = price_block(self.curve, self.prices)
        if self.comovement is not None:
            slopes, whiten = self.comovement
            blocks[_COMOVEMENT] = Measurements(
                [Question(1.0, variable=_COMOVEMENT)] * len(slopes),
                np.full(len(slopes), len(self.curve) - 1),
                np.arange(len(slopes)),
                whiten @ slopes,
            )
        return blocks

    @cached_property
    def comovement(self) -> tuple[Array, Array] | None:
        """The slopes of prices on yields, and a matrix that makes their errors standard normal.

        They enter as observations of the `price_shock` parameters, and say nothing of the state.
        """
        tenors = np.array(self.space.tenors)
        if not self.prices or (found := comovement(self.curve, self.prices, tenors)) is None:
            return None
        return found[0], np.linalg.inv(np.linalg.cholesky(found[1]))

    def systems(self, thetas: Array) -> System:
        batch, parts, rows = super().systems(thetas), self.space.split(thetas), self._rows
        own = self.space.own_factors(parts, self.curve.step)
        for i, (root, shock, variance) in enumerate(own, len(self.space.tenors)):
            batch.transition[:, i, i], batch.shock_covariance[:, i, i] = root, shock
            batch.initial_covariance[:, i, i] = variance

        dynamics, inflation, liquidity, real_rate, real_drift = self.space.terms(parts)
        now, one_rate = inflation[:, None, 1:].copy(), 0 * rows.inflation
        fill_expected(
            now, dynamics.transition, rows.windows, one_rate, rows.inflation, batch.loadings
        )
        batch.intercepts[:, rows.inflation] = inflation[:, :1]
        if self.prices:
            batch.variances[:, rows.prices] /= self.prices.months
        if self.comovement is not None:
            batch.intercepts[:, rows.comovement] = parts["price_shocks"] @ self.comovement[1].T
            batch.loadings[:, rows.comovement] = 0
        if self.indexed:
            intercepts, loadings = batch_yields(
                real_rate + liquidity,
                real_drift,
                dynamics.pricing_transition,
                dynamics.shock_covariance,
                12 * self.indexed.maturities,
            )
            for matrix, real in (
                (batch.intercepts, intercepts[..., 0]),
                (batch.loadings, loadings),
            ):
                # So far these rows hold the nominal yields of the same maturities.
                matrix[:, rows.indexed] = real if self.real else matrix[:, rows.indexed] - real
        return batch

    def pricer(self, theta: Array) -> InflationPricer:
        pricer = self.space.pricer(theta)
        return pricer if self.indexed else replace(pricer, liquidity=None)

    @cached_property
    def _rows(self) -> _Rows:
        questions = self.measurements.questions

        def rows(*variables: str) -> Indices:
            return np.flatnonzero([question.variable in variables for question in questions])

        windows = [(questions[row].first, questions[row].last) for row in rows(INFLATION)]
        return _Rows(
            rows(INFLATION),
            np.array(windows, float).reshape(-1, 2),
            np.flatnonzero([question.error == PRICE_ERROR for question in questions]),
            rows("real", "breakeven"),
            rows(_COMOVEMENT),
        )

    @cached_property
    def _rates(self) -> tuple[Array, Indices, Array]:
        """Rows of inflation are filled in later, so the nominal model gets a trivial question."""
        months, of, windows = super()._rates
        of[self._rows.inflation], windows[self._rows.inflation] = 0, 0
        return months, of, windows
