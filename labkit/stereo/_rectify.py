"""Rectification: turning two cameras, in software, until their rows are epipolar lines.

The new axes are those of Fusiello, Trucco and Verri, "A compact algorithm for rectification of stereo pairs" (2000).
"""

from __future__ import annotations

import dataclasses

import cv2
import numpy as np

from labkit import geometry
from labkit._arguments import Array
from labkit.camera import Camera
from labkit.errors import InputError

#: The sine of the greatest angle between a camera's axis and a direction that is square to the baseline.
_MOST_ALONG_BASELINE = np.sin(np.radians(50))
#: Rows count as aligned within about this many pixels.
_ALIGNED = 0.02


def are_rectified(left: Camera, right: Camera) -> bool:
    """Whether they are like pinhole cameras, with the right one straight along the left one's x axis."""
    X_LR = geometry.invert(left.X_WC) @ right.X_WC
    direction = X_LR[:3, 3] / np.linalg.norm(X_LR[:3, 3])
    optics = [(each.width, each.height, each.fx, each.fy, each.cy) for each in (left, right)]
    return (
        not (left.distortion or right.distortion)
        and np.allclose(optics[0], optics[1], rtol=0, atol=_ALIGNED)
        and np.allclose(X_LR[:3, :3], np.eye(3), rtol=0, atol=_ALIGNED / left.fx)
        and np.allclose(direction, (1, 0, 0), rtol=0, atol=_ALIGNED / left.fx)
    )


def rectified_cameras(left: Camera, right: Camera) -> tuple[Camera, Camera]:
    """Two like pinhole cameras at the same places, with x along the baseline."""
    baseline = right.position - left.position
    x_axis = baseline / np.linalg.norm(baseline)
    across, down, _ = x_axis @ left.X_WC[:3, :3]
    left_forward = left.X_WC[:3, 2]
    right_forward = right.X_WC[:3, 2]
    along_baseline = max(abs(left_forward @ x_axis), abs(right_forward @ x_axis))
    if along_baseline > _MOST_ALONG_BASELINE or left_forward @ right_forward < 0:
        raise InputError(
            "These cameras cannot be rectified: they must stand side by side, and face roughly the same way. "
            "Check that each X_WC is the pose of the optical frame in the world, and not its inverse."
        )
    if across < -abs(down):
        raise InputError(
            "The right camera is to the left of the left one. Swap them, or invert the pose between them: "
            "OpenCV's R and T, and Kalibr's T_cn_cnm1, are the left camera's pose in the right one's frame."
        )
    y_axis = np.cross(left_forward + right_forward, x_axis)
    y_axis /= np.linalg.norm(y_axis)
    R_WC = np.column_stack([x_axis, y_axis, np.cross(x_axis, y_axis)])

    # The middle of the new pictures shows what the middles of the old ones did, on average.
    middles = [each.rays([(each.width / 2, each.height / 2)])[1][0] @ R_WC for each in (left, right)]
    a, b = np.mean([middle[:2] / middle[2] for middle in middles], axis=0)
    f = (left.fx + left.fy) / 2
    width, height = (left.width, left.height) if across >= abs(down) else (left.height, left.width)
    new_left = Camera(
        width=width,
        height=height,
        fx=f,
        fy=f,
        cx=width / 2 - f * a,
        cy=height / 2 - f * b,
        X_WC=geometry.pose(R_WC, left.position),
        name=left.name,
    )
    new_right = dataclasses.replace(new_left, X_WC=geometry.pose(R_WC, right.position), name=right.name)
    return new_left, new_right


def redrawn(picture: Array, old: Camera, new: Camera) -> tuple[Array, Array]:
    """What a camera at the same place would see, and (H, W) bool: its pixels that the old one did not cover."""
    a, b = np.broadcast_arrays(*new.slopes())
    p_W = geometry.transform(new.X_WC, np.column_stack([a.ravel(), b.ravel(), np.ones(a.size)]))
    uv = old.project(p_W).reshape(new.height, new.width, 2)
    is_inside = (uv >= 0) & (uv <= (old.width, old.height))
    is_blank = ~(is_inside[..., 0] & is_inside[..., 1])
    # OpenCV's first pixel is at (0, 0).
    places = np.where(is_blank[..., None], 0, uv - 0.5).astype(np.float32)
    redrawn = cv2.remap(
        picture, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    redrawn[is_blank] = 0
    return redrawn, is_blank
