"""The inflation model with its parameters and its data."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self, cast

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.bonds.affine.fit import AffineFit
from riskpremia.bonds.decomposition import ALL, DatePositions, Measure
from riskpremia.bonds.fit import error_table
from riskpremia.bonds.maturity import Maturity
from riskpremia.bonds.measurements import survey_error
from riskpremia.bonds.prior import LONG_RANGE
from riskpremia.data.curve import Curve
from riskpremia.data.prices import PriceIndex
from riskpremia.data.splicing import extend_curve
from riskpremia.data.surveys import Surveys
from riskpremia.errors import DataError
from riskpremia.estimation.covariance import DeltaMethod
from riskpremia.estimation.optimizer import Convergence
from riskpremia.inflation.checks import check_continuation, check_kind
from riskpremia.inflation.form import InflationForm
from riskpremia.inflation.measurements import INFLATION, on_dates_of
from riskpremia.inflation.options import InflationOptions, with_inflation
from riskpremia.inflation.parameters import PRICE_ERROR, REAL_ERROR
from riskpremia.inflation.pricer import LIQUIDITY, NOMINAL_PARTS, InflationPricer
from riskpremia.inflation.prior import InflationPremiumPrior
from riskpremia.inflation.simulated import InflationSample, draw_prices
from riskpremia.results import Summary
from riskpremia.studies.events.responses import Responses

LEAST_BIAS = 0.2  # points, of long-range forecasts of inflation
UNANCHORED_BIAS = 0.5  # points, of expected inflation where there are none
SWING_ERROR = 0.25  # the share by which the swings of expected inflation may be misjudged
UNPRICED_ERROR = 0.15  # points: inflation's own shocks, near 1 a year, at a Sharpe ratio of 0.15


@dataclass(frozen=True, eq=False, repr=False)
class InflationFit(AffineFit):
    """A fitted `InflationModel`. `decompose` has these further columns, and `bands` takes each.

        fitted    = expected_real + expected_inflation + real_premium + inflation_premium
        breakeven = expected_inflation + inflation_premium - liquidity_premium
        real_yield = fitted - breakeven

    Without indexed yields there is no `liquidity_premium`. Where convexity is excluded, it is taken
    out of `real_premium`.

    Attributes
    ----------
    real, breakevens, prices
        The further data that the model reads, if any.
    paper_params
        If the model has an inflation factor, the estimate without it.
    """

    kind: ClassVar[str] = "inflation"

    model: InflationOptions
    real: Curve | None = None
    breakevens: Curve | None = None
    prices: PriceIndex | None = None
    paper_params: pd.Series | None = None

    @property
    def parts(self) -> tuple[str, ...]:
        """The four parts of a nominal yield, and the liquidity premium if there is one."""
        return NOMINAL_PARTS + (LIQUIDITY,) * bool(self._form.indexed)

    @property
    def summands(self) -> list[str]:
        return [*NOMINAL_PARTS, *(["convexity"] if self.convexity == "exclude" else [])]

    @property
    def indexed_yields(self) -> pd.DataFrame:
        """The real yields or the breakevens that the model reads, on its own dates."""
        if (indexed := self._form.indexed) is None:
            raise DataError("This model reads no indexed yields. Estimate it with some.")
        years = pd.Index(indexed.maturities, name="years")
        return pd.DataFrame(on_dates_of(self.curve, indexed), self.curve.dates, years)

    @property
    def indexed_errors(self) -> pd.DataFrame:
        """By maturity, the number of `indexed_yields`, and their mean error and RMSE in bp."""
        seen = self.indexed_yields
        rates = self.measure(seen.columns.tolist(), "real_yield" if self.real else "breakeven")
        return error_table(seen - rates(self.pricer).at(self.solution().factors))

    @cached_property
    def without_factor(self) -> Self | None:
        """The paper's form at `paper_params`, which it takes as known; None if there are none."""
        if self.paper_params is None:
            return None
        fit = replace(
            self,
            model=replace(self.model, inflation_factor=False),
            params=self.paper_params,
            covariance=None,
            convergence=Convergence(),
            plain_params=None,
            paper_params=None,
            _warm_covariance=None,
        )
        return fit.scored()

    @property
    def inflation_premium_prior(self) -> InflationPremiumPrior | None:
        """The belief about the inflation premium that entered the estimate, if any."""
        return self._estimation_form.premium_prior if self.convergence.converged else None

    @property
    def inflation_bias_sd(self) -> float:
        """How far, in points, full bands allow expected inflation to be off on all dates alike."""
        if self.surveys is None:
            return UNANCHORED_BIAS
        rows = self._estimation_form.forecasts
        series = rows["series"][(rows["variable"] == INFLATION) & (rows["end"] >= LONG_RANGE)]
        noises = [self.params[survey_error(name)] for name in series.unique()]
        return max(LEAST_BIAS, min(noises, default=UNANCHORED_BIAS))

    def anchor_errors(
        self, measure: Measure, smoothed: bool = False, dates: DatePositions = ALL
    ) -> Iterator[Array]:
        """Also those of biased inflation surveys, and of taking inflation's shock as unpriced."""
        yield from super().anchor_errors(measure, smoothed, dates)
        if self.drift_errors is None:
            return
        pricer, factors, _ = self.solution(smoothed)
        assert isinstance(pricer, InflationPricer)
        constant, (bias, swings) = np.eye(len(pricer.inflation))[0], self._inflation_errors

        def bent(draws: Array) -> InflationPricer:
            expected = draws[0] * bias * constant + draws[1] * swings
            return pricer.misjudged(expected, draws[2] * UNPRICED_ERROR * constant)

        delta = DeltaMethod(bent, np.zeros(3), np.eye(3))
        yield from delta.errors(lambda each: measure(each).at(factors[dates]))

    def scored(self) -> Self:
        """This fit with the `loglikelihood` of its own parameters and data."""
        objective = self._estimation_form.unaided.objective
        return replace(self, loglikelihood=objective.loglikelihood(self._theta))

    def simulate(self, seed: int = 0) -> InflationSample:
        """Draw all the data from this fit, in the cells that its own data fill.

        Parameters
        ----------
        seed
            Of the draw.
        """
        form, drawn, rng = self._form, super().simulate(seed), np.random.default_rng([seed, 1])
        pricer, factors, others = form.pricer(self._theta), drawn.factors, dict[str, Any]()
        if indexed := form.indexed:
            seen = self.indexed_yields.notna().to_numpy()
            part = "real_yield" if self.real else "breakeven"
            values = pricer.split(indexed.maturities.tolist(), "include")[part].at(
                factors.to_numpy()
            )
            values += self.params[REAL_ERROR] * rng.standard_normal(values.shape)
            curve = Curve.from_arrays(
                self.curve.dates,
                indexed.maturities,
                np.where(seen, values, np.nan),
                frequency=self.curve.frequency,
                source=drawn.curve.source,
            )
            others["real" if self.real else "breakevens"] = curve.on_dates(seen.any(axis=1))
        if self.prices:
            shocks = form.space.unpack(self.params.to_numpy())["price_shocks"]
            sd = self.params[PRICE_ERROR]
            others["prices"] = draw_prices(self.prices, factors, pricer, shocks, sd, rng)
        if (surveys := drawn.surveys) is not None:  # their past is now that of the drawn prices
            was, now = form.forecasts, replace(form, **others).forecasts
            answers = surveys.rows["value"].to_numpy()
            inflation = now["realised"] + (1 - now["share"]) * (answers - was["known"])
            surveys = surveys.with_values(inflation.where(was["variable"] == INFLATION, answers))
        return InflationSample(drawn.curve, surveys, self.params, factors, pricer, **others)

    def update(
        self,
        new_data: Curve,
        surveys: Surveys | None = None,
        *,
        real: Curve | None = None,
        breakevens: Curve | None = None,
        prices: PriceIndex | pd.Series | None = None,
    ) -> Self:
        """The same parameters on newer data. Earlier values move only if the past is revised.

        Parameters
        ----------
        new_data, surveys, real, breakevens, prices
            The latest rows, or a whole history, of data that the model was estimated with.
        """
        check_kind(new_data, "nominal")
        given: dict[str, Any] = {"real": real, "breakevens": breakevens, "prices": prices}
        newer: dict[str, Any] = {}
        for name, new in given.items():
            if new is None:
                continue
            if (held := getattr(self, name)) is None:
                raise DataError(
                    f"This model was estimated without `{name}`. Leave that out, or estimate again."
                )
            if isinstance(held, PriceIndex):
                newer[name] = held.extended(as_price_index(new))
            else:
                check_kind(new, name.removesuffix("s"))
                newer[name] = extend_curve(held, new)
        if surveys is not None and self.surveys is not None:
            if len(self.surveys.select(variable="inflation")):
                surveys = with_inflation(surveys)
            surveys = self.model._of_rates(self.curve, surveys)
        fit = replace(super().update(new_data, surveys), **newer)
        if (indexed := real or breakevens) and not indexed.source.outliers_kept:
            check_continuation(fit._form, cast(Curve, self.real or self.breakevens).dates[-1])
        return fit

    def yield_responses(self, maturity: Maturity | None = None) -> Responses:
        """The split as a function of nominal yields, for an `EventStudy`.

        Indexed yields are set aside, since the events do not say how those moved.

        Parameters
        ----------
        maturity
            As for `decompose`.
        """
        return AffineFit.yield_responses(replace(self, real=None, breakevens=None), maturity)

    def summary(self) -> Summary:
        nominal, years = super().summary(), self.headline_maturity
        bands = [self.bands(years, part=part).iloc[-1].to_numpy() for part in self.parts]
        title = f"The {years:g}-year parts on {self.curve.dates[-1]:%Y-%m-%d}, with 90% bands"
        tables = {title: pd.DataFrame(bands, list(self.parts), ["percent", "lower", "upper"])}
        tables |= nominal.tables
        notes = [*nominal.notes, *map(str, filter(None, [self.inflation_premium_prior]))]
        if self._form.indexed:
            tables["Indexed yield errors"] = self.indexed_errors
        else:
            notes.append("The model reads no indexed yields, so there is no liquidity premium.")
        return Summary(f"Inflation model, {len(self.factor_names)} factors", tables, notes)

    def to_dict(self) -> dict[str, Any]:
        further = {"real": self.real, "breakevens": self.breakevens, "prices": self.prices}
        saved = {name: None if data is None else data.to_dict() for name, data in further.items()}
        return super().to_dict() | saved | {"paper_params": self.paper_params}

    @cached_property
    def _form(self) -> InflationForm:
        form = cast(InflationForm, super()._form)
        return replace(form, real=self.real, breakevens=self.breakevens, prices=self.prices)

    @cached_property
    def _estimation_form(self) -> InflationForm:
        return cast(InflationForm, super()._estimation_form).believing()

    @cached_property
    def _inflation_errors(self) -> tuple[float, Array]:
        """The size of a constant error in expected inflation, and the row of one in its swings."""
        factors = self.solution().factors[self.curve.dates <= self.estimate_end]
        slopes = self._form.pricer(self._theta).inflation[1:]
        swings = np.append(-slopes @ factors.mean(axis=0), slopes)
        return self.inflation_bias_sd, SWING_ERROR * swings


def as_price_index(prices: PriceIndex | pd.Series) -> PriceIndex:
    return prices if isinstance(prices, PriceIndex) else PriceIndex(prices)
