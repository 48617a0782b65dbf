"""The ACM model against pyacm and nss-engine, on one month-end panel of 120 maturities.

The peers differ from the New York Fed in small ways (nss-engine keeps the VAR's constant and the
first two months in its components), so answers agree to a few basis points, not to rounding.
"""

from functools import cache, partial

import numpy as np
import pandas as pd

import riskpremia as rp
from benchmarks.harness import Case, Command
from riskpremia.data.zeros import svensson_yields
from riskpremia.statespace.simulation import accumulate

MONTHS = np.arange(1, 121)
HELD = [6, *range(12, 121, 12)]
TOLERANCE = 0.05


@cache
def panel(length):
    """Svensson curves whose six parameters wander, as a fitted curve's do."""
    shocks = np.random.default_rng(5).standard_normal((length, 6)) * [0.2, 0.3, 0.5, 0.3, 0.03, 0.1]
    accumulate(np.diag([0.98, 0.96, 0.9, 0.9, 0.9, 0.9]), shocks)
    yields = svensson_yields(shocks + np.array([6, -2, 0, 1, 1.5, 9]), MONTHS / 12)
    return pd.DataFrame(yields, pd.date_range("1360", periods=length, freq="ME"), MONTHS / 12)


def ours(length):
    """From a data frame, as the peers take it."""
    frame = panel(length)
    fit = rp.ACMModel(5).fit(rp.Curve(frame))
    return fit.decompose(10)["term_premium"]


def pyacm(length):
    from pyacm import NominalACM

    frame = panel(length).set_axis(MONTHS, axis=1) / 100
    return 100 * NominalACM(frame, selected_maturities=HELD).tp[120]


def nss_engine(length):
    from nss_engine.termpremium import fit_acm

    return fit_acm(panel(length), 5, HELD, max_eigenvalue=None).term_premium.iloc[:, -1]


def cases(folder):
    for length in (770, 7700):
        size = f"{length:,} months"
        for peer in (pyacm, nss_engine):
            name = peer.__name__.replace("_", "-")
            mine, theirs = partial(ours, length), partial(peer, length)
            yield Case("Fit and 10-year premium", size, mine, theirs, name, TOLERANCE)
    file = folder / "panel.csv"
    recent = panel(770).set_axis(pd.date_range(end="2025-12-31", periods=770, freq="ME"))
    recent.set_axis([f"{month}m" for month in MONTHS], axis=1).rename_axis("date").to_csv(file)
    arguments = ["termpremium", file, "--model", "acm", "--out", "out"]
    yield Command("termpremium --model acm", "770 months", arguments)
