"""Describing each possible grasp by a few numbers, from which the scorer judges it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from labkit._arguments import Array
from labkit.policies._wrist._approach import CELL, HALF_FINGER, Approach, dilated
from labkit.policies._wrist._slots import WIDEST, Slots, openings
from labkit.policies._wrist._top_view import TopView

#: The rows of seven strips along the closing direction. The middle five are under the pads.
_STRIPS = np.array([-9, -4, -2, 0, 2, 4, 9])
_INWARD = np.array([1, -1])[:, None, None]
_SPAN = WIDEST - 2 * HALF_FINGER + 1


class Described(NamedTuple):
    #: For each name, (K,) numbers. Lengths are metres.
    features: dict[str, Array]
    #: (K,): the segment that each grasp would take.
    segment: Array


def describe(approach: Approach, slots: Slots, top_view: TopView) -> Described:
    """The features of K slots. None changes if the two fingers change places, or the heap is mirrored."""
    # What each finger faces as it closes: (2, K, 7, span) heights above its tip.
    start = np.array([slots.left + HALF_FINGER, slots.right - HALF_FINGER])
    columns = start[..., None] + _INWARD * np.arange(_SPAN)
    columns = columns.clip(start[0, :, None], start[1, :, None])
    rows = slots.row[:, None] + _STRIPS
    above = dilated(approach.seen, (3, 1))[rows[..., None], columns[:, :, None]] - slots.tips[
        :, None, None
    ].astype(np.float32)
    under_pad = above[:, :, 1:-1].max(axis=2)
    travel = _first_above(under_pad, 0.001)

    features = _contacts(above, under_pad, travel) | _room(approach, slots)
    features["width"] = openings(slots) - CELL * travel.sum(axis=0)

    # What lies between the fingers, by the segment on top of each cell there.
    is_held = under_pad[0] > 0.001
    is_held[:, 1:] &= np.diff(columns[0]) > 0
    between = approach.points(slots.row[:, None], columns[0], slots.tips[:, None] + under_pad[0])
    labels = top_view.label_at(between)
    grasp = np.arange(len(labels))
    segment = labels[grasp, under_pad[0].argmax(axis=1)]
    held_cells = np.maximum(1, is_held.sum(axis=1))
    features["others_between"] = (
        np.sum(is_held & (labels != segment[:, None]) & (labels > 0), axis=1) / held_cells
    )
    features["hollow"] = (1 - held_cells * CELL / np.maximum(features["width"], CELL)).clip(0, 1)

    ends = np.take_along_axis(
        labels, np.column_stack([travel[0] + 1, _cells(slots) - travel[1] - 2]).clip(0, _SPAN - 1), axis=1
    )
    features["two_segments"] = (ends[:, 0] != ends[:, 1]) & (ends > 0).all(axis=1)
    profile = np.where(np.arange(_SPAN) < _cells(slots)[:, None], under_pad[0].clip(0), 0)
    dam = np.minimum(
        np.maximum.accumulate(profile, axis=1), np.maximum.accumulate(profile[:, ::-1], axis=1)[:, ::-1]
    )
    features["valley"] = (dam - profile).max(axis=1).clip(0, 0.02)
    features["depth_for_width"] = (features["height"] / np.maximum(features["width"], CELL)).clip(0, 1)
    features |= _sides(approach, slots, columns[0], segment, top_view)

    contact_columns = start + _INWARD[..., 0] * travel
    middle = approach.points(slots.row, contact_columns.mean(axis=0), slots.tips + 0.01)
    features |= _place_in_heap(approach.R_WG, middle, segment, top_view)
    held_top = between[grasp, under_pad[0].argmax(axis=1), 2]
    features["higher_nearby"] = (top_view.highest_near(middle) - held_top).clip(0, 0.05)
    features["tips_for_top"] = ((middle[:, 2] - 0.01) / np.maximum(held_top, 0.005)).clip(0, 1)
    return Described(features, segment)


def _cells(slots: Slots) -> Array:
    """(K,): the cells between the fingers."""
    return slots.right - slots.left - 2 * HALF_FINGER + 1


def _sides(
    approach: Approach, slots: Slots, columns: Array, segment: Array, top_view: TopView
) -> dict[str, Array]:
    """What lies to either side of the pads, and whether a finger is among the object's own parts."""
    rows = slots.row[:, None, None] + np.array([-27, -18, -9, 9, 18, 27])[:, None]
    is_between = np.arange(_SPAN) < _cells(slots)[:, None, None]
    is_high = approach.seen[rows, columns[:, None]] > slots.tips[:, None, None] - 0.008
    amount = (is_high & is_between).sum(axis=2) * CELL

    fingers = np.array([slots.left, slots.right])[..., None]
    about_rows = slots.row[:, None] + np.array([-9, 9, 0])
    about_columns = fingers - _INWARD * np.array([0, 0, 8])
    heights = approach.seen[about_rows, about_columns]
    is_about = heights > slots.tips[:, None]
    is_own = top_view.label_at(approach.points(about_rows, about_columns, heights)) == segment[:, None]
    corners = approach.points(
        slots.row[:, None] + np.array([-3, 3, -3, 3]), fingers + np.array([-2, -2, 2, 2]), slots.tips[:, None]
    )
    wrapped = (top_view.wrapping_at(corners) - corners[..., 2]).clip(0, 0.015).mean(axis=2)
    return {
        "in_a_recess": wrapped.max(axis=0),
        "lopsided": np.abs(amount @ (-3, -2, -1, 1, 2, 3)).clip(0, 0.25),
        "near_side": np.minimum(amount[:, 2], amount[:, 3]).clip(0, 0.04),
        "far_sides": amount[:, 0] + amount[:, 5],
        "own_about_fingers": (is_about & is_own).sum(axis=(0, 2)),
        "others_about_fingers": (is_about & ~is_own).sum(axis=(0, 2)),
    }


