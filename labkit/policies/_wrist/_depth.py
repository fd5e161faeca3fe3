"""Making a noisy depth picture fit to be fused: flying pixels go, and small holes are filled."""

from __future__ import annotations

import numpy as np

from labkit._arguments import Array
from labkit.camera import Frame

#: A pixel is believed if this many others, of the 24 about it,
_LEAST_SUPPORT = 4
#: are within this many metres of its depth.
_LIKE_DEPTH = 0.004


def without_flying_pixels(frame: Frame) -> Frame:
    """The frame with no depth where a pixel floats alone between two surfaces. Fused, it would be an obstacle."""
    depth = frame.depth
    height, width = depth.shape
    padded = np.pad(depth, 2, constant_values=np.nan)
    support = np.zeros(depth.shape, np.int8)
    with np.errstate(invalid="ignore"):  # the sky is at inf
        for row, column in np.ndindex(5, 5):
            neighbour = padded[row : row + height, column : column + width]
            support += np.abs(neighbour - depth) < _LIKE_DEPTH
    is_believed = support > _LEAST_SUPPORT  # each has counted itself too
    return Frame.from_arrays(frame.camera, np.where(is_believed, depth, np.nan))


def with_small_holes_filled(frame: Frame) -> Frame:
    """Each pixel with no depth gets the least of its neighbours', which claims the least free space."""
    from scipy import ndimage

    has_depth = np.isfinite(frame.depth)
    nearest: Array = ndimage.minimum_filter(np.where(has_depth, frame.depth, np.inf), size=3)
    filled = np.where(has_depth, frame.depth, nearest)
    return Frame.from_arrays(frame.camera, np.where(np.isfinite(filled), filled, np.nan))
