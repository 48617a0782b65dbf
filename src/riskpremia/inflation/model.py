"""The inflation model, and its estimation."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, ClassVar, cast

import numpy as np
import pandas as pd

from riskpremia.bonds.affine.form import AffineForm, estimation_sample
from riskpremia.bonds.affine.model import AffineModel
from riskpremia.bonds.affine.starts import unaliased
from riskpremia.data.curve import Curve
from riskpremia.data.dates import When
from riskpremia.data.prices import PriceIndex
from riskpremia.data.surveys import Surveys
from riskpremia.errors import EstimationError, OptionError
from riskpremia.estimation.workflow import Estimate, estimate
from riskpremia.inflation.checks import check_form, check_kind
from riskpremia.inflation.fit import InflationFit, as_price_index
from riskpremia.inflation.form import InflationForm
from riskpremia.inflation.options import InflationOptions, with_inflation
from riskpremia.inflation.parameters import InflationSpace
from riskpremia.inflation.simulated import InflationSample
from riskpremia.inflation.starts import starting_values


@dataclass(frozen=True)
class InflationModel(InflationOptions, AffineModel):
    """The affine model with inflation and indexed bonds, after D'Amico, Kim and Wei (2018).

    Parameters
    ----------
    factors, exact, maturities, convexity, prior, uncertainty
        Of the nominal curve, as for `AffineModel`. "full" bands allow for biased surveys of
        inflation too. With under 25 years of data, or with "modest", a weak prior also holds that
        the inflation premium is small.
    inflation_factor
        Give expected inflation a factor that nominal yields do not show, so that it can follow the
        surveys. In the paper it moves with the nominal factors alone.
    real_maturities
        The indexed yields to use. By default those nearest to 5, 7 and 10 years.
    """

    _fit_type: ClassVar[type[InflationFit]] = InflationFit

    def fit(
        self,
        curve: Curve,
        surveys: Surveys | None = None,
        *,
        real: Curve | None = None,
        breakevens: Curve | None = None,
        prices: PriceIndex | pd.Series | None = None,
        estimate_end: When = None,
        seed: int = 0,
        start: pd.Series | InflationFit | None = None,
        long_run: tuple[float, float] | None = None,
        hold: Mapping[str, float] | None = None,
        covariance: bool = True,
    ) -> InflationFit:
        """Estimate the parameters, then filter every date. It needs prices or inflation surveys.

        Parameters
        ----------
        curve
            Nominal zero-coupon yields.
        surveys
            Forecasts of inflation and of interest rates. Given `us.surveys()`, which has only bill
            rates, the same survey's forecasts of inflation are read too.
        real, breakevens
            Indexed bonds' zero-coupon yields; or else breakevens or inflation swap rates. They may
            start late and have gaps. With neither, there is no liquidity premium.
        prices
            The price index, monthly or quarterly, dated by the period that it measures.
        estimate_end, seed, start, long_run, hold, covariance
            As for `AffineModel.fit`.

        Raises
        ------
        DataError
            If a curve is not of the kind that it is given as.
        EstimationError
            If the data do not identify the model.
        """
        curve, others = self._further(curve, real, breakevens, prices, estimate_end)
        surveys = None if surveys is None else with_inflation(surveys)
        options = (estimate_end, seed, start, long_run, hold, covariance)
        fit = cast(InflationFit, self._fit(curve, surveys, *options, **others))
        if self.inflation_factor and covariance:
            form = fit._estimation_form
            form = replace(form, space=replace(form.space, inflation_factor=False))
            held = {
                name: value for name, value in (hold or {}).items() if name in form.space.labels
            }
            with suppress(EstimationError):
                fit = replace(fit, paper_params=self._estimate(form, seed=seed, hold=held).params)
        return fit

    def fix(
        self,
        params: pd.Series,
        curve: Curve,
        surveys: Surveys | None = None,
        *,
        real: Curve | None = None,
        breakevens: Curve | None = None,
        prices: PriceIndex | pd.Series | None = None,
    ) -> InflationFit:
        """Evaluate the model at given parameters, which its bands take as known.

        Parameters
        ----------
        params
            Labelled as a fit's are.
        curve, surveys, real, breakevens, prices
            As for `fit`.
        """
        curve, others = self._further(curve, real, breakevens, prices, None)
        space = InflationSpace.of(pd.Series(params))
        for name, data in others.items():
            if data is not None and not (space.prices if name == "prices" else space.indexed):
                raise OptionError(
                    f"These parameters are for a model without `{name}`. Leave it out."
                )
        model = replace(self, inflation_factor=space.inflation_factor)
        surveys = None if surveys is None else with_inflation(surveys)
        fit = cast(InflationFit, AffineModel.fix(model, params, curve, surveys))
        return replace(fit, **others).scored()

    def simulate(
        self,
        params: pd.Series,
        curve: Curve,
        surveys: Surveys | None = None,
        *,
        seed: int = 0,
        **others: Any,
    ) -> InflationSample:
        """Draw data from the model.

        Parameters
        ----------
        params
            The truth, labelled as a fit's `params` are.
        curve, surveys, **others
            As for `fit`. They give the dates, maturities and questions; their values are not used.
        seed
            Of the draw.
        """
        return self.fix(params, curve, surveys, **others).simulate(seed)

    @classmethod
    def load(cls, saved: dict[str, Any]) -> InflationFit:
        """The inverse of a fit's `to_dict`."""
        return replace(
            cast(InflationFit, super().load(saved)),
            real=saved["real"] and Curve.from_dict(saved["real"]),
            breakevens=saved["breakevens"] and Curve.from_dict(saved["breakevens"]),
            prices=saved["prices"] and PriceIndex.from_dict(saved["prices"]),
            paper_params=saved["paper_params"]
            and InflationSpace.of(paper := pd.Series(saved["paper_params"])).checked(paper),
        )

    def _further(
        self,
        curve: Curve,
        real: Curve | None,
        breakevens: Curve | None,
        prices: PriceIndex | pd.Series | None,
        estimate_end: When,
    ) -> tuple[Curve, dict[str, Any]]:
        """The nominal curve, no finer than the indexed one, and the further data to read."""
        check_kind(curve, "nominal")
        if real is not None and breakevens is not None:
            raise OptionError("`real` and `breakevens` say the same thing. Give one of them.")
        others: dict[str, Any] = {"prices": None if prices is None else as_price_index(prices)}
        name, indexed = ("real", real) if real is not None else ("breakevens", breakevens)
        if indexed is not None:
            check_kind(indexed, name.removesuffix("s"))
            curve = _no_finer_than(curve, indexed)
            sample = estimation_sample(self._curve_to_read(curve, estimate_end), estimate_end)
            others[name] = self._indexed_to_read(sample, indexed)
        return curve, others

    def _estimate(self, form: AffineForm, **options: Any) -> Estimate:
        assert isinstance(form, InflationForm)
        check_form(form)
        starts, rival = starting_values(form), partial(unaliased, form)
        return estimate(form.space, form.objective, starts, rival=rival, **options)


def _no_finer_than(curve: Curve, indexed: Curve) -> Curve:
    """Or the dates estimated on would seldom be those of the indexed yields."""
    if curve.step >= indexed.step:
        return curve
    note = f"Only {indexed.frequency} dates are used, as the indexed yields have no more."
    curve = curve.with_source(curve.source.noting(note))
    if indexed.frequency != "weekly":
        return curve.resample(indexed.frequency)
    days = curve.dates.day_of_week == np.bincount(indexed.dates.day_of_week).argmax().clip(max=4)
    return Curve.from_arrays(
        curve.dates[days], curve.maturities, curve.values[days], source=curve.source
    )
