"""Describing each possible grasp by some sixty numbers, from which the scorer judges it.

A number is in metres or in cells of the height maps. Each is cut off where more makes no difference. None changes if
the two fingers change places, or the heap is mirrored.
"""

from __future__ import annotations

import numpy as np

from labkit._arguments import Array
from labkit.policies._wrist._approach import CELL, HALF_FINGER, Approach, dilated
from labkit.policies._wrist._slots import WIDEST, Slots, openings
from labkit.policies._wrist._top_view import TopView

Features = dict[str, Array]

#: The rows of seven strips along the closing direction. The middle five are under the pads.
_STRIPS = np.array([-9, -4, -2, 0, 2, 4, 9])
#: The way in which each finger closes, along the columns.
_INWARD = np.array([1, -1])[:, None, None]
#: The most cells that can lie between the fingers.
_SPAN = WIDEST - 2 * HALF_FINGER + 1
#: Metres above the fingertips, from where a pad meets an object.
_MEETS = 0.001


def describe(approach: Approach, slots: Slots, top_view: TopView) -> tuple[Features, Array]:
    """The features of K slots, each (K,); and the segment that each would take, (K,)."""
    faced = _Faced(approach, slots)

    # The segment that is taken is the one that stands highest between the fingers.
    between = approach.points(slots.row[:, None], faced.columns[0], slots.tips[:, None] + faced.by_pad[0])
    labels = top_view.label_at(between)
    highest = np.arange(len(labels)), faced.by_pad[0].argmax(axis=1)
    segment = labels[highest]

    contact_columns = faced.columns[..., 0] + _INWARD[..., 0] * faced.travel
    middle = approach.points(slots.row, contact_columns.mean(axis=0), slots.tips + 0.01)
    features = (
        _contacts(faced)
        | _load(faced, openings(slots), labels, segment, top_view)
        | _balance(approach, slots, faced)
        | _room(approach, slots)
        | _about_the_fingers(approach, slots, segment, top_view)
        | _place_in_heap(approach.R_WG, middle, between[highest][:, 2], segment, top_view)
    )
    return features, segment


class _Faced:
    """What each of the two fingers faces as it closes, for K slots.

    Attributes:
        columns: (2, K, span): the columns that it passes.
        is_between: (K, span): which of those are short of the other finger.
        above: (2, K, 7, span) metres: how far the objects stand above the fingertips, on each strip.
        by_pad: (2, K, span): the most of that under the pad.
        travel: (2, K): the cells that it goes before its pad meets anything.
    """

    def __init__(self, approach: Approach, slots: Slots) -> None:
        left = (slots.left + HALF_FINGER)[:, None]
        right = (slots.right - HALF_FINGER)[:, None]
        self.columns = (np.array([left, right]) + _INWARD * np.arange(_SPAN)).clip(left, right)
        self.is_between = np.arange(_SPAN) <= right - left
        rows = slots.row[:, None] + _STRIPS
        heights = dilated(approach.seen, (3, 1))[rows[..., None], self.columns[:, :, None]]
        self.above = heights - slots.tips[:, None, None].astype(np.float32)
        self.by_pad = self.above[:, :, 1:-1].max(axis=2)
        self.travel = _first_above(self.by_pad, _MEETS)


def _first_above(heights: Array, level: float) -> Array:
    """Along the last axis, the number of cells before the first that is over `level`."""
    is_above = heights > level
    return np.where(is_above.any(axis=-1), is_above.argmax(axis=-1), _SPAN)


