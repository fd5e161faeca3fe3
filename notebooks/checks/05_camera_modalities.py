"""Lesson 05's exercises. The truth is the simulator's own poses, normals, flow and detections."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy import ndarray
from scipy import ndimage

import labkit as lk
from labkit import airsim
from labkit.course import Case, Exercise
from labkit.geometry import transform


def flights(rng: np.random.Generator) -> Iterator[Case]:
    client = airsim.Client(lk.Scene.load("park"))
    for sign in (1, -1, 1, -1):  # each of the seven numbers takes both signs
        position = sign * rng.uniform((1, 1, -9), (9, 9, -1)).round(1)
        xyzw = sign * rng.permutation([0.2, 0.4, 0.6, 0.8]) * rng.uniform(0.9, 1.1, 4)
        orientation = airsim.Quaternionr(*xyzw / np.linalg.norm(xyzw))
        client.simSetVehiclePose(airsim.Pose(airsim.Vector3r(*position), orientation))
        drone = client.scene.data.body("drone")
        # q and -q are one rotation. Show the one whose w the student was given.
        quaternion = drone.xquat * np.sign(drone.xquat[0] * xyzw[3])
        yield Case(
            {"position": position, "orientation": orientation.to_numpy_array()},
            [*drone.xpos, *quaternion],
        )


def either_sign(pose: ndarray) -> ndarray:
    """q and -q are one rotation."""
    return np.concatenate([pose[:3], np.copysign(1, pose[3]) * pose[3:]])


def same_pose(result: ndarray, case: Case) -> tuple[float, str]:
    """All or nothing. The expected quaternion is quoted with the sign that is nearer to the student's."""
    if np.shape(result) != (7,):
        return 0, "Return seven numbers: three of position, and then four of the quaternion."
    expected = np.array(case.expected)
    expected[3:] *= np.copysign(1, expected[3:] @ result[3:])
    is_right = np.allclose(result, expected, rtol=0, atol=1e-6)
    return is_right, f"Expected {expected.round(4).tolist()}, and got {result.round(4).tolist()}."


from_ned = Exercise("from_ned", flights, score=same_pose, canonical=either_sign)

for signs, order, turned, message in (
    (
        (1, 1, -1),
        (3, 0, 1, 2),
        (1, 1, 1, -1),
        "You negated z alone, which mirrors the world. East is −y.",
    ),
    (
        (1, 1, -1),
        (3, 0, 1, 2),
        (1, 1, -1, -1),
        "The quaternion is right, but east is −y in the position too.",
    ),
    (
        (1, -1, -1),
        (0, 1, 2, 3),
        (1, -1, -1, 1),
        "The signs are right, but w is still last. MuJoCo puts it first.",
    ),
    (
        (1, -1, -1),
        (3, 0, 1, 2),
        (1, 1, 1, 1),
        "The order is right, but the axis is still NED. Negate its y and z.",
    ),
    (
        (1, -1, -1),
        (0, 1, 2, 3),
        (1, 1, 1, 1),
        "The quaternion is unchanged. Negate its y and z, and put w first.",
    ),
    (
        (1, -1, -1),
        (3, 0, 1, 2),
        (1, -1, -1, -1),
        "You negated x too. It keeps its sign, as in the position.",
    ),
):

    @from_ned.mistake(message)
    def miswired(
        position: ndarray, orientation: ndarray, how: tuple = (signs, order, turned)
    ) -> ndarray:
        return np.concatenate([position * how[0], orientation[list(how[1])] * how[2]])


