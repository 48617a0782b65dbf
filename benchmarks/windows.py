"""The term premium's defaults on real data: how far estimates and bands depend on the sample.

It needs RISKPREMIA_DATA, a folder with each market's files (see `rp.markets`), whose `us` holds the
US publishers' files and whose `published` holds the Board's premium.
"""

import os
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd

import riskpremia as rp
from benchmarks.harness import Finding

US_WINDOWS = [(start, 2025) for start in range(1990, 2016, 5)]
US_WINDOWS += [(1990, 2000), (1990, 2007), (1995, 2021), (2000, 2013), (2005, 2019), (2008, 2016)]
MARKETS = {"us": "1972", "uk": "1970", "de": None, "ea": None, "jp": "1974-09"}
LONGEST, SHORTEST, LATER = 25, 10, 6  # years of a window, and until its estimate is revised
MODELS = {
    "survey": rp.AffineModel(),
    "yields": rp.AffineModel(),
    "yields, no prior": rp.AffineModel(prior="none"),
    "acm": rp.ACMModel(convexity="include"),
    "survey, shadow": rp.ShadowRateModel(),
    "yields, shadow": rp.ShadowRateModel(),
}


def data(name=""):
    return Path(os.environ["RISKPREMIA_DATA"]) / name


def rms(errors):
    return np.sqrt(np.nanmean(np.square(errors)))


@cache
def board():
    return rp.us.series("THREEFYTP10", data("published"))


@cache
def curve_of(market):
    folder = data("us" if market == "us" else "")
    return rp.markets.curve(market, folder, start=MARKETS[market]).resample("monthly")


def fitted(model, curve, windows, *surveys):
    """The fit on each window that identifies the model."""
    fits = {}
    for first, last in windows:
        with suppress(rp.EstimationError):
            fits[last, first] = model.fit(curve.between(str(first), str(last)), *surveys)
    return fits


@cache
def us_bands(name):
    curve = rp.us.acm_curve(data("us")) if name == "acm" else rp.us.curve(data("us"))
    surveys = [rp.us.surveys(data("us"))] * name.startswith("survey")
    return [fit.bands(10) for fit in fitted(MODELS[name], curve, US_WINDOWS, *surveys).values()]


def inside(pairs):
    """Over pairs of a band and a series, the share of common dates on which one holds the other."""
    common = (band.join(series.rename("other"), how="inner").dropna() for band, series in pairs)
    _, lower, upper, other = pd.concat(common).to_numpy().T
    return ((lower <= other) & (other <= upper)).mean()


def holding_others(bands):
    return inside((own, other.iloc[:, 0]) for own in bands for other in bands if own is not other)


def half_width(bands):
    return np.mean([(band.iloc[:, 2] - band.iloc[:, 0]).mean() for band in bands])


def twelve_windows(name):
    bands, anchored = us_bands(name), us_bands("survey")[0].iloc[:, 0]
    others, width = holding_others(bands), half_width(bands)
    holds = inside((band, anchored) for band in bands)
    distance = np.mean([rms(band.iloc[:, 0] - board()) for band in bands])
    text = (
        f"{len(bands)} windows; half-width {width:.2f}; holds the others' on {others:.0%}, the "
        f"anchored on {holds:.0%}, the Board's on {inside((b, board()) for b in bands):.0%}; "
        f"{100 * distance:.0f} bp from the Board's"
    )
    aims = {
        "survey": width <= 0.6,
        "survey, shadow": width <= 0.6,
        "yields": width <= 1.1 and distance <= 0.5,
    }
    return text, others >= 0.9 and holds >= 0.85 and aims.get(name, True)


def episodes(name):
    """Each window's band for the premium's change in every third quarter, against the anchored."""
    us = rp.us.curve(data("us")), rp.us.surveys(data("us"))
    anchored, held = rp.AffineModel().fit(*us).decompose(10)["term_premium"], []
    windows, surveys = (US_WINDOWS[1:], us[1:]) if name == "survey" else (US_WINDOWS, ())
    for fit in fitted(MODELS[name], us[0], windows, *surveys).values():
        ends = fit.curve.resample("quarterly").dates
        for since, until in zip(ends[::3], ends[1::3], strict=False):
            band = fit.episode(since, until, [10]).iloc[0]
            change = 100 * (anchored[until] - anchored[since])
            held.append(band["term_premium_lower"] <= change <= band["term_premium_upper"])
    return f"{np.mean(held):.0%} of {len(held)} quarters", np.mean(held) >= 0.85


