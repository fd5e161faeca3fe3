"""Stamped poses in order of time, and the pose between two stamps."""

from __future__ import annotations

import os
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import median_filter, percentile_filter
from scipy.spatial.transform import Rotation

from labkit._arguments import Array, as_array, as_rigid
from labkit._files import user_path
from labkit.calibration._hand_eye.pose_files import COLUMNS, MAX_ROWS, read_rows
from labkit.calibration._hand_eye.poses import angles_between, poses_from
from labkit.errors import InputError

Source = str | os.PathLike[str] | ArrayLike

FEWEST_POSES = 3

#: A row is a spike if it is this many usual steps from its neighbours, and over 2 mm or about half a degree.
_SPIKE_STEPS = 6
_LEAST_SPIKE_METRES = 0.002
_LEAST_SPIKE_TURN = 0.012
#: Fewer rows than this may be separate stops of the arm, where a jump away and back is no fault.
_FEWEST_WITH_SPIKES = 100


@dataclass(frozen=True, eq=False)
class Trajectory:
    """One frame's poses."""

    times: Array  # (N,) seconds, in order
    positions: Array  # (N, 3)
    quaternions: Array  # (N, 4) of unit length, x y z w, each with the sign that is nearer to the one before

    @cached_property
    def spacing(self) -> float:
        """The usual time between rows. Not the median, which is almost 0 if rows are stamped in bursts."""
        return float(np.percentile(np.diff(self.times), 90, method="lower"))

    @cached_property
    def is_stations(self) -> bool:
        """Whether the rows are separate stops of the arm, with no pose between them to be had."""
        steps = angles_between(self.quaternions[:-1], self.quaternions[1:])
        double_steps = angles_between(self.quaternions[:-2], self.quaternions[2:])
        step = np.percentile(steps, 75)
        goes_straight_on = np.percentile(double_steps, 75) > 1.6 * step
        return bool(step > np.radians(20) or (step > np.radians(3) and not goes_straight_on))

    def covers(self, times: Array) -> Array:
        """Which of the times have a pose: not those in a gap, nor those beyond either end."""
        after = np.searchsorted(self.times, times).clip(1, len(self.times) - 1)
        since = times - self.times[after - 1]
        until = self.times[after] - times
        if self.is_stations:
            return np.minimum(np.abs(since), np.abs(until)) <= 0.4 * (since + until)
        is_gap = since + until > max(0.1, 2.5 * self.spacing)
        return (since >= 0) & (until >= 0) & ~is_gap

    def between(self, times: Array) -> tuple[Array, Array]:
        """The (N, 3) positions and (N, 4) quaternions at these times. For stations, those of the nearest."""
        after = np.searchsorted(self.times, times).clip(1, len(self.times) - 1)
        before = after - 1
        share = (times - self.times[before]) / (self.times[after] - self.times[before])
        share = share.clip(0, 1)[:, None]
        if self.is_stations:
            share = share.round()
        positions = (1 - share) * self.positions[before] + share * self.positions[after]
        # Up to 20° apart, this is within 0.01° of spherical interpolation.
        quaternions = (1 - share) * self.quaternions[before] + share * self.quaternions[after]
        return positions, quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)

    def at(self, times: Array) -> Array:
        """The (N, 4, 4) poses at these times."""
        return poses_from(*self.between(times))

    def without_spikes(self) -> Trajectory:
        """Without the rows that jump away and back. Each would spoil the poses on both sides of it."""
        if len(self.times) < _FEWEST_WITH_SPIKES:
            return self
        rotations = Rotation.from_quat(self.quaternions).as_matrix().reshape(-1, 9)
        is_spike = _spikes(self.positions, _LEAST_SPIKE_METRES) | _spikes(rotations, _LEAST_SPIKE_TURN)
        if len(np.unique(self.times[~is_spike])) < FEWEST_POSES:
            return self
        kept = ~is_spike
        return Trajectory(self.times[kept], self.positions[kept], _continuous(self.quaternions[kept]))

    def with_one_row_a_stamp(self) -> Trajectory:
        """Rows that share a stamp become their mean."""
        times, starts, counts = np.unique(self.times, return_index=True, return_counts=True)
        positions = np.add.reduceat(self.positions, starts) / counts[:, None]
        quaternions = np.add.reduceat(self.quaternions, starts)
        return Trajectory(times, positions, _continuous(quaternions))


