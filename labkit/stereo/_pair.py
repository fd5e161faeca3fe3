"""Two pictures of one moment, with the cameras that took them."""

from __future__ import annotations

import os
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from labkit import geometry
from labkit._arguments import Array, as_array, as_instance
from labkit._grey import grey_image
from labkit.camera import Camera, Frame
from labkit.errors import InputError
from labkit.stereo._rectify import are_rectified, rectified_cameras, redrawn


@dataclass(frozen=True, eq=False, init=False)
class Pair:
    """A stereo pair. Its cameras may have any lenses, and its pictures are kept in grey.

    Args:
        left: the left camera's picture: a file, or an (H, W) or (H, W, 3) array.
        right: the right camera's.
        left_camera: the left camera, with its pose.
        right_camera: the right camera, with its pose in the same world. `calibration.stereo` finds both.
    """

    left: Array
    right: Array
    left_camera: Camera
    right_camera: Camera
    #: For each picture, (H, W) bool: the pixels that rectification had nothing to fill with.
    _blanks: tuple[Array, Array] | None = field(default=None)

    def __init__(
        self,
        left: str | os.PathLike[str] | ArrayLike,
        right: str | os.PathLike[str] | ArrayLike,
        left_camera: Camera,
        right_camera: Camera,
    ) -> None:
        for side, picture, camera in (("left", left, left_camera), ("right", right, right_camera)):
            if as_instance(camera, Camera).orthographic:
                raise InputError(f"The {side} camera is orthographic, so its picture has no disparity.")
            grey = grey_image(picture)
            if grey.shape != (camera.height, camera.width):
                raise InputError(
                    f"The {side} picture is {grey.shape[1]} x {grey.shape[0]}, and its camera {camera.width} x "
                    f"{camera.height}. If it is the same view at another size, use camera.resized()."
                )
            self.__dict__.update({side: grey, f"{side}_camera": camera})
        if self.baseline < 1e-6:
            raise InputError(
                "Both cameras are in the same place. A camera from a file is at the origin, so give the right one "
                "its pose with camera.moved(X_WC), or find it with calibration.stereo()."
            )

    @property
    def baseline(self) -> float:
        """Metres between the two cameras."""
        return float(np.linalg.norm(self.right_camera.position - self.left_camera.position))

    def rectified(self) -> Pair:
        """The pair as two parallel pinhole cameras would take it, so that a point is in the same row of both.

        The cameras stay where they are. A pair with one camera above the other is turned on its side.
        A pair that is rectified already is returned as it is.
        """
        if are_rectified(self.left_camera, self.right_camera):
            return self
        left_camera, right_camera = rectified_cameras(self.left_camera, self.right_camera)
        left, left_blanks = redrawn(self.left, self.left_camera, left_camera)
        right, right_blanks = redrawn(self.right, self.right_camera, right_camera)
        pair = Pair(left, right, left_camera, right_camera)
        pair.__dict__.update(_blanks=(left_blanks, right_blanks))
        return pair

    def frame(self, disparity: ArrayLike) -> Frame:
        """The left camera's depth frame, by z = f b / d. The pair must be rectified.

        Args:
            disparity: (H, W) pixels: for each pixel of the left picture, how far left of it the same point is
                in the right one. NaN means unknown, and so does a disparity that puts the point at infinity.
        """
        if not are_rectified(self.left_camera, self.right_camera):
            X_LR = geometry.invert(self.left_camera.X_WC) @ self.right_camera.X_WC
            advice = "Call rectified() first, and match its pictures."
            if X_LR[0, 3] < 0:
                advice = "Swap left and right."
            raise InputError(f"This pair is not rectified. {advice}")
        disparity = as_array(disparity, "disparity", self.left.shape, finite=False)
        # Some rectified pairs, such as Middlebury's, have principal points in different columns.
        parallax = disparity + self.right_camera.cx - self.left_camera.cx
        is_known = np.isfinite(parallax) & (parallax > 0)
        if self._blanks:
            left_blanks, right_blanks = self._blanks
            rows, columns = np.indices(disparity.shape)
            matches = (columns - np.where(is_known, disparity, 0)).clip(0, columns.max()).round().astype(int)
            is_known &= ~left_blanks & ~right_blanks[rows, matches]
        depth = self.left_camera.fx * self.baseline / np.where(is_known, parallax, np.nan)
        return Frame.from_arrays(self.left_camera, depth, rgb=np.dstack([self.left] * 3))

    def __repr__(self) -> str:
        height, width = self.left.shape
        state = "rectified" if are_rectified(self.left_camera, self.right_camera) else "not rectified"
        return f"Pair({width} x {height}, baseline {1000 * self.baseline:.1f} mm, {state})"
