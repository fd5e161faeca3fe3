"""Joining and thinning point clouds."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from labkit._arguments import Array, as_array, as_number
from labkit._masks import Names
from labkit.camera import Frame
from labkit.errors import InputError
from labkit.perception._inputs import notice_if_large_for


def fuse(frames: Iterable[Frame], *, geom: Names = None, body: Names = None, subtree: Names = None) -> Array:
    """Join the world points of several frames in one cloud: all of them, or those of the things named.

    Args:
        frames: pictures of one scene, from any cameras.
        geom: the geoms to keep, by a name, an id or a list of them.
        body: likewise, bodies whose own geoms are kept.
        subtree: likewise, bodies that are kept with everything that hangs from them.

    Returns:
        (N, 3) metres, in the world.
    """
    views = list(frames) if isinstance(frames, Iterable) else [None]
    keeps_everything = geom is None and body is None and subtree is None
    clouds = [np.empty((0, 3))]
    for frame in views:
        if not isinstance(frame, Frame):
            raise InputError("fuse takes a list of frames, as capture() returns them.")
        mask = None if keeps_everything else frame.mask(geom=geom, body=body, subtree=subtree)
        clouds.append(frame.points(mask))
    return np.concatenate(clouds)


def voxel_thin(points: ArrayLike, size: float) -> Array:
    """Replace the points in each cube of a grid by their mean.

    This is the voxel downsampling of Open3D's "Point cloud" tutorial.

    Args:
        points: (N, 3) metres.
        size: a cube's edge, in metres.

    Returns:
        (M, 3) metres: one point for each cube that holds any.
    """
    points = as_array(points, "points", (None, 3))
    size = as_number(size, "size", above=0)
    if not len(points):
        return points.copy()
    notice_if_large_for(points, "voxel_thin's size", size)

    # Sorting by cube puts the points of each one in an unbroken run.
    cubes = np.floor(points / size)
    order = np.lexsort((cubes[:, 2], cubes[:, 1], cubes[:, 0]))
    enters_new_cube = np.diff(cubes[order], axis=0).any(axis=1)
    run_starts = np.flatnonzero(np.append(True, enters_new_cube))

    sums = np.add.reduceat(points[order], run_starts)
    counts = np.diff(run_starts, append=len(points))
    return sums / counts[:, None]
