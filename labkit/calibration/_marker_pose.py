"""The pose of a flat target from one picture: the perspective-n-point (PnP) problem."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from labkit import geometry
from labkit._arguments import Array, as_array, as_instance
from labkit._grey import grey_image
from labkit.calibration._board import Board
from labkit.calibration._lens import Picture
from labkit.calibration._marker import Marker
from labkit.camera import Camera
from labkit.errors import InputError, NotVisibleError

#: Two solutions that are nearer than this, in radians, are the same one.
_SAME_TILT = np.radians(2)
#: Four corners can fit a wrong pose almost exactly by luck, so no fit counts as better than this, in pixels.
_CORNER_NOISE = 0.15
_CLEARLY_WORSE = 3


@dataclass(frozen=True, eq=False, kw_only=True)
class MarkerPose:
    """Where a marker or a board is, as one picture shows it.

    Attributes:
        X_CT: (4, 4), the target's pose in the camera's optical frame. `hand_eye` takes its inverse.
        corners: (N, 2) pixels, in the order of the target's points; NaN for one that was not found.
        rms: pixels: the RMS distance from the corners to where that pose puts them.
        is_ambiguous: whether the target fits almost as well when tilted the other way, as a small or distant one
            does. Its position is then still good, but its rotation may be wrong by twice its tilt.
    """

    X_CT: Array
    corners: Array
    rms: float
    is_ambiguous: bool

    def __repr__(self) -> str:
        x, y, z = (1000 * self.X_CT[:3, 3]).round(1) + 0.0
        doubt = ", ambiguous tilt" if self.is_ambiguous else ""
        return f"MarkerPose(at ({x}, {y}, {z}) mm in the camera's frame, RMS {self.rms:.2f} px{doubt})"


def marker_pose(picture: Picture, target: Marker | Board, camera: Camera) -> MarkerPose:
    """Find the pose of a marker or a board in the frame of the camera that saw it.

    Both poses that a flat target allows come from Collins and Bartoli, "Infinitesimal plane-based pose estimation"
    (IJCV 2014). Each is refined to the least reprojection error, and the better one is kept.

    Args:
        picture: a file, an (H, W) or (H, W, 3) array, or the (N, 2) corners that `target.find` gave.
        target: a `Marker` or a `Board`.
        camera: the camera that took the picture, with its lens. Its own pose is not used.

    Raises:
        NotVisibleError: if too little of the target is found.
    """
    if not isinstance(target, Marker | Board):
        raise InputError(f"target must be a Marker or a Board, not {type(target).__name__}.")
    if as_instance(camera, Camera).orthographic:
        raise InputError("An orthographic camera's picture does not tell how far away a target is.")
    corners = _corners(picture, target, camera)

    # As slopes of rays, the corners are those of a pinhole camera with K = I, whatever the lens was.
    slopes = np.column_stack(camera.slopes(corners))
    is_found = np.isfinite(slopes).all(axis=1)
    points_T = target.points[is_found]
    slopes = slopes[is_found]
    poses = _candidates(points_T, slopes) if _spans_a_plane(points_T) and _spans_a_plane(slopes) else []

    at_origin = camera.moved(np.eye(4))
    fits = []
    for X_CT in poses:
        misses = at_origin.project(geometry.transform(X_CT, points_T)) - corners[is_found]
        if np.isfinite(misses).all():
            fits.append((float(np.sqrt(np.mean(np.sum(misses**2, axis=1)))), X_CT))
    if not fits:
        raise NotVisibleError(
            f"{is_found.sum()} of the {len(corners)} corners of {target} were found, and a pose takes four that "
            "are not in a line. Check its id or size, its dictionary, and that it is in view with its white border."
        )

    rms, X_CT = min(fits, key=lambda fit: fit[0])
    rivals = [rival for rival_rms, rival in fits if rival_rms < _CLEARLY_WORSE * max(rms, _CORNER_NOISE)]
    is_ambiguous = any(rival[:3, 2] @ X_CT[:3, 2] < np.cos(_SAME_TILT) for rival in rivals)
    return MarkerPose(X_CT=X_CT, corners=corners, rms=rms, is_ambiguous=is_ambiguous)


def _corners(picture: Any, target: Marker | Board, camera: Camera) -> Array:
    """(N, 2) pixels: those given, or those found in the picture."""
    try:
        corners = as_array(picture, "picture", (None, 2), finite=False)
    except InputError:
        grey = grey_image(picture)
    else:
        return as_array(corners, "The corners", (len(target.points), 2), finite=False)
    if grey.shape != (camera.height, camera.width):
        raise InputError(
            f"The picture is {grey.shape[1]} x {grey.shape[0]}, and the camera {camera.width} x {camera.height}. "
            "If it is the same view at another size, use camera.resized()."
        )
    return target.find(grey)


def _spans_a_plane(points: Array) -> bool:
    return len(points) >= 4 and bool(np.linalg.matrix_rank(points - points.mean(axis=0), rtol=1e-6) == 2)


def _candidates(points_T: Array, slopes: Array) -> list[Array]:
    """Each pose at which the reprojection error has a dip."""
    problem = (points_T, slopes, np.eye(3), np.zeros(5))
    until = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_MAX_ITER, 50, 1e-12)
    poses = []
    # IPPE breaks down on a view that is exactly square on, which SQPnP does not.
    for method in (cv2.SOLVEPNP_IPPE, cv2.SOLVEPNP_SQPNP):
        try:
            _, turns, shifts, _ = cv2.solvePnPGeneric(*problem, flags=method)
        except cv2.error:  # SQPnP refuses corners that are very close together
            continue
        for first_turn, first_shift in zip(turns, shifts, strict=True):
            turn, shift = cv2.solvePnPRefineLM(*problem, first_turn, first_shift, until)
            if np.isfinite(turn).all() and np.isfinite(shift).all():
                poses.append(geometry.pose(Rotation.from_rotvec(turn.ravel()).as_matrix(), shift.ravel()))
    return poses
