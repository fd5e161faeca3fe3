"""Toys, bottles, boxes and cups of random shape, so that what is learned from them does not depend on a few."""

from __future__ import annotations

import numpy as np
from scipy.spatial.distance import pdist
from scipy.spatial.transform import Rotation

from labkit._arguments import Array
from labkit.objects._object import Object
from labkit.objects._solids import ball, box, chain, rod, turned, wall

#: Metres: the length of the smallest.
_SHORTEST = 0.07


def random_shape(longest: float, rng: np.random.Generator) -> Object:
    """An object that is not prepared yet.

    Args:
        longest: metres: the most that it may measure.
        rng: draws its kind, its proportions and its size.
    """
    kinds = [_figure, _figure, _animal, _vehicle, _bottle, _carton, _cup]
    kind = kinds[rng.integers(len(kinds))]
    parts = kind(rng)
    length = rng.uniform(max(_SHORTEST, 0.6 * longest), 0.999 * longest)
    scale = length / pdist(np.vstack(parts)).max()
    return Object(kind.__name__.lstrip("_"), tuple(scale * part for part in parts))


def _figure(rng: np.random.Generator) -> list[Array]:
    """It stands on two legs, with its arms held any way."""
    wide, deep, head = rng.uniform(0.5, 1.0), rng.uniform(0.4, 0.8), rng.uniform(0.4, 0.9)
    parts = [ball(wide, deep, 1), ball(head, head, head, at=(0, rng.uniform(0, 0.3), 0.8 + 0.7 * head))]
    limb = rng.uniform(0.17, 0.33)
    for side in (-1, 1):
        hand = (side * (wide + rng.uniform(0.2, 0.9)), rng.uniform(-0.3, 0.9), rng.uniform(-0.7, 0.9))
        foot = (side * rng.uniform(0.4, 0.9), rng.uniform(-0.3, 0.3), -rng.uniform(1.3, 2.2))
        parts.append(rod((side * 0.7 * wide, 0, 0.4), hand, limb))
        parts.append(rod((side * 0.4 * wide, 0, -0.6), foot, 1.2 * limb))
        parts.append(ball(1.3 * limb, 2 * limb, limb, at=foot))
    return parts + _spikes(rng)


def _animal(rng: np.random.Generator) -> list[Array]:
    """It has four legs, a neck, a head and a tail."""
    girth, leg, limb = rng.uniform(0.3, 0.5), rng.uniform(0.7, 1.2), rng.uniform(0.07, 0.15)
    head = (rng.uniform(1.1, 1.4), rng.uniform(-0.3, 0.3), rng.uniform(0, 0.8))
    tail = (-rng.uniform(1.1, 1.7), rng.uniform(-0.3, 0.3), rng.uniform(-0.5, 0.4))
    parts = [ball(1, 0.8 * girth, girth), rod((0.6, 0, 0), head, 0.3, 0.18), ball(0.35, 0.2, 0.22, at=head)]
    parts.append(rod((-0.8, 0, 0.1), tail, limb, 0.05))
    for x, y in ((-0.6, -0.2), (-0.6, 0.2), (0.55, -0.2), (0.55, 0.2)):
        parts.append(rod((x, y, 0), (x + rng.uniform(-0.25, 0.25), 1.2 * y, -leg), 1.6 * limb, limb))
    return parts + [0.7 * spike for spike in _spikes(rng)]


def _spikes(rng: np.random.Generator) -> list[Array]:
    """Up to three wings, horns or tails, which stick out of a body at the origin."""
    spikes = []
    for _ in range(rng.integers(4)):
        blade = ball(rng.uniform(0.7, 1.1), rng.uniform(0.15, 0.6), rng.uniform(0.08, 0.2), at=(0.9, 0, 0))
        spikes.append(Rotation.random(rng=rng).apply(blade))
    return spikes


def _vehicle(rng: np.random.Generator) -> list[Array]:
    """It has a body, a cabin, wheels, and sometimes wings."""
    wide, high, wheel = rng.uniform(0.5, 1.0), rng.uniform(0.35, 0.7), rng.uniform(0.15, 0.35)
    cabin = box(
        rng.uniform(0.5, 1.6), 0.9 * wide, rng.uniform(0.2, 0.6), at=(rng.uniform(-0.3, 0.3), 0, high)
    )
    parts = [box(2, wide, high), cabin]
    parts += [rod((x, -0.6 * wide, 0), (x, 0.6 * wide, 0), wheel, sides=12) for x in (-0.6, 0.6)]
    if rng.random() < 0.3:
        parts.append(box(0.5, 2, 0.1, at=(0.2, 0, high / 2)))
    return parts


def _bottle(rng: np.random.Generator) -> list[Array]:
    high, cap = rng.uniform(2.2, 4), rng.uniform(0.5, 0.95)
    return [turned((1, 0), (1, high), (cap, high + 0.3)), turned((cap, high + 0.3), (cap, high + 0.9))]


def _carton(rng: np.random.Generator) -> list[Array]:
    """A box, whose top may be smaller than its base."""
    wide, high = rng.uniform(0.3, 0.8), rng.uniform(0.17, 0.45)
    top = rng.uniform(0.7, 1.1, 2).clip(max=1)
    return [np.vstack([box(1, wide, high / 2), box(top[0], wide * top[1], high)])]


def _cup(rng: np.random.Generator) -> list[Array]:
    """A mug with a handle, or a bowl."""
    is_mug = rng.random() < 0.7
    foot = rng.uniform(0.7, 1) if is_mug else 0.5
    high = rng.uniform(1.9, 2.6) if is_mug else 1.0
    side = wall((foot - 0.1, 0), (foot, 0), (1, high), (0.9, high), staves=10)
    parts = [turned((foot - 0.05, 0), (foot - 0.05, 0.12)), *side]
    if is_mug:
        parts += chain(
            [(0.95, 0, 0.8 * high), (1.6, 0, 0.75 * high), (1.6, 0, 0.35 * high), (foot, 0, 0.2 * high)], 0.13
        )
    return parts
