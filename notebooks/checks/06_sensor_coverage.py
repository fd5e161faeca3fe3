"""Lesson 06's exercises. The truth is where points were put, what a camera photographs, and what is lost."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import mujoco
import numpy as np
from numpy import ndarray
from scipy.spatial.transform import Rotation

import labkit as lk
from labkit.course import Case, Exercise
from labkit.coverage import Placement, estimate

Limits = tuple[float, float]


def directions(rng: np.random.Generator) -> Iterator[Case]:
    """Points are made from their angles. A lopsided band shows a mirrored azimuth.

    Every angle in radians lies within the first three bands, so the last has limits near 0.
    """
    lopsided = (-float(rng.integers(10, 40)), float(rng.integers(100, 150)))
    for across, up in (
        ((-60.0, 60.0), (-35.0, 35.0)),
        ((-180.0, 180.0), (-7.0, 52.0)),
        (lopsided, (-50.0, 10.0)),
        ((1.0, 170.0), (-0.5, 45.0)),
    ):
        azimuth, elevation = rng.uniform((-180, -70), (180, 70), (600, 2)).T
        a, e = np.radians([azimuth, elevation])
        p_S = rng.uniform(1, 9, (600, 1)) * np.column_stack(
            [np.cos(e) * np.cos(a), np.cos(e) * np.sin(a), np.sin(e)]
        )
        inside = (
            (across[0] < azimuth) & (azimuth < across[1]) & (up[0] < elevation) & (elevation < up[1])
        )
        yield Case({"p_S": p_S, "azimuth_deg": across, "elevation_deg": up}, inside)


in_band = Exercise("in_band", directions)

Angle = Callable[[ndarray, ndarray, ndarray], ndarray]


def band_mistake(
    message: str,
    azimuth: Angle | None = None,
    elevation: Angle | None = None,
    unit: float = 180 / np.pi,
) -> None:
    @in_band.mistake(message)
    def wrong(p_S: ndarray, azimuth_deg: Limits, elevation_deg: Limits) -> ndarray:
        x, y, z = p_S.T
        a = unit * (azimuth(x, y, z) if azimuth else np.arctan2(y, x))
        e = unit * (elevation(x, y, z) if elevation else np.arctan2(z, np.hypot(x, y)))
        return (
            (azimuth_deg[0] <= a)
            & (a <= azimuth_deg[1])
            & (elevation_deg[0] <= e)
            & (e <= elevation_deg[1])
        )


band_mistake("Your angles are in radians, and the limits in degrees. Use `np.degrees`.", unit=1)
band_mistake(
    "Your azimuth is right, but your elevation is still in radians.",
    elevation=lambda x, y, z: np.radians(np.arctan2(z, np.hypot(x, y))),
)
band_mistake(
    "Your elevation is right, but your azimuth is still in radians.",
    azimuth=lambda x, y, z: np.radians(np.arctan2(y, x)),
)
band_mistake(
    "Your elevation compares z with x alone, as a camera does. Use the whole horizontal distance.",
    elevation=lambda x, y, z: np.arctan2(z, x),
)
band_mistake(
    "Your elevation compares z with the whole distance. The adjacent side is the horizontal one.",
    elevation=lambda x, y, z: np.arctan2(z, np.sqrt(x**2 + y**2 + z**2)),
)
band_mistake(
    "Your elevation is measured down from the z axis. `np.arctan2` takes z first, then the horizontal distance.",
    elevation=lambda x, y, z: np.arctan2(np.hypot(x, y), z),
)
band_mistake(
    "Points behind the lidar count as in front. Unlike `np.arctan2`, `np.arctan` covers only half a circle.",
    azimuth=lambda x, y, z: np.arctan(y / x),
)
band_mistake(
    "Your azimuth starts from y. `np.arctan2` takes y first, then x.",
    azimuth=lambda x, y, z: np.arctan2(x, y),
)


def photographed_poles(rng: np.random.Generator) -> Iterator[Case]:
    """A pole stands at a known depth, and its height in pixels is read from where its ends land."""
    for height_px in (480, 720, 400):
        fovy_deg, size, depth = (
            round(rng.uniform(45, 80)),
            round(rng.uniform(0.1, 0.4), 2),
            rng.uniform(2, 8),
        )
        camera = lk.Camera.look_at((0, 0, 0), (1, 0, 0), fovy_deg=fovy_deg, height=height_px)
        foot, top = camera.project([(depth, 0, 0), (depth, 0, size)])[:, 1]
        yield Case(
            {"fovy_deg": fovy_deg, "height_px": height_px, "size": size, "pixels": foot - top}, depth
        )


honest_far = Exercise("honest_far", photographed_poles, tolerance=1e-3)


@honest_far.mistake("You gave `np.tan` degrees. Convert them with `np.radians`.")
def in_degrees(fovy_deg: float, height_px: int, size: float, pixels: float) -> float:
    return height_px / (2 * np.tan(fovy_deg / 2)) * size / pixels


@honest_far.mistake(
    "That is twice too far. Half of the field of view spans half of the picture: H / 2."
)
def whole_height(fovy_deg: float, height_px: int, size: float, pixels: float) -> float:
    return height_px / np.tan(np.radians(fovy_deg) / 2) * size / pixels


for halves in (1, 2):

    @honest_far.mistake("You took the tangent of the whole field of view. Halve the angle first.")
    def whole_angle(
        fovy_deg: float, height_px: int, size: float, pixels: float, by: int = halves
    ) -> float:
        return height_px / (by * np.tan(np.radians(fovy_deg))) * size / pixels


@honest_far.mistake(
    "Pixels are not evenly spaced in angle. The focal length needs a tangent, as in lesson 01."
)
def even_angles(fovy_deg: float, height_px: int, size: float, pixels: float) -> float:
    return height_px / np.radians(fovy_deg) * size / pixels


@honest_far.mistake("Size and pixels have changed places. A larger object can be further away.")
def inverted(fovy_deg: float, height_px: int, size: float, pixels: float) -> float:
    return height_px / (2 * np.tan(np.radians(fovy_deg) / 2)) * pixels / size


def failures(rng: np.random.Generator) -> Iterator[Case]:
    """Four sensors watch the living room, and the flat is measured again without each."""
    flat = lk.Scene.load("flat")
    points = rng.uniform((0.1, 0.1, 0.2), (5.9, 4.9, 1.8), (300, 3))
    for k in (1, 2, 3):
        spots = np.array([(0.3, 0.3, 2.4), (5.6, 0.3, 2.4), (5.6, 4.6, 2.4), (0.3, 4.6, 2.4)])
        sensors = [
            Placement.look_at("d455", spot, rng.uniform((2, 2, 0), (4, 3, 0.8))) for spot in spots
        ]
        whole = estimate(flat, sensors, points)
        rest = [estimate(flat, sensors[:s] + sensors[s + 1 :], points).fraction(k) for s in range(4)]
        yield Case({"seen": whole.seen, "k": k}, whole.fraction(k) - np.array(rest))


loss_without = Exercise("loss_without", failures)


@loss_without.mistake(
    "That is the unique share, which is right only for k = 1. Which count is at risk for any k?"
)
def unique_share(seen: ndarray, k: int) -> ndarray:
    return (seen & (seen.sum(axis=0) == 1)).mean(axis=1)


@loss_without.mistake(
    "You count points that have sensors to spare. Only a count of exactly k is at risk."
)
def with_spares(seen: ndarray, k: int) -> ndarray:
    return (seen & (seen.sum(axis=0) >= k)).mean(axis=1)


@loss_without.mistake(
    "You count points that were short of k already. They cannot be lost: use exactly k."
)
def already_short(seen: ndarray, k: int) -> ndarray:
    return (seen & (seen.sum(axis=0) <= k)).mean(axis=1)


@loss_without.mistake("These are numbers of points. Divide by the number of all the points.")
def not_a_share(seen: ndarray, k: int) -> ndarray:
    return (seen & (seen.sum(axis=0) == k)).sum(axis=1)


@loss_without.mistake("That is the coverage that remains. Return how much is lost.")
def what_remains(seen: ndarray, k: int) -> ndarray:
    return (seen.sum(axis=0) - seen >= k).mean(axis=1)


def cluttered_rooms(rng: np.random.Generator) -> Iterator[Case]:
    """Boxes stand ahead of the camera and behind it, and points lie before, inside and beyond them."""
    for aspect in (4 / 3, 16 / 9, 3 / 4):
        rpy = rng.uniform((0.2, 0.2, -3), (0.6, 0.5, 3))
        X_WS = lk.geometry.pose(Rotation.from_euler("xyz", rpy).as_matrix(), rng.uniform(2, 5, 3))
        fovy_deg, near, far = rng.uniform((55, 0.6, 4), (75, 0.9, 5)).round(1)
        centres_S = [(-1.5, 0, 0), (1.7, 0.4, 0.3), (2.5, -0.7, -0.5), (3.3, -0.6, 1), (3.5, 1, -1)]
        centres = lk.geometry.transform(X_WS, centres_S + rng.uniform(-0.1, 0.1, (5, 3)))
        halves = rng.uniform(0.12, 0.35, (5, 3))

        ahead = rng.uniform(0.2, 6, (1500, 1)) * rng.uniform((1, -1.5, -1), (1, 1.5, 1), (1500, 3))
        p_W = lk.geometry.transform(X_WS, np.vstack([ahead, -ahead[:200]]))
        p_W[:60, 2] = X_WS[2, 3]  # level with the camera, so these rays never cross a top or a bottom

        # The truth: where a pinhole camera's picture has each point, and what MuJoCo's rays hit.
        eye = X_WS[:3, 3]
        X_WC = lk.geometry.look_at(eye, eye + X_WS[:3, 0], up=X_WS[:3, 2])
        size = np.array([round(720 * aspect), 720])
        uv = lk.Camera.from_fovy(fovy_deg, X_WC, width=int(size[0]), height=720).project(p_W)
        distance = np.linalg.norm(p_W - eye, axis=1)
        seen = ((uv > 0) & (uv < size)).all(axis=1) & (near < distance) & (distance < far)
        seen[seen] = unblocked(eye, p_W[seen], centres, halves)

        boxes = np.stack([centres - halves, centres + halves], axis=1)
        optics = {"fovy_deg": fovy_deg, "aspect": aspect, "near": near, "far": far}
        yield Case({"p_W": p_W, "X_WS": X_WS, "boxes": boxes} | optics, seen)


def unblocked(eye: ndarray, p_W: ndarray, centres: ndarray, halves: ndarray) -> list[bool]:
    geoms = "".join(
        '<geom type="box" pos="{} {} {}" size="{} {} {}"/>'.format(*centre, *half)
        for centre, half in zip(centres, halves, strict=True)
    )
    scene = lk.Scene.from_xml(f"<mujoco><worldbody>{geoms}</worldbody></mujoco>")
    hits = [
        mujoco.mj_ray(scene.model, scene.data, eye.copy(), p - eye, None, True, -1, None) for p in p_W
    ]
    return [hit < 0 or hit > 1 for hit in hits]


def agreement(result: ndarray, case: Case) -> tuple[float, str]:
    """Full marks for every point right, and none once the wrong ones number half of those that are seen."""
    if np.shape(result) != case.expected.shape or not np.isin(result, (0, 1)).all():
        return 0, f"Return one bool for each point, in an array of shape {case.expected.shape}."
    extra = np.flatnonzero((result == 1) & ~case.expected)
    missed = np.flatnonzero((result == 0) & case.expected)
    wrong = np.union1d(extra, missed)
    measured = f"It passes {len(extra)} points that are not seen, and misses {len(missed)} that are."
    return 1 - 2 * len(wrong) / case.expected.sum(), f"{measured} Try rows {wrong[:3].tolist()}."


camera_sees = Exercise("camera_sees", cluttered_rooms, score=agreement, points=3)


def gate_mistake(
    message: str,
    *,
    start: float = 0,
    end: float = 1,
    by_depth: bool = False,
    square: bool = False,
    transposed: bool = False,
) -> None:
    """A box blocks a ray where they meet between `start` and `end`, and the point itself is at 1."""

    @camera_sees.mistake(message)
    def wrong(p_W: ndarray, X_WS: ndarray, boxes: ndarray, *optics: float) -> ndarray:
        fovy_deg, aspect, near, far = optics
        R_WS = X_WS[:3, :3].T if transposed else X_WS[:3, :3]
        x, y, z = ((p_W - X_WS[:3, 3]) @ R_WS).T
        reach = x if by_depth else np.linalg.norm([x, y, z], axis=0)
        edge = x * np.tan(np.radians(fovy_deg) / 2)
        in_view = (abs(z) <= edge) & (abs(y) <= edge * (1 if square else aspect))
        in_view &= (near <= reach) & (reach <= far)
        crossings = np.sort((boxes[:, :, None] - X_WS[:3, 3]) / (p_W[in_view] - X_WS[:3, 3]), axis=1)
        enter = crossings[:, 0].max(axis=2).clip(min=start)
        leave = crossings[:, 1].min(axis=2).clip(max=end)
        in_view[in_view] = ~(enter < leave).any(axis=0)
        return in_view


gate_mistake("Range and angle are right, but no box ever blocks a ray.", end=0)
gate_mistake("A box beyond the point blocks it. The ray ends at its point, at s = 1.", end=np.inf)
gate_mistake("A box behind the camera blocks its view. The ray starts at s = 0.", start=-np.inf)
gate_mistake(
    "You test the whole line through the camera and the point. Only s from 0 to 1 lies between them.",
    start=-np.inf,
    end=np.inf,
)
gate_mistake(
    "Your rotation is transposed. Points are rows, so `@ R_WS` takes them from W to S.", transposed=True
)
gate_mistake("Your range gate tests x, the depth. It must test the distance.", by_depth=True)
gate_mistake("Your picture is square. Its side edges have `aspect` times the top's slope.", square=True)
