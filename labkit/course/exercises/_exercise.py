"""Running a student's function against the truth, and naming the mistake."""

from __future__ import annotations

import dataclasses
import math
import runpy
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from labkit._arguments import as_number
from labkit.course.exercises._attempt import Attempt, Function, attempt, attempts
from labkit.course.exercises._comparison import Comparison
from labkit.course.exercises._results import Other, leaves, plain, written_out
from labkit.course.exercises._verdict import Status, Verdict
from labkit.errors import FileError, InputError

F = TypeVar("F", bound=Function)

DEBUG_HINT = "\n\nTo debug it:"
WRITE_IT_YOURSELF = "The exercise is to write that step yourself."


@dataclass(frozen=True, eq=False)
class Case:
    """One call of a student's function, with its right result.

    Attributes:
        inputs: the arguments, by name and in the order that the function takes them.
        expected: the right result: a number, an array, text or None, or a tuple, list, dict or set of these.
        about: what the case is, in a few words, for a student whose function fails it.
    """

    inputs: dict[str, Any]
    expected: Any
    about: str = ""


class Exercise:
    """A function that students write, with the cases that test it and the mistakes that are known.

    Args:
        name: the function's name in the notebook.
        cases: makes fresh cases from a random generator. Take the truth from the simulator, not a solution.
        tolerance: how far each number may be from the expected one, in the result's own unit.
        canonical: applied to both results before they are compared, such as a sort where order is free. It
            is given the whole result, with its numbers in arrays.
        dtype: the NumPy type that the result must have, such as "uint16". By default only its values count.
        points: what a pass is worth in `labkit grade` and nbgrader.
        may_use_labkit: accept a result that one of labkit's functions worked out from the inputs.
        score: for a build, which is judged by what it achieves. It is given a result and its `Case`, and
            returns from 0 to 1. It takes the place of `tolerance`: a pass needs 1 on every case, and anything
            less earns the cases' mean as part credit. A result that it cannot read scores 0. It may return
            `(score, sentence)`, where the sentence tells a student who falls short what was measured.
    """

    def __init__(
        self,
        name: str,
        cases: Callable[[np.random.Generator], Iterable[Case]],
        *,
        tolerance: float = 1e-6,
        canonical: Callable[[Any], Any] | None = None,
        dtype: str | None = None,
        points: float = 1,
        may_use_labkit: bool = False,
        score: Callable[[Any, Case], float | tuple[float, str]] | None = None,
    ) -> None:
        self.name = name
        self.cases = cases
        self.tolerance = tolerance
        self.canonical = canonical
        self.dtype = None if dtype is None else np.dtype(dtype).name
        self.points = as_number(points, "points")
        self.may_use_labkit = may_use_labkit
        self.score = score
        if self.points < 0:
            raise InputError(f"points must be 0 or more, not {points}.")
        #: Each known mistake's message, and a function that makes that mistake.
        self.mistakes: list[tuple[str, Function]] = []

    def mistake(self, message: str) -> Callable[[F], F]:
        """Decorate a wrong implementation, to make its mistake a known one.

        Args:
            message: what a student is told whose results, or whose error, match that implementation's. It is
                plain text, with `code` in backticks.
        """

        def register(function: F) -> F:
            self.mistakes.append((message, function))
            return function

        return register

    def check(self, function: Function, *, seed: int | None = None) -> Verdict:
        """Run a function on this exercise's cases.

        Args:
            function: the student's function itself, not its result.
            seed: repeats the cases of an earlier check. By default they are new.
        """
        if not callable(function):
            raise InputError(f"Pass the function itself, with no brackets after it: check({self.name}).")
        if seed is None:
            seed = secrets.randbelow(1_000_000)
        return Trial(self, seed).run(function)


