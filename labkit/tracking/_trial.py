"""A simulated recording, with the truth to score a tracker against."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass

import numpy as np

from labkit._arguments import Array
from labkit.camera import Frame
from labkit.tracking._measurement import Measurement

FRAME_PERIOD = 1 / 30
#: A picture's delay is drawn evenly from this share below the mean to this share above it.
_DELAY_SPREAD = 0.3


@dataclass(frozen=True, eq=False, kw_only=True)
class Trial:
    """What `record_puck` and `record_rod` return. A tracker is given only `camera` and `touch`.

    Attributes:
        times: (T,) seconds: when the pictures were taken, 30 a second.
        frames: the T noisy depth pictures. They have no ids.
        camera: the T measurements that were made from them.
        touch: the touch pads' measurements, if there are pads.
        truth: (T, 2) metres: where the object was at `times`.
        hidden: (T,) bool: whether no pixel showed the object.
    """

    times: Array
    frames: tuple[Frame, ...]
    camera: tuple[Measurement, ...]
    touch: tuple[Measurement, ...] = ()
    truth: Array
    hidden: Array

    def __repr__(self) -> str:
        return f"Trial({len(self.times)} pictures, in {self.hidden.sum()} of which the object is hidden)"


def depth_alone(frame: Frame) -> Frame:
    """The frame as a real camera would give it, with no ids and no scene behind it."""
    return dataclasses.replace(Frame.from_arrays(frame.camera, frame.depth), time=frame.time)


def delays(latency: float, count: int, rng: np.random.Generator) -> Array:
    """(count,) seconds. They vary by more than a frame's period at the default, so pictures overtake each other."""
    return latency * rng.uniform(1 - _DELAY_SPREAD, 1 + _DELAY_SPREAD, count)
