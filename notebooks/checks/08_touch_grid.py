"""Lesson 08's exercises. The truth is the plugin's own image, where the loads are, and whether they move."""

from __future__ import annotations

import functools
from collections.abc import Iterator

import mujoco
import numpy as np
from numpy import ndarray
from scipy import ndimage
from scipy.spatial.distance import pdist

import labkit as lk
from labkit.course import Case, Exercise

BEHIND = 0.04


def balls_on_a_plate(
    spots: ndarray, masses: ndarray, size: tuple[int, int], fov_deg: ndarray
) -> lk.Scene:
    """Balls at `spots` (N, 2) in the site's frame, whose y is the world's -y. They pass through each other."""
    balls = "".join(
        f'<body pos="{x} {-y} .005"><freejoint/><geom size=".005" mass="{mass}" conaffinity="0"/></body>'
        for (x, y), mass in zip(spots, masses, strict=True)
    )
    plate = '<geom type="box" size=".1 .1 .005" pos="0 0 -.005" solref=".005 1"/>'
    site = f'<site name="eye" pos="0 0 {-BEHIND}" xyaxes="1 0 0 0 -1 0"/>'
    scene = lk.Scene.from_xml(
        f'<mujoco><worldbody><body mocap="true">{plate}{site}</body>{balls}</worldbody></mujoco>'
    )
    scene = lk.touch.add_grid(scene, "eye", size=size, fov_deg=tuple(fov_deg), channels=1)
    scene.step(0.1)
    return scene


def contacts(rng: np.random.Generator) -> Iterator[Case]:
    for nx, ny in ((7, 5), (4, 9), (8, 8)):
        fov_deg = rng.integers((40, 28), (50, 38))
        scene = balls_on_a_plate(
            rng.uniform(-0.045, 0.045, (30, 2)), rng.uniform(0.05, 0.3, 30), (nx, ny), fov_deg
        )
        wrenches = np.zeros((scene.data.ncon, 6))
        for index, wrench in enumerate(wrenches):
            mujoco.mj_contactForce(scene.model, scene.data, index, wrench)
        p_S = (scene.data.contact.pos + np.array([0, 0, BEHIND])) * (1, -1, -1)
        inputs = {
            "p_S": p_S,
            "force": wrenches[:, 0],
            "nx": nx,
            "ny": ny,
            "fov_deg": tuple(fov_deg.tolist()),
        }
        yield Case(inputs, scene.data.sensordata.reshape(ny, nx).copy())


touch_image = Exercise("touch_image", contacts)


def binned(
    p_S: ndarray, force: ndarray, nx: int, ny: int, fov: ndarray, *, flat: bool = False
) -> ndarray:
    x, y, z = p_S.T
    edges = (fov[1] * np.linspace(-1, 1, ny + 1), fov[0] * np.linspace(-1, 1, nx + 1))
    elevation = np.arctan2(y, -z if flat else np.hypot(x, z))
    return np.histogram2d(elevation, np.arctan2(x, -z), edges, weights=force)[0]


@touch_image.mistake("You halved the field of view. The plugin's `fov` is already a half-angle.")
def halved(p_S: ndarray, force: ndarray, nx: int, ny: int, fov_deg: tuple) -> ndarray:
    return binned(p_S, force, nx, ny, np.radians(fov_deg) / 2)


@touch_image.mistake(
    "Your edges are in degrees and your angles in radians, so everything lands in the middle."
)
def in_degrees(p_S: ndarray, force: ndarray, nx: int, ny: int, fov_deg: tuple) -> ndarray:
    return binned(p_S, force, nx, ny, np.array(fov_deg))


@touch_image.mistake(
    "Your elevation is atan2(y, −z), as in a camera. On a sphere it is atan2(y, hypot(x, z))."
)
def like_a_camera(p_S: ndarray, force: ndarray, nx: int, ny: int, fov_deg: tuple) -> ndarray:
    return binned(p_S, force, nx, ny, np.radians(fov_deg), flat=True)


