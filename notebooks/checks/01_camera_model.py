"""Lesson 01's exercises. The truth is which pixel's ray hit which point of the bench."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy import ndarray
from scipy.spatial.transform import Rotation

import labkit as lk
from labkit.course import Case, Exercise


def matrix(fx: float, fy: float, cx: float, cy: float) -> ndarray:
    return np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])


def odd_camera(rng: np.random.Generator) -> lk.Camera:
    """Tilted and rolled, off centre, and with pixels that are not square, so that no mistake can hide."""
    eye, up = rng.uniform((0.9, 0.3, 0.6), (1.4, 0.8, 1.0)), (0, rng.uniform(0.2, 0.5), 1)
    fx, fy, cx, cy = rng.uniform((150, 175, 84, 48), (170, 200, 92, 56))
    X_WC = lk.geometry.look_at(eye, (0.4, 0, 0), up)
    return lk.Camera(width=160, height=120, fx=fx, fy=fy, cx=cx, cy=cy, X_WC=X_WC)


def sightings(rng: np.random.Generator, count: int) -> Iterator[tuple[lk.Camera, ndarray, ndarray]]:
    """Three cameras, each with some points that it saw and the pixels that saw them."""
    scene = lk.Scene.load("pick_place")
    for _ in range(3):
        frame = lk.capture(scene, odd_camera(rng), backend="rays")
        pixels = np.argwhere(np.isfinite(frame.depth))[:, ::-1] + 0.5
        chosen = rng.choice(len(pixels), count, replace=False)
        yield frame.camera, frame.points()[chosen], pixels[chosen]


def in_camera(X_WC: ndarray, p_W: ndarray) -> ndarray:
    return lk.geometry.transform(lk.geometry.invert(X_WC), p_W)


def datasheets(rng: np.random.Generator) -> Iterator[Case]:
    for width, height in ((640, 480), (1280, 720), (300, 500)):
        camera = lk.Camera.from_fovy(rng.uniform(30, 80), np.eye(4), width=width, height=height)
        left, right = camera.back_project([(0, height / 2), (width, height / 2)], [1, 1])
        fovx_deg = np.degrees(np.arccos(left @ right / np.linalg.norm(left) / np.linalg.norm(right)))
        yield Case({"fovx_deg": fovx_deg, "width": width, "height": height}, camera.K)


intrinsics = Exercise("intrinsics", datasheets, tolerance=0.01)


def centred(f: float, width: int, height: int) -> ndarray:
    return matrix(f, f, width / 2, height / 2)


@intrinsics.mistake("The angle went into `np.tan` in degrees. Convert it with `np.radians` first.")
def in_degrees(fovx_deg: float, width: int, height: int) -> ndarray:
    return centred(width / (2 * np.tan(fovx_deg / 2)), width, height)


@intrinsics.mistake("You paired the angle with the height. A horizontal field of view spans the width.")
def with_height(fovx_deg: float, width: int, height: int) -> ndarray:
    return centred(height / (2 * np.tan(np.radians(fovx_deg) / 2)), width, height)


@intrinsics.mistake(
    "You used the whole angle. The edge of the picture is at half of it from the optical axis."
)
def whole_angle(fovx_deg: float, width: int, height: int) -> ndarray:
    return centred(width / (2 * np.tan(np.radians(fovx_deg))), width, height)


@intrinsics.mistake("Your focal length is twice too large. The edge is half the width from the centre.")
def whole_width(fovx_deg: float, width: int, height: int) -> ndarray:
    return centred(width / np.tan(np.radians(fovx_deg) / 2), width, height)


@intrinsics.mistake(
    "That is OpenCV's centre. Here pixels count from the corner, so the middle is at `width / 2`."
)
def opencv_centre(fovx_deg: float, width: int, height: int) -> ndarray:
    return centred(width / (2 * np.tan(np.radians(fovx_deg) / 2)), width - 1, height - 1)


@intrinsics.mistake(
    "You multiplied by the tangent. A wider view has a shorter focal length, so divide."
)
def times_tangent(fovx_deg: float, width: int, height: int) -> ndarray:
    return centred(width / 2 * np.tan(np.radians(fovx_deg) / 2), width, height)


@intrinsics.mistake("cx and cy have changed places. cx counts columns, so it goes with the width.")
def centre_swapped(fovx_deg: float, width: int, height: int) -> ndarray:
    return centred(width / (2 * np.tan(np.radians(fovx_deg) / 2)), height, width)


def points_in_front_and_behind(rng: np.random.Generator) -> Iterator[Case]:
    for camera, p_W, uv in sightings(rng, 6):
        p_W[-1], uv[-1] = 2 * camera.position - p_W[-1], np.nan
        p_W[1], uv[1] = (
            camera.back_project([(80.0, 110.0)], [5.0])[0],
            (80, 110),
        )  # in view, but under the floor
        yield Case({"K": camera.K, "X_WC": camera.X_WC.copy(), "p_W": p_W}, uv)

    # Level and facing +x, so that a point beside the camera has a z of exactly 0.
    level = odd_camera(rng).moved(lk.geometry.look_at((0, 0, 1), (1, 0, 1)))
    uv = np.array([(20, 30), (-40, 200), (np.nan, np.nan), (np.nan, np.nan)])
    p_W = np.vstack([level.back_project(uv[:2], [0.02, 3]), (0, 0.5, 1.25), (-0.02, 0.5, 1.25)])
    about = "a point 2 cm ahead, one outside the picture, one at z = 0, and one just behind"
    yield Case({"K": level.K, "X_WC": level.X_WC.copy(), "p_W": p_W}, uv, about)


project = Exercise("project", points_in_front_and_behind, tolerance=0.01)


def pixels_of(K: ndarray, p_C: ndarray) -> ndarray:
    return np.where(p_C[:, 2:] > 0, (p_C @ K.T)[:, :2] / p_C[:, 2:], np.nan)


@project.mistake(
    "Points in front are right, but one behind the camera got a pixel. Give NaN where z in C is ≤ 0."
)
def sees_behind(K: ndarray, X_WC: ndarray, p_W: ndarray) -> ndarray:
    p_C = in_camera(X_WC, p_W)
    return (p_C @ K.T)[:, :2] / p_C[:, 2:]


@project.mistake("A point at z = 0 has no pixel either. Your test for NaN must include 0 itself.")
def sees_beside(K: ndarray, X_WC: ndarray, p_W: ndarray) -> ndarray:
    return np.where(in_camera(X_WC, p_W)[:, 2:] >= 0, sees_behind(K, X_WC, p_W), np.nan)


@project.mistake("You applied `X_WC`, which goes from the camera to the world. You need its inverse.")
def not_inverted(K: ndarray, X_WC: ndarray, p_W: ndarray) -> ndarray:
    return pixels_of(K, lk.geometry.transform(X_WC, p_W))


@project.mistake(
    "The rotation is the wrong way round. Inverting it and putting points in rows each transpose it."
)
def wrong_turn(K: ndarray, X_WC: ndarray, p_W: ndarray) -> ndarray:
    return pixels_of(K, (p_W - X_WC[:3, 3]) @ X_WC[:3, :3].T)


@project.mistake(
    "You inverted the pose, but its rotation is the wrong way round. With points in rows, multiply by `R_CW.T`."
)
def inverse_untransposed(K: ndarray, X_WC: ndarray, p_W: ndarray) -> ndarray:
    X_CW = lk.geometry.invert(X_WC)
    return pixels_of(K, p_W @ X_CW[:3, :3] + X_CW[:3, 3])


@project.mistake("These are (zu, zv). Divide each row by its z in the camera's frame.")
def not_divided(K: ndarray, X_WC: ndarray, p_W: ndarray) -> ndarray:
    p_C = in_camera(X_WC, p_W)
    return pixels_of(K, p_C) * p_C[:, 2:]


@project.mistake(
    "These are (v, u). Arrays are indexed row first, but a pixel's coordinates are (u, v)."
)
def swapped(K: ndarray, X_WC: ndarray, p_W: ndarray) -> ndarray:
    return pixels_of(K, in_camera(X_WC, p_W))[:, ::-1]


@project.mistake(
    "You applied `X_WC` where its inverse is needed, and points behind the camera do not give NaN yet."
)
def neither(K: ndarray, X_WC: ndarray, p_W: ndarray) -> ndarray:
    p = lk.geometry.transform(X_WC, p_W)
    return (p @ K.T)[:, :2] / p[:, 2:]


@project.mistake(
    "You reversed y and z. That is for MuJoCo's `cam_xmat`; `X_WC` is already the optical frame."
)
def flipped_again(K: ndarray, X_WC: ndarray, p_W: ndarray) -> ndarray:
    return pixels_of(K, in_camera(X_WC, p_W) * (1, -1, -1))


@project.mistake("Every pixel is 0.5 too large. K already counts from the corner, so add nothing.")
def half_added(K: ndarray, X_WC: ndarray, p_W: ndarray) -> ndarray:
    return pixels_of(K, in_camera(X_WC, p_W)) + 0.5


@project.mistake("K is the wrong way round. With points in rows, multiply by `K.T`.")
def k_untransposed(K: ndarray, X_WC: ndarray, p_W: ndarray) -> ndarray:
    return pixels_of(K.T, in_camera(X_WC, p_W))


@project.mistake("K is the wrong way round. With points in rows, multiply by `K.T`.")
def k_untransposed_throughout(K: ndarray, X_WC: ndarray, p_W: ndarray) -> ndarray:
    p_C = in_camera(X_WC, p_W)
    return pixels_of(K.T, p_C) * p_C[:, 2:] / (p_C @ K)[:, 2:]


@project.mistake("You tested z in the world. Behind the camera means z ≤ 0 in the camera's frame.")
def world_z(K: ndarray, X_WC: ndarray, p_W: ndarray) -> ndarray:
    return np.where(p_W[:, 2:] > 0, sees_behind(K, X_WC, p_W), np.nan)


@project.mistake("Transposing inverts a rotation, but not a whole 4 × 4 pose. Use `np.linalg.inv`.")
def pose_transposed(K: ndarray, X_WC: ndarray, p_W: ndarray) -> ndarray:
    return pixels_of(K, p_W @ X_WC[:3, :3])


@project.mistake("You left out the points behind the camera. Keep their rows, and fill them with NaN.")
def rows_dropped(K: ndarray, X_WC: ndarray, p_W: ndarray) -> ndarray:
    p_C = in_camera(X_WC, p_W)
    return pixels_of(K, p_C[p_C[:, 2] > 0])


def calibrations(rng: np.random.Generator) -> Iterator[Case]:
    for camera, p_W, uv in sightings(rng, 2000):
        uv += rng.uniform(-0.5, 0.5, uv.shape)
        yield Case({"X_WC": camera.X_WC.copy(), "p_W": p_W, "uv": uv}, camera.K)


fit_intrinsics = Exercise("fit_intrinsics", calibrations, tolerance=0.3)


def lines_through(slopes: ndarray, uv: ndarray) -> ndarray:
    (fx, cx), (fy, cy) = (np.polyfit(slopes[:, i], uv[:, i], 1) for i in (0, 1))
    return matrix(fx, fy, cx, cy)


def fitted(X_WC: ndarray, p_W: ndarray, uv: ndarray) -> ndarray:
    p_C = in_camera(X_WC, p_W)
    return lines_through(p_C[:, :2] / p_C[:, 2:], uv)


@fit_intrinsics.mistake("You took the slopes in the world's frame. Move the points into C first.")
def in_the_world(X_WC: ndarray, p_W: ndarray, uv: ndarray) -> ndarray:
    return lines_through(p_W[:, :2] / p_W[:, 2:], uv)


@fit_intrinsics.mistake(
    "You applied `X_WC` to the points. Going from the world to C takes its inverse."
)
def pose_not_inverted(X_WC: ndarray, p_W: ndarray, uv: ndarray) -> ndarray:
    return fitted(lk.geometry.invert(X_WC), p_W, uv)


@fit_intrinsics.mistake(
    "You fitted pixels against x and y. They are linear in the slopes, x / z and y / z."
)
def without_slopes(X_WC: ndarray, p_W: ndarray, uv: ndarray) -> ndarray:
    return lines_through(in_camera(X_WC, p_W), uv)


@fit_intrinsics.mistake(
    "f and c have changed places. `np.polyfit` returns the gradient first, then the intercept."
)
def exchanged(X_WC: ndarray, p_W: ndarray, uv: ndarray) -> ndarray:
    K = fitted(X_WC, p_W, uv)
    return matrix(K[0, 2], K[1, 2], K[0, 0], K[1, 1])


@fit_intrinsics.mistake(
    "You used only two points, and each pixel is a little off. Fit a line through all of them."
)
def two_points(X_WC: ndarray, p_W: ndarray, uv: ndarray) -> ndarray:
    return fitted(X_WC, p_W[:2], uv[:2])


@fit_intrinsics.mistake(
    "cx and cy are 0.5 too large. `uv` holds coordinates, not indices, so add nothing."
)
def centred_again(X_WC: ndarray, p_W: ndarray, uv: ndarray) -> ndarray:
    return fitted(X_WC, p_W, uv + 0.5)


@fit_intrinsics.mistake("You treated `uv` as rows and columns. It is (u, v) already: use it as it is.")
def as_indices(X_WC: ndarray, p_W: ndarray, uv: ndarray) -> ndarray:
    return fitted(X_WC, p_W, uv[:, ::-1] + 0.5)


def unknown_cameras(rng: np.random.Generator) -> Iterator[Case]:
    """The world's origin is in front of the camera, or behind it, so that P's sign goes both ways."""
    for origin_z in (-1.5, 1.5) * 5:
        fx, fy, cx, cy = rng.uniform((450, 560, 340, 190), (520, 640, 370, 220))
        origin_C = (*rng.uniform(-0.5, 0.5, 2), origin_z)
        X_CW = lk.geometry.pose(Rotation.from_quat(rng.normal(size=4)).as_matrix(), origin_C)
        X_WC = lk.geometry.invert(X_CW)
        camera = lk.Camera(width=640, height=480, fx=fx, fy=fy, cx=cx, cy=cy, X_WC=X_WC)
        uv = rng.uniform((0, 0), (640, 480), (100, 2))
        p_W = camera.back_project(uv, rng.uniform(0.6, 1.8, 100))
        yield Case({"p_W": p_W, "uv": uv + rng.uniform(-0.5, 0.5, uv.shape)}, (camera.K, X_WC))


def closeness(result: tuple, case: Case) -> tuple[float, str]:
    """Full marks within 3 px, 5 mm and half a degree, and none from ten times any of those."""
    if not isinstance(result, tuple | list) or [np.shape(each) for each in result] != [(3, 3), (4, 4)]:
        return 0, "Return two arrays: K of shape (3, 3), and then X_WC of shape (4, 4)."
    K, X_WC = result
    true_K, true_X_WC = case.expected
    R_WC = X_WC[:3, :3]
    if not np.allclose(K[2], (0, 0, 1), atol=1e-3):
        return 0, "The last row of K must be (0, 0, 1). Did you scale P before you split it?"
    if not np.allclose(X_WC[3], (0, 0, 0, 1), atol=1e-6):
        return 0, "The last row of a pose must be (0, 0, 0, 1)."
    if not np.allclose(R_WC.T @ R_WC, np.eye(3), atol=0.02):
        return 0, (
            "The top left 3 × 3 of your X_WC is not a rotation. Test the steps in turn: does P give back `uv`, "
            "is r₃ a unit vector, and are r₁ and r₂ unit vectors at right angles to it?"
        )
    if np.linalg.det(R_WC) < 0 or min(K[0, 0], K[1, 1]) < 0:
        return 0, "Your camera is mirrored. Depths and focal lengths must be positive: check P's sign."
    px = np.abs(K - true_K).max()
    mm = 1000 * np.linalg.norm(X_WC[:3, 3] - true_X_WC[:3, 3])
    deg = np.degrees(Rotation.from_matrix(R_WC.T @ true_X_WC[:3, :3]).magnitude())
    worst = np.max([px / 3, mm / 5, deg / 0.5])
    measured = f"K is off by up to {px:.1f} px, and the pose by {mm:.1f} mm and {deg:.2f}°."
    return (10 - worst) / 9, f"{measured} A pass needs 3 px, 5 mm and 0.5°."


def on_one_scale(result: tuple) -> tuple:
    """Sound methods differ by a pixel and a millimetre, and must still match a known mistake."""
    K, X_WC = result
    return K / 500, X_WC


calibrate = Exercise(
    "calibrate", unknown_cameras, score=closeness, points=3, tolerance=0.02, canonical=on_one_scale
)


def resected(p_W: ndarray, uv: ndarray) -> tuple[ndarray, ndarray]:
    """K and X_CW, for the mistakes below to spoil. Fixing P's last entry at 1 leaves a linear fit."""
    p = np.column_stack([p_W, np.ones(len(p_W))])
    A = np.hstack([np.kron(np.eye(2), p), -uv.T.reshape(-1, 1) * np.vstack([p_W, p_W])])
    P = np.append(np.linalg.lstsq(A, uv.T.ravel())[0], 1).reshape(3, 4)
    P /= np.cbrt(np.linalg.det(P[:, :3]))
    K = np.linalg.cholesky((P[:, :3] @ P[:, :3].T)[::-1, ::-1])[::-1, ::-1]
    return K / K[2, 2], np.vstack([np.linalg.solve(K, P), (0, 0, 0, 1)])


