"""An instructor's copy, the hand-outs made from it, and students' copies made from those."""

import json
import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

import labkit as lk

QUESTIONS = [
    {"kind": "numeric", "q": "How far?", "answer": 7.31, "tol": 0.01, "unit": "m", "explain": "secret"},
    {"kind": "mcq", "q": "Which?", "options": ["a", "b"], "answer": [1], "feedback": ["secret", ""]},
    {"kind": "text", "q": "Name it.", "answer": "secret", "_note": "secret"},
]
CHECKS = """
from labkit.course import Case, Exercise
double = Exercise("double", lambda rng: [Case({"x": 3}, 6)])
### BEGIN HIDDEN TESTS
secret = 1
### END HIDDEN TESTS
"""


def add_lesson(course, name):
    cells = [
        new_code_cell(
            "def double(x):\n    ### BEGIN SOLUTION\n    return 2 * x  # secret\n    ### END SOLUTION"
        ),
        new_markdown_cell("Why?\n### BEGIN SOLUTION\nsecret\n### END SOLUTION"),
    ]
    nbformat.write(new_notebook(cells=cells), course / f"notebooks/{name}.ipynb")
    for path, text in {
        f"quizzes/{name}.json": json.dumps({"questions": QUESTIONS}),
        f"notebooks/checks/{name}.py": CHECKS,
        f"notebooks/data/{name}/study.csv": "1,2",
    }.items():
        (course / path).parent.mkdir(parents=True, exist_ok=True)
        (course / path).write_text(text)


def names(folder):
    paths = (path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file())
    return {path.as_posix() for path in paths if path.parts[0] != ".labkit"}


def everything(folder):
    return "".join(path.read_text() for path in Path(folder).rglob("*") if path.is_file())


@pytest.fixture
def start(labkit):
    def run(*arguments):
        status, printed = labkit("start", *arguments, "--no-launch")
        assert status == 0, printed
        return printed

    return run


@pytest.fixture
def teaching(start, course):
    """With a practice lesson, 13, and a marked one, 14."""
    for name in ("00_start_here", "02_depth"):
        add_lesson(course, name)
    start("teaching", "--instructor")
    folder = Path("teaching").resolve()
    for name in ("13_mine", "14_exam"):
        add_lesson(folder, name)
    (folder / "models/heaps").mkdir()
    (folder / "models/heaps/one.json").write_text("{}")
    (folder / "marking").mkdir()
    (folder / "marking/14_exam.py").write_text("secret = 1")
    return folder


def test_an_instructor_gets_the_sources_and_keeps_their_edits_and_deletions(start, course, teaching):
    lesson = "notebooks/02_depth.ipynb"
    assert (teaching / lesson).read_bytes() == (course / lesson).read_bytes()
    (teaching / "notebooks/00_start_here.ipynb").unlink()
    (teaching / "quizzes/02_depth.json").write_text("mine")
    (course / "quizzes/02_depth.json").write_text("newer")

    assert "02_depth.new.json" in start("teaching")

    assert (teaching / "quizzes/02_depth.json").read_text() == "mine"
    assert not (teaching / "notebooks/00_start_here.ipynb").exists()
    start("week1", "--from", "teaching", "--lessons", "all")
    assert not any(".new" in name for name in names("week1"))


@pytest.mark.parametrize("edited", ["notebooks/14_new.ipynb", "notebooks/checks/14_new.py"])
def test_an_instructors_edited_lesson_is_never_half_upgraded(start, course, edited):
    parts = ["notebooks/14_new.ipynb", "notebooks/checks/14_new.py", "quizzes/14_new.json"]
    add_lesson(course, "14_new")
    start("teaching", "--instructor")
    teaching = Path("teaching")
    (teaching / edited).write_text((teaching / edited).read_text() + "\n")
    before = [(teaching / name).read_text() for name in parts]
    for name in parts:
        (course / name).write_text((course / name).read_text().replace("secret", "newer"))

    assert "quiz of 14_new belong together" in start("teaching")
    assert "14_new" not in start("teaching")
    assert [(teaching / name).read_text() for name in parts] == before

    (teaching / edited).with_stem("14_new.new").replace(teaching / edited)
    start("teaching")
    assert all((teaching / name).read_text() == (course / name).read_text() for name in parts)


def test_a_hand_out_has_only_its_lessons_with_their_data(start, teaching, monkeypatch):
    monkeypatch.chdir(teaching)  # which makes it the source
    start("../week1", "--lessons", "13")
    assert names("../week1") == {
        "notebooks/13_mine.ipynb",
        "notebooks/checks/13_mine.py",
        "notebooks/data/13_mine/study.csv",
        "quizzes/13_mine.json",
        "models/heaps/one.json",
    }


