"""The experiment of lesson 17: a puck slides and bounces, while an arm comes between it and a depth camera."""

from __future__ import annotations

import dataclasses

import mujoco
import numpy as np

from labkit._arguments import Array, as_count, as_within
from labkit.camera import Frame, capture
from labkit.noise import Axial, Sensor, d435
from labkit.scene import Scene
from labkit.tracking._detect import detect
from labkit.tracking._measurement import Measurement
from labkit.tracking._trial import FRAME_PERIOD, Trial, delays, depth_alone

_WIDTH = 128
#: Inside the cushions, and from half the puck's height to well above it.
_BOX = ((0.257, -0.343, 0.016), (0.743, 0.343, 0.06))
#: Metres: the middle of the part of the puck that is inside the box.
_MIDDLE_HEIGHT = 0.023
_LEAST_PIXELS = 10
#: Metres: the detector's error along each axis, as measured on a puck in full view.
_SIGMA = 0.0027

#: Seconds: the puck runs free, the arm swings in, stays over it, swings out, and the puck runs free again.
_BEFORE = 0.8
_SWING = 0.8
_AFTER = 1.1
#: Radians of the shoulder at which the arm is clear of the camera's view of the table.
_PARKED = 1.1
_STEPS_A_FRAME = 32


def record_puck(seed: int, *, noise: float = 1.0, latency: float = 0.1, hidden_for: float = 1.0) -> Trial:
    """Launch the puck of the scene "rink", and film it from above. Positions are (x, y) in the world.

    Args:
        seed: decides the launch, the friction, the cushions' damping, the noise and the delays.
        noise: the depth's axial noise, as a multiple of a RealSense D435's, from 0 to 2.
        latency: seconds from 0 to 0.5: the mean delay of a picture. Each is up to 30% shorter or longer.
        hidden_for: seconds from 0 to 3 for which the arm stays over the puck. At 0 it keeps away.
    """
    rng = np.random.default_rng(as_count(seed, "seed", least=0))
    sensor = _sensor(as_within(noise, "noise", 0, 2))
    latency = as_within(latency, "latency", 0, 0.5)
    hidden_for = as_within(hidden_for, "hidden_for", 0, 3)

    scene = _launched(rng)
    parked = _PARKED * rng.choice((-1, 1))
    scene.set_joint("shoulder_pan", parked)
    first_picture_seed = int(rng.integers(2**62))
    times = FRAME_PERIOD * np.arange(round((_BEFORE + 2 * _SWING + hidden_for + _AFTER) / FRAME_PERIOD))
    arrivals = times + delays(latency, len(times), rng)

    frames, measurements, truth, hidden = [], [], [], []
    for index, time in enumerate(times):
        clean = capture(scene, "top", width=_WIDTH, backend="rays")
        truth.append(scene.data.joint("puck").qpos[:2].copy())
        hidden.append(not clean.mask(geom="puck").any())

        frame = depth_alone(sensor(clean, seed=first_picture_seed + index))
        found = _positions(frame)
        frames.append(frame)
        measurements.append(Measurement(time, found, sigma=_SIGMA, arrival=arrivals[index]))
        _run_one_frame(scene, parked, hidden_for)
    return Trial(
        times=times,
        frames=tuple(frames),
        camera=tuple(measurements),
        truth=np.array(truth),
        hidden=np.array(hidden),
    )


def _positions(frame: Frame) -> Array:
    """(K, 2): where the puck may be. A centroid is biased toward the camera (lesson 02), so only its ray is used."""
    centroids = detect(frame, _BOX, least_pixels=_LEAST_PIXELS)
    eye = frame.camera.position
    along = (_MIDDLE_HEIGHT - eye[2]) / (centroids[:, 2:] - eye[2])
    return (eye + along * (centroids - eye))[:, :2]


def _sensor(noise: float) -> Sensor:
    effects = [
        dataclasses.replace(each, quadratic=noise * each.quadratic) if isinstance(each, Axial) else each
        for each in d435().effects
    ]
    return Sensor(effects)


def _launched(rng: np.random.Generator) -> Scene:
    """The rink with its puck on the way. No two tables are alike, so no tracker knows the physics exactly."""
    scene = Scene.load("rink")
    scene.model.opt.timestep = FRAME_PERIOD / _STEPS_A_FRAME
    scene.model.geom("table").friction[0] *= rng.uniform(0.8, 1.2)
    damping = rng.uniform(0.75, 1.25)
    for cushion in ("near", "far", "left", "right"):
        scene.model.geom(cushion).solref[1] *= damping

    x, y = rng.uniform((0.3, -0.3), (0.7, 0.3))
    heading, speed = rng.uniform((0, 0.55), (2 * np.pi, 0.85))
    scene.place("puck", (x, y, 0.015))
    scene.data.joint("puck").qvel[:2] = speed * np.array([np.cos(heading), np.sin(heading)])
    return scene


def _run_one_frame(scene: Scene, parked: float, hidden_for: float) -> None:
    """Simulate until the next picture, steering the shoulder. The steering knows the truth; the tracker does not."""
    model, data = scene.model, scene.data
    puck, servo = data.joint("puck"), data.actuator("shoulder_pan")
    _, stiffness, damping = model.actuator("shoulder_pan").biasprm[:3]
    lag = damping / stiffness  # the servo is this many seconds behind its control, so aim that far ahead
    for _ in range(_STEPS_A_FRAME // 8):
        since_start = data.time + lag - _BEFORE
        until_end = 2 * _SWING + hidden_for - since_start
        progress = np.clip(min(since_start, until_end) / _SWING, 0, 1) if hidden_for else 0
        share = progress**2 * (3 - 2 * progress)
        covering = _covering_angle(data, puck.qpos[:3] + lag * puck.qvel[:3])
        servo.ctrl = (1 - share) * parked + share * covering
        mujoco.mj_step(model, data, nstep=8)


def _covering_angle(data: mujoco.MjData, puck_W: Array) -> float:
    """The shoulder's angle at which the level forearm crosses the camera's line of sight to the puck."""
    eye_W = data.camera("top").xpos
    forearm_height = data.body("forearm").xpos[2]
    along = (eye_W[2] - forearm_height) / (eye_W[2] - puck_W[2])
    x, y, _ = eye_W + along * (puck_W - eye_W)
    beside_axis = 0.016  # metres from the shoulder's axis to the forearm's
    return np.arctan2(y, x) - np.arcsin(beside_axis / np.hypot(x, y))
