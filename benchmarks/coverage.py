"""How often the default 90% bands of the 10-year premium hold the truth, in simulated samples."""

from functools import partial

import numpy as np
import pandas as pd

import riskpremia as rp
from benchmarks.harness import Finding
from riskpremia.bonds.affine.sample import PARAMS
from riskpremia.bonds.dynamics import evaluate
from riskpremia.estimation.replication import replicate

SAMPLES = 200
SLOW = PARAMS * np.where(PARAMS.index.str.startswith("mean_reversion"), 0.4, 1)
TRUTHS = {"US-like": PARAMS, "2.5 times as persistent": SLOW}
DESIGNS = [("US-like", 35), ("2.5 times as persistent", 35), ("US-like", 9)]


def covered(model, params, years, index, rng):
    """One weekly sample: the share of its dates on which the band holds the truth."""
    pattern = rp.samples.termpremium(start=f"{2025 - years}-07", every="W-WED")
    seed = int(rng.integers(2**31))
    truth = rp.AffineModel().simulate(params, pattern.curve, pattern.surveys, seed=seed)
    if model == "acm":  # it assumes a curve without noise
        rows = truth.dynamics.yields(truth.curve.maturities)
        fit = rp.ACMModel(3).fit(truth.curve.with_yields(evaluate(rows, truth.factors.to_numpy())))
    else:
        fit = rp.AffineModel().fit(truth.curve, truth.surveys if model == "survey" else None)
    estimate, lower, upper = fit.bands(10).to_numpy().T
    true = truth.decompose(10, convexity=fit.convexity)["term_premium"]
    return {"share": true.between(lower, upper).mean(), "error": ((estimate - true) ** 2).mean()}


def measure(model, params, years):
    runs = replicate(partial(covered, model, params, years), SAMPLES, seed=2024, label="Coverage")
    shares, rmse = pd.Series(runs.stack("share")), 100 * np.sqrt(runs.stack("error").mean())
    text = f"{shares.mean():.1%} ± {shares.sem():.1%}; RMSE {rmse:.0f} bp"
    passed = model != "survey" or 0.85 <= shares.mean() <= 0.95
    return f"{text}; {len(runs.failures)} refused", passed


def cases(folder):
    for model in ("survey", "yields", "acm"):
        for truth, years in DESIGNS:
            work = partial(measure, model, TRUTHS[truth], years)
            yield Finding(f"Coverage, {model}", f"{years} years, {truth}", work)