def as_trajectory(source: Source, name: str) -> Trajectory:
    """The usable rows of a file or an array. `name` is what a message calls them."""
    rows = _rows(source, name)
    if len(rows) > MAX_ROWS:
        raise InputError(f"{name} has {len(rows):,} rows, and the limit is {MAX_ROWS:,}. Use a part of it.")

    # Detectors write NaN, or zeros, while they have lost the target.
    rows = rows[(np.abs(rows) < 1e30).all(axis=1) & rows[:, 4:].any(axis=1)]
    is_unit = np.abs(np.linalg.norm(rows[:, 4:], axis=1) - 1) < 0.02
    if is_unit.sum() < len(rows) / 2:
        raise InputError(
            f"The last four columns of {name} are not a unit quaternion. Each row must be {COLUMNS}."
        )
    rows = np.unique(rows[is_unit], axis=0)  # which also sorts them by time
    stamps = len(np.unique(rows[:, 0]))
    if stamps < FEWEST_POSES or stamps < len(rows) / 50:
        raise InputError(
            f"{name} has {len(rows)} usable poses, at {stamps} different times. It takes at least "
            f"{FEWEST_POSES}, and better 15 or more, each with its own stamp. A spreadsheet may round stamps."
        )

    # A stamp of 0, from a message that was never stamped, would make the recording decades long.
    early, middle, late = np.percentile(rows[:, 0], (25, 50, 75))
    if late > early:
        rows = rows[np.abs(rows[:, 0] - middle) <= 1000 * (late - early)]
    return Trajectory(rows[:, 0] / _ticks_in_a_second(middle), rows[:, 1:4], _continuous(rows[:, 4:]))


def _rows(source: Source, name: str) -> Array:
    if isinstance(source, str | os.PathLike):
        return read_rows(user_path(source))
    try:
        poses = as_array(source, name, (None, 4, 4), finite=False)
    except InputError:
        try:
            return as_array(source, name, (None, 8), finite=False)
        except InputError as error:
            raise InputError(
                f"{error} Give rows of {COLUMNS}, a CSV file's path, or (N, 4, 4) poses."
            ) from None
    rows = np.full((len(poses), 8), np.nan)
    for index in np.flatnonzero(np.isfinite(poses).all(axis=(1, 2))):
        pose = as_rigid(poses[index], f"{name}[{index}]")
        rows[index] = (index, *pose[:3, 3], *Rotation.from_matrix(pose[:3, :3]).as_quat())
    return rows


def _spikes(values: Array, least: float) -> Array:
    """(N,) bool, for (N, K) values. A running median follows a smooth motion or a step, but not a spike."""
    medians = np.column_stack([median_filter(column, 7, mode="mirror") for column in values.T])
    steps = np.linalg.norm(np.diff(values, axis=0, append=values[-2:-1]), axis=1)
    usual_steps = percentile_filter(steps, 25, 41, mode="mirror")  # each spike makes two large steps
    return np.linalg.norm(values - medians, axis=1) > least + _SPIKE_STEPS * usual_steps


def _ticks_in_a_second(stamp: float) -> float:
    """1, unless the stamp can only be a date since 2001 in milli-, micro- or nanoseconds from 1970."""
    for ticks in (1e9, 1e6, 1e3):
        if 1e9 < stamp / ticks < 4e9:
            return ticks
    return 1.0


def _continuous(quaternions: Array) -> Array:
    """Of unit length, and with no jump from q to -q, which is the same rotation."""
    is_jump = np.sum(quaternions[1:] * quaternions[:-1], axis=1) < 0
    signs = np.cumprod(np.where(np.append(False, is_jump), -1, 1))
    return signs[:, None] * quaternions / np.linalg.norm(quaternions, axis=1, keepdims=True)
