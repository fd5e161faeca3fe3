"""The calibration lab: choose how the board is held, and compare the reported error with the true one."""

from __future__ import annotations

import functools

import numpy as np
from PIL import Image, ImageDraw

from labkit import geometry, plots
from labkit._arguments import Array
from labkit._pictures import coloured
from labkit.camera import Camera
from labkit.errors import InputError
from labkit.labs._controls import Choice, Slider
from labkit.labs._lab import Lab
from labkit.labs._view import View

_WIDTH = 640
_HEIGHT = 480
#: The true error is found in a picture that is smaller by this factor.
_SHRINK = 4
_LENSES = {
    "barrel": (530, (-0.28, 0.1, 0.001, -0.001, 0), False),
    "wide": (330, (0.9, 0.05, 0.001, -0.001, 0, 1.25, 0.25, 0), False),
    "fisheye": (270, (0.02, -0.005, 0, 0), True),
}


def calibration_lab() -> Lab:
    """The calibration lab. Its result is a `LensCalibration`, or None where the views cannot give one."""
    from labkit import calibration  # which loads OpenCV

    board = calibration.Board(9, 6, 0.025)

    @functools.lru_cache(maxsize=8)
    def exact_corners(lens: str, views: int, tilt_deg: float, reach: float, seed: int) -> Array:
        camera = _true_camera(lens)
        poses = board.poses_in_view(camera, views, tilt_deg=tilt_deg, reach=reach, seed=seed)
        return np.array([camera.project(geometry.transform(X_CT, board.points)) for X_CT in poses])

    def calibrate(
        *, lens: str, model: str, noise: float, views: float, tilt_deg: float, reach: float, seed: float
    ) -> View:
        exact = exact_corners(lens, round(views), tilt_deg, reach / 100, round(seed))
        corners = exact + np.random.default_rng(round(seed)).normal(0, noise, exact.shape)
        try:
            found = calibration.lens_from_corners(corners, board, width=_WIDTH, height=_HEIGHT, model=model)
        except InputError as error:
            blank = np.full((_HEIGHT // _SHRINK, _WIDTH // _SHRINK), np.nan)
            return View(image=_picture(blank, corners), caption="dots: the corners", note=str(error))

        truth = _true_camera(lens)
        small = (each.resized(_WIDTH // _SHRINK) for each in (truth, found.camera))
        wrong_by = _SHRINK * calibration.lens_difference(*small)
        is_right = (wrong_by < 1).sum() / np.isfinite(truth.resized(_WIDTH // _SHRINK).slopes()[0]).sum()
        worst = np.nanmax(wrong_by)
        return View(
            image=_picture(wrong_by, corners),
            caption="true error: yellow 0.1 px or less, teal 1 px, purple 10 px or more; dots: the corners",
            figure=lambda: plots.reprojection(found),
            readout={
                "RMS error": f"{found.rms:.2f} px",
                "On held-out views": f"{found.held_out_rms:.2f} px",
                f"fx (truly {truth.fx:g})": f"{found.camera.fx:.1f} ± {found.sigma['fx']:.1f} px",
                "Picture covered": f"{found.coverage:.0%}",
                "Truly within 1 px": f"{is_right:.0%} of the picture",
                "Worst true error": f"{worst:.1f} px" if worst < _WIDTH else f"over {_WIDTH} px",
            },
            result=found,
        )

    camera = "Camera"
    holding = "Holding the board"
    controls = {
        "lens": Choice("True lens", list(_LENSES), group=camera),
        "model": Choice(
            "Fitted model", ["radial-tangential", "pinhole", "rational", "fisheye"], group=camera
        ),
        "noise": Slider("Noise (px)", 0.05, 0.8, 0.15, step=0.05, group=camera),
        "views": Slider("Views", 3, 30, 12, step=1, group=holding),
        "tilt_deg": Slider("Tilt (°)", 0, 60, 40, step=2, group=holding),
        "reach": Slider("Reach (%)", 30, 100, 100, step=5, group=holding),
        "seed": Slider("Seed", 0, 20, 0, step=1, group=holding),
    }
    return Lab("Calibration lab", calibrate, controls)


def _true_camera(lens: str) -> Camera:
    f, distortion, fisheye = _LENSES[lens]
    return Camera(
        width=_WIDTH, height=_HEIGHT, fx=f, fy=f, cx=326, cy=236, distortion=distortion, fisheye=fisheye
    )


def _picture(wrong_by: Array, corners: Array) -> Array:
    colours = coloured(np.log10(wrong_by + 1e-9), 1, -1)
    canvas = Image.fromarray(colours).resize((_WIDTH, _HEIGHT), Image.Resampling.BILINEAR)
    pen = ImageDraw.Draw(canvas)
    for u, v in corners.reshape(-1, 2):
        pen.circle((u, v), 2.5, fill="white", outline="black")
    return np.asarray(canvas)
