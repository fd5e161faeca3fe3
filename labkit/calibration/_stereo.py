"""Calibrating a stereo pair: where the right camera is, as seen from the left."""

from __future__ import annotations

import dataclasses
import re
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from labkit import geometry
from labkit._arguments import Array, as_instance
from labkit.calibration._lens_result import LensCalibration
from labkit.camera import Camera
from labkit.errors import InputError

_FEWEST_PAIRS = 3
#: A view is left out if its error is this many times the lenses' own, and over a pixel.
_OUTLIER = 8


@dataclass(frozen=True, eq=False, kw_only=True)
class StereoCalibration:
    """Two cameras that are fixed to each other.

    Attributes:
        left: the left camera, at the world's origin.
        right: the right camera, with its pose in the left one's optical frame.
        rms: pixels: how far the corners in each picture are from where the other picture predicts them.
        pairs: the names of the pairs of views that were used.
        left_out: the names of the pairs that disagree with the rest, as they do if the board moved between the two.
    """

    left: Camera
    right: Camera
    rms: float
    pairs: tuple[tuple[str, str], ...]
    left_out: tuple[tuple[str, str], ...]

    def __repr__(self) -> str:
        baseline = np.linalg.norm(self.right.position)
        turn = np.degrees(Rotation.from_matrix(self.right.X_WC[:3, :3].copy()).magnitude())
        return (
            f"StereoCalibration(baseline {1000 * baseline:.1f} mm, turned by {turn:.1f}°, "
            f"RMS {self.rms:.2f} px in {len(self.pairs)} pairs, {len(self.left_out)} left out)"
        )


def stereo(left: LensCalibration, right: LensCalibration) -> StereoCalibration:
    """Find the pose between two cameras, from their pictures of one board at the same moments.

    Views are paired by the last number in their names, as in left07.jpg and right07.jpg, or by their places in the
    lists if they were arrays. Use a board with an odd and an even side, or ChArUco, so that both agree on its origin.

    Args:
        left: the left camera's result from `lens`.
        right: the right camera's.
    """
    if as_instance(left, LensCalibration).board != as_instance(right, LensCalibration).board:
        raise InputError(f"Both cameras must see one board, not {left.board} and {right.board}.")
    lefts, rights = _paired(left, right)
    points_T = left.board.points
    cameras = [each.camera.moved(np.eye(4)) for each in (left, right)]
    in_left = np.array([geometry.transform(X_LT, points_T) for X_LT in left.X_CT[lefts]])
    in_right = np.array([geometry.transform(X_RT, points_T) for X_RT in right.X_CT[rights]])
    corners = np.stack([left.corners[lefts], right.corners[rights]], axis=1)

    def misses(X_LR: Array) -> Array:
        """(V, 2, N, 2) pixels: each camera's corners, against the board where the other camera puts it."""
        p_L = geometry.transform(X_LR, in_right.reshape(-1, 3))
        p_R = geometry.transform(geometry.invert(X_LR), in_left.reshape(-1, 3))
        in_pictures = [cameras[0].project(p_L), cameras[1].project(p_R)]
        predicted = np.stack([uv.reshape(len(lefts), -1, 2) for uv in in_pictures], axis=1)
        errors = np.nan_to_num(predicted - corners, nan=1e4)  # for a corner that the lens gives no place
        return np.where(np.isnan(corners), np.nan, errors)

    def view_rms(X_LR: Array) -> Array:
        return np.sqrt(np.nanmean(np.sum(misses(X_LR) ** 2, axis=3), axis=(1, 2)))

    # Each view gives the pose by itself. Start from the one that suits most of the others.
    guesses = left.X_CT[lefts] @ np.linalg.inv(right.X_CT[rights])
    X_LR = min(guesses[:: 1 + len(guesses) // 30], key=lambda guess: np.median(view_rms(guess)))
    limit = max(1.0, _OUTLIER * max(left.rms, right.rms))
    is_used = view_rms(X_LR) < 2 * limit
    for _ in range(2):
        if is_used.sum() < max(_FEWEST_PAIRS, len(lefts) / 2):
            raise InputError(
                f"Only {is_used.sum()} of {len(lefts)} pairs of views agree on where the right camera is. Both "
                "pictures of a pair must have the same number, and be taken at one moment, or of a board at rest."
            )
        arguments = (X_LR, is_used)
        fitted = least_squares(
            lambda step, start, rows: np.nan_to_num(misses(_nudged(start, step))[rows]).ravel(),
            np.zeros(6),
            args=arguments,
            x_scale=0.01,
        )
        X_LR = _nudged(X_LR, fitted.x)
        was_used = is_used
        is_used = view_rms(X_LR) < limit

    names = [(left.names[i], right.names[j]) for i, j in zip(lefts, rights, strict=True)]
    return StereoCalibration(
        left=dataclasses.replace(cameras[0], name="left"),
        right=dataclasses.replace(cameras[1], name="right", X_WC=X_LR),
        rms=float(np.sqrt(np.mean(view_rms(X_LR)[was_used] ** 2))),
        pairs=tuple(pair for pair, used in zip(names, was_used, strict=True) if used),
        left_out=tuple(pair for pair, used in zip(names, was_used, strict=True) if not used),
    )


def _nudged(X: Array, step: Array) -> Array:
    return X @ geometry.pose(Rotation.from_rotvec(step[3:]).as_matrix(), step[:3])


def _paired(left: LensCalibration, right: LensCalibration) -> tuple[list[int], list[int]]:
    """The indices of the views that both cameras have. Names that are alike on both sides need no number."""
    for key in (str, _last_number):
        lefts, rights = (
            {key(name): index for index, name in enumerate(each.names)} for each in (left, right)
        )
        shared = [each for each in lefts if each in rights]
        if len(shared) >= _FEWEST_PAIRS:
            return [lefts[each] for each in shared], [rights[each] for each in shared]
    raise InputError(
        f"Fewer than {_FEWEST_PAIRS} views have the same last number on both sides, as left07.jpg and right07.jpg "
        f"do. The first are {left.names[0]!r} and {right.names[0]!r}."
    )


def _last_number(name: str) -> str:
    numbers = re.findall(r"\d+", name)
    return numbers[-1].lstrip("0") if numbers else name
