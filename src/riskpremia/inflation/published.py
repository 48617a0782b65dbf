"""The Federal Reserve Board's split, to set beside ours. Nothing is ever estimated on it."""

from contextlib import suppress

import pandas as pd

from riskpremia.bonds.published import published_file
from riskpremia.data.parsing.files import File
from riskpremia.data.parsing.series import read_series
from riskpremia.errors import DataError, OptionError

_COLUMNS = {
    "exp.real.short.rate.10": "expected_real",
    "exp.inflation.10": "expected_inflation",
    "real.term.prem.10": "real_premium",
    "inflation.risk.prem.10": "inflation_premium",
    "tips.liq.prem.10": "liquidity_premium",
}


def published_split(data: File | None = None) -> pd.DataFrame | None:
    """The Board's five parts at ten years, by our names; None if they are not at hand."""
    if file := published_file("DKW_updates.csv", data):
        with suppress(DataError, OptionError):
            return read_series(file, _COLUMNS).set_axis(list(_COLUMNS.values()), axis=1)
    return None


def distances(ours: pd.DataFrame, published: pd.DataFrame) -> pd.DataFrame:
    """For each part that both have: the RMSE and the mean gap in bp, and the correlation."""
    ours, published = ours.align(published, join="inner")
    gaps = 100 * (ours - published)
    table = {
        "rmse_bp": (gaps**2).mean() ** 0.5,
        "mean_bp": gaps.mean(),
        "correlation": ours.corrwith(published),
    }
    return pd.DataFrame(table).loc[ours.columns].dropna()
