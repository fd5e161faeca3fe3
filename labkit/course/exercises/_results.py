"""The kinds of result that an exercise may have: numbers, text, None, and tuples, lists, dicts and sets of them."""

from __future__ import annotations

import numbers
import reprlib
import textwrap
from collections.abc import Iterator, Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

_MAX_PARTS_SHOWN = 8


class _ShortRepr(reprlib.Repr):
    """Writes NumPy's numbers as Python's, at any depth: `np.float64(...)` would be cut in the middle."""

    def repr1(self, x: Any, level: int) -> str:
        return super().repr1(x.item() if isinstance(x, np.generic) else x, level)


_short = _ShortRepr()
_short.maxstring = 200


@dataclass(frozen=True)
class Other:
    """Stands for a result of any other kind, which is only ever shown."""

    text: str

    def __repr__(self) -> str:
        return self.text


def is_numbers(value: Any) -> bool:
    """Whether `value` is one number, or numbers in the shape of an array."""
    try:
        array = np.asarray(value)
    except (TypeError, ValueError):  # parts of different shapes, as in (R, t)
        return False
    if array.dtype == object:
        return all(hasattr(each, "__float__") and np.ndim(each) == 0 for each in array.flat)
    if array.dtype.kind == "c":  # as NumPy may give real roots and eigenvalues
        return not array.imag.any()
    return array.dtype.kind in "biuf"


def is_sequence(value: Any) -> bool:
    return isinstance(value, tuple | list) or (isinstance(value, np.ndarray) and value.ndim > 0)


def plain(value: Any) -> Any:
    """A copy of `value` with all its numbers as floats or bools, in arrays where they have that shape.

    A result is judged in this form, so that it gets the same verdict in a notebook and from `labkit grade`.
    """
    if value is None or isinstance(value, Other):
        return value
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, Mapping):
        return {_plain_key(key): plain(part) for key, part in value.items()}
    if isinstance(value, Set):
        return {_plain_key(member) for member in value}
    if is_numbers(value):
        array = np.real(np.asarray(value))
        return array.astype(bool if array.dtype == bool else float)[()]
    if isinstance(value, np.ndarray):
        return plain(value.tolist())
    if isinstance(value, tuple):
        return tuple(plain(part) for part in value)
    if isinstance(value, list):
        return [plain(part) for part in value]
    return Other(reprlib.repr(value))


def _plain_key(key: Any) -> Any:
    if isinstance(key, np.generic):
        key = key.item()
    if isinstance(key, tuple):
        return tuple(_plain_key(part) for part in key)
    if isinstance(key, str):
        return str.__str__(key)
    if key is None or isinstance(key, int | float):
        return key
    return reprlib.repr(key)


def parts_of(value: Any) -> dict[Any, Any]:
    """By key or index, the parts of a dict, or of a tuple or list that is not an array of numbers."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, tuple | list) and not is_numbers(value):
        return dict(enumerate(value))
    return {}


def leaves(value: Any) -> Iterator[Any]:
    """The innermost parts of `value`; or `value` itself, if it has none."""
    parts = parts_of(value)
    if not parts:
        yield value
    for part in parts.values():
        yield from leaves(part)


def short(value: Any) -> str:
    """`value` on one line, for a message."""
    if isinstance(value, np.ndarray) and value.size > 6:
        return f"an array of shape {value.shape}"
    if isinstance(value, np.ndarray):
        value = value.tolist()
    return " ".join(_short.repr(value).split("\n"))


def written_out(name: str, value: Any, depth: int = 0) -> str:
    """`value` under its name, for the failing case that a verdict shows."""
    parts = dict(enumerate(value)) if isinstance(value, tuple) else parts_of(value)
    has_arrays = any(isinstance(part, np.ndarray | tuple | list | Mapping) for part in parts.values())
    if has_arrays and depth < 3:
        shown = list(parts.items())[:_MAX_PARTS_SHOWN]
        lines = [written_out(f"{name}[{short(key)}]", part, depth + 1) for key, part in shown]
        if len(parts) > len(shown):
            lines.append(f"and {len(parts) - len(shown)} more parts of {name}")
        return "\n".join(lines)

    if isinstance(value, tuple | list) and all(isinstance(each, numbers.Real) for each in value):
        value = np.array(value)
    if not isinstance(value, np.ndarray) or value.ndim == 0:
        return f"{name}: {short(value)}"
    is_sparse = value.dtype.kind in "biuf" and 0 < np.count_nonzero(value) < value.size / 4
    if value.size > 24 and is_sparse:
        places = np.argwhere(value)  # the usual summary, of corners only, would show nothing but zeros
        some = ", ".join(f"{place} is {value[tuple(place)]:.4g}" for place in places[:4].tolist())
        return f"{name}, shape {value.shape}: {len(places)} entries are not 0, such as\n  {some}"
    text = np.array2string(value, precision=4, suppress_small=True, threshold=24, edgeitems=2)
    return f"{name}, shape {value.shape}:\n{textwrap.indent(text, '  ')}"
