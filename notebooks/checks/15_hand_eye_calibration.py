"""Lesson 15's exercises. The truth is the mounting and the clock that made the recording."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy import ndarray
from numpy.linalg import inv
from scipy.spatial.transform import Rotation

from labkit.course import Case, Exercise
from labkit.geometry import pose

Pair = tuple[ndarray, ndarray]


def some_pose(rng: np.random.Generator, reach: float = 0.5) -> ndarray:
    signs = rng.choice((-1, 1), (2, 3))
    turn = Rotation.from_rotvec(signs[0] * rng.uniform(0.4, 0.9, 3))
    return pose(turn.as_matrix(), signs[1] * rng.uniform(reach / 2, reach, 3))


def two_stops(rng: np.random.Generator) -> Iterator[Case]:
    for _ in range(3):
        X_BH1, A, X_HC, X_BT = (some_pose(rng) for _ in range(4))
        X_BH2 = X_BH1 @ A
        X_C1T, X_C2T = (inv(X_BH @ X_HC) @ X_BT for X_BH in (X_BH1, X_BH2))
        inputs = {"X_BH1": X_BH1, "X_BH2": X_BH2, "X_C1T": X_C1T, "X_C2T": X_C2T}
        yield Case(inputs, (A, inv(X_HC) @ A @ X_HC))


def either_way(result: Pair) -> ndarray:
    """The motion from pose 2 back to pose 1 satisfies the equation too."""
    both = np.asarray(result, float)
    return min(both, inv(both), key=lambda each: each[0, 0, 1] - each[0, 1, 0])


motions = Exercise("motions", two_stops, canonical=either_way)


@motions.mistake(
    "Your A is the motion in the base's frame. It must be in the hand's own: X_H1B @ X_BH2."
)
def in_the_base(X_BH1: ndarray, X_BH2: ndarray, X_C1T: ndarray, X_C2T: ndarray) -> Pair:
    return X_BH2 @ inv(X_BH1), X_C1T @ inv(X_C2T)


@motions.mistake(
    "You formed B as you did A, but here the camera is the first letter. The T's must meet and cancel."
)
def like_a(X_BH1: ndarray, X_BH2: ndarray, X_C1T: ndarray, X_C2T: ndarray) -> Pair:
    return inv(X_BH1) @ X_BH2, inv(X_C1T) @ X_C2T


@motions.mistake("Your two motions run opposite ways. Both must go from pose 1 to pose 2.")
def opposite(X_BH1: ndarray, X_BH2: ndarray, X_C1T: ndarray, X_C2T: ndarray) -> Pair:
    return inv(X_BH1) @ X_BH2, X_C2T @ inv(X_C1T)


@motions.mistake("You transposed a pose. That inverts a rotation, but not a 4 × 4 transform.")
def transposed(X_BH1: ndarray, X_BH2: ndarray, X_C1T: ndarray, X_C2T: ndarray) -> Pair:
    return X_BH1.T @ X_BH2, X_C1T @ X_C2T.T


def axes(rng: np.random.Generator) -> Iterator[Case]:
    """SciPy's answer is the truth. In the last case, noise makes a reflection fit better than any rotation."""
    for count, mirror in ((2, 1), (6, 1), (6, -1)):
        beta = rng.uniform(-1, 1, (count, 3)) * (1, 1, 0.05) + (0.3, 0.3, 0)
        beta[:2, :2] += 2 * np.eye(2)
        alpha = (beta * (1, 1, mirror)) @ some_pose(rng)[:3, :3].T + rng.normal(0, 0.002, beta.shape)
        alpha[0] += rng.uniform(0.05, 0.1) * alpha[1]
        yield Case({"alpha": alpha, "beta": beta}, Rotation.align_vectors(alpha, beta)[0].as_matrix())


best_rotation = Exercise("best_rotation", axes)


@best_rotation.mistake("This is the inverse: it carries alpha onto beta. M has alpha on the left.")
def inverse(alpha: ndarray, beta: ndarray) -> ndarray:
    return Rotation.align_vectors(beta, alpha)[0].as_matrix()


@best_rotation.mistake(
    "One of your results is a reflection, with a determinant of -1. Correct its last axis."
)
def reflection(alpha: ndarray, beta: ndarray) -> ndarray:
    U, _, Vt = np.linalg.svd(alpha.T @ beta)
    return U @ Vt


@best_rotation.mistake("`np.linalg.svd` already returns V transposed. Do not transpose it again.")
def transposed_twice(alpha: ndarray, beta: ndarray) -> ndarray:
    _, _, Vt = np.linalg.svd(alpha.T @ beta)
    return Rotation.align_vectors(alpha, beta)[0].as_matrix() @ Vt.T @ Vt.T


