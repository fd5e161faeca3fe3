"""Choosing where to look next: the view that would show the most of what is still unseen.

This is the next-best-view rule of Connolly, "The Determination of Next Best Views" (1985).
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from labkit import devices, geometry
from labkit._arguments import Array, as_array
from labkit.heaps import Bin
from labkit.picking import Look, empty_cell, tool_pose_for
from labkit.policies._wrist._map import BinMap, voxel_centres

Visible = Callable[[Array, Array, Array, Array, float], Array]

#: Metres above the bin's floor. A look is from the greatest of these heights that the arm can reach.
_EYE_HEIGHTS = (0.76, 0.72, 0.68, 0.64, 0.6)
#: The fingers hide the picture below this share of its height.
_ABOVE_FINGERS = 0.64
#: So the camera is aimed this far below what it is to see.
_AIM_BELOW = math.radians(7)
#: Metres: the D415's least range.
_NEAREST = 0.44
#: Unseen voxels that stand for them all.
_SAMPLES = 500


def look_from(eye: Sequence[float], middle: Sequence[float], up: Sequence[float] = (0, 1, 0)) -> Look:
    """A look from `eye` that has the point `middle` in the middle of what the fingers leave of the picture."""
    X_WC = geometry.look_at(eye, middle, up)
    lower = math.dist(eye, middle) * math.tan(_AIM_BELOW)
    return Look(eye, (middle + lower * X_WC[:3, 1]).tolist(), up=up)


@functools.lru_cache(maxsize=8)
def looks_at(bin: Bin) -> tuple[Look, ...]:
    """The looks to choose from. The first is from above the bin's middle."""
    looks: list[Look] = []
    own_model = empty_cell(bin)
    xs = (0, -0.4 * bin.length, 0.4 * bin.length)
    ys = (0, -0.25 * bin.width, 0.25 * bin.width, -0.2)
    for x, y in itertools.product(xs, ys):
        middle = (x / 3, y if y > -0.2 else 0, 0.03)
        from_high_to_low = (look_from((x, y, z), middle) for z in _EYE_HEIGHTS)
        reachable = (look for look in from_high_to_low if tool_pose_for(own_model, look) is not None)
        looks += itertools.islice(reachable, 1)
    return tuple(looks)


def visible(eye: Array, points: Array, solid: Array, corner: Array, voxel: float) -> Array:
    """(N,) bool: the points that no solid voxel hides from a camera.

    Args:
        eye: (3,) metres: the camera's position, above the grid.
        points: (N, 3) metres, inside the grid.
        solid: (nx, ny, nz) bool. All outside it is empty.
        corner: (3,) metres: the lowest corner of voxel (0, 0, 0).
        voxel: metres, a voxel's edge.
    """
    to_eye = eye - points
    direction = to_eye / np.linalg.norm(to_eye, axis=1, keepdims=True)

    # March along each ray, a voxel at a time, until all have left by the top of the grid.
    top = corner[2] + solid.shape[2] * voxel
    longest = ((top - points[:, 2]) / direction[:, 2]).max(initial=0)
    along = np.arange(voxel, longest, voxel)
    places = points[:, None] + along[:, None] * direction[:, None]

    cells = np.floor((places - corner) / voxel).astype(int)
    nearest_cells = cells.clip(0, np.array(solid.shape) - 1)
    is_in_grid = (cells == nearest_cells).all(axis=2)
    i, j, k = np.moveaxis(nearest_cells, 2, 0)
    return ~(is_in_grid & solid[i, j, k]).any(axis=1)


def gains(bin_map: BinMap, frontier: Array, looks: Sequence[Look], visible: Visible) -> Array:
    """(L,): the share of the unseen points `frontier` (N, 3) that each look would show, by the rule `visible`."""
    points = np.random.default_rng(0).permutation(frontier)[:_SAMPLES]
    solid, corner = solid_of(bin_map)
    shares = np.zeros(len(looks))
    for number, look in enumerate(looks):
        in_view = points[_is_in_view(look, points)]
        if len(in_view):
            is_visible = visible(np.array(look.eye), in_view, solid, corner, bin_map.voxel)
            shares[number] = as_array(is_visible, "What visible returns", (len(in_view),)).sum() / len(points)
    return shares


def solid_of(bin_map: BinMap) -> tuple[Array, Array]:
    """A grid of all that is known to block a view, which is the occupied voxels and the walls; and its corner.

    Unseen space counts as clear here. Otherwise no view could promise anything.
    """
    bin, voxel = bin_map.bin, bin_map.voxel
    beside = math.ceil(bin.wall / voxel)
    above = max(0, math.ceil(bin.height / voxel) - bin_map.occupied.shape[2])
    solid = np.pad(bin_map.occupied, ((beside, beside), (beside, beside), (0, above)))
    corner = bin_map.corner - (beside * voxel, beside * voxel, 0)

    x, y, z = voxel_centres(corner, solid.shape)
    beyond_walls = np.maximum(np.abs(x) - bin.length / 2, np.abs(y) - bin.width / 2)
    solid |= (beyond_walls > 0) & (beyond_walls < bin.wall) & (z < bin.height)
    solid.setflags(write=False)
    return solid, corner


def _is_in_view(look: Look, points: Array) -> Array:
    """(N,) bool: in the picture, clear of the fingers, and not too near."""
    lens = devices.load("d415").depth_camera
    assert lens is not None and look.up is not None
    camera = lens.moved(geometry.look_at(look.eye, look.target, look.up))
    u, v = camera.project(points).T
    depth = (points - camera.position) @ camera.X_WC[:3, 2]
    return (u > 0) & (u < camera.width) & (v > 0) & (v < _ABOVE_FINGERS * camera.height) & (depth > _NEAREST)
