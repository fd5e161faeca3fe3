"""Watching the physics during a pick, and keeping the poses."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import maximum_filter1d

from labkit._arguments import Array
from labkit.heaps import is_over
from labkit.picking._cell import ROBOT, Cell
from labkit.picking._damage import DamageWatcher

#: Seconds between the poses that an episode keeps.
FRAME = 0.04
#: A neighbour may move as fast as a fall from its greatest height of this many seconds makes it,
_RECENT = 0.5
#: and this many m/s more: the hand's top speed in the bin.
_SHOVE = 0.5


class BlewUpError(Exception):
    """The state is no longer finite, so the episode cannot go on."""


@dataclass(frozen=True)
class Disturbance:
    """What one attempt did to the physics.

    Attributes:
        neighbour_speed: m/s, the peak of any object in the bin but the one picked.
        object_depth: metres, the deepest contact between two objects.
        gripper_depth: metres, the deepest contact of the robot with anything.
        anomalies: samples, 10 ms apart, in which a neighbour moved faster than a fall and a shove explain.
        ejected: the neighbours that left the bin.
        finite: whether the simulation's state stayed finite.
    """

    neighbour_speed: float
    object_depth: float
    gripper_depth: float
    anomalies: int
    ejected: tuple[str, ...]
    finite: bool


class Monitor:
    """Follows a cell's robot. Depths and the arm's loads are read at every time step, so no peak is missed."""

    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        self._data = cell.scene.data
        self._joints = 6 if cell.gripper == "ur5" else 0
        self._start = self._data.time
        self._ticks = 0
        # Steps only copy their numbers, which are looked at once a period: that is much quicker.
        self._steps: list[tuple[Array, ...]] = []
        self._positions: list[Array] = []
        self._velocities: list[Array] = []
        self._note_damage = DamageWatcher(cell, cell._damaged)
        self._begin()
        self.time = [0.0]
        self.qpos = [self._data.qpos.copy()]
        #: For each of the arm's joints, the greatest speed and torque so far. The torque includes gravity's.
        self.peaks = np.zeros((2, self._joints))
        cell.robot._after_step = self._step
        cell.robot.watchers.append(self._tick)

    @property
    def now(self) -> float:
        return self._ticks * self._cell.robot.period

    def close(self) -> None:
        self._cell.robot._after_step = None
        self._cell.robot.watchers.remove(self._tick)

    def report(self, target: str | None) -> Disturbance:
        """What happened since the last report."""
        cell = self._cell
        neighbours = self._were_in_bin & (np.array(cell.names, object) != target)
        position = np.array(self._positions)[:, neighbours]
        velocity = np.array(self._velocities)[:, neighbours]
        speed = np.linalg.norm(velocity, axis=2) * is_over(position, cell.heap.bin)
        left = np.flatnonzero(neighbours & ~cell._in_bin() & self._finite)
        report = Disturbance(
            neighbour_speed=float(speed.max(initial=0)),
            object_depth=self._object_depth,
            gripper_depth=self._gripper_depth,
            anomalies=anomalies(position[..., 2], speed, cell.robot.period),
            ejected=tuple(cell.names[index] for index in left),
            finite=self._finite,
        )
        self._begin()
        return report

    def _begin(self) -> None:
        self._were_in_bin = self._cell._in_bin()
        self._finite = True
        self._object_depth = 0.0
        self._gripper_depth = 0.0
        self._positions.clear()
        self._velocities.clear()
        self._sample()

    def _sample(self) -> None:
        self._positions.append(self._data.qpos[self._cell._qpos[:, :3]])
        self._velocities.append(self._data.qvel[self._cell._qvel[:, :3]])

    def _step(self) -> None:
        data = self._data
        contact = data.contact
        speed = data.qvel[: self._joints]
        torque = data.qfrc_actuator[: self._joints]
        self._steps.append((contact.dist.copy(), contact.geom.copy(), speed.copy(), torque.copy()))

    def _tick(self) -> None:
        data = self._data
        self._ticks += 1
        dist, geom, speed, torque = zip(*self._steps, strict=True)
        self._steps.clear()
        # MuJoCo answers a NaN by resetting the state, and its clock with it.
        if not (np.isfinite(data.qpos).all() and abs(data.time - self._start - self.now) < 1e-6):
            self._finite = False
            raise BlewUpError
        depth = -np.concatenate(dist)
        owners = self._cell._owner[np.concatenate(geom)]
        # Objects are numbered from 0, and the robot has the least number of all.
        least_owner = np.minimum(owners[:, 0], owners[:, 1])
        self._object_depth = float(depth[least_owner >= 0].max(initial=self._object_depth))
        self._gripper_depth = float(depth[least_owner == ROBOT].max(initial=self._gripper_depth))
        self.peaks = np.maximum(self.peaks, np.abs([speed, torque]).max(axis=1))
        self._sample()
        self._note_damage()
        if self._ticks % max(1, round(FRAME / self._cell.robot.period)) == 0:
            self.time.append(self.now)
            self.qpos.append(data.qpos.copy())


def anomalies(height: Array, speed: Array, period: float) -> int:
    """The number of samples, in (T, N) heights and speeds, that are too fast."""
    window = 2 * round(_RECENT / period / 2) + 1
    recent_top = maximum_filter1d(height, window, axis=0, mode="nearest", origin=window // 2)
    speed_of_fall = np.sqrt(2 * 9.81 * (recent_top - height))
    return int(np.sum(speed > speed_of_fall + _SHOVE))
