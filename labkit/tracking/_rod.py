"""The second experiment of lesson 17: a rod slips in the fingers, seen by a camera and felt by two touch pads."""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from labkit import geometry
from labkit._arguments import Array, as_count, as_within
from labkit.camera import Frame, capture
from labkit.noise import d435
from labkit.robot import Arm, pointing_down
from labkit.scene import Scene
from labkit.touch import add_gripper_pads, read_touch
from labkit.tracking._measurement import Measurement
from labkit.tracking._trial import FRAME_PERIOD, Trial, delays, depth_alone

_WIDTH = 96
#: Metres: the errors of the camera and of the pads, as measured on a rod at rest in the fingers.
_CAMERA_SIGMA = (0.0046, 0.0013)
_TOUCH_SIGMA = 0.0006
#: The pads feel how far down the fingers the rod is. It crosses them from edge to edge, so they cannot feel y.
_TOUCH_H = ((0, 1),)
_TOUCHES_A_FRAME = 4
_TOUCH_PERIOD = FRAME_PERIOD / _TOUCHES_A_FRAME
#: Each taxel's reading is off by this share, and it reports nothing under this many newtons.
_TAXEL_NOISE = 0.1
_LEAST_LOAD = 0.02

#: Newtons on each pad, and then the N/m of the fingers' servo.
_GRIP = 6.0
_LETTING_GO = -2.0
_SERVO_STIFFNESS = 4000


def record_rod(seed: int, *, latency: float = 0.1) -> Trial:
    """Carry the rod of the scene "held_rod", and let it slip three times.

    Positions are (y, z) in the tool's frame: along the rod, and down the fingers. The camera measures both, 30
    times a second. The pads measure z alone, 120 times a second and with no delay. Their H is for a
    state of those two numbers, such as `RandomWalk`'s.

    Args:
        seed: decides the grasp, the hand's tilt, the slips, the noise and the delays.
        latency: seconds from 0 to 0.5: the mean delay of a picture. Each is up to 30% shorter or longer.
    """
    rng = np.random.default_rng(as_count(seed, "seed", least=0))
    latency = as_within(latency, "latency", 0, 0.5)
    scene, arm = _holding_the_rod(rng)
    slip_starts = np.array([0.7, 1.4, 2.1]) + rng.uniform(-0.2, 0.2, 3)
    slip_ends = slip_starts + rng.uniform(0.035, 0.05, 3)
    sensor = d435()
    touch: list[Measurement] = []
    frames, camera, truth, hidden = [], [], [], []

    def sense() -> None:
        time = len(touch) * _TOUCH_PERIOD
        X_TW = geometry.invert(arm.pose)  # from the joints' angles, at the instant of the reading
        if len(touch) % _TOUCHES_A_FRAME == 0:
            clean = capture(scene, "side", width=_WIDTH, backend="rays")
            truth.append((X_TW @ scene.pose("rod"))[1:3, 3])
            hidden.append(not clean.mask(geom="rod").any())

            frames.append(depth_alone(sensor(clean, seed=int(rng.integers(2**62)))))
            arrival = time + delays(latency, 1, rng)[0]
            camera.append(Measurement(time, _seen(frames[-1], X_TW), sigma=_CAMERA_SIGMA, arrival=arrival))
        touch.append(Measurement(time, _felt(scene, X_TW, rng), sigma=_TOUCH_SIGMA, H=_TOUCH_H))

        is_loose = ((slip_starts <= time) & (time < slip_ends)).any()
        _squeeze(scene, _LETTING_GO if is_loose else _GRIP)

    sense()
    arm.watchers.append(sense)
    arm.move_to(geometry.pose(p_AB=(0, 0.08, 0.04)) @ arm.pose, speed=0.056)
    return Trial(
        times=np.array([each.time for each in camera]),
        frames=tuple(frames),
        camera=tuple(camera),
        touch=tuple(touch),
        truth=np.array(truth),
        hidden=np.array(hidden),
    )


def _holding_the_rod(rng: np.random.Generator) -> tuple[Scene, Arm]:
    """The rod is off centre, and the hand is tilted, so that a slip moves it along both axes."""
    scene = add_gripper_pads(Scene.load("held_rod"))
    scene.model.opt.timestep = _TOUCH_PERIOD / 8
    arm = Arm(scene, period=_TOUCH_PERIOD)
    tilt = Rotation.from_euler("x", rng.choice((-1, 1)) * rng.uniform(10, 25), degrees=True).as_matrix()
    arm.travel_to(pointing_down((0.5, -0.04, 0.28)) @ geometry.pose(tilt))
    arm.open(0.026)

    # Nothing falls while the fingers close.
    gravity = scene.model.opt.gravity.copy()
    scene.model.opt.gravity = 0
    rod = scene.data.joint("rod")
    rod.qpos[:3] = geometry.transform(arm.pose, (0, rng.uniform(-0.004, 0.004), rng.uniform(-0.011, -0.008)))
    rod.qpos[3:] = Rotation.from_matrix(arm.pose[:3, :3]).as_quat(scalar_first=True)
    arm.close()
    scene.model.opt.gravity = gravity
    _squeeze(scene, _GRIP)
    arm.wait(0.1)
    scene.data.time = 0
    return scene, arm


def _squeeze(scene: Scene, newtons: float) -> None:
    servo = scene.data.actuator("gripper")
    servo.ctrl = servo.length - newtons / _SERVO_STIFFNESS


def _seen(frame: Frame, X_TW: Array) -> Array:
    """(y, z) of the rod's centre, from the points that stick out on both sides of the fingers; or NaN."""
    x, y, z = geometry.transform(X_TW, frame.points()).T
    is_rod = (np.abs(x) < 0.02) & (np.abs(y) > 0.016) & (np.abs(y) < 0.09) & (np.abs(z) < 0.04)
    left, right = is_rod & (y < 0), is_rod & (y > 0)
    if min(left.sum(), right.sum()) < 3:
        return np.full(2, np.nan)
    # Each side's points run from the same distance to one end, so their mean moves half as far as the rod.
    return np.array([y[left].mean() + y[right].mean(), (z[left].mean() + z[right].mean()) / 2])


def _felt(scene: Scene, X_TW: Array, rng: np.random.Generator) -> float:
    """z of the centre of pressure of both pads, from noisy taxels; or NaN if nothing presses."""
    loads, places = [], []
    for name in ("left_touch", "right_touch"):
        touch = read_touch(scene, name, warn=False)
        load = touch["normal"] * rng.normal(1, _TAXEL_NOISE, touch["normal"].shape)
        is_loaded = load > _LEAST_LOAD
        loads.append(load[is_loaded])
        places.append(geometry.transform(X_TW @ touch.X_WS, touch.points[is_loaded])[:, 2])
    weights = np.concatenate(loads)
    return float(np.average(np.concatenate(places), weights=weights)) if len(weights) else np.nan
