"""Each market's default answer, and whether ten seeds agree on it.

It needs RISKPREMIA_DATA, a folder with each market's files (see `rp.markets`), and the US
publishers' in `us`.
"""

import os
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np

import riskpremia as rp
from benchmarks.harness import Finding
from riskpremia.cli.app import main
from riskpremia.data.choices import MARKET_NAMES

SEEDS = 10
AGREEMENT = 1.0  # basis points, on any date


def default_fit(market, folder):
    """Through the command, which chooses the model."""
    data = Path(os.environ["RISKPREMIA_DATA"], "us" if market == "us" else "")
    options = ["--market", market, "--data", str(data), "--out", str(folder / market), "--quiet"]
    with suppress(SystemExit):  # a failure leaves no model to load
        main(["termpremium", *options])
    return rp.load(folder / market / "model.json")


def answer(market, folder):
    fit = default_fit(market, folder)
    others = [fit.model.fit(fit.curve, fit.surveys, seed=seed) for seed in range(1, SEEDS)]
    premia = [each.decompose(10)["term_premium"] for each in (fit, *others)]
    spread = 100 * np.ptp(premia, axis=0).max()
    split, band = fit.decompose(10).iloc[-1], fit.bands(10).iloc[-1]
    text = (
        f"{type(fit.model).__name__}, {split.name:%Y-%m-%d}: yield {split['fitted']:.2f}, "
        f"expected {split['expected']:.2f}, premium {split['term_premium']:z.2f} "
        f"({band['term_premium_lower']:z.2f} to {band['term_premium_upper']:z.2f}); "
        f"seeds differ by at most {spread:.2f} bp"
    )
    return text, spread < AGREEMENT


def cases(folder):
    if os.environ.get("RISKPREMIA_DATA"):
        for market, name in MARKET_NAMES.items():
            work = partial(answer, market, folder)
            yield Finding(f"Default answer, {name}", f"{SEEDS} seeds", work)
