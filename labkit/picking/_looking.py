"""Taking the wrist camera to the place that a policy wants to look from."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from labkit import geometry
from labkit._arguments import Array
from labkit.picking._cell import Cell
from labkit.picking._clearance import Clearance
from labkit.picking._motion import BUMP_FORCE
from labkit.picking._policy import Look

#: The directions that may be up in the picture, two at a time. The first two lay it along the bin.
_UPS = (((0, 1, 0), (0, -1, 0)), ((1, 0, 0), (-1, 0, 0)))


def go_and_look(cell: Cell, look: Look, force: Callable[[], Array]) -> str | None:
    """Move the robot for a look. Returns None, or "unreachable" or "blocked", which leave it where it was.

    The robot avoids what it knows: the table, the bin and itself. It finds an object only by the wrist's `force`.
    """
    robot = cell.robot
    X_WT = tool_pose_for(cell, look)
    if X_WT is None:
        return "unreachable"
    X_WT_before = robot.pose
    arrived = robot.travel_to(X_WT, until=lambda: np.linalg.norm(force()) > BUMP_FORCE)
    if not arrived:
        robot.travel_to(X_WT_before)
        return "blocked"
    return None


def tool_pose_for(cell: Cell, look: Look) -> Array | None:
    """`X_WT` that puts the camera where a look wants it, or None if the robot cannot get there. Nothing moves."""
    clearance = Clearance(cell)
    return next((pose for pose in _tool_poses(cell, look) if clearance.allows_travel(pose)), None)


def _tool_poses(cell: Cell, look: Look) -> list[Array]:
    """The poses of the tool that put the camera there, the most wanted first."""
    X_CT = geometry.invert(cell._X_TC)
    R_WT_now = cell.robot.pose[:3, :3]
    poses = []
    for ups in _UPS if look.up is None else [[look.up]]:
        either_way = [geometry.look_at(look.eye, look.target, up) @ X_CT for up in ups]
        # The less the turn between two rotations, the greater the sum of their entries' products.
        poses += sorted(either_way, key=lambda X_WT: -np.sum(X_WT[:3, :3] * R_WT_now))
    return poses