def other_markets(name):
    """The whole sample, its halves, and three quarters of it from either end."""
    parts = []
    for market in list(MARKETS)[1:]:
        curve = rp.markets.curve(market, data()).resample("monthly")
        edges = np.linspace(curve.dates[0].year, curve.dates[-1].year, 5).round().astype(int)
        windows = edges[[[0, 4], [0, 2], [2, 4], [0, 3], [1, 4], [1, 3]]]
        bands = [fit.bands(10) for fit in fitted(MODELS[name], curve, windows).values()]
        parts.append((market, holding_others(bands), half_width(bands)))
    text = "; ".join(f"{market} {share:.0%} (±{width:.2f})" for market, share, width in parts)
    return text, min(share for _, share, _ in parts) >= 0.9


@cache
def track_record(name, market):
    """For windows that end every other year: revisions of the last premium, and forecast errors."""
    curve = curve_of(market)
    first, last = curve.dates[[0, -1]].year
    windows = [(max(first, end - LONGEST + 1), end) for end in range(first + SHORTEST, last + 1, 2)]
    fits = {end: fit for (end, _), fit in fitted(MODELS[name], curve, windows).items()}
    short_rate, revisions, errors = curve.yields.bfill(axis=1).iloc[:, 0], {}, {}
    for end, fit in fits.items():
        day = fit.curve.dates[-1]
        if later := fits.get(end + LATER):
            revisions[end] = (later.decompose(10) - fit.decompose(10)).at[day, "term_premium"]
        if len(outcomes := short_rate[day:][:60]) == 60:
            errors[end] = outcomes.mean() - fit.decompose(5).at[day, "expected"]
    return pd.DataFrame({"revision": revisions, "error": errors})


def prior_against_likelihood():
    """Only the windows that both could estimate count."""
    records = {
        name: pd.concat({market: track_record(name, market) for market in MARKETS})
        for name in ("yields, no prior", "yields")
    }
    table, lines, pooled = 100 * pd.concat(records, axis=1).swaplevel(axis=1), [], {}
    for kind in ("revision", "error"):
        both = table[kind].dropna()
        pooled[kind] = both.apply(rms)
        rows = {**dict(list(both.groupby(level=0, sort=False))), f"pooled ({len(both)})": both}
        cells = (f"{k} {' to '.join(v.apply(rms).map('{:.0f}'.format))}" for k, v in rows.items())
        lines.append(f"{kind}s, bp: {', '.join(cells)}")
    revised, missed = (pooled[kind].iloc[1] / pooled[kind].iloc[0] for kind in pooled)
    return "; ".join(lines), revised <= 0.5 and missed <= 1


def euro_expectations():
    expected = rp.AffineModel().fit(rp.markets.curve("ea", data())).decompose(10)["expected"]
    change = 100 * (expected[:"2020"].iloc[-1] - expected[:"2013"].iloc[-1])
    return f"{change:+.0f} bp", change < 0


def against_the_board(estimate_end):
    us = rp.us.curve(data("us")), rp.us.surveys(data("us"))
    premium = rp.AffineModel().fit(*us, estimate_end=estimate_end).decompose(10)["term_premium"]
    distance = 100 * rms(premium - board())
    text = f"{distance:.1f} bp; correlation {premium.corr(board()):.3f}"
    return text, estimate_end is not None or distance <= 15.5


def cases(folder):
    if not os.environ.get("RISKPREMIA_DATA"):
        return
    for end in (None, "2022", "2019", "2013", "2007"):
        yield Finding(
            "Against the Board", f"to {end or 'the end'}", partial(against_the_board, end)
        )
    for name in MODELS:
        yield Finding(f"Twelve US windows, {name}", "daily", partial(twelve_windows, name))
    for name in ("survey", "yields"):
        yield Finding(f"Bands of changes, {name}", "US windows", partial(episodes, name))
    for name in [name for name in MODELS if not name.startswith("survey")]:
        yield Finding(f"Bands in other markets, {name}", "monthly", partial(other_markets, name))
    yield Finding("Without the prior, and with it", "five markets", prior_against_likelihood)
    yield Finding("Euro-area expectations", "2013 to 2020", euro_expectations)
