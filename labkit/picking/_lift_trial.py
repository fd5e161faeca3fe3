"""Trying a grasp quickly, and then undoing it, to gather data for learning."""

from __future__ import annotations

import copy
import dataclasses

import mujoco
import numpy as np

from labkit.picking._cell import Cell
from labkit.picking._connection import ConnectedPolicy
from labkit.picking._damage import DamageWatcher
from labkit.picking._grasp import Grasp, route
from labkit.picking._motion import execute
from labkit.picking._verify import held
from labkit.robot import Arm

#: With this `hang`, the lift is 12 cm. It is quicker than a whole one, and so stands for the jolts of a carry too.
_HANG = 0.09
#: Seconds for which the load is watched at the top.
_HOLD = 0.5
#: Metres. Fingers that close by more in that time are losing the load.
_CREEP = 0.001
#: Metres. The load must have risen by more, and nothing else may have.
_RISEN = 0.05


class _DecidedError(Exception):
    """Ends the motions as soon as it is known whether the load is held."""

    def __init__(self, is_held: bool) -> None:
        self.is_held = is_held


def lifts(cell: Cell, policy: ConnectedPolicy, grasp: Grasp) -> bool:
    """Whether the grasp raises one object, undamaged, and holds it. The cell is left as it was.

    The UR5 is put down just short of the grasp, and grips as `policy` says.
    """
    model, data, arm = cell.scene.model, cell.scene.data, cell.robot
    assert isinstance(arm, Arm)
    before = copy.copy(data)
    heights = cell.centres_of_mass[:, 2]
    short = dataclasses.replace(grasp, top=grasp.X_WG[2, 3], hang=_HANG)
    data.qpos[:6] = data.ctrl[:6] = arm.kinematics.inverse(route(short, cell.next_spot).hover, arm.home)
    data.qvel[:6] = 0
    data.joint("left_finger").qpos = data.joint("right_finger").qpos = grasp.opening / 2
    mujoco.mj_forward(model, data)

    def reached(stage: str) -> None:
        if stage == "lifted":
            gap = arm.gap
            raise _DecidedError(arm.wait(_HOLD, until=lambda: gap - arm.gap > _CREEP))

    def secure() -> bool:
        if not policy.secure():
            raise _DecidedError(False)
        return True

    damage = DamageWatcher(cell, np.zeros(len(cell.names), bool))
    arm.watchers.append(damage)
    try:
        execute(arm, short, cell.next_spot, reached, secure=secure, squeeze=policy._squeeze)
        return False
    except _DecidedError as decided:
        risen = [
            name
            for name, rise in zip(cell.names, cell.centres_of_mass[:, 2] - heights, strict=True)
            if rise > _RISEN
        ]
        return decided.is_held and risen == [held(cell)] and not damage.is_damaged.any()
    finally:
        arm.watchers.remove(damage)
        mujoco.mj_copyData(data, model, before)
