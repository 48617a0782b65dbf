"""The options that the commands of bond models share."""

import math
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import BadParameter

from riskpremia.cli.options import model_option
from riskpremia.errors import OptionError


def _rate_or_file(text: str) -> float | Path:
    with suppress(ValueError):
        if math.isfinite(float(text)):
            return float(text)
    with suppress(OSError, RuntimeError, ValueError):
        if (file := Path(text).expanduser()).is_file():
            return file
    raise BadParameter("Give a rate in percent, such as 0 or -0.5, or a file of dated rates.")


Floor = Annotated[
    Any,
    model_option(
        "The shadow-rate model's lower bound, or a file of them by date. Other term premium "
        "models give the probability of rates below it.",
        "PERCENT|FILE",
        show_default="estimated; 0 for other models",
        parser=_rate_or_file,
    ),
]
PremiumPriorChoice = Annotated[
    Literal["auto", "modest", "none"] | None,
    model_option(
        "That the premium is about a fifth of the yield. None is maximum likelihood.",
        show_default="auto: unless long-range surveys anchor the model",
    ),
]
LongRunJudgement = Annotated[
    str | None,
    model_option(
        "Your judgement of the short rate 5 to 10 years ahead, in percent: 2.0,0.5.", "RATE,SD"
    ),
]
Hold = Annotated[
    list[str] | None,
    model_option("Keep a parameter at this value, and test that. Repeat it for several.", "NAME=X"),
]
UncertaintyChoice = Annotated[
    Literal["full", "sampling"] | None,
    model_option(
        "Full bands allow for biased anchors; sampling bands take the model as right.",
        show_default="full",
    ),
]


def held_values(hold: list[str] | None) -> dict[str, float]:
    """`--hold` as a model's `hold`."""
    try:
        return {name.strip(): float(x) for name, x in (item.rsplit("=", 1) for item in hold or ())}
    except ValueError:
        raise OptionError("Give --hold a parameter and its value: yield_error_sd=0.05.") from None


def judgement(long_run: str | None) -> tuple[float, ...] | None:
    """`--long-run` as a model's `long_run`."""
    try:
        return None if long_run is None else tuple(map(float, long_run.split(",")))
    except ValueError:
        raise OptionError("Give --long-run a rate and its standard deviation: 2.0,0.5.") from None
