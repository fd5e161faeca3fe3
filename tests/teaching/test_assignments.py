"""The ready assignments. No solution to them is kept anywhere, so their data is checked against its truth."""

import csv
import itertools
import json
import shutil

import nbformat
import numpy as np
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell
from scipy.spatial.transform import Rotation

import labkit as lk
from labkit import _notices
from labkit._folders import bundled_course
from labkit.course.exercises import exercises_in, plain, read_own_data
from labkit.course.folder import solution_blocks
from labkit.errors import InputError
from labkit.teaching import ready_assignments
from labkit.teaching._new import notebook_text
from labkit.teaching.handout._student_copy import make_student_copy

each_assignment = pytest.mark.parametrize("name", list(ready_assignments()))
ROSTER = "Name,Student ID,Email\nStudent One,0070001,s1@example.org\nStudent Two,0070002,s2@example.org\n"


def exercise_of(label):
    (exercise,) = exercises_in(next(bundled_course().glob(f"assignments/{label}*.py"))).values()
    return exercise


def cases_of(label, seeds=2):
    return [case for seed in range(seeds) for case in exercise_of(label).cases(np.random.default_rng(seed))]


def test_there_are_four():
    assert [name[:3] for name in ready_assignments()] == ["hw1", "hw2", "hw3", "hw4"]


@each_assignment
def test_the_truth_gets_full_marks_and_a_friends_answer_few(name):
    score, cases = exercise_of(name).score, cases_of(name, seeds=5)
    assert all(score(plain(case.expected), case)[0] == 1 for case in cases)
    copied = [score(plain(theirs.expected), mine)[0] for mine, theirs in itertools.pairwise(cases)]
    assert np.mean(copied) < 0.15
    assert exercise_of(name).check(lambda *inputs: "no idea").score == 0


@each_assignment
def test_a_starter_has_a_rubric_and_no_solution(name):
    nb = nbformat.reads(notebook_text((bundled_course() / f"assignments/{name}.txt").read_text("utf-8")), 4)
    hidden = [
        block for cell in nb.cells if cell.cell_type == "code" for block in solution_blocks(cell.source)
    ]
    assert [block.strip() for block in hidden] == ["raise NotImplementedError"]
    assert "How it is marked" in nb.cells[0].source


def test_with_the_true_camera_the_floor_is_flat_and_at_the_true_height():
    for case in cases_of("hw1"):
        fx, fy, height = case.expected
        v, u = np.mgrid[105:120, 55:105] + 0.5
        z = case.inputs["depth_mm"][105:120, 55:105] / 1000
        points = np.stack([(u - 80) / fx * z, (v - 60) / fy * z, z], axis=-1)[z > 0]
        normal = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2][2]
        assert abs(normal @ points.mean(axis=0)) == pytest.approx(height, rel=0.03)


def test_with_the_true_gains_all_but_ten_presses_weigh_what_was_logged():
    for case in cases_of("hw2"):
        counts, forces = case.inputs["counts"], case.inputs["forces"]
        weighed = ((counts - counts[forces == 0].mean(axis=0)) / case.expected["gains"]).sum(axis=(1, 2))
        assert (np.abs(weighed - forces) > 0.5).sum() == 10


def test_with_the_true_lag_and_scale_only_the_knocked_frames_leave_the_table():
    for case in cases_of("hw3"):
        depth_mm, X_WC, K = case.inputs.values()
        v, u = np.indices((24, 32)) + 0.5
        rays = np.stack([u, v, np.ones_like(u)], axis=-1) @ np.linalg.inv(K).T
        for frame in range(12, 68):
            p_C = (rays * depth_mm[frame, :, :, None] / 1000 / case.expected["scale"]).reshape(-1, 3)
            height = abs(np.median(lk.geometry.transform(X_WC[frame - case.expected["lag"]], p_C)[:, 2]))
            assert height > 0.013 if case.expected["is_bad"][frame] else height < 0.002


def test_turned_back_about_the_true_axis_the_marker_stands_still():
    for case in cases_of("hw4"):
        axis, point, gearing = case.expected.values()
        back = Rotation.from_rotvec(-np.outer(gearing * case.inputs["counts"], axis), degrees=True)
        assert back.apply(case.inputs["X_CT"][:, :3, 3] - point).std(axis=0).max() < 0.0025


@pytest.fixture
def assign(course, labkit, tmp_path):
    def run(name="hw2", roster=ROSTER, into=course):
        (tmp_path / "class.csv").write_text(roster)
        status, printed = labkit("assignment", name, "--roster", tmp_path / "class.csv", "--course", into)
        assert status == 0, printed
        return printed

    return run


@pytest.mark.slow
@each_assignment
def test_an_assignment_passes_the_whole_check(assign, labkit, name):
    assign(name)
    status, printed = labkit("check", name)
    assert status == 0, printed


