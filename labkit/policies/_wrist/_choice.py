"""Choosing from a search: the likeliest grasp or push that the arm can carry out, and that has not failed before."""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Sequence

import numpy as np

from labkit import geometry
from labkit._arguments import Array
from labkit.heaps import Bin
from labkit.picking import Grasp, empty_cell
from labkit.policies import _jaws
from labkit.policies._reach import Reach, alike
from labkit.policies._wrist._pushes import Push, pushes, search_after
from labkit.policies._wrist._search import Candidates, Search
from labkit.policies._wrist._tray import Tray

#: Each grasp or push so far, with what the robot noticed.
Tried = Sequence[tuple[Grasp, str | None]]

#: The hand's rotations with which a search begins.
_FIRST_ROUND = 60
#: It is then widened by each of these numbers of rotations, unless it has found the chance that stands beside it.
_FURTHER_ROUNDS = ((40, 0.96), (50, 0.88))
#: Routes that are checked for the whole arm. That check is slow.
_MOST_CHECKED = 16
#: Pushes whose results are foreseen, and the rotations with which each result is searched.
_MOST_FORESEEN = 8
_FORESIGHT = 18
#: What is left of a grasp's chance for each failure that was like it, near it or as wide as it, or that was stopped
#: where one of its fingers goes.
_AFTER_THE_SAME = 0.4
_AFTER_ONE_NEAR = 0.8
_AFTER_ONE_AS_WIDE = 0.8
_AFTER_A_BUMP = 0.5
#: And for each about there since the last delivery, so that it turns to other objects.
_AFTER_A_RECENT_ONE = 0.88
#: And if it may take two objects. Should both reach the tray, neither counts, which is worse than a slip.
_IF_TWO = 0.75
#: Metres within which a failure was probably of the same object, and a finger would meet the same thing.
_NEAR = 0.04
_SAME_SPOT = 0.02
#: Metres within which two openings are the same.
_SAME_WIDTH = 0.009


class Chooser:
    """It checks routes against a model of the robot beside the empty `bin`, and has no model of any object."""

    def __init__(self, bin: Bin) -> None:
        self._own_model = empty_cell(bin)
        self.reach = Reach(self._own_model)

    def put_arm_at(self, q: Array) -> None:
        """Say from which joint angles (6,) the next route begins."""
        self._own_model.scene.data.qpos[: len(q)] = q

    def first_chance(self, search: Search, tried: Tried) -> float:
        """Begin a search, and return the chance of its best grasp so far."""
        return float(_after_failures(search.widen(_FIRST_ROUND), tried).max(initial=0))

    def grasp(self, search: Search, tried: Tried, tray: Tray) -> Grasp | None:
        """Finish a search, and return its best grasp, with its chance as its score; or None."""
        found = search.found
        assert found is not None
        chance = _after_failures(found, tried)
        for rotations, good_enough in _FURTHER_ROUNDS:
            if chance.max(initial=0) < good_enough:
                found = search.widen(rotations)
                chance = _after_failures(found, tried)

        for _ in range(_MOST_CHECKED):
            if not chance.any():
                break
            best = int(chance.argmax())
            place = tray.free_place(search.reach_of_load(best))
            ways = [
                dataclasses.replace(each, score=float(chance[best]), place=place)
                for each in search.grasps(best)
            ]
            allowed = self.reach.first_allowed(ways)
            if allowed is not None:
                return allowed
            chance[alike(found.X_WG, found.X_WG[best], scale=0.5)] = 0  # these would fail as that one did
        return None

    def push(self, search: Search, tried: Tried, rng: np.random.Generator) -> Grasp | None:
        """The best push, or None. Its score is the chance that the grasp after it succeeds."""
        earlier = [motion for motion, _ in tried if motion.drag is not None]
        foreseen = []
        for push in itertools.islice(pushes(search, earlier, rng), _MOST_CHECKED):
            motion = self._allowed_motion(push)
            if motion is None:
                continue
            assert motion.drag is not None
            after = search_after(push, motion.drag, search)
            if not len(after.seen):  # it was a mere speck
                continue
            chance = float(_after_failures(after.widen(_FORESIGHT), tried).max(initial=0))
            foreseen.append(dataclasses.replace(motion, score=push.hold * chance))
            if len(foreseen) == _MOST_FORESEEN:
                break
        return max(foreseen, key=lambda motion: motion.score, default=None)

    def _allowed_motion(self, push: Push) -> Grasp | None:
        """A push that the hand can begin and end without meeting the bin. It is cut short if need be."""
        for share, motion in itertools.product((1, 0.6), push.ways):
            assert motion.drag is not None
            drag = share * motion.drag
            at_its_end = dataclasses.replace(motion, X_WG=geometry.pose(None, (*drag, 0)) @ motion.X_WG)
            if self.reach.clearance.allows(at_its_end) and self.reach.clearance.allows(motion):
                return dataclasses.replace(motion, drag=drag)
        return None


def _after_failures(found: Candidates, tried: Tried) -> Array:
    """(K,): each grasp's chance. If a failed grasp can still be found, its object has hardly moved."""
    chance = found.chance * np.where(found.features["two_clumps"], _IF_TWO, 1)
    fingers = _fingers(found.X_WG, found.opening)
    is_recent = True
    for grasp, outcome in reversed(tried):
        is_recent = is_recent and outcome is not None
        if outcome is None or grasp.drag is not None:
            continue
        distance = np.linalg.norm(found.X_WG[:, :3, 3] - grasp.X_WG[:3, 3], axis=1)
        chance[distance < _NEAR] *= _AFTER_ONE_NEAR
        chance[alike(found.X_WG, grasp.X_WG)] *= _AFTER_THE_SAME
        if is_recent:  # the object may have moved since, and the same two faces would fail again
            is_as_wide = np.abs(found.opening - grasp.opening) < _SAME_WIDTH
            chance[is_as_wide & (distance < 3 * _NEAR)] *= _AFTER_ONE_AS_WIDE
            chance[distance < 2 * _NEAR] *= _AFTER_A_RECENT_ONE
        if outcome == "blocked":  # something is there that the camera does not show
            apart = np.linalg.norm(fingers[:, :, None] - _fingers(grasp.X_WG, grasp.opening), axis=-1)
            chance[apart.min(axis=(1, 2)) < _SAME_SPOT] *= _AFTER_A_BUMP
    return chance


def _fingers(X_WG: Array, opening: Array | float) -> Array:
    """(..., 2, 3): the middles of the two fingers of each grasp."""
    to_finger = X_WG[..., :3, 0] * (np.asarray(opening)[..., None] + _jaws.THICKNESS) / 2
    return np.stack([X_WG[..., :3, 3] - to_finger, X_WG[..., :3, 3] + to_finger], axis=-2)
