"""A contact's force, in the world."""

from __future__ import annotations

import mujoco
import numpy as np

from labkit._arguments import Array


def contact_force(model: mujoco.MjModel, data: mujoco.MjData, contact: int, side: int) -> Array:
    """(3,) newtons: a contact's push on the first of its two geoms (`side` 0), or on the second (`side` 1)."""
    wrench = np.zeros(6)
    mujoco.mj_contactForce(model, data, contact, wrench)  # on the second geom, in the contact's frame
    sign = 1 if side == 1 else -1
    return np.asarray(sign * wrench[:3] @ data.contact.frame[contact].reshape(3, 3))
