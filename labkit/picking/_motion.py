"""Carrying out a grasp, knowing only what a real robot knows: its pose, its fingers' gap and its wrist's force."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable

import numpy as np

from labkit import geometry
from labkit._arguments import Array
from labkit.picking._grasp import Grasp, backed_off, route
from labkit.picking._squeeze import FORCES, set_squeeze, squeeze_setting
from labkit.robot import Arm, Robot, UnreachableError

#: Metres. Fingers nearer than this hold nothing.
EMPTY_GAP = 0.001
#: Metres. A hand that is stopped this near to its grasp closes all the same.
_NEAR_ENOUGH = 0.012
#: Metres by which the fingers open to let go. Opening fully could knock a neighbour.
_RELEASE = 0.024
#: Metres that a load is lifted slowly, if the grasp says how hard to squeeze.
_LIFT_OFF = 0.02

# Speeds, in m/s.
_APPROACH_SPEED = 0.35
_LIFT_OFF_SPEED = 0.06
_LIFT_SPEED = 0.5
_DRAG_SPEED = 0.08
_FEELING_SPEED = 0.15
_FREE_SPEED = 0.9

#: Seconds that the swing to the tray takes, if the grasp says how hard to squeeze. In a fast swing, a load creeps
#: out of the fingers.
_GENTLE_CARRY = 2.4

#: Newtons that stop the hand on its way in.
BUMP_FORCE = 15.0
#: Newtons that stop it on its way up, or in a drag.
_JAM_FORCE = 45.0
#: Newtons that stop a drag whose grasp says how hard to squeeze, and so is among delicate things.
_GENTLE_DRAG_FORCE = 30.0
#: Newtons upward that show that the load has landed.
_LANDED_FORCE = 2.0

#: Periods on end in which a grasp must feel insecure. One alone is often a neighbour brushing past.
_DOUBTS = 3


def execute(
    robot: Robot,
    grasp: Grasp,
    spot: Array,
    reached: Callable[[str], object] = lambda _: None,
    *,
    secure: Callable[[], bool] = lambda: True,
    force: Callable[[], Array] | None = None,
    squeeze: Callable[[], float | None] | None = None,
) -> str | None:
    """Pick, carry to the tray, let go and back away.

    Args:
        robot: a cell's robot.
        grasp: where to close the fingers.
        spot: (3,) metres: the point on the tray's floor to deliver to, such as `cell.next_spot`. A grasp's own
            `place` goes before it.
        reached: is told "closed", "lifted" and "released" as they happen.
        secure: is asked once the fingers have closed, and all through the lift. If it says no for 30 ms, the load
            is put back.
        force: returns the wrist's force, (3,) newtons in the world. By default it is `robot.force`, with no noise.
        squeeze: is asked every period of the lift and the carry. It returns the newtons to squeeze with from then
            on, which are kept within the gripper's range, or None for no change.

    Returns:
        Why the robot gave up, as one of `CAUSES`, or None if it noticed nothing wrong. None is no proof of a deposit.
    """
    grip = _Grip(robot, squeeze)
    try:
        return _Delivery(robot, grasp, spot, secure, force or (lambda: robot.force), grip).run(reached)
    except UnreachableError:
        robot.open()
        return "unreachable"
    finally:
        grip.restore()


class _Grip:
    """The fingers' force during one attempt. It is never more than it was before."""

    def __init__(self, robot: Robot, wanted: Callable[[], float | None] | None) -> None:
        self._model = robot.scene.model
        self._wanted = wanted
        self._before: float | None = None

    def set(self, force: float | None) -> None:
        if force is None:
            return
        if self._before is None:
            self._before = squeeze_setting(self._model)
        set_squeeze(self._model, float(np.clip(force, FORCES[0], self._before)))

    def adjust(self) -> None:
        if self._wanted is not None:
            self.set(self._wanted())

    def restore(self) -> None:
        self.set(self._before)


