"""A view of three dimensions from above, without perspective, so that one scale holds all over."""

from typing import NamedTuple

import numpy as np

from mlpviz.base.arrays import Array


class Camera(NamedTuple):
    """In degrees. With no turn it looks along the second axis; with a tilt of 90, straight down."""

    turn: float = 30
    tilt: float = 34

    @property
    def matrix(self) -> Array:
        """Takes a point to how far it is across, up, and towards the viewer."""
        (sin, rise), (cos, level) = np.sin(np.radians(self)), np.cos(np.radians(self))
        across, up = (cos, sin, 0), (-sin * rise, cos * rise, level)
        return np.column_stack([across, up, (sin * level, -cos * level, rise)])

    def turned(self, degrees: float) -> "Camera":
        return self._replace(turn=self.turn + degrees)
