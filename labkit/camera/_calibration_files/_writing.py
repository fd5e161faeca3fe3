"""Writing a camera as ROS and OpenCV read one."""

from __future__ import annotations

import os
import re
from typing import TYPE_CHECKING, Any

import numpy as np
import yaml

from labkit._arguments import Array, as_choice
from labkit._files import user_path, write_whole
from labkit.errors import InputError

if TYPE_CHECKING:
    from labkit.camera._model import Camera

_ENDINGS = {"ros": (".yaml", ".yml"), "opencv": (".yaml", ".yml", ".xml", ".json")}


def write_calibration(camera: Camera, file: str | os.PathLike[str], format: str) -> None:
    format = as_choice(format, "format", _ENDINGS)
    path = user_path(file)
    if path.suffix.lower() not in _ENDINGS[format]:
        raise InputError(f"In the {format} format, {path.name} must end in {' or '.join(_ENDINGS[format])}.")
    coefficients = np.array([camera.distortion or (0.0,) * 5])
    text = (
        _ros(camera, coefficients) if format == "ros" else _opencv(camera, coefficients, path.suffix.lower())
    )
    write_whole(path, text)


def _ros(camera: Camera, coefficients: Array) -> str:
    def matrix(values: Array) -> dict[str, Any]:
        return {"rows": values.shape[0], "cols": values.shape[1], "data": values.ravel().tolist()}

    K = camera.to_opencv()
    fields = {
        "image_width": camera.width,
        "image_height": camera.height,
        "camera_name": re.sub(r"[^A-Za-z0-9_]", "_", camera.name),  # all that camera_info_manager allows
        "camera_matrix": matrix(K),
        "distortion_model": {4: "equidistant", 5: "plumb_bob", 8: "rational_polynomial"}[coefficients.size],
        "distortion_coefficients": matrix(coefficients),
        "rectification_matrix": matrix(np.eye(3)),
        "projection_matrix": matrix(K @ np.eye(3, 4)),  # the rectified picture keeps the same K
    }
    return yaml.safe_dump(fields, sort_keys=False, default_flow_style=None, width=400)


def _opencv(camera: Camera, coefficients: Array, ending: str) -> str:
    """With the keys of OpenCV's own calibration sample."""
    import cv2

    storage = cv2.FileStorage(ending, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    storage.write("image_width", camera.width)
    storage.write("image_height", camera.height)
    storage.write("fisheye_model", int(camera.fisheye))
    storage.write("camera_matrix", camera.to_opencv())
    storage.write("distortion_coefficients", coefficients.T)
    # OpenCV 4 and 5 both read this first line.
    return re.sub(r"\A%YAML.*", "%YAML:1.0", storage.releaseAndGetString())
