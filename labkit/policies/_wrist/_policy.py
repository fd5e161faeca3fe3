"""The `WristPolicy` class: look, map, grasp or push, and look again, until the bin is seen to be empty."""

from __future__ import annotations

import copy
import dataclasses
import itertools
import math
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from labkit._arguments import Array, as_count, as_number
from labkit.errors import InputError
from labkit.noise import Effect, d415
from labkit.picking import Grasp, Look, Picks, Policy, Reading, Sensor
from labkit.policies._replaceable import changed_fields, refuse_unwritten
from labkit.policies._trials import pick_bins
from labkit.policies._wrist import _grip, _map, _views
from labkit.policies._wrist._choice import Chooser, Tried
from labkit.policies._wrist._map import BinMap
from labkit.policies._wrist._mount import Mount
from labkit.policies._wrist._scorer import Scorer
from labkit.policies._wrist._search import Search
from labkit.policies._wrist._survey import Survey
from labkit.policies._wrist._tray import Tray

#: Newtons of noise on each axis of a taxel, and of the wrist's force.
_PAD_NOISE = 0.03
_FORCE_NOISE = 0.3
#: With a grasp that is less likely than this, it takes another look first.
_WORTH_A_LOOK = 0.8
#: With one that is less likely than this, it thinks of pushing.
_WORTH_A_PUSH = 0.65
#: A push takes an attempt of its own, so it must raise the chance by this much.
_COST_OF_A_PUSH = 0.1
#: It gives up when nothing is likelier than the second of these, after as many failures on end as the first.
_HOPELESS = ((0, 2, 5, 9), (0.15, 0.22, 0.5, 1))
_SCORE_SEED = 19_000

Action = Grasp | Look | Literal["empty"] | None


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
        views: the least and the most pictures of the bin for each attempt. It takes more while no grasp is likely.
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
        self._work: _Work | None = None

    @property
    def sensors(self) -> Sequence[Sensor]:  # type: ignore[override]
        """The wrist camera, the pads unless `touch` is False, the wrist's force and the joint angles."""
        camera = Sensor("wrist_camera", self.noise, mount_error=self.mount_error)
        pads = [Sensor("pads", _PAD_NOISE)] if self.touch else []
        return (camera, *pads, Sensor("wrist_force", _FORCE_NOISE), Sensor("joint_angles"))

    @property
    def needs_pads(self) -> bool:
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
            self.maps = []
            self._work = None
            # With a copy, the two do not refer to each other, and so their models are freed at once.
            self._work = _Work(copy.copy(self), reading)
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

    def __repr__(self) -> str:
        return f"WristPolicy({changed_fields(self, WristPolicy())})"


class _Work:
    """One episode of a `policy`: what it has found out since its first `reading`, and what it does next."""

    def __init__(self, policy: WristPolicy, reading: Reading) -> None:
        assert reading.tray is not None
        self._policy = policy
        self._bin = reading.bin
        self._rng = np.random.default_rng(0)
        self._mount = Mount(reading.bin)
        self._tray = Tray(reading.tray)
        self._tray_look: Look | None = None
        self.chooser = Chooser(reading.bin)
        self.survey = self._new_survey()
        self.grip = _grip.Grip(policy.grip_force)
        self.search: Search | None = None

    def choose(self, reading: Reading) -> Action:
        assert reading.frame is not None and reading.q is not None
        last, outcome = reading.history[-1] if reading.history else (None, None)

        # After an attempt, things have moved. If the load left the bin, see where it lies.
        if isinstance(last, Grasp):
            self.survey = self._new_survey()
            if outcome in (None, "dropped"):
                self._tray_look = self._tray.look()
                return self._tray_look
        elif last is not None and outcome is None:
            if last is self._tray_look:
                self._tray.add(self._mount.corrected(reading.frame))
            else:
                if self._policy.correct_mount:
                    self._mount.learn_from(reading.frame)
                self.survey.add(reading.frame)
        if not self.survey.frames:
            return self.survey.next_look() if self.survey.looks else None

        self.chooser.put_arm_at(reading.q)
        action = self._decide(
            [(each, outcome) for each, outcome in reading.history if isinstance(each, Grasp)]
        )
        if self._policy.keep_maps:
            self._policy.maps.append((self.survey.map, action))
        return action

    def _decide(self, tried: Tried) -> Action:
        """What to do with the map as it is."""
        policy, survey = self._policy, self.survey
        least, most = policy.views
        may_look = bool(survey.looks) and len(survey.frames) < most
        if may_look and len(survey.frames) < least:
            return survey.next_look()

        steepest = math.radians(policy.tilt_deg)
        search = Search(
            self._bin, survey.map.points, survey.in_the_way(), policy._scorer, steepest, self._rng
        )
        self.search = search
        if not len(search.seen):
            return survey.next_look() if may_look and survey.may_hide_an_object() else "empty"

        if self.chooser.first_chance(search, tried) < _WORTH_A_LOOK and may_look:
            return survey.next_look()
        action = self.chooser.grasp(search, tried, self._tray)
        chance = 0 if action is None else action.score
        if chance < _WORTH_A_PUSH:
            push = self.chooser.push(search, tried, self._rng)
            if push is not None and push.score > chance + _COST_OF_A_PUSH:
                action = push
        failures_on_end = len(list(itertools.takewhile(lambda each: each[1] is not None, reversed(tried))))
        if action is None or action.score < np.interp(failures_on_end, *_HOPELESS):
            return None
        self.grip = _grip.Grip(policy.grip_force)
        return dataclasses.replace(
            action, squeeze=_grip.FIRST_SQUEEZE if policy.touch else _grip.BLIND_SQUEEZE
        )

    def _new_survey(self) -> Survey:
        return Survey(self._bin, self._mount, self._policy.blocked, self._policy.visible)
