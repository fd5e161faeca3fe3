"""A picture of a board, as the 8-bit grey image that OpenCV's detectors take."""

from __future__ import annotations

import os
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image

from labkit._arguments import Array, image_size
from labkit._files import user_path
from labkit.errors import FileError, InputError


def grey_image(image: str | os.PathLike[str] | ArrayLike) -> Array:
    """(H, W) uint8, from a file or an array. Any other type of pixel, such as 16-bit infrared, is stretched."""
    try:
        pixels = _read(Path(image)) if isinstance(image, str | os.PathLike) else np.asarray(image)
    except ValueError as error:
        raise InputError(
            f"{image if isinstance(image, str | os.PathLike) else 'The picture'}: {error}"
        ) from None
    is_picture = pixels.ndim == 2 or (pixels.ndim == 3 and pixels.shape[2] in (1, 3, 4))
    if not is_picture or pixels.dtype.kind not in "uif":
        raise InputError(
            "A picture must be a file, or numbers of shape (H, W) or (H, W, 3) such as a frame's rgb, "
            f"not {pixels.dtype} of shape {pixels.shape}."
        )
    image_size(pixels.shape[1], pixels.shape[0])
    grey = pixels[..., :3].mean(axis=2, dtype=np.float32) if pixels.ndim == 3 else pixels
    if pixels.dtype != np.uint8:
        grey = np.nan_to_num(grey.astype(np.float32), posinf=0, neginf=0)
        grey = np.interp(grey, np.percentile(grey, (0.1, 99.9)), (0, 255))
    return np.ascontiguousarray(grey.round(), np.uint8)


def _read(path: Path) -> Array:
    """The pixels as the sensor took them: a phone's note on which way up it was held is not applied."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(user_path(path)) as image:
            image_size(*image.size)
            has_over_8_bits = image.mode.startswith(("I", "F"))
            return np.array(image if has_over_8_bits else image.convert("L"))
    except InputError:
        raise
    except Exception as error:  # Pillow raises many kinds for a damaged file
        reason = getattr(error, "strerror", None) or "it is not a whole PNG, JPEG, BMP, TIFF or PGM picture"
        raise FileError(f"Cannot read {path}: {reason}.") from None
