"""Looking into the bin, view after view, and keeping the map of what was seen."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from labkit._arguments import Array
from labkit.camera import Frame
from labkit.errors import InputError
from labkit.heaps import Bin
from labkit.picking import Look
from labkit.policies._wrist._map import BinMap, outer_layer
from labkit.policies._wrist._mount import Mount
from labkit.policies._wrist._views import Visible, gains, looks_at

#: Litres of unseen space that are too little to hide an object.
_TOO_SMALL = 0.02


class Survey:
    """The pictures of a `bin` since anything in it last moved. `blocked` and `visible` are a `WristPolicy`'s.

    Attributes:
        looks: those that are not yet used.
        frames: as the robot reported them.
        map: of those frames, with their cameras corrected by the `mount`. There is none before the first `add`.
    """

    map: BinMap

    def __init__(
        self, bin: Bin, mount: Mount, blocked: Callable[[Array, Array], Array], visible: Visible
    ) -> None:
        self.looks = list(looks_at(bin))
        self.frames: list[Frame] = []
        self._bin = bin
        self._mount = mount
        self._blocked_rule = blocked
        self._visible = visible

    def add(self, frame: Frame) -> None:
        # The mount's correction is still improving, so the earlier pictures are fused again with it.
        self.frames.append(frame)
        self.map = BinMap(self._bin, [self._mount.corrected(each) for each in self.frames])
        blocked = np.asarray(self._blocked_rule(self.map.free.copy(), self.map.occupied.copy()))
        if blocked.shape != self.map.free.shape:
            raise InputError(
                f"blocked must return an array of shape {self.map.free.shape}, not {blocked.shape}."
            )
        self._blocked = blocked.astype(bool) & self.map._is_mapped
        self._unknown = self._blocked & ~self.map.occupied

    def next_look(self) -> Look:
        """The view from above at first, and then the one that would show the most of what is in doubt."""
        if not self.frames:
            return self.looks.pop(0)
        frontier = self.map.centres(outer_layer(self._blocked) & self._unknown)
        return self.looks.pop(int(gains(self.map, frontier, self.looks, self._visible).argmax()))

    def in_the_way(self) -> Array:
        """(N, 3) metres: the outside of all the space that the hand must keep out of."""
        return self.map.centres(outer_layer(self._blocked))

    def may_hide_an_object(self) -> bool:
        return bool(1000 * self.map.voxel**3 * self._unknown.sum() > _TOO_SMALL)
