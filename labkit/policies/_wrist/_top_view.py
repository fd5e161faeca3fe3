"""The fused heap as seen from straight above, cut into segments."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from labkit import perception
from labkit._arguments import Array
from labkit.camera import Camera, Frame
from labkit.heaps import Bin

_PIXEL = 0.002
#: Metres of bare floor that are drawn about the bin, so that a box's top is never taken for the table.
_BORDER = 0.05
#: A patch of fewer pixels, which is 1.2 cm², is noise.
_LEAST_PIXELS = 30
#: Blunter creases than this are a toy's neck or a bottle's cap more often than a gap between two objects.
_CREASE_DEG = 50
#: Metres by which a neighbour must be higher, to lie on a segment.
_STEP = 0.004
#: Pixels along which two segments must be level with each other, to be of one clump.
_LEAST_JOIN = 6
#: Metres within which something high is near.
_NEAR = 0.04


class Regions(NamedTuple):
    """Measures of regions of a top view. Each has a row for every segment, and row 0 for the bare floor."""

    #: m².
    area: Array
    #: (3,) metres: the middle of its top.
    centre: Array
    #: Metres from there to its farthest pixel.
    radius: Array
    #: The share of its outline along which something else is higher,
    covered: Array
    #: and along which it meets anything else.
    touched: Array


class TopView:
    """A height map of the `points` (N, 3) on objects in a `bin`.

    A segment is what `perception.segment` takes for one object, and is often only a part of one. A clump is a set of
    segments that meet with no step between them. It is more often a whole object, and sometimes two.

    Attributes:
        heights: (rows, columns) metres, with y down the rows and x along them.
        labels: (rows, columns): each pixel's segment, from 1; or 0 for the bare floor.
        clump_of: for each segment, the number of its clump.
        segments: the measures of each segment.
        clumps: for each segment, the measures of its clump.
    """

    def __init__(self, points: Array, bin: Bin) -> None:
        from scipy import ndimage

        self._corner = -np.array([bin.length, bin.width]) / 2 - _BORDER
        columns, rows = np.ceil(-2 * self._corner / _PIXEL).astype(int)
        self.heights = np.zeros((rows, columns))
        np.maximum.at(self.heights, self._pixels(points), points[:, 2])
        closed = ndimage.grey_closing(self.heights, size=3)  # dark things lose many pixels
        patches, _ = ndimage.label(closed > 0)
        is_speck = np.bincount(patches.ravel())[patches] < _LEAST_PIXELS
        self.heights = np.where(is_speck, 0, closed)

        self.labels = _segments(self.heights)
        self.clump_of = self._clumps()
        self.segments = self._measured(self.labels)
        of_each_clump = self._measured(self.clump_of[self.labels])
        self.clumps = Regions._make(measure[self.clump_of] for measure in of_each_clump)
        self._highest_near = ndimage.maximum_filter(self.heights, size=round(2 * _NEAR / _PIXEL))
        self._wrapping = self._wrapped()

    def label_at(self, points: Array) -> Array:
        """(...,): the segment that is on top at each of the points (..., 3)."""
        return np.asarray(self.labels[self._pixels(points)])

    def highest_near(self, points: Array) -> Array:
        """(...,) metres: the heap's greatest height within 4 cm of each of the points (..., 3)."""
        return np.asarray(self._highest_near[self._pixels(points)])

    def wrapping_at(self, points: Array) -> Array:
        """(...,) metres: the height of a clump whose convex outline holds each of the points (..., 3); or 0."""
        return np.asarray(self._wrapping[self._pixels(points)])

    def _pixels(self, points: Array) -> tuple[Array, Array]:
        rows, columns = self.heights.shape
        column = ((points[..., 0] - self._corner[0]) / _PIXEL).astype(int)
        row = ((points[..., 1] - self._corner[1]) / _PIXEL).astype(int)
        return row.clip(0, rows - 1), column.clip(0, columns - 1)

    def _clumps(self) -> Array:
        from scipy.sparse import csgraph

        count = self.labels.max() + 1
        joins = np.zeros((count, count))
        for axis in (0, 1):
            other = np.roll(self.labels, 1, axis)
            is_level = np.abs(np.roll(self.heights, 1, axis) - self.heights) < _STEP
            meets = is_level & (other > 0) & (self.labels > 0)
            np.add.at(joins, (self.labels[meets], other[meets]), 1)
        _, clump_of = csgraph.connected_components(joins + joins.T >= _LEAST_JOIN, directed=False)
        return np.asarray(clump_of)

    def _measured(self, labels: Array) -> Regions:
        y, x = (np.indices(labels.shape) + 0.5) * _PIXEL
        places = np.dstack([x + self._corner[0], y + self._corner[1], self.heights])
        pixels = np.bincount(labels.ravel())
        sums = [np.bincount(labels.ravel(), coordinate) for coordinate in places.reshape(-1, 3).T]
        centre = np.column_stack(sums) / pixels[:, None]

        radius = np.zeros(len(pixels))
        np.maximum.at(radius, labels, np.linalg.norm(places[..., :2] - centre[labels, :2], axis=2))

        outline, covered, touched = np.zeros((3, len(pixels)))
        for shift in ((2, 0), (-2, 0), (0, 2), (0, -2)):
            other = np.roll(labels, shift, axis=(0, 1))
            is_higher = np.roll(self.heights, shift, axis=(0, 1)) > self.heights + _STEP
            on_outline = other != labels
            outline += np.bincount(labels[on_outline], minlength=len(pixels))
            covered += np.bincount(labels[on_outline & is_higher], minlength=len(pixels))
            touched += np.bincount(labels[on_outline & (other > 0)], minlength=len(pixels))
        outline = np.maximum(1, outline)
        return Regions(pixels * _PIXEL**2, centre, radius, covered / outline, touched / outline)

    def _wrapped(self) -> Array:
        """(rows, columns): each clump's convex outline, filled with its middle height. Higher clumps go over lower."""
        import cv2
        from scipy import ndimage

        wrapping = np.zeros(self.heights.shape, np.float32)
        pixels_of_each = ndimage.value_indices(self.clump_of[self.labels], ignore_value=0).values()
        for rows, columns in sorted(pixels_of_each, key=lambda pixels: np.median(self.heights[pixels])):
            outline = cv2.convexHull(np.column_stack([columns, rows]).astype(np.int32))
            cv2.fillConvexPoly(wrapping, outline, float(np.median(self.heights[rows, columns])))
        return wrapping


def _segments(heights: Array) -> Array:
    """(rows, columns): a label for every pixel that is above the floor."""
    from scipy import ndimage

    on_objects = heights > 0
    rows, columns = heights.shape
    scale = 1 / _PIXEL
    camera = Camera(width=columns, height=rows, fx=scale, fy=scale, cx=0, cy=0, orthographic=True)
    labels = perception.segment(Frame.from_arrays(camera, 1 - heights), crease_deg=_CREASE_DEG) * on_objects

    # Edges that were left out go to the nearest segment. Anything further off is a segment of its own.
    distance, (row, column) = ndimage.distance_transform_edt(labels == 0, return_indices=True)
    labels = np.where(on_objects & (distance <= 4), labels[row, column], 0)
    rest, _ = ndimage.label(on_objects & (labels == 0))
    labels = np.where(rest > 0, labels.max() + rest, labels)
    _, renumbered = np.unique(labels, return_inverse=True)
    return np.asarray(renumbered)
