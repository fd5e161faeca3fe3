"""Lesson 17's exercises. The truths come by other routes than the lesson's: an integral, and the information form."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy import ndarray
from numpy.linalg import inv

from labkit.course import Case, Exercise

Belief = tuple[ndarray, ndarray]


def some_covariance(rng: np.random.Generator, size: int) -> ndarray:
    """Every pair of its coordinates is correlated."""
    mixing = rng.uniform(0.2, 0.5, (size, size)) + np.diag(rng.uniform(0.6, 1, size))
    return mixing @ mixing.T


def carrying(dt: float) -> ndarray:
    return np.eye(4) + dt * np.eye(4, k=2)


def shaking(dt: float, q: float) -> ndarray:
    """Q, as the sum of the kicks that the velocity gets. Simpson's rule is exact for it."""
    kicks = [carrying(left)[:, 2:] @ carrying(left)[:, 2:].T for left in (0, dt / 2, dt)]
    return q * dt * (kicks[0] + 4 * kicks[1] + kicks[2]) / 6


def steps(rng: np.random.Generator) -> Iterator[Case]:
    for _ in range(3):
        x, P = rng.uniform(0.2, 1, 4), some_covariance(rng, 4)
        dt, q = rng.uniform(0.2, 0.7, 2)
        F = carrying(dt)
        yield Case({"x": x, "P": P, "dt": dt, "q": q}, (F @ x, F @ P @ F.T + shaking(dt, q)))


predict = Exercise("predict", steps)


@predict.mistake(
    "The process noise is missing. Without Q, the filter comes to trust its model completely."
)
def no_process_noise(x: ndarray, P: ndarray, dt: float, q: float) -> Belief:
    return carrying(dt) @ x, carrying(dt) @ P @ carrying(dt).T


@predict.mistake(
    "A covariance holds products of two errors, and both of them move. F goes on both sides of P."
)
def one_side(x: ndarray, P: ndarray, dt: float, q: float) -> Belief:
    return carrying(dt) @ x, carrying(dt) @ P + shaking(dt, q)


@predict.mistake("The transpose is on the wrong F. It belongs on the right of P.")
def transposed(x: ndarray, P: ndarray, dt: float, q: float) -> Belief:
    return carrying(dt) @ x, carrying(dt).T @ P @ carrying(dt) + shaking(dt, q)


@predict.mistake(
    "You added Q, but did not move P. An error in the velocity becomes an error in the position."
)
def unmoved(x: ndarray, P: ndarray, dt: float, q: float) -> Belief:
    return carrying(dt) @ x, P + shaking(dt, q)


@predict.mistake("`*` multiplies element by element. The product of matrices is `@`.")
def elementwise(x: ndarray, P: ndarray, dt: float, q: float) -> Belief:
    return carrying(dt) @ x, carrying(dt) * P * carrying(dt).T + shaking(dt, q)


@predict.mistake("The F on the right of P needs a transpose, or the covariance is not symmetric.")
def no_transpose(x: ndarray, P: ndarray, dt: float, q: float) -> Belief:
    return carrying(dt) @ x, carrying(dt) @ P @ carrying(dt) + shaking(dt, q)


def combined(x: ndarray, P: ndarray, z: ndarray, H: ndarray, R: ndarray) -> Belief:
    """Inverse covariances add."""
    after = inv(inv(P) + H.T @ inv(R) @ H)
    return after @ (inv(P) @ x + H.T @ inv(R) @ z), after


def readings(rng: np.random.Generator) -> Iterator[Case]:
    for H in (np.eye(2, 4), rng.uniform(0.3, 1, (2, 4)), np.eye(1, 4, k=1)):
        x = rng.uniform(0.2, 1, 4)
        inputs = {"x": x, "P": some_covariance(rng, 4), "z": H @ x + rng.uniform(0.5, 1, len(H))}
        inputs |= {"H": H, "R": some_covariance(rng, len(H))}
        yield Case(inputs, combined(**inputs))


update = Exercise("update", readings)


@update.mistake("The mean is right, but P is as it was. A measurement must also shrink the covariance.")
def same_covariance(x: ndarray, P: ndarray, z: ndarray, H: ndarray, R: ndarray) -> Belief:
    return combined(x, P, z, H, R)[0], P


@update.mistake("S lacks R, so you take the measurement to be exact.")
def exact_sensor(x: ndarray, P: ndarray, z: ndarray, H: ndarray, R: ndarray) -> Belief:
    K = P @ H.T @ inv(H @ P @ H.T)
    return x + K @ (z - H @ x), P - K @ H @ P


