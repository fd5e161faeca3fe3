"""An arm with a position servo on each joint."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

import mujoco
import numpy as np
from numpy.typing import ArrayLike
from scipy.interpolate import CubicSpline

from labkit._arguments import Array, as_array, as_number, as_rigid
from labkit.errors import InputError
from labkit.robot._kinematics import Kinematics, UnreachableError
from labkit.robot._robot import Robot
from labkit.robot._timing import between, duration, profile, separation
from labkit.scene import Scene

#: rad/s. The UR5's joints may turn at 180°/s; a tenth is kept for the servos' overshoot.
JOINT_SPEED = 0.9 * math.pi
_JOINT_ACCELERATION = 8.0  # rad/s²
_TOOL_ACCELERATION = 3.0  # m/s²
#: A straight line is solved at points this far apart, in metres and in radians.
_DISTANCE_STEP = 0.04
_ANGLE_STEP = 0.2
#: Radians. A joint that turns more between two such points has met a singularity.
_LONGEST_JUMP = 0.7
#: Radians within which every joint has arrived, and the seconds that they get in which to do so.
_ARRIVED = 1e-3
_LONGEST_ARRIVAL = 0.3


class Arm(Robot):
    """The UR5 of `ur5.xml`, or any arm with a position actuator on each joint.

    Args:
        scene: the simulation to drive. Only its controls are written, never its positions.
        tool: the site between the fingertips. Its +z is along the fingers, which close along its x.
        gripper: the position actuator that moves both fingers. If each has its own, name either, or the two.
        period: seconds between changes of the controls; rounded to a whole number of time steps.

    Attributes:
        kinematics: the `Kinematics` of the chain that leads to the tool.
        home: (n,) radians. `travel_to` takes the solution that is reached from these, so that no joint winds up.
    """

    def __init__(
        self,
        scene: Scene,
        *,
        tool: str = "tool_center",
        gripper: str | Sequence[str] = "gripper",
        period: float = 0.01,
    ) -> None:
        super().__init__(scene, tool=tool, gripper=gripper, period=period)
        self.kinematics = Kinematics(scene, tool)
        model = scene.model
        self._servos = np.array([_servo_of(model, joint) for joint in self.kinematics.joints])
        self._qpos = model.jnt_qposadr[self.kinematics.joints]
        # A servo's damping makes it trail a moving target by kv / kp seconds, so the target is led by as much.
        self._lead = model.actuator_biasprm[self._servos, 2] / model.actuator_biasprm[self._servos, 1]
        self.home = self.q

    @property
    def q(self) -> Array:
        """(n,) radians: the joint angles now."""
        return self.scene.data.qpos[self._qpos]

    @property
    def pose(self) -> Array:
        return self.kinematics.forward(self.q)

    def move_joints(
        self, q: ArrayLike, *, seconds: float | None = None, until: Callable[[], object] | None = None
    ) -> bool:
        """Turn all the joints together.

        Args:
            q: (n,) radians, or metres for a slide.
            seconds: the least time to take. By default it goes as fast as the joints may.
            until: is asked after every period. Once it is true, the robot stops where it is.

        Returns:
            False if `until` stopped it.
        """
        q = as_array(q, "q", self._qpos.shape)
        for joint, value, (low, high) in zip(self.kinematics.joints, q, self.kinematics.limits, strict=True):
            if not low <= value <= high:
                name = self.scene.model.joint(joint).name
                raise InputError(f"Joint {name!r} goes from {low:g} to {high:g} radians, not to {value:g}.")
        least = 0 if seconds is None else as_number(seconds, "seconds", above=0, below=600)
        return self._follow(np.array([self.q, q]), least, until)

    def travel_to(self, X_WT: ArrayLike, *, until: Callable[[], object] | None = None) -> bool:
        return self.move_joints(self.kinematics.inverse(X_WT, self.home), until=until)

    def move_to(
        self, X_WT: ArrayLike, *, speed: float = 0.5, until: Callable[[], object] | None = None
    ) -> bool:
        X_WT = as_rigid(X_WT, "X_WT")
        speed = as_number(speed, "speed", above=0)
        distance, _ = separation(self.pose, X_WT)
        seconds = duration(distance, speed, _TOOL_ACCELERATION)
        return self._follow(self.line(self.q, X_WT), seconds, until)

    def line(self, q: ArrayLike, X_WT: ArrayLike) -> Array:
        """Joint angles (N, n) that lead the tool along a straight line. Nothing moves.

        Args:
            q: (n,) radians: the angles at the start.
            X_WT: (4, 4): the tool's pose at the end.

        Raises:
            UnreachableError: if a point is out of reach, or the line passes a singularity.
        """
        X_WS = self.kinematics.forward(q)
        X_WT = as_rigid(X_WT, "X_WT")
        distance, angle = separation(X_WS, X_WT)
        steps_wanted = max(2, distance / _DISTANCE_STEP, angle / _ANGLE_STEP)
        count = math.ceil(min(100, steps_wanted))
        path = [np.asarray(q, float)]
        for X in between(X_WS, X_WT, np.arange(1, count + 1) / count):
            path.append(self.kinematics.inverse(X, path[-1]))
            if np.abs(path[-1] - path[-2]).max() > _LONGEST_JUMP:
                raise UnreachableError(
                    f"The straight line passes a singularity near {X[:3, 3].round(3).tolist()}, where the joints "
                    "would have to jump. Use travel_to, or go round by another point."
                )
        return np.array(path)

    def _follow(self, path: Array, seconds: float, until: Callable[[], object] | None) -> bool:
        """Go through the joint angles `path` (N, n) in `seconds`, or more slowly if a joint's limits demand it."""
        # The angles are a smooth curve over the share of the path that is done, from 0 to 1.
        curve = CubicSpline(np.linspace(0, 1, len(path)), path)
        slopes = curve(np.linspace(0, 1, 4 * len(path)), 1)
        seconds_for_joints = duration(np.abs(slopes).max(), JOINT_SPEED, _JOINT_ACCELERATION)
        done, rate = profile(max(seconds, seconds_for_joints), self.period)
        targets = curve(done) + self._lead * curve(done, 1) * rate[:, None]

        ctrl = self.scene.data.ctrl
        for target in targets:
            ctrl[self._servos] = target
            if not self._tick(until):
                ctrl[self._servos] = self.q
                return False
        ctrl[self._servos] = path[-1]
        self.wait(_LONGEST_ARRIVAL, until=lambda: np.abs(self.q - path[-1]).max() < _ARRIVED)
        return True


def _servo_of(model: mujoco.MjModel, joint: int) -> int:
    drives_a_joint = model.actuator_trntype == int(mujoco.mjtTrn.mjTRN_JOINT)
    on_this_joint = drives_a_joint & (model.actuator_trnid[:, 0] == joint)
    holds_a_position = model.actuator_biasprm[:, 1] < 0  # that entry is -kp
    servos = np.flatnonzero(on_this_joint & holds_a_position)
    if not len(servos):
        name = model.joint(joint).name
        raise InputError(
            f'Joint {name!r} has no servo. Add <position joint="{name}" kp="..."/> to <actuator>.'
        )
    return int(servos[0])
