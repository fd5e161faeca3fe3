"""An instructor's own copy of a course's sources."""

from __future__ import annotations

import dataclasses
from pathlib import Path

from labkit._folders import bundled_course
from labkit._notices import notice
from labkit.course.folder import MARKING, Record, is_student_copy
from labkit.errors import InputError
from labkit.teaching._sources import FOLDERS, course_files, files_for, lessons, lessons_named
from labkit.teaching.handout._originals import own_files
from labkit.teaching.handout._student_copy import refuse_sources
from labkit.teaching.handout._updating import (
    INSTRUCTOR_RECORD,
    Changes,
    digest,
    holds,
    plain_errors,
    update_files,
)


def make_instructor_copy(
    target: Path, source: Path | None = None, *, chosen: list[str] | None = None
) -> Changes:
    """Copy the course at `source` (the bundled one) as it is. A file that was deleted does not come back."""
    course = source or bundled_course()
    for folder in (target, course):
        if is_student_copy(folder):
            raise InputError(
                f"{folder} is a student's copy, which has no solutions. "
                "Give a new folder: labkit start teaching --instructor"
            )
    with plain_errors(target):
        record = Record.read(target / INSTRUCTOR_RECORD)
        known = lessons(course)
        if chosen is not None:
            record.lessons = None if chosen == ["all"] else lessons_named(chosen, known)
        wanted = None if record.lessons is None else [name for name in known if name in record.lessons]
        # The instructor may have given a lesson the very name that a new one has. Its files stay theirs alone.
        taken = [name for name in known if _is_their_own(target, course, name, record)]
        if taken:
            wanted = [name for name in (known if wanted is None else wanted) if name not in taken]
        for name in taken:
            notice(
                f"You have a lesson of your own called {name}, so the course's is not added. Rename yours to get it."
            )
        names = [*files_for(course, wanted), *course_files(course, [MARKING])]
        refuse_sources(target, course, names)
        deleted = {name for name in record.sha256 if chosen is None and not (target / name).exists()}
        contents = {name: (course / name).read_bytes() for name in names if name not in deleted}
        # New checks beside an old notebook would mark exercises that the students never saw.
        contested = [name for name in known if _is_changed_by_both(target, name, contents, record)]
        held_back = [name for lesson in contested for name in own_files(lesson)]
        changes = update_files(target, contents, record.sha256, held_back=held_back)
        for name in FOLDERS:
            (target / name).mkdir(exist_ok=True)
        record.source = str(source.resolve()) if source else None
        record.write(target / INSTRUCTOR_RECORD)
    notes = [
        f"The notebook, checks and quiz of {lesson} belong together, so take all its newer files or none."
        for lesson in contested
        if len(changes.kept.keys() & own_files(lesson)) > 1
    ]
    return dataclasses.replace(changes, notes=tuple(notes))


def _is_changed_by_both(target: Path, lesson: str, contents: dict[str, bytes], record: Record) -> bool:
    """Whether the instructor has edited a file of this lesson that the course has a newer version of."""
    for name in contents.keys() & own_files(lesson):
        given = record.sha256.get(name)
        newest = digest(contents[name])
        if given != newest and (target / name).is_file() and not holds(target / name, given, newest):
            return True
    return False


def _is_their_own(target: Path, course: Path, lesson: str, record: Record) -> bool:
    name = f"notebooks/{lesson}.ipynb"
    if not record.sha256 or name in record.sha256 or not (target / name).is_file():
        return False
    return (target / name).read_bytes() != (course / name).read_bytes()
