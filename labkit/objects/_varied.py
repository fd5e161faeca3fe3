"""The same shape with another mass, friction and strength, none of which a camera can see."""

from __future__ import annotations

import dataclasses

import numpy as np

from labkit.objects._object import Object

_MASSES = (0.05, 0.6)  # kg
_FRICTIONS = (0.4, 1.0)
#: The lightest object may lie under the heaviest. So each bears twice the 7.4 N that hold 0.6 kg at a friction of 0.4,
_BORNE_BY_ALL = 15.0
#: and as many times the squeeze that just holds it up as is drawn from this range.
_MARGINS = (3.0, 6.0)
_GRAVITY = 9.81


def varied(thing: Object, rng: np.random.Generator) -> Object:
    """A prepared object with a mass, a friction and a squeeze limit that are drawn at random.

    Args:
        thing: the object whose shape is kept.
        rng: draws the three numbers, each from a uniform distribution.
    """
    mass = rng.uniform(*_MASSES)
    friction = rng.uniform(*_FRICTIONS)
    # Each of two fingers holds up half of the weight.
    just_holds = mass * _GRAVITY / (2 * friction)
    limit = _BORNE_BY_ALL + rng.uniform(*_MARGINS) * just_holds
    return dataclasses.replace(with_mass(thing, mass), friction=friction, squeeze_limit=limit)


def with_mass(thing: Object, mass: float) -> Object:
    """A prepared object made heavier or lighter throughout."""
    assert thing.mass is not None and thing.inertia is not None
    return dataclasses.replace(thing, mass=mass, inertia=thing.inertia * mass / thing.mass)
