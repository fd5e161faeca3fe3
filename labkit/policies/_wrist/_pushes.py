"""Moving things when no grasp fits: closed fingers go down beside an object, and push it into the open."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from labkit import geometry
from labkit._arguments import Array
from labkit.picking import EMPTY_GAP, Grasp
from labkit.policies import _jaws
from labkit.policies._wrist._approach import Approach, dilated
from labkit.policies._wrist._search import Search, either_way_round

_ROTATIONS = 36
_SEEDS = 400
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
_LENGTH = 0.05
#: Metres from a wall, beyond which it hardly hinders a grasp.
_NEAR_A_WALL = 0.015


class Push(NamedTuple):
    #: The hand's motion, in each way round that the camera has room for.
    ways: list[Grasp]
    #: (3,): the point on an object that is pushed.
    contact: Array
    #: The chance that it moves the object at all.
    hold: float


def pushes(search: Search, earlier: Sequence[Grasp], rng: np.random.Generator) -> Iterator[Push]:
    """Pushes that the hand has room to begin, and that differ. Those like `earlier` ones count for less."""
    found = [
        _pushes_along(Approach(R_WG, search.seen, search.obstacles), search, rng)
        for R_WG in search.rotations(_ROTATIONS)
    ]
    X_WG, fits, contact, forward, hold = (np.concatenate(column) for column in zip(*found, strict=True))
    for push in earlier:
        assert push.drag is not None
        hold = hold * np.where(_are_alike(X_WG, forward, push.X_WG, push.drag), 0.4, 1)

    # A push is promising if it takes its object away from a wall, or turns it.
    segment = search.top_view.label_at(contact)
    x, y = (contact - search.top_view.clumps.centre[segment])[:, :2].T
    lever = np.abs(x * forward[:, 1] - y * forward[:, 0])
    outward = np.sum(forward * _away_from_walls(search)[segment], axis=1)
    promise = hold * (0.3 + outward + 12 * lever.clip(0, 0.04))
    while promise.max(initial=0) > 0:
        best = int(promise.argmax())
        motion = Grasp(X_WG[best], EMPTY_GAP, top=search.top, drag=_LENGTH * forward[best])
        yield Push(either_way_round(motion, fits[best]), contact[best], float(hold[best]))
        promise[_are_alike(X_WG, forward, X_WG[best], forward[best])] *= 0.3
        promise[best] = 0


def points_after(push: Push, drag: Array, search: Search) -> Array:
    """(N, 3): where the points on objects would be, once the fingers had gone `drag` (2,) metres.

    The clump slides slowly, and does not slip on the fingers. This is the ellipsoidal model of Lynch, Maekawa and
    Tanie, "Manipulation and Active Sensing by Pushing Using Tactile Feedback" (1992). Other objects stay put.
    """
    top_view = search.top_view
    clump = top_view.clump_of[top_view.label_at(search.seen)]
    is_moved = clump == top_view.clump_of[top_view.label_at(push.contact)]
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
        body = body @ turn.T
        r = turn @ r
        centre = np.clip(centre + v, -inside - body.min(axis=0), inside - body.max(axis=0))
    points = search.seen.copy()
    points[is_moved, :2] = centre + body
    return points


def _pushes_along(approach: Approach, search: Search, rng: np.random.Generator) -> tuple[Array, ...]:
    """For one rotation of the hand, K pushes: `X_WG`, the ways round that fit, the contact, the direction, the hold."""
    contact = rng.choice(search.seen, _SEEDS)
    heading = rng.uniform(0, 2 * math.pi, _SEEDS)
    forward = np.column_stack([np.cos(heading), np.sin(heading), np.zeros(_SEEDS)])
    starts = contact - rng.uniform(0, _BEHIND, (_SEEDS, 1)) * forward

    # How low the fingers can go there.
    row, column = approach.cells(starts)
    by_the_hand = approach.lowest_tips(row, column)
    tips = np.maximum(dilated(approach.solid, _CLOSED_FINGERS)[row, column], by_the_hand.min(axis=0)) + 0.0015
    fits = (tips > by_the_hand).T

    # How far the objects just ahead stand above the fingertips.
    objects = dilated(approach.seen, _CLOSED_FINGERS)
    step = np.max([objects[approach.cells(starts + ahead * forward)] for ahead in _AHEAD], axis=0) - tips
    hold = np.interp(step, _STEPS, (0, 1))
    is_pressing = (hold == 0) & (objects[row, column] > tips - 0.002)
    hold[is_pressing] = _PRESSING_WORKS
    tips[is_pressing] -= 0.0015 + _PRESS

    X_WG = np.tile(geometry.pose(approach.R_WG), (_SEEDS, 1, 1))
    X_WG[:, :3, 3] = approach.points(row, column, tips + _jaws.TIP)
    is_in_bin = (np.abs(X_WG[:, :2, 3]) < (search.bin.length / 2, search.bin.width / 2)).all(axis=1)
    kept = (hold > 0) & is_in_bin
    return X_WG[kept], fits[kept], contact[kept], forward[kept, :2], hold[kept]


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