def _contacts(faced: _Faced) -> Features:
    """The shape of the object where each pad would first meet it."""
    by_pad, travel = faced.by_pad, faced.travel
    just_inside = np.minimum(travel[..., None] + np.arange(5), _SPAN - 1)
    rise = np.maximum.accumulate(np.take_along_axis(by_pad, just_inside, axis=2), axis=2)

    # (2, K, 7): how much further in the object is on each strip than at the contact.
    behind = (_first_above(faced.above, _MEETS) - travel[..., None]).clip(-5, 8)
    slant = behind[..., 5] - behind[..., 1]
    wide_slant = behind[..., 6] - behind[..., 0]
    touches = behind[..., 1:-1] <= 0
    nearly_touches = behind[..., 1:-1] <= 1
    touch_at = (touches @ _STRIPS[1:-1]) / np.maximum(1, touches.sum(axis=2))

    # Faces that slant toward each other, as a wedge's do, squeeze the object out. Skewed ones only turn it.
    features = {
        "wedge": np.abs(slant.sum(axis=0)),
        "skew": np.abs(slant[0] - slant[1]),
        "wide_wedge": np.abs(wide_slant.sum(axis=0)),
        "wide_skew": np.abs(wide_slant[0] - wide_slant[1]),
        "bulge": (behind[..., 0] + behind[..., 6]).sum(axis=0),
        "facing": nearly_touches.all(axis=0).sum(axis=1),
        "stagger": np.abs(touch_at[0] - touch_at[1]),
        "shove": np.abs(travel[0] - travel[1]).clip(0, 10),
    }
    of_each_finger = {
        "edge_height": rise[..., 1].clip(0, 0.012),
        "contact_height": rise[..., 2].clip(0, 0.035),
        "inner_height": rise[..., 4].clip(0, 0.025),
        "slope_below": (travel - _first_above(by_pad, -0.006)).clip(0, 5),
        "slope_low": (_first_above(by_pad, 0.007) - travel).clip(0, 6),
        "slope_high": (_first_above(by_pad, 0.016) - travel).clip(0, 10),
        "by_the_edge": behind[..., 3],
        "patch": nearly_touches.sum(axis=2),
        "off_centre": np.abs(touch_at),
        "travel": travel.clip(0, 8),
    }
    for name, values in of_each_finger.items():
        features[f"least_{name}"] = values.min(axis=0)
        features[f"most_{name}"] = values.max(axis=0)
    return features


def _load(faced: _Faced, opening: Array, labels: Array, segment: Array, top_view: TopView) -> Features:
    """What lies between the fingers, and whether it may be two things. `labels` (K, span) has each cell's segment."""
    profile = np.where(faced.is_between, faced.by_pad[0].clip(0), 0)
    width = np.maximum(CELL, opening - CELL * faced.travel.sum(axis=0))
    is_held = profile > _MEETS
    held_cells = np.maximum(1, is_held.sum(axis=1))

    from_the_left = np.maximum.accumulate(profile, axis=1)
    from_the_right = np.maximum.accumulate(profile[:, ::-1], axis=1)[:, ::-1]
    valley = np.minimum(from_the_left, from_the_right) - profile

    inside_the_contacts = np.column_stack(
        [faced.travel[0] + 1, faced.is_between.sum(axis=1) - faced.travel[1] - 2]
    )
    left, right = np.take_along_axis(labels, inside_the_contacts.clip(0, _SPAN - 1), axis=1).T
    both_known = (left > 0) & (right > 0)
    is_other = is_held & (labels > 0) & (labels != segment[:, None])
    return {
        "width": width,
        "height": profile.max(axis=1).clip(0, 0.07),
        "height_for_width": (profile.max(axis=1) / width).clip(0, 1),
        "hollow": (1 - held_cells * CELL / width).clip(0, 1),
        "valley": valley.max(axis=1).clip(0, 0.02),
        "others_between": is_other.sum(axis=1) / held_cells,
        "two_segments": both_known & (left != right),
        "two_clumps": both_known & (top_view.clump_of[left] != top_view.clump_of[right]),
    }


def _balance(approach: Approach, slots: Slots, faced: _Faced) -> Features:
    """How much stands to either side of the pads, on three strips each way. This needs no segments."""
    rows = slots.row[:, None, None] + np.array([-27, -18, -9, 9, 18, 27])[:, None]
    is_high = approach.seen[rows, faced.columns[0][:, None]] > slots.tips[:, None, None] - 0.008
    amount = CELL * (is_high & faced.is_between[:, None]).sum(axis=2)
    return {
        "lopsided": np.abs(amount @ (-3, -2, -1, 1, 2, 3)).clip(0, 0.25),
        "near_side": np.minimum(amount[:, 2], amount[:, 3]).clip(0, 0.04),
        "far_sides": amount[:, 0] + amount[:, 5],
    }


