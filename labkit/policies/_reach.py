"""Which way round the robot can carry out a grasp, and whether two grasps are much the same."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence

import numpy as np

from labkit._arguments import Array
from labkit.picking import Cell, Clearance, Grasp

_HALF_TURN = np.diag([-1.0, -1, 1, 1])
#: Metres and radians (25°) within which two grasps are alike.
_ALIKE_DISTANCE = 0.015
_ALIKE_ANGLE = 0.44


class Reach:
    """What the robot of a `cell` can carry out from where it is."""

    def __init__(self, cell: Cell) -> None:
        self._cell = cell
        self.clearance = Clearance(cell)

    def allowed(self, grasp: Grasp) -> Grasp | None:
        """The grasp as it is or turned by half a turn, whichever is possible with less turning; or None.

        The fingers are the same either way round, but the camera is on one side of the hand.
        """
        return self.first_allowed(either_way_round(grasp))

    def first_allowed(self, ways: Sequence[Grasp]) -> Grasp | None:
        """Of some ways round of one grasp, whichever is possible with less turning; or None."""
        closing_axis_now = self._cell.robot.pose[:3, 0]
        by_turning = sorted(ways, key=lambda grasp: -grasp.X_WG[:3, 0] @ closing_axis_now)
        if self._cell.gripper == "floating":  # its camera has no bulk, so the other way is no better
            del by_turning[1:]
        return next((grasp for grasp in by_turning if self.clearance.allows(grasp)), None)


def either_way_round(grasp: Grasp, fits: Iterable[bool] = (True, True)) -> list[Grasp]:
    """The grasp as it is and turned by half a turn, each if `fits` says so."""
    both = [grasp, dataclasses.replace(grasp, X_WG=grasp.X_WG @ _HALF_TURN)]
    return [each for each, has_room in zip(both, fits, strict=True) if has_room]


def alike(X_WA: Array, X_WB: Array, scale: float = 1.0) -> Array:
    """Whether grasps A (..., 4, 4) are within 15 mm and 25° of B either way round, both times `scale`."""
    distance = np.linalg.norm(X_WA[..., :3, 3] - X_WB[:3, 3], axis=-1)
    cosine_of_closing = np.abs(X_WA[..., :3, 0] @ X_WB[:3, 0])
    cosine_of_way_in = X_WA[..., :3, 2] @ X_WB[:3, 2]
    cosine = np.minimum(cosine_of_closing, cosine_of_way_in)
    return (distance < _ALIKE_DISTANCE * scale) & (cosine > np.cos(_ALIKE_ANGLE * scale))
