"""The fused heap as seen from straight above, cut into segments."""

from __future__ import annotations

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
#: Metres by which a neighbour must be higher, to lie on a segment.
_STEP = 0.004
_NEAR = 0.04
#: Pixels along which two segments must be level with each other, to be of one clump.
_LEAST_JOIN = 6
#: Blunter creases than this are a toy's neck or a bottle's cap more often than a gap between two objects.
_CREASE_DEG = 50


class TopView:
    """A height map of the `points` (N, 3) on objects in a `bin`.

    A segment is what `perception.segment` takes for one object. A clump is a set of segments that meet with no
    step, as the parts of one toy do. Both are
    numbered from 1, and row 0 of each table below stands for the bare floor.

    Attributes:
        heights: (rows, columns) metres, with y down the rows and x along them.
        labels: (rows, columns): each pixel's segment.
        count: the number of segments.
        centre: (count + 1, 3) metres: the middle of each segment's top.
        area: (count + 1,) m².
        radius: (count + 1,) metres from that middle to the segment's farthest pixel.
        covered: (count + 1,): the share of its outline along which another segment is higher.
        touched: (count + 1,): the share along which it meets another at all.
        clump_of: (count + 1,): the clump that it is in.
        clump_centre: (count + 1, 3) metres: the middle of that clump.
        clump_area: (count + 1,) m².
    """

    def __init__(self, points: Array, bin: Bin) -> None:
        from scipy import ndimage

        self.corner = -np.array([bin.length, bin.width]) / 2 - _BORDER
        columns, rows = np.ceil(-2 * self.corner / _PIXEL).astype(int)
        heights = np.zeros((rows, columns))
        self.heights = heights
        np.maximum.at(heights, self._pixels(points), points[:, 2])
        heights = ndimage.grey_closing(heights, size=3)  # dark things lose many pixels

        patches, _ = ndimage.label(heights > 0)
        is_speck = np.bincount(patches.ravel())[patches] < _LEAST_PIXELS
        self.heights = np.where(is_speck, 0, heights)
        self.labels = _segments(self.heights)
        self.count = int(self.labels.max())

        self.area, self.centre = self._areas_and_centres(self.labels)
        self.clump_of = self._clumps()
        clump_area, clump_centre = self._areas_and_centres(self.clump_of[self.labels])
        self.clump_area = clump_area[self.clump_of]
        self.clump_centre = clump_centre[self.clump_of]

        self._highest_near = ndimage.maximum_filter(self.heights, size=round(2 * _NEAR / _PIXEL))

        self._wrapped = self._wrapping()

        from_centre = np.linalg.norm(self._places()[..., :2] - self.centre[self.labels, :2], axis=2)
        self.radius = np.zeros(self.count + 1)
        np.maximum.at(self.radius, self.labels, from_centre)
        self.covered, self.touched = self._shares_of_outline()

    def label_at(self, points: Array) -> Array:
        """(...,): the segment that is on top at each of the points (..., 3)."""
        return self.labels[self._pixels(points)]

    def highest_near(self, points: Array) -> Array:
        """(...,) metres: the heap's greatest height within 4 cm of each of the points (..., 3)."""
        return self._highest_near[self._pixels(points)]

    def wrapping_at(self, points: Array) -> Array:
        """(...,) metres: the height of a clump whose convex outline holds each of the points (..., 3); or 0."""
        return self._wrapped[self._pixels(points)]

    def _wrapping(self) -> Array:
        import cv2
        from scipy import ndimage

        wrapped = np.zeros(self.heights.shape, np.float32)
        pixels_of = ndimage.value_indices(self.clump_of[self.labels], ignore_value=0).values()
        for pixels in sorted(pixels_of, key=lambda pixels: np.median(self.heights[pixels])):
            outline = cv2.convexHull(np.column_stack(pixels[::-1]).astype(np.int32))
            cv2.fillConvexPoly(wrapped, outline, float(np.median(self.heights[pixels])))
        return wrapped

    def _pixels(self, points: Array) -> tuple[Array, Array]:
        rows, columns = self.heights.shape
        column = ((points[..., 0] - self.corner[0]) / _PIXEL).astype(int)
        row = ((points[..., 1] - self.corner[1]) / _PIXEL).astype(int)
        return row.clip(0, rows - 1), column.clip(0, columns - 1)

    def _places(self) -> Array:
        """(rows, columns, 3): each pixel's point."""
        y, x = (np.indices(self.heights.shape) + 0.5) * _PIXEL
        return np.dstack([x + self.corner[0], y + self.corner[1], self.heights])

    def _areas_and_centres(self, labels: Array) -> tuple[Array, Array]:
        pixels = np.bincount(labels.ravel())
        sums = [np.bincount(labels.ravel(), axis) for axis in self._places().reshape(-1, 3).T]
        return pixels * _PIXEL**2, np.column_stack(sums) / np.maximum(1, pixels)[:, None]

    def _clumps(self) -> Array:
        """(count + 1,): each segment's clump."""
        from scipy.sparse import csgraph

        joins = np.zeros((self.count + 1, self.count + 1))
        for axis in (0, 1):
            other = np.roll(self.labels, 1, axis)
            is_level = np.abs(np.roll(self.heights, 1, axis) - self.heights) < _STEP
            meets = is_level & (other > 0) & (self.labels > 0)
            np.add.at(joins, (self.labels[meets], other[meets]), 1)
        _, clump_of = csgraph.connected_components(joins + joins.T >= _LEAST_JOIN, directed=False)
        return np.asarray(clump_of)

    def _shares_of_outline(self) -> tuple[Array, Array]:
        outline, covered, touched = np.zeros((3, self.count + 1))
        for shift in ((2, 0), (-2, 0), (0, 2), (0, -2)):
            other = np.roll(self.labels, shift, axis=(0, 1))
            is_higher = np.roll(self.heights, shift, axis=(0, 1)) > self.heights + _STEP
            on_outline = other != self.labels
            outline += np.bincount(self.labels[on_outline], minlength=len(outline))
            touched += np.bincount(self.labels[on_outline & (other > 0)], minlength=len(outline))
            covered += np.bincount(self.labels[on_outline & is_higher], minlength=len(outline))
        return covered / np.maximum(1, outline), touched / np.maximum(1, outline)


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
