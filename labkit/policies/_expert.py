"""The expert: a policy that knows every object's collision parts and pose."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from labkit import geometry
from labkit._arguments import Array, as_count
from labkit.errors import InputError, UnknownNameError
from labkit.picking import FORCES, TRIES, Cell, ConnectedPolicy, Grasp, Policy, Reading, Sensor
from labkit.policies._nudge import nudge
from labkit.policies._reach import Reach, alike
from labkit.policies._search import search
from labkit.policies._surface import Surface, sampled_surface, walls_of


class _Round(NamedTuple):
    """One round of the search. Each is wider than the one before, and is run only if that found nothing good."""

    #: Which of each object's candidates, counted from the most promising.
    candidates: slice
    #: Which objects, counted from the least covered.
    objects: slice
    #: The score that ends the search.
    good_enough: float


_ROUNDS = (
    _Round(slice(0, 250), slice(0, 5), 0.5),
    _Round(slice(0, 150), slice(5, 14), 0.4),
    _Round(slice(250, 1200), slice(0, 5), 0.0),
    _Round(slice(1200, None), slice(0, 4), -np.inf),
    _Round(slice(0, 1200), slice(5, None), -np.inf),
)
#: A grasp that scores less may drop its load out of reach, so a nudge is tried first.
_RISKY = -0.1
#: Grasps of a round whose whole route is checked, besides those wanted. That check is the slow part.
_MOST_CHECKED = 60
#: An object with more than this share of it covered is not nudged.
_BURIED = 0.2
#: Metres: the side of a square in the height maps that say what covers what.
_SQUARE = 0.008
#: How near to an object's limit it is squeezed. The rest is for the jolts of the lift.
_SHARE_OF_LIMIT = 0.75


class Expert(ConnectedPolicy):
    """The policy that knows the true state, at work in a cell. Call it for the next grasp, or None.

    It tries an object three times at most, and not twice in one way. Where no grasp fits, it spends a try on
    dragging an object away from the wall.

    Args:
        cell: the cell to pick in.
    """

    def __init__(self, cell: Cell) -> None:
        if not isinstance(cell, Cell):
            raise InputError(f"An Expert needs a Cell, not {type(cell).__name__}. Try Expert(Cell(heap)).")
        self._expert = ExpertPolicy()
        self._own_cell = cell
        super().__init__(cell, self._expert)

    def grasps(self, count: int = 10, *, of: str | None = None) -> list[Grasp]:
        """Grasps that differ from each other and that the robot can reach, the best first. Nothing moves.

        Args:
            count: the most to return, up to 200.
            of: the name of the one object to look at. By default, all in the bin.
        """
        count = as_count(count, "count", most=200)
        if of is not None and of not in self._own_cell.names:
            raise UnknownNameError.among("object", of, self._own_cell.names)
        return self._expert.best_grasps(_TrueHeap(self._own_cell), count, of)

    def __repr__(self) -> str:
        return f"Expert({self._own_cell})"


class _TrueHeap:
    """What is in a cell's bin at one moment. Each dictionary goes by the objects' names."""

    def __init__(self, cell: Cell) -> None:
        self.bin = cell.heap.bin
        self.reach = Reach(cell)
        self.objects = dict(zip(cell.names, cell.heap.objects, strict=True))
        self.X_WO = dict(zip(cell.names, cell.X_WO, strict=True))
        self.centres = dict(zip(cell.names, cell.centres_of_mass, strict=True))
        self.surfaces = {
            name: sampled_surface(self.objects[name]).moved(self.X_WO[name]) for name in cell.in_bin
        }
        self.covered = _covered_shares(self.surfaces)
        tops = [float(surface.points[:, 2].max()) for surface in self.surfaces.values()]
        #: The height above which nothing is in the way.
        self.top = max([self.bin.height, *tops])

    def obstacles_to(self, name: str) -> Array:
        """(N, 3): points on the walls and on every other object."""
        neighbours = [surface.points for other, surface in self.surfaces.items() if other != name]
        return np.vstack([walls_of(self.bin), *neighbours])


class _Candidate(NamedTuple):
    score: float
    name: str
    X_WG: Array
    opening: float


class ExpertPolicy(Policy):
    """How the expert chooses. Like any policy it is given only readings, and its one sensor is the true state."""

    sensors = (Sensor("true_state"),)

    def __init__(self) -> None:
        #: For each object, the `X_OG` of every try. In its own frame, a failure moves with the object.
        self._tried: dict[str, list[Array]] = defaultdict(list)

    def choose(self, reading: Reading) -> Grasp | None:
        """The best grasp; or a nudge if there is none, or if it is risky and an object is still untried."""
        assert reading.truth is not None
        heap = _TrueHeap(reading.truth)
        best = self.best_grasps(heap, 1)
        if not best:
            grasp = self._nudge(heap, only_untried=False)
        elif best[0].score < _RISKY:
            grasp = self._nudge(heap, only_untried=True) or best[0]
        else:
            grasp = best[0]
        if grasp is not None:
            name = str(grasp.target)
            self._tried[name].append(geometry.invert(heap.X_WO[name]) @ grasp.X_WG)
        return grasp

    def best_grasps(self, heap: _TrueHeap, count: int, of: str | None = None) -> list[Grasp]:
        """Search in ever wider rounds, and check the best of each round's candidates against the whole robot."""
        names = [name for name in self._worth_trying(heap) if of in (None, name)]
        names.sort(key=lambda name: heap.covered[name] - heap.centres[name][2])  # uncovered and high first

        chosen: list[Grasp] = []
        for this_round in _ROUNDS:
            checked: list[Grasp] = []
            for grasp in self._ranked(heap, names[this_round.objects], this_round.candidates):
                cannot_improve = len(chosen) >= count and grasp.score <= chosen[count - 1].score
                if cannot_improve or len(checked) >= _MOST_CHECKED + count:
                    break
                if any(alike(grasp.X_WG, other.X_WG) for other in chosen):
                    continue
                if any(alike(grasp.X_WG, other.X_WG, scale=0.3) for other in checked):
                    continue  # it would fail as that one did
                checked.append(grasp)
                allowed = heap.reach.allowed(grasp)
                if allowed is not None:
                    chosen.append(allowed)
                    chosen.sort(key=lambda each: -each.score)
            if len(chosen) >= count and chosen[0].score > this_round.good_enough:
                break
        return chosen[:count]

    def _ranked(self, heap: _TrueHeap, names: list[str], tries: slice) -> Iterator[Grasp]:
        """The grasps of some objects that the hand alone has room for, the best first."""
        candidates = []
        for name in names:
            mass = heap.objects[name].mass or 0
            found = search(
                heap.surfaces[name], heap.centres[name], mass, heap.obstacles_to(name), heap.bin, tries
            )
            scores = found.score - 2 * heap.covered[name]
            # Each failure counts against the object, and much more against the same grasp of it.
            for X_OG in self._tried[name]:
                scores -= 0.15 + 0.6 * alike(found.X_WG, heap.X_WO[name] @ X_OG)
            for score, X_WG, opening in zip(scores.tolist(), found.X_WG, found.opening.tolist(), strict=True):
                candidates.append(_Candidate(score, name, X_WG, opening))
        candidates.sort(key=lambda each: -each.score)

        # Few are ever looked at, so each becomes a Grasp only when it is asked for.
        for score, name, X_WG, opening in candidates:
            farthest = np.linalg.norm(heap.surfaces[name].points - X_WG[:3, 3], axis=1).max()
            limit = heap.objects[name].squeeze_limit
            squeeze = None if limit is None else float(np.clip(_SHARE_OF_LIMIT * limit, *FORCES))
            yield Grasp(X_WG, opening, top=heap.top, hang=farthest, target=name, score=score, squeeze=squeeze)

    def _nudge(self, heap: _TrueHeap, *, only_untried: bool) -> Grasp | None:
        """A nudge of the least tried object that lies in the open."""
        for name in sorted(self._worth_trying(heap), key=lambda name: len(self._tried[name])):
            if heap.covered[name] > _BURIED or (only_untried and self._tried[name]):
                continue
            found = nudge(
                heap.surfaces[name].points, heap.centres[name], heap.reach, top=heap.top, target=name
            )
            if found is not None:
                return found
        return None

    def _worth_trying(self, heap: _TrueHeap) -> list[str]:
        return [name for name in heap.surfaces if len(self._tried[name]) < TRIES]


def _covered_shares(surfaces: dict[str, Surface]) -> dict[str, float]:
    """For each object, the share of its outline, as seen from above, that has another object over it."""
    if not surfaces:
        return {}
    seen_from_above = np.vstack([surface.points[:, :2] for surface in surfaces.values()])
    corner = seen_from_above.min(axis=0)
    shape = ((seen_from_above.max(axis=0) - corner) / _SQUARE).astype(int) + 1

    # Each object's height map has its top in every square, or -1 where it is absent.
    height_maps = {}
    for name, surface in surfaces.items():
        rows, columns = ((surface.points[:, :2] - corner) / _SQUARE).astype(int).T
        height_maps[name] = np.full(shape, -1, np.float32)
        np.maximum.at(height_maps[name], (rows, columns), surface.points[:, 2])
    top_of_heap = np.max(list(height_maps.values()), axis=0)

    shares = {}
    for name, heights in height_maps.items():
        outline = heights > -1
        shares[name] = float(np.mean(heights[outline] < top_of_heap[outline]))
    return shares
