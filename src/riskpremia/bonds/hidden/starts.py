"""Starting values for the hidden factor model, from the data alone."""

import numpy as np

from riskpremia.arrays import Array
from riskpremia.bonds.hidden.coordinates import Coordinates, usual_speeds
from riskpremia.bonds.hidden.equations import root_angles
from riskpremia.estimation.transforms import sd_to_theta

GAP = 0.1  # in theta
HIDDEN_ROOTS = (0.9, 0.995, 0.5, 0.97, 0.05, 0.75)  # taken in turn: each may have its own optimum


def cold_start(space: Coordinates, yields: Array, number: int, rng: np.random.Generator) -> Array:
    """Start 0 takes usual roots, and later ones scatter them; the rest is fitted to the yields."""
    p, n, first = space.priced, space.factors, space.first_price
    scatter = float(number > 0)
    speeds = usual_speeds(p) * np.exp(0.5 * scatter * rng.standard_normal(p))
    theta = space.with_speeds(speeds)
    B, width = space.loadings(theta), len(space.months)
    deviations = yields - space.center
    noise = ((deviations - deviations @ B @ B.T) ** 2).mean() * width / (width - p)
    theta[-1] = sd_to_theta(np.sqrt(noise).clip(2e-4))
    shares = np.sqrt((1 - 2 * noise / space.scales**2).clip(0.05))
    level_sd, shares[0] = shares[0] * space.scales[0], np.log(shares[0])
    shares[1] *= np.sqrt(1 - (space.scales[2:3] ** 2).sum() / space.scales[1] ** 2)
    theta[p + 1 : first] = np.diag(shares)[np.tril_indices(p)]
    theta[p] = space.pricing_drift(theta, space.center)

    transition = space.dynamics(theta)[0].pricing_transition[:p, :p]
    wanted = np.maximum(speeds, 0.2) * np.exp(0.5 * scatter * rng.standard_normal(p))
    feedback = _feedback(12 * (transition - np.eye(p)), wanted) / 12
    theta[first + 2 : first + 2 + p] = feedback * space.spreads / level_sd
    roots = np.take(HIDDEN_ROOTS, number + np.arange(n - p), mode="wrap")
    theta[first + 2 + 2 * p : -1 : p + 1] = root_angles(roots)
    return theta


def warm_start(space: Coordinates, params: Array) -> Array:
    """A nearby fit's parameters, moved off any boundary that they lie on.

    Merged real roots, and the like, have no gradient that would part them.
    """
    theta, p = space.encode(params), space.priced
    trial = theta.copy()
    if space.real:
        parted = np.append(0, np.maximum(np.diff(theta[:p]), GAP).cumsum())
        trial[:p] = parted + (theta[:p] - parted).mean()
    diagonal = p + np.cumsum(range(1, p + 1))[1:]
    trial[diagonal] = np.copysign(np.abs(theta[diagonal]).clip(GAP / 2), theta[diagonal])
    angles = slice(space.first_price + 2 + 2 * p, -1, p + 1)
    trial[angles] = theta[angles].clip(GAP / 2, (np.pi - GAP) / 2)
    transition = space.dynamics(trial)[0].transition
    usable = np.isfinite(transition).all() and np.abs(np.linalg.eigvals(transition)).max() < 1
    return trial if usable else theta


def _feedback(motion: Array, speeds: Array) -> Array:
    """The first row with which `motion` reverts at these speeds, by Ackermann's formula."""
    n = len(motion)
    reach, target = [np.eye(n)[0]], np.eye(n)
    for speed in speeds:
        reach.append(motion @ reach[-1])
        target = target @ (motion + speed * np.eye(n))
    return motion[0] - np.linalg.solve(np.array(reach[:n]), np.eye(n)[-1]) @ target
