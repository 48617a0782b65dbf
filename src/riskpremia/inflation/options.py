"""The inflation model's options, and what they choose from the data."""

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
import pandas as pd

from riskpremia.bonds.affine.options import AffineOptions
from riskpremia.bonds.options import in_order
from riskpremia.bonds.prior import PremiumPrior
from riskpremia.data.curve import Curve
from riskpremia.data.surveys import Surveys
from riskpremia.errors import DataError
from riskpremia.inflation.form import InflationForm
from riskpremia.inflation.measurements import INFLATION, by_year, mostly_ahead
from riskpremia.inflation.parameters import InflationSpace

USUAL_REAL_MATURITIES = np.array([5, 7, 10])  # the paper's; shorter ones move with the last prices
SPF_INFLATION = ("CPI3", "CPI4", "CPI5", "CPI6", "CPI10")


@dataclass(frozen=True)
class InflationOptions(AffineOptions):
    """The fields of `InflationModel`, which documents them."""

    _space_type: ClassVar[type[InflationSpace]] = InflationSpace

    inflation_factor: bool = False
    real_maturities: tuple[float, ...] | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        object.__setattr__(self, "real_maturities", in_order(self.real_maturities))

    def _indexed_to_read(self, sample: Curve, indexed: Curve) -> Curve:
        """The well-filled maturities nearest to the usual ones, within the nominal curve's."""
        longest = sample.maturities[-1]
        if self.real_maturities is not None:
            years = np.array(self.real_maturities)
        else:
            counts = (~np.isnan(indexed.values[indexed.dates <= sample.dates[-1]])).sum(axis=0)
            years = indexed.maturities[
                (indexed.maturities < longest + 0.01) & (2 * counts >= counts.max())
            ]
            if len(years) > 2:
                wanted = USUAL_REAL_MATURITIES[:, None] * min(1, years[-1] / 10)
                years = years[np.abs(years - wanted).argmin(axis=1)]
        if not len(years) or years.max() > longest + 0.01:
            raise DataError(
                f"The model reads nominal yields up to {longest:g} years, and can compare no "
                "longer indexed ones with them. Give shorter ones, or extend `maturities`."
            )
        return indexed.select(years)

    def _of_rates(self, curve: Curve, surveys: Surveys) -> Surveys:
        """The forecasts of rates that the affine model reads, and those of inflation."""
        inflation = by_year(mostly_ahead(surveys.select(variable="inflation")))
        rows = pd.concat([super()._of_rates(curve, surveys).rows, inflation.rows])
        return Surveys.from_rows(rows, source=surveys.source)

    def _space(
        self, sample: Curve, surveys: Surveys | None, prior: PremiumPrior | None
    ) -> InflationSpace:
        space = super()._space(sample, surveys, prior)
        assert isinstance(space, InflationSpace)
        return replace(space, inflation_factor=self.inflation_factor)

    def _form(  # type: ignore[override]
        self, space: InflationSpace, curve: Curve, surveys: Surveys | None
    ) -> InflationForm:
        return InflationForm(space, curve, surveys, self.exact, prior_choice=self.prior)


def with_inflation(surveys: Surveys) -> Surveys:
    """Given the Philadelphia Fed's bill forecasts alone, the same survey's of inflation too."""
    source = surveys.source
    if (surveys.rows["variable"] == INFLATION).any() or not (source.reread and len(surveys)):
        return surveys
    american = source.market == "United States"
    whole = source.reread(series=[*surveys.series, *SPF_INFLATION] if american else "all")
    return whole.between(*surveys.rows["date"].iloc[[0, -1]].dt.date)
