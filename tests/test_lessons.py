"""The bundled lessons' form, and their slow checks. `labkit check` makes the quick ones."""

import re
from pathlib import Path

import nbformat
import pytest

import labkit as lk
from labkit.course import check_lesson, check_student_copy
from labkit.course.folder import replace_solutions

NOTEBOOKS = sorted(Path(__file__).parents[1].glob("notebooks/*.ipynb"))
each_lesson = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem[:2])


def lines_to_read(nb):
    """Each code cell's length. The solution under a "Build:" heading does not count, since students write it."""
    in_build = False
    for cell in nb.cells:
        if cell.cell_type == "markdown":
            for heading in re.findall(r"^#+ (.*)", cell.source, flags=re.MULTILINE):
                in_build = "Build:" in heading
        elif cell.cell_type == "code":
            source = replace_solutions(cell.source, lambda *_: []) if in_build else cell.source
            yield len(source.splitlines())


@each_lesson
def test_a_lesson_is_finished(path):
    nb = nbformat.read(path, 4)
    nbformat.validate(nb)
    prose = "\n".join(cell.source for cell in nb.cells if cell.cell_type == "markdown")
    code = [cell for cell in nb.cells if cell.cell_type == "code"]
    exercises, questions = lk.Lesson(path.stem).exercises.values(), lk.Quiz.load(path.stem).questions

    assert path.stat().st_size < 1_000_000 and "widgets" not in nb.metadata
    assert max(lines_to_read(nb)) <= 22
    labs = [
        o.data
        for cell in code
        for o in cell.outputs
        if o.get("data", {}).get("text/plain", "").startswith("Lab(")
    ]
    assert labs and all("image/jpeg" in lab for lab in labs)
    for cell in code:
        may_be_stored = "real-data" not in cell.metadata.get("tags", ()) or "chart" in cell.metadata.tags
        for data in (output.get("data", {}) for output in cell.outputs):
            if data.get("text/plain", "").startswith("[Interactive figure"):
                assert bool(data.keys() & {"image/png", "image/jpeg"}) == may_be_stored, cell.source
    assert "fill-in" in next(cell for cell in code if "BEGIN SOLUTION" in cell.source).metadata.tags
    assert all(len(exercise.mistakes) >= 2 for exercise in exercises)
    assert prose.count("<summary>Hint 1") == len(exercises) and prose.count("<summary>Answer") >= 2
    assert len(questions) >= 5 and {question.kind for question in questions} >= {"numeric", "mcq"}
    for link in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
        assert (path.parent / link).is_file()
    if not path.stem.startswith("00"):
        assert 1200 <= len(re.sub(r"\$\$.*?\$\$|<[^>]*>|\|", "", prose, flags=re.DOTALL).split()) <= 2500
        assert len(exercises) >= 3 and any(exercise.score for exercise in exercises)
        assert len(re.findall(r"\]\(drawings/", prose)) >= 2 and "Build:" in prose
        for part in (
            "**Predict.**",
            "## Pitfalls",
            "simulation flatters",
            "## Summary",
            "**Project.**",
            "**Sources.**",
        ):
            assert part in prose


@pytest.mark.slow
@each_lesson
def test_the_student_copy_runs_unsolved(path):
    report = check_student_copy(path)
    assert report, str(report)
    assert report.counts["unsolved exercises"] == len(lk.Lesson(path.stem).exercises)


@pytest.mark.slow
@each_lesson
def test_a_lesson_passes_the_full_check_without_opengl_and_on_many_seeds(path, monkeypatch):
    monkeypatch.setenv("MUJOCO_GL", "disable")
    report = check_lesson(path, seeds=40, attack=True, rerun=True)
    assert report, str(report)