@update.mistake(
    "The mean moves away from the measurement. The innovation is what you saw less what you expected."
)
def backward(x: ndarray, P: ndarray, z: ndarray, H: ndarray, R: ndarray) -> Belief:
    mean, after = combined(x, P, z, H, R)
    return 2 * x - mean, after


@update.mistake("`1 - K @ H` takes every element from 1. The identity matrix is `np.eye(len(x))`.")
def one_for_identity(x: ndarray, P: ndarray, z: ndarray, H: ndarray, R: ndarray) -> Belief:
    K = P @ H.T @ inv(H @ P @ H.T + R)
    return x + K @ (z - H @ x), (1 - K @ H) @ P


@update.mistake("The mean is right, but `*` multiplies P element by element. Use `@`.")
def elementwise_shrink(x: ndarray, P: ndarray, z: ndarray, H: ndarray, R: ndarray) -> Belief:
    K = P @ H.T @ inv(H @ P @ H.T + R)
    return x + K @ (z - H @ x), (np.eye(len(x)) - K @ H) * P


@update.mistake("`1 / S` inverts each element, and not the matrix. Use `np.linalg.inv`.")
def reciprocal(x: ndarray, P: ndarray, z: ndarray, H: ndarray, R: ndarray) -> Belief:
    K = P @ H.T @ (1 / (H @ P @ H.T + R))
    return x + K @ (z - H @ x), P - K @ H @ P


def scans(rng: np.random.Generator) -> Iterator[Case]:
    """Candidates are placed at known numbers of standard deviations, along the axes of a long, tilted ellipse."""
    layouts = (
        ("the nearest in metres is outside the gate", [(0, 4.5), (2.2, 0), (-3.2, 0)], 1),
        ("two are inside the gate", [(0, 2.6), (0, -8), (-1.5, 0.5)], 2),
        ("none is inside the gate", [(0, 4.2), (5, 0)], None),
        ("the only candidate is far outside the gate", [(20, 0)], None),
        ("the best is the first", [(3.3, 0), (0, 6)], 0),
        ("there is one candidate", [(0, 1)], 0),
        ("there is no candidate", [], None),
    )
    for about, deviations, best in layouts:
        angle = rng.uniform(0.5, 1.1)
        turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
        axes = turn * rng.uniform((0.03, 0.003), (0.05, 0.005))
        predicted = rng.uniform(0.3, 0.7, 2)
        candidates = predicted + np.reshape(deviations, (-1, 2)) @ axes.T
        inputs = {"candidates": candidates, "predicted": predicted, "S": axes @ axes.T, "limit": 13.8}
        yield Case(inputs, best, f"one where {about}")


choose = Exercise("choose", scans)


def nis_of(candidates: ndarray, predicted: ndarray, S: ndarray) -> ndarray:
    return np.array([(z - predicted) @ inv(S) @ (z - predicted) for z in candidates])


def least_within(costs: ndarray, limit: float) -> int | None:
    return int(costs.argmin()) if (costs <= limit).any() else None


@choose.mistake(
    "You measure in metres, or weigh by S itself. Weigh each innovation by the inverse of S."
)
def euclidean(candidates: ndarray, predicted: ndarray, S: ndarray, limit: float) -> int | None:
    return least_within(nis_of(candidates, predicted, np.eye(2)), limit)


@choose.mistake("You always take a candidate. If even the best is over the limit, return None.")
def no_gate(candidates: ndarray, predicted: ndarray, S: ndarray, limit: float) -> int | None:
    return least_within(nis_of(candidates, predicted, S), np.inf)


@choose.mistake("You take the first candidate inside the gate. Take the one with the least NIS.")
def first_inside(candidates: ndarray, predicted: ndarray, S: ndarray, limit: float) -> int | None:
    inside = np.flatnonzero(nis_of(candidates, predicted, S) <= limit)
    return int(inside[0]) if len(inside) else None


@choose.mistake("You use only the diagonal of S. The ellipse is tilted, so invert the whole matrix.")
def diagonal(candidates: ndarray, predicted: ndarray, S: ndarray, limit: float) -> int | None:
    return least_within(nis_of(candidates, predicted, np.diag(np.diag(S))), limit)


@choose.mistake(
    "You compare the Mahalanobis distance with the limit, which is for its square, the NIS."
)
def rooted(candidates: ndarray, predicted: ndarray, S: ndarray, limit: float) -> int | None:
    return least_within(np.sqrt(nis_of(candidates, predicted, S)), limit)


@choose.mistake(
    "You test only the candidate that is nearest in metres. Another may have a smaller NIS."
)
def nearest_then_gate(candidates: ndarray, predicted: ndarray, S: ndarray, limit: float) -> int | None:
    nearest = euclidean(candidates, predicted, S, np.inf)
    return (
        nearest if nearest is not None and nis_of(candidates, predicted, S)[nearest] <= limit else None
    )


