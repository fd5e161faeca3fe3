import numpy as np
import pytest

import labkit as lk
from labkit.course import Case, Exercise


def cases(rng):
    for x in (1.0, 2.0, 3.0, 4.0):
        yield Case({"x": x}, expected=x)


def build():
    return Exercise("near", cases, score=lambda result, case: 1.5 - abs(result - case.expected))


@pytest.mark.parametrize(
    ("function", "status", "score"),
    [
        (lambda x: x + 0.4, "passed", 1),
        (lambda x: x + 1, "wrong", 0.5),
        (lambda x: x if x < 4 else 99, "wrong", 0.75),
        (lambda x: x if x < 3 else np.nan, "wrong", 0.5),
        (lambda x: x if x < 2 else "text", "wrong", 0.25),
        (lambda x: np.inf, "wrong", 0),
        (lambda x: [x, x], "wrong", 0),
        (lambda x: x / (4 - x), "error", 0),
    ],
)
def test_a_build_earns_the_mean_of_its_cases(function, status, score):
    verdict = build().check(function)
    assert (verdict.status, verdict.score) == (status, score)


def test_a_known_mistake_keeps_its_message_and_its_share():
    exercise = build()
    exercise.mistake("One too many.")(lambda x: x + 1)
    verdict = exercise.check(lambda x: 1 + x)
    assert (verdict.message, verdict.score) == ("One too many.", 0.5)


def test_without_a_score_it_is_all_or_nothing():
    exercise = Exercise("same", cases)
    assert exercise.check(lambda x: x).score == 1
    assert exercise.check(lambda x: min(x, 3)).score == 0


def test_labkits_own_work_earns_no_part_credit():
    exercise = Exercise("turn", cases, score=lambda result, case: 0.5)
    assert exercise.check(lambda x: lk.geometry.rotation_z(x)).score == 0
    assert exercise.check(lambda x: np.eye(3)).score == 0.5


def test_a_score_may_say_what_it_measured():
    def score(result, case):
        miss = result - case.expected
        return 1.5 - abs(miss), f"It is off by {miss:g}."

    exercise = Exercise("near", lambda rng: [Case({"x": 2}, 2)], score=score)
    verdict = exercise.check(lambda x: x + 1)
    assert verdict.score == 0.5 and "scores 50% on one case. It is off by 1." in verdict.message
    assert exercise.check(lambda x: x).passed


def test_a_failing_case_shows_each_array_of_a_tuple_whole():
    pair = Exercise("pair", lambda rng: [Case({}, (np.full((3, 3), 0.25), np.full((3, 3), 0.75)))])
    shown = repr(pair.check(lambda: (np.eye(3), np.eye(3))))
    assert shown.count("0.75") >= 9 and "yours[1], shape (3, 3)" in shown


def test_a_builds_mistake_is_named_however_many_points_the_student_returns():
    def all_above(result, case):
        return float(np.min(result) > 0)

    exercise = Exercise("above", cases, score=all_above, canonical=lambda points: np.sign(points.mean()))
    exercise.mistake("They are below.")(lambda x: np.full(3, -x))
    assert exercise.check(lambda x: np.full(5, -2 * x)).message == "They are below."
    assert exercise.check(lambda x: np.array([-x, 3 * x])).status == "wrong"
