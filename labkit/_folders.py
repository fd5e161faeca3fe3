"""Where a course's notebooks, quizzes and models are."""

from __future__ import annotations

import os
from pathlib import Path

from labkit._files import user_path
from labkit._lesson_numbers import numbered
from labkit.errors import FileError, InputError, UnknownNameError


def bundled_course() -> Path:
    """The course that ships with labkit: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).resolve().parent
    return package / "_bundled" if (package / "_bundled").is_dir() else package.parent


def enclosing_course(start: Path | None = None) -> Path | None:
    """The nearest folder at or above `start` (the working directory) that has notebooks/ and quizzes/."""
    here = (start or Path.cwd()).resolve()
    for folder in (here, *here.parents):
        is_copy = (folder / ".labkit/handout.json").is_file()  # which may have been given no quiz
        if (folder / "notebooks").is_dir() and (is_copy or (folder / "quizzes").is_dir()):
            return folder
    return None


def search_path(subfolder: str) -> list[Path]:
    """`subfolder` of the enclosing course, then of the bundled one."""
    courses = dict.fromkeys(course for course in (enclosing_course(), bundled_course()) if course)
    return [course / subfolder for course in courses]


def find(name_or_path: str | os.PathLike[str], *, kind: str, subfolder: str, suffix: str) -> Path:
    """A file given by its path, or by its bare name or its lesson's number in `subfolder` of a course."""
    if not isinstance(name_or_path, str | os.PathLike):
        raise InputError(f"A {kind} is given by its name or its path, not by {type(name_or_path).__name__}.")
    path = user_path(name_or_path)
    if os.path.isfile(path):  # noqa: PTH113 (Path.is_file raises on an over-long name)
        return path
    if len(path.parts) != 1:
        raise FileError(f"There is no {kind} file at {str(path)[:300]}. Check the path and its spelling.")
    known = {
        file.stem: file
        for folder in reversed(search_path(subfolder))
        for file in sorted(folder.glob(f"*{suffix}"))
    }
    name = path.name.removesuffix(suffix)
    if name not in known and kind in ("lesson", "quiz"):
        name = numbered(name, known, bundled_course()) or name
    if name not in known:
        raise UnknownNameError.among(kind, path.name, known)
    return known[name]