def _room(approach: Approach, slots: Slots) -> Features:
    """How far the hand could be from where it is meant to be, and still go in."""
    fingers = np.array([slots.left, slots.right])[..., None]
    row = slots.row[:, None]
    aside = np.arange(1, 4)

    def free_cells(rows: Array, columns: Array) -> Array:
        is_free = approach.finger[rows, columns] < slots.tips[:, None]
        return np.asarray(is_free.cumprod(axis=-1).sum(axis=-1).min(axis=0))

    return {
        "room_inside": free_cells(row, fingers + _INWARD * aside),
        "room_outside": free_cells(row, fingers - _INWARD * aside),
        "room_sideways": np.minimum(free_cells(row + aside, fingers), free_cells(row - aside, fingers)),
        "room_for_palm": np.maximum(slots.spare, slots.spare_turned).clip(0, 0.015),
    }


def _about_the_fingers(approach: Approach, slots: Slots, segment: Array, top_view: TopView) -> Features:
    """Whether a finger goes into a recess. The few convex parts that stand for an object may have filled it."""
    fingers = np.array([slots.left, slots.right])[..., None]
    row = slots.row[:, None]
    tips = slots.tips[:, None]

    # To each side of the finger, and behind it.
    rows = row + np.array([-9, 9, 0])
    columns = fingers - _INWARD * np.array([0, 0, 8])
    heights = approach.seen[rows, columns]
    is_high = heights > tips
    is_own = top_view.label_at(approach.points(rows, columns, heights)) == segment[:, None]

    corners = approach.points(row + np.array([-3, 3, -3, 3]), fingers + np.array([-2, -2, 2, 2]), tips)
    sunk = (top_view.wrapping_at(corners) - corners[..., 2]).clip(0, 0.015)
    return {
        "in_a_recess": sunk.mean(axis=2).max(axis=0),
        "own_about_fingers": (is_high & is_own).sum(axis=(0, 2)),
        "others_about_fingers": (is_high & ~is_own).sum(axis=(0, 2)),
    }


def _place_in_heap(R_WG: Array, middle: Array, top: Array, segment: Array, top_view: TopView) -> Features:
    """Gravity's lever about the grasp at `middle` (K, 3), and what lies on the load, whose height is `top` (K,)."""
    along = R_WG[:2, 0] / np.linalg.norm(R_WG[:2, 0])
    across = np.array([-along[1], along[0]])
    features = {
        "below_top": (top_view.heights.max() - top).clip(0, 0.08),
        "higher_nearby": (top_view.highest_near(middle) - top).clip(0, 0.05),
        "above_floor": middle[:, 2].clip(0, 0.07),
        "share_of_height": (middle[:, 2] / np.maximum(top, 0.005)).clip(0, 1.2),
        "roll": np.full(len(middle), abs(R_WG[2, 0])),
        "pitch": np.full(len(middle), abs(R_WG[2, 1])),
    }
    for name, regions in (("segment", top_view.segments), ("clump", top_view.clumps)):
        to_centre = regions.centre[segment] - middle
        features |= {
            f"{name}_lever_across": np.abs(to_centre[:, :2] @ across).clip(0, 0.045),
            f"{name}_lever_along": np.abs(to_centre[:, :2] @ along).clip(0, 0.045),
            f"{name}_above": to_centre[:, 2].clip(-0.04, 0.04),
            f"{name}_size": np.sqrt(regions.area[segment]).clip(0, 0.12),
            f"{name}_radius": regions.radius[segment].clip(0, 0.1),
            f"{name}_covered": regions.covered[segment],
            f"{name}_touched": regions.touched[segment],
        }
    return features