@touch_image.mistake(
    "Your image is empty, as if the site looked along +z. The azimuth is atan2(x, −z)."
)
def looking_away(p_S: ndarray, force: ndarray, nx: int, ny: int, fov_deg: tuple) -> ndarray:
    return np.zeros((ny, nx))


@touch_image.mistake("You have one bin too few each way. `nx` columns need `nx + 1` edges.")
def one_edge_short(p_S: ndarray, force: ndarray, nx: int, ny: int, fov_deg: tuple) -> ndarray:
    return binned(p_S, force, nx - 1, ny - 1, np.radians(fov_deg))


@touch_image.mistake(
    "The two half-angles have changed places. `fov_deg[0]` is across, and goes with the columns."
)
def fov_swapped(p_S: ndarray, force: ndarray, nx: int, ny: int, fov_deg: tuple) -> ndarray:
    return binned(p_S, force, nx, ny, np.radians(fov_deg[::-1]))


def unequal_loads(rng: np.random.Generator) -> Iterator[Case]:
    for signs in ((1, 1), (-1, 1), (1, -1)):
        spots = np.array([rng.uniform(0.025, 0.035, 2), *rng.uniform(-0.015, 0.005, (2, 2))]) * signs
        masses = np.array([rng.uniform(0.5, 0.8), *rng.uniform(0.05, 0.1, 2)])
        touch = lk.read_touch(balls_on_a_plate(spots, masses, (200, 160), np.array([50, 45])), "touch")
        across, up = touch.grid.azimuth_edges, touch.grid.elevation_edges
        middles = {"azimuth": (across[:-1] + across[1:]) / 2, "elevation": (up[:-1] + up[1:]) / 2}
        yield Case({"normal": touch["normal"], **middles, "d": BEHIND}, masses @ spots / masses.sum())


center_of_pressure = Exercise("center_of_pressure", unequal_loads, tolerance=0.0005)


def mean_of(weights: ndarray, x: ndarray, y: ndarray) -> ndarray:
    return np.array([np.sum(weights * x), np.sum(weights * y)]) / weights.sum()


def on_the_pad(azimuth: ndarray, elevation: ndarray, d: float) -> tuple[ndarray, ndarray]:
    return d * np.tan(azimuth), d / np.cos(azimuth) * np.tan(elevation)[:, None]


@center_of_pressure.mistake(
    "You took `d` times the angle. That holds for small angles only; use the tangent."
)
def small_angles(normal: ndarray, azimuth: ndarray, elevation: ndarray, d: float) -> ndarray:
    return mean_of(normal, d * azimuth, d * elevation[:, None])


@center_of_pressure.mistake(
    "x is close enough, but y is too small. Elevation is measured against hypot(x, d), not d."
)
def rows_are_straight(normal: ndarray, azimuth: ndarray, elevation: ndarray, d: float) -> ndarray:
    return mean_of(normal, d * np.tan(azimuth), d * np.tan(elevation)[:, None])


@center_of_pressure.mistake("Every lit taxel counts equally in your mean. Weight each by its force.")
def unweighted(normal: ndarray, azimuth: ndarray, elevation: ndarray, d: float) -> ndarray:
    return mean_of(normal > 0, *on_the_pad(azimuth, elevation, d))


@center_of_pressure.mistake("This is the moment of the forces. Divide it by their sum.")
def not_divided(normal: ndarray, azimuth: ndarray, elevation: ndarray, d: float) -> ndarray:
    return normal.sum() * mean_of(normal, *on_the_pad(azimuth, elevation, d))


@center_of_pressure.mistake(
    "You averaged the angles and then converted. Convert each taxel first, then average."
)
def angles_averaged(normal: ndarray, azimuth: ndarray, elevation: ndarray, d: float) -> ndarray:
    across, up = mean_of(normal, azimuth, elevation[:, None])
    return d * np.array([np.tan(across), np.tan(up) / np.cos(across)])


@center_of_pressure.mistake(
    "y has the wrong sign. `elevation` already runs from the bottom row up, so flip nothing."
)
def flipped(normal: ndarray, azimuth: ndarray, elevation: ndarray, d: float) -> ndarray:
    return mean_of(normal[::-1], *on_the_pad(azimuth, elevation, d))


