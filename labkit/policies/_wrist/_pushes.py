"""Moving things when no grasp fits: a finger goes down beside an object, and pushes it into the open."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from labkit import geometry
from labkit._arguments import Array
from labkit.picking import EMPTY_GAP, Grasp
from labkit.policies import _jaws
from labkit.policies._reach import either_way_round
from labkit.policies._wrist._approach import FINGER, Approach, dilated
from labkit.policies._wrist._search import Search
from labkit.policies._wrist._slots import GAP, WIDEST

_ROTATIONS = 36
_SEEDS = 800
#: Cells of the closed fingers, along the hand's y and x.
_CLOSED_FINGERS = (11, 15)
#: Metres behind a point on an object, up to which the fingers go down.
_BEHIND = 0.03
#: Metres ahead of the fingers, at which something is looked for to push on.
_AHEAD = (0.004, 0.008)
#: Metres of step that are too little to push on, and that are enough.
_STEPS = (0.003, 0.012)
#: Where there is no step, the fingers press this many metres into the top. That rolls a round thing,
_PRESS = 0.003
#: and it works about this often.
_PRESSING_WORKS = 0.35
_LENGTH = 0.055
#: An object jams if a wall takes back more than this share of the push.
_JAMS = 0.12
#: Metres within which an earlier push was probably of the same object.
_SAME_OBJECT = 0.07
#: Metres from a wall, beyond which it hardly hinders a grasp.
_NEAR_A_WALL = 0.015


class Push(NamedTuple):
    #: The hand's motion, in each way round that the camera has room for.
    ways: list[Grasp]
    #: (3,): the point on an object that is pushed.
    contact: Array
    #: The chance that it moves the object at all.
    hold: float


class _Pushes(NamedTuple):
    """K pushes that the hand has room to begin."""

    X_WG: Array
    opening: Array
    #: (K, 2) bool: whether the camera has room with the hand as it is, and turned by half a turn.
    fits: Array
    contact: Array
    #: (K, 2): the unit vector along which it goes.
    forward: Array
    hold: Array


def pushes(search: Search, earlier: Sequence[Grasp], rng: np.random.Generator) -> Iterator[Push]:
    """Pushes that differ, the most promising first. Those that are like `earlier` ones count for less."""
    batches = []
    for R_WG in search.rotations(_ROTATIONS):
        approach = Approach(R_WG, search.seen, search.obstacles)
        batches += [_pushes_along(approach, is_open, search, rng) for is_open in (False, True)]
    X_WG, opening, fits, contact, forward, hold = (
        np.concatenate(each) for each in zip(*batches, strict=True)
    )

    is_pressing = hold == _PRESSING_WORKS
    for push in earlier:
        assert push.drag is not None
        is_near = np.linalg.norm(X_WG[:, :2, 3] - push.X_WG[:2, 3], axis=1) < _SAME_OBJECT
        hold[is_near & is_pressing] *= 0.7  # it is still there, so it is not round
        hold[_are_alike(X_WG, forward, push.X_WG, push.drag)] *= 0.5

    # A push is promising if it takes its object away from a wall, or turns it.
    segment = search.top_view.label_at(contact)
    x, y = (contact - search.top_view.clumps.centre[segment])[:, :2].T
    lever = np.abs(x * forward[:, 1] - y * forward[:, 0])
    outward = np.sum(forward * _away_from_walls(search)[segment], axis=1)
    promise = hold * (0.3 + outward + 12 * lever.clip(0, 0.04))
    while promise.max(initial=0) > 0:
        best = int(promise.argmax())
        motion = Grasp(X_WG[best], opening[best], top=search.top, drag=_LENGTH * forward[best])
        yield Push(either_way_round(motion, fits[best]), contact[best], float(hold[best]))
        promise[_are_alike(X_WG, forward, X_WG[best], forward[best])] *= 0.3
        promise[best] = 0


def search_after(push: Push, drag: Array, search: Search) -> Search:
    """A search of the heap as it would be, once the fingers had gone `drag` (2,) metres.

    The clump slides slowly, and does not slip on the fingers. This is the ellipsoidal model of Lynch, Maekawa and
    Tanie, "Manipulation and Active Sensing by Pushing Using Tactile Feedback" (1992). It stops where it would
    jam against a wall, and other objects stay put.
    """
    top_view = search.top_view
    pushed = top_view.clump_of[top_view.label_at(push.contact)]
    is_moved = top_view.clump_of[top_view.label_at(search.seen)] == pushed
    centre = search.seen[is_moved, :2].mean(axis=0)
    body = search.seen[is_moved, :2] - centre
    gyration_squared = np.mean(np.sum(body**2, axis=1))
    r = push.contact[:2] - centre
    inside = np.array([search.bin.length, search.bin.width]) / 2 - 0.004

    steps = 5
    u = drag / steps
    for _ in range(steps):
        v = (gyration_squared * u + r * (r @ u)) / (gyration_squared + r @ r)
        turn = geometry.rotation_z((r[0] * v[1] - r[1] * v[0]) / gyration_squared)[:2, :2]
        turned = body @ turn.T
        moved = np.clip(centre + v, -inside - turned.min(axis=0), inside - turned.max(axis=0))
        if (centre + v - moved) @ u > _JAMS * (u @ u):
            break
        body, r, centre = turned, turn @ r, moved
    points = search.seen.copy()
    points[is_moved, :2] = centre + body
    clump = top_view.clump_of[top_view.label_at(search.in_the_way)]
    return search.among(points, search.in_the_way[(clump > 0) & (clump != pushed)])


def _pushes_along(approach: Approach, is_open: bool, search: Search, rng: np.random.Generator) -> _Pushes:
    """Pushes with one rotation of the hand: by its closed fingers, or by one finger of the wide open hand."""
    contact = rng.choice(search.seen, _SEEDS)
    heading = rng.uniform(0, 2 * math.pi, _SEEDS)
    forward = np.column_stack([np.cos(heading), np.sin(heading), np.zeros(_SEEDS)])
    starts = contact - rng.uniform(0, _BEHIND, (_SEEDS, 1)) * forward

    # One finger is thinner than two, and goes nearer to a wall, since the palm is then mostly to one side of it.
    footprint = FINGER if is_open else _CLOSED_FINGERS
    to_middle = rng.choice((-1, 1), _SEEDS) * (WIDEST // 2 if is_open else 0)
    row, column = approach.cells(starts)
    floor = dilated(approach.solid, footprint)
    other_column = (column + 2 * to_middle).clip(0, floor.shape[1] - 1)
    by_the_hand = approach.lowest_tips(row, column + to_middle)
    tips = np.max([floor[row, column], floor[row, other_column], by_the_hand.min(axis=0)], axis=0) + GAP
    fits = (tips > by_the_hand).T

    # How far the objects just ahead stand above the fingertips.
    objects = dilated(approach.seen, footprint)
    step = np.max([objects[approach.cells(starts + ahead * forward)] for ahead in _AHEAD], axis=0) - tips
    hold = np.interp(step, _STEPS, (0, 1))
    is_pressing = (hold == 0) & (objects[row, column] > tips - 2 * GAP)
    hold[is_pressing] = _PRESSING_WORKS
    tips[is_pressing] -= GAP + _PRESS

    X_WG = np.tile(geometry.pose(approach.R_WG), (_SEEDS, 1, 1))
    X_WG[:, :3, 3] = approach.points(row, column + to_middle, tips + _jaws.TIP)
    finger = approach.points(row, column, tips)
    is_in_bin = (np.abs(finger[:, :2]) < (search.bin.length / 2, search.bin.width / 2)).all(axis=1)
    opening = np.full(_SEEDS, _jaws.STROKE if is_open else EMPTY_GAP)
    kept = (hold > 0) & is_in_bin
    return _Pushes._make(each[kept] for each in (X_WG, opening, fits, contact, forward[:, :2], hold))


def _are_alike(X_WG: Array, forward: Array, X_WO: Array, other_way: Array) -> Array:
    """(K,) bool: the pushes that begin within 3 cm of another at `X_WO`, and go within 35° of its way."""
    is_near = np.linalg.norm(X_WG[:, :2, 3] - X_WO[:2, 3], axis=1) < 0.03
    return np.asarray(is_near & (forward @ other_way > 0.82 * np.linalg.norm(other_way)))


def _away_from_walls(search: Search) -> Array:
    """(segments + 1, 2): for each segment, a way out from the walls that it is near. It is shorter if they are far."""
    clump_of = search.top_view.clump_of
    clumps = clump_of[search.top_view.label_at(search.seen)]
    away = np.zeros((len(clump_of), 2))
    for axis, half_size in enumerate((search.bin.length / 2, search.bin.width / 2)):
        for side in (-1, 1):
            gap = np.ones(len(clump_of))
            np.minimum.at(gap, clumps, half_size - side * search.seen[:, axis])
            away[:, axis] -= side * np.exp(-np.maximum(0, gap[clump_of] - 0.005) / _NEAR_A_WALL)
    return away