def _first_above(heights: Array, level: float) -> Array:
    """Along the last axis, the number of cells before the first that is over `level`."""
    is_above = heights > level
    return np.where(is_above.any(axis=-1), is_above.argmax(axis=-1), _SPAN)


def _contacts(above: Array, under_pad: Array, travel: Array) -> dict[str, Array]:
    """The shape of the object where each pad would first meet it. Each of these is (2, K) until the end."""
    just_inside = np.minimum(travel[..., None] + np.arange(5), _SPAN - 1)
    rise = np.maximum.accumulate(np.take_along_axis(under_pad, just_inside, axis=2), axis=2)
    # An object that narrows upward is squeezed out of the fingers.
    slope_below = (travel - _first_above(under_pad, -0.006)).clip(0, 5)
    slope_low = (_first_above(under_pad, 0.007) - travel).clip(0, 6)
    slope_high = (_first_above(under_pad, 0.016) - travel).clip(0, 10)
    # How much further in the object is on each strip than at the contact.
    behind = (_first_above(above, 0.001) - travel[..., None]).clip(-5, 8)
    across_pad = behind[..., 5] - behind[..., 1]
    beside_pad = behind[..., 6] - behind[..., 0]
    touches = behind[..., 1:-1] <= 0
    touch_at = (touches @ _STRIPS[1:-1]) / np.maximum(1, touches.sum(axis=2))
    nearly_touches = behind[..., 1:-1] <= 1

    features = {
        "height": under_pad[0].max(axis=1).clip(0, 0.07),
        "wedge": np.abs(across_pad.sum(axis=0)),
        "skew": np.abs(across_pad[0] - across_pad[1]),
        "wide_wedge": np.abs(beside_pad.sum(axis=0)),
        "wide_skew": np.abs(beside_pad[0] - beside_pad[1]),
        "bulge": (behind[..., 0] + behind[..., 6]).sum(axis=0),
        "by_the_edge": behind[..., 3].max(axis=0),
        "by_both_edges": behind[..., 3].min(axis=0),
        "facing": nearly_touches.all(axis=0).sum(axis=1),
        "stagger": np.abs(touch_at[0] - touch_at[1]),
        "shove": np.abs(travel[0] - travel[1]).clip(0, 10),
    }
    for name, each in (
        ("edge_height", rise[..., 1].clip(0, 0.012)),
        ("contact_height", rise[..., 2].clip(0, 0.035)),
        ("inner_height", rise[..., 4].clip(0, 0.025)),
        ("patch", nearly_touches.sum(axis=2)),
        ("off_centre", np.abs(touch_at)),
        ("slope_below", slope_below),
        ("slope_low", slope_low),
        ("slope_high", slope_high),
        ("travel", travel.clip(0, 8)),
    ):
        features[f"least_{name}"] = each.min(axis=0)
        features[f"most_{name}"] = each.max(axis=0)
    return features


def _room(approach: Approach, slots: Slots) -> dict[str, Array]:
    """How far the fingers could be from where they are meant to be, and still go in."""
    fingers = np.array([slots.left, slots.right])
    aside = np.arange(1, 4)
    row = slots.row[:, None]
    tips = slots.tips[:, None]

    def free_cells(rows: Array, columns: Array) -> Array:
        return np.cumprod(approach.finger[rows, columns] < tips, axis=-1).sum(axis=-1).min(axis=0)

    to_one_side = free_cells(row + aside, fingers[..., None])
    to_the_other = free_cells(row - aside, fingers[..., None])
    return {
        "room_inside": free_cells(row, fingers[..., None] + _INWARD * aside),
        "room_outside": free_cells(row, fingers[..., None] - _INWARD * aside),
        "room_sideways": np.minimum(to_one_side, to_the_other),
        "room_for_palm": np.maximum(slots.spare, slots.spare_turned).clip(0, 0.015),
    }


def _place_in_heap(R_WG: Array, middle: Array, segment: Array, top_view: TopView) -> dict[str, Array]:
    """Gravity's lever about the grasp at `middle` (K, 3), and what lies on the segment and about it."""
    along = R_WG[:2, 0] / np.linalg.norm(R_WG[:2, 0])
    across = np.array([-along[1], along[0]])
    to_centre = top_view.centre[segment] - middle
    to_clump = top_view.clump_centre[segment] - middle
    share_of_clump = top_view.area[segment] / top_view.clump_area[segment]
    return {
        "lever_across": np.abs(to_centre[:, :2] @ across).clip(0, 0.06),
        "lever_along": np.abs(to_centre[:, :2] @ along).clip(0, 0.06),
        "below_centre": to_centre[:, 2].clip(-0.05, 0.05),
        "clump_lever": np.abs(to_clump[:, :2] @ across).clip(0, 0.05),
        "share_of_clump": share_of_clump,
        "size": np.sqrt(top_view.area[segment]).clip(0, 0.12),
        "radius": top_view.radius[segment].clip(0, 0.1),
        "covered": top_view.covered[segment],
        "touched": top_view.touched[segment],
        "below_top": (top_view.heights.max() - top_view.centre[segment, 2]).clip(0, 0.08),
        "above_floor": middle[:, 2].clip(0, 0.07),
        "roll": np.full(len(middle), abs(R_WG[2, 0])),
        "pitch": np.full(len(middle), abs(R_WG[2, 1])),
    }
