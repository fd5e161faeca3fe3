"""Deciding from the simulator's truth whether an object was delivered, and naming the cause if not."""

from __future__ import annotations

from collections.abc import Mapping
from types import MappingProxyType

import numpy as np

from labkit._arguments import as_number
from labkit.picking._cell import ROBOT, Cell

#: Every way in which an attempt can fail.
CAUSES: Mapping[str, str] = MappingProxyType(
    {
        "no_grasp": "the policy found no grasp to try",
        "nudged": "no grasp fitted, so the hand only dragged the object into the open",
        "unreachable": "the arm could not follow the route",
        "blocked": "the hand met something on its way in",
        "missed": "the fingers closed on nothing",
        "insecure": "the pads felt a poor grasp or a slip, so the load was put back",
        "jammed": "the load would not come up",
        "slipped": "the load left the fingers during the lift",
        "dropped": "the load left the fingers on the way to the tray",
        "still_held": "the object still touches the robot",
        "in_bin": "the object is in the bin",
        "off_target": "the object is outside the tray",
        "moving": "the object has not come to rest",
        "unsupported": "nothing bears the object's weight",
        "blew_up": "the simulation's state stopped being finite",
        "knocked_out": "the object was deposited, but had left the tray when the episode ended",
        "damaged": "the object was deposited, but had been squeezed harder than it bears",
    }
)

#: Seconds for which a deposit must be faultless. At the top of a bounce, anything is slow for an instant.
STEADY = 0.25


def verify(cell: Cell, name: str, *, patience: float = 3.0) -> str | None:
    """Judge whether an object is deposited. It runs the simulation while it watches.

    For a quarter of a second on end, the object must be free of the robot, out of the bin, over the tray,
    slower than 20 mm/s and 0.5 rad/s, and supported.

    Args:
        cell: the cell to watch.
        name: one of `cell.names`.
        patience: the seconds that the object has in which to begin that.

    Returns:
        None for a deposit, and otherwise one of `CAUSES`.
    """
    index = cell._index(name)
    robot = cell.robot
    patience = as_number(patience, "patience", above=0, below=600)
    waited = 0.0
    steady = 0.0
    while steady < STEADY:
        robot.wait(robot.period)
        waited += robot.period
        fault = fault_now(cell, index)
        steady = 0 if fault else steady + robot.period
        if fault and waited >= patience:
            return fault
    return None


def fault_now(cell: Cell, index: int) -> str | None:
    """The first condition of a deposit that an object breaks at this instant, if any."""
    pushes = cell._pushes(index)
    if any(cell._owner[geom] == ROBOT for geom, _ in pushes):
        return "still_held"
    if cell._in_bin()[index]:
        return "in_bin"
    if not cell._in_tray()[index]:
        return "off_target"
    if cell._moving()[index]:
        return "moving"
    model = cell.scene.model
    weight = -model.opt.gravity[2] * model.body(cell.names[index]).mass[0]
    support = sum(force[2] for _, force in pushes)
    return "unsupported" if support <= weight / 2 else None


def held(cell: Cell) -> str | None:
    """The object that both fingers press hardest, if they press any."""
    model = cell.scene.model
    fingers = [model.body(f"{side}_finger").id for side in ("left", "right")]
    hardest_name = None
    hardest_squeeze = 0.0
    for index, name in enumerate(cell.names):
        pressed_by = dict.fromkeys(fingers, 0.0)
        for geom, force in cell._pushes(index):
            body = model.geom_bodyid[geom]
            if body in pressed_by:
                pressed_by[body] += float(np.linalg.norm(force))
        squeeze = min(pressed_by.values())
        if squeeze > hardest_squeeze:
            hardest_name = name
            hardest_squeeze = squeeze
    return hardest_name
