"""Starting values for the affine model, from the data alone."""

import numpy as np

from riskpremia.arrays import Array
from riskpremia.bonds.affine.equations import pricing_dynamics
from riskpremia.bonds.affine.form import AffineForm
from riskpremia.bonds.affine.parameters import mean_reversion_coordinates, pricing_coordinates
from riskpremia.bonds.filling import filled
from riskpremia.bonds.pricing import companion, per_month, summed_loadings
from riskpremia.estimation.optimizer import Starts
from riskpremia.estimation.transforms import sd_to_theta, triangle_to_theta

SURVEY_SD = 0.5
ALIASED = 0.4  # radians a month; yearly maturities cannot see a turn of 2 pi / 12


def starting_values(form: AffineForm) -> Starts:
    """Fit the pricing roots to the yields' covariance, then the dynamics to the factors implied.

    Starts after the first scatter the roots that this begins from, the persistence and the mean.
    """
    curve, n = form.curve, len(form.space.tenors)
    yields = filled(curve)
    average = yields.mean(axis=0)
    spread = np.asarray(np.linalg.qr(yields - average, mode="r"))
    tenors = np.array(form.space.tenors, dtype=float)
    years = curve.step * np.diff(curve.steps)[:, None]

    def start(number: int, rng: np.random.Generator) -> Array:
        scatter = float(number > 0)
        speeds = np.append(0.02, np.geomspace(0.6 * n, 0.4, n - 1))
        speeds *= np.exp(0.7 * scatter * rng.standard_normal(n))
        speeds[speeds > n] = n  # yields barely respond to a faster root, so the search drifts
        guess = np.poly(-speeds)[:0:-1].astype(float)
        polynomial = _fit_polynomial(guess, 12 * curve.maturities, spread)
        on_z = _loadings(polynomial, 12 * curve.maturities)
        factors = (yields - average) @ (_loadings(polynomial, tenors) @ np.linalg.pinv(on_z)).T

        changes = np.diff(factors, axis=0)
        L = np.linalg.cholesky(changes.T @ (changes / years) / len(changes) + 1e-10 * np.eye(n))
        white = np.linalg.solve(L, factors.T).T
        V = white.T @ white / len(white) + 1e-3 * np.eye(n)
        KV = -np.diff(white, axis=0).T @ white[:-1] / years.sum()
        stretch = np.exp(0.3 * scatter * rng.standard_normal(n))
        shift = 0.3 * scatter * factors[rng.integers(len(factors))]
        KV += 0.1 * scatter * rng.standard_normal((n, n))
        theta = form.space.join(
            pricing=pricing_coordinates(np.append(polynomial, 0)),
            mean=np.interp(tenors, 12 * curve.maturities, average) + shift,
            volatility=triangle_to_theta(L),
            mean_reversion=mean_reversion_coordinates(V * np.outer(stretch, stretch), KV),
            errors=sd_to_theta(SURVEY_SD),
        )
        return _fit_intercepts(form, theta, yields)

    return start


def unaliased(form: AffineForm, theta: Array) -> Array | None:
    """A start like `theta` whose curve does not zigzag between maturities; None if it has none.

    At even numbers of months, a negative monthly pricing root gives the same loadings as the
    positive one, and so much the same likelihood, but a wild short rate.
    """
    parts = form.space.split(theta)
    roots = np.linalg.eigvals(companion(pricing_dynamics(parts["pricing"])[0]))
    if not (aliased := np.abs(np.angle(roots)) > ALIASED).any():
        return None
    polynomial = np.poly(12 * (np.where(aliased, np.abs(roots), roots) - 1)).real[:0:-1]
    parts["pricing"] = pricing_coordinates(np.append(polynomial, 0))
    return _fit_intercepts(form, form.space.join(**parts), filled(form.curve))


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


def _fit_intercepts(form: AffineForm, theta: Array, yields: Array) -> Array:
    """Set the pricing drift, in which yields are linear, and their error, by least squares."""
    n, width = len(form.space.tenors), yields.shape[1]
    at_drift, at_error = form.space.slices["pricing"].stop - 1, form.space.slices["errors"].start
    pair = np.array([theta, theta])
    pair[1, at_drift] = np.arcsinh(1)
    systems = form.systems(pair)
    base, moved = systems.intercepts[:, :width]
    basis = np.linalg.qr(systems.loadings[0, :width, :n])[0]
    unspanned = np.eye(width) - basis @ basis.T
    errors, slope = (yields - base) @ unspanned, (moved - base) @ unspanned
    drift = errors.mean(axis=0) @ slope / (slope @ slope)
    sd = np.sqrt(((errors - drift * slope) ** 2).mean() * width / (width - n))
    theta[at_drift], theta[at_error] = np.arcsinh(drift), sd_to_theta(max(sd, 2e-4))
    return theta