def slopes(rng: np.random.Generator) -> Iterator[Case]:
    """Ramps of known slopes, photographed from above. 3.5 degrees is where a normal's length matters most."""
    for _ in range(2):
        degrees = np.array([0, rng.uniform(3, 4), *rng.uniform((10, 40, 65), (30, 60, 80))])
        headings = np.radians([0, 45, 135, 225, 315]) + rng.uniform(-0.3, 0.3, 5)
        colours = []
        for slope, heading in zip(np.radians(degrees), headings, strict=True):
            axis = (
                f"{np.sin(slope) * np.cos(heading)} {np.sin(slope) * np.sin(heading)} {np.cos(slope)}"
            )
            ramp = lk.Scene.from_xml(
                f'<mujoco><worldbody><geom type="plane" size="1 1 1" zaxis="{axis}"/></worldbody></mujoco>'
            )
            frame = lk.capture(ramp, lk.Camera.look_at((0, 0, 1), (0, 0, 0), width=1), backend="rays")
            colours.append(lk.modalities.encode_normals(frame.normals)[0, 0])
        yield Case({"colours": np.array(colours)}, degrees)


slope_deg = Exercise("slope_deg", slopes, tolerance=0.45)


def from_vertical(n: ndarray, axis: int = 2) -> ndarray:
    return np.degrees(np.arccos(n[:, axis] / np.linalg.norm(n, axis=1)))


@slope_deg.mistake(
    "You scaled the colours to 0..1. A normal's components run from −1 to 1: double, and subtract 1."
)
def not_shifted(colours: ndarray) -> ndarray:
    return from_vertical(colours / 255)


def from_z_alone(n: ndarray) -> ndarray:
    return np.degrees(np.arccos(n[:, 2]))


def from_clipped_z(n: ndarray) -> ndarray:
    return from_z_alone(n.clip(-1, 1))


for decode, angle in (
    *itertools.product([lambda c: 2 * c / 255 - 1], (from_vertical, from_z_alone, from_clipped_z)),
    (lambda c: (2 * c - 255) / 255, from_vertical),
    (lambda c: (c - 128) / 127, from_vertical),
    (lambda c: (c - 127) / 128, from_vertical),
):

    @slope_deg.mistake(
        "Your arithmetic overflowed. The colours are uint8, so doubling them or subtracting a whole "
        "number wraps around at 0 and 256. Make them floats first."
    )
    def wrapped(colours: ndarray, decode: object = decode, angle: object = angle) -> ndarray:
        return angle(decode(colours))


@slope_deg.mistake(
    "Gentle slopes come out as 0, because rounding changed each normal's length. Scale it to length 1."
)
def not_unit(colours: ndarray) -> ndarray:
    return np.degrees(np.arccos(colours[:, 2] / 127.5 - 1))


@slope_deg.mistake("These are radians. Convert with `np.degrees`.")
def radians(colours: ndarray) -> ndarray:
    return np.radians(from_vertical(colours / 127.5 - 1))


@slope_deg.mistake(
    "This is the normal's angle above the horizon, so level ground gets 90°. Use the arc cosine."
)
def from_the_horizon(colours: ndarray) -> ndarray:
    return 90 - from_vertical(colours / 127.5 - 1)


@slope_deg.mistake("You took z as pointing down. Poses are NED, but these normals have z up.")
def z_down(colours: ndarray) -> ndarray:
    return 180 - from_vertical(colours / 127.5 - 1)


def motions(rng: np.random.Generator) -> Iterator[Case]:
    """The car drives and turns, and so does the camera."""
    scene = lk.Scene.load("park")
    for _ in range(3):
        frames, poses = [], []
        start, heading = rng.uniform((20, -25, 0), (30, -20, 0)), rng.uniform(0.5, 1)
        for step in (0, 1):
            scene.place(
                "car",
                start + step * rng.uniform((0.3, 0.3, 0), (0.8, 0.8, 0)),
                yaw=heading + 0.3 * step,
            )
            eye, aim = start + rng.uniform(-0.7, 0.7, (2, 3)) + [(-7, 0, 4), (0, 0, 0)]
            frames.append(lk.capture(scene, lk.Camera.look_at(eye, aim, width=80), backend="rays"))
            poses.append(scene.pose("car"))
        car = frames[0].mask(body="car")
        some = rng.choice(car.sum(), 4, replace=False)
        inputs = {"p_W": frames[0].points(car)[some], "X_WO": poses[0], "X_WO_later": poses[1]}
        inputs |= {"camera": frames[0].camera, "camera_later": frames[1].camera}
        yield Case(inputs, lk.modalities.optical_flow(*frames).uv[car][some])


