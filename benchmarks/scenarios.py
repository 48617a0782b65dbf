"""Scenarios, beside statsmodels' simulation of the same autoregression, and their accuracy.

The peer draws future shocks only, with no error of estimation, and holds every path in memory.
"""

from functools import cache, partial

import numpy as np
import pandas as pd

import riskpremia as rp
from benchmarks.harness import Case, Command, Finding
from riskpremia.bonds.dynamics import evaluate
from riskpremia.bonds.shadow.sample import sample as floored_sample

BOOK = pd.DataFrame({"maturity": [f"{m}m" for m in range(3, 121)], "coupon": 4.0})


@cache
def fitted(floored=False):
    sample = floored_sample(0) if floored else rp.samples.termpremium(every="ME")
    model = rp.ShadowRateModel() if floored else rp.AffineModel()
    fit = model.fit(sample.curve.resample("monthly"), sample.surveys)
    return fit.until(fit.curve.yields.iloc[:, 0].idxmin()) if floored else fit


def ours(paths):
    return fitted().scenarios(paths).yields(10).mean(axis=1)


def statsmodels(paths):
    from statsmodels.tsa.vector_ar.util import varsim

    d, today = fitted().dynamics, fitted().solution().factors[-1]
    given = {"steps": 121, "initial_values": today, "nsimulations": paths}
    states = varsim(d.transition[None], d.drift, d.shock_covariance, **given)
    return evaluate(d.yields(10)[0], states).mean(axis=0)


def quantiles(paths, floored=False, condition=None):
    fit = fitted(floored)
    given = condition and f"{condition}@{fit.curve.dates[-1].year + 2}-06"
    return fit.scenarios(paths, given=given).quantiles()


def fan_gap(floored):
    fit = fitted(floored)
    table, gaps = fit.scenarios(200_000).quantiles([0.25, 10]), []
    for key in ("3m", "10y"):
        fan = fit.forecast(maturity=key).iloc[1:]
        drawn = table.loc[key].iloc[1:][["q05", "q25", "q75", "q95"]].to_numpy()
        limits = fan[["lower_90", "lower_50", "upper_50", "upper_90"]].to_numpy()
        gaps.append(np.abs(drawn - limits) / fan[["sd"]].to_numpy())
    return f"at most {np.max(gaps):.3f} standard deviations apart", np.max(gaps) < 0.1


def martingale_gap(floored):
    fit = fitted(floored)
    drawn = fit.scenarios(200_000, 5, measure="pricing")
    prices = drawn.discount_factors().loc[5] * np.exp(-5 * drawn.yields(5).loc[5] / 100)
    today = np.exp(-10 * fit.decompose(10)["fitted"].iloc[-1] / 100)
    gap, error = 1000 * np.log(prices.mean() / today), 1000 * prices.sem() / today
    allowed = 3 * error + 5 * floored  # for Wu and Xia's approximation
    return f"{gap:+.2f} bp of yield; Monte Carlo error {error:.2f}", abs(gap) < allowed


def cases(folder):
    size = "100,000 paths of 120 months"
    mine, theirs = partial(ours, 100_000), partial(statsmodels, 100_000)
    yield Case("Paths of the 10-year yield", size, mine, theirs, "statsmodels", 0.05)
    yield Case("Quantiles of five yields", size, partial(quantiles, 100_000))
    yield Case("The same, given a rate", size, partial(quantiles, 100_000, False, "3m=2"))
    yield Case("The same, with a floor", size, partial(quantiles, 100_000, True))
    yield Case("Value bonds", f"{len(BOOK)} bonds", lambda: fitted().value_bonds(BOOK))
    fitted().save(folder / "model.json")
    command = ["scenarios", "model.json", "--out", "out"]
    yield Command("scenarios", "10,000 paths", command)
    yield Command("scenarios", "100,000 paths", [*command, "--paths", 100_000])
    many = [*command, "--paths", 1_000_000, "--no-write-paths"]
    yield Command("scenarios --no-write-paths", "1,000,000 paths", many)
    for floored, name in enumerate(["Gaussian", "At the floor"]):
        yield Finding("Quantiles against the fan", name, partial(fan_gap, floored))
        yield Finding("A discounted 10-year bond", name, partial(martingale_gap, floored))