def test_data_depends_on_the_id_and_the_secret_and_never_changes(course, assign, tmp_path):
    def counts(student_id, folder=course):
        return read_own_data(folder / "notebooks/data/hw2_touch_pad", student_id)["counts"]

    assert "2 students" in assign()
    first = counts("0070001")
    assert np.array_equal(first, counts("70001")) and np.array_equal(first, counts(" S1@example.org"))
    assert not np.array_equal(first, counts("0070002"))
    with pytest.raises(InputError, match="no data for '0070003'"):
        counts("0070003")

    assert "1 student." in assign(roster=ROSTER + "Student Three,0070003,s3@example.org\n")
    assert np.array_equal(first, counts("0070001"))

    other = shutil.copytree(
        course, tmp_path / "other", ignore=shutil.ignore_patterns("secret.txt", "*.truths.json")
    )
    assign(into=other)
    assert not np.array_equal(first, counts("0070001", other))


def test_each_student_is_marked_on_their_own_data(course, assign, labkit, grade, tmp_path):
    assign()
    truths = json.loads((course / "marking/hw2_touch_pad.truths.json").read_text())["students"]
    first = next(each["expected"] for each in truths if "70001" in each["ids"])
    for student_id in ("0070001", "0070002"):
        folder = tmp_path / "in" / student_id
        labkit("start", folder, "--from", course, "--lessons", "hw2", "--no-launch")
        handed_out = b"".join(path.read_bytes() for path in folder.rglob("*") if path.is_file())
        for secret in (
            (course / "marking/secret.txt").read_text().strip(),
            str(first["force"]),
            "s1@example",
        ):
            assert secret.encode() not in handed_out
        path = folder / "notebooks/hw2_touch_pad.ipynb"
        nb = nbformat.read(path, 4)
        for cell in nb.cells:
            cell.source = cell.source.replace("calibrate_pad(**data)", repr(first))
        nbformat.write(nb, path)

    rows = grade("--roster", tmp_path / "class.csv")

    assert float(rows["Student One"]["hw2_touch_pad: my_result"]) == 2
    assert float(rows["Student Two"]["hw2_touch_pad: my_result"]) <= 0.5
    with (tmp_path / "marks-canvas.csv").open() as file:
        assert len(list(csv.reader(file))) == 4


def test_the_starter_loads_its_data_and_the_example_id_is_pointed_out(
    course, assign, labkit, grade, tmp_path, caplog, monkeypatch
):
    """The function stands in for a solution: it looks the answer up by the data that it is given."""
    assign()
    folder = course / "notebooks/data/hw2_touch_pad"
    truths = json.loads((course / "marking/hw2_touch_pad.truths.json").read_text())["students"]
    known = {int(read_own_data(folder, each["ids"][0])["counts"].sum()): each["expected"] for each in truths}
    for student_id, typed in (("0070001", "s1@example.org"), ("0070002", "example")):
        make_student_copy(tmp_path / "in" / student_id, course, chosen=["hw2"])
        path = tmp_path / "in" / student_id / "notebooks/hw2_touch_pad.ipynb"
        nb = nbformat.read(path, 4)
        for cell in nb.cells:
            cell.source = cell.source.replace('MY_ID = "example"', f"MY_ID = {typed!r}")
            cell.source = cell.source.replace("raise NotImplementedError", f"return {known}[counts.sum()]")
        nb.cells[-1:-1] = [new_code_cell("spread = 3"), new_markdown_cell("So it is 3.")]
        nbformat.write(nb, path)

    rows = grade("--roster", tmp_path / "class.csv")

    assert [float(row["hw2_touch_pad: my_result"]) for row in rows.values()] == [2, 0]
    assert "the example's data" in (tmp_path / "marks-answers.csv").read_text("utf-8")
    with (tmp_path / "marks-manual.csv").open(encoding="utf-8-sig") as file:
        assert [row["answer"].split() for row in csv.DictReader(file)] == [
            ["spread", "=", "3", "So", "it", "is", "3."]
        ] * 2

    monkeypatch.setattr(_notices, "_said", set())
    lesson = lk.Lesson(course / "notebooks/checks/hw2_touch_pad.py")
    for student_id, typed in (("0070001", "s1@example.org"), ("0070002", "example")):
        lesson.own_data(typed)
        assert ("not your own data" in caplog.text) == (typed == "example")
        status, printed = labkit("submit", "--name", student_id, "--dir", tmp_path / "in" / student_id)
        assert status == 0, printed
        assert ("hw2_touch_pad.ipynb still has MY_ID" in printed) == (typed == "example")


def test_a_score_that_fails_the_truth_fails_the_check(course, assign, labkit):
    assign()
    checks = course / "notebooks/checks/hw2_touch_pad.py"
    checks.write_text(checks.read_text().replace("(20 - percent) / 14", "(20 - percent) / 40"))
    status, printed = labkit("check", "hw2")
    assert status == 1 and "the expected result fails" in printed