object_flow = Exercise("object_flow", motions, tolerance=0.01)
inv = np.linalg.inv

for motion, message in (
    (lambda X, Y: np.eye(4), "This is the camera's flow alone. Move the points with the object first."),
    (
        lambda X, Y: inv(X) @ Y,
        "The poses are in the wrong order. The rightmost acts first, and neighbouring letters must match.",
    ),
    (lambda X, Y: X @ inv(Y), "You moved the object backward in time. Invert the *earlier* pose."),
    (
        lambda X, Y: Y,
        "`p_W` is in the world already. Take it into the object's frame before applying the later pose.",
    ),
    (
        lambda X, Y: lk.geometry.pose(None, (Y - X)[:3, 3]),
        "You shifted the points by the object's change of position, but it turns as well.",
    ),
):

    @object_flow.mistake(message)
    def moved_wrongly(*arguments: ndarray, motion: object = motion) -> ndarray:
        p_W, X_WO, X_WO_later, camera, camera_later = arguments
        return camera_later.project(transform(motion(X_WO, X_WO_later), p_W)) - camera.project(p_W)


for flow, message in (
    (
        lambda p, q, c, d: c.project(q) - c.project(p),
        "This is the object's flow alone. Use `camera_later` for the later points.",
    ),
    (
        lambda p, q, c, d: c.project(p) - d.project(q),
        "The sign is reversed. Flow is later minus earlier.",
    ),
    (lambda p, q, c, d: d.project(q), "These are the later pixels. Subtract the earlier ones."),
):

    @object_flow.mistake(message)
    def projected_wrongly(*arguments: ndarray, flow: object = flow) -> ndarray:
        p_W, X_WO, X_WO_later, camera, camera_later = arguments
        return flow(p_W, transform(X_WO_later @ inv(X_WO), p_W), camera, camera_later)


def sightings(rng: np.random.Generator) -> Iterator[Case]:
    scene = lk.Scene.load("park")
    for name in ("chair_0", "chair_3", "cart"):
        target = scene.pose(name)[:3, 3]
        eye = target + rng.uniform((-2, -2, 3), (2, 2, 4))
        frame = lk.capture(
            scene, lk.Camera.look_at(eye, target + rng.uniform(-0.3, 0.3, 3), width=96), backend="rays"
        )
        yield Case({"mask": frame.mask(body=name)}, lk.modalities.detect(frame, name)[0].box2d)

    # Something in front cuts the object in two, and neither piece reaches all four sides of the box.
    left, top, right, bottom = rng.integers((0, 1, 14, 9), (3, 4, 17, 12)).tolist()
    mask = np.zeros((12, 16), bool)
    mask[top + 2 : bottom, left : left + 3] = True
    mask[top : bottom - 2, right - 3 : right] = True
    yield Case({"mask": mask}, (left, top, right, bottom), "an object that shows in two pieces")


tight_box = Exercise("tight_box", sightings)


def ends(mask: ndarray) -> ndarray:
    """The first and last column and row that are set, as (left, top, right, bottom)."""
    pixels = np.argwhere(mask)[:, ::-1]
    return np.concatenate([pixels.min(axis=0), pixels.max(axis=0)])


@tight_box.mistake(
    "Your box cuts off the last row and column. A slice stops before its end, so add 1 to both."
)
def one_short(mask: ndarray) -> ndarray:
    return ends(mask)


for extra in (0, 1):

    @tight_box.mistake(
        "Rows and columns are swapped. `np.nonzero` gives v first, but left and right are values of u."
    )
    def swapped(mask: ndarray, extra: int = extra) -> ndarray:
        return ends(mask.T) + np.array([0, 0, extra, extra])