def speed_records(rng: np.random.Generator) -> Iterator[Case]:
    for sign in (-1, 1, -1):
        rates, phases = rng.uniform((1, 0), (4, 6), (3, 2)).T
        offset = sign * 0.005 * rng.integers(6, 30)
        t_hand = np.arange(0, 8, 0.02)
        t_camera = np.arange(rng.uniform(1, 1.5), 7, 1 / 30)
        hand, camera = (
            3 + np.sin(np.outer(t, rates) + phases).sum(axis=1) for t in (t_hand, t_camera + offset)
        )
        inputs = {"t_hand": t_hand, "speed_hand": hand, "t_camera": t_camera}
        inputs["speed_camera"] = camera + rng.normal(0, 0.002, len(camera))
        inputs["speed_camera"][0] += 0.05  # one sample must not decide
        inputs["candidates"] = 0.005 * np.arange(-40, 41)
        yield Case(inputs, offset)


time_offset = Exercise("time_offset", speed_records, tolerance=0.001)


def costs(
    t_hand: ndarray, speed_hand: ndarray, t_camera: ndarray, speed_camera: ndarray, candidates: ndarray
) -> ndarray:
    return np.square(np.interp(t_camera + candidates[:, None], t_hand, speed_hand) - speed_camera).sum(
        axis=1
    )


@time_offset.mistake("The sign is wrong. Look the hand up at the camera's stamp plus the offset.")
def wrong_sign(*records: ndarray) -> float:
    return -records[-1][costs(*records).argmin()]


@time_offset.mistake("This is the best candidate's index. Return the candidate itself, in seconds.")
def index(*records: ndarray) -> float:
    return float(costs(*records).argmin())


def recordings(rng: np.random.Generator) -> Iterator[Case]:
    """A smooth wave at a target, in 90 poses. With more noise, luck would decide for some ways of pairing them."""
    for _ in range(3):
        X_HC, X_BT = some_pose(rng, reach=0.1), some_pose(rng)
        phases = rng.uniform((0, 1, 1.5), (0.3, 1.3, 1.8))
        waves = np.sin(np.outer(np.linspace(0, 2 * np.pi, 90), (1, 2, 1)) + phases)
        R_TC = Rotation.from_rotvec(waves * (0.5, 0.4, 0.7)).as_matrix()
        X_TC = np.array(
            [pose(R, R @ (0, 0, -0.3) + 0.04 * wave) for R, wave in zip(R_TC, waves[::-1], strict=True)]
        )
        turns = Rotation.from_rotvec(rng.normal(0, 0.0012, (90, 3))).as_matrix()
        errors = np.array([pose(turn, rng.normal(0, 0.0002, 3)) for turn in turns])
        yield Case({"X_BH": X_BT @ X_TC @ inv(X_HC), "X_CT": inv(X_TC) @ errors}, X_HC)


def closeness(result: ndarray, case: Case) -> tuple[float, str]:
    """Full marks within 2 mm and 0.3°, and none from eleven times either."""
    if np.shape(result) != (4, 4) or not np.allclose(result[3], (0, 0, 0, 1)):
        return 0, "Return a pose of shape (4, 4), whose last row is 0, 0, 0, 1."
    mm = 1000 * np.linalg.norm((result - case.expected)[:3, 3])
    deg = np.degrees(np.linalg.norm((result - case.expected)[:3, :3]) / np.sqrt(2))
    measured = f"It is off by {mm:.1f} mm and {deg:.2f}°, and a pass needs 2 mm and 0.3°."
    if mm < 20 and deg < 3:
        measured += (
            " To average the noise away, use many pairs, with large turns and no pose in common."
        )
    elif deg < 0.3:
        measured += (
            " The rotation is right, so look at the translation's equation: is R_X applied to t_B?"
        )
    return (11 - np.maximum(mm / 2, deg / 0.3)) / 10, measured


solve_hand_eye = Exercise("solve_hand_eye", recordings, score=closeness, points=3, tolerance=0.008)


def solved(X_BH: ndarray, X_CT: ndarray) -> ndarray:
    A = inv(X_BH) @ np.roll(X_BH, 30, axis=0)
    B = X_CT @ inv(np.roll(X_CT, 30, axis=0))
    alpha, beta = (Rotation.from_matrix(each[:, :3, :3]).as_rotvec() for each in (A, B))
    R = Rotation.align_vectors(alpha, beta)[0].as_matrix()
    sides = B[:, :3, 3] @ R.T - A[:, :3, 3]
    return pose(R, np.linalg.lstsq(np.vstack(A[:, :3, :3] - np.eye(3)), sides.ravel())[0])


@solve_hand_eye.mistake("This is X_CH, the hand in the camera's frame. Return its inverse.")
def inverted(X_BH: ndarray, X_CT: ndarray) -> ndarray:
    return inv(solved(X_BH, X_CT))


@solve_hand_eye.mistake(
    "The rotation is right, but the position has the wrong sign. Solve (R_A - I) t = R_X t_B - t_A."
)
def wrong_side(X_BH: ndarray, X_CT: ndarray) -> ndarray:
    X_HC = solved(X_BH, X_CT)
    return pose(X_HC[:3, :3], -X_HC[:3, 3])
