"""Gripping by touch: hard enough for the load that the pads feel, and no harder."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from labkit._arguments import Array
from labkit.picking import Reading

#: Newtons with which the fingers close, before anything is known of the load.
FIRST_SQUEEZE = 13.0
#: Newtons with which they grip throughout, if they cannot feel.
BLIND_SQUEEZE = 14.0
#: Newtons of squeeze for each newton of load.
_PER_LOAD = 1.5
_HARDEST = 22.0
#: Until it has risen this many metres, a load may be bearing a neighbour, and feel heavier than it is.
_CLEAR_OF_THE_HEAP = 0.07
#: So its squeeze is raised above the first by only this share of what is asked for, and by this many newtons at most.
_SHARE_IN_THE_HEAP = 0.6
_MOST_IN_THE_HEAP = 3.0
#: The weight of each new reading in the running mean of the pads' forces. A contact chatters.
_SMOOTHING = 0.12
#: Newtons. A pad that presses with less is not touching the load.
_PRESSING = 1.5
#: Metres by which the fingers may close with neither pad pressing, as the load shifts.
_SLACK = 0.008


def grip_force(left: Array, right: Array) -> float:
    """Newtons for each finger to squeeze with.

    Args:
        left: (3,) newtons: the force on the left pad, in the world, whose z is up.
        right: that on the right pad.
    """
    # The two squeezes cancel in the sum, which leaves the load's weight.
    weight = max(0, -(left + right)[2])
    return float(min(FIRST_SQUEEZE + _PER_LOAD * weight, _HARDEST))


class Grip:
    """What the pads have felt during one attempt. `rule` is a function like `grip_force`."""

    def __init__(self, rule: Callable[[Array, Array], float]) -> None:
        self._rule = rule
        self._forces = np.zeros((2, 3))
        self._first_height: float | None = None
        self._gap_when_held: float | None = None

    def squeeze(self, reading: Reading) -> float:
        assert reading.pads is not None and reading.X_WT is not None and reading.force is not None
        forces = np.array([pad.X_WS[:3, :3] @ pad.net_force for pad in reading.pads])
        if not _are_pressing(
            reading
        ).all():  # a finger touches above its pad, and only the wrist feels the load
            forces += (reading.force - forces.sum(axis=0)) / 2
        self._forces += _SMOOTHING * (forces - self._forces)
        left, right = self._forces.copy()
        wanted = self._rule(left, right)

        height = float(reading.X_WT[2, 3])
        if self._first_height is None:
            self._first_height = height
        if height - self._first_height > _CLEAR_OF_THE_HEAP:
            return wanted
        return FIRST_SQUEEZE + min(_SHARE_IN_THE_HEAP * (wanted - FIRST_SQUEEZE), _MOST_IN_THE_HEAP)

    def holds(self, reading: Reading) -> bool:
        """False once the pads feel nothing and the fingers go on closing."""
        assert reading.gap is not None
        if self._gap_when_held is None or _are_pressing(reading).any():
            self._gap_when_held = reading.gap
        return self._gap_when_held - reading.gap < _SLACK


def _are_pressing(reading: Reading) -> Array:
    assert reading.pads is not None
    return np.array([pad["normal"].sum() > _PRESSING for pad in reading.pads])
