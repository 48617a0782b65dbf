"""Integrating over next year's growth."""

from dataclasses import dataclass

import numpy as np

from riskpremia.arrays import Array

_POINTS, _WEIGHTS = np.polynomial.legendre.leggauss(5)
_PANEL_WIDTH = 2.5  # standard deviations
_BELOW, _ABOVE = 7.0, 5.5

Nodes = tuple[Array, Array]
"""Points and their log weights, both (i, k)."""


@dataclass(frozen=True)
class Quadrature:
    """Gauss-Legendre panels over a normal distribution.

    `resolution` multiplies the panels. Risk aversion moves weight into the lower tail, so the rule
    can reach `extra` standard deviations further there.
    """

    resolution: float = 1.0
    extra: float = 0.0

    @property
    def reach(self) -> tuple[float, float]:
        """The ends of the integral, in standard deviations from the mean."""
        return -_BELOW - self.extra, _ABOVE

    def nodes(self, mean: Array, sd: float, breaks: Array, detail: float = 1) -> Nodes:
        """Nodes for each `mean` (i), with panels also split at its `breaks` (i, b).

        Gauss-Hermite nodes would straddle the trigger's jump, and move the premium by whole points.
        """
        low, high = self.reach
        panels = round((high - low) / _PANEL_WIDTH * max(self.resolution, 1) * detail)
        edges = np.empty((len(mean), panels + 1 + breaks.shape[1]))
        edges[:, : panels + 1] = low + (high - low) / panels * np.arange(panels + 1)
        edges[:, panels + 1 :] = ((breaks - mean[:, None]) / sd).clip(low, high)
        edges.sort()
        half = (edges[:, 1:] - edges[:, :-1])[..., None] / 2
        score = edges[:, :-1, None] + half * (1 + _POINTS)
        with np.errstate(divide="ignore"):
            log_weight = (np.log(half) + np.log(_WEIGHTS) - score**2 / 2).reshape(len(mean), -1)
        log_weight -= np.log(np.exp(log_weight).sum(axis=1, keepdims=True))
        return mean[:, None] + sd * score.reshape(len(mean), -1), log_weight