@choose.mistake("Your index counts only the candidates inside the gate. It must count all of them.")
def renumbered(candidates: ndarray, predicted: ndarray, S: ndarray, limit: float) -> int | None:
    nis = nis_of(candidates, predicted, S)
    return least_within(nis[nis <= limit], limit)


PICTURES = 330
HIDDEN = range(120, 150)
#: The pictures that are scored: all but the first second, the hidden second, and the two seconds after it.
BEFORE = slice(30, HIDDEN.start)
AFTER = slice(HIDDEN.stop + 60, PICTURES)
SIGMA = 0.003


def recordings(rng: np.random.Generator) -> Iterator[Case]:
    """An object that wanders as the model says, but turns back while it is hidden. Pictures come unevenly."""
    for process_noise in (0.022, 0.004, 0.002, 0.001):
        q, heading = process_noise**2, rng.uniform(0, 2 * np.pi)
        intervals = rng.uniform(0.5, 1.5, PICTURES) / 30
        times = np.cumsum(intervals) - intervals[0]
        state = np.array([0.5, 0, 0.7 * np.cos(heading), 0.7 * np.sin(heading)])
        truth, detections = [], []
        for index, dt in enumerate(intervals):
            kick = np.linalg.cholesky(shaking(dt, q)) @ rng.normal(size=4)
            state = carrying(dt) @ state + kick
            if index == HIDDEN.start + 5:
                state[2:] *= -1
            found = [] if index in HIDDEN or index % 12 == 11 else [rng.normal(state[:2], SIGMA)]
            if index > 5 and (index % 24 == 11 or rng.random() < 0.3):
                bearing, distance = rng.uniform((0, 0.1), (2 * np.pi, 0.4))
                found.append(state[:2] + distance * np.array([np.cos(bearing), np.sin(bearing)]))
            truth.append(state[:2])
            detections.append(rng.permutation(np.reshape(found, (-1, 2))))
        yield Case({"times": times, "detections": detections, "sigma": SIGMA, "q": q}, np.array(truth))


def closeness(result: ndarray, case: Case) -> tuple[float, str]:
    """Half of the marks for each side of the gap: all of them up to 3.2 mm, and none from 3.8 mm, as one frame has."""
    if np.shape(result) != (PICTURES, 2):
        return 0, f"Return one position for each picture, with shape ({PICTURES}, 2)."
    errors_mm = 1000 * np.linalg.norm(np.asarray(result, float) - case.expected, axis=1)
    before, after = (np.nan_to_num(errors_mm[part].mean(), nan=np.inf) for part in (BEFORE, AFTER))
    measured = f"The mean error is {before:.1f} mm before the gap and {after:.1f} mm after it. A pass needs 3.2 mm."
    if before > 3.2:
        measured += (
            " Does each dt come from `times`? Does R hold sigma squared, and is q used as it is?"
            " Has the first velocity a large variance? Is index 0 taken for a miss, as by `if best:`?"
        )
    elif after > 3.2:
        measured += " The object turned back while it was hidden. Do you start again, with a new P too?"
    return np.clip((3.8 - np.array([before, after])) / 0.6, 0, 1).mean(), measured


follow = Exercise("follow", recordings, score=closeness, points=3, tolerance=0.002)


def filtered(
    times: ndarray, detections: list[ndarray], sigma: float, q: float, limit: float
) -> ndarray:
    """It never starts again."""
    H, R = np.eye(2, 4), sigma**2 * np.eye(2)
    x, P = np.append(detections[0][0], (0, 0)), np.diag([sigma**2, sigma**2, 1, 1])
    path = [x[:2]]
    for dt, candidates in zip(np.diff(times), detections[1:], strict=True):
        F = carrying(dt)
        x, P = F @ x, F @ P @ F.T + shaking(dt, q)
        best = least_within(nis_of(candidates, x[:2], P[:2, :2] + R), limit)
        if best is not None:
            x, P = combined(x, P, candidates[best], H, R)
        path.append(x[:2])
    return np.array(path)


@follow.mistake(
    "False detections pull your estimate away. Use a detection only if it is inside the gate."
)
def ungated(times: ndarray, detections: list[ndarray], sigma: float, q: float) -> ndarray:
    return filtered(times, detections, sigma, q, np.inf)


@follow.mistake(
    "After the gap, your gate shuts the object out for good. Count the misses, and start again."
)
def never_restarts(times: ndarray, detections: list[ndarray], sigma: float, q: float) -> ndarray:
    return filtered(times, detections, sigma, q, 13.8)