@calibrate.mistake("K is right, but the pose is `X_CW`, which is what P holds. Return its inverse.")
def world_to_camera(p_W: ndarray, uv: ndarray) -> tuple:
    return resected(p_W, uv)


@calibrate.mistake(
    "K and the rotation are right, but the position is `t_CW`, the world's origin seen from the camera. "
    "Invert the whole pose."
)
def only_turned_back(p_W: ndarray, uv: ndarray) -> tuple:
    K, X_CW = resected(p_W, uv)
    return K, lk.geometry.pose(X_CW[:3, :3].T, X_CW[:3, 3])


@calibrate.mistake(
    "K and the position are right, but the rotation is `R_CW`. Its rows are the columns of `R_WC`."
)
def only_moved_back(p_W: ndarray, uv: ndarray) -> tuple:
    K, X_CW = resected(p_W, uv)
    return K, lk.geometry.pose(X_CW[:3, :3], np.linalg.inv(X_CW)[:3, 3])


def resized_cameras(rng: np.random.Generator) -> Iterator[Case]:
    for scale in (0.5, 0.25, 2.0):
        scene = lk.Scene.from_xml(
            f"<mujoco><worldbody>{odd_camera(rng).to_mjcf()}</worldbody></mujoco>"
        )
        before, after = (lk.Camera.from_scene(scene, 0, width=round(160 * each)) for each in (1, scale))
        yield Case({"K_opencv": before.to_opencv(), "scale": scale}, after.to_opencv())


