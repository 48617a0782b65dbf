"""Starting values for the hidden factor model, from the data alone."""

from functools import partial

import numpy as np

from riskpremia.arrays import Array
from riskpremia.bonds.hidden.coordinates import Coordinates, usual_speeds
from riskpremia.bonds.hidden.equations import root_angles
from riskpremia.estimation.transforms import sd_to_theta

GAP = 0.1  # in theta
HIDDEN_ROOTS = (0.9, 0.995, 0.5, 0.97, 0.05, 0.75)  # taken in turn: each may have its own optimum


def cold_start(space: Coordinates, yields: Array, number: int, rng: np.random.Generator) -> Array:
    """Start 0 takes usual roots, and later ones scatter them; the rest is fitted to the yields."""
    p, width, scatter = space.priced, len(space.months), float(number > 0)
    speeds = usual_speeds(p) * np.exp(0.5 * scatter * rng.standard_normal(p))
    roots, deviations = space.roots(speeds), yields - space.center
    B = space.loadings(roots)
    noise = ((deviations - deviations @ B @ B.T) ** 2).mean() * width / (width - p)
    shares = np.sqrt((1 - 2 * noise / space.scales**2).clip(0.05))
    level_sd, shares[0] = shares[0] * space.scales[0], np.log(shares[0])
    shares[1] *= np.sqrt(1 - (space.scales[2:3] ** 2).sum() / space.scales[1] ** 2)
    shocks = np.diag(shares)[np.tril_indices(p)]
    drift = space.pricing_drift(roots, shocks, space.center)
    priced = partial(space.join, roots=roots, pricing_drift=drift, shocks=shocks)

    transition = space.dynamics(priced())[0].pricing_transition[:p, :p]
    wanted = np.maximum(speeds, 0.2) * np.exp(0.5 * scatter * rng.standard_normal(p))
    feedback = _feedback(12 * (transition - np.eye(p)), wanted) / 12
    hidden = np.take(HIDDEN_ROOTS, number + np.arange(space.factors - p), mode="wrap")
    return priced(
        feedback=feedback * space.spreads / level_sd,
        hidden_roots=root_angles(hidden),
        error=sd_to_theta(np.sqrt(noise).clip(2e-4)),
    )


def warm_start(space: Coordinates, params: Array) -> Array:
    """A nearby fit's parameters, moved off any boundary that they lie on.

    Merged real roots, and the like, have no gradient that would part them.
    """
    theta = space.encode(params)
    parts, diagonal = space.split(theta), np.cumsum(range(2, space.priced + 1))
    if space.real:
        parted = np.append(0, np.maximum(np.diff(parts["roots"]), GAP).cumsum())
        parts["roots"] = parted + (parts["roots"] - parted).mean()
    own = parts["shocks"][diagonal]
    parts["shocks"][diagonal] = np.copysign(np.abs(own).clip(GAP / 2), own)
    parts["hidden_roots"] = parts["hidden_roots"].clip(GAP / 2, (np.pi - GAP) / 2)
    trial = space.join(**parts)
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