@pytest.mark.parametrize("options", [["--lessons", "14", "--solutions"], ["--no-quiz-answers"]])
def test_no_answer_is_anywhere_in_a_test(start, labkit, teaching, options):
    start("test", "--from", "teaching", *options)
    start("test")
    assert labkit("reset", "14", "--dir", "test")[0] == 0
    assert "secret" not in everything("test") and "7.31" not in everything("test")

    quiz = lk.Quiz.load("test/quizzes/14_exam.json")
    assert [quiz.grade(*each).correct for each in enumerate(["731 cm", [0, 1], "x"])] == [None] * 3
    with pytest.raises(lk.LabkitError, match="one number"):
        quiz.grade(0, "2 24")
    with pytest.raises(lk.LabkitError, match="until your instructor"):
        quiz.score  # noqa: B018


def test_a_lesson_handed_out_by_mistake_is_taken_back(start, teaching):
    assert "14_exam" in start("week1", "--from", "teaching")
    start("week1", "--lessons", "0-13")
    assert "14_exam" not in everything("week1") + str(list(Path("week1").rglob("*")))


def test_a_student_far_from_the_sources_opens_resets_and_updates(start, labkit, teaching):
    start("week1", "--from", "teaching", "--lessons", "13")
    edited = Path("teaching/notebooks/13_mine.ipynb")
    edited.write_text(edited.read_text().replace("Why?", "Why so?"))
    start("week2", "--from", "teaching", "--lessons", "13,14")
    shutil.make_archive("week2", "zip", ".", "week2")
    shutil.rmtree(teaching)
    before, lesson = names("week1"), Path("week1/notebooks/13_mine.ipynb")
    fresh = lesson.read_bytes()

    assert "--from" in start("week1") and names("week1") == before
    lesson.write_text("mine")
    assert labkit("reset", "13", "--dir", "week1")[0] == 0 and lesson.read_bytes() == fresh
    lesson.write_text("mine")
    start("week1", "--from", "week2.zip")

    assert lesson.read_text() == "mine" and "Why so?" in lesson.with_stem("13_mine.new").read_text()
    assert lk.Quiz.load("week1/quizzes/14_exam.json").withheld
    assert "notebooks/00_start_here.ipynb" not in names("week1")


@pytest.mark.parametrize(
    ("options", "lesson", "unfolds"),
    [
        ([], "02_depth", True),
        (["--no-solutions"], "02_depth", False),
        (["--from", "teaching"], "13_mine", False),
        (["--from", "teaching", "--solutions"], "13_mine", True),
        (["--from", "teaching", "--solutions"], "14_exam", False),
    ],
)
def test_a_solution_unfolds_only_after_a_try_at_practice_work(start, teaching, options, lesson, unfolds):
    def untouched(x):
        raise NotImplementedError

    start("mine", *options)
    check = lk.Lesson(f"mine/notebooks/checks/{lesson}.py").check
    assert "2 * x" not in check(untouched, name="double")._repr_html_()
    verdict = check(lambda x: x, name="double")
    assert ("2 * x" in verdict._repr_html_()) == unfolds
    assert "2 * x" not in repr(verdict) and "SOLUTION" not in verdict._repr_html_()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("new --lessons 7", "no lesson named '7'"),
        ("new --lessons ,", "No lesson is named"),
        ("new --lessons 0 2", "commas between lessons"),
        ("new --from nowhere", "no course in nowhere"),
        ("new --from teaching/quizzes/13_mine.json", "not a zip"),
        ("new --instrctor", "Did you mean '--instructor'"),
        ("teaching --no-quiz-answers", "name a new folder"),
        ("teaching/notebooks/new --from teaching", "sources"),
        ("mine --instructor", "student's copy"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(start, labkit, teaching, line, message):
    start("mine")
    before = names(".")
    status, printed = labkit("start", *line.split(), "--no-launch")
    assert status == 1 and message in printed and len(printed.splitlines()) == 1
    assert names(".") == before


def test_an_exported_copy_of_a_lesson_stops_the_hand_out(labkit, teaching):
    shutil.copy(teaching / "notebooks/14_exam.ipynb", teaching / "notebooks/exam.json")
    status, printed = labkit("start", "week1", "--from", "teaching", "--no-launch")
    assert status == 1 and "exam.json has a solution in it" in printed


def test_a_new_lesson_with_the_name_of_an_instructors_own_adds_nothing_to_it(
    start, course, teaching, notices
):
    (teaching / "quizzes/13_mine.json").unlink()
    before = names(teaching)
    add_lesson(course, "13_mine")
    start("teaching")
    assert names(teaching) == before
    assert "your own called 13_mine" in notices()[0]
