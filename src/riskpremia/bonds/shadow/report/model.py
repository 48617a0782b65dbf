"""What the shadow-rate model says of itself."""

import numpy as np

from riskpremia.bonds.affine import report as affine
from riskpremia.bonds.shadow.fit import ShadowRateFit
from riskpremia.bonds.shadow.floor import HIGHEST, NEAR, known_floors, shortfalls
from riskpremia.bonds.shadow.parameters import FLOOR
from riskpremia.report.page import long_date
from riskpremia.results import Description

_METHOD = (
    "The short rate is the higher of a floor and a Gaussian shadow rate (Black, 1995). Yields are "
    "priced by Wu and Xia's (2016) approximation from a few factors, which an iterated extended "
    "Kalman filter infers. "
)


def describe(fit: ShadowRateFit) -> Description:
    option, floor = fit.model.floor, fit.floor
    given, used = (known_floors(option, f, fit.curve) for f in (False, fit.model.follow))
    lowered = used.index[used < given.fillna(np.inf)]
    if option is None:
        said = f"The floor is estimated at {fit.params[FLOOR]:z.2f}%"
    elif isinstance(option, tuple):
        said = f"The floor is the series given, or zero where that is above {HIGHEST:g}%"
    else:
        said = f"The floor is given as {option:g}%"
    if len(lowered):
        said += (
            f". Yields fell through it on {long_date(lowered[0])}, and since then it has followed "
            f"the lowest yield seen so far, to {floor.iloc[-1]:z.2f}%"
        )
    cautions = [f"{said}."] if len(lowered) and option is not None else []
    if (under := shortfalls(floor, fit.curve).iloc[-1]) > NEAR:
        cautions.append(
            f"The latest yields lie {under:.2f} points under the floor, where the model cannot fit "
            "them. Estimate it again with a lower `floor`."
        )
    base = affine.describe(fit, f"{_METHOD}{said}. ")
    cautions += base.cautions
    method = base.method + (
        " Near the floor, the prior narrows as yields calm." if fit.prior else ""
    )
    return Description("shadow", "Shadow-rate model", method, cautions, base.facts)
