"""Noticing an answer that only passes the exercise on to labkit."""

from __future__ import annotations

import dataclasses
import numbers
from collections import deque
from collections.abc import Sequence
from types import FrameType
from typing import Any

import numpy as np

from labkit._arguments import Array
from labkit.course.exercises._results import leaves

_REMEMBERED = 200


class LibraryCalls:
    """A profile function that remembers what labkit returned when it was given no array but the inputs.

    `transform(X_WC, p_C)` on a `p_C` that the student worked out is their answer. `voxel_thin(points, size)`
    on the exercise's own `points` is labkit's.
    """

    def __init__(self, inputs: Sequence[Any]) -> None:
        self._inputs = inputs
        self._open: FrameType | None = None
        self._on_inputs = False
        self._returned: deque[tuple[str, Array]] = deque(maxlen=_REMEMBERED)

    def __call__(self, frame: FrameType, event: str, value: Any) -> None:
        if self._open is None:
            if event == "call" and _is_library(frame):
                self._open = frame
                self._on_inputs = all(map(self._is_given, frame.f_locals.values()))
        elif event == "return" and frame is self._open:
            self._open = None
            if self._on_inputs:
                self._returned.extend((frame.f_code.co_qualname, each) for each in _numbers_in(value))

    def that_gave(self, result: Any) -> str:
        """The name of the labkit function that returned `result`, or every part of it; or else ""."""
        try:
            givers = [self._that_gave(part) for part in leaves(result)]
        except RecursionError:
            return ""
        return givers[0] if all(givers) else ""

    def _that_gave(self, part: Any) -> str:
        wanted = _as_numbers(part)
        if wanted is not None:
            for name, returned in self._returned:
                if _same(returned, wanted):
                    return name
        return ""

    def _is_given(self, argument: Any) -> bool:
        if not isinstance(argument, np.ndarray) or not argument.ndim:
            return True
        inputs = map(_as_numbers, self._inputs)
        return any(each is not None and _same(each, argument) for each in inputs)


def _is_library(frame: FrameType) -> bool:
    module = str(frame.f_globals.get("__name__"))
    return module.startswith("labkit.") and not module.startswith("labkit.course")


def _numbers_in(value: Any) -> list[Array]:
    """Copies of the value, and of its parts where it is a tuple, a dict or a record such as a fit."""
    parts = [value]
    if isinstance(value, tuple):
        parts += value[:8]
    elif isinstance(value, dict):
        parts += list(value.values())[:8]
    elif dataclasses.is_dataclass(value):
        parts += getattr(value, "__dict__", {}).values()
    return [each for each in map(_as_numbers, parts) if each is not None]


def _as_numbers(value: Any) -> Array | None:
    if not isinstance(value, np.ndarray | np.bool | numbers.Real | tuple | list):
        return None
    try:
        return np.array(np.real(value), dtype=float)
    except Exception:  # raised from a profile function, it would look like the student's own error
        return None


def _same(one: Array, other: Array) -> bool:
    return other.dtype.kind in "biuf" and np.array_equal(one, other, equal_nan=True)
