"""Lesson 11's exercises. The truth comes from MuJoCo's own kinematics, and from delays that are simulated."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import mujoco
import numpy as np
from numpy import ndarray
from numpy.linalg import inv

import labkit as lk
from labkit.course import Case, Exercise
from labkit.geometry import transform


def marked_objects(rng: np.random.Generator) -> Iterator[Case]:
    """Sites at known places on an object, which MuJoCo's sensors report in another body's frame."""
    for _ in range(3):
        p_O = rng.uniform(-0.05, 0.05, (4, 3)).round(3)
        spec = mujoco.MjSpec()
        for name in ("camera", "object"):
            body = spec.worldbody.add_body(
                name=name, pos=rng.uniform(-1, 1, 3), quat=rng.normal(size=4)
            )
        for index, point in enumerate(p_O):
            body.add_site(name=f"mark{index}", pos=point)
            spec.add_sensor(
                type=mujoco.mjtSensor.mjSENS_FRAMEPOS,
                objtype=mujoco.mjtObj.mjOBJ_SITE,
                objname=f"mark{index}",
                reftype=mujoco.mjtObj.mjOBJ_XBODY,
                refname="camera",
            )
        scene = lk.Scene(spec.compile())
        mujoco.mj_forward(scene.model, scene.data)
        p_C = scene.data.sensordata.reshape(-1, 3).copy()
        yield Case({"p_C": p_C, "X_WC": scene.pose("camera"), "X_WO": scene.pose("object")}, p_O)


in_object_frame = Exercise("in_object_frame", marked_objects, tolerance=1e-6)


@in_object_frame.mistake(
    "These points are in the world. Go on into the object's frame, with X_WO's inverse."
)
def in_the_world(p_C: ndarray, X_WC: ndarray, X_WO: ndarray) -> ndarray:
    return transform(X_WC, p_C)


@in_object_frame.mistake("X_WO takes the object's points to the world. You need its inverse.")
def not_inverted(p_C: ndarray, X_WC: ndarray, X_WO: ndarray) -> ndarray:
    return transform(X_WO @ X_WC, p_C)


@in_object_frame.mistake(
    "The two poses are in the wrong order. X_WC acts first, so it goes on the right."
)
def swapped(p_C: ndarray, X_WC: ndarray, X_WO: ndarray) -> ndarray:
    return transform(X_WC @ inv(X_WO), p_C)


@in_object_frame.mistake(
    "You made X_CO, which goes from the object to the camera. Invert X_WO, not X_WC."
)
def backward(p_C: ndarray, X_WC: ndarray, X_WO: ndarray) -> ndarray:
    return transform(inv(X_WC) @ X_WO, p_C)


@in_object_frame.mistake("The points are rows, so the rotation must be transposed: `p @ R.T + t`.")
def untransposed(p_C: ndarray, X_WC: ndarray, X_WO: ndarray) -> ndarray:
    X_OC = inv(X_WO) @ X_WC
    return p_C @ X_OC[:3, :3] + X_OC[:3, 3]


@in_object_frame.mistake("A transpose inverts a rotation, but not a 4 x 4 pose. Use `np.linalg.inv`.")
def transposed_pose(p_C: ndarray, X_WC: ndarray, X_WO: ndarray) -> ndarray:
    X_OC = X_WO.T @ X_WC
    return p_C @ X_OC[:3, :3].T + X_OC[:3, 3]


@in_object_frame.mistake("The points are turned, but not shifted. Add the pose's last column.")
def unshifted(p_C: ndarray, X_WC: ndarray, X_WO: ndarray) -> ndarray:
    return p_C @ (inv(X_WO) @ X_WC)[:3, :3].T


def delayed_heights(rng: np.random.Generator) -> Iterator[Case]:
    """A camera that waits, and wobbles as it descends. The pictures give the height that it had some frames before."""
    most = int(rng.integers(4, 7))
    for lag in (rng.integers(1, most), -rng.integers(1, most), 0, most, -most, most + 1):
        time, phase = 0.1 * np.arange(-10, 40), rng.uniform(0, 2 * np.pi)
        moving = np.maximum([time, time - 0.1 * lag], 0)
        now, then = 0.9 - 0.15 * moving + 0.01 * np.sin(3 * moving + phase)
        inputs = {"reference": now, "stream": then + rng.normal(0, 0.002, 50), "most": most}
        yield Case(inputs, min(lag, most), f"a stream with a lag of {lag}")


find_lag = Exercise("find_lag", delayed_heights, tolerance=0.1)


def best(reference: ndarray, stream: ndarray, lags: range) -> int:
    def score(lag: int) -> float:
        k = np.arange(max(0, lag), len(stream) + min(0, lag))
        return np.mean((stream[k] - reference[k - lag]) ** 2)

    return min(lags, key=score)


@find_lag.mistake("The sign is reversed. A late stream shows now what the reference showed before.")
def reversed_sign(reference: ndarray, stream: ndarray, most: int) -> int:
    return -best(reference, stream, range(-most, most + 1))


@find_lag.mistake("You tried no negative lags. A stream can also be ahead of its reference.")
def never_early(reference: ndarray, stream: ndarray, most: int) -> int:
    return best(reference, stream, range(most + 1))


@find_lag.mistake("You never tried the lag `most` itself. `range` stops one short of its end.")
def one_short(reference: ndarray, stream: ndarray, most: int) -> int:
    return best(reference, stream, range(-most, most))


@find_lag.mistake(
    "That is the best score's place in your list, which starts at `-most`. Return the lag."
)
def an_index(reference: ndarray, stream: ndarray, most: int) -> int:
    return most + best(reference, stream, range(-most, most + 1))


@find_lag.mistake(
    "This matches comparing one end of the episode with the other, as `np.roll` and negative indices do. "
    "Use only the frames that the two share."
)
def wrapped(reference: ndarray, stream: ndarray, most: int) -> int:
    return min(range(-most, most + 1), key=lambda lag: np.mean((stream - np.roll(reference, lag)) ** 2))


def depth_pictures(rng: np.random.Generator) -> Iterator[Case]:
    """Depths made from known units, a little to either side of them, and four that cannot be stored.

    None is between 65,535 and 65,536 units, where rounding before and after the test would disagree.
    """
    for _ in range(3):
        stored = [65_535, *rng.integers(1000, 30_000, 3), rng.integers(40_000, 65_000), 1]
        depth = (stored + rng.uniform(0.1, 0.45, 6) * np.resize((-1, 1), 6)) * 0.0002
        depth = np.array([*depth, 65_537 * 0.0002, rng.uniform(14, 25), np.inf, np.nan])
        units = np.array([*stored, 0, 0, 0, 0])
        order = rng.permutation(10).reshape(2, 5)
        yield Case({"depth": depth[order].astype(np.float32)}, units[order])


tum_depth = Exercise("tum_depth", depth_pictures, tolerance=0.01, dtype="uint16")


def storable(units: ndarray) -> ndarray:
    return np.where(units <= 65535, units, 0)


def finite(depth: ndarray) -> ndarray:
    return np.where(np.isfinite(depth), depth, 0)


@tum_depth.mistake("These are millimetres, as a RealSense stores. TUM has 5,000 units in a metre.")
def millimetres(depth: ndarray) -> ndarray:
    return storable(np.round(1000 * depth))


@tum_depth.mistake("You cut off the fractions, which makes depths too small. Round before `astype`.")
def cut_off(depth: ndarray) -> ndarray:
    return storable(np.floor(5000 * depth))


@tum_depth.mistake("These are not whole numbers. Round them, and convert to uint16.")
def unrounded(depth: ndarray) -> ndarray:
    return storable(5000 * depth)


@tum_depth.mistake(
    "A depth beyond 13.1 m wrapped around, and became a near one. Make it 0 before converting."
)
def wrapped_around(depth: ndarray) -> ndarray:
    return np.round(5000 * finite(depth)) % 65536


for sky in (0, 65535):

    @tum_depth.mistake(
        "You clipped far depths to 65,535, which puts a false wall at 13.1 m. Make them 0."
    )
    def clipped(depth: ndarray, sky: int = sky) -> ndarray:
        return np.where(np.isinf(depth), sky, np.minimum(np.round(5000 * finite(depth)), 65535))


CUBE = """<mujoco><worldbody>
  <geom type="plane" size="2 2 1" pos="0 0 -0.1"/>
  <body name="cube" mocap="true"><geom name="cube" type="box" size=".02 .02 .02"/></body>