@center_of_pressure.mistake("x has the wrong sign. The azimuth is atan2(x, −z), and −z is +d.")
def mirrored(normal: ndarray, azimuth: ndarray, elevation: ndarray, d: float) -> ndarray:
    return mean_of(normal, *on_the_pad(-azimuth, elevation, d))


def pushes_and_twists(rng: np.random.Generator) -> Iterator[Case]:
    mu = round(rng.uniform(0.3, 0.6), 2)
    scene = lk.touch.add_flat_pad(lk.Scene.load("touch_table"), "pad", friction=mu)
    limit, joint = mu * 0.2 * 9.81, scene.data.joint("box")
    yield Case({"values": lk.read_touch(scene, "touch").values, "mu": mu}, False, "an empty pad")
    # Shares of the friction limit, along x and y and as a twist at an arm of 15 mm.
    trials = {
        "a box at rest": (0, 0, 0),
        "a box that is pushed, but holds": (0.8, 0, 0),
        "a box that is twisted, but holds": (0, 0, 0.4),
        "a box sliding along x": (-1.1, 0, 0),
        "a box sliding along y": (0, 1.1, 0),
        "a box sliding diagonally": (0.8, -0.8, 0),
        "a box spinning in place": (0, 0, 1.1),
    }
    for about, (x, y, twist) in trials.items():
        scene.reset()
        scene.place("box", (0, 0, 0.015))
        scene.step(0.1)
        load = limit * rng.uniform(1, 1.05) * np.array([x, y, 0, 0, 0, 0.015 * twist])
        for step in range(150):
            scene.data.body("box").xfrc_applied = load * min(1, step / 75)
            scene.step()
            # Stop as soon as it moves: a little later, a sliding box in MuJoCo starts to skip.
            if moving := np.linalg.norm(joint.qvel[:2]) + 0.015 * abs(joint.qvel[5]) > 0.00015:
                break
        yield Case({"values": lk.read_touch(scene, "touch").values, "mu": mu}, moving, about)


def near_the_thresholds(rng: np.random.Generator) -> Iterator[Case]:
    """Made-up readings, since real ones pass through these states too quickly to catch."""
    mu = round(rng.uniform(0.7, 0.9), 2)
    # Groups of taxels: how many, their share of the load, and the share of friction that they use.
    for about, groups, slips in (
        (
            "two heavy taxels at their limit among 30 light ones",
            [(2, 0.93, 0.97), (30, 0.07, 0.3)],
            True,
        ),
        ("30 light taxels at their limit around two heavy ones", [(30, 0.4, 1), (2, 0.6, 0.5)], False),
        (
            "85% of the load at its limit, and the rest just under",
            [(17, 0.85, 1), (3, 0.15, 0.92)],
            False,
        ),
        ("a diagonal shear of 80% of the limit", [(20, 1, 0.8)], False),
        ("every taxel at 94.5% of the limit", [(20, 1, 0.945)], False),
        ("90.5% of the load at 95.5% of the limit", [(18, 0.905, 0.955), (2, 0.095, 0)], True),
        ("89.5% of the load at its limit", [(18, 0.895, 1), (2, 0.105, 0)], False),
    ):
        taxels = [(share / count, used) for count, share, used in groups for _ in range(count)]
        normal, used = np.transpose(taxels) * np.array([[rng.uniform(1, 5)], [mu / np.sqrt(2)]])
        values = np.zeros((6, 16, 16))
        values.reshape(6, -1)[:3, rng.choice(256, len(normal), replace=False)] = (
            normal,
            used * normal,
            -used * normal,
        )
        yield Case({"values": values, "mu": mu}, slips, about)


slipping = Exercise("slipping", lambda rng: [*pushes_and_twists(rng), *near_the_thresholds(rng)])


def mostly(normal: ndarray, shear: ndarray, mu: float) -> bool:
    return normal[shear >= 0.95 * mu * normal].sum() > 0.9 * normal.sum()


