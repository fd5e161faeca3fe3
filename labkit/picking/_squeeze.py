"""How hard the fingers squeeze: setting it, and measuring what each object bears."""

from __future__ import annotations

import mujoco
import numpy as np

from labkit._arguments import Array, as_number
from labkit.errors import InputError

#: Newtons: the RG2's least and greatest force.
FORCES = (3, 40)
#: m/s: how fast its gap closes with each of them.
_SPEEDS = (0.038, 0.127)
_FINGERS = ("left_finger", "right_finger")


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
    for finger in _FINGERS:
        model.joint(finger).damping = 2 * force / closing_speed


def squeezes(model: mujoco.MjModel, data: mujoco.MjData, owner: Array, count: int) -> Array:
    """(count,) newtons with which each object is squeezed. `owner` has each geom's object, or is negative.

    A push from one finger alone is no squeeze. Two objects side by side between the fingers both bear it.
    """
    # A row for each finger. The last column is for whatever is not an object.
    pushes = np.zeros((2, count + 1))
    wrench = np.zeros(6)
    bodies = model.geom_bodyid[data.contact.geom]
    for row, finger in enumerate(_FINGERS):
        inward = -data.joint(finger).xaxis
        for contact, side in zip(*np.nonzero(bodies == model.body(finger).id), strict=True):
            mujoco.mj_contactForce(model, data, contact, wrench)  # on the second geom, in the contact's frame
            sign = 1 if side == 0 else -1
            force = sign * wrench[:3] @ data.contact.frame[contact].reshape(3, 3)
            column = max(-1, owner[data.contact.geom[contact, 1 - side]])
            pushes[row, column] += force @ inward
    of_the_weaker_finger = pushes.sum(axis=1).min()
    return np.minimum(pushes[:, :count].max(axis=0), of_the_weaker_finger)
