"""What policies with replaceable stages share: refusing a stage that is not written, and saying what was replaced."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from typing import Any

from labkit._unwritten import is_unwritten
from labkit.errors import InputError


class _UnwrittenStageError(InputError):
    def _render_traceback_(self) -> list[str]:
        """What IPython shows in place of a traceback, which would only point into labkit."""
        return [str(self)]


def refuse_unwritten(policy: object, stages: Iterable[str]) -> None:
    """Raise if any of these attributes of a policy is a function that is still as a lesson handed it out."""
    unwritten = [name for name in stages if is_unwritten(getattr(policy, name))]
    if unwritten:
        raise _UnwrittenStageError(
            f"Not written yet: {', '.join(unwritten)}. "
            f"Finish each stage and run its cell, or leave it out of {type(policy).__name__}(...) to use labkit's."
        )


def changed_fields(policy: Any, reference: Any) -> str:
    """The arguments in which one dataclass differs from another, as in "touch=False, is_clear=my_test"."""
    changes = []
    for field in dataclasses.fields(reference):
        value = getattr(policy, field.name)
        if field.init and repr(value) != repr(getattr(reference, field.name)):
            on_one_line = " ".join(repr(value).split())
            changes.append(f"{field.name}={getattr(value, '__name__', None) or on_one_line}")
    return ", ".join(changes)