@tight_box.mistake("The last two numbers are a width and a height. Give the right and bottom edges.")
def sizes(mask: ndarray) -> ndarray:
    left, top, right, bottom = ends(mask)
    return np.array([left, top, right - left + 1, bottom - top + 1])


@dataclass(frozen=True, eq=False)
class FlowCase(Case):
    """It names the groups of pixels that are judged. They leave out outlines, where methods may differ."""

    groups: dict[str, ndarray] | None = None


def instant(rng: np.random.Generator, scene: lk.Scene, eye: ndarray, aim: ndarray) -> tuple:
    X_WC = lk.geometry.look_at(eye, aim, up=(0, rng.uniform(-0.1, 0.1), 1))
    camera = lk.Camera(width=128, height=96, fx=80, fy=90, cx=68, cy=45, X_WC=X_WC)
    frame = lk.capture(scene, camera, backend="rays")
    parts = zip(scene.data.geom_xmat.reshape(-1, 3, 3), scene.data.geom_xpos, strict=True)
    X_WG = np.array([lk.geometry.pose(R_WG, t_WG) for R_WG, t_WG in parts])
    return frame, {"depth": frame.depth, "geom": frame.object_id, "X_WC": X_WC, "X_WG": X_WG}


def passing_crates(rng: np.random.Generator) -> Iterator[Case]:
    """A crate slides and turns in front of a wall, while the camera moves toward them or away."""
    scene = lk.Scene.from_xml("""<mujoco><worldbody>
        <geom type="box" size="4 9 0.1" pos="1 0 -0.1"/>
        <geom type="box" size="0.1 3.5 1.9" pos="5 0 1.9"/>
        <body name="crate" mocap="true"><geom type="box" size="0.4 0.5 0.9"/></body>
    </worldbody></mujoco>""")
    for side, forward in ((1, 0.6), (-1, 0.6), (1, -0.4)):
        eye, aim = rng.uniform(-0.1, 0.1, (2, 3)) + np.array([(-2, 0, 2), (2, 0, 1.2)])
        yaw = rng.uniform(0.2, 0.5)
        scene.place("crate", (1.5, -0.3 * side, 0.9), yaw=yaw)
        before, first = instant(rng, scene, eye, aim)
        scene.place("crate", (1.3, 0.3 * side, 0.9), yaw=yaw + 0.3 * side)
        eye += (forward, 0.2 * side, 0)
        aim += (0, -0.3 * side, 0)
        after, second = instant(rng, scene, eye, aim)

        flow = lk.modalities.optical_flow(before, after)
        sky = np.isinf(before.depth)
        unmatched = sky | flow.hidden | flow.outside
        crate = before.mask(body="crate")
        groups = {
            "that show still things should have their true flow, within 0.1 px": ~unmatched & ~crate,
            "that show the moving crate should have their true flow, within 0.1 px": ~unmatched & crate,
            "whose points become hidden should be NaN": flow.hidden & ~sky & ~crate,
            "whose points leave the picture should be NaN": flow.outside & ~sky,
            "of the sky should be NaN": sky,
        }
        settled = ~in_doubt(before, after, flow)
        groups = {name: pixels & (settled | flow.outside | sky) for name, pixels in groups.items()}
        inputs = {"K": before.camera.K, "first": first, "second": second}
        yield FlowCase(inputs, np.where(unmatched[..., None], np.nan, flow.uv), groups=groups)


