"""The usual measures of a policy shock, by their names in the San Francisco Fed's USMPD."""

import re

import pandas as pd

POINTS, PERCENT = "percentage points", "percent"
_LARGEST = {POINTS: (0.005, 2), PERCENT: (0.2, 30)}  # what the largest shock lies between
_MEANINGS = {
    r"ED(\d)": (
        r"the change in the 3-month rate that quarterly futures contract \1 implies, counting the "
        "current quarter's as 1 (Eurodollar futures to 2021, SOFR futures since)",
        POINTS,
    ),
    r"FF(\d)": (r"the change in the rate of monthly federal funds futures contract \1", POINTS),
    "MP1": ("the surprise in this meeting's federal funds target, from futures", POINTS),
    "MP2": ("the change in the federal funds target expected at the next meeting", POINTS),
    "SP500": ("the return on the S&P 500", PERCENT),
    "SPFUT": ("the return on S&P 500 futures", PERCENT),
}


def meaning(shock: pd.Series) -> tuple[str, str]:
    """What a shock is and its units; both empty unless its name and its size are the USMPD's."""
    for pattern, (words, units) in _MEANINGS.items():
        low, high = _LARGEST[units]
        if (found := re.fullmatch(pattern, str(shock.name))) and low < shock.abs().max() < high:
            return found.expand(words), units
    return "", ""
