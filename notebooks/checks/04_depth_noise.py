"""Lesson 04's exercises. The truth comes from two projected views, and from the simulator's own surfaces."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy import ndarray

import labkit as lk
from labkit.course import Case, Exercise


def stereo_pairs(rng: np.random.Generator) -> Iterator[Case]:
    """Each point is seen by two cameras, one match is nudged, and the two rays are crossed."""
    for _ in range(3):
        b = round(rng.uniform(0.05, 0.09), 3)
        left = lk.Camera.from_fovy(rng.uniform(35, 50), np.eye(4), height=720)
        right = left.moved(lk.geometry.pose(None, (b, 0, 0)))
        z = left.fx * b / np.array([rng.uniform(130, 200), 125.9, *rng.uniform(15, 110, 4)])
        error_px = rng.choice((-1, 1), 6) * rng.uniform(0.2, 0.5, 6).round(2)
        error_px[1] = abs(error_px[1])  # which tips this one over the limit
        p_C = np.column_stack([rng.uniform(-0.1, 0.1, (6, 2)), z])
        u_left, u_right = left.project(p_C)[:, 0], right.project(p_C)[:, 0] - error_px
        crossing = b / ((u_left - left.cx) / left.fx - (u_right - right.cx) / right.fx)
        inputs = {"z": z, "error_px": error_px, "f": left.fx, "b": b}
        yield Case(inputs, np.where(u_left - u_right > 126, np.nan, crossing))


reported_depth = Exercise("reported_depth", stereo_pairs, tolerance=1e-6)


def within_range(d: ndarray, f: float, b: float) -> ndarray:
    return np.where(d > 126, np.nan, f * b / d)


@reported_depth.mistake(
    "You added the error to the depth. It is in pixels, and belongs to the disparity."
)
def error_on_depth(z: ndarray, error_px: ndarray, f: float, b: float) -> ndarray:
    return np.where(f * b / z > 126, np.nan, z + error_px)


@reported_depth.mistake(
    "You subtracted the error from the disparity. Add it: a larger disparity means nearer."
)
def error_subtracted(z: ndarray, error_px: ndarray, f: float, b: float) -> ndarray:
    return within_range(f * b / z - error_px, f, b)


@reported_depth.mistake(
    "The error is not in your result. Add `error_px` to the disparity before converting back."
)
def no_error(z: ndarray, error_px: ndarray, f: float, b: float) -> ndarray:
    return within_range(f * b / z, f, b)


@reported_depth.mistake(
    "Your test is the wrong way round. Near things have large disparities: `d > 126`."
)
def far_is_lost(z: ndarray, error_px: ndarray, f: float, b: float) -> ndarray:
    d = f * b / z + error_px
    return np.where(d < 126, np.nan, f * b / d)


@reported_depth.mistake(
    "You tested the true disparity against 126. The camera knows only the one with the error."
)
def true_limit(z: ndarray, error_px: ndarray, f: float, b: float) -> ndarray:
    return np.where(f * b / z > 126, np.nan, f * b / (f * b / z + error_px))


@reported_depth.mistake(
    "Nothing is too near in your result. The limit of 126 is on the disparity, not the depth."
)
def no_limit(z: ndarray, error_px: ndarray, f: float, b: float) -> ndarray:
    return f * b / (f * b / z + error_px)


def stacks(rng: np.random.Generator) -> Iterator[Case]:
    """Readings that lie about a known depth in such a way that their mean is exactly that depth."""
    for _ in range(3):
        truth = rng.integers(600, 4000, (2, 3))
        stack = np.zeros((30, 2, 3), np.uint16)
        for (v, u), count in zip(np.ndindex(2, 3), rng.permutation([0, 3, 9, 15, 21, 30]), strict=True):
            if count == 30:
                truth[v, u] = rng.integers(2500, 4000)  # so far that its sum overflows
            offsets = np.outer(rng.integers(2, 9, count // 3), (-1, -1, 2)).ravel()
            stack[rng.permutation(30)[:count], v, u] = truth[v, u] + offsets
        yield Case({"stack": stack}, np.where(stack.any(axis=0), truth / 1000, np.nan))


average_depth = Exercise("average_depth", stacks, tolerance=1e-5)


def readings(stack: ndarray) -> ndarray:
    return np.where(stack > 0, stack, np.nan)


for blank in (0, np.nan):

    @average_depth.mistake(
        "Zeros are in your mean, and pull it toward the camera. Divide by the count of real readings."
    )
    def with_zeros(stack: ndarray, blank: float = blank) -> ndarray:
        return np.where(stack.any(axis=0), stack.mean(axis=0) / 1000, blank)


@average_depth.mistake("These are millimetres. Return metres.")
def in_millimetres(stack: ndarray) -> ndarray:
    return np.nanmean(readings(stack), axis=0)


@average_depth.mistake(
    "A pixel with no reading came out as 0, which is a point at the camera. Make it NaN."
)
def zero_for_none(stack: ndarray) -> ndarray:
    return np.nan_to_num(np.nanmean(readings(stack), axis=0)) / 1000


@average_depth.mistake(
    "One missing reading loses you the whole pixel. Leave out just that reading, as `np.nanmean` does."
)
def nan_spreads(stack: ndarray) -> ndarray:
    return readings(stack).mean(axis=0) / 1000


@average_depth.mistake("This is the median. It is a fair filter, but the exercise asks for the mean.")
def median(stack: ndarray) -> ndarray:
    return np.nanmedian(readings(stack), axis=0) / 1000


@average_depth.mistake(
    "Your sum overflowed: uint16 holds at most 65,535. Convert to float before adding."
)
def overflow(stack: ndarray) -> ndarray:
    return stack.sum(axis=0, dtype=np.uint16) / (stack > 0).sum(axis=0) / 1000


def patches(rng: np.random.Generator) -> Iterator[Case]:
    """A tilted sheet, seen with noise: from one side, from the other, and mirrored in the origin."""
    for _ in range(2):
        centre = rng.uniform(1, 3, 3) * rng.permutation([-1, 1, rng.choice((-1, 1))])
        # Tilted well away from the line to the origin, but not square to it, so that no wrong sign can hide.
        X_WO = lk.geometry.look_at(centre, centre * rng.uniform(0.3, 0.5) + rng.uniform(-0.3, 0.3, 3))
        sheet = '<geom type="box" size="1 1 1e-5" pos="{} {} {}" zaxis="{} {} {}"/>'.format(
            *centre, *X_WO[:3, 2]
        )
        scene = lk.Scene.from_xml(f"<mujoco><worldbody>{sheet}</worldbody></mujoco>")
        eye, behind = lk.geometry.transform(X_WO, [(0.4, -0.3, 0.6), (0.4, -0.3, -0.6)])
        frame = lk.capture(scene, lk.Camera.look_at(eye, centre, fovy_deg=8, width=24), backend="rays")
        points = lk.noise.Axial(0.0005)(frame, seed=int(rng.integers(2**32))).points()
        normal = frame.normals[9, 12]
        points[0] += 0.003 * normal  # so that a plane through the first point is tilted
        # All three have the same eigenvectors, so no sign can be right by luck.
        yield Case({"points": points, "eye": eye}, normal)
        yield Case({"points": points, "eye": behind}, -normal)
        yield Case({"points": -points, "eye": -eye}, -normal)


patch_normal = Exercise("patch_normal", patches, tolerance=0.005)


def axes(points: ndarray) -> ndarray:
    centred = points - points.mean(axis=0)
    return np.linalg.eigh(centred.T @ centred)[1]


def facing(normal: ndarray, toward: ndarray) -> ndarray:
    return normal if normal @ toward > 0 else -normal


@patch_normal.mistake(
    "This is the direction of most spread, which lies in the surface. Take the smallest eigenvalue's."
)
def largest(points: ndarray, eye: ndarray) -> ndarray:
    return facing(axes(points)[:, 2], eye - points.mean(axis=0))


@patch_normal.mistake(
    "You took a row of the eigenvector matrix. The eigenvectors are its columns: `[:, 0]`."
)
def a_row(points: ndarray, eye: ndarray) -> ndarray:
    return facing(axes(points)[0], eye - points.mean(axis=0))


@patch_normal.mistake(
    "You did not subtract the mean, so your plane is forced through the world's origin."
)
def not_centred(points: ndarray, eye: ndarray) -> ndarray:
    return facing(np.linalg.eigh(points.T @ points)[1][:, 0], eye - points.mean(axis=0))


@patch_normal.mistake(
    "You subtracted one mean of all the numbers. Each coordinate has its own: `mean(axis=0)`."
)
def one_mean(points: ndarray, eye: ndarray) -> ndarray:
    shifted = points - points.mean()
    return facing(np.linalg.eigh(shifted.T @ shifted)[1][:, 0], eye - points.mean(axis=0))


@patch_normal.mistake(
    "The line is right, but an eigenvector's sign is arbitrary. Turn it toward the camera."
)
def any_sign(points: ndarray, eye: ndarray) -> ndarray:
    return axes(points)[:, 0]


@patch_normal.mistake(
    "Your normal points away from the camera. Compare it with `eye` minus the patch's middle."
)
def away(points: ndarray, eye: ndarray) -> ndarray:
    return facing(axes(points)[:, 0], points.mean(axis=0) - eye)


@patch_normal.mistake(
    "You compared the normal with `eye`, a position. Use the direction from the patch to `eye`."
)
def toward_a_position(points: ndarray, eye: ndarray) -> ndarray:
    return facing(axes(points)[:, 0], eye)


def cluttered_tables(rng: np.random.Generator) -> Iterator[Case]:
    """A tilted table that holds 40% of the points, a smaller wall, and a heap that stands on the table."""
    for threshold in (0.003, 0.006, 0.004):
        table = rng.uniform((-0.3, -0.3, 0), (0.3, 0.3, 0), (1200, 3))
        wall = rng.uniform((-0.3, 0.3, 0.03), (0.3, 0.3, 0.4), (700, 3))
        heap = rng.uniform((0, -0.2, 0.02), (0.25, 0.2, 0.2), (1100, 3))
        p_T = np.vstack([wall, heap, table]) + rng.normal(0, threshold / 2.5, (3000, 3))
        origin = rng.uniform(1, 2, 3) * rng.choice((-1, 1), 3)
        X_WT = lk.geometry.look_at(origin, origin + rng.uniform((0.3, 0.3, 0.8), (0.6, 0.6, 1)))
        normal = X_WT[:3, 2]
        inputs = {"points": lk.geometry.transform(X_WT, p_T), "threshold": threshold}
        yield Case(inputs, (normal, normal @ origin))


def on_the_table(result: tuple[ndarray, float], case: Case) -> tuple[float, str]:
    """Full marks if the plane is within a tenth of the threshold of the table, and none from six times it."""
    normal, offset = np.asarray(result[0], float), float(result[1])
    if normal.shape != (3,) or abs(np.linalg.norm(normal) - 1) > 1e-3:
        return 0, "Return a normal of shape (3,) and of length 1, and then the offset."
    points, threshold = case.inputs["points"][-1200:], case.inputs["threshold"]
    true_normal, true_offset = case.expected
    on_table = points - np.outer(points @ true_normal - true_offset, true_normal)
    gap = np.sqrt(np.mean((on_table @ normal - offset) ** 2))
    measured = (
        f"It is {1000 * gap:.2f} mm from the table (RMS), and a pass needs {100 * threshold:.1f} mm."
    )
    if gap < 2 * threshold:
        measured += " Refit the plane to its inliers, find them again, and repeat."
    return (6 - gap / threshold) / 5.9, measured


def upward(plane: tuple[ndarray, float]) -> ndarray:
    """A plane and its negative are the same plane."""
    return np.append(*plane) * np.sign(plane[0][2])


ransac_plane = Exercise(
    "ransac_plane", cluttered_tables, score=on_the_table, points=3, tolerance=0.004, canonical=upward
)


@ransac_plane.mistake(
    "This is the least-squares plane of all the points, which the outliers drag. Refit to the inliers alone. "
    "If every point is an inlier, the normal that measures their distances is not of length 1."
)
def all_points(points: ndarray, threshold: float) -> tuple[ndarray, float]:
    normal = axes(points)[:, 0]
    return normal, normal @ points.mean(axis=0)


@ransac_plane.mistake(
    "The normal is right, but the offset has the wrong sign. A point p on the plane has n · p = offset."
)
def negative_offset(points: ndarray, threshold: float) -> tuple[ndarray, float]:
    plane = lk.perception.fit_plane(points, threshold=threshold)
    return plane.normal, -plane.offset
