"""A grasp, and the route that the hand takes to deliver it."""

from __future__ import annotations

import math
from dataclasses import KW_ONLY, dataclass
from typing import NamedTuple

import numpy as np

from labkit import geometry
from labkit._arguments import Array, as_array, as_number, as_rigid
from labkit.errors import InputError
from labkit.picking._models import BASE
from labkit.picking._squeeze import checked_squeeze

#: Metres between the heap's top and the tool before it goes in.
_HOVER = 0.06
#: Metres between the heap's top and the bottom of a load that is carried.
_CARRY = 0.03
#: Metres by which the hand backs away along its fingers.
_BACK_OFF = 0.06
#: Metres above the tray at which the lowest possible load is, when the hand slows down.
_ABOVE_TRAY = 0.01
_STEEPEST_DEG = 70


@dataclass(frozen=True, eq=False)
class Grasp:
    """Where to close the fingers.

    Attributes:
        X_WG: (4, 4), the tool's pose. It goes in along its +z, within 70° of straight down, and the fingers close
            along its x.
        opening: metres between the fingers on the way in, up to 0.11.
        top: metres: the height above which nothing is in the way.
        hang: metres: the most that the load can hang below the tool.
        target: the name of the object meant, if that is known. Otherwise it is whichever the fingers close on.
        score: how good it looked. Higher is better.
        drag: (2,) metres. If given, the hand does not close: it presses at `X_WG`, and drags this far in x and y.
        squeeze: newtons with which the fingers close, from 3 to 40. The cell's `force` is the default, and the most.
        place: (3,) metres: the point on the tray to put the load down on. By default, the cell's `next_spot`.
    """

    X_WG: Array
    opening: float = 0.11
    _: KW_ONLY
    top: float = 0.2
    hang: float = 0.12
    target: str | None = None
    score: float = 0.0
    drag: Array | None = None
    squeeze: float | None = None
    place: Array | None = None

    def __post_init__(self) -> None:
        object.__setattr__(self, "X_WG", as_rigid(self.X_WG, "X_WG").copy())
        for name, below in (("opening", 0.110001), ("top", 1), ("hang", 1)):
            metres = as_number(getattr(self, name), f"{name}, in metres,", above=0, below=below)
            object.__setattr__(self, name, metres)
        if self.drag is not None:
            object.__setattr__(self, "drag", as_array(self.drag, "drag", (2,)))
        if self.squeeze is not None:
            object.__setattr__(self, "squeeze", checked_squeeze(self.squeeze, "squeeze"))
        if self.place is not None:
            object.__setattr__(self, "place", as_array(self.place, "place", (3,)))
        if self.tilt_deg > _STEEPEST_DEG:
            raise InputError(
                f"A grasp's +z must point down, within {_STEEPEST_DEG}°, and this is {self.tilt_deg:.0f}° off. "
                "lk.robot.pointing_down(position, yaw) makes such a pose."
            )

    @property
    def tilt_deg(self) -> float:
        """The angle between the approach and straight down."""
        return math.degrees(math.acos(np.clip(-self.X_WG[2, 2], -1, 1)))

    def __repr__(self) -> str:
        what = f"{self.target!r}, " if self.target else ""
        return f"Grasp({what}open {1e3 * self.opening:.0f} mm, tilt {self.tilt_deg:.0f}°, score {self.score:.2f})"


class Route(NamedTuple):
    """The tool's poses, in the order in which it visits them."""

    hover: Array
    grasp: Array
    lifted: Array
    over_tray: Array
    #: As low as the load can go with no chance of touching the tray.
    lowered: Array
    #: As low as the hand may go while it feels for the tray.
    lowest: Array


def route(grasp: Grasp, spot: Array) -> Route:
    """The way from above the bin to the grasp's `place`, or, if it has none, to `spot` (3,) on the tray."""
    if grasp.place is not None:
        spot = grasp.place
    X_WG = grasp.X_WG
    x, y, z = X_WG[:3, 3]
    # The hand comes in along its own z, from above the heap. It leaves straight up, until the load is clear.
    to_above_heap = (grasp.top + _HOVER - z) / -X_WG[2, 2]
    hover = backed_off(X_WG, max(_BACK_OFF, to_above_heap))
    carry_height = max(z + _BACK_OFF, grasp.top + max(_HOVER, grasp.hang + _CARRY))
    lifted = geometry.pose(X_WG[:3, :3], (x, y, carry_height))

    # The hand turns with the arm's base, so that an arm needs little but its first joint to carry the load.
    spot_x, spot_y, spot_z = spot
    heading_of_grasp = np.arctan2(y - BASE[1], x - BASE[0])
    heading_of_spot = np.arctan2(spot_y - BASE[1], spot_x - BASE[0])
    R_WT = geometry.rotation_z(heading_of_spot - heading_of_grasp) @ X_WG[:3, :3]
    over_tray = geometry.pose(R_WT, (spot_x, spot_y, carry_height))
    lowered = geometry.pose(R_WT, (spot_x, spot_y, spot_z + grasp.hang + _ABOVE_TRAY))
    lowest = geometry.pose(R_WT, spot)
    return Route(hover, X_WG, lifted, over_tray, lowered, lowest)


def backed_off(X_WG: Array, distance: float = _BACK_OFF) -> Array:
    """The pose that is `distance` metres back along the way in. A negative distance goes further in."""
    return X_WG @ geometry.pose(None, (0, 0, -distance))
