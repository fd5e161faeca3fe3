"""How far two calibrations of one camera are apart, in pixels."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from labkit._arguments import Array, as_instance
from labkit.camera import Camera
from labkit.errors import InputError

#: The rotation is fitted to this many pixels a side, in the middle half of the picture's width and height.
_SAMPLES = 15


def lens_difference(camera: Camera, other: Camera) -> Array:
    """For each pixel of one camera, how far away another camera puts the same ray.

    Coefficients that look unlike can describe the same lens, so compare this and not them. A shift of the principal
    point is nearly a turn of the camera, which any fitted pose takes up. So the second camera is first turned to agree
    in the middle of the picture. The cameras' poses are not used.

    Args:
        camera: one calibration, or the truth.
        other: another, for pictures of the same size.

    Returns:
        (H, W) pixels; NaN where either lens has no such ray.
    """
    as_instance(camera, Camera)
    as_instance(other, Camera)
    width, height = camera.width, camera.height
    if (other.width, other.height) != (width, height) or camera.orthographic or other.orthographic:
        raise InputError(
            f"Only perspective cameras of one size can be compared, not {camera!r} and {other!r}."
        )
    shares = np.linspace(0.25, 0.75, _SAMPLES)
    middle = np.dstack(np.meshgrid(shares * width, shares * height)).reshape(-1, 2)
    own_rays, other_rays = (_unit_rays(each, middle) for each in (camera, other))
    shared = np.isfinite(own_rays + other_rays).all(axis=1)
    if shared.sum() < 3:
        raise InputError("These cameras have no rays in common in the middle of the picture.")
    turn, _ = Rotation.align_vectors(other_rays[shared], own_rays[shared])

    uv = np.indices((height, width))[::-1].reshape(2, -1).T + 0.5
    landed = other.moved(np.eye(4)).project(_unit_rays(camera, uv) @ turn.as_matrix().T)
    return np.linalg.norm(landed - uv, axis=1).reshape(height, width)


def _unit_rays(camera: Camera, uv: Array) -> Array:
    rays = np.column_stack([*camera.slopes(uv), np.ones(len(uv))])
    return rays / np.linalg.norm(rays, axis=1, keepdims=True)
