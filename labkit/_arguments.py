"""Checks on arguments, each with a message that gives what was expected and what was received."""

from __future__ import annotations

import math
import numbers
import reprlib
from collections.abc import Collection
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from labkit.errors import InputError, UnknownNameError

Array = NDArray[Any]
T = TypeVar("T")

MAX_SIDE = 8192
MAX_PIXELS = 34_000_000


def as_array(value: ArrayLike, name: str, shape: tuple[int | None, ...], *, finite: bool = True) -> Array:
    """`value` as a float64 array of `shape`, where None stands for any length."""
    wanted = str(tuple("N" if size is None else size for size in shape)).replace("'", "")
    try:
        array = np.asarray(value, dtype=float)
    except (TypeError, ValueError, OverflowError):
        raise InputError(f"{name} must be numbers of shape {wanted}, not {reprlib.repr(value)}.") from None
    if array.ndim != len(shape) or any(a not in (None, b) for a, b in zip(shape, array.shape, strict=True)):
        raise InputError(f"{name} must have shape {wanted}, not {array.shape}.")
    if finite and not np.isfinite(array).all():
        raise InputError(f"{name} must be finite, but holds NaN or infinity.")
    return array


def as_number(value: object, name: str, *, above: float = -math.inf, below: float = math.inf) -> float:
    """`value` as a finite float strictly between `above` and `below`."""
    if isinstance(value, np.ndarray) and value.size == 1:
        value = value.item()
    if isinstance(value, numbers.Real) and not isinstance(value, bool):
        try:
            if above < float(value) < below:
                return float(value)
        except OverflowError:
            raise InputError(f"{name} is too large to be used as a number.") from None
    limits = [f"{word} {end:g}" for word, end in (("above", above), ("below", below)) if math.isfinite(end)]
    wanted = f"a number {' and '.join(limits)}" if limits else "a finite number"
    raise InputError(f"{name} must be {wanted}, not {reprlib.repr(value)}.")


def as_within(value: object, name: str, least: float, most: float = math.inf) -> float:
    """`value` as a finite float from `least` to `most`, both included."""
    number = as_number(value, name)
    if not least <= number <= most:
        limits = f"{least:g} or more" if most == math.inf else f"from {least:g} to {most:g}"
        raise InputError(f"{name} must be {limits}, not {number:g}.")
    return number


def as_count(value: object, name: str, *, least: int = 1, most: int | None = None) -> int:
    """`value` as a whole number from `least` to `most`, both included."""
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        count = int(value)
        if count >= least and (most is None or count <= most):
            return count
    wanted = f"of at least {least}" if most is None else f"from {least} to {most}"
    raise InputError(f"{name} must be a whole number {wanted}, not {reprlib.repr(value)}.")


def as_choice(value: object, name: str, options: Collection[str]) -> str:
    """The one of the lower-case `options` that `value` is, in any letter case."""
    word = str(value).strip().lower()
    if not isinstance(value, str) or word not in options:
        raise UnknownNameError.among(name, value, options)
    return word


def image_size(width: int | None, height: int | None, like: tuple[int, int] = (640, 480)) -> tuple[int, int]:
    """A checked (width, height). A side that is left out keeps the shape of `like`."""
    for name, side in (("width", width), ("height", height)):
        if side is None:
            continue
        if not isinstance(side, numbers.Integral) or isinstance(side, bool):
            raise InputError(f"{name} must be a whole number of pixels, not {side!r}.")
        if not 1 <= side <= MAX_SIDE:
            raise InputError(f"{name} must be from 1 to {MAX_SIDE} pixels (the limit), not {side}.")
    if width is None or height is None:
        scale = width / like[0] if width else height / like[1] if height else 1
        return image_size(width or max(1, round(like[0] * scale)), height or max(1, round(like[1] * scale)))
    if int(width) * int(height) > MAX_PIXELS:
        raise InputError(f"{width} x {height} is over the limit of {MAX_PIXELS // 10**6} million pixels.")
    return int(width), int(height)


def as_instance(value: object, kind: type[T]) -> T:
    """`value`, which must be of this class. The class's `_HOW_TO_MAKE`, if it has one, ends the message."""
    if not isinstance(value, kind):
        advice = getattr(kind, "_HOW_TO_MAKE", "")
        raise InputError(f"Expected a {kind.__name__}, not {type(value).__name__}. {advice}".strip())
    return value


def keep_number(
    settings: object, name: str, *, below: float, above: float = 0, or_zero: bool = False
) -> None:
    """Check a field of a frozen dataclass, and store it as a plain float, which JSON can hold."""
    value = getattr(settings, name)
    zero = or_zero and isinstance(value, int | float) and value == 0
    object.__setattr__(settings, name, 0.0 if zero else as_number(value, name, above=above, below=below))


def as_points(value: ArrayLike, name: str) -> Array:
    """`value` as (N, 3) points or as one (3,) point."""
    try:
        return as_array(value, name, (3,), finite=False)
    except InputError:
        return as_array(value, name, (None, 3), finite=False)


def as_rigid(value: ArrayLike, name: str) -> Array:
    """`value` as a 4 x 4 rigid transform. The slack lets through a rotation typed to four decimals."""
    X = as_array(value, name, (4, 4))
    R = X[:3, :3]
    if np.abs(X[3] - (0, 0, 0, 1)).max() > 1e-9:
        raise InputError(f"The last row of {name} must be (0, 0, 0, 1), not {X[3]}. Is it transposed?")
    if np.abs(R).max() > 2 or np.abs(R.T @ R - np.eye(3)).max() > 1e-3 or np.linalg.det(R) < 0:
        raise InputError(f"The top-left 3 x 3 of {name} is not a rotation: it scales, shears or mirrors.")
    return X
