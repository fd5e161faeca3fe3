"""Trajectories in the TUM RGB-D benchmark's format: a line of `t x y z qx qy qz qw` for each pose."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from labkit._arguments import Array, as_array
from labkit._files import read_text, write_whole
from labkit._notices import notice_mistake
from labkit._poses import as_poses, is_known
from labkit.errors import FileError, InputError
from labkit.recordings._trajectory import Trajectory

MAX_LIST_BYTES = 100_000_000


def save_trajectory(path: str | os.PathLike[str], times: ArrayLike, X_WC: ArrayLike) -> None:
    """Write poses in TUM's format, which evo and the benchmark's own tools read. They are put in order of time.

    Args:
        path: the text file, which is replaced if it exists.
        times: (T,) seconds, no two alike.
        X_WC: (T, 4, 4), the sensor's poses in the world. Those that are NaN are left out.
    """
    from scipy.spatial.transform import Rotation  # slow to import

    X_WC = as_poses(X_WC, "X_WC")
    known = is_known(X_WC)
    times = as_array(times, "times", (len(X_WC),), finite=False)[known]
    if not known.any():
        raise InputError("There is nothing to save, since X_WC has no pose that is not NaN.")
    if not np.isfinite(times).all() or len(np.unique(times)) < len(times):
        raise InputError(
            "Each pose needs a time of its own, in seconds. If the frames have none, give np.arange(T) / fps."
        )
    quaternions = Rotation.from_matrix(X_WC[known, :3, :3]).as_quat()
    rows = np.column_stack([X_WC[known, :3, 3], quaternions])
    lines = ["# timestamp tx ty tz qx qy qz qw"]
    for index in np.argsort(times):
        stamp = np.format_float_positional(
            times[index], min_digits=6
        )  # every digit, so it reads back the same
        lines.append(" ".join([stamp, *(f"{value:.9f}" for value in rows[index])]))
    write_whole(Path(path), "\n".join(lines) + "\n")


def load_trajectory(path: str | os.PathLike[str], times: ArrayLike | None = None) -> tuple[Array, Array]:
    """Read poses in TUM's format. A line that is neither a pose nor a comment is left out, with a notice.

    Args:
        path: a text file of up to 100 MB, with a line of `t x y z qx qy qz qw` for each pose, in seconds and metres.
        times: (T,) seconds, to which the poses are interpolated. By default, the file's own times.

    Returns:
        The times, (T,), and `X_WC`, (T, 4, 4). A pose is NaN where the file has none near its time.
    """
    problems: list[str] = []
    rows = read_poses(Path(path), problems)
    if len(rows) < 2:
        raise FileError(
            f"{path} must hold two or more poses, and has {len(rows)}. {''.join(problems[:1])}".strip()
        )
    if problems:
        notice_mistake("a damaged trajectory", f"{problems[0]} Lines left out in all: {len(problems)}.")
    stamps = rows[:, 0] if times is None else as_array(times, "times", (None,))
    return stamps, Trajectory(rows).at(stamps)


def read_poses(path: Path, problems: list[str]) -> Array:
    """(N, 8), in order of time. A sentence is added to `problems` for each line that is no pose."""
    poses = {}  # by time, since the benchmark's own files repeat some stamps
    text = read_text(path, max_bytes=MAX_LIST_BYTES)
    if _has_w_first(text):
        problems.append(
            f"The header of {path.name} puts the quaternion's w first. Move that column to the end."
        )
        return np.empty((0, 8))
    for number, row in rows_of(text):
        values = numbers_in(re.findall(r"""[^\s,;"']+""", row))
        if values and len(values) == 8 and abs(math.hypot(*values[4:]) - 1) < 0.01:
            poses[values[0]] = values
        else:
            problems.append(
                f"{path.name}, line {number}, is not `t x y z qx qy qz qw` with a unit quaternion: {row[:60]!r}."
            )
    return np.array(sorted(poses.values()))


def _has_w_first(text: str) -> bool:
    """Whether a header names the columns qw qx qy qz, as EuRoC's does. The numbers alone could never show it."""
    for line in text[:10_000].lower().split("\n"):
        axes = re.findall(r"(?:\b|_|q)([xyzw])\b", line)
        if axes[-4:] == ["w", "x", "y", "z"]:
            return True
    return False


def rows_of(text: str) -> Iterator[tuple[int, str]]:
    """The number and the text of each line that holds more than a comment."""
    for number, line in enumerate(text.split("\n"), start=1):
        row = re.split(r"""(?:^|\s)["']?#""", line, maxsplit=1)[0].strip()
        if row.strip(",;"):
            yield number, row


def numbers_in(words: list[str]) -> list[float] | None:
    """The words as finite numbers, or None if any is not one."""
    try:
        values = [float(word) for word in words]
    except ValueError:
        return None
    return values if all(map(math.isfinite, values)) else None
