"""Reading the depth and colour images that a real camera saved."""

from __future__ import annotations

import math
import os
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from labkit._arguments import Array, as_number, image_size
from labkit._files import user_path
from labkit._notices import notice_mistake
from labkit.errors import FileError, InputError

Source = str | os.PathLike[str] | ArrayLike

_SCALES = "0.001 for RealSense and Kinect (millimetres), 1 / 5000 for TUM RGB-D"

#: Values that mean "no reading" when they are the largest in an image.
_TOP_MARKS = (
    65535,  # the top of 16 bits: the 7-Scenes data set, and librealsense issue 3508
    65536,  # libfreenect2 issue 473
    65535 / 1000,  # the first, after a program has turned millimetres into metres
    65535 / 5000,  # the same, from TUM RGB-D's units
)

#: A median depth outside these, in metres, is more likely to be a wrong unit than a scene.
_NEAREST_SCENE = 0.04
_FARTHEST_SCENE = 100.0

#: An image's largest depth may be an unknown mark if it is over this many metres, and this many times the next.
_FAR = 8.0
_FAR_RATIO = 3

_NUMPY_MARK = b"\x93NUM"
_EXR_MARK = b"\x76\x2f\x31\x01"


def read_depth(source: Source, depth_scale: float | None, whole_unit: float | None = None) -> Array:
    """(H, W) float32 metres, with NaN where the camera gave no reading.

    `whole_unit` is the scale that a format lays down for whole numbers. It serves if `depth_scale` is None.
    """
    name, raw = _read(source, "The depth image", colour=False)
    raw = _as_depth_image(raw, name)
    if depth_scale is None and raw.dtype.kind != "f":
        depth_scale = whole_unit
    scale = _metres_per_unit(depth_scale, raw, name)

    has_reading = _has_reading(raw)
    depth = raw.astype(float)
    depth[~has_reading] = np.nan
    depth *= scale
    metres = depth.astype(np.float32)

    readings = metres[has_reading]
    if len(readings):
        _notice_unknown_mark(readings, scale, name)
        _check_unit(readings, raw, depth_scale, name)
    return metres


def read_colour(source: Source, shape: tuple[int, ...]) -> Array:
    """(H, W, 3) uint8, for a depth image of this `shape`."""
    name, raw = _read(source, "The colour image", colour=True)
    if raw.ndim == 2:
        raw = np.dstack([raw, raw, raw])
    if raw.dtype != np.uint8 or raw.ndim != 3 or raw.shape[2] not in (3, 4):
        raise InputError(f"{name} must be uint8 of shape (H, W, 3), not {raw.dtype} of shape {raw.shape}.")
    if raw.shape[:2] != shape:
        raise InputError(
            f"{name} is {raw.shape[1]} x {raw.shape[0]}, but the depth is {shape[1]} x {shape[0]}. "
            "Align the two in the camera's software; resizing is not enough, since they have different lenses."
        )
    return raw[..., :3].copy()


def grey_picture(depth: Array) -> Array:
    """(H, W, 3) uint8 for a frame with no colour image: lighter is nearer, and black is missing."""
    known = np.isfinite(depth)
    grey = np.zeros(depth.shape, np.uint8)
    if known.any():
        near_and_far = np.percentile(depth[known], (1, 99))
        grey[known] = np.interp(depth[known], near_and_far, (255, 60))
    return np.dstack([grey, grey, grey])


def _as_depth_image(raw: Array, name: str) -> Array:
    """`raw` as (H, W) numbers that could be depths."""
    if raw.ndim == 3 and raw.shape[2] == 1:
        raw = raw[..., 0]
    if raw.dtype.itemsize == 1:
        raise InputError(
            f"{name} has 8 bits a channel, so it is a picture of the depth and not the depth itself. "
            "Save the camera's raw 16-bit image, with no colour map, as a PNG or with numpy.save."
        )
    if raw.ndim != 2 or raw.dtype.kind not in "uif":
        raise InputError(
            f"{name} must hold one number a pixel, (H, W), not {raw.dtype} of shape {raw.shape}."
        )
    image_size(raw.shape[1], raw.shape[0])
    if np.isfinite(raw[raw < 0]).any():  # minus infinity is ROS's mark for "too near"
        raise InputError(
            f"{name} has depths below zero. If 16-bit values were read as signed, use .view(numpy.uint16); "
            "if a negative number marks a missing pixel, set it to 0."
        )
    return raw


def _metres_per_unit(depth_scale: float | None, raw: Array, name: str) -> float:
    if depth_scale is None:
        if raw.dtype.kind != "f":
            raise InputError(
                f"{name} holds whole numbers, so give depth_scale, the metres in one unit: {_SCALES}."
            )
        return 1.0
    scale = as_number(depth_scale, "depth_scale", above=0)
    if scale > 1:
        raise InputError(
            f"depth_scale is the metres in one unit, and {scale:g} looks like the units in one metre. "
            f"Pass 1 / {scale:g}."
        )
    return scale


