"""The checks of lessons 00 to 06, given answers that neither the notebooks nor the checks files hold."""

import functools

import cv2
import numpy as np
import pytest
from scipy import ndimage
from scipy.optimize import least_squares
from scipy.spatial import KDTree

import labkit as lk

LESSONS = {
    "calibrate": "01_camera_model",
    "find_centre": "02_depth_and_point_clouds",
    "locate": "03_camera_as_position_sensor",
    "icp": "03_camera_as_position_sensor",
    "from_ned": "05_camera_modalities",
    "slope_deg": "05_camera_modalities",
    "dense_flow": "05_camera_modalities",
    "camera_sees": "06_sensor_coverage",
}
lesson = functools.cache(lk.Lesson)


def check(name, function, seed=0):
    return lesson(LESSONS[name]).exercises[name].check(function, seed=seed)


def camera_of(K, X_WC, depth):
    height, width = depth.shape
    return lk.Camera(width=width, height=height, fx=K[0, 0], fy=K[1, 1], cx=K[0, 2], cy=K[1, 2], X_WC=X_WC)


def by_opencv(p_W, uv):
    guess = np.array([[500.0, 0, 320], [0, 500, 240], [0, 0, 1]])
    flags = cv2.CALIB_USE_INTRINSIC_GUESS | cv2.CALIB_ZERO_TANGENT_DIST
    flags |= cv2.CALIB_FIX_K1 | cv2.CALIB_FIX_K2 | cv2.CALIB_FIX_K3
    views = [np.float32(p_W)], [np.float32(uv)]
    _, K, _, [turn], [shift] = cv2.calibrateCamera(*views, (640, 480), guess, None, flags=flags)
    return K, np.linalg.inv(lk.geometry.pose(cv2.Rodrigues(turn)[0], shift.ravel()))


def by_cleaning_the_masks(depths, masks, Ks, X_WCs):
    clouds = []
    for depth, mask, K, X_WC in zip(depths, masks, Ks, X_WCs, strict=True):
        patches, _ = ndimage.label(ndimage.binary_erosion(mask))
        largest = patches == np.bincount(patches[patches > 0]).argmax()
        v, u = np.nonzero(largest & np.isfinite(depth))
        clouds.append(camera_of(K, X_WC, depth).back_project(np.column_stack([u, v]) + 0.5, depth[v, u]))
    return (np.vstack(clouds).min(axis=0) + np.vstack(clouds).max(axis=0)) / 2


def by_a_general_solver(model_O, p_W):
    tree = KDTree(model_O)

    def gaps(pose):
        p_O = (p_W - (*pose[:2], 0)) @ lk.geometry.rotation_z(pose[2])
        return (p_O - model_O[tree.query(p_O)[1]]).ravel()

    fits = []
    for yaw in np.linspace(-np.pi, np.pi, 6, endpoint=False):
        x, y, _ = p_W.mean(axis=0) - lk.geometry.rotation_z(yaw) @ model_O.mean(axis=0)
        fits.append(least_squares(gaps, (x, y, yaw), x_scale=(1, 1, 30)))
    return min(fits, key=lambda fit: fit.cost).x


def by_ids_and_depth(K, first, second, margin=0.15):
    before, after = (camera_of(K, each["X_WC"], each["depth"]) for each in (first, second))
    flow = np.full((*first["depth"].shape, 2), np.nan)
    for geom, motion in enumerate(second["X_WG"] @ np.linalg.inv(first["X_WG"])):
        v, u = np.nonzero(first["geom"] == geom)
        uv = np.column_stack([u, v]) + 0.5
        p_W = lk.geometry.transform(motion, before.back_project(uv, first["depth"][v, u]))
        landing = after.project(p_W)
        inside = ((landing >= 0) & (landing < (after.width, after.height))).all(axis=1)
        column, row = landing[inside].astype(int).T
        z = (p_W[inside] - after.position) @ after.X_WC[:3, 2]
        inside[inside] = (second["geom"][row, column] == geom) & (
            abs(second["depth"][row, column] - z) < margin * z
        )
        flow[v[inside], u[inside]] = (landing - uv)[inside]
    return flow


