"""Judging every delivery again when an episode ends, so that the verdicts agree with the last picture."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence

from labkit.picking._attempt import Attempt
from labkit.picking._cell import Cell
from labkit.picking._verify import STEADY, fault_now, verify

#: Seconds that deliveries get in which to stop rolling or falling.
_LAST_PATIENCE = 10.0
#: Metres below the tray's floor, from where an object has fallen off the table and is not waited for.
_FALLEN = 0.05
#: Causes that say where an object lies, which may change. The others say what happened to the robot.
_STATES = ("still_held", "in_bin", "off_target", "moving", "unsupported")


def rechecked(cell: Cell, attempts: Sequence[Attempt], taken_out_by: Mapping[str, int]) -> list[Attempt]:
    """The `attempts` with their final verdicts. If all is at rest and as it was judged, nothing is simulated.

    `taken_out_by` has, for each object that left the bin as an attempt's target, the index of that attempt.
    An object that only came along with another is not in it, and so never counts.
    """
    _wait_for_rest(cell, [cell._index(name) for name in taken_out_by])
    final = list(attempts)

    # An object may have come to rest in the tray after its attempt was judged, or have been dropped into it.
    for name, number in taken_out_by.items():
        attempt = final[number]
        if attempt.verified:
            continue
        index = cell._index(name)
        fault = verify(cell, name) if cell._in_tray()[index] else fault_now(cell, index)
        if fault is None or attempt.cause in _STATES:
            final[number] = dataclasses.replace(attempt, cause=fault)

    # A deposit stands if it is only jostled by a later one, but not if it has left the tray.
    in_tray = dict(zip(cell.names, cell._in_tray(), strict=True))
    for number, attempt in enumerate(final):
        if attempt.verified and not in_tray[str(attempt.target)]:
            final[number] = dataclasses.replace(attempt, cause="knocked_out")
    return final


def _wait_for_rest(cell: Cell, indices: list[int]) -> None:
    def any_moving() -> bool:
        on_the_table = cell.centres_of_mass[:, 2] > cell.tray[0, 2] - _FALLEN
        return bool((cell._moving() & on_the_table)[indices].any())

    if not any_moving():
        return
    robot = cell.robot
    waited = 0.0
    steady = 0.0
    while steady < STEADY and waited < _LAST_PATIENCE:
        robot.wait(robot.period)
        waited += robot.period
        steady = 0 if any_moving() else steady + robot.period
