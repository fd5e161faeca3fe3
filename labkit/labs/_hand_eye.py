"""The hand-eye lab: choose how the hand turns, and compare how well the poses fit with how true the answer is."""

from __future__ import annotations

import dataclasses
import functools

import numpy as np
from scipy.spatial.transform import Rotation

from labkit import geometry, plots
from labkit._arguments import Array
from labkit.camera import Camera, capture
from labkit.errors import InputError
from labkit.labs._controls import Slider
from labkit.labs._lab import Lab
from labkit.labs._view import View
from labkit.scene import Scene

_DOWN = Rotation.from_euler("x", 180, degrees=True).as_matrix()
_X_BT = geometry.pose(_DOWN, (0.5, 0, 0.001))
_X_HC = geometry.pose(Rotation.from_rotvec((0.1, -0.2, 0.3)).as_matrix(), (0.06, -0.02, 0.05))
_TABLE = """<mujoco><worldbody><light directional="true" dir="0 0 -1"/>
    <geom type="plane" size="2 2 1" rgba="0.55 0.6 0.65 1"/></worldbody></mujoco>"""


def hand_eye_lab() -> Lab:
    """The hand-eye lab. Its result is a `HandEye`, or None where the motions cannot give one."""
    from labkit import calibration  # which loads OpenCV

    board = calibration.Board(5, 4, 0.025)
    corners_B = geometry.transform(_X_BT, board.points)
    # The test is a view from the side, which is unlike every view that the calibration had.
    tester = Camera.look_at((0.55, -0.28, 0.14), corners_B.mean(axis=0), fovy_deg=32, width=480)
    picture = capture(board.added_to(Scene.from_xml(_TABLE), _X_BT), tester, backend="rays").rgb
    X_BH_test = tester.X_WC @ geometry.invert(_X_HC)

    def calibrate(*, poses: float, spin_deg: float, tilt_deg: float, noise_mm: float, seed: float) -> View:
        rng = np.random.default_rng(round(seed))
        X_TC = np.array([_view(spin_deg, tilt_deg, rng) for _ in range(round(poses))])
        X_BH = _X_BT @ X_TC @ geometry.invert(_X_HC)
        seen = np.array([geometry.invert(_jolted(geometry.invert(X), noise_mm / 1000, rng)) for X in X_TC])
        cameras = [dataclasses.replace(Camera.from_fovy(40, _X_BT @ X), name="") for X in X_TC[:15]]
        views = functools.partial(plots.cloud, {"board": corners_B}, cameras=cameras, title="The first views")
        try:
            found = calibration.hand_eye(X_BH, seen, time_offset=0)
        except InputError as refusal:
            return View(image=picture, caption="no calibration", figure=views, note=str(refusal))

        believed = tester.moved(X_BH_test @ found.X_HC)
        expected = believed.project(geometry.transform(found.X_BT, board.points))
        error = geometry.invert(_X_HC) @ found.X_HC
        return View(
            image=plots.marked(picture, {"#ff3b30": expected}),
            caption="a new view: the rings are where the calibration expects the corners",
            figure=views,
            readout={
                "Scatter of the fit": f"{1000 * found.scatter:.1f} mm",
                "Stated uncertainty": f"{1000 * found.uncertainty:.1f} mm",
                "True error in position": f"{1000 * np.linalg.norm(error[:3, 3]):.1f} mm",
                "True error in rotation": f"{np.degrees(Rotation.from_matrix(error[:3, :3]).magnitude()):.2f}°",
            },
            result=found,
        )

    controls = {
        "poses": Slider("Poses", 4, 60, 15, step=1, group="Motion"),
        "spin_deg": Slider("Spin (°)", 0, 90, 60, step=5, group="Motion"),
        "tilt_deg": Slider("Tilt (°)", 0, 40, 30, step=1, group="Motion"),
        "noise_mm": Slider("Noise (mm)", 0.1, 3, 1, step=0.1, group="Camera"),
        "seed": Slider("Seed", 0, 20, 0, step=1, group="Camera"),
    }
    return Lab("Hand-eye lab", calibrate, controls)


def _view(spin_deg: float, tilt_deg: float, rng: np.random.Generator) -> Array:
    """`X_TC` of a camera that faces the target. It spins about the target's normal, and tilts away from it."""
    angles = rng.uniform(-1, 1, 3) * (spin_deg, tilt_deg, tilt_deg)
    R_TC = Rotation.from_euler("ZYX", angles, degrees=True).as_matrix()
    return geometry.pose(R_TC, R_TC @ rng.uniform((-0.05, -0.05, -0.5), (0.05, 0.05, -0.3)))


def _jolted(X_CT: Array, sigma: float, rng: np.random.Generator) -> Array:
    """A measured pose: off by `sigma` metres along each axis, and about each by 0.2° for each millimetre."""
    turn = Rotation.from_rotvec(rng.normal(0, 200 * sigma, 3), degrees=True).as_matrix()
    return X_CT @ geometry.pose(turn, rng.normal(0, sigma, 3))
