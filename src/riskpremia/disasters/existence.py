"""Whether a price exists, why not, and what would bring one back.

No grid reaches every severity that agents could come to believe, so the far tails are judged here.
The solver finds any other divergence.

Far out in the tail that they weigh most (the lower one if risk aversion γ exceeds 1, the upper if
it is below), agents price as if the disaster never ended, and discount growth c by exp(-c / IES).
In the other tail utility is bounded, and they discount it by exp(-γc). A claim that grows by
exp(λc) has no finite price if the product grows without limit in a tail that no bound cuts off.
"""

from riskpremia.disasters.calibration import Calibration, Variant
from riskpremia.disasters.solver import PriceFunctions

_NO_UTILITY = "No asset has a finite price: the value of future consumption diverges"
_NO_EQUITY = "Equity has no finite price"
_TOO_FAST = f"{_NO_EQUITY}: dividends grow faster than they are discounted"
_OR_ELSE = "if that is not enough, lower discount_factor"


def unbounded_utility(model: Calibration, variant: Variant) -> str:
    """Why a tail of beliefs leaves consumption without a price; empty if none does."""
    no_floor, no_ceiling = _open_tails(model, variant)
    if no_floor and model.ies < 1 < model.risk_aversion:
        return (
            f"{_NO_UTILITY}. With an IES below 1, a disaster believed severe enough makes "
            f"future consumption worth any price. Set `severity_floor`; {_OR_ELSE}."
        )
    if no_ceiling and model.risk_aversion < 1 < model.ies:
        return (
            f"{_NO_UTILITY} where agents believe that a disaster raises growth. "
            f"Set `severity_ceiling`; {_OR_ELSE}."
        )
    return ""


def unbounded_equity(model: Calibration, variant: Variant) -> str:
    """The same for equity."""
    no_floor, no_ceiling = _open_tails(model, variant)
    lower, upper = (1 / model.ies, "1 / IES"), (model.risk_aversion, "risk aversion")
    if model.risk_aversion < 1 or (model.risk_aversion == 1 and model.ies < 1):
        lower, upper = upper, lower
    if no_ceiling and model.leverage > upper[0]:
        return (
            f"{_TOO_FAST}. Leverage exceeds {upper[1]}, so the belief that a disaster raises "
            f"growth adds value without limit. Set `severity_ceiling`; {_OR_ELSE}."
        )
    if no_floor and model.leverage < lower[0]:
        return (
            f"{_TOO_FAST}. Leverage is below {lower[1]}, so the belief in a severe disaster adds "
            f"value without limit. Set `severity_floor`; {_OR_ELSE}."
        )
    return ""


def why_no_utility(model: Calibration) -> str:
    """For a claim to consumption that the solver found to diverge."""
    if model.ies < 1:
        remedy = "Lower discount_factor or risk_aversion, or raise severity_floor or ies."
        return f"{_NO_UTILITY}. {remedy}"
    return (
        f"{_NO_UTILITY}, as it grows faster than it is discounted. Lower discount_factor or, if "
        "agents learn the severity, set a lower `severity_ceiling`."
    )


def why_no_equity(model: Calibration, variant: Variant, functions: PriceFunctions) -> str:
    """For equity, when bonds and consumption do have prices."""
    rows, unpriced = functions.grids[-1].severity, functions.unpriced
    if variant == "adaptive" and unpriced is not None:
        first = unpriced.argmax()
        if first and rows[first - 1] >= model.severity_mean:
            return (
                f"{_NO_EQUITY}: adaptive agents take their belief about severity as true for ever, "
                f"and past a point between {rows[first - 1]:.4f} and {rows[first]:.4f}, dividends "
                "then grow faster than they are discounted. Set `severity_ceiling` below "
                "that range."
            )
    remedy = "Lower discount_factor or dividend_drift."
    return unbounded_equity(model, variant) or f"{_TOO_FAST}. {remedy}"


def _open_tails(model: Calibration, variant: Variant) -> tuple[bool, bool]:
    """Whether believed severity can fall, and whether it can rise, without limit."""
    learns = variant in ("rational", "adaptive") and model.severity_sd * model.entry_probability > 0
    return learns and model.severity_floor is None, learns and model.severity_ceiling is None
