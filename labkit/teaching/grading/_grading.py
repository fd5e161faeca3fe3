"""One run of `labkit grade`: its settings, checked before any student's code runs, and what it wrote."""

from __future__ import annotations

import math
import secrets
from dataclasses import dataclass
from pathlib import Path

import psutil

from labkit._arguments import as_number
from labkit._folders import bundled_course
from labkit._parallel import default_jobs
from labkit.errors import FileError, InputError
from labkit.teaching._places import course_sources, typed_path
from labkit.teaching.grading._class import Marked, mark_class
from labkit.teaching.grading._gradebooks import Gradebook, check_column, gradebook
from labkit.teaching.grading._manual import ManualSheet
from labkit.teaching.grading._outputs import Outputs
from labkit.teaching.grading._process import Limits
from labkit.teaching.grading._sandbox import sandbox_for
from labkit.teaching.grading._warnings import warnings_on
from labkit.teaching.handout._updating import plain_errors
from labkit.teaching.roster._roster import read_roster

#: Python with numpy and MuJoCo needs most of this before a notebook starts.
_LEAST_MB = 200


@dataclass(frozen=True)
class Graded:
    """A class's marks, and where they were written.

    Attributes:
        marked: each student's marks and notes, with the lessons and the seed.
        files: the files that were written, by what they are for.
        backup: where the marks that were there before went, if there were others.
        warnings: what the instructor should see to before publishing the marks, a sentence each.
    """

    marked: Marked
    files: dict[str, Path]
    backup: Path | None
    warnings: list[str]


class Grading:
    """Marking a class. Making one checks the settings and the files; only `run` runs students' code.

    Args:
        submissions: the path of a folder, or a zip, of zips, folders or notebooks.
        out: the path of the marks' CSV file. The other outputs go beside it.
        course: the course's folder; None for the enclosing one, or else labkit's.
        timeout: seconds for one statement, or one exercise.
        memory: megabytes for one notebook.
        jobs: how many notebooks run at once; None for as many as the cores and the memory allow.
        seed: repeats an earlier run's cases; None for those of the marks at `out`, or else new ones.
        sandbox: keep students' code from the instructor's files and the network.
        roster: the path of the class list, as CSV; None to go by the submissions' names.
        column: the assignment's name in the gradebook; None for the lessons' names.
    """

    def __init__(
        self,
        submissions: str,
        out: str,
        course: str | None,
        *,
        timeout: float,
        memory: float,
        jobs: int | None,
        seed: int | None,
        sandbox: bool,
        roster: str | None = None,
        column: str | None = None,
    ) -> None:
        seconds = as_number(timeout, "--timeout", above=0)
        memory_mb = as_number(memory, "--memory", above=_LEAST_MB - 1)
        if (jobs is not None and jobs < 1) or (seed is not None and seed < 0):
            raise InputError("--jobs counts from 1, and --seed from 0.")
        room = math.floor(psutil.virtual_memory().available / 1e6 / memory_mb)
        self._jobs = jobs or max(1, min(default_jobs(), room))
        if column is not None:
            check_column(column)
            if roster is None:
                raise InputError("--column names a column of the gradebook, so it needs --roster.")
        self._column = column
        self._roster = None if roster is None else read_roster(typed_path(roster))
        self._given = typed_path(submissions)
        self._outputs = Outputs(typed_path(out))
        self._ignored = self._outputs.paths + ([] if roster is None else [typed_path(roster)])
        if roster is not None and typed_path(roster) in self._outputs.paths:
            raise InputError(f"Grading would write over the roster {roster}. Rename it, or change --out.")
        with plain_errors(self._given):
            if not self._given.exists():
                raise FileError(
                    f"There is nothing at {submissions}. Give the folder that holds the submissions."
                )
            self.course = course_sources(course) or bundled_course()
            self._outputs.check()
            ManualSheet(self._outputs.named("manual.csv"))  # a slip in it should not wait for the whole class
            # With other cases, grading again would change a build's part credit.
            seed = self._outputs.earlier_seed() if seed is None else seed
            self._seed = secrets.randbelow(10**12) if seed is None else seed
            private = [self.course, self._given, *self._ignored]
            self._limits = Limits(seconds, memory_mb, sandbox_for(private) if sandbox else ())

    def run(self, chosen: list[str] | None, *, best_attempt: bool, delimiter: str) -> Graded:
        """Mark everyone, and write the marks and the pages.

        Args:
            chosen: lists of lessons, such as "0-2,8"; None for those that anyone worked on.
            best_attempt: count any right quiz answer, and not only the last one.
            delimiter: "," or ";", between the fields of the CSV files.
        """
        with plain_errors(self._given):
            marked = mark_class(
                self._given,
                self.course,
                chosen=chosen,
                seed=self._seed,
                limits=self._limits,
                jobs=self._jobs,
                best_attempt=best_attempt,
                roster=self._roster,
                ignore=self._ignored,
            )
        # Read again, since it may have been edited meanwhile.
        manual = ManualSheet(self._outputs.named("manual.csv"))
        manual.apply(marked.results, marked.lessons)
        column = self._column or ", ".join(marked.lessons)
        book = gradebook(marked.results, self._roster, column) if self._roster else Gradebook({}, [])
        files, backup = self._outputs.write(marked, delimiter, manual.content(delimiter), book.files)
        warnings = [*warnings_on(marked, files, best_attempt=best_attempt), *manual.warnings, *book.warnings]
        return Graded(marked, files, backup, warnings)
