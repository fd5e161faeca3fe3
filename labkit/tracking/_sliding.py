"""A motion model with friction and walls."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field

import numpy as np

from labkit._arguments import Array, as_array, as_within, keep_number
from labkit.errors import InputError
from labkit.tracking._motion import ConstantVelocity, Motion

_GRAVITY = 9.81
#: A longer prediction is made in steps of this many seconds, so that a step holds one bounce at most.
_STEP = 0.05
#: Past this many steps they grow longer instead. By then, the walls are all that is known.
_MOST_STEPS = 200


@dataclass(frozen=True)
class Sliding(Motion):
    """An object that slides on a level table, slowed by dry friction, and bounces off four walls.

    Attributes:
        process_noise: m/s: as in `ConstantVelocity`, for what friction and the walls do not explain.
        walls: ((least x, least y), (greatest x, greatest y)), in metres: how far the object's centre can go.
        friction: the table's coefficient. The object slows by this times 9.81 m/s².
        restitution: the share of its speed toward a wall that the object keeps in a bounce, from 0 to 1.
        wall_friction: the walls' coefficient. A bounce takes some of the speed along the wall too.
        bounce_noise: the standard deviation that a bounce adds to each velocity, as a share of the speed
            toward the wall.
        dimensions: 2, for x and y.
    """

    process_noise: float
    _: KW_ONLY
    walls: Sequence[Sequence[float]]
    friction: float = 0.0
    restitution: float = 1.0
    wall_friction: float = 0.0
    bounce_noise: float = 0.05
    dimensions: int = field(default=2, init=False, repr=False)

    def __post_init__(self) -> None:
        for name in ("process_noise", "friction", "restitution", "wall_friction", "bounce_noise"):
            keep_number(self, name, below=1e9, or_zero=True)
        as_within(self.restitution, "restitution", 0, 1)
        low, high = as_array(self.walls, "walls", (2, 2)).tolist()
        if low[0] >= high[0] or low[1] >= high[1]:
            raise InputError(f"walls must be (least x, least y) and then the greatest, not {low} and {high}.")
        object.__setattr__(self, "walls", (tuple(low), tuple(high)))

    def linearize(self, state: Array, seconds: float) -> tuple[Array, Array, Array]:
        steps, dt = _steps(seconds)
        F, Q = np.eye(4), np.zeros((4, 4))
        _, F_free, Q_free = ConstantVelocity(self.process_noise).linearize(state, dt)
        for _ in range(steps):
            # Friction's own small derivative is left out of F. That only overstates the uncertainty.
            free = self._slowed(state[None], dt) @ F_free.T
            (state,), (impact,) = self._bounced(self._slowed(free, dt))

            # A bounce mirrors and shrinks an error, as it does the motion.
            mirror = np.diag(np.tile(np.where(impact > 0, -self.restitution, 1), 2))
            kick = (self.bounce_noise * impact.sum()) ** 2 * np.diag([0, 0, 1, 1])
            F = mirror @ F_free @ F
            Q = mirror @ (F_free @ Q @ F_free.T + Q_free) @ mirror + kick
        return state, F, Q

    def sample(self, states: Array, seconds: float, rng: np.random.Generator) -> Array:
        steps, dt = _steps(seconds)
        coasting = ConstantVelocity(self.process_noise)
        for _ in range(steps):
            free = coasting.sample(self._slowed(states, dt), dt, rng)
            states, impact = self._bounced(self._slowed(free, dt))
            hit = np.flatnonzero(impact[:, 0] + impact[:, 1])
            kick = self.bounce_noise * impact[hit].sum(axis=1, keepdims=True)
            states[hit, 2:] += kick * rng.standard_normal((len(hit), 2))
        return states

    def _slowed(self, states: Array, dt: float) -> Array:
        """States (N, 4) after half a step's friction. Half before moving and half after gives the exact distance."""
        speed = np.sqrt(states[:, 2] ** 2 + states[:, 3] ** 2)
        slower = np.maximum(speed - self.friction * _GRAVITY * dt / 2, 0)
        slowed = states.copy()
        slowed[:, 2:] *= (slower / np.maximum(speed, 1e-12))[:, None]
        return slowed

    def _bounced(self, states: Array) -> tuple[Array, Array]:
        """States (N, 4) reflected by any wall that they have crossed, and their speeds into it, (N, 2)."""
        bounced = states.copy()
        impact = np.zeros((len(states), 2))
        for axis, (low, high) in enumerate(zip(*self.walls, strict=True)):
            position, velocity = states[:, axis], states[:, 2 + axis]
            wall = position.clip(low, high)
            overshoot = position - wall
            # Noise may put a state behind a wall while it is already on its way back. That is no bounce.
            hit = np.flatnonzero(overshoot * velocity > 0)
            bounced[hit, axis] = (wall[hit] - self.restitution * overshoot[hit]).clip(low, high)
            bounced[hit, 2 + axis] = -self.restitution * velocity[hit]
            impact[hit, axis] = np.abs(velocity[hit])

        # A wall's friction is a share of its push. It slows the motion along the wall, and never reverses it.
        rubbed_off = self.wall_friction * (1 + self.restitution) * impact[:, ::-1]
        bounced[:, 2:] -= bounced[:, 2:].clip(-rubbed_off, rubbed_off)
        return bounced, impact


def _steps(seconds: float) -> tuple[int, float]:
    count = min(max(1, math.ceil(seconds / _STEP)), _MOST_STEPS)
    return count, seconds / count
