"""What an arm and a floating gripper have in common: a clock, two fingers and a sense of force."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from labkit._arguments import Array, as_number
from labkit._mjmodel import contact_force, id_of, subtree_of
from labkit._stepping import reporting_faults
from labkit.errors import InputError
from labkit.robot._gripper import Gripper
from labkit.scene import Scene, as_scene

#: m/s. The fingers have stopped once the gap changes more slowly than this,
_STALLED = 0.004
#: for this many seconds.
_STALLED_FOR = 0.05
#: Seconds that the fingers get in which to stop.
_LONGEST_GRIP = 4.0


class Robot(ABC):
    """Something that carries a two-finger gripper. Each motion runs the scene's simulation until it is over.

    Args:
        scene: the simulation to drive. Only its controls are written, never its positions.
        tool: the site between the fingertips. Its +z is along the fingers, which close along its x.
        gripper: the position actuator that moves both fingers. If each has its own, name either, or the two.
        period: seconds between changes of the controls; rounded to a whole number of time steps.

    Attributes:
        stroke: metres: the widest gap between the fingers.
        watchers: functions to call after every period, while the controls that acted during it are still set.
    """

    def __init__(
        self,
        scene: Scene,
        *,
        tool: str = "tool_center",
        gripper: str | Sequence[str] = "gripper",
        period: float = 0.01,
    ) -> None:
        self.scene = as_scene(scene)
        model = scene.model
        self._site = id_of(model, "site", tool)
        self._gripper = Gripper(model, gripper, self._site)
        self._hand_geoms = _hand(model, self._site, self._gripper.joints)[model.geom_bodyid]
        period = as_number(period, "period", above=0, below=1)
        self._steps = max(1, round(period / model.opt.timestep))
        self.period: float = self._steps * model.opt.timestep
        self.stroke = self._gripper.stroke
        self.watchers: list[Callable[[], object]] = []
        self._after_step: Callable[[], object] | None = None

    @property
    @abstractmethod
    def pose(self) -> Array:
        """`X_WT`, 4 x 4: where the tool is now."""

    @property
    def gap(self) -> float:
        """Metres between the fingers."""
        return self._gripper.gap(self.scene.data)

    @property
    def force(self) -> Array:
        """(3,) newtons, in the world: the net push of all that touches the hand, as a wrist sensor would feel it."""
        model, data = self.scene.model, self.scene.data
        on_hand = self._hand_geoms[data.contact.geom]
        from_outside = np.flatnonzero(on_hand[:, 0] != on_hand[:, 1])
        total = np.zeros(3)
        for index in from_outside.tolist():
            hands_side = int(on_hand[index, 1])
            total += contact_force(model, data, index, hands_side)
        return total

    @abstractmethod
    def move_to(
        self, X_WT: ArrayLike, *, speed: float = 0.5, until: Callable[[], object] | None = None
    ) -> bool:
        """Take the tool to a pose in a straight line. Obstacles are not avoided.

        Args:
            X_WT: (4, 4): the tool's pose in the world.
            speed: m/s, the most that the tool may reach.
            until: is asked after every period. Once it is true, the robot stops where it is.

        Returns:
            False if `until` stopped it.

        Raises:
            UnreachableError: before anything moves, if an arm cannot follow the line.
        """

    @abstractmethod
    def travel_to(self, X_WT: ArrayLike, *, until: Callable[[], object] | None = None) -> bool:
        """As `move_to`, but quickly and by whatever curve suits the robot: for long moves in the open.

        Args:
            X_WT: (4, 4): the tool's pose in the world.
            until: is asked after every period. Once it is true, the robot stops where it is.

        Returns:
            False if `until` stopped it.
        """

    def open(self, gap: float | None = None, *, wait: bool = True) -> None:
        """Move the fingers until they stop.

        Args:
            gap: the metres between them to aim for. By default the whole `stroke`.
            wait: False returns at once, and they move during the next motion.
        """
        gap = self.stroke if gap is None else as_number(gap, "gap")
        if not 0 <= gap <= self.stroke + 1e-9:  # the stroke is a sum, and so may be rounded down
            raise InputError(f"The gap goes from 0 to {self.stroke:g} metres, not to {gap:g}.")
        self._gripper.aim(self.scene.data, gap)
        if not wait:
            return
        still = 0.0
        for _ in range(math.ceil(_LONGEST_GRIP / self.period)):
            self._tick()
            moving = self._gripper.speed(self.scene.data) > _STALLED
            still = 0 if moving else still + self.period
            if still >= _STALLED_FOR:
                break

    def close(self) -> float:
        """Squeeze until the fingers stop, and keep squeezing. Returns the gap in metres: near 0 if nothing is held."""
        self.open(0)
        return self.gap

    def wait(self, seconds: float, *, until: Callable[[], object] | None = None) -> bool:
        """Keep the controls as they are for a time.

        Args:
            seconds: how long, in simulated time.
            until: is asked after every period. Once it is true, the wait is over.

        Returns:
            False if `until` cut it short.
        """
        ticks = round(as_number(seconds, "seconds", above=0) / self.period)
        return all(self._tick(until) for _ in range(max(1, ticks)))

    def _tick(self, until: Callable[[], object] | None = None) -> bool:
        """Simulate one period. False if it is time to stop."""
        model, data = self.scene.model, self.scene.data
        with reporting_faults(model, data, self._steps):
            if self._after_step is None:
                mujoco.mj_step(model, data, self._steps)
            else:
                for _ in range(self._steps):
                    mujoco.mj_step(model, data)
                    self._after_step()
        for watcher in self.watchers:
            watcher()
        return not (until and until())

    def __repr__(self) -> str:
        return f"{type(self).__name__}(tool at {self.pose[:3, 3].round(3).tolist()}, gap {1e3 * self.gap:.0f} mm)"


def _hand(model: mujoco.MjModel, site: int, finger_joints: list[int]) -> Array:
    """(nbody,) bool: the smallest subtree that holds the tool's site and the fingers."""
    fingers = model.jnt_bodyid[finger_joints]
    root = model.site_bodyid[site]
    while root:
        hand = subtree_of(model, root)
        if hand[fingers].all():
            return hand
        root = model.body_parentid[root]
    return subtree_of(model, model.site_bodyid[site])  # the fingers are another robot's
