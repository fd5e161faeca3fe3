"""The pipeline's six stages, and the reference for each short one. Every stage is a function of plain numbers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from labkit._arguments import Array, as_array
from labkit.errors import InputError
from labkit.heaps import SHALLOW_BIN, Bin
from labkit.noise import Effect, d415
from labkit.picking import Sensor, checked_camera_position
from labkit.policies._jaws import HALF_WIDTH, PALM, THICKNESS, TIP
from labkit.policies._places import camera_places
from labkit.policies._replaceable import refuse_unwritten
from labkit.policies._sides import surfaces
from labkit.touch import Touch, is_slipping

STAGES = ("place", "on_objects", "surfaces", "antipodal", "is_clear", "is_secure")
#: Metres: about four times the D415's noise from above the bin.
MARGIN = 0.004
#: Between the pads and everything else.
FRICTION = 1.0


def place(eyes: Array, coverage: Array) -> Array:
    """Of the places whose coverage is within 0.02 of the best, the one nearest the bin: (3,).

    Args:
        eyes: (C, 3) metres: where the camera may go.
        coverage: (C,): the share of the bin that each sees.
    """
    good = eyes[coverage >= coverage.max() - 0.02]
    distances = np.linalg.norm(good, axis=1)
    return good[distances.argmin()]


def on_objects(points: Array, size: Array) -> Array:
    """(N,) bool: the points that are not the bin or the table.

    Args:
        points: (N, 3) metres, in the bin's frame.
        size: (3,) metres: the bin's inside length, width and height.
    """
    between_walls = (np.abs(points[:, :2]) < size[:2] / 2 - MARGIN).all(axis=1)
    above_floor = points[:, 2] > MARGIN
    above_rim = points[:, 2] > size[2] + MARGIN
    return (between_walls & above_floor) | above_rim


def antipodal(p: Array, n_p: Array, q: Array, n_q: Array) -> Array:
    """(M,): for each pair of contacts, the cosine of the larger angle between the squeeze and a normal.

    Args:
        p: (M, 3) metres: one contact of each pair.
        n_p: (M, 3): the outward unit normal there.
        q: (M, 3) metres: the other contact.
        n_q: (M, 3): the outward unit normal there.
    """
    line = (q - p) / np.linalg.norm(q - p, axis=1, keepdims=True)
    cosine_at_p = -np.einsum("ij,ij->i", line, n_p)
    cosine_at_q = np.einsum("ij,ij->i", line, n_q)
    return np.minimum(cosine_at_p, cosine_at_q)


def is_clear(X_WG: Array, opening: float, points: Array) -> bool:
    """Whether the open hand can come in along its +z without meeting any point.

    Args:
        X_WG: (4, 4): the pose at which it stops.
        opening: metres between the fingers.
        points: (N, 3) metres: obstacles, in the world.
    """
    points_G = (points - X_WG[:3, 3]) @ X_WG[:3, :3]
    x = np.abs(points_G[:, 0])  # the hand is symmetric
    y = np.abs(points_G[:, 1])
    z = points_G[:, 2]
    in_a_finger = (x > opening / 2) & (x < opening / 2 + THICKNESS) & (y < HALF_WIDTH) & (z < TIP)
    in_the_palm = (x < PALM[0]) & (y < PALM[1]) & (z < PALM[2])
    return not (in_a_finger | in_the_palm).any()


def is_secure(left: Touch, right: Touch) -> bool:
    """Whether both pads press with over 2 N, and they are not both slipping.

    Args:
        left: the left pad's reading.
        right: the right pad's.
    """
    weaker_press = min(left["normal"].sum(), right["normal"].sum())
    if not weaker_press > 2:
        return False
    return not (is_slipping(left, FRICTION) and is_slipping(right, FRICTION))


@dataclass(frozen=True, kw_only=True, repr=False)
class Stages:
    """A function for each stage, and the camera's noise. `Pipeline` describes them, and makes a policy of them."""

    place: Callable[[Array, Array], Array] | Sequence[float] = place
    on_objects: Callable[[Array, Array], Array] = on_objects
    surfaces: Callable[[Array, Array], tuple[Array, Array]] = surfaces
    antipodal: Callable[[Array, Array, Array, Array], Array] = antipodal
    is_clear: Callable[[Array, float, Array], bool] = is_clear
    is_secure: Callable[[Touch, Touch], bool] = is_secure
    noise: Effect | None = field(default_factory=d415)

    def __post_init__(self) -> None:
        if not callable(self.place):
            position = as_array(self.place, "place, a position,", (3,))
            object.__setattr__(self, "place", tuple(position.tolist()))
        for name in STAGES[1:]:
            if not callable(getattr(self, name)):
                raise InputError(f"The stage {name} must be a function, with no brackets after its name.")
        if not isinstance(self.noise, Effect | None):
            raise InputError("noise must be an effect from labkit.noise, such as d415(), or None.")

    def eye(self, bin: Bin = SHALLOW_BIN) -> Array:
        """Where the stage `place` puts the camera.

        Args:
            bin: the bin to look into.

        Returns:
            (3,) metres, in the bin's frame.
        """
        self._refuse_unwritten("place")
        chosen = self.place(*camera_places(bin)) if callable(self.place) else self.place
        return checked_camera_position(chosen, "What place returns")

    def _refuse_unwritten(self, *stages: str) -> None:
        refuse_unwritten(self, stages)

    def _camera(self) -> Sensor:
        return Sensor("fixed_camera", self.noise, position=self.eye)