def _has_reading(raw: Array) -> Array:
    """(H, W) bool: False at 0, NaN, infinity, the largest number of the image's type, and `_TOP_MARKS`."""
    is_float = raw.dtype.kind == "f"
    top_of_type = np.finfo(raw.dtype).max if is_float else np.iinfo(raw.dtype).max
    top_of_type = min(top_of_type, np.finfo(np.float32).max)  # float64 images were mostly float32 once
    has_reading = (raw > 0) & (raw < top_of_type)

    # An image with still larger values has more than 16 bits, and in it 65535 is a depth like any other.
    largest = raw[has_reading].max(initial=0)
    # A mark may have passed through float32 on its way to float64, or been rounded to float16.
    rounding = max(1e-6, float(np.finfo(raw.dtype).eps) / 2) if is_float else 0
    if any(abs(float(largest) - mark) <= rounding * mark for mark in _TOP_MARKS):
        has_reading &= raw != largest
    return has_reading


def _notice_unknown_mark(readings: Array, scale: float, name: str) -> None:
    """Other sensors have other marks, such as 9999. Those could be true depths, so they are kept."""
    largest = readings.max()
    if largest < _FAR:
        return
    others = readings[readings < largest]
    if len(others) and largest > _FAR_RATIO * others.max():
        notice_mistake(
            "an unknown mark in a depth image",
            f"{name} jumps from {others.max():.3g} m to {largest:.4g} m, with no depth between. "
            f'If {largest / scale:.6g} is this sensor\'s mark for "no reading", set those pixels to 0.',
        )


def _check_unit(readings: Array, raw: Array, depth_scale: float | None, name: str) -> None:
    """Refuse an unlikely unit that was only assumed, and give a notice for one that was stated."""
    sample = readings[:: 1 + len(readings) // 5000]  # enough to tell a unit
    median = float(np.median(sample))
    if depth_scale is None and median > _FARTHEST_SCENE:
        raise InputError(
            f"{name} has a median of {median:.0f}, which is unlikely to be metres. "
            f"Give depth_scale: {_SCALES}, or 1 if they really are metres."
        )
    if depth_scale is None:
        return
    is_whole_metres = raw.dtype.kind != "f" and depth_scale == 1
    if median > _FARTHEST_SCENE or is_whole_metres:
        notice_mistake(
            "depth_scale is too large",
            f"{name} has a median depth of {median:.4g} m with depth_scale={float(depth_scale):g}. "
            f"If it is not in metres, give the metres in one unit: {_SCALES}.",
        )
    elif median < _NEAREST_SCENE and depth_scale < 1:
        notice_mistake(
            "depth_scale is too small",
            f"{name} has a median depth of only {1000 * median:.2g} mm with depth_scale={float(depth_scale):g}. "
            "If it is in metres already, leave depth_scale out.",
        )


def _read(source: Source, what: str, *, colour: bool) -> tuple[str, Array]:
    """What to call the image in a message, and its pixels."""
    if isinstance(source, str | os.PathLike):
        path = user_path(source)
        return str(path), _read_file(path, colour=colour)
    try:
        return what, np.asarray(source)
    except ValueError:
        raise InputError(f"{what} must be a file's path or an array whose rows have one length.") from None


def _read_file(path: Path, *, colour: bool) -> Array:
    try:
        with path.open("rb") as file:
            mark = file.read(4)
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        if mark == _EXR_MARK:
            return _read_exr(path)
        return _read_numpy(path) if mark == _NUMPY_MARK else _read_picture(path, colour=colour)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except Exception as error:  # Pillow, OpenEXR and numpy raise many kinds for a damaged file
        raise FileError(
            f"{path} is not a whole image or .npy file of numbers ({error}). Save or copy it again."
        ) from None


def _read_numpy(path: Path) -> Array:
    mapped = np.load(path, mmap_mode="r", allow_pickle=False)  # so that its size is known unread
    if math.prod(mapped.shape[2:]) > 4:
        raise InputError(f"its shape, {mapped.shape}, is not that of one image. Save each frame by itself.")
    if mapped.ndim >= 2:
        image_size(mapped.shape[1], mapped.shape[0])
    return np.array(mapped)


def _read_exr(path: Path) -> Array:
    """The depth in an OpenEXR file: its channel Z, its only channel, or the grey that R, G and B all hold."""
    import OpenEXR

    with path.open("rb") as file:
        first, last = OpenEXR.File(file, header_only=True).header()["dataWindow"]
    image_size(int(last[0]) - int(first[0]) + 1, int(last[1]) - int(first[1]) + 1)
    with path.open("rb") as file:
        image = OpenEXR.File(file, separate_channels=True)
    if not image.parts:  # its way of saying that the pixels could not be read
        raise ValueError("its pixels are cut short or damaged")

    channels = {name: channel.pixels for name, channel in image.channels().items()}
    named_depth = [pixels for name, pixels in channels.items() if name.split(".")[-1] == "Z"]
    filled = [pixels for name, pixels in channels.items() if name != "A" and pixels.any()]
    depth, *others = named_depth or filled or channels.values()
    if not all(np.array_equal(depth, other, equal_nan=True) for other in others):
        raise InputError(
            f"its channels {', '.join(channels)} differ, so it is not a depth image. Save the depth as channel Z."
        )
    return np.array(depth)


def _read_picture(path: Path, *, colour: bool) -> Array:
    from PIL import Image

    with warnings.catch_warnings(action="ignore"), Image.open(path) as image:
        image_size(*image.size)
        # Converting would clip a depth image that was passed as the colour, and hide the mistake.
        has_over_8_bits = image.mode in ("I", "F") or image.mode.startswith("I;")
        if colour and not has_over_8_bits:
            return np.array(image.convert("RGB"))
        return np.array(image)
