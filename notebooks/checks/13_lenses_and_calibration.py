"""Lesson 13's exercises. The truth comes from OpenCV's projection, and from the lens that made the corners."""

from __future__ import annotations

from collections.abc import Iterator

import cv2
import numpy as np
from numpy import ndarray
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

import labkit as lk
from labkit.course import Case, Exercise

Pair = tuple[ndarray, ndarray]


def through_lens(ab: ndarray, coefficients: tuple[float, ...]) -> ndarray:
    p_C = np.column_stack([ab, np.ones(len(ab))])
    return cv2.projectPoints(p_C, np.zeros(3), np.zeros(3), np.eye(3), np.array(coefficients))[0][:, 0]


def off_axis(rng: np.random.Generator) -> ndarray:
    return rng.uniform((0.45, 0.2), (0.6, 0.35), (4, 2)) * [(1, 1), (-1, 1), (1, -1), (-0.5, -1.5)]


def lenses(rng: np.random.Generator) -> Iterator[Case]:
    for _ in range(3):
        ab = off_axis(rng)
        k1, k2, p1, p2 = rng.uniform((-0.3, 0.05, 0.005, -0.02), (-0.1, 0.1, 0.01, -0.01)).round(3)
        inputs = {"a": ab[:, 0], "b": ab[:, 1], "k1": k1, "k2": k2, "p1": p1, "p2": p2}
        yield Case(inputs, through_lens(ab, (k1, k2, p1, p2)).T)


distort = Exercise("distort", lenses)


def bent(a: ndarray, b: ndarray, s: ndarray, p1: float, p2: float) -> Pair:
    r2 = a**2 + b**2
    return s * a + 2 * p1 * a * b + p2 * (r2 + 2 * a**2), s * b + 2 * p2 * a * b + p1 * (r2 + 2 * b**2)


@distort.mistake("You exchanged p1 and p2. In the line for a, p1 goes with the product a b.")
def swapped(a: ndarray, b: ndarray, k1: float, k2: float, p1: float, p2: float) -> Pair:
    r2 = a**2 + b**2
    return bent(a, b, 1 + k1 * r2 + k2 * r2**2, p2, p1)


@distort.mistake("Your powers are too high. If r2 is the square of r, then the fourth power is r2**2.")
def squared_twice(a: ndarray, b: ndarray, k1: float, k2: float, p1: float, p2: float) -> Pair:
    r2 = a**2 + b**2
    return bent(a, b, 1 + k1 * r2 + k2 * r2**4, p1, p2)


@distort.mistake("r2 is already the square of r. The series is in r2 and r2**2.")
def r2_as_r(a: ndarray, b: ndarray, k1: float, k2: float, p1: float, p2: float) -> Pair:
    r2 = a**2 + b**2
    return bent(a, b, 1 + k1 * r2**2 + k2 * r2**4, p1, p2)


@distort.mistake("Your series is in r and r². It has only even powers: r² and r⁴.")
def odd_power(a: ndarray, b: ndarray, k1: float, k2: float, p1: float, p2: float) -> Pair:
    r = np.hypot(a, b)
    return bent(a, b, 1 + k1 * r + k2 * r**2, p1, p2)


@distort.mistake("The scale s lacks its leading 1. A perfect lens must leave a point where it is.")
def no_one(a: ndarray, b: ndarray, k1: float, k2: float, p1: float, p2: float) -> Pair:
    r2 = a**2 + b**2
    return bent(a, b, k1 * r2 + k2 * r2**2, p1, p2)


def distorted_points(rng: np.random.Generator) -> Iterator[Case]:
    for k1 in (rng.uniform(-0.3, -0.2), rng.uniform(0.1, 0.2), rng.uniform(-0.2, -0.15)):
        ab, k2 = off_axis(rng), rng.uniform(0.03, 0.08)
        yield Case({"seen": through_lens(ab, (k1, k2, 0, 0)), "k1": k1, "k2": k2}, ab)


undistort = Exercise("undistort", distorted_points)


def scale(ab: ndarray, k1: float, k2: float) -> ndarray:
    r2 = np.sum(ab**2, axis=1, keepdims=True)
    return 1 + k1 * r2 + k2 * r2**2


@undistort.mistake(
    "You divided once. The scale belongs to the undistorted point, so work it out again, and repeat."
)
def one_round(seen: ndarray, k1: float, k2: float) -> ndarray:
    return seen / scale(seen, k1, k2)


@undistort.mistake("You applied the lens again. To undo it, divide by the scale.")
def forwards(seen: ndarray, k1: float, k2: float) -> ndarray:
    return seen * scale(seen, k1, k2)


@undistort.mistake(
    "Negated coefficients are only roughly the inverse. Divide by the scale, and repeat."
)
def negated(seen: ndarray, k1: float, k2: float) -> ndarray:
    return seen * scale(seen, -k1, -k2)


def all_round(rng: np.random.Generator) -> Iterator[Case]:
    """Points are made from the angles that the answer must recover."""
    for _ in range(3):
        theta = np.radians(rng.uniform((10, 40, 70, 95), (30, 60, 85, 110)))
        heading = rng.uniform(0.3, 1.2, 4) + rng.permutation(4) * np.pi / 2
        around = np.column_stack([np.cos(heading), np.sin(heading)])
        p_C = np.column_stack([np.sin(theta)[:, None] * around, np.cos(theta)]) * rng.uniform(
            2, 4, (4, 1)
        )
        f, cx, cy = rng.uniform((200, 600, 450), (250, 680, 510)).round()
        yield Case({"p_C": p_C, "f": f, "cx": cx, "cy": cy}, f * theta[:, None] * around + (cx, cy))


