"""The `BinMap` class: what some depth pictures show of a bin, and what they do not."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from labkit import perception
from labkit._arguments import Array, as_instance
from labkit.camera import Frame
from labkit.errors import InputError
from labkit.heaps import Bin
from labkit.policies._wrist._depth import with_small_holes_filled, without_flying_pixels

VOXEL = 0.003
#: Metres from the walls and the floor, within which a point is taken to be the bin's.
_SKIN = 0.004
#: Metres by which an object may hang over the walls' inner faces, above the rim.
_OVERHANG = 0.03
#: Metres between the points that are kept.
_SPACING = 0.002
#: Metres that the map reaches above the highest point on an object.
_HEADROOM = 0.02


class BinMap:
    """Depth pictures of a bin, fused into voxels that are free, occupied or unseen.

    Args:
        bin: whose frame is the pictures' world.
        frames: one or more. Their flying pixels are dropped, and their smallest holes filled.

    Attributes:
        bin: as it was given.
        voxel: metres, a voxel's edge.
        corner: (3,) metres: the lowest corner of voxel (0, 0, 0).
        free: (nx, ny, nz) bool: a ray passed through, on its way to a surface.
        occupied: (nx, ny, nz) bool: just behind an object's surface. The bin's own walls and floor are neither.
        points: (N, 3) metres: on the objects' surfaces, 2 mm apart.
    """

    def __init__(self, bin: Bin, frames: Sequence[Frame]) -> None:
        from labkit import mapping  # it loads OpenCV

        self.bin = as_instance(bin, Bin)
        if isinstance(frames, Frame) or not len(frames):
            raise InputError("A BinMap needs a list of one or more frames.")
        frames = [without_flying_pixels(as_instance(frame, Frame)) for frame in frames]
        points = np.vstack([frame.points() for frame in frames])
        self.points = perception.voxel_thin(points[self._may_be_object(*points.T)], _SPACING)

        top = self.points[:, 2].max(initial=0) + _HEADROOM
        overhang = _OVERHANG if top > bin.height else 0
        x, y = bin.length / 2 + overhang, bin.width / 2 + overhang
        volume = mapping.TSDF([(-x, -y, 0), (x, y, top)], VOXEL)
        for frame in frames:
            volume.integrate(with_small_holes_filled(frame))

        self.voxel = VOXEL
        self.corner = volume.bounds[0]
        self._is_mapped = self._may_be_object(*voxel_centres(self.corner, volume.weights.shape))
        is_seen = volume.weights > 0
        self.occupied = self._is_mapped & is_seen & (volume.distances <= 0)
        self.free = self._is_mapped & is_seen & (volume.distances > 0)

    @property
    def unseen(self) -> Array:
        """(nx, ny, nz) bool: where an object could be, and no picture says whether one is."""
        return self._is_mapped & ~self.free & ~self.occupied

    def centres(self, voxels: Array) -> Array:
        """(N, 3) metres: the middle of each of some voxels.

        Args:
            voxels: (nx, ny, nz) bool, such as `occupied`.
        """
        return self.corner + (np.argwhere(voxels) + 0.5) * self.voxel

    def _may_be_object(self, x: Array, y: Array, z: Array) -> Array:
        beyond_walls = np.maximum(np.abs(x) - self.bin.length / 2, np.abs(y) - self.bin.width / 2)
        in_the_bin = (beyond_walls < -_SKIN) & (z > _SKIN)
        over_the_rim = (beyond_walls < _OVERHANG) & (z > self.bin.height + _SKIN)
        return np.asarray(in_the_bin | over_the_rim)

    def __repr__(self) -> str:
        litres = 1000 * self.voxel**3 * np.count_nonzero(self.unseen)
        return f"BinMap({len(self.points):,} points on objects, {litres:.2f} litres unseen)"


def voxel_centres(corner: Array, shape: tuple[int, ...]) -> tuple[Array, ...]:
    """The x (nx, 1, 1), the y (1, ny, 1) and the z (1, 1, nz) of the middles of a grid's voxels."""
    axes = [low + (np.arange(count) + 0.5) * VOXEL for low, count in zip(corner, shape, strict=True)]
    return np.ix_(*axes)


def blocked(free: Array, occupied: Array) -> Array:
    """(nx, ny, nz) bool: where the hand must not go. Unseen space is blocked, unless it is under the open sky.

    Args:
        free: (nx, ny, nz) bool, with z up.
        occupied: likewise.
    """
    # Nothing floats: above a free voxel that has no surface over it, all is free.
    under_a_surface = np.logical_or.accumulate(occupied[..., ::-1], axis=2)[..., ::-1]
    under_the_sky = np.logical_or.accumulate(free & ~under_a_surface, axis=2)
    return ~(free | under_the_sky)


def outer_layer(voxels: Array) -> Array:
    """(nx, ny, nz) bool: those of some voxels that have a face bare, above or to a side."""
    padded = np.pad(voxels, 1)
    above = padded[1:-1, 1:-1, 2:]
    along_x = padded[2:, 1:-1, 1:-1] & padded[:-2, 1:-1, 1:-1]
    along_y = padded[1:-1, 2:, 1:-1] & padded[1:-1, :-2, 1:-1]
    return np.asarray(voxels & ~(above & along_x & along_y))
