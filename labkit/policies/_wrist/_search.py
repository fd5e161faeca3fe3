"""Searching a mapped heap for grasps, over the hand's heading, tilt, place and depth."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from labkit._arguments import Array
from labkit.heaps import Bin
from labkit.picking import Grasp
from labkit.policies._reach import either_way_round
from labkit.policies._surface import walls_of
from labkit.policies._wrist._approach import Approach
from labkit.policies._wrist._features import describe
from labkit.policies._wrist._scorer import Scorer
from labkit.policies._wrist._slots import openings, poses, slots_about
from labkit.policies._wrist._top_view import TopView
from labkit.robot import pointing_down

#: Pairs of a seed and a depth that are tried for each rotation of the hand.
_SEEDS = 500
#: Metres below an object's top, between which the fingertips are tried.
_DEPTHS = (0.006, 0.055)
#: Metres that a load is taken to hang below the hand, at the least. Part of it may be hidden.
_LEAST_HANG = 0.13
#: And that it is taken to reach from the fingers, at the most. A larger clump is several objects.
_LONGEST_REACH = 0.13


class Candidates(NamedTuple):
    """K grasps that the hand has room for. Whether the arm can reach them is not yet known."""

    X_WG: Array
    opening: Array
    segment: Array
    #: (K, 2) bool: whether the camera has room with the hand as it is, and turned by half a turn.
    ways_round: Array
    features: Mapping[str, Array]
    chance: Array


class Search:
    """The grasps that have been found in one map. Each call of `widen` finds more.

    Args:
        bin: what the heap lies in.
        points: (N, 3) metres: on the objects.
        in_the_way: (M, 3) metres: further points that the hand must miss.
        scorer: gives each grasp's chance of success.
        steepest: radians: the most that the hand may lean.
        rng: draws the rotations and the seeds.

    Attributes:
        seen: (S, 3): the points, less any specks of noise. With none, the bin looks empty.
        obstacles: (M + W, 3): `in_the_way`, and points on the walls.
        top: metres: the height above which nothing is in the way.
        found: the grasps so far.
    """

    def __init__(
        self,
        bin: Bin,
        points: Array,
        in_the_way: Array,
        scorer: Scorer,
        steepest: float,
        rng: np.random.Generator,
    ) -> None:
        self.bin = bin
        self.top_view = TopView(points, bin)
        self.seen = points[self.top_view.label_at(points) > 0].astype(np.float32)
        self.in_the_way = in_the_way
        self.obstacles = np.vstack([in_the_way, walls_of(bin)]).astype(np.float32)
        self.top = float(max(self.obstacles[:, 2].max(), self.top_view.heights.max()))
        self.found: Candidates | None = None
        self._scorer = scorer
        self._steepest = steepest
        self._rng = rng

    def among(self, points: Array, in_the_way: Array) -> Search:
        """A new search like this one, of another heap."""
        return Search(self.bin, points, in_the_way, self._scorer, self._steepest, self._rng)

    def widen(self, rotations: int) -> Candidates:
        """Try that many more rotations of the hand, and return all that has been found."""
        batches = [] if self.found is None else [self.found]
        for R_WG, seeds in zip(self.rotations(rotations), self._seeds(rotations), strict=True):
            approach = Approach(R_WG, self.seen, self.obstacles)
            slots = slots_about(approach, seeds, self._rng.uniform(*_DEPTHS, _SEEDS), self.bin)
            features, segment = describe(approach, slots, self.top_view)
            ways_round = np.column_stack([slots.spare, slots.spare_turned]) > 0
            chance = self._scorer.chance(features) * (segment > 0)
            batches.append(
                Candidates(poses(approach, slots), openings(slots), segment, ways_round, features, chance)
            )
        self.found = _joined(batches)
        return self.found

    def grasps(self, index: int) -> list[Grasp]:
        """One of `found`, in each way round that the camera has room for."""
        assert self.found is not None
        hang = max(_LEAST_HANG, self.reach_of_load(index) + 0.03)
        grasp = Grasp(self.found.X_WG[index], self.found.opening[index], top=self.top, hang=hang)
        return either_way_round(grasp, self.found.ways_round[index])

    def reach_of_load(self, index: int) -> float:
        """Metres from the fingers to the far end of what one of `found` would take."""
        assert self.found is not None
        segment = self.found.segment[index]
        to_centre = math.dist(self.found.X_WG[index, :2, 3], self.top_view.clumps.centre[segment, :2])
        return min(_LONGEST_REACH, float(to_centre + self.top_view.clumps.radius[segment]))

    def rotations(self, count: int) -> Iterator[Array]:
        """That many `R_WG` to try. Once some grasps have been found, half are near the best of those."""
        rng = self._rng
        best = []
        if self.found is not None:
            best = list(self.found.X_WG[np.argsort(-self.found.chance)[:30], :3, :3])
        for number in range(count):
            if best and number % 2:
                small_turn = Rotation.from_rotvec(rng.normal(0, 0.12, 3)).as_matrix()
                near_best = small_turn @ best[rng.integers(len(best))]
                if -near_best[2, 2] > math.cos(self._steepest):
                    yield near_best
                    continue
            # Headings are spread evenly. A third of the hands are upright, and the others lean any way.
            upright = pointing_down((0, 0, 0), math.pi * (number + rng.random()) / count)[:3, :3]
            tilt = 0 if number % 3 == 0 else rng.uniform(0.2, 1) * self._steepest
            toward = rng.uniform(0, 2 * math.pi)
            lean = Rotation.from_rotvec([tilt * math.cos(toward), tilt * math.sin(toward), 0]).as_matrix()
            yield lean @ upright

    def _seeds(self, sets: int) -> Array:
        """(sets, K, 3): points on objects, mostly near each segment's middle. Small segments get their share."""
        labels = self.top_view.label_at(self.seen)
        from_centre = np.linalg.norm(self.seen[:, :2] - self.top_view.segments.centre[labels, :2], axis=1)
        weights = (0.3 + np.exp(-((from_centre / 0.015) ** 2))) / np.sqrt(self.top_view.segments.area[labels])
        return self._rng.choice(self.seen, (sets, _SEEDS), p=weights / weights.sum())


def _joined(batches: list[Candidates]) -> Candidates:
    X_WG, opening, segment, ways_round, features, chance = zip(*batches, strict=True)
    return Candidates(
        np.concatenate(X_WG),
        np.concatenate(opening),
        np.concatenate(segment),
        np.concatenate(ways_round),
        {name: np.concatenate([each[name] for each in features]) for name in features[0]},
        np.concatenate(chance),
    )
