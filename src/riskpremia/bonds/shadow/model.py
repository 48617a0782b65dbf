"""The shadow-rate model, and its estimation."""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, ClassVar, cast

from riskpremia.arrays import Array
from riskpremia.bonds.affine.form import AffineForm
from riskpremia.bonds.affine.model import AffineModel
from riskpremia.bonds.affine.starts import unaliased
from riskpremia.bonds.shadow.fit import ShadowRateFit
from riskpremia.bonds.shadow.floor import check_floors
from riskpremia.bonds.shadow.form import ShadowForm
from riskpremia.bonds.shadow.options import ShadowRateOptions
from riskpremia.bonds.shadow.parameters import FLOOR
from riskpremia.estimation.workflow import Estimate

FLOOR_STEP = 0.02  # points


@dataclass(frozen=True)
class ShadowRateModel(ShadowRateOptions, AffineModel):
    """The affine model with a floor under the short rate. Its methods are those of `AffineModel`.

    The short rate is the higher of the floor and a Gaussian shadow rate (Black, 1995). Yields come
    from Wu and Xia's (2016) approximation, and the factors from an iterated extended Kalman filter.

    Parameters
    ----------
    factors, exact, maturities, convexity, prior, uncertainty
        As for `AffineModel`.
    floor
        None to estimate it, as the parameter "floor". Or a rate in percent; or a pandas Series of
        them by date, such as a deposit rate, each in force until the next. A series gives a floor
        of zero before it starts, and wherever it is above 0.5%.
    follow
        Whether the floor becomes the lowest yield seen so far, once yields have fallen through it
        for a month: under zero if it is estimated, 0.3 under a rate, or 0.1 under a series.
    """

    _fit_type: ClassVar[type[ShadowRateFit]] = ShadowRateFit

    if TYPE_CHECKING:

        def fit(self, *data: Any, **options: Any) -> ShadowRateFit: ...

        def fix(self, *data: Any, **options: Any) -> ShadowRateFit: ...

    def _estimate(self, form: AffineForm, **options: Any) -> Estimate:
        if self.floor is not None:
            check_floors(cast(ShadowForm, form).floors, form.curve)
        elif options.get("warm") is None:
            options["rival"] = partial(_rival, form)
        return super()._estimate(form, **options)


def _rival(form: AffineForm, theta: Array) -> Array:
    """A second start from the optimum: yields next to the floor can split its peak in two."""
    if (start := unaliased(form, theta)) is not None:
        return start
    return form.space.encode(form.space.decode(theta) + FLOOR_STEP * (form.space.labels == FLOOR))