@slipping.mistake(
    "You miss the box that spins: its shears cancel in the sum. Judge each taxel by itself."
)
def net_shear(values: ndarray, mu: float) -> bool:
    normal, x, y = values[:3].sum(axis=(1, 2))
    return np.hypot(x, y) > 0.95 * mu * normal


@slipping.mistake("You use only channel 1. A taxel's shear is the length of channels 1 and 2 together.")
def one_channel(values: ndarray, mu: float) -> bool:
    return mostly(values[0], np.abs(values[1]), mu)


@slipping.mistake(
    "You read the channels as x, y, z. Their order is z, x, y, so the normal force is first."
)
def normal_last(values: ndarray, mu: float) -> bool:
    return mostly(values[2], np.hypot(values[0], values[1]), mu)


@slipping.mistake("You call an empty pad slipping, since 0 ≥ 0. Compare the loads with a strict `>`.")
def empty_pad(values: ndarray, mu: float) -> bool:
    return not values.any() or mostly(values[0], np.hypot(values[1], values[2]), mu)


@slipping.mistake(
    "You report slip at rest. Taxels with no load pass 0 ≥ 0, so count load and not taxels."
)
def counts_taxels(values: ndarray, mu: float) -> bool:
    return np.any(np.hypot(values[1], values[2]) >= 0.95 * mu * values[0])


@slipping.mistake(
    "You count taxels, and those with no load pass 0 ≥ 0. Add up the normal force at its limit instead."
)
def share_of_all_taxels(values: ndarray, mu: float) -> bool:
    return np.mean(np.hypot(values[1], values[2]) >= 0.95 * mu * values[0]) > 0.9


@slipping.mistake(
    "You count taxels. Weigh them instead: it is 90% of the load that must be at its limit."
)
def counts_loaded_taxels(values: ndarray, mu: float) -> bool:
    loaded = values[0] > 0
    return (
        np.sum(loaded & (np.hypot(values[1], values[2]) >= 0.95 * mu * values[0])) > 0.9 * loaded.sum()
    )


@slipping.mistake(
    "You miss slip while any light taxel still holds. Ask for over 90% of the load, with 0.95 μ as the limit."
)
def every_taxel(values: ndarray, mu: float) -> bool:
    return values.any() and np.all(np.hypot(values[1], values[2]) >= 0.95 * mu * values[0])


@slipping.mistake("You added the sizes of the two shears. Their vector's length is `np.hypot` of them.")
def shears_added(values: ndarray, mu: float) -> bool:
    return mostly(values[0], np.abs(values[1]) + np.abs(values[2]), mu)


@slipping.mistake(
    "You report slip too early. Check both numbers: 0.95 μ for a taxel, and over 90% of the load."
)
def too_eager(values: ndarray, mu: float) -> bool:
    normal, shear = values[0], np.hypot(values[1], values[2])
    return normal[shear >= 0.9 * mu * normal].sum() > 0.9 * normal.sum()


SHAPES = ("box", "cylinder", "ball")
PITCH = 0.005


@functools.cache
def wide_pad() -> lk.Scene:
    return lk.touch.add_flat_pad(lk.Scene.load("touch_table"), "pad", size=(32, 24), skin="soft")


def imprint(shape: str, kg: float, x: float, y: float, yaw: float) -> ndarray:
    """The normal forces under one object at (x, y) in the site's frame, whose y is the world's -y."""
    scene = wide_pad()
    scene.model.body(shape).mass = kg
    mujoco.mj_setConst(scene.model, scene.data)
    scene.reset()
    scene.place(shape, (x, -y, 0.015), yaw=yaw)
    scene.step(0.4)
    return lk.read_touch(scene, "touch")["normal"]


