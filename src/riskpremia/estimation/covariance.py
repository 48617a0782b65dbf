"""Covariances of estimates, and the delta method that carries them to anything derived."""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from riskpremia.arrays import Array

FLATTEST = 1e-2  # curvature given to a direction that the data say nothing about
STEP = 1e-6  # of a standard error, for the delta method

Model = TypeVar("Model")


def newey_west(scores: Array, lags: int) -> Array:
    """The sum of the rows' outer products and, with Bartlett's weights, of those `lags` apart."""
    padded = np.pad(scores, ((lags + 1, lags), (0, 0))).cumsum(axis=0)
    sums = padded[lags + 1 :] - padded[: -lags - 1]  # moving sums give those weights
    return sums.T @ sums / (lags + 1)


def inverse_root(information: Array) -> Array:
    """R with R R' the inverse of `information`. A direction that does not curve down is flat."""
    curvatures, directions = np.linalg.eigh(information)
    return directions / np.sqrt(curvatures.clip(FLATTEST))


def robust_covariance(information: Array, scores: Array, lags: int) -> Array:
    """The larger of the inverse information and Newey and West's sandwich, direction by direction.

    Errors that last longer than the model assumes widen it, and the sandwich's own small-sample
    shrinkage never narrows it.
    """
    root = inverse_root(information)
    ratios, directions = np.linalg.eigh(newey_west((scores - scores.mean(axis=0)) @ root, lags))
    root = root @ directions * np.sqrt(ratios.clip(1))
    return root @ root.T


def error_directions(covariance: ArrayLike) -> Array:
    """Independent errors of one standard deviation, as rows: one for each degree of freedom."""
    covariance = np.asarray(covariance)
    errors = np.sqrt(np.diag(covariance)).clip(1e-150)
    sizes, directions = np.linalg.eigh(covariance / np.outer(errors, errors))
    return (errors * (directions * np.sqrt(sizes.clip(0))).T)[sizes > 1e-14]


class DeltaMethod(Generic[Model]):
    """A model at its estimate, and a small step away along each independent error of that estimate.

    `evaluate` builds the model from parameters, once for any number of quantities measured on it.
    With no `covariance`, the parameters are known.
    """

    def __init__(
        self, evaluate: Callable[[Array], Model], params: ArrayLike, covariance: ArrayLike | None
    ) -> None:
        moves = () if covariance is None else STEP * error_directions(covariance)
        self._center, *self._moved = (evaluate(np.asarray(params) + move) for move in (0, *moves))

    def errors(self, measure: Callable[[Model], Array]) -> Iterator[Array]:
        """What each independent error of one standard deviation would add to `measure`."""
        center = measure(self._center)
        return ((measure(model) - center) / STEP for model in self._moved)

    def variance(self, measure: Callable[[Model], Array]) -> Array:
        """The variance of each cell that `measure` gives."""
        return sum((error**2 for error in self.errors(measure)), np.zeros(()))
