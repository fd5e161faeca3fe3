"""What a check says about a student's function."""

from __future__ import annotations

import html
from dataclasses import dataclass, field
from typing import Any, Literal

from labkit._notices import as_html
from labkit.errors import LabkitError

Status = Literal["passed", "not attempted", "mistake", "wrong", "error"]

_LOOKS: dict[Status, tuple[str, str]] = {
    "passed": ("✓", "var(--jp-success-color1, #2e9d48)"),
    "not attempted": ("○", "var(--jp-border-color0, #999)"),
    "mistake": ("✗", "var(--jp-warn-color1, #e08600)"),
    "wrong": ("✗", "var(--jp-error-color1, #d32f2f)"),
    "error": ("✗", "var(--jp-error-color1, #d32f2f)"),
}


@dataclass(frozen=True, eq=False)
class Verdict:
    """The outcome of checking one exercise. It is true only for a pass, and shows itself in a notebook.

    Attributes:
        name: the exercise's name.
        status: "passed"; "not attempted"; "mistake" for a known one, which `message` names; "wrong" for any
            other wrong result; or "error" if the function raised.
        message: what the student is told, as plain text.
        seed: the seed that repeats these cases.
        inputs: the arguments of the case that failed, by name; empty if none did.
        expected: that case's right result, or None.
        actual: the function's result for it, or None.
        details: those three, written out.
        solution: a worked answer to unfold, once the student has tried and where their copy allows it.
    """

    name: str
    status: Status
    message: str
    seed: int
    inputs: dict[str, Any] = field(default_factory=dict)
    expected: Any = None
    actual: Any = None
    details: str = ""
    solution: str = ""
    _part_credit: float = 0.0  # from 0 to 1, of a build that did not pass

    @property
    def score(self) -> float:
        """The share of the exercise's points that was earned: 1 for a pass, and from 0 up otherwise."""
        return 1.0 if self.passed else self._part_credit

    @property
    def passed(self) -> bool:
        """Whether every case was right."""
        return self.status == "passed"

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        sign, _ = _LOOKS[self.status]
        heading = f"{sign} {self.name}: {self.message}"
        return f"{heading}\n{self.details}" if self.details else heading

    def _repr_html_(self) -> str:
        sign, colour = _LOOKS[self.status]
        message = as_html(self.message)
        details = ""
        if self.details:
            unfolded = "" if self.status == "mistake" else " open"
            details = (
                f"<details{unfolded}><summary>The case that failed</summary>"
                f'<pre style="margin:4px 0;font-size:12px">{html.escape(self.details)}</pre></details>'
            )
        if self.solution:
            invitation = "Compare with a solution" if self else "Still stuck after the hints? Show a solution"
            details += (
                f'<details class="lk-solution"><summary>{invitation}</summary>'
                f'<pre style="margin:4px 0;font-size:12px">{html.escape(self.solution)}</pre></details>'
            )
        style = f"border-left:4px solid {colour};padding:6px 12px;background:rgba(128,128,128,.08)"
        return (
            f'<div class="lk-verdict" role="status" style="{style}">'
            f"<b>{sign} {html.escape(self.name)}:</b> {message}{details}</div>"
        )


class ExerciseError(LabkitError, AssertionError):
    """Raised by a strict check that does not pass.

    Args:
        verdict: what the check found. The error keeps it, under the same name.
    """

    def __init__(self, verdict: Verdict) -> None:
        super().__init__(repr(verdict))
        self.verdict = verdict
