"""Refusing samples and estimates from which no honest term premium follows."""

import numpy as np

from riskpremia.bonds.filling import filled
from riskpremia.bonds.fit import BondFit
from riskpremia.bonds.maturity import SHORT_RATE
from riskpremia.data.curve import Curve
from riskpremia.data.maturities import maturity_label
from riskpremia.errors import DataError, EstimationError

SHORTEST_SAMPLE = 5  # years
FEWEST_DATES = 40
FEWEST_PER_MATURITY = 12
MOST_JUDGED = 24  # of a dense curve's maturities, evenly spread
EXPLOSIVE = 4  # a random walk passes 0.6 once in 100; the rise of 2022 reaches about 2.5
RUNNING_AWAY = 2  # on the same scale
USUAL_PREMIUM = 5.0  # points; several times the widest seen in markets with low rates
BENT = 0.5  # points between the short rate and the shortest yield
FLEETING = 0.2  # a monthly root under this has died away before any yield that is read
REFUSAL = "These data do not identify the model"


def check_curve(curve: object) -> None:
    """Refuse anything but a `Curve`, whose conventions have been checked."""
    if not isinstance(curve, Curve):
        raise DataError("A model takes a Curve. Wrap a data frame as rp.Curve(frame).")


def check_sample(sample: Curve, factors: int) -> None:
    """Refuse a sample too short, too narrow or too still for this many factors."""
    years = (sample.steps[-1] + 1) * sample.step
    if years < SHORTEST_SAMPLE - 0.05 or len(sample) < FEWEST_DATES:
        raise EstimationError(
            f"{REFUSAL}: it would be estimated on {len(sample)} {sample.frequency} dates over "
            f"{years:.1f} years. Expected rates need at least {SHORTEST_SAMPLE} years and "
            f"{FEWEST_DATES} dates, and gain much from 15 years. Use a longer sample."
        )
    enough = sample.counts >= FEWEST_PER_MATURITY
    if enough.sum() <= factors:
        raise EstimationError(
            f"{REFUSAL}: it needs more maturities than factors, and has {enough.sum()} for "
            f"{factors}. Add maturities, or lower `factors`."
        )
    judged = np.flatnonzero(enough)[:: 1 + enough.sum() // MOST_JUDGED]
    changes = np.diff(sample.values[:, judged], axis=0)
    still = np.fmax.reduce(changes) - np.fmin.reduce(changes) < 1e-6
    if names := [maturity_label(years) for years in sample.maturities[judged[still]]]:
        raise EstimationError(
            f"{REFUSAL}: the yield at {', '.join(names)} never moves, or only along a straight "
            "line. Check the data, or leave it out with `maturities`."
        )
    yields = filled(sample)[:, judged]
    spreads = np.linalg.eigvalsh(np.cov(yields.T))[::-1]
    if spreads[factors - 1] < 1e-12 * spreads[0] or (factors > 1 and spreads[factors - 1] < 1e-8):
        raise EstimationError(
            f"{REFUSAL}: the yields move in fewer than {factors} independent ways. Check that the "
            "columns are different maturities, or lower `factors`."
        )
    if _explosiveness(sample) > EXPLOSIVE:
        raise EstimationError(
            f"{REFUSAL}: the yields are explosive, running away ever faster, so they show no level "
            "to which rates would return. Use a longer sample, or an earlier `estimate_end`."
        )


def check_estimate(fit: BondFit, sample: Curve, remedy: str, *, bands: bool = True) -> None:
    """Refuse an estimate whose premium, on the dates of `sample`, is absurd or all but unknown."""
    curve, longest = fit.curve, fit.headline_maturity
    dates = curve.dates.values <= sample.dates.values[-1]
    # Yields that range widely may carry larger premia, unless that range comes of running away.
    limit = np.fmax.reduce(sample.values, None) - np.fmin.reduce(sample.values, None)
    if limit < USUAL_PREMIUM or _explosiveness(sample) > RUNNING_AWAY:
        limit = USUAL_PREMIUM
    factors = fit.solution().factors[dates]
    short_rate = fit.pricer.rates([SHORT_RATE]).at(factors)[:, 0]
    premium = fit.pricer.split([longest], "include")["term_premium"].at(factors)
    margin = np.median(np.diff(fit.bands(longest).to_numpy()[dates, 1:]) / 2) if bands else 0.0
    gaps = np.abs(short_rate - curve.values[dates, 0])
    gaps = np.sort(gaps[~np.isnan(curve.values[dates, 0])])
    stray = gaps[int(0.95 * len(gaps))]
    name = f"the {maturity_label(longest)} premium"
    if not stray < limit / 2:
        cause = f"the short rate that it infers strays {stray:.1f} points from the shortest yield"
        remedy = _short_end_remedy(curve)
    elif not np.abs(premium).max() < 1.5 * limit:
        cause = f"{name} would reach {np.abs(premium).max():.1f} points"
    elif not margin < limit * fit.widening:
        cause = f"{name} is known only to within {margin:.1f} points"
    else:
        return
    raise EstimationError(f"{REFUSAL}: {cause}. {remedy}")


def check_smooth(fit: BondFit) -> None:
    """Refuse a negative or fleeting pricing root that bends the short rate on most dates."""
    roots = np.linalg.eigvals(fit.dynamics.pricing_transition)
    if roots.real.min() > FLEETING:
        return
    gaps = fit.decompose(SHORT_RATE)["fitted"] - fit.curve.yields.iloc[:, 0]
    if gaps.abs().median() > BENT:
        raise EstimationError(
            f"{REFUSAL}: the curve that fits best zigzags or kinks between the "
            f"maturities read. {_short_end_remedy(fit.curve)}"
        )


def _short_end_remedy(curve: Curve) -> str:
    if curve.maturities[0] < 1:
        return "Lower `factors`, or leave out the shortest yield if it is noisy."
    return "Lower `factors`, or add a maturity of under a year."


def _explosiveness(sample: Curve) -> float:
    """Dickey and Fuller's t statistic, which is positive where changes grow with the level."""
    monthly = filled(sample)[:: max(1, round(1 / 12 / sample.step))]
    level = monthly[:, :: 1 + monthly.shape[1] // MOST_JUDGED].mean(axis=1)
    before, change = (x - x.mean() for x in (level[:-1], np.diff(level)))
    correlation = before @ change / np.sqrt((before @ before) * (change @ change))
    return correlation * np.sqrt((len(level) - 3) / max(1 - correlation**2, 1e-12))
