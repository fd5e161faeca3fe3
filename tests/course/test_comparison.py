"""Results that are tuples, dicts, sets and text. Each is judged in the kernel, and as the grader receives it."""

import json
from collections import namedtuple

import numpy as np
import pytest

import labkit as lk
from labkit.course import Case, Exercise
from labkit.course.exercises import Attempt, Trial
from labkit.teaching.grading._results import from_json, to_json

R = np.array([[0.0, -1, 0], [1, 0, 0], [0, 0, 1]])
t = np.array([0.1, 0.2, 0.3])
Pose = namedtuple("Pose", "R t")
FOUND = {"name": "cup", "pose": (R, t), "seen": True}
LOOP = []
LOOP.append({"again": LOOP})


def told(expected, actual, **options):
    exercise = Exercise("f", lambda rng: [Case({}, expected)], **options)
    verdict = exercise.check(lambda: actual)
    sent = from_json(json.loads(json.dumps(to_json(actual))))
    assert Trial(exercise, 0).judge([Attempt(sent)]).status == verdict.status
    return verdict


@pytest.mark.parametrize(
    ("expected", "actual"),
    [
        ((R, t), (R + 1e-7, t)),
        ((R, t), [R.tolist(), tuple(t)]),
        ((R, t), Pose(R, t)),
        (FOUND, {"seen": np.True_, "pose": [R, t], "name": np.str_("cup")}),
        ("cup", "cup"),
        (["a", "b"], np.array(["a", "b"])),
        ([t, t[:2], []], (t, t[:2], np.array([]))),
        ({1: "a", (2, 3): None}, {np.int64(1): "a", (2, 3): None}),
        ({"a", "b"}, frozenset("ba")),
        (None, None),
        ([1, None], np.array([1, np.nan])),
        ((1, 2), np.array([1, 2])),
    ],
)
def test_a_right_result_passes_in_any_container(expected, actual):
    assert told(expected, actual)


@pytest.mark.parametrize(
    ("expected", "actual", "says"),
    [
        ((R, t), (R, -t), "`result[1]` is wrong. Expected 0.1, 0.2, 0.3 (within 1e-06), and got -0.1,"),
        ((R, t), (R.T, t), "`result[0]` is wrong. 2 of 9 numbers are off"),
        ((R, t), (t, R), "in the wrong order"),
        ((R, t), (R, t[:, None]), "`result[1]` has shape (3, 1), and should have shape (3,)."),
        ((R, t), np.eye(4), "has length 4, and should have length 2."),
        ((R, t), 3.0, "should be a tuple of length 2, not `3.0`."),
        ((R, t), None, "`return` missing"),
        ((R, t), (R, None), "`result[1]` should be numbers of shape (3,), not `None`."),
        ((R, t), (R, object()), "`result[1]` should be numbers"),
        (FOUND, FOUND | {"pose": (R, 2 * t)}, "`result['pose'][1]` is wrong"),
        (FOUND, FOUND | {"seen": False}, "Expected True, and got False."),
        (FOUND, {"Name": "cup", "pose": 1, "seen": 1}, "it lacks `'name'`, and it should not have `'Name'`."),
        (FOUND, ("cup", (R, t), True), "should be a dict with the keys `'name'`, `'pose'`, `'seen'`"),
        (FOUND, LOOP, "holds itself"),
        ("cup", "Cup ", "should be `'cup'`, not `'Cup '`. They differ only in capitals or spaces."),
        ("a" * 600, "a" * 300 + "b" + "a" * 299, "They first differ at index 300."),
        ("3", 3, "should be the text `'3'`"),
        (3, "3", "must return numbers"),
        (["a", "b"], "ab", "should be a list of length 2"),
        ([], ["a"], "has length 1, and should have length 0."),
        ({"a", "b"}, {"a"}, "it lacks `'b'`."),
        (None, 0, "should be None"),
    ],
)
def test_a_wrong_result_is_told_which_part_is_wrong(expected, actual, says):
    verdict = told(expected, actual)
    assert verdict.status == "wrong" and says in verdict.message


def test_the_failing_case_shows_each_part_and_keeps_text_as_text():
    verdict = told(FOUND, FOUND | {"name": "<geom>"})
    assert "expected['pose'][0], shape (3, 3):" in verdict.details
    assert "<geom>" not in verdict._repr_html_() and "&lt;geom&gt;" in verdict._repr_html_()


def test_numpys_numbers_are_shown_whole_inside_a_result():
    verdict = told([("box", 0.5)], [("box", np.float64(0.30871371277329607))])
    assert "('box', 0.30871371277329607)" in verdict.details


@pytest.mark.filterwarnings("error")
def test_complex_roots_fail_with_no_warning_from_labkit():
    exercise = Exercise("f", lambda rng: [Case({}, np.array([0.0, 0.0]))])
    assert exercise.check(lambda: np.array([1j, -1j])).status == "wrong"


def test_canonical_is_given_the_whole_result():
    assert told(["a", "b"], ["b", "a"], canonical=sorted)
    assert told("cup", "CUP", canonical=str.lower)
    assert "should be the text" in told("cup", 4, canonical=str.lower).message
    assert not told(["a", "b"], ["b", "c"], canonical=sorted)


def test_a_known_mistake_is_named_and_a_reused_dict_is_judged_as_it_was_returned():
    exercise = Exercise("f", lambda rng: [Case({"x": x}, {"pose": (R, x * t)}) for x in rng.uniform(1, 2, 3)])
    exercise.mistake("Transposed.")(lambda x: {"pose": (R.T, x * t)})
    assert exercise.check(lambda x: {"pose": [R.T, t * x]}).message == "Transposed."
    kept = {}
    assert exercise.check(lambda x: kept.update(pose=(R, x * t)) or kept)


def test_a_result_whose_every_part_is_labkits_does_not_pass():
    def cases(rng):
        points = rng.normal(size=(20, 3))
        return [Case({"points": points}, {"centre": points.mean(axis=0)})]

    verdict = Exercise("f", cases).check(lambda points: {"centre": lk.perception.centroid(points)})
    assert "`centroid` did the work" in verdict.message


def test_an_expected_result_that_cannot_be_compared_is_the_authors_error():
    with pytest.raises(lk.LabkitError, match="cannot be compared"):
        told({"fit": object()}, 1)
