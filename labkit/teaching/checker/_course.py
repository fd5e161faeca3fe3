"""Checking many files: which ones a user means, and what is run on each."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from labkit._files import user_path
from labkit._folders import enclosing_course
from labkit.course.folder import is_newer_version
from labkit.errors import FileError, InputError
from labkit.teaching._places import course_sources
from labkit.teaching._sources import is_litter, lesson_named, lessons, parts_of
from labkit.teaching.checker._check import Report, check_lesson
from labkit.teaching.checker._links import dead_links, lesson_links
from labkit.teaching.checker._quizzes import check_quiz, quiz_files
from labkit.teaching.checker._unsolved import check_student_copy


def check_course(
    paths: Sequence[Path] = (),
    *,
    update: bool = False,
    quick: bool = False,
    online: bool = False,
    attack: bool = False,
    rerun: bool = False,
) -> Iterator[Report]:
    """Check lessons and quizzes, two at a time.

    Args:
        paths: notebooks, quiz files, lesson numbers or courses' folders. By default, the enclosing course.
        update: store each run's outputs in its notebook, rather than comparing them. It implies `quick`.
        quick: do not also run each lesson's unsolved student copy.
        online: also try every link to the web.
        attack: also attack each exercise's check with mutants of its solution.
        rerun: also run each section again after the end, and each cell twice.

    Yields:
        A report for each quiz, and then for each lesson.
    """
    paths = paths or [enclosing_course() or Path.cwd()]
    files = list(dict.fromkeys(file for path in paths for file in _files_meant_by(path)))
    files.sort(key=lambda file: file.suffix != ".json")

    def report_on(file: Path) -> Report:
        if file.suffix == ".json":
            return check_quiz(file, online=online)
        try:
            report = check_lesson(file, update=update, attack=attack, rerun=rerun)
        except FileError as error:
            if len(files) == 1:
                raise
            return Report(file, (str(error),), {"cells": 0}, 0)
        if online:
            report += Report(file, tuple(dead_links(lesson_links(file))), {}, 0)
        # What fails with the solutions in would only fail again without them.
        if report and not (quick or update):
            report += check_student_copy(file)
        return report

    with ThreadPoolExecutor(2) as pool:
        yield from pool.map(report_on, files)


def _files_meant_by(given: Path) -> list[Path]:
    path = user_path(given).resolve()
    is_lesson_name = not path.exists() and not path.suffix and len(given.parts) == 1
    around = enclosing_course() if is_lesson_name else None
    if around:
        path = around / f"notebooks/{lesson_named(given.name, lessons(around))}.ipynb"

    found = [path] if path.is_file() else _files_in(path)
    if not found:
        raise FileError(
            f"There is no notebook at {given}. Name a notebook, a quiz file or a course's folder."
        )

    folder = found[0].parent
    course = course_sources(str(folder)) if enclosing_course(folder) else None  # it refuses a student's copy
    if path.is_dir():
        return found
    together = _with_its_lesson(path, course) if course else []
    if not together and path.suffix not in (".ipynb", ".json"):
        raise InputError(f"{given} is not a notebook (.ipynb), a quiz (.json) or a lesson's checks file.")
    return together or found


def _files_in(folder: Path) -> list[Path]:
    """The lessons and quizzes in a course or in one of its folders; none if there is no such folder."""
    is_course = (folder / "notebooks").is_dir()
    notebooks = sorted((folder / "notebooks" if is_course else folder).glob("*.ipynb"))
    found = [each for each in notebooks if not is_litter(Path(each.name)) and not is_newer_version(each)]
    if is_course:
        found += quiz_files(folder / "quizzes")
    elif folder.name == "quizzes":
        found += quiz_files(folder)
    return found


def _with_its_lesson(path: Path, course: Path) -> list[Path]:
    """A lesson and its quiz go together, as each has the other's numbers."""
    for lesson in lessons(course):
        notebook = course / f"notebooks/{lesson}.ipynb"
        quizzes = [course / name for name in parts_of(course, lesson, "quiz")]
        is_its_checks = path.suffix == ".py" and path.stem == lesson
        if path == notebook or is_its_checks:
            return [notebook, *quizzes]
        if path in quizzes and b'"measured"' in path.read_bytes().replace(b"\0", b"").lower():
            return [path, notebook]
    return []
