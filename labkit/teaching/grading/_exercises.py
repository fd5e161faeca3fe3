"""Marking the exercises in one student's notebook for one lesson."""

from __future__ import annotations

import copy
import dataclasses
import re
import shutil
import tempfile
import threading
from collections.abc import Iterable, Iterator
from pathlib import Path

from labkit._notices import as_html
from labkit.course.exercises import DEBUG_HINT, EXAMPLE_ID, Case, Exercise, Trial, plain, read_own_data
from labkit.errors import FileError
from labkit.teaching._archives import Allowance
from labkit.teaching.assignments._truths import Truths
from labkit.teaching.grading._marks import Item, Mark
from labkit.teaching.grading._plan import Plan, plan_for
from labkit.teaching.grading._process import Limits, StoppedError
from labkit.teaching.grading._run import Run
from labkit.teaching.grading._scheme import Scheme
from labkit.teaching.grading._shipped import ShippedSolutions
from labkit.teaching.grading._submission import Submission
from labkit.teaching.grading._work import Work
from labkit.teaching.handout._student_copy import make_student_copy

_judging = threading.Lock()  # the checks file's own code need not be thread-safe
_MAX_NOTES = 5
_NOT_OWN_DATA = (
    "This is the result for the example's data, and not for yours. Load the data with your own id."
)


def best_work(scheme: Scheme, submission: Submission) -> tuple[Work, Plan] | None:
    """The notebook with the most exercises written; of equals, the one with the lesson's own name."""
    works = submission.works.get(scheme.lesson, [])
    planned = [(work, plan_for(work, scheme.handed_out, scheme.functions)) for work in works]
    return max(
        planned, key=lambda each: (len(each[1].written), each[0].path.stem == scheme.lesson), default=None
    )


class ExerciseMarker:
    """Everyone gets a fresh hand-out to run in, and the same cases but for that of a `Mystery`."""

    def __init__(self, scheme: Scheme, seed: int, scratch: Path, limits: Limits) -> None:
        self._scheme = scheme
        self._scratch = scratch
        self._limits = limits
        self._items = {
            name: Item(scheme.lesson, name, each.points) for name, each in scheme.exercises.items()
        }
        if scheme.mystery:
            self._items[scheme.mystery.name] = Item(scheme.lesson, scheme.mystery.name, scheme.mystery.points)
        self._truths = Truths.read(scheme.course, scheme.lesson)
        self._shipped = ShippedSolutions(scheme)
        try:
            self._trials = {name: Trial(each, seed) for name, each in scheme.exercises.items()}
        except Exception as error:
            raise FileError(
                f"The checks of {scheme.lesson} cannot make their cases ({type(error).__name__}: {error}). "
                "Run `labkit check`."
            ) from None
        self._handout = Path(tempfile.mkdtemp(dir=scratch))
        make_student_copy(
            self._handout, scheme.course, chosen=[scheme.lesson], quiz_answers=False, solutions=False
        )
        shutil.rmtree(self._handout / ".labkit")  # which says where the sources are
        (self._handout / "quizzes").mkdir(exist_ok=True)  # by which a course is known

    def mark(self, submission: Submission) -> tuple[list[Mark], list[str]]:
        """A mark for each exercise, and notes on the notebook."""
        lesson = self._scheme.lesson
        if not self._items:
            return [], []
        best = best_work(self._scheme, submission)
        if best is None:
            reason = f"No notebook for {lesson} was found."
            return [Mark(item, "missing", reason) for item in self._items.values()], [reason]
        work, plan = best
        with tempfile.TemporaryDirectory(dir=self._scratch, ignore_cleanup_errors=True) as scratch:
            if plan.steps and plan.is_edited:
                shutil.copytree(self._handout, Path(scratch, "home/course"))
                if not submission.is_bare:
                    _add_own_files(submission, work.path.parent, Path(scratch, "home/course"))
            run = Run(plan.steps, Path(scratch), self._limits)
            try:
                marks = [self._mark(item, submission, work, plan, run) for item in self._items.values()]
            finally:
                run.close()
        marks = [dataclasses.replace(mark, code=plan.code_of(mark.item.name)) for mark in marks]
        notes = [*self._shipped.notes(work, plan), *_notes(work, plan, run, len(submission.works[lesson]))]
        if len(notes) > _MAX_NOTES:
            notes[_MAX_NOTES:] = [f"And {len(notes) - _MAX_NOTES} more."]
        notes += [mark.reason for mark in marks if mark.status in ("stopped", "missing") and work.cells]
        return marks, [f"{lesson}: {note}" for note in notes]

    def _own_trial(self, ids: Iterable[str]) -> Trial | None:
        """The one case of the lesson's `Mystery`, if data was made for any of these ids."""
        scheme = self._scheme
        truth = self._truths.of(ids)
        if truth is None or scheme.mystery is None:
            return None
        inputs = read_own_data(scheme.course / "notebooks/data" / scheme.lesson, truth.ids[0])
        case = Case(inputs, plain(truth.expected), "the data that was made for your id")
        exercise: Exercise = copy.copy(scheme.exercises[scheme.mystery.of])
        exercise.name = scheme.mystery.name
        exercise.cases = lambda rng: [case]
        exercise.mistakes = []
        exercise.may_use_labkit = True
        trial = Trial(exercise, 0)
        trial.arguments = [[]]  # the notebook loads the data itself, or only states what was found
        return trial

    def _mark(self, item: Item, submission: Submission, work: Work, plan: Plan, run: Run) -> Mark:
        name = item.name
        exercise = self._scheme.exercises.get(name)
        trial = self._trials[name] if exercise else self._own_trial(submission.ids)
        if trial is None:
            fix = "Check the roster's ids" if submission.student else "Match it to a student with --roster"
            return Mark(item, "missing", f"`{name}` cannot be marked: no data was made for this id. {fix}.")
        made = []
        if plan.is_edited and plan.steps:
            try:
                made = run.call(name, trial.arguments, watch=bool(exercise and not exercise.may_use_labkit))
            except StoppedError as how:
                return Mark(item, "stopped", f"`{name}` {how}.")
        elif name in plan.untouched:
            return Mark(item, "not attempted", "Not attempted.")
        if not made:
            return _why_not_defined(item, work, plan, run)
        with _judging:
            try:
                verdict = trial.judge(made)
            except Exception as error:  # such as a `canonical` that was not written for this result
                return Mark(
                    item, "wrong", f"Its result could not be compared ({type(error).__name__}: {error})."
                )
            example = None if exercise or verdict else self._own_trial([EXAMPLE_ID])
            if example and example.judge(made):
                return Mark(item, "mistake", _NOT_OWN_DATA, traps=(as_html(_NOT_OWN_DATA),))
        reason = verdict.message[0].upper() + verdict.message[1:].replace("attempted yet", "attempted")
        traps = (as_html(verdict.message),) if verdict.status == "mistake" else ()
        details = verdict.details.partition(DEBUG_HINT)[0]
        return Mark(item, verdict.status, reason, details=details, traps=traps, share=verdict.score)


