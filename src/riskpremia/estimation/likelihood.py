"""A model's likelihood, for a search or a sampler of the user's own."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from riskpremia.arrays import Array
from riskpremia.errors import OptionError
from riskpremia.estimation.objective import Objective
from riskpremia.estimation.space import ParameterSpace


@dataclass(frozen=True, eq=False)
class Likelihood:
    """A log-likelihood on fixed data, in coordinates that have no bounds and are of order one."""

    _space: ParameterSpace
    _objective: Objective

    def __call__(self, coordinates: ArrayLike) -> tuple[float, Array]:
        """The log-likelihood and its gradient; minus infinity and zeros where it is undefined.

        Parameters
        ----------
        coordinates
            One for each parameter.
        """
        return self._objective.value_and_gradient(self._checked(coordinates))

    def coordinates(self, params: pd.Series) -> Array:
        """The coordinates of some parameters.

        Parameters
        ----------
        params
            Labelled as the fit's are.
        """
        return self._space.encode(self._space.checked(params).to_numpy())

    def params(self, coordinates: ArrayLike) -> pd.Series:
        """The labelled parameters at some coordinates.

        Parameters
        ----------
        coordinates
            One for each parameter.
        """
        return self._space.labelled(self._space.decode(self._checked(coordinates)))

    def _checked(self, coordinates: ArrayLike) -> Array:
        theta = np.array(coordinates, dtype=float)
        if theta.shape != self._space.labels.shape:
            raise OptionError(f"Give {len(self._space.labels)} coordinates, one per parameter.")
        return theta