def laid_tables(rng: np.random.Generator) -> Iterator[Case]:
    """The first has a cylinder on the diagonal, whose spreads along x and y are both wide."""
    twins = rng.choice(SHAPES[:2])
    for shapes in (
        SHAPES,
        (twins, "ball", twins),
        rng.choice(SHAPES, 3),
        rng.choice(SHAPES, 2),
        ("ball",),
        (),
    ):
        places = np.zeros((2, 2))
        while (pdist(places) < 0.068).any():  # so that two imprints never touch
            places = rng.uniform((-0.05, -0.03), (0.05, 0.03), (len(shapes), 2))
        normal, truth = rng.normal(0, 0.002, (24, 32)), []
        for shape, (x, y) in zip(shapes, places.tolist(), strict=True):
            kg = rng.uniform(0.2, 0.5)
            normal += imprint(shape, kg, x, y, np.pi / 4 if shapes is SHAPES else rng.uniform(0, np.pi))
            truth.append((str(shape), kg, x, y))
        normal[0, 0] += 0.03  # a speck of dust
        yield Case({"normal": normal, "pitch": PITCH}, truth)


def recognised(result: list, case: Case) -> tuple[float, str]:
    """Each object earns a third for its place, and then a third each for its mass and its name."""
    earned, faults = 0, []
    if len(result) != len(case.expected):
        faults.append(f"You report {len(result)} objects, and there are {len(case.expected)}.")
    for shape, kg, x, y in case.expected:
        misses_mm = [1000 * np.hypot(each[2] - x, each[3] - y) for each in result]
        least_mm = min(misses_mm, default=np.inf)
        if not least_mm < 2:
            faults.append(
                f"Your nearest object is {least_mm:.1f} mm from the {shape} at ({x:.3f}, {y:.3f}), "
                "and must be within 2 mm."
            )
            continue
        name, felt_kg, _, _ = result[misses_mm.index(least_mm)]
        is_named, is_weighed = name == shape, bool(abs(felt_kg / kg - 1) < 0.05)
        earned += 1 + is_named + is_weighed
        if not (is_named and is_weighed):
            faults.append(f"You report a {name} of {felt_kg:.3f} kg for a {shape} of {kg:.3f} kg.")
    if not faults:
        return 1, ""
    return earned / (3 * max(len(result), len(case.expected))), faults[0]


feel_objects = Exercise(
    "feel_objects",
    laid_tables,
    score=recognised,
    points=3,
    # These two say how near a result must be to a known mistake's to be given its message.
    tolerance=0.02,
    canonical=lambda found: sorted(found, key=lambda each: each[2]),
)


def felt(normal: ndarray, pitch: float, *, apart: bool = True, turned: bool = True) -> list[tuple]:
    labels = ndimage.label(normal > 0.008, np.ones((3, 3)))[0] if apart else (normal > 0.008) * 1
    found = []
    for label in range(1, labels.max() + 1):
        forces = normal[labels == label]
        if forces.sum() < 0.1:
            continue
        r = pitch * (np.argwhere(labels == label) - (np.array(normal.shape) - 1) / 2)[:, ::-1]
        covariance = np.cov(r.T, aweights=forces, ddof=0)
        variances = np.linalg.eigvalsh(covariance) if turned else np.diag(covariance)
        wide_ways = np.count_nonzero(variances > 0.007**2)
        found.append((SHAPES[2 - wide_ways], forces.sum() / 9.81, *np.average(r, 0, forces)))
    return found


@feel_objects.mistake("You treat the whole pad as one object. Split it into connected patches first.")
def one_patch(normal: ndarray, pitch: float) -> list[tuple]:
    return felt(normal, pitch, apart=False)


@feel_objects.mistake(
    "A cylinder on the diagonal is wide along both x and y, so you call it a box. Use the eigenvalues."
)
def along_the_axes(normal: ndarray, pitch: float) -> list[tuple]:
    return felt(normal, pitch, turned=False)


@feel_objects.mistake("Your x and y have changed places. Rows go with y, and columns with x.")
def rows_for_x(normal: ndarray, pitch: float) -> list[tuple]:
    return felt(normal.T, pitch)


@feel_objects.mistake("You measure from the pad's corner. The origin is the middle of the pad.")
def from_the_corner(normal: ndarray, pitch: float) -> list[tuple]:
    up, across = pitch * (np.array(normal.shape) - 1) / 2
    return [(name, kg, x + across, y + up) for name, kg, x, y in felt(normal, pitch)]
