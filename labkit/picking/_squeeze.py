"""Setting how hard the fingers squeeze."""

from __future__ import annotations

import mujoco
import numpy as np

from labkit._arguments import as_number
from labkit.errors import InputError

#: Newtons: the RG2's least and greatest force.
FORCES = (3, 40)
#: m/s: how fast its gap closes with each of them.
_SPEEDS = (0.038, 0.127)
FINGERS = ("left_finger", "right_finger")


def checked_squeeze(value: object, name: str) -> float:
    """`value` as newtons that the gripper can squeeze with. `name` is what a message calls it."""
    force = as_number(value, name)
    if not FORCES[0] <= force <= FORCES[1]:
        raise InputError(f"The gripper squeezes with {FORCES[0]} to {FORCES[1]} N, not with {force:g}.")
    return force


def squeeze_setting(model: mujoco.MjModel) -> float:
    """Newtons with which each finger presses once it is stopped."""
    return float(model.actuator("gripper").forcerange[1])


def set_squeeze(model: mujoco.MjModel, force: float) -> None:
    """Change that force, and with it the fingers' speed, as on the RG2."""
    model.actuator("gripper").forcerange = -force, force
    # Damping sets the speed. Each finger moves at half of the gap's.
    closing_speed = np.interp(force, FORCES, _SPEEDS)
    for finger in FINGERS:
        model.joint(finger).damping = 2 * force / closing_speed
