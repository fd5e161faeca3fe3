"""What the faults need to know about the true surface. Noise earlier in a chain does not change it."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable
from typing import Literal, TypeVar

import numpy as np

from labkit._arguments import Array
from labkit._depth_normals import normals_in_camera
from labkit._mjmodel import geom_polish, mean_colours, shown_rgba
from labkit._rays import is_simulated, snapshot_of
from labkit.camera import Frame

T = TypeVar("T")

#: A step between neighbours is an edge only if it is over this share of the depth.
_JUMP = 0.01

#: It must also be this many times the step beside it, or it is just a steep slope.
_SHARPNESS = 3


def _once_a_picture(function: Callable[[Frame], T]) -> Callable[[Frame], T]:
    """`function` of the frame as it was taken, worked out once however many effects ask."""
    known: weakref.WeakKeyDictionary[Frame, T] = weakref.WeakKeyDictionary()

    @functools.wraps(function)
    def cached(frame: Frame) -> T:
        taken = frame.as_taken()
        if taken not in known:
            known[taken] = function(taken)
        return known[taken]

    return cached


@_once_a_picture
def incidence(frame: Frame) -> Array:
    """(H, W) radians between each pixel's ray and the surface's normal; 0 where there is no depth."""
    a, b = frame.camera.slopes()
    a = a.astype(np.float32)
    b = b.astype(np.float32)
    # The normals come scaled so that each one's dot product with its pixel's ray, (a, b, 1), is -1 / depth.
    x, y, z = normals_in_camera(frame.camera, frame.depth)
    normal_length_squared = x * x + y * y + z * z
    ray_length_squared = 1 + a**2 + b**2
    cosine = 1 / (frame.depth * np.sqrt(normal_length_squared * ray_length_squared))
    cosine[~np.isfinite(frame.depth)] = 1
    return np.arccos(np.minimum(cosine, 1))


@_once_a_picture
def edge_pixels(frame: Frame) -> tuple[Array, Array]:
    """The flat index of each pixel beside a jump in depth, and of its neighbour across the jump."""
    # On a plane 1 / z changes by the same amount from each pixel to the next, however steeply it is seen.
    inverse_depth = np.nan_to_num(1 / frame.depth)
    width = frame.camera.width

    rows, columns = _jumps_along_rows(inverse_depth)
    left = rows * width + columns
    right = left + 1

    columns, rows = _jumps_along_rows(inverse_depth.T)
    above = rows * width + columns
    below = above + width

    # A pixel at a corner is beside two jumps, and keeps the first.
    pixels = np.concatenate([left, right, above, below])
    neighbours = np.concatenate([right, left, below, above])
    pixels, first = np.unique(pixels, return_index=True)
    return pixels, neighbours[first]


def _jumps_along_rows(inverse_depth: Array) -> tuple[Array, Array]:
    """The row and the column of each pixel that has a jump between it and the next in its row."""
    steps = np.abs(np.diff(inverse_depth, axis=1))
    is_large = steps > _JUMP * inverse_depth[:, 1:]
    # This is np.nonzero(is_large), but faster, as it reads even a transposed picture in its stored order.
    order: Literal["C", "F"] = "F" if np.isfortran(is_large) else "C"
    rows, columns = np.unravel_index(np.flatnonzero(is_large.ravel(order)), steps.shape, order)

    last = steps.shape[1] - 1
    step_before = np.where(columns > 0, steps[rows, columns - 1], np.inf)
    step_after = np.where(columns < last, steps[rows, np.minimum(columns + 1, last)], np.inf)
    is_sharp = steps[rows, columns] > _SHARPNESS * np.minimum(step_before, step_after)
    return rows[is_sharp], columns[is_sharp]


@_once_a_picture
def finishes(frame: Frame) -> tuple[Array, Array]:
    """Each geom's brightness and gloss, from 0 to 1. Both are empty for a real frame."""
    if not is_simulated(frame):
        return np.empty(0), np.empty(0)
    with snapshot_of(frame, "A finish").restored() as model:
        material = model.geom_matid
        colours = mean_colours(model, model.geom_rgba, material)
        brightness = colours.max(axis=1, initial=0)

        alpha = shown_rgba(model, model.geom_rgba, material)[:, 3]
        gloss = np.maximum(geom_polish(model), 1 - alpha)
        return brightness, gloss
