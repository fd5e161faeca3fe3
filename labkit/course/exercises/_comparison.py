"""How a result differs from the right one, in a sentence that names the first part that is wrong."""

from __future__ import annotations

import os
import reprlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from labkit._arguments import Array
from labkit.course.exercises._results import is_numbers, is_sequence, plain, short


@dataclass(frozen=True)
class Comparison:
    """Numbers may differ by `tolerance`, plus `relative` times their size. All else must be equal.

    With `any_shape`, arrays of unlike shapes are the same if `canonical` makes them so.
    """

    tolerance: float
    canonical: Callable[[Any], Any] | None = None
    relative: float = 0.0
    any_shape: bool = False

    def difference(self, actual: Any, expected: Any) -> str:
        """A sentence for the student, or "" if `actual` is right."""
        if actual is None and expected is not None:
            return "Your function returned None. Is its `return` missing?"
        if _takes_numbers(actual, expected):
            return self._whole_array(actual, expected)
        try:
            got = plain(actual)
        except RecursionError:
            return "Your result holds itself, or is nested too deeply."
        wanted = plain(expected)
        if self.canonical is None or wanted is None:
            return self._part(got, wanted, "")
        tidy_wanted = plain(self.canonical(plain(expected)))
        try:
            tidy_got = plain(self.canonical(plain(actual)))
        except Exception:  # it was written for results of the right kind, and this may not be one
            return self._part(got, wanted, "")
        return self._part(tidy_got, tidy_wanted, "")

    def _whole_array(self, actual: Any, expected: Any) -> str:
        wanted = np.asarray(expected, dtype=float)
        try:
            got = np.asarray(actual).astype(float, casting="same_kind")
        except (TypeError, ValueError):
            return f"Your function must return numbers of shape {wanted.shape}, not {reprlib.repr(actual)}."
        if self.canonical and (self.any_shape or got.shape == wanted.shape):
            got = np.asarray(self.canonical(got))
            wanted = np.asarray(self.canonical(wanted))
        if got.shape != wanted.shape:
            return f"Your result {_wrong_shape(got, wanted)}"
        return self._values(got, wanted, actual, expected)

    def _values(self, got: Array, wanted: Array, actual: Any, expected: Any) -> str:
        """`got` is compared with `wanted`. A few numbers are quoted as they came, from the other two."""
        is_off = ~np.isclose(got, wanted, rtol=self.relative, atol=self.tolerance, equal_nan=True)
        if not is_off.any():
            return ""
        if is_off.ndim == 0 and np.asarray(expected).dtype == bool:
            return f"Expected {expected}, and got {actual}."
        # For indices, counts and masks, a tolerance under one is not worth a mention.
        is_exact = np.asarray(expected).dtype.kind in "biu" and self.tolerance < 1
        if is_off.size <= 3:
            within = "" if is_exact else f" (within {self.tolerance:g})"
            return f"Expected {_listed(expected)}{within}, and got {_listed(actual)}."
        first = tuple(np.argwhere(is_off)[0].tolist())
        form = ", with both put in a standard form" if self.canonical else ""
        wrong = "wrong" if is_exact else f"off by more than {self.tolerance:g}"
        return (
            f"{is_off.sum()} of {is_off.size} numbers are {wrong}. "
            f"At {list(first)}{form}, expected {wanted[first]:.6g} and got {got[first]:.6g}."
        )

    def _part(self, got: Any, wanted: Any, path: str) -> str:
        """Both are plain. `path` leads to them from the whole result, as in "[1]['t']"."""
        if _takes_numbers(got, wanted):
            return self._numbers(got, wanted, path)
        if isinstance(wanted, dict):
            return self._dict(got, wanted, path)
        if isinstance(wanted, set):
            return _set(got, wanted, path)
        if isinstance(wanted, str):
            return _text(got, wanted, path)
        if is_sequence(wanted):
            return self._sequence(got, wanted, path)
        # Among numbers, None is how an author may write NaN.
        is_nothing = got is None or (isinstance(got, float) and np.isnan(got))
        if wanted is None and is_nothing:
            return ""
        return _should_be(short(wanted), got, path)

    def _numbers(self, got: Any, wanted: Any, path: str) -> str:
        if not is_numbers(got):
            kind = f"numbers of shape {np.shape(wanted)}" if np.ndim(wanted) else "a number"
            return _should_be(kind, got, path)
        if np.shape(got) != np.shape(wanted):
            return f"{_named(path)} {_wrong_shape(got, wanted)}"
        fault = self._values(np.asarray(got, dtype=float), np.asarray(wanted, dtype=float), got, wanted)
        return f"{_named(path)} is wrong. {fault}" if fault else ""

    def _dict(self, got: Any, wanted: dict[Any, Any], path: str) -> str:
        if not isinstance(got, dict):
            return _should_be(f"a dict with the keys {_some(wanted)}", got, path)
        if got.keys() != wanted.keys():
            return f"{_named(path)} has the wrong keys: {_membership(got, wanted)}"
        for key in wanted:
            fault = self._part(got[key], wanted[key], f"{path}[{short(key)}]")
            if fault:
                return fault
        return ""

    def _sequence(self, got: Any, wanted: Any, path: str) -> str:
        if not is_sequence(got):
            kind = "tuple" if isinstance(wanted, tuple) else "list"
            return _should_be(f"a {kind} of length {len(wanted)}", got, path)
        if len(got) != len(wanted):
            return f"{_named(path)} has length {len(got)}, and should have length {len(wanted)}."
        fault = self._in_order(got, wanted, path)
        # Only pairs of the whole result are tried both ways: at every level, the work would double.
        if fault and not path and len(got) == 2 and not self._in_order(got[::-1], wanted, path):
            return "The two parts of your result are right, but in the wrong order."
        return fault

    def _in_order(self, got: Any, wanted: Any, path: str) -> str:
        for index, wanted_part in enumerate(wanted):
            fault = self._part(got[index], wanted_part, f"{path}[{index}]")
            if fault:
                return fault
        return ""


