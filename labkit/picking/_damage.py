"""Noticing when an object is squeezed harder than it bears."""

from __future__ import annotations

from collections import deque

import numpy as np

from labkit._arguments import Array
from labkit._mjmodel import contact_force
from labkit.picking._cell import Cell
from labkit.picking._squeeze import FINGERS

#: Periods on end for which a squeeze must be over the limit. One alone may be the shock of first touch.
_PERIODS = 3


class DamageWatcher:
    """One of a robot's `watchers`. It marks each object of the `cell` in `is_damaged` (N,), in place."""

    def __init__(self, cell: Cell, is_damaged: Array) -> None:
        self.is_damaged = is_damaged
        self._cell = cell
        self._limits = np.array([thing.squeeze_limit or np.inf for thing in cell.heap.objects])
        self._over_limit: deque[Array] = deque(maxlen=_PERIODS)

    def __call__(self) -> None:
        if np.isfinite(self._limits).any():
            self._over_limit.append(squeezes(self._cell) > self._limits)
            self.is_damaged |= np.sum(self._over_limit, axis=0) == _PERIODS


def squeezes(cell: Cell) -> Array:
    """(N,) newtons with which each object is squeezed.

    A push from one finger alone is no squeeze. Two objects side by side between the fingers both bear it.
    """
    model, data = cell.scene.model, cell.scene.data
    # A row for each finger. The last column is for whatever is not an object.
    pushes = np.zeros((2, len(cell.names) + 1))
    contacts = data.contact
    bodies = model.geom_bodyid[contacts.geom]
    for row, finger in enumerate(FINGERS):
        inward = -data.joint(finger).xaxis
        for index, side in zip(*np.nonzero(bodies == model.body(finger).id), strict=True):
            force = contact_force(model, data, index, 1 - side)  # on what the finger touches
            column = max(-1, cell._owner[contacts.geom[index, 1 - side]])
            pushes[row, column] += force @ inward
    of_the_weaker_finger = pushes.sum(axis=1).min()
    return np.minimum(pushes[:, :-1].max(axis=0), of_the_weaker_finger)