class _Delivery:
    """The motions of one attempt."""

    def __init__(
        self,
        robot: Robot,
        grasp: Grasp,
        spot: Array,
        secure: Callable[[], bool],
        force: Callable[[], Array],
        grip: _Grip,
    ) -> None:
        self._robot = robot
        self._grasp = grasp
        self._way = route(grasp, spot)
        self._secure = secure
        self._force = force
        self._grip = grip

    def run(self, reached: Callable[[str], object]) -> str | None:
        robot = self._robot
        if not self._go_in():
            return self._give_up("blocked")
        if self._grasp.drag is not None:
            self._drag(self._grasp.drag)
            return self._give_up("nudged")

        self._grip.set(self._grasp.squeeze)
        robot.close()
        reached("closed")
        if robot.gap < EMPTY_GAP:
            return self._give_up("missed")
        if not self._secure():
            return self._give_up("insecure")

        trouble = self._lift()
        if trouble:
            return self._give_up(trouble)
        if robot.close() < EMPTY_GAP:  # fingers that have lost their load go on closing
            return "slipped"
        reached("lifted")

        self._carry()
        if robot.close() < EMPTY_GAP:
            return "dropped"
        self._put_down()
        reached("released")
        self._leave_the_tray()
        return None

    def _go_in(self) -> bool:
        """Whether the open hand got to the grasp."""
        robot, way = self._robot, self._way
        robot.open(self._grasp.opening, wait=False)
        robot.travel_to(way.hover)
        robot.open(self._grasp.opening)
        robot.move_to(
            way.grasp, speed=_APPROACH_SPEED, until=lambda: np.linalg.norm(self._force()) > BUMP_FORCE
        )
        return math.dist(robot.pose[:3, 3], way.grasp[:3, 3]) <= _NEAR_ENOUGH

    def _drag(self, drag: Array) -> None:
        dragged = geometry.pose(None, (*drag, 0)) @ self._robot.pose
        limit = _JAM_FORCE if self._grasp.squeeze is None else _GENTLE_DRAG_FORCE
        self._robot.move_to(dragged, speed=_DRAG_SPEED, until=lambda: np.linalg.norm(self._force()) > limit)

    def _lift(self) -> str | None:
        """None if the hand got to the top. Otherwise "jammed", or "insecure" with the load lowered again."""
        robot = self._robot
        X_WT_closed = robot.pose
        felt_secure = deque([True], maxlen=_DOUBTS)

        def stuck_or_slipping() -> bool:
            self._grip.adjust()
            felt_secure.append(self._secure())
            return -self._force()[2] > _JAM_FORCE or not any(felt_secure)

        legs = [(self._way.lifted, _LIFT_SPEED)]
        if self._grasp.squeeze is not None:
            # A load shifts as it comes off its support. Gentle fingers are slow, and need time to follow it.
            legs.insert(0, (geometry.pose(None, (0, 0, _LIFT_OFF)) @ X_WT_closed, _LIFT_OFF_SPEED))
        if all(robot.move_to(X_WT, speed=speed, until=stuck_or_slipping) for X_WT, speed in legs):
            return None
        if any(felt_secure):
            return "jammed"
        robot.move_to(X_WT_closed, speed=_APPROACH_SPEED, until=self._has_landed)
        return "insecure"

    def _carry(self) -> None:
        robot = self._robot
        if self._grasp.squeeze is None or not isinstance(robot, Arm):
            robot.travel_to(self._way.over_tray, until=self._grip.adjust)
            return
        over_tray = robot.kinematics.inverse(self._way.over_tray, robot.home)
        robot.move_joints(over_tray, seconds=_GENTLE_CARRY, until=self._grip.adjust)

    def _put_down(self) -> None:
        """Go down quickly while the load cannot touch the tray, then slowly until it does, and let go."""
        robot = self._robot
        still_in_the_air = robot.move_to(self._way.lowered, speed=_FREE_SPEED, until=self._has_landed)
        if still_in_the_air:
            robot.move_to(self._way.lowest, speed=_FEELING_SPEED, until=self._has_landed)
        robot.open(min(robot.stroke, robot.gap + _RELEASE))

    def _leave_the_tray(self) -> None:
        """Back away along the fingers, then rise."""
        robot = self._robot
        X_WT_clear = backed_off(robot.pose)
        robot.move_to(X_WT_clear)
        x, y, z = X_WT_clear[:3, 3]
        height = max(z, self._way.hover[2, 3])
        robot.move_to(geometry.pose(X_WT_clear[:3, :3], (x, y, height)), speed=_FREE_SPEED)

    def _give_up(self, cause: str) -> str:
        """Open, and back out along the fingers to above the heap."""
        robot = self._robot
        robot.open(self._grasp.opening)
        X_WT = robot.pose
        to_above_heap = (self._way.hover[2, 3] - X_WT[2, 3]) / -X_WT[2, 2]
        robot.move_to(backed_off(X_WT, max(0, to_above_heap)))
        return cause

    def _has_landed(self) -> bool:
        return bool(self._force()[2] > _LANDED_FORCE)