class Trial:
    """An exercise's cases for one seed. `labkit grade` makes the attempts elsewhere, and only judges here."""

    def __init__(self, exercise: Exercise, seed: int) -> None:
        if not isinstance(seed, int | np.integer) or seed < 0:
            raise InputError(f"seed must be a whole number from 0 up, not {seed!r}.")
        self._exercise = exercise
        self._seed = seed
        self._cases = list(exercise.cases(np.random.default_rng(seed)))
        if not self._cases:
            raise InputError(f"The check of {exercise.name!r} made no cases, so it could never fail.")
        for case in self._cases:
            for part in leaves(plain(case.expected)):
                if isinstance(part, Other):
                    raise InputError(
                        f"A case of {exercise.name!r} expects {part}, which cannot be compared. "
                        "Use numbers, text or None, or tuples, lists, dicts or sets of them."
                    )
        #: For each case, the arguments to call a function with.
        self.arguments = [list(case.inputs.values()) for case in self._cases]
        #: Those arguments' names.
        self.names = list(self._cases[0].inputs)

    def run(self, function: Function) -> Verdict:
        """Call `function` on every case, and judge it."""
        return self.judge(attempts(function, self.arguments, watch=not self._exercise.may_use_labkit))

    def is_right(self, index: int, made: Attempt) -> bool:
        """Whether an attempt at one case earns full marks. It is quicker than a verdict, and names no mistake."""
        if made.error or made.unwritten or self._exercise.dtype not in (None, made.dtype):
            return False
        _, fault = self._on_case(made.result, self._cases[index])
        return not fault

    def judge(self, made: list[Attempt]) -> Verdict:
        """The verdict on the attempts at the cases, which end at the first that gave no result."""
        exercise = self._exercise
        last = made[-1]
        if last.unwritten:
            return Verdict(exercise.name, "not attempted", last.unwritten, self._seed)
        if last.error:
            return self._raised(last, len(made) - 1)

        results = [each.result for each in made]
        is_borrowed = not exercise.may_use_labkit and all(each.borrowed for each in made)
        judged = [self._on_case(actual, case) for case, actual in zip(self._cases, results, strict=True)]
        for case, actual, (_, fault) in zip(self._cases, results, judged, strict=True):
            if not fault:
                continue
            verdict = self._wrong(fault, case, actual, results)
            if exercise.score is None or is_borrowed:
                return verdict
            share = math.fsum(score for score, _ in judged) / len(judged)
            credit = "Only 100% is a pass."
            if len(judged) > 1:
                credit = f"Over all {len(judged)} cases it scores {_percent(share)}, and only 100% is a pass."
            message = f"{verdict.message} {credit}"
            if verdict.status == "mistake":
                message = verdict.message  # a known mistake is told by its message, so that stays whole
            return dataclasses.replace(verdict, message=message, _part_credit=share)

        for case, each in zip(self._cases, made, strict=True):
            if exercise.dtype and each.dtype != exercise.dtype:
                given = f"has the type {each.dtype}" if each.dtype else "is not an array"
                message = (
                    f"The values are right, but your result {given}. Make it an array of {exercise.dtype}."
                )
                return self._failed("mistake", message, case, each.result)
        if is_borrowed:
            message = f"That is right, but labkit's `{last.borrowed}` did the work. {WRITE_IT_YOURSELF}"
            return Verdict(exercise.name, "mistake", message, self._seed)
        message = f"passed, on {len(self._cases)} fresh cases." if len(self._cases) > 1 else "passed."
        return Verdict(exercise.name, "passed", message, self._seed)

    def _on_case(self, actual: Any, case: Case) -> tuple[float, str]:
        """A result's score, and a sentence on what is wrong with it, if anything is."""
        exercise = self._exercise
        if exercise.score is None:
            fault = Comparison(exercise.tolerance, exercise.canonical).difference(actual, case.expected)
            return (0.0, fault) if fault else (1.0, "")
        try:
            with np.errstate(all="ignore"):
                scored = exercise.score(plain(actual), case)
            number, reason = scored if isinstance(scored, tuple) else (scored, "")
            score = float(number)
        except Exception as error:  # it was written for results of the right form
            return 0.0, f"Your result could not be scored ({type(error).__name__}: {error})."
        if math.isnan(score):
            return 0.0, "Your result could not be scored. Does it hold a NaN?"
        if score >= 1:
            return 1.0, ""
        score = max(score, 0.0)
        return score, f"Your result scores {_percent(score)} on one case. {reason}".rstrip()

    def _wrong(self, fault: str, case: Case, actual: Any, results: list[Any]) -> Verdict:
        for message, mistake in self._exercise.mistakes:
            if self._gives(mistake, results):
                return self._failed("mistake", message, case, actual)
        if case.about:
            fault += f" The case is {case.about}."
        return self._failed("wrong", fault, case, actual)

    def _raised(self, failure: Attempt, index: int) -> Verdict:
        case = self._cases[index]
        for message, mistake in self._exercise.mistakes:
            its_own = attempt(mistake, self.arguments[index])
            if (its_own.error, its_own.text) == (failure.error, failure.text):
                return self._failed("mistake", message, case)
        where = f" at `{failure.line}`" if failure.line else ""
        return self._failed(
            "error", f"Your function raised {failure.error}{where}: {failure.text[:500]}", case
        )

    def _gives(self, mistake: Function, results: list[Any]) -> bool:
        """Whether a wrong implementation gives the student's result on every case."""
        exercise = self._exercise
        is_build = exercise.score is not None  # two methods may give unlike numbers of points
        comparison = Comparison(exercise.tolerance, exercise.canonical, relative=1e-5, any_shape=is_build)
        for arguments, actual in zip(self.arguments, results, strict=True):
            its_own = attempt(mistake, arguments)
            # A wrong implementation may well fail on some input; the student's did not.
            if its_own.error or its_own.unwritten:
                return False
            try:
                if comparison.difference(actual, its_own.result):
                    return False
            except Exception:
                return False
        return True

    def _failed(self, status: Status, message: str, case: Case, actual: Any = None) -> Verdict:
        name = self._exercise.name
        shown = case.inputs | {"expected": case.expected}
        if actual is not None:
            shown["yours"] = actual
        details = "\n".join(written_out(label, value) for label, value in shown.items())
        details += f"{DEBUG_HINT} v = lesson.check({name}, seed={self._seed}); {name}(*v.inputs.values())"
        return Verdict(name, status, message, self._seed, case.inputs, case.expected, actual, details)


def _percent(share: float) -> str:
    """Rounded down, so that only a pass reads 100%."""
    return f"{math.floor(round(100 * share, 6))}%"


def exercises_in(path: Path) -> dict[str, Exercise]:
    """The exercises that a checks file makes, by name."""
    try:
        found = runpy.run_path(str(path)).values()
    except Exception as error:
        raise FileError(
            f"The checks in {path} do not load ({type(error).__name__}: {error}). "
            f"In a student's copy, `labkit reset {path.stem}` restores them."
        ) from error
    return {each.name: each for each in found if isinstance(each, Exercise)}
