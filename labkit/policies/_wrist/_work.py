"""The wrist policy's loop: look, map, grasp or push, and look again, until the bin is seen to be empty."""

from __future__ import annotations

import dataclasses
import itertools
import math
from typing import TYPE_CHECKING, Literal

import numpy as np

from labkit.camera import Frame
from labkit.picking import Grasp, Look, Reading
from labkit.policies._wrist._choice import Chooser, Tried
from labkit.policies._wrist._grip import BLIND_SQUEEZE, FIRST_SQUEEZE, Grip
from labkit.policies._wrist._map import BinMap
from labkit.policies._wrist._mount import Mount
from labkit.policies._wrist._search import Search
from labkit.policies._wrist._survey import Survey
from labkit.policies._wrist._tray import Tray

if TYPE_CHECKING:
    from labkit.policies._wrist._policy import WristPolicy

Action = Grasp | Look | Literal["empty"] | None

#: Metres from the camera, within which all that it sees is the hand.
_OWN_HAND = 0.2
#: With a grasp that is less likely than this, it takes another look first.
_WORTH_A_LOOK = 0.8
#: With one that is less likely than this, it thinks of pushing.
_WORTH_A_PUSH = 0.65
#: A push takes an attempt of its own, so it must raise the chance by this much.
_COST_OF_A_PUSH = 0.1
#: It gives up when nothing is likelier than the second of these, after as many failures on end as the first.
_HOPELESS = ((0, 2, 5, 9), (0.15, 0.22, 0.5, 1))


class Work:
    """One episode of a `policy`: what it has found out since its first `reading`, and what it does next."""

    def __init__(self, policy: WristPolicy, reading: Reading) -> None:
        assert reading.tray is not None
        self._policy = policy
        self._bin = reading.bin
        self._rng = np.random.default_rng(0)
        self._mount = Mount(reading.bin)
        self._tray = Tray(reading.tray)
        self._tray_look: Look | None = None
        self._survey = self._new_survey()
        self.chooser = Chooser(reading.bin)
        self.grip = Grip(policy.grip_force)
        self.search: Search | None = None
        self.maps: list[tuple[BinMap, Action]] = []

    def choose(self, reading: Reading) -> Action:
        assert reading.frame is not None and reading.q is not None
        last, outcome = reading.history[-1] if reading.history else (None, None)

        # After an attempt, things have moved. If the load left the bin, see where it lies.
        if isinstance(last, Grasp):
            self._survey = self._new_survey()
            if outcome in (None, "dropped"):
                self._tray_look = self._tray.look()
                return self._tray_look
        if isinstance(last, Look) and outcome is None:
            self._take_in(last, reading.frame)
        if not self._survey.frames:
            return self._survey.next_look() if self._survey.looks else None

        self.chooser.put_arm_at(reading.q)
        tried = [(each, outcome) for each, outcome in reading.history if isinstance(each, Grasp)]
        action = self._decide(tried)
        if self._policy.keep_maps:
            self.maps.append((self._survey.map, action))
        return action

    def _take_in(self, look: Look, frame: Frame) -> None:
        # The fingers are too near for a D415 to measure, but a better camera would put them in the map.
        frame = Frame.from_arrays(frame.camera, np.where(frame.depth > _OWN_HAND, frame.depth, np.nan))
        if look is self._tray_look:
            self._tray.add(self._mount.corrected(frame))
            return
        if self._policy.correct_mount:
            self._mount.learn_from(frame)
        self._survey.add(frame)

    def _decide(self, tried: Tried) -> Action:
        """What to do with the map as it is."""
        policy, survey = self._policy, self._survey
        least, most = policy.views
        may_look = bool(survey.looks) and len(survey.frames) < most
        if may_look and len(survey.frames) < least:
            return survey.next_look()

        steepest = math.radians(policy.tilt_deg)
        in_the_way = survey.in_the_way()
        search = Search(self._bin, survey.map.points, in_the_way, policy._scorer, steepest, self._rng)
        self.search = search
        if not len(search.seen):
            return survey.next_look() if survey.looks and survey.may_hide_an_object() else "empty"
        if self.chooser.first_chance(search, tried) < _WORTH_A_LOOK and may_look:
            return survey.next_look()

        attempt = self._grasp_or_push(search, tried)
        if attempt is None:
            return None
        self.grip = Grip(policy.grip_force)
        return dataclasses.replace(attempt, squeeze=FIRST_SQUEEZE if policy.touch else BLIND_SQUEEZE)

    def _grasp_or_push(self, search: Search, tried: Tried) -> Grasp | None:
        """Whichever promises more; or None if neither is worth an attempt."""
        best = self.chooser.grasp(search, tried, self._tray)
        chance = 0 if best is None else best.score
        if chance < _WORTH_A_PUSH:
            push = self.chooser.push(search, tried, self._rng)
            if push is not None and push.score > chance + _COST_OF_A_PUSH:
                best, chance = push, push.score
        latest_first = (outcome for _, outcome in reversed(tried))
        failures_on_end = len(list(itertools.takewhile(bool, latest_first)))
        return None if chance < np.interp(failures_on_end, *_HOPELESS) else best

    def _new_survey(self) -> Survey:
        return Survey(self._bin, self._mount, self._policy.blocked, self._policy.visible)
