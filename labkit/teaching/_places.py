"""Which folder a command means by "the student's copy", or by "the course"."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from labkit._files import user_path
from labkit._folders import enclosing_course
from labkit.course.folder import is_student_copy
from labkit.errors import FileError, InputError


def student_folder(given: str | None) -> Path:
    """`given`, else the copy around the working directory, else $LABKIT_DIR, else ./my-course."""
    if given is None:
        return folder_around(is_student_copy) or typed_path(os.environ.get("LABKIT_DIR") or "my-course")
    return typed_path(given)


def course_sources(given: str | None) -> Path | None:
    """The course in `given`, else the one around the working directory, if any. It must have its solutions."""
    course = enclosing_course(_here() if given is None else typed_path(given))
    if given is not None and not (course and typed_path(given).is_dir()):
        raise FileError(f"There is no course in {given}: one has the folders notebooks/ and quizzes/.")
    if course and is_student_copy(course):
        raise InputError(
            f"{course} is a student's copy, which has no solutions. Use the course's sources: "
            "`labkit start DIR --instructor` makes a copy of them."
        )
    return course


def folder_around(test: Callable[[Path], bool]) -> Path | None:
    """The nearest folder, from the working directory up, that passes `test`."""
    here = _here()
    for folder in (here, *here.parents):
        if test(folder):
            return folder
    return None


def typed_path(given: str) -> Path:
    """The absolute path that a user means by `given`."""
    if not given.strip():
        raise InputError("The folder's name is empty. Give one, such as my-course.")
    _here()
    # Windows shells leave ~ as it is, and pathlib raises on an unknown user or a loop of links.
    return Path(os.path.realpath(user_path(given)))


def _here() -> Path:
    try:
        return Path.cwd()
    except OSError:
        raise FileError("The current folder no longer exists. Change to another one.") from None