resize_opencv = Exercise("resize_opencv", resized_cameras, tolerance=0.01)


@resize_opencv.mistake(
    "Close, but you scaled about OpenCV's origin, which is half a pixel in from the corner."
)
def plainly_scaled(K_opencv: ndarray, scale: float) -> ndarray:
    return np.diag([scale, scale, 1]) @ K_opencv


@resize_opencv.mistake(
    "You scaled the whole matrix. The 1 in its last row is not in pixels, and must stay."
)
def all_scaled(K_opencv: ndarray, scale: float) -> ndarray:
    return K_opencv * scale


@resize_opencv.mistake(
    "The focal lengths are right, but the principal point is in pixels too, and must move."
)
def only_focal(K_opencv: ndarray, scale: float) -> ndarray:
    return K_opencv @ np.diag([scale, scale, 1])


def shifted(K: ndarray, by: float) -> ndarray:
    return matrix(1, 1, by, by) @ K


@resize_opencv.mistake(
    "The half pixel has the wrong sign. OpenCV's principal point is the smaller, so add it first."
)
def wrong_sign(K_opencv: ndarray, scale: float) -> ndarray:
    return shifted(plainly_scaled(shifted(K_opencv, -0.5), scale), 0.5)


@resize_opencv.mistake(
    "This is right in our convention. Subtract the half pixel again, to get back to OpenCV's."
)
def not_converted_back(K_opencv: ndarray, scale: float) -> ndarray:
    return plainly_scaled(shifted(K_opencv, 0.5), scale)
