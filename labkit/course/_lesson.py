"""A notebook's handle on its own exercises, quiz and progress."""

from __future__ import annotations

import dataclasses
import os
from typing import Any

from labkit._folders import enclosing_course, find
from labkit._notices import notice_mistake
from labkit.course.exercises import (
    EXAMPLE_ID,
    ExerciseError,
    Function,
    Verdict,
    exercises_in,
    read_own_data,
)
from labkit.course.folder import Progress, solutions_to_unfold
from labkit.errors import InputError, UnknownNameError


class Lesson:
    """A lesson's exercises, joined to the student's progress.

    Args:
        name_or_path: the lesson's name, for `notebooks/checks/<name>.py`, or the path of a checks file.

    Attributes:
        name: the lesson's name, under which passes are saved.
        path: its checks file.
        exercises: its exercises, by name.
        checked: the function that was last checked for each exercise, by name.
    """

    def __init__(self, name_or_path: str | os.PathLike[str]) -> None:
        path = find(name_or_path, kind="lesson", subfolder="notebooks/checks", suffix=".py")
        self.name = path.stem
        self.exercises = exercises_in(path)
        self.path = path.resolve()
        self.checked: dict[str, Function] = {}
        self._progress = Progress.open()

    def check(
        self,
        function: Function,
        *,
        name: str | None = None,
        seed: int | None = None,
        strict: bool | None = None,
    ) -> Verdict:
        """Run a function on an exercise's cases, and record a pass.

        Args:
            function: your function itself, with no brackets after it.
            name: the exercise's name. By default it is the function's.
            seed: repeats the cases of an earlier check. By default they are new.
            strict: raise for anything but a pass. Setting LABKIT_STRICT=1 makes that the default.

        Returns:
            The verdict, which shows itself as a cell's last value.

        Raises:
            ExerciseError: if the check is strict, and the function does not pass.
        """
        if not callable(function):
            raise InputError(
                "Pass the function itself, with no quotes and no brackets: lesson.check(my_function)."
            )
        name = name or getattr(function, "__name__", "")
        if name not in self.exercises:
            raise UnknownNameError.among("exercise", name, self.exercises)
        self.checked[name] = function
        verdict = self.exercises[name].check(function, seed=seed)
        if verdict.status != "not attempted":
            self._progress.record_exercise(self.name, name, verdict.passed)
            course = enclosing_course(self.path.parent)
            if course:
                solution = solutions_to_unfold(course, self.name).get(name, "")
                verdict = dataclasses.replace(verdict, solution=solution)
        if strict is None:
            strict = os.environ.get("LABKIT_STRICT") == "1"
        if strict and not verdict:
            raise ExerciseError(verdict)
        return verdict

    def own_data(self, student_id: str | int) -> dict[str, Any]:
        """Load the data that your instructor made for you alone, in an assignment.

        Args:
            student_id: your student number, login or email address, as the class list has it. With "example",
                you get data that is nobody's, and a notice that says so.

        Returns:
            The arguments of the assignment's exercise, by name.
        """
        data = read_own_data(self.path.parents[1] / "data" / self.name, str(student_id))
        if student_id == EXAMPLE_ID:
            notice_mistake(
                "example id", f"This is not your own data yet. Put your id in place of `{EXAMPLE_ID}`."
            )
        return data

    def __repr__(self) -> str:
        return f"Lesson({self.name!r}, exercises: {', '.join(self.exercises)})"
