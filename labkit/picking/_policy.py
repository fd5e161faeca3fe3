"""What a policy is: it declares sensors, is given their `Reading`, and returns a `Grasp`, a `Look` or None."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Literal

from labkit import geometry
from labkit._arguments import Array, as_array
from labkit.camera import Frame
from labkit.heaps import Bin
from labkit.picking._cell import Cell
from labkit.picking._grasp import Grasp
from labkit.picking._sensors import Sensor, checked_sensors
from labkit.touch import Touch


@dataclass(frozen=True)
class Look:
    """A place for the wrist camera to look from. The robot goes there, and the policy is asked again.

    Attributes:
        eye: (3,) metres in the bin's frame: where the camera goes. A D415 has no depth nearer than about 0.44 m.
        target: (3,) metres: the point that is to be in the middle of the picture.
        up: (3,): the direction that is to be up in the picture. With None, the robot takes whichever of ±y and ±x
            it can reach with the least turning, and prefers ±y, which lays the picture along the bin.
    """

    eye: Sequence[float]
    target: Sequence[float] = (0.0, 0.0, 0.0)
    _: KW_ONLY
    up: Sequence[float] | None = None

    def __post_init__(self) -> None:
        for name in ("eye", "target") if self.up is None else ("eye", "target", "up"):
            vector = as_array(getattr(self, name), name, (3,))
            object.__setattr__(self, name, tuple(vector.tolist()))
        geometry.look_at(self.eye, self.target, self.up or (0, 0, 1))  # refuses what gives no direction


@dataclass(frozen=True, eq=False)
class Reading:
    """All that a policy is told. A field is None unless the policy declares the `Sensor` that fills it.

    Attributes:
        frame: the first camera's depth `Frame`, with no ids and no colour. Its pose is the one that the robot
            believes, so `frame.points()` is in the bin's frame.
        q: (6,) radians, from "joint_angles". It is empty for the floating gripper, which has no arm.
        bin: the `Bin`, whose size and place every policy knows.
        tray: (2, 3) metres: the lowest and the highest corner of the tray's floor, which every policy knows too.
        other_frames: a `Frame` for each further camera, in the order declared.
        X_WT: (4, 4), from "joint_angles": the tool's pose, as worked out from `q`.
        gap: metres between the fingers, from "joint_angles".
        force: (3,) newtons on the hand, in the bin's frame, from "wrist_force".
        pads: the left and the right `Touch`, from "pads".
        truth: from "true_state", a copy of the `Cell` as it is now. Nothing done to it reaches the real one.
        history: an (action, outcome) pair for each `Grasp` and `Look` so far, the oldest first. The outcome is
            one of `CAUSES`, or None if the robot noticed nothing wrong. The verifier's verdicts are not in it.
    """

    frame: Frame | None
    q: Array | None
    bin: Bin
    _: KW_ONLY
    tray: Array | None = field(default=None, repr=False)
    other_frames: tuple[Frame, ...] = field(default=(), repr=False)
    X_WT: Array | None = field(default=None, repr=False)
    gap: float | None = field(default=None, repr=False)
    force: Array | None = field(default=None, repr=False)
    pads: tuple[Touch, Touch] | None = field(default=None, repr=False)
    truth: Cell | None = field(default=None, repr=False)
    history: tuple[tuple[Grasp | Look, str | None], ...] = field(default=(), repr=False)


class Policy(ABC):
    """What chooses a grasp or a view. For one of your own, subclass this, set `sensors` and write `choose`.

    A policy may remember things in its own attributes: `pick_bins` gives each bin a deep copy of it.

    Attributes:
        sensors: a list of `Sensor`s. The policy is given their readings and nothing else, and results name them.
        says_when_empty: if True, the episode goes on until `choose` returns "empty". Otherwise the runner, which
            knows the truth, ends it once the bin is empty.
    """

    sensors: Sequence[Sensor] = ()
    says_when_empty = False

    @abstractmethod
    def choose(self, reading: Reading) -> Grasp | Look | Literal["empty"] | None:
        """Decide what the robot does next.

        Args:
            reading: what the sensors report now, with the robot at rest.

        Returns:
            A `Grasp` to try, a `Look` to be asked again from, "empty" to say that the work is done, or None to
            give up.
        """

    def secure(self, reading: Reading) -> bool:
        """Say whether the grasp holds. It is asked once the fingers have closed, and every 10 ms of the lift.

        Args:
            reading: the pads, the wrist's force and the joint angles, if declared. It has no pictures and no `truth`.

        Returns:
            False to have the load put back. During the lift, it must say so three times on end.
        """
        return True

    def squeeze(self, reading: Reading) -> float | None:
        """Say how hard to grip. For a grasp with a `squeeze`, it is asked every 10 ms of the lift and the carry.

        Args:
            reading: as for `secure`.

        Returns:
            Newtons for each finger, which are kept between 3 and the cell's `force`; or None for no change.
        """
        return None

    def describe(self) -> str:
        """What results call this policy. By default, its class's name."""
        return type(self).__name__

    @property
    def _needs_pads(self) -> bool:
        """Whether `pick_bins` builds the fingers with touch grids. By default, only if "pads" is declared."""
        return any(sensor.kind == "pads" for sensor in checked_sensors(self.sensors))
