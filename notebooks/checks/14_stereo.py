"""Lesson 14's exercises. The truth comes from projected points, and from the simulator's own depths."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy import ndarray
from scipy import ndimage
from scipy.spatial.transform import Rotation

import labkit as lk
from labkit.course import Case, Exercise


def turned(rng: np.random.Generator, low_deg: float, high_deg: float) -> ndarray:
    angles = rng.uniform(low_deg, high_deg, 3) * rng.choice((-1, 1), 3)
    return Rotation.from_rotvec(angles, degrees=True).as_matrix()


def rigs(rng: np.random.Generator) -> Iterator[Case]:
    """F is fitted to matched points by the eight-point algorithm, which needs neither R nor t."""
    for _ in range(3):
        K_L = np.array([[500.0, 0, 320], [0, 520, 240], [0, 0, 1]])
        K_R = np.array([[rng.uniform(700, 800), 0, 400], [0, rng.uniform(700, 800), 300], [0, 0, 1]])
        X_RL = lk.geometry.pose(turned(rng, 8, 15), rng.uniform((-0.3, 0.05, 0.05), (-0.2, 0.1, 0.1)))
        p_L = rng.uniform((-1, -1, 2), (1, 1, 4), (20, 3))
        left, right = p_L @ K_L.T, lk.geometry.transform(X_RL, p_L) @ K_R.T
        equations = np.einsum("ni,nj->nij", right * UNITS, left * UNITS).reshape(-1, 9)
        F = np.linalg.svd(equations)[2][-1].reshape(3, 3) * np.outer(UNITS, UNITS)
        yield Case({"K_L": K_L, "K_R": K_R, "X_RL": X_RL}, F / np.abs(F).max())


#: Pixels in thousands, so that every entry of F counts alike.
UNITS = np.array([1e-3, 1e-3, 1])


def up_to_scale(F: ndarray) -> ndarray:
    balanced = F / np.outer(UNITS, UNITS)
    return balanced / balanced.flat[np.abs(balanced).argmax()]


fundamental = Exercise("fundamental", rigs, tolerance=1e-5, canonical=up_to_scale)


def cross_matrix(X: ndarray) -> ndarray:
    return np.cross(np.eye(3), X[:3, 3])


def in_pixels(E: ndarray, K_L: ndarray, K_R: ndarray) -> ndarray:
    return np.linalg.inv(K_R).T @ E @ np.linalg.inv(K_L)


@fundamental.mistake("This is the essential matrix, which relates rays. F must take pixels.")
def essential(K_L: ndarray, K_R: ndarray, X_RL: ndarray) -> ndarray:
    return cross_matrix(X_RL) @ X_RL[:3, :3]


@fundamental.mistake(
    "Your E has its factors in the wrong order. Turn the ray first, and then cross it with t."
)
def wrong_order(K_L: ndarray, K_R: ndarray, X_RL: ndarray) -> ndarray:
    return in_pixels(X_RL[:3, :3] @ cross_matrix(X_RL), K_L, K_R)


@fundamental.mistake("You exchanged the two camera matrices. The left pixel enters on the right of F.")
def exchanged(K_L: ndarray, K_R: ndarray, X_RL: ndarray) -> ndarray:
    return in_pixels(cross_matrix(X_RL) @ X_RL[:3, :3], K_R, K_L)


@fundamental.mistake("The inverse of K_R must also be transposed, since it acts on a row vector.")
def no_transpose(K_L: ndarray, K_R: ndarray, X_RL: ndarray) -> ndarray:
    return np.linalg.inv(K_R) @ cross_matrix(X_RL) @ X_RL[:3, :3] @ np.linalg.inv(K_L)


@fundamental.mistake("In E you multiplied entry by entry. The matrix product is `@`, not `*`.")
def entry_by_entry(K_L: ndarray, K_R: ndarray, X_RL: ndarray) -> ndarray:
    return in_pixels(cross_matrix(X_RL) * X_RL[:3, :3], K_L, K_R)


def askew_pairs(rng: np.random.Generator) -> Iterator[Case]:
    """The answer comes first. The old left camera is turned from it about its y axis, and then rolled."""
    for _ in range(3):
        X_WC = lk.geometry.pose(turned(rng, 25, 50), rng.uniform(1, 2, 3))
        pan_and_roll = Rotation.from_euler("YZ", rng.uniform(10, 20, 2), degrees=True).as_matrix()
        X_WL = X_WC @ lk.geometry.pose(pan_and_roll, (0, 0, 0))
        X_WR = X_WC @ lk.geometry.pose(turned(rng, 5, 10), (rng.uniform(0.05, 0.2), 0, 0))
        yield Case({"X_WL": X_WL, "X_WR": X_WR}, X_WC[:3, :3])


rectified_rotation = Exercise("rectified_rotation", askew_pairs)


def unit(vector: ndarray) -> ndarray:
    return vector / np.linalg.norm(vector)


def axes_as_rows(X_WL: ndarray, X_WR: ndarray) -> ndarray:
    forward = X_WL[:3, 2]
    x = unit((X_WR - X_WL)[:3, 3])
    z = unit(forward - (forward @ x) * x)
    return np.array([x, np.cross(z, x), z])


rectified_rotation.mistake("Your axes are the rows. In R_WC they are the columns.")(axes_as_rows)


@rectified_rotation.mistake("Your camera faces backward, upside down. y is z × x, in that order.")
def backward(X_WL: ndarray, X_WR: ndarray) -> ndarray:
    return axes_as_rows(X_WL, X_WR).T * (1, -1, -1)


@rectified_rotation.mistake(
    "Your y and z are too short. The old optical axis is not square to x, so normalise their cross product."
)
def too_short(X_WL: ndarray, X_WR: ndarray) -> ndarray:
    R_WC = axes_as_rows(X_WL, X_WR).T
    length = R_WC[:, 2] @ X_WL[:3, 2]
    return R_WC * (1, length, length)


def valleys(rng: np.random.Generator) -> Iterator[Case]:
    """Each row is a parabola near its minimum, and level further away."""
    for _ in range(3):
        lowest = rng.permutation([1, 3, 4, 6]) + rng.uniform(0.15, 0.4, 4) * (1, -1, 1, -1)
        distance = np.minimum(np.abs(np.arange(8) - lowest[:, None]), 1.5)
        yield Case(
            {"costs": rng.uniform(2, 9, (4, 1)) * distance**2 + rng.uniform(1, 5, (4, 1))}, lowest
        )


subpixel = Exercise("subpixel", valleys)


def steps(costs: ndarray) -> ndarray:
    nearby = np.take_along_axis(costs, costs.argmin(axis=1)[:, None] + (-1, 0, 1), axis=1)
    alpha, beta, _ = np.polyfit((-1, 0, 1), nearby.T, 2)
    return -beta / (2 * alpha)


subpixel.mistake("This is only the step. Add it to the best whole disparity.")(steps)

for factor, message in (
    (0, "These are whole disparities. Add the step to the parabola's minimum."),
    (-1, "Your step has the wrong sign. The minimum leans toward the cheaper neighbour."),
    (2, "Your step is twice too large. The denominator has a factor of 2."),
):

    @subpixel.mistake(message)
    def scaled_step(costs: ndarray, factor: float = factor) -> ndarray:
        return costs.argmin(axis=1) + factor * steps(costs)


@subpixel.mistake("You multiplied by C₋ − 2 C₀ + C₊. Put brackets round the whole denominator.")
def no_brackets(costs: ndarray) -> ndarray:
    best = costs.argmin(axis=1)
    before, at, after = np.take_along_axis(costs, best[:, None] + (-1, 0, 1), axis=1).T
    return best + (before - after) / 2 * (before - 2 * at + after)


def textured_pairs(rng: np.random.Generator) -> Iterator[Case]:
    """A board before a gently slanted wall. Each picture samples their textures at its own columns."""
    v, u = np.indices((90, 160)).astype(float)
    for max_disparity in (20, 28):
        wall, board = ndimage.gaussian_filter(rng.normal(128, 190, (2, 90, 200)), (0, 1.2, 1.2))
        far = rng.uniform(3, 5) + v / 45
        near = max_disparity - rng.integers(2, 4) + rng.uniform(0.4, 0.6)

        pictures = []
        for side in (0, 1):
            is_board = (np.abs(u + side * near - 95) < 35) & (np.abs(v - 45) < 25)
            behind = ndimage.map_coordinates(wall, (v, u + side * far))
            in_front = ndimage.map_coordinates(board, (v, u + side * near))
            grey = np.where(is_board, in_front, behind) + rng.normal(0, 2, u.shape)
            pictures.append(grey.round().clip(0, 255).astype(np.uint8))

        is_level = np.abs(v - 45) < 25
        is_board = is_level & (np.abs(u - 95) < 35)
        is_hidden = ~is_board & is_level & (np.abs(u - far + near - 95) < 35)
        truth = np.where(is_board, near, np.where(is_hidden | (u < max_disparity), np.nan, far))
        yield Case({"left": pictures[0], "right": pictures[1], "max_disparity": max_disparity}, truth)


def share_right(result: ndarray, case: Case) -> tuple[float, str]:
    """Full marks from 85% within a quarter of a pixel, and none up to 15%."""
    truth = case.expected
    if np.shape(result) != truth.shape:
        return 0, f"Return one disparity for each pixel, in the shape {truth.shape}."
    misses = np.abs(result - truth)[np.isfinite(truth)]
    close, rough = np.mean(misses <= 0.25), np.mean(misses <= 1)
    measured = f"{close:.0%} of its pixels are within 0.25 px, and a pass needs 85%."
    if rough > 0.85 and rough - close > 0.15:
        measured += f" But {rough:.0%} are within 1 px, so look at the subpixel step."
    elif close > 0.7:
        measured += (
            " The rest are near edges. Is your window small, and is the result for the left picture?"
        )
    else:
        measured += (
            " Compare left[v, u] with right[v, u - d], as floats: a uint8 difference wraps round."
        )
    return (close - 0.15) / 0.7, measured


def signature(disparity: ndarray) -> ndarray:
    """What a mistake does to a patch of wall, whatever the window: its level, and how much is whole."""
    patch = np.asarray(disparity, float)[4:14, 40:150]
    return np.array([np.round(np.median(patch)), np.mean(patch == np.round(patch))])


block_match = Exercise(
    "block_match", textured_pairs, score=share_right, points=3, tolerance=0.02, canonical=signature
)


def cost_volume(left: ndarray, right: ndarray, max_disparity: int) -> ndarray:
    differences = [left - np.roll(right, d, axis=1).astype(float) for d in range(max_disparity + 1)]
    return ndimage.uniform_filter(np.square(differences), (1, 7, 7))


@block_match.mistake(
    "These are whole disparities, so about half are over a quarter of a pixel out. Add exercise 3's step."
)
def whole_pixels(left: ndarray, right: ndarray, max_disparity: int) -> ndarray:
    return cost_volume(left, right, max_disparity).argmin(axis=0)


@block_match.mistake(
    "Your disparities are negative. left[v, u] matches right[v, u - d], with d from 0 up."
)
def negative(left: ndarray, right: ndarray, max_disparity: int) -> ndarray:
    volume = cost_volume(left, right, max_disparity)
    weights = (volume.min(axis=0) / volume) ** 2
    return -np.tensordot(np.arange(len(volume)), weights, 1) / weights.sum(axis=0)