def _why_not_defined(item: Item, work: Work, plan: Plan, run: Run) -> Mark:
    defines = re.compile(rf"def\s+{re.escape(item.name)}\b")
    causes = [
        plan.unreadable[cell] for cell, text in work.code if cell in plan.unreadable and defines.search(text)
    ]
    causes += [failure for step, failure in run.failures.items() if item.name in step.binds]
    if causes:
        return Mark(item, "error", f"`{item.name}` was never defined. {causes[-1]}")
    cause = work.damage or "Was it deleted or renamed, or added to the lesson after this copy was made?"
    return Mark(item, "missing", f"There is no function named `{item.name}`. {cause}")


def _notes(work: Work, plan: Plan, run: Run, candidates: int) -> Iterator[str]:
    if candidates > 1:
        yield f"Of {candidates} notebooks, {work.path.name} was marked, as none has more exercises written."
    if work.damage:
        yield work.damage
    if run.ran_out:
        yield "The notebook used up its time, so some of its later statements were not run."
    if plan.restored and plan.is_edited:
        names = ", ".join(f"`{name}`" for name in sorted(plan.restored)[:5])
        yield f"The lesson's own code for {names} was missing, and was put back."
    yield from plan.unreadable.values()
    yield from sorted(dict.fromkeys(run.failures.values()), key=lambda failure: " raised " in failure)


def _add_own_files(submission: Submission, beside_notebook: Path, course: Path) -> None:
    """The student's modules, data and models. None takes the place of one of the course's."""
    assert submission.bundle
    allowance = Allowance()
    # The notebook is run in notebooks/, wherever the student kept it.
    places = [(beside_notebook, course / "notebooks")]
    if submission.bundle.is_copy:
        places.append((submission.bundle.root, course))
    for theirs, ours in places:
        for path in submission.bundle.files:
            if not path.is_relative_to(theirs) or path.suffix == ".ipynb" or path.parent.name == ".labkit":
                continue
            target = ours / path.relative_to(theirs)
            try:
                if not target.exists() and allowance.take(path.stat().st_size):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    shutil.copyfile(path, target)
            except OSError:
                continue  # the code that needs it will say so
