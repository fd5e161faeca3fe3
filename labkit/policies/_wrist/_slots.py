"""Finding places in an `Approach` where both fingers can go down, with something between them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from labkit._arguments import Array
from labkit.heaps import Bin
from labkit.policies import _jaws
from labkit.policies._wrist._approach import CELL, HALF_FINGER, Approach, dilated

#: Cells between the fingers' middles when the hand is wide open.
WIDEST = round((_jaws.STROKE + _jaws.THICKNESS) / CELL)
#: Cells of room beside a finger that are worth having.
AMPLE_ROOM = 3
#: Metres between a fingertip and what is under it.
GAP = 0.0015
#: Metres by which the fingertips go on down, once they have found room.
_DEEPER = 0.008


class Slots(NamedTuple):
    """K places for the open hand, in an `Approach`'s maps. Each field is (K,)."""

    row: Array
    #: The columns of the fingers' middles.
    left: Array
    right: Array
    #: The height of the fingertips.
    tips: Array
    #: Metres by which the palm and the camera could go lower: as the hand is, and turned by half a turn.
    spare: Array
    spare_turned: Array

    def only(self, kept: Array) -> Slots:
        return Slots._make(field[kept] for field in self)


def slots_about(approach: Approach, seeds: Array, depths: Array, bin: Bin) -> Slots:
    """For each of the `seeds` (K, 3), fingers to either side of it, `depths` (K,) metres below the top there."""
    row, column = approach.cells(seeds)
    top = dilated(approach.seen, (9, 3))[row, column]
    wanted_tips = top - depths

    # Walk outward from the seed, each way, to the first place where a finger can go that low.
    outward = np.array([-1, 1])[:, None, None] * np.arange(WIDEST)
    is_free = approach.finger[row[:, None], column[:, None] + outward] + GAP < wanted_tips[:, None]
    first = is_free.argmax(axis=2)
    spare_stroke = WIDEST - first.sum(axis=0)
    found = is_free.any(axis=2).all(axis=0) & (spare_stroke >= 0)

    # Each finger goes down the middle of its free stretch, as far as the stroke allows.
    further = np.minimum(first[..., None] + np.arange(1, 2 * AMPLE_ROOM + 1), WIDEST - 1)
    stretch = np.take_along_axis(is_free, further, axis=2).cumprod(axis=2).sum(axis=2)
    reach = first + np.minimum(stretch // 2, spare_stroke // 2)
    row = row[found]
    left = (column - reach[0])[found]
    right = (column + reach[1])[found]
    wanted_tips = wanted_tips[found]

    # The hand goes a little deeper where it can, and less deep where the palm stops it.
    under_fingers = np.maximum(approach.finger[row, left], approach.finger[row, right])
    by_the_hand = approach.lowest_tips(row, (left + right) // 2)
    tips = np.maximum(under_fingers, by_the_hand.min(axis=0)) + GAP
    tips = np.maximum(tips, wanted_tips - _DEEPER)
    slots = Slots(row, left, right, tips, *(tips - by_the_hand))

    has_a_load = tips < top[found] - 0.004
    return _distinct(slots.only(has_a_load & _is_within_walls(approach, slots, bin)))


def openings(slots: Slots) -> Array:
    """(K,) metres between the pads."""
    return np.clip((slots.right - slots.left) * CELL - _jaws.THICKNESS, 0.002, _jaws.STROKE)


def poses(approach: Approach, slots: Slots) -> Array:
    """(K, 4, 4): `X_WG` for each slot."""
    X_WG = np.tile(np.eye(4), (len(slots.row), 1, 1))
    X_WG[:, :3, :3] = approach.R_WG
    X_WG[:, :3, 3] = approach.points(slots.row, (slots.left + slots.right) / 2, slots.tips + _jaws.TIP)
    return X_WG


def _is_within_walls(approach: Approach, slots: Slots, bin: Bin) -> Array:
    """(K,) bool. There is free space outside the bin too, and a finger there would grasp the wall."""
    columns = np.array([slots.left + HALF_FINGER, slots.right - HALF_FINGER])
    x, y, z = np.moveaxis(approach.points(slots.row, columns, slots.tips), -1, 0)
    is_inside = (np.abs(x) < bin.length / 2) & (np.abs(y) < bin.width / 2)
    return np.asarray((is_inside | (z > bin.height)).all(axis=0))


def _distinct(slots: Slots) -> Slots:
    """One of each set of slots that are within about 4 mm."""
    rounded = np.array([slots.row // 2, slots.left // 2, slots.right // 2, slots.tips // 0.004]).astype(int)
    _, kept = np.unique(1024 ** np.arange(4) @ rounded, return_index=True)
    return slots.only(kept)
