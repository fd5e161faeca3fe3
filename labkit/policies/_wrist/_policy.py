"""The `WristPolicy` class: its settings and its sensors. What it does in an episode is in `_work`."""

from __future__ import annotations

import copy
import dataclasses
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from labkit._arguments import Array, as_count, as_number
from labkit.errors import InputError
from labkit.noise import Effect, d415
from labkit.picking import Picks, Policy, Reading, Sensor
from labkit.policies._replaceable import changed_fields, refuse_unwritten
from labkit.policies._trials import pick_bins
from labkit.policies._wrist import _grip, _map, _views
from labkit.policies._wrist._map import BinMap
from labkit.policies._wrist._scorer import Scorer
from labkit.policies._wrist._work import Action, Work

#: Newtons of noise on each axis of a taxel, and of the wrist's force.
_PAD_NOISE = 0.03
_FORCE_NOISE = 0.3
_SCORE_SEED = 19_000


@dataclass(kw_only=True, eq=False, repr=False)
class WristPolicy(Policy):
    """A policy that empties a deep bin with the UR5, its wrist camera and two touch pads. It knows no object.

    Pass it as `policy` to `pick_bins`, or to `run_episode` with a `Cell(heap, pads=True)`. Its three stages are
    functions of plain numbers, and can be replaced. Lengths are metres, in the bin's frame.

    Attributes:
        blocked: `blocked(free, occupied)` takes two (nx, ny, nz) bool grids of a `BinMap`, and returns a third:
            where the hand must not go.
        visible: `visible(eye, points, solid, corner, voxel)` returns (N,) bool: which points (N, 3) a camera at `eye`
            (3,) can see past the voxels `solid` (nx, ny, nz), whose grid begins at `corner` (3,).
        grip_force: `grip_force(left, right)` takes the forces (3,) on the two pads, and returns the newtons to
            squeeze with.
        views: the least and the most pictures of the bin for each attempt. It takes more than the least if no grasp
            is likely, and more than the most only to be sure that the bin is empty.
        tilt_deg: the most that the hand may lean, up to 60.
        touch: False ignores the pads, and always squeezes with 14 N.
        noise: the depth camera's faults, or None for perfect depth.
        mount_error: (metres, degrees) by which the camera's mount is off, in directions that the policy is not told.
        correct_mount: whether it works that error out from its pictures of the bin.
        scorer: a file from `labkit bin train`. By default, the one that comes with labkit.
        keep_maps: whether to fill `maps`, which takes a few MB for each picture.
        maps: a (map, action) pair for each picture of the bin in the latest episode: the `BinMap` that it led to,
            and what `choose` returned then.
    """

    blocked: Callable[[Array, Array], Array] = _map.blocked
    visible: _views.Visible = _views.visible
    grip_force: Callable[[Array, Array], float] = _grip.grip_force
    views: tuple[int, int] = (2, 3)
    tilt_deg: float = 45.0
    touch: bool = True
    noise: Effect | None = field(default_factory=d415)
    mount_error: tuple[float, float] = (0.002, 0.5)
    correct_mount: bool = True
    scorer: str | os.PathLike[str] | None = None
    keep_maps: bool = False
    maps: list[tuple[BinMap, Action]] = field(default_factory=list, init=False)

    says_when_empty = True

    def __post_init__(self) -> None:
        for stage in ("blocked", "visible", "grip_force"):
            if not callable(getattr(self, stage)):
                raise InputError(f"{stage} must be a function, not {type(getattr(self, stage)).__name__}.")
        if not (isinstance(self.views, Sequence) and len(self.views) == 2):
            raise InputError(f"views is the least and the most pictures, such as (2, 3); not {self.views!r}.")
        least = as_count(self.views[0], "The least of views", most=8)
        self.views = least, as_count(self.views[1], "The most of views", least=least, most=8)
        self.tilt_deg = as_number(self.tilt_deg, "tilt_deg")
        if not 0 <= self.tilt_deg <= 60:
            raise InputError(f"tilt_deg goes from 0 to 60, not to {self.tilt_deg:g}.")
        self.mount_error = self.sensors[0].mount_error
        self._scorer = Scorer.load(self.scorer)
        self._work: Work | None = None

    @property
    def sensors(self) -> Sequence[Sensor]:  # type: ignore[override]
        """The wrist camera, the pads unless `touch` is False, the wrist's force and the joint angles."""
        camera = Sensor("wrist_camera", self.noise, mount_error=self.mount_error)
        pads = [Sensor("pads", _PAD_NOISE)] if self.touch else []
        return (camera, *pads, Sensor("wrist_force", _FORCE_NOISE), Sensor("joint_angles"))

    @property
    def _needs_pads(self) -> bool:
        """Always, so that `touch=False` changes what the fingers feel and not what they are made of."""
        return True

    def choose(self, reading: Reading) -> Action:
        """The next look, grasp or push; "empty" once it sees nothing left; or None if it gives up.

        Args:
            reading: its sensors' reading. One with no `history` begins a new episode.
        """
        if reading.q is None or len(reading.q) != 6:
            raise InputError('A WristPolicy works a Cell with the "ur5".')
        if self._work is None or not reading.history:
            self._refuse_unwritten()
            # With a copy, the two do not refer to each other, and so their models are freed at once.
            self._work = Work(copy.copy(self), reading)
            self.maps = self._work.maps
        return self._work.choose(reading)

    def secure(self, reading: Reading) -> bool:
        """False once the pads feel nothing and the fingers go on closing. Without touch, it is always True.

        Args:
            reading: the pads and the fingers' gap.
        """
        return reading.pads is None or self._work is None or self._work.grip.holds(reading)

    def squeeze(self, reading: Reading) -> float | None:
        """What `grip_force` asks for, though less while the load is still in the heap; or None without touch.

        Args:
            reading: the pads, the wrist's force and the hand's pose.
        """
        return None if reading.pads is None or self._work is None else self._work.grip.squeeze(reading)

    def score(self, bins: int = 4, *, jobs: int | None = None) -> Picks:
        """Pick from deep bins of ten built-in objects, with fixed seeds.

        Args:
            bins: how many. Each takes about half a minute on one core.
            jobs: processes. By default every core, or one on a JupyterHub.
        """
        self._refuse_unwritten()
        afresh = dataclasses.replace(self, keep_maps=False)
        return pick_bins(bin="deep", bins=bins, seed=_SCORE_SEED, policy=afresh, jobs=jobs)

    def describe(self) -> str:
        """What results call it, such as "WristPolicy(touch=False)"."""
        return repr(self)

    def _refuse_unwritten(self) -> None:
        refuse_unwritten(self, ["blocked", "visible", *(["grip_force"] if self.touch else [])])

    def __getstate__(self) -> dict[str, object]:
        """A copy has the settings, and nothing of any episode."""
        return vars(self) | {"_work": None, "maps": []}

    def __repr__(self) -> str:
        shown = copy.copy(self)
        if self.scorer is not None:
            shown.scorer = Path(self.scorer).name  # results are shared, and need no folder of this computer
        return f"WristPolicy({changed_fields(shown, WristPolicy())})"
