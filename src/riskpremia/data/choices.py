"""The words in which users declare conventions. Light to import, for the command's help."""

from typing import Literal, get_args

from riskpremia.errors import OptionError

Units = Literal["percent", "decimal", "bp"]
Quote = Literal["zero", "par"]
CurveKind = Literal["nominal", "real", "breakeven"]
Compounding = Literal["continuous", "annual", "semiannual", "discount"]
MaturityUnit = Literal["years", "months", "days"]
Variable = Literal["short_rate", "policy_rate", "yield", "inflation"]
MarketCode = Literal["us", "ea", "de", "uk", "jp", "au"]
DateOrder = Literal["dmy", "mdy", "ymd"]

MARKET_NAMES = {
    "us": "United States",
    "ea": "Euro area",
    "de": "Germany",
    "uk": "United Kingdom",
    "jp": "Japan",
    "au": "Australia",
}


def check_choice(option: str, value: str | None, choices: object) -> None:
    """Refuse a `value` that the Literal type `choices` does not list."""
    if value is not None and value not in get_args(choices):
        raise OptionError(f"{option} is one of {', '.join(get_args(choices))}, not '{value}'.")