def in_doubt(before: lk.Frame, after: lk.Frame, flow: lk.modalities.Flow) -> ndarray:
    """(H, W) bool: a depth test could go either way, since the point lands by an edge or is barely hidden."""
    v, u = np.indices(before.depth.shape) + 0.5
    row = np.floor(v + flow.uv[..., 1]).astype(int).clip(0, after.camera.height - 1)
    column = np.floor(u + flow.uv[..., 0]).astype(int).clip(0, after.camera.width - 1)
    nearest = ndimage.minimum_filter(after.depth, 3)[row, column]
    farthest = ndimage.maximum_filter(after.depth, 3)[row, column]
    z_if_still = np.full(before.depth.shape, np.inf)
    z_if_still[np.isfinite(before.depth)] = transform(inv(after.camera.X_WC), before.points())[:, 2]
    return np.where(flow.hidden, farthest > 0.8 * z_if_still, nearest < 0.92 * farthest)


def agreement(result: ndarray, case: FlowCase) -> tuple[float, str]:
    """Each group of pixels counts alike, however small. One that is 99% right is right."""
    if np.shape(result) != case.expected.shape:
        return 0, f"Return an array of shape {case.expected.shape}, with (du, dv) for each pixel."
    right = np.isclose(result, case.expected, rtol=0, atol=0.1, equal_nan=True).all(axis=2)
    shares = {name: right[pixels].mean() for name, pixels in case.groups.items() if pixels.any()}
    worst = min(shares, key=shares.get)
    marks = np.minimum(np.array(list(shares.values())) / 0.99, 1)
    # A product of the two halves, or a picture of nothing but NaN would earn most of the marks.
    score = marks[:2].mean() * (1 + marks[2:].mean()) / 2
    measured = f"The pixels {worst}, and {shares[worst]:.0%} of yours do so."
    wrong = case.groups[worst] & ~right
    return score, measured + likely_cause(result[wrong], case.expected[wrong])


def likely_cause(flow: ndarray, expected: ndarray) -> str:
    """A question that fits the wrong pixels, (N, 2); "" if none does."""
    if np.isnan(expected).all():
        return ""
    if np.isnan(flow).mean() > 0.5:
        return " Most of the rest are NaN. Does your depth test use the later z, with a margin?"
    if np.isclose(flow, expected, rtol=0, atol=0.75).mean() > 0.9:
        return " Most of the rest are close. Do you start from each pixel's centre, (u + 0.5, v + 0.5)?"
    return ""


dense_flow = Exercise("dense_flow", passing_crates, score=agreement, points=3, tolerance=0.1)


def untested_flow(K: ndarray, first: dict, second: dict) -> ndarray:
    """Every point's flow, whether or not the second picture shows it."""
    height, width = first["depth"].shape
    size = {
        "width": width,
        "height": height,
        "fx": K[0, 0],
        "fy": K[1, 1],
        "cx": K[0, 2],
        "cy": K[1, 2],
    }
    camera, camera_later = (lk.Camera(**size, X_WC=each["X_WC"]) for each in (first, second))
    flow = np.full((height, width, 2), np.nan)
    for geom, motion in enumerate(second["X_WG"] @ inv(first["X_WG"])):
        pixels = first["geom"] == geom
        uv = np.argwhere(pixels)[:, ::-1] + 0.5
        p_W = camera.back_project(uv, first["depth"][pixels])
        flow[pixels] = camera_later.project(transform(motion, p_W)) - uv
    return flow


@dense_flow.mistake(
    "The flow is right, but points that leave the picture or become hidden still have one. Give them NaN."
)
def all_matched(K: ndarray, first: dict, second: dict) -> ndarray:
    return untested_flow(K, first, second)


@dense_flow.mistake(
    "The flow is right, but points that become hidden still have one. "
    "Compare each point's later z with the second picture's depth, where it lands."
)
def never_hidden(K: ndarray, first: dict, second: dict) -> ndarray:
    flow = untested_flow(K, first, second)
    v, u = np.indices(flow.shape[:2]) + 0.5
    landing = np.dstack([u, v]) + flow
    inside = ((landing >= 0) & (landing < flow.shape[1::-1])).all(axis=2)
    return np.where(inside[..., None], flow, np.nan)
