"""What a lens's calibration found, and a report on how far to trust it."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import cv2
import numpy as np

from labkit._arguments import Array
from labkit.calibration._board import Board
from labkit.calibration._lens_models import COEFFICIENTS
from labkit.camera import Camera

#: Coverage is measured on a grid with this many cells a side.
_CELLS = 192
_THIRDS = (
    ("top left", "top", "top right"),
    ("left", "middle", "right"),
    ("bottom left", "bottom", "bottom right"),
)


@dataclass(frozen=True, eq=False, kw_only=True)
class LensCalibration:
    """A calibrated camera, and its errors in the V views that were used. Printing it gives the report.

    Attributes:
        camera: the camera, at the world's origin. `camera.save` writes it to a file.
        model: the model of lens that was asked for.
        board: the board, which has N corners.
        names: each view's file name, or "view 3" for an array.
        corners: (V, N, 2) pixels: where each corner was found, or NaN.
        errors: (V, N, 2) pixels: that, less where `camera` projects the corner.
        X_CT: (V, 4, 4): the board's pose in the optical frame, in each view.
        held_out_rms: pixels: the RMS error of views under a lens that was fitted without them, over five folds.
        sigma: the standard deviation of each number that was fitted, by its name, such as "fx" or "k1". It takes
            the errors to be independent, so a bent board or a wrong model makes it too small.
        left_out: the reason for each picture that was not used, by its name.
    """

    _HOW_TO_MAKE = "Make one with calibration.lens(pictures, board)."

    camera: Camera
    model: str
    board: Board
    names: tuple[str, ...]
    corners: Array
    errors: Array
    X_CT: Array
    held_out_rms: float
    sigma: dict[str, float]
    left_out: dict[str, str]

    @property
    def rms(self) -> float:
        """Pixels: the root of the mean squared distance between found and projected corners, as OpenCV gives it."""
        return float(np.sqrt(np.nanmean((self.errors**2).sum(axis=2))))

    @property
    def view_rms(self) -> Array:
        """(V,) pixels: the same for each view."""
        return np.sqrt(np.nanmean((self.errors**2).sum(axis=2), axis=1))

    @property
    def coverage(self) -> float:
        """From 0 to 1: the share of the picture that lay among the board's corners in at least one view."""
        return float(self._covered[self._has_ray].mean())

    def _advice(self) -> list[str]:
        """What is doubtful about this calibration, and what to do about it. It is empty for a good one."""
        advice = []
        held = [name for name in COEFFICIENTS[self.model] if name not in self.sigma]
        if held:
            advice.append(
                f"The full model folds over where no board was seen, so these were held at 0: {', '.join(held)}."
            )
        bare = np.array(_THIRDS)[self._thirds() < 0.4].tolist()
        if bare:
            advice.append(
                f"The lens is a guess where no board was seen. Add pictures at the {', '.join(bare)}."
            )
        if len(self.names) < 10:
            advice.append(f"There are only {len(self.names)} views. Take 10 to 20.")
        if self.sigma["fx"] > 0.01 * self.camera.fx:
            advice.append(
                "The focal length is uncertain by over 1%. Hold the board nearer, and tilt it more."
            )
        if self.held_out_rms > max(1.5 * self.rms, 0.01):
            advice.append("Views that were held out fit much worse. Add views, or use a simpler model.")
        if self.rms > max(0.5, max(self.camera.width, self.camera.height) / 2000):
            advice.append(
                "The error is large. Check that the board is flat and sharp, that all pictures are from one "
                "camera at one focus and zoom, and that the model suits the lens."
            )
        return advice

    def __repr__(self) -> str:
        camera = self.camera
        K = camera.to_opencv()
        values = {"fx": K[0, 0], "fy": K[1, 1], "cx": K[0, 2], "cy": K[1, 2]}
        coefficients = dict(zip(COEFFICIENTS[self.model], camera.distortion, strict=False))
        worst = int(self.view_rms.argmax())
        lines = [
            f"A {self.model} lens for {camera.width} x {camera.height} px, "
            f"from {len(self.names)} of {len(self.names) + len(self.left_out)} pictures.",
            f"RMS error: {self.rms:.3f} px, and {self.held_out_rms:.3f} px on views that were held out.",
            f"Worst view: {self.names[worst]}, at {self.view_rms[worst]:.2f} px.",
            "With one standard deviation, and the first pixel's centre at (0, 0) as in OpenCV:",
            *(f"  {name} {value:9.1f} ± {self.sigma[name]:.1f}" for name, value in values.items()),
            *(
                f"  {name} {k:9.4f} ± {self.sigma[name]:.4f}"
                for name, k in coefficients.items()
                if name in self.sigma
            ),
            f"The board covered {self.coverage:.0%} of the picture. In each ninth of it:",
            *("".join(f"{share:6.0%}" for share in row) for row in self._thirds()),
            *(f"Left out {name}: {reason}" for name, reason in self.left_out.items()),
            *self._advice(),
        ]
        return "\n".join(lines)

    def _thirds(self) -> Array:
        """(3, 3): the coverage of each ninth of the picture. One that has no rays lacks nothing."""
        blocks = (3, _CELLS // 3, 3, _CELLS // 3)
        bare = (self._has_ray & ~self._covered).reshape(blocks).sum(axis=(1, 3))
        return 1 - bare / np.maximum(self._has_ray.reshape(blocks).sum(axis=(1, 3)), 1)

    @functools.cached_property
    def _covered(self) -> Array:
        covered = np.zeros((_CELLS, _CELLS), np.uint8)
        for uv in self.corners:
            cells = uv[np.isfinite(uv[:, 0])] / (self.camera.width, self.camera.height) * _CELLS
            cv2.fillConvexPoly(covered, cv2.convexHull(cells.astype(np.int32)), (1,))
        return covered.astype(bool)

    @functools.cached_property
    def _has_ray(self) -> Array:
        """A fisheye's black corners cannot be covered, and do not count."""
        cells = np.indices((_CELLS, _CELLS))[::-1].reshape(2, -1).T + 0.5
        a, _ = self.camera.slopes(cells / _CELLS * (self.camera.width, self.camera.height))
        return np.isfinite(a).reshape(_CELLS, _CELLS)