def by_each_face(p_W, X_WS, boxes, fovy_deg, aspect, near, far):
    origin = X_WS[:3, 3]
    x, y, z = np.linalg.solve(X_WS[:3, :3], (p_W - origin).T)
    slope = np.tan(np.radians(fovy_deg / 2))
    distance = np.sqrt(x * x + y * y + z * z)
    seen = (
        (x > 0) & (abs(z / x) < slope) & (abs(y / x) < slope * aspect) & (near < distance) & (distance < far)
    )
    for box in boxes:
        for side, axis in np.ndindex(2, 3):
            s = (box[side, axis] - origin[axis]) / (p_W[:, axis] - origin[axis])
            hit = origin + s[:, None] * (p_W - origin)
            within = np.delete((hit > box[0]) & (hit < box[1]), axis, axis=1).all(axis=1)
            seen &= ~(within & (s > 0) & (s < 1))
    return seen


OTHER_METHODS = {
    "calibrate": by_opencv,
    "find_centre": by_cleaning_the_masks,
    "icp": by_a_general_solver,
    "dense_flow": by_ids_and_depth,
    "camera_sees": by_each_face,
}


@pytest.mark.parametrize("name", OTHER_METHODS)
def test_a_build_passes_another_sound_method(name):
    verdict = check(name, OTHER_METHODS[name])
    assert verdict, verdict.message


@pytest.mark.parametrize(
    ("name", "idle"),
    [
        ("calibrate", lambda p_W, uv: (np.array([[485, 0, 355], [0, 600, 205], [0, 0, 1]]), np.eye(4))),
        ("find_centre", lambda depths, masks, Ks, X_WCs: X_WCs[:, :3, 3].mean(axis=0)),
        ("icp", lambda model_O, p_W: (*p_W.mean(axis=0)[:2], 0)),
        ("dense_flow", lambda K, first, second: np.full((*first["depth"].shape, 2), np.nan)),
        ("camera_sees", lambda p_W, *_: np.zeros(len(p_W), bool)),
    ],
)
def test_a_build_that_does_no_work_earns_next_to_nothing(name, idle):
    assert check(name, idle).score < 0.05


def test_a_flow_with_no_margin_or_slightly_off_is_told_its_likely_cause():
    no_margin = check("dense_flow", lambda K, first, second: by_ids_and_depth(K, first, second, margin=0))
    slightly_off = check("dense_flow", lambda K, first, second: by_ids_and_depth(K, first, second) + 0.2)
    assert "with a margin?" in no_margin.message
    assert "each pixel's centre" in slightly_off.message


@pytest.mark.parametrize(
    "on_top",
    [
        lambda z, height: z > height - 0.001,
        lambda z, height: z >= height - 0.001,
        lambda z, height: abs(z - height) < 0.001,
    ],
)
def test_a_forgotten_table_is_named(on_top):
    def locate(points, height, table_z):
        return np.array([*points[on_top(points[:, 2], height), :2].mean(axis=0), table_z + height / 2])

    assert "leaves out `table_z`" in check("locate", locate).message


@pytest.mark.parametrize("decode", [lambda c: c * 2 / 255 - 1, lambda c: (c - 128) / 128])
def test_an_overflow_of_the_colours_is_named(decode):
    def slope_deg(colours):
        n = decode(colours)
        return np.degrees(np.arctan2(np.hypot(n[:, 0], n[:, 1]), n[:, 2]))

    assert "overflowed" in check("slope_deg", slope_deg).message


@pytest.mark.parametrize("sign", [1, -1])
def test_either_sign_of_a_quaternion_passes_and_is_the_one_shown(sign):
    def from_ned(position, orientation, scale=1):
        x, y, z, w = sign * orientation
        return np.array([*position * (1, -1, -1) * scale, w, x, -y, -z])

    assert check("from_ned", from_ned)
    verdict = check("from_ned", functools.partial(from_ned, scale=2))
    quaternion = str(verdict.actual[3:].round(4).tolist())[1:]
    assert verdict.message.count(quaternion) == 2
