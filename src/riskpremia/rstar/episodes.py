"""The change in r* between two dates, with a band for the change itself."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from riskpremia.arrays import Array
from riskpremia.estimation.bands import normal_band, percentile_band
from riskpremia.rstar.tracking import Tracking
from riskpremia.studies.changes import episode_table


def tracked_reach(tracking: Tracking, yields: pd.DataFrame, level: float) -> dict[str, float]:
    """Half the width of each expectation's band, for its change between two rows of yields."""
    variances = tracking.change_variances(yields)
    variances["rstar"] = sum(variances.values())
    return {name: float(normal_band(0, np.sqrt(v), level)[1]) for name, v in variances.items()}


def drawn_reach(paths: Mapping[str, Array], change: pd.Series, level: float) -> dict[str, float]:
    """Likewise from a bootstrap's (draws, 2) paths: as far as the farther percentile."""
    return {
        name: np.abs(np.array(percentile_band(np.diff(draws), level)) - change[name]).max()
        for name, draws in paths.items()
    }


def rstar_episode(
    change: pd.Series, reach: Mapping[str, float], dates: pd.DatetimeIndex
) -> pd.DataFrame:
    """The table of `NaturalRateFit.episode`. The premium errs as the expected short rate does."""
    table = {"observed": change["forward"]} if "forward" in change else {}
    for part in change.index.intersection(["rstar", "inflation", "term_premium"]):
        half = reach["nominal" if part == "term_premium" else part]
        limits = {f"{part}_lower": change[part] - half, f"{part}_upper": change[part] + half}
        table |= {part: change[part], **limits}
    return episode_table(table, dates, ["5y5y"])
