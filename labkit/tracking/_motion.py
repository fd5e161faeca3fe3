"""Motion models: how a state changes between measurements, and how sure that is."""

from __future__ import annotations

import reprlib
from abc import ABC, abstractmethod
from dataclasses import KW_ONLY, dataclass

import numpy as np

from labkit._arguments import Array, as_count, as_number, keep_number
from labkit.errors import InputError
from labkit.tracking._gaussian import square_root


class Motion(ABC):
    """How an object moves. For a model of your own, subclass this, set `dimensions` and write `linearize`.

    A state begins with the position. By default the velocity follows, as in (x, y, vx, vy).

    Attributes:
        dimensions: how many coordinates a position has.
    """

    dimensions: int

    @property
    def state_size(self) -> int:
        """n, how many numbers a state has. Override it if that is not twice `dimensions`."""
        return 2 * self.dimensions

    @abstractmethod
    def linearize(self, state: Array, seconds: float) -> tuple[Array, Array, Array]:
        """Move one state, for a Kalman filter.

        Args:
            state: (n,), in metres and m/s.
            seconds: how long it moves for.

        Returns:
            The moved state (n,); F (n, n), its derivative by the old state; and Q (n, n), the covariance of
            what the model leaves out.
        """

    def sample(self, states: Array, seconds: float, rng: np.random.Generator) -> Array:
        """Move many states, each with random noise of its own, for a particle filter.

        This calls `linearize` for each state in turn. Override it with array code to make it fast.

        Args:
            states: (N, n), in metres and m/s.
            seconds: how long they move for.
            rng: the source of the noise.

        Returns:
            (N, n) new states.
        """
        moved = []
        for state in states:
            mean, _, Q = self.linearize(state, seconds)
            moved.append(mean + square_root(Q) @ rng.standard_normal(len(mean)))
        return np.array(moved)


@dataclass(frozen=True)
class _WhiteNoise(Motion):
    """The settings of a model that has the same noise along each axis."""

    process_noise: float
    _: KW_ONLY
    dimensions: int = 2

    def __post_init__(self) -> None:
        keep_number(self, "process_noise", below=1e9, or_zero=True)
        as_count(self.dimensions, "dimensions", most=12)


@dataclass(frozen=True)
class ConstantVelocity(_WhiteNoise):
    """The object keeps its velocity, but for an acceleration that is white noise.

    Attributes:
        process_noise: m/s: the standard deviation of the change in each velocity over one second. Its square
            is the noise's spectral density, q.
        dimensions: how many coordinates a position has, from 1 to 12.
    """

    def linearize(self, state: Array, seconds: float) -> tuple[Array, Array, Array]:
        F, Q = self._matrices(seconds)
        return F @ state, F, Q

    def sample(self, states: Array, seconds: float, rng: np.random.Generator) -> Array:
        F, Q = self._matrices(seconds)
        return states @ F.T + rng.standard_normal(states.shape) @ square_root(Q)

    def _matrices(self, dt: float) -> tuple[Array, Array]:
        q = self.process_noise**2
        F_one_axis = np.array([[1, dt], [0, 1]])
        Q_one_axis = q * np.array([[dt**3 / 3, dt**2 / 2], [dt**2 / 2, dt]])
        each_axis = np.eye(self.dimensions)
        return np.kron(F_one_axis, each_axis), np.kron(Q_one_axis, each_axis)


@dataclass(frozen=True)
class RandomWalk(_WhiteNoise):
    """The object stays where it is, but for small random steps. Its state is its position alone.

    Attributes:
        process_noise: metres: the standard deviation of the change in each coordinate over one second.
        dimensions: how many coordinates a position has, from 1 to 12.
    """

    @property
    def state_size(self) -> int:
        return self.dimensions

    def linearize(self, state: Array, seconds: float) -> tuple[Array, Array, Array]:
        F = np.eye(self.dimensions)
        return state, F, self.process_noise**2 * seconds * F

    def sample(self, states: Array, seconds: float, rng: np.random.Generator) -> Array:
        return states + self.process_noise * np.sqrt(seconds) * rng.standard_normal(states.shape)


def as_motion(value: object) -> Motion:
    """An argument that must be a motion model."""
    if not isinstance(value, Motion):
        raise InputError(
            f"motion must be a Motion, such as ConstantVelocity(0.1), not {reprlib.repr(value)}."
        )
    dimensions = as_count(getattr(value, "dimensions", None), "The motion model's dimensions")
    as_count(value.state_size, "The motion model's state_size", least=dimensions)
    return value


def as_step(motion: object, seconds: object, state_size: int) -> float:
    """The seconds of a prediction, once they and the model are known to suit a state of this size."""
    wanted = as_motion(motion).state_size
    if state_size != wanted:
        raise InputError(
            f"This motion model moves states of {wanted} numbers, but the filter's have {state_size}."
        )
    step = as_number(seconds, "seconds", below=1e12)
    if step < 0:
        raise InputError(
            f"A filter cannot predict {step:g} s backward. A Tracker takes measurements in any order."
        )
    return step
