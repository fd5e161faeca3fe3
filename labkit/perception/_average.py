"""One steadier picture from several of a still scene."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from labkit._arguments import Array, as_instance
from labkit.camera import Frame
from labkit.errors import InputError

#: A reading is left out if it is further from the pixel's median than both of these.
_SHARE_OF_DEPTH = 0.01
_MEDIAN_DEVIATIONS = 6


def average(frames: Iterable[Frame]) -> Frame:
    """Average each pixel's depth over several frames of one still camera.

    At an outline a plain mean would land between the two surfaces, so readings far from the pixel's median are
    left out: over 1% of it, and over 6 median deviations. Leys and others (2013), "Detecting outliers", argue
    for the median deviation: outliers inflate a standard deviation, and so hide themselves.

    Args:
        frames: one or more pictures of a still scene, all with the same camera.

    Returns:
        The first frame with the new depth. A pixel with a depth in under half of the frames has none.
    """
    views = _of_one_camera(frames)
    depths = np.stack([view.depth for view in views], axis=-1)  # (H, W, frames)
    is_reading = np.isfinite(depths)
    readings = is_reading.sum(axis=-1)

    with np.errstate(invalid="ignore"):  # a pixel with no reading at all gives NaN
        median = _lower_median(depths, readings)
        deviation = np.abs(depths - median)
        median_deviation = _lower_median(deviation, readings)
        tolerance = np.maximum(_SHARE_OF_DEPTH * median, _MEDIAN_DEVIATIONS * median_deviation)
        is_kept = is_reading & (deviation <= tolerance)
        total = np.where(is_kept, depths, 0).sum(axis=-1)
        mean = total / is_kept.sum(axis=-1)

    is_sky = np.isinf(depths).all(axis=-1)
    no_depth = np.where(is_sky, np.inf, np.nan)
    has_enough = 2 * readings >= len(views)
    return views[0].altered(depth=np.where(has_enough, mean, no_depth))


def _lower_median(values: Array, finite_count: Array) -> Array:
    """(H, W, 1): each pixel's middle finite value. Of two it takes the lower, so it is always a real reading."""
    in_order = np.sort(values)  # inf and NaN go last
    middle = np.maximum(finite_count - 1, 0) // 2
    return np.take_along_axis(in_order, middle[..., None], axis=-1)


def _of_one_camera(frames: Iterable[Frame]) -> list[Frame]:
    views = [as_instance(frame, Frame) for frame in frames] if isinstance(frames, Iterable) else []
    if not views:
        raise InputError("average takes a list of one or more frames.")
    first = views[0]
    for index, view in enumerate(views):
        same_size = view.depth.shape == first.depth.shape
        same_K = same_size and np.allclose(view.camera.K, first.camera.K)
        same_lens = view.camera.distortion == first.camera.distortion
        same_model = view.camera.fisheye == first.camera.fisheye
        same_pose = np.allclose(view.camera.X_WC, first.camera.X_WC)
        if not (same_K and same_lens and same_model and same_pose):
            raise InputError(
                f"Frame {index} has another camera than frame 0, so their pixels do not correspond. "
                "To join different views, use fuse()."
            )
    return views
