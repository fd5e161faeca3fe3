"""Finding a free place on the tray, from the wrist camera's pictures of it."""

from __future__ import annotations

import numpy as np

from labkit._arguments import Array
from labkit.camera import Frame
from labkit.picking import Look
from labkit.policies._wrist._depth import without_flying_pixels
from labkit.policies._wrist._views import look_from

#: Metres: the side of a cell of the map.
_CELL = 0.01
_EYE_HEIGHT = 0.68
#: Metres that a load is taken to reach from the fingers, at the least and at the most.
_RADII = (0.06, 0.11)
#: Metres of height that are only noise.
_NOISE = 0.006
#: What a metre's distance from the tray's middle is worth, in metres of height. The edges are filled first.
_OUTWARD = 0.005


class Tray:
    """A height map of the tray, whose floor has the `corners` (2, 3). What a picture does not show is remembered."""

    def __init__(self, corners: Array) -> None:
        self._low, self._high = corners
        shape = np.round((self._high - self._low)[:2] / _CELL).astype(int)
        self.heights = np.zeros(shape)
        self._places = self._low[:2] + (np.moveaxis(np.indices(shape), 0, -1) + 0.5) * _CELL
        self._looks = 0

    def look(self) -> Look:
        """The fingers hide part of the tray, so each look favours the other side."""
        self._looks += 1
        x, y, z = (self._low + self._high) / 2
        aside = 0.05 if self._looks % 2 else -0.05
        return look_from((x - 0.08, y, z + _EYE_HEIGHT), (x + aside, y, z), up=(1, 0, 0))

    def add(self, frame: Frame) -> None:
        points = without_flying_pixels(frame).points()
        cells = np.floor((points[:, :2] - self._low[:2]) / _CELL).astype(int)
        # The outermost cells may show the tray's own walls.
        is_inside = ((cells >= 1) & (cells < np.array(self.heights.shape) - 1)).all(axis=1)
        seen = np.full(self.heights.shape, -np.inf)
        np.maximum.at(seen, tuple(cells[is_inside].T), points[is_inside, 2] - self._low[2])
        self.heights = np.where(np.isfinite(seen), np.where(seen > _NOISE, seen, 0), self.heights)

    def free_place(self, radius: float) -> Array:
        """(3,): where a load that reaches `radius` metres from the fingers would lie on the least."""
        from scipy import ndimage

        radius = float(np.clip(radius, *_RADII))
        beneath = ndimage.gaussian_filter(self.heights, radius / 2 / _CELL, truncate=2.5)
        from_middle = self._places - (self._low + self._high)[:2] / 2
        fits = (np.abs(from_middle) < (self._high - self._low)[:2] / 2 - radius - 0.01).all(axis=2)
        cost = np.where(fits, beneath - _OUTWARD * np.linalg.norm(from_middle, axis=2), np.inf)
        best = np.unravel_index(cost.argmin(), cost.shape)
        return np.array([*self._places[best], self._low[2] + self.heights[best]])