def _takes_numbers(actual: Any, expected: Any) -> bool:
    """An empty list may as well be one of names, so there the student's result decides."""
    return is_numbers(expected) and (np.shape(expected) != (0,) or is_numbers(actual))


def _text(got: Any, wanted: str, path: str) -> str:
    if not isinstance(got, str):
        return _should_be(f"the text `{short(wanted)}`", got, path)
    if got == wanted:
        return ""
    fault = _should_be(f"`{short(wanted)}`", got, path)
    if got.casefold().split() == wanted.casefold().split():
        return f"{fault} They differ only in capitals or spaces."
    if len(wanted) > 40:
        shared = os.path.commonprefix([got, wanted])  # noqa: RUF071 (by character is what is meant)
        return f"{fault} They first differ at index {len(shared)}."
    return fault


def _set(got: Any, wanted: set[Any], path: str) -> str:
    if not isinstance(got, set):
        return _should_be("a set", got, path)
    if got != wanted:
        return f"{_named(path)} has the wrong members: {_membership(got, wanted)}"
    return ""


def _membership(got: Any, wanted: Any) -> str:
    missing = [each for each in wanted if each not in got]
    extra = [each for each in got if each not in wanted]
    faults = []
    if missing:
        faults.append(f"it lacks {_some(missing)}")
    if extra:
        faults.append(f"it should not have {_some(extra)}")
    return ", and ".join(faults) + "."


def _wrong_shape(got: Any, wanted: Any) -> str:
    fault = f"has shape {np.shape(got)}, and should have shape {np.shape(wanted)}."
    if np.shape(got)[::-1] == np.shape(wanted):
        return f"{fault} Is it transposed?"
    return fault


def _should_be(kind: str, got: Any, path: str) -> str:
    return f"{_named(path)} should be {kind}, not `{short(got)}`."


def _named(path: str) -> str:
    return f"Your `result{path}`" if path else "Your result"


def _some(keys: Iterable[Any]) -> str:
    names = sorted(f"`{short(key)}`" for key in keys)
    if len(names) > 5:
        return f"{', '.join(names[:5])} and {len(names) - 5} more"
    return ", ".join(names)


def _listed(numbers: Any) -> str:
    return ", ".join(f"{float(each):.6g}" for each in np.ravel(numbers))
