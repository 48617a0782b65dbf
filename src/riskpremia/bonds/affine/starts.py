"""Starting values for the affine model, from the data alone."""

from collections.abc import Callable

import numpy as np

from riskpremia.arrays import Array
from riskpremia.bonds.affine.equations import SPEED, pricing
from riskpremia.bonds.affine.panel import Panel
from riskpremia.bonds.affine.parameters import theta_from
from riskpremia.bonds.filling import filled
from riskpremia.bonds.pricing import companion, per_month, summed_loadings
from riskpremia.estimation.transforms import sd_to_theta

SURVEY_SD = 0.5
ALIASED = 0.4  # radians a month; yearly maturities cannot see a turn of 2 pi / 12


def starting_values(panel: Panel) -> Callable[[int, np.random.Generator], Array]:
    """Fit the pricing roots to the yields' covariance, then the dynamics to the factors implied.

    Starts after the first scatter the roots that this begins from, the persistence and the mean.
    """
    curve, n = panel.curve, len(panel.layout.anchors)
    yields = filled(curve)
    average = yields.mean(axis=0)
    spread = np.asarray(np.linalg.qr(yields - average, mode="r"))
    anchors = np.array(panel.layout.anchors, dtype=float)
    years = curve.step * np.diff(curve.steps)[:, None]

    def start(number: int, rng: np.random.Generator) -> Array:
        scatter = float(number > 0)
        speeds = np.append(0.02, np.geomspace(0.6 * n, 0.4, n - 1))
        speeds *= np.exp(0.7 * scatter * rng.standard_normal(n))
        speeds[speeds > n] = n  # yields barely respond to a faster root, so a climb drifts
        guess = np.poly(-speeds)[:0:-1].astype(float)
        polynomial = _fit_polynomial(guess, 12 * curve.maturities, spread)
        on_z = _loadings(polynomial, 12 * curve.maturities)
        factors = (yields - average) @ (_loadings(polynomial, anchors) @ np.linalg.pinv(on_z)).T

        changes = np.diff(factors, axis=0)
        L = np.linalg.cholesky(changes.T @ (changes / years) / len(changes) + 1e-10 * np.eye(n))
        white = np.linalg.solve(L, factors.T).T
        V = white.T @ white / len(white) + 1e-3 * np.eye(n)
        KV = -np.diff(white, axis=0).T @ white[:-1] / years.sum()
        stretch = np.exp(0.3 * scatter * rng.standard_normal(n))
        shift = 0.3 * scatter * factors[rng.integers(len(factors))]
        theta = theta_from(
            polynomial,
            0.0,
            np.interp(anchors, 12 * curve.maturities, average) + shift,
            L,
            V * np.outer(stretch, stretch),
            KV + 0.1 * scatter * rng.standard_normal((n, n)),
            np.full(1 + len(panel.layout.series), SURVEY_SD),
        )
        return _fit_intercepts(panel, theta, yields)

    return start


def smooth_twin(panel: Panel, theta: Array) -> Array | None:
    """A start like `theta` whose curve does not zigzag between maturities; None if it has none.

    At even numbers of months, a negative monthly pricing root gives the same loadings as its
    positive twin, and so much the same likelihood, but a wild short rate.
    """
    n = len(panel.layout.anchors)
    roots = np.linalg.eigvals(companion(pricing(theta, n)[0]))
    if not (aliased := np.abs(np.angle(roots)) > ALIASED).any():
        return None
    polynomial = np.poly(12 * (np.where(aliased, np.abs(roots), roots) - 1)).real[:0:-1]
    twin = np.concatenate(
        [np.arcsinh(polynomial / SPEED ** np.arange(n, 0, -1)), [0], theta[n + 1 :]]
    )
    return _fit_intercepts(panel, twin, filled(panel.curve))


def _loadings(polynomial: Array, months: Array) -> Array:
    short_rate = np.eye(len(polynomial))[0]
    sums = summed_loadings(short_rate, companion(polynomial), int(np.ceil(months.max())))
    return per_month(sums, months)


def _fit_polynomial(guess: Array, months: Array, spread: Array) -> Array:
    """The polynomial whose loadings best span yields with the covariance spread' spread."""
    from scipy.optimize import leastsq

    def unspanned(multiples: Array) -> Array:
        basis = np.linalg.qr(_loadings(guess * multiples, months))[0]
        return np.nan_to_num(spread - spread @ basis @ basis.T, nan=1e6).ravel()

    with np.errstate(all="ignore"):
        best = leastsq(unspanned, np.ones(len(guess)), ftol=1e-4, factor=0.3, full_output=True)[0]
    speeds = -np.roots(np.append(1, (guess * best)[::-1]))
    # With few maturities the best span can lie at wild roots, which the dynamics would reject.
    return guess * best if speeds.real.min() > -0.3 and np.abs(speeds).max() < 12 else guess


def _fit_intercepts(panel: Panel, theta: Array, yields: Array) -> Array:
    """Set the pricing drift, in which yields are linear, and their error, by least squares."""
    n, width = len(panel.layout.anchors), yields.shape[1]
    pair = np.array([theta, theta])
    pair[1, n] = np.arcsinh(1)
    systems = panel.likelihood.systems(pair)
    base, moved = systems.intercepts[:, :width]
    basis = np.linalg.qr(systems.loadings[0, :width])[0]
    unspanned = np.eye(width) - basis @ basis.T
    errors, slope = (yields - base) @ unspanned, (moved - base) @ unspanned
    drift = errors.mean(axis=0) @ slope / (slope @ slope)
    sd = np.sqrt(((errors - drift * slope) ** 2).mean() * width / (width - n))
    theta[n], theta[panel.layout.first_error] = np.arcsinh(drift), sd_to_theta(max(sd, 2e-4))
    return theta
