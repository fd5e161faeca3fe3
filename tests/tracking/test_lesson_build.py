"""Lesson 17's build must pass a sound method that is no Kalman filter, and fail those that do not filter."""

from pathlib import Path

import numpy as np
import pytest

from labkit.course.exercises import exercises_in

FOLLOW = exercises_in(Path(__file__).parents[2] / "notebooks/checks/17_tracking.py")["follow"]


def alpha_beta(times, detections, sigma, q, alpha=0.3, beta=0.05):
    position, velocity, path, misses, hits = detections[0][0], np.zeros(2), [detections[0][0]], 0, 1
    for dt, candidates in zip(np.diff(times), detections[1:], strict=True):
        position = position + dt * velocity
        distances = np.linalg.norm(candidates - position, axis=1)
        misses += 1
        if distances.min(initial=1) < 0.05:
            hits, misses, innovation = hits + 1, 0, candidates[distances.argmin()] - position
            position = position + max(alpha, 2 * (2 * hits - 1) / (hits * (hits + 1))) * innovation
            velocity = velocity + max(beta, 6 / (hits * (hits + 1))) * innovation / dt
        elif misses > 4 and len(candidates):
            position, velocity, misses, hits = candidates[-1], np.zeros(2), 0, 1
        path.append(position)
    return np.array(path)


@pytest.mark.parametrize("seed", range(5))
def test_fixed_gains_pass_and_raw_detections_do_not(seed):
    assert FOLLOW.check(alpha_beta, seed=seed).passed
    raw = FOLLOW.check(lambda *inputs: alpha_beta(*inputs, alpha=1), seed=seed)
    assert not raw.passed and "mean error" in raw.message


def test_a_fixed_interval_between_pictures_does_not_pass():
    def evenly(times, detections, sigma, q):
        return alpha_beta(np.arange(len(times)) / 30, detections, sigma, q)

    verdict = FOLLOW.check(evenly, seed=0)
    assert not verdict.passed and "each dt come from `times`" in verdict.message
