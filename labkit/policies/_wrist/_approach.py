"""The heap as the hand sees it, along one way in: height maps that say how deep each part of the hand can go.

Seen along its own way in, a tilted hand comes straight down. Sliding its outline over a height map follows Domae,
Okuda, Taguchi, Sumi and Hirai, "Fast Graspability Evaluation on Single Depth Maps for Bin Picking" (2014).
"""

from __future__ import annotations

import numpy as np

from labkit._arguments import Array
from labkit.policies import _jaws

#: Metres: the side of a cell of the maps.
CELL = 0.002
#: Cells from the middle of a finger to the first cell beside it, along the closing direction.
HALF_FINGER = 4
#: Metres of map about the objects, along the hand's x and y. No part of a hand that touches one is further away.
_BORDER = np.array([0.15, 0.085])
_NOTHING = -1.0

# Each part of the hand: cells along y and x, with a little to spare; and metres from the fingertips up to it.
FINGER = (11, 7)
_PALM = (21, 77)
_PALM_ABOVE = _jaws.TIP - _jaws.PALM[2]
_WRIST = (43, 43)
_WRIST_ABOVE = 0.21
_CAMERA = (29, 53)
_CAMERA_ABOVE = 0.128
#: Cells from the fingers to the middle of the camera and its bracket, toward the hand's -y.
_CAMERA_ASIDE = 22


class Approach:
    """Height maps for one rotation of the hand. Columns run along its x, and rows along its y.

    A height is in metres along the hand's -z, so the hand comes down onto the maps.

    Args:
        R_WG: (3, 3): the hand's rotation.
        seen: (N, 3): points on objects.
        obstacles: (M, 3): further points that the hand must miss, on walls and on unseen space.

    Attributes:
        seen: (rows, columns): the height of the objects.
        solid: (rows, columns): that of whatever is in the way, the bin and unseen space included.
        finger: (rows, columns): the lowest that a fingertip can go, with its middle over each cell.
    """

    def __init__(self, R_WG: Array, seen: Array, obstacles: Array) -> None:
        self.R_WG = R_WG
        self._axes = (R_WG * (1, 1, -1)).astype(np.float32)
        x, y, heights = self._axes.T @ seen.T
        self._corner = np.array([x.min(), y.min()]) - _BORDER
        columns, rows = np.ceil((np.array([x.max(), y.max()]) + _BORDER - self._corner) / CELL).astype(int)
        self._shape = (rows, columns)

        self.seen = self._height_map(x, y, heights)
        solid = np.maximum(self.seen, self._height_map(*(self._axes.T @ obstacles.T)))
        self.solid = np.maximum(solid, self._floor())
        self.finger = dilated(self.solid, FINGER)

    def cells(self, p_W: Array) -> tuple[Array, Array]:
        """The row and the column under each of the points (N, 3)."""
        column, row = ((p_W @ self._axes[:, :2] - self._corner) / CELL).astype(int).T
        return row, column

    def points(self, row: Array, column: Array, height: Array) -> Array:
        """(..., 3) metres in the world, for places in the maps. A column may be a fraction."""
        x = self._corner[0] + (column + 0.5) * CELL
        y = self._corner[1] + (row + 0.5) * CELL
        return np.stack(np.broadcast_arrays(x, y, height), axis=-1) @ self._axes.T

    def lowest_tips(self, row: Array, column: Array) -> Array:
        """(2, K): how low the rest of the hand lets the fingertips go, with their middle over K cells.

        The first row is for the hand as it is, and the second for it turned by half a turn, which moves the camera.
        """
        palm = dilated(self.solid, _PALM)[row, column] - _PALM_ABOVE
        wrist = dilated(self.solid, _WRIST)[row, column] - _WRIST_ABOVE
        camera_rows = np.array([row - _CAMERA_ASIDE, row + _CAMERA_ASIDE])
        camera = dilated(self.solid, _CAMERA)[camera_rows, column] - _CAMERA_ABOVE
        return np.maximum(np.maximum(palm, wrist), camera)

    def _height_map(self, x: Array, y: Array, heights: Array) -> Array:
        """The greatest of the heights in each cell."""
        rows, columns = self._shape
        # Points beyond the map land in its outermost cells, which are never used.
        column = ((x - np.float32(self._corner[0])) / CELL).astype(np.int32).clip(0, columns - 1)
        row = ((y - np.float32(self._corner[1])) / CELL).astype(np.int32).clip(0, rows - 1)
        highest = np.full(rows * columns, _NOTHING, np.float32)
        np.maximum.at(highest, row * columns + column, heights)
        return highest.reshape(rows, columns)

    def _floor(self) -> Array:
        """The height of the plane z = 0 in each cell."""
        rows, columns = self._shape
        x = (self._corner[0] + (np.arange(columns) + 0.5) * CELL).astype(np.float32)
        y = (self._corner[1] + (np.arange(rows) + 0.5) * CELL).astype(np.float32)
        z_of_x, z_of_y, z_of_height = self._axes[2]
        return np.asarray(-(x * z_of_x + y[:, None] * z_of_y) / z_of_height)


def dilated(heights: Array, footprint: tuple[int, int]) -> Array:
    """For each cell, the greatest height under a rectangle of `footprint` (rows, columns) that is centred on it."""
    import cv2

    return cv2.dilate(heights, np.ones(footprint, np.uint8))
