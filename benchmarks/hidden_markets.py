"""The hidden factor model on real curves, with its prior and by plain maximum likelihood.

It needs RISKPREMIA_DATA, a folder with each market's files (see `rp.markets`), the US publishers'
in `us`, and the Treasury's par yields in `formats/us_treasury`. Every third year, the model is
estimated on the last 10 to 25 years. It is then judged on what that window did not see.
"""

import os
from contextlib import suppress
from functools import cache, partial
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

import riskpremia as rp
from benchmarks.harness import Finding

BOND = 5
EVERY, SHORTEST, LONGEST, LATER = 3, 10, 25, 10  # years
PRIORS = ("sharpe", "none")


@cache
def curves():
    data = Path(os.environ["RISKPREMIA_DATA"])
    read = {
        "US": rp.us.curve(data / "us", start=1972, maturities=[0.25, 1, 2, 3, 4, 5]),
        "Treasury": rp.read_curve(data / "formats/us_treasury"),
        "UK": rp.markets.curve("uk", data, start=1972, maturities=[1, 1.5, 2, 3, 4, 5]),
        "Germany": rp.markets.curve("de", data, maturities=[0.5, 1, 2, 3, 4, 5]),
        "Euro area": rp.markets.curve("ea", data),
        "Japan": rp.markets.curve("jp", data, start=1980, maturities=range(1, 7)),
    }
    return {name: curve.resample("monthly") for name, curve in read.items()}


def excess_returns(curve):
    """Over the next year, from the yields alone."""
    yields = curve.yields.reindex(columns=sorted({*curve.maturities, BOND - 1}))
    yields = yields.interpolate("index", axis=1)
    return BOND * yields[BOND] - yields[1] - (BOND - 1) * yields[BOND - 1].shift(-12)


@cache
def windows(prior):
    """By market and last year: the window's forecasts, term premium and band on all its dates."""
    found = {}
    for market, curve in curves().items():
        first, last = curve.dates[[0, -1]].year
        for end in range(first + SHORTEST, last - 1, EVERY):
            seen = curve.between(end + 1 - LONGEST, None)
            found[market, end] = None
            with suppress(rp.EstimationError):
                fit = rp.HiddenFactorModel(prior=prior).fit(seen, estimate_end=end)
                forecast = fit.expected_excess_return(BOND).iloc[:, 0].rename("forecast")
                found[market, end] = fit.bands(BOND).join(forecast)
    return found


def common():
    return [key for key in windows("none") if all(windows(p)[key] is not None for p in PRIORS)]


def rms(rows):
    """By market and pooled, from (market, mean square by method) pairs."""
    table = pd.DataFrame([row for _, row in rows], [market for market, _ in rows])
    pooled = table.mean().to_frame("All").T
    return pd.concat([table.groupby(level=0, sort=False).mean(), pooled]) ** 0.5


def listed(table):
    return "; ".join(f"{k} {' / '.join(f'{x:.2f}' for x in row)}" for k, row in table.iterrows())


def forecasts():
    rows = []
    for market, end in common():
        returns = excess_returns(curves()[market])
        mean = returns[str(end + 1 - LONGEST) : str(end - 1)].mean()
        guesses = {p: windows(p)[market, end]["forecast"] for p in PRIORS} | {"mean": mean}
        errors = pd.DataFrame({name: returns - guess for name, guess in guesses.items()})
        rows.append((market, (errors[f"{end}-12" : f"{end + EVERY}-11"] ** 2).mean()))
    table = rms(rows)
    return listed(table), table.loc["All"].idxmin() == "sharpe"


def revisions():
    rows, keys = [], common()
    for (market, end), (other, later) in permutations(keys, 2):
        if other == market and end < later <= end + LATER:
            premia = {
                p: [
                    windows(p)[market, y]["term_premium"][: str(end)].iloc[-1] for y in (end, later)
                ]
                for p in PRIORS
            }
            rows.append((market, pd.DataFrame(premia).diff().iloc[-1] ** 2))
    table = rms(rows)
    return listed(table), table.loc["All", "sharpe"] < table.loc["All", "none"]


def bands_hold_other_windows():
    """On the dates that both windows were estimated on."""
    rows, found = [], {key: each for key, each in windows("sharpe").items() if each is not None}
    for ((market, end), band), ((other, its_end), estimate) in permutations(found.items(), 2):
        both = band.join(estimate["term_premium"].rename("other"), how="inner")
        both = both[: str(min(end, its_end))]
        if other == market and len(both):
            lower, upper = both["term_premium_lower"], both["term_premium_upper"]
            held = {"held": both["other"].between(lower, upper), "half-width": (upper - lower) / 2}
            rows.append(pd.DataFrame(held).assign(market=market))
    dates = pd.concat(rows).set_index("market")
    table = pd.concat([dates.groupby(level=0, sort=False).mean(), dates.mean().to_frame("All").T])
    return listed(table), table.loc["All", "held"] >= 0.9


def refusals():
    counts = [sum(each is None for each in windows(prior).values()) for prior in PRIORS]
    return f"{counts[0]} / {counts[1]} of {len(windows('none'))}", counts[0] <= counts[1]


def whole_sample(market, start, end):
    curve = curves()[market]
    if start == 1964:
        data = Path(os.environ["RISKPREMIA_DATA"]) / "us"
        curve = rp.us.curve(data, start=start, maturities=curve.maturities)
    rows = {}
    for prior in PRIORS:
        fit = rp.HiddenFactorModel(prior=prior).fit(curve.between(start, end))
        shortest = fit.yield_moments().iloc[0]
        rows[prior] = {
            "annual R²": fit.excess_returns().loc[12, "r2"],
            "lowest expected return": fit.expected_excess_return().iloc[:, 0].min(),
            "long-run less sample mean": shortest["mean"] - shortest["sample_mean"],
        }
    table = pd.DataFrame(rows)
    if start == 1964:  # the paper's sample
        return listed(table), np.allclose(table["sharpe"], table["none"], atol=0.005)
    return listed(table), table.loc["annual R²", "sharpe"] < 2 / 3


def cases(folder):
    if not os.environ.get("RISKPREMIA_DATA"):
        return
    both = "prior / none"
    for market, start, end in (("US", 1964, 2007), ("Japan", 1990, None), ("Treasury", 1990, 2022)):
        measure = partial(whole_sample, market, start, end)
        yield Finding(f"Hidden factor, {market}, {start} to {end or 'the end'}", both, measure)
    yield Finding("Hidden factor, windows refused", both, refusals)
    yield Finding("Hidden factor, RMSE of excess returns", f"{both} / past mean", forecasts)
    yield Finding("Hidden factor, later revisions of the premium", both, revisions)
    yield Finding("Hidden factor, other windows", "held / half-width", bands_hold_other_windows)