fisheye_pixels = Exercise("fisheye_pixels", all_round, tolerance=1e-4)


def at_radius(p_C: ndarray, radius: ndarray) -> ndarray:
    return radius[:, None] * p_C[:, :2] / np.linalg.norm(p_C[:, :2], axis=1, keepdims=True)


@fisheye_pixels.mistake("This is a pinhole, whose radius is f tan θ. A fisheye's is f θ.")
def pinhole(p_C: ndarray, f: float, cx: float, cy: float) -> ndarray:
    return f * p_C[:, :2] / p_C[:, 2:] + (cx, cy)


@fisheye_pixels.mistake(
    "Points past 90° land on the wrong side. arctan cannot tell a negative z: use arctan2."
)
def plain_arctan(p_C: ndarray, f: float, cx: float, cy: float) -> ndarray:
    theta = np.arctan(np.linalg.norm(p_C[:, :2], axis=1) / p_C[:, 2])
    return at_radius(p_C, f * theta) + np.array([cx, cy])


@fisheye_pixels.mistake(
    "You took an angle for x and another for y. There is one angle, from the optical axis."
)
def two_angles(p_C: ndarray, f: float, cx: float, cy: float) -> ndarray:
    return f * np.arctan2(p_C[:, :2], p_C[:, 2:]) + (cx, cy)


@fisheye_pixels.mistake("(x, y) gives only the direction. Divide it by its length.")
def not_a_direction(p_C: ndarray, f: float, cx: float, cy: float) -> ndarray:
    theta = np.arctan2(np.linalg.norm(p_C[:, :2], axis=1), p_C[:, 2])
    return f * theta[:, None] * p_C[:, :2] + (cx, cy)


def camera_of(lens: ndarray) -> lk.Camera:
    f, cx, cy, k1, k2 = lens
    return lk.Camera(width=640, height=480, fx=f, fy=f, cx=cx, cy=cy, distortion=(k1, k2, 0, 0))


def views_of_a_board(rng: np.random.Generator) -> Iterator[Case]:
    board = lk.calibration.Board(7, 5, 0.03)
    for _ in range(2):
        lens = rng.uniform((440, 335, 215, -0.3, 0.13), (480, 345, 225, -0.25, 0.16))
        camera = camera_of(lens)
        X_CT = board.poses_in_view(camera, 10, seed=int(rng.integers(2**31)))
        exact = np.array([camera.project(lk.geometry.transform(X, board.points)) for X in X_CT])
        poses = np.column_stack([Rotation.from_matrix(X_CT[:, :3, :3]).as_rotvec(), X_CT[:, :3, 3]])
        inputs = {
            # With twice this noise, even the best fit misses by 0.5 px on a rare set of views.
            "corners": exact + rng.normal(0, 0.01, exact.shape),
            "p_T": board.points,
            "rough_lens": np.array([500.0, 320, 240, 0, 0]),
            "rough_poses": poses * (1, 1, 1, 1, 1, 1.1)
            + rng.normal(0, [0.05] * 3 + [0.005] * 3, poses.shape),
        }
        yield Case(inputs, lens)


def landing_places(lens: ndarray) -> ndarray:
    """The pixels of a grid of rays over most of the picture."""
    f, cx, cy, k1, k2 = lens
    ab = np.dstack(np.meshgrid(np.linspace(-0.55, 0.55, 7), np.linspace(-0.4, 0.4, 5))).reshape(-1, 2)
    return f * ab * scale(ab, k1, k2) + (cx, cy)


def closeness(result: ndarray, case: Case) -> tuple[float, str]:
    """Full marks within 0.5 px, and none from 10.5 px."""
    if np.shape(result) != (5,):
        return 0, "Return the five numbers f, cx, cy, k1 and k2, without the poses."
    miss = np.linalg.norm(landing_places(result) - landing_places(case.expected), axis=1).mean()
    return (
        10.5 - miss
    ) / 10, f"Its rays land {miss:.1f} px from the true ones, and a pass needs 0.5 px."


calibrate = Exercise(
    "calibrate", views_of_a_board, score=closeness, points=3, tolerance=0.3, canonical=landing_places
)


@calibrate.mistake("This is the first guess, unchanged. Return the lens from the solver's result.")
def first_guess(corners: ndarray, p_T: ndarray, rough_lens: ndarray, rough_poses: ndarray) -> ndarray:
    return rough_lens


@calibrate.mistake(
    "You kept the rough poses fixed, so the lens absorbed their errors. Fit the poses with it."
)
def fixed_poses(corners: ndarray, p_T: ndarray, rough_lens: ndarray, rough_poses: ndarray) -> ndarray:
    p_C = np.vstack([Rotation.from_rotvec(row[:3]).apply(p_T) + row[3:] for row in rough_poses])
    ab = p_C[:, :2] / p_C[:, 2:]

    def errors(lens: ndarray) -> ndarray:
        return (lens[0] * ab * scale(ab, *lens[3:]) + lens[1:3] - corners.reshape(-1, 2)).ravel()

    return least_squares(errors, rough_lens).x