</worldbody></mujoco>"""
FRAMES = 12


def filmed(rng: np.random.Generator) -> dict[str, ndarray]:
    """A camera that waits, and then circles a cube that is being turned. In one frame it looks away."""
    scene = lk.Scene.from_xml(CUBE)
    spot, start = rng.uniform(0.3, 0.6, 3), rng.uniform(0, 2 * np.pi)
    progress = np.r_[
        np.zeros(7), 1:6
    ]  # still for over half of the frames, so that a median hides a fault
    frames, X_WO = [], []
    for k, along in enumerate(progress):
        scene.place("cube", spot + np.array([0.002 * along, 0, 0]), yaw=0.05 * along)
        angle = start + 0.1 * along
        eye = spot + np.array([0.15 * np.cos(angle), 0.15 * np.sin(angle), 0.2 - 0.025 * along])
        target = spot + np.array([0, 0.005 * along, 0.5 if k == 2 else 0])
        # So coarse that a slip of half a pixel always moves a point by over 3 mm.
        camera = lk.Camera.look_at(eye, target, fovy_deg=35, width=24)
        frames.append(lk.capture(scene, camera, backend="rays", shadows=False))
        X_WO.append(scene.pose("cube"))
    depth = np.array([frame.depth for frame in frames])
    return {
        "depth": depth + rng.uniform(-0.001, 0.001, depth.shape),
        "on_cube": np.array([frame.mask(geom="cube") for frame in frames]),
        "K": camera.K,
        "X_WC": np.array([frame.camera.X_WC for frame in frames]),
        "X_WO": np.array(X_WO),
    }


def recordings(rng: np.random.Generator) -> Iterator[Case]:
    for _ in range(2):
        sound = filmed(rng)
        before, stuck = np.r_[0, : FRAMES - 1], np.arange(FRAMES)
        last_pose = rng.integers(6, 9)
        stuck[last_pose : last_pose + 3] = last_pose
        changes = {
            "sound": {},
            "late": {name: sound[name][before] for name in ("depth", "on_cube")},
            "flipped": {"X_WC": sound["X_WC"] * (1, -1, -1, 1)},
            "units": {"depth": 1000 * sound["depth"]},
            "stale": {"X_WC": sound["X_WC"][stuck]},
        }
        for fault in rng.permutation(list(changes)).tolist():
            yield Case(sound | changes[fault], fault)


def named(result: str, case: Case) -> tuple[float, str]:
    if not isinstance(result, str):
        return 0, "Return one of the five words."
    return result == case.expected, f'You say "{result}" of a recording that is "{case.expected}".'


diagnose = Exercise("diagnose", recordings, score=named, points=3)


def gaps(depth: ndarray, on_cube: ndarray, K: ndarray, X_WC: ndarray, X_WO: ndarray) -> ndarray:
    """Each frame's worst distance from the cube's surface."""
    k, v, u = np.nonzero(on_cube)
    p_C = depth[k, v, u, None] * np.column_stack([u + 0.5, v + 0.5, np.ones(len(u))]) @ inv(K).T
    X_OC = (inv(X_WO) @ X_WC)[k]
    p_O = np.einsum("nij,nj->ni", X_OC[:, :3, :3], p_C) + X_OC[:, :3, 3]
    worst = np.zeros(len(depth))
    np.maximum.at(worst, k, np.abs(np.abs(p_O).max(axis=1) - 0.02))
    return worst


def by_repair(streams: tuple[ndarray, ...], fits: Callable[[ndarray], bool], late: bool = True) -> str:
    depth, on_cube, K, X_WC, X_WO = streams
    pictures, poses = (slice(1, None), slice(-1)) if late else (slice(-1), slice(1, None))
    repairs = {
        "sound": streams,
        "units": (depth / 1000, on_cube, K, X_WC, X_WO),
        "flipped": (depth, on_cube, K, X_WC * (1, -1, -1, 1), X_WO),
        "late": (depth[pictures], on_cube[pictures], K, X_WC[poses], X_WO[poses]),
    }
    return next((name for name, repaired in repairs.items() if fits(gaps(*repaired))), "stale")


@diagnose.mistake(
    "You miss both timing faults, which show only in the frames where something moves. Judge by the worst frame."
)
def typical_frame(*streams: ndarray) -> str:
    return by_repair(streams, lambda worst: np.median(worst) < 0.003)


@diagnose.mistake(
    'You call late pictures "stale", so your repair fails. The picture in row k + 1 belongs with the poses in row k.'
)
def later_still(*streams: ndarray) -> str:
    return by_repair(streams, lambda worst: worst.max() < 0.003, late=False)


@diagnose.mistake(
    'You call a flipped camera "stale", so your repair fails. Its axes are the columns of X_WC, not the rows.'
)
def rows_flipped(*streams: ndarray) -> str:
    verdict = by_repair(streams, lambda worst: worst.max() < 0.003)
    return "stale" if verdict == "flipped" else verdict


@diagnose.mistake(
    'You find no recording sound, so all are "stale". Does your test add 0.5 to u and v, and allow 0.003 m?'
)
def never_sound(*streams: ndarray) -> str:
    return "stale"
