"""The placement lab: on a budget, cover more of the flat, or of any scene, than the search does."""

from __future__ import annotations

import dataclasses
import functools
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass

from numpy.typing import ArrayLike

from labkit.coverage import Coverage, Placement, search
from labkit.labs._area import area_of
from labkit.labs._controls import Choice, Control
from labkit.labs._floor_map import FloorMap, faults, height_choice, shares
from labkit.labs._lab import Lab
from labkit.labs._offers import AIM, ROOM_TYPES, first_choices, offers, place_sliders
from labkit.labs._sensors import Sensors
from labkit.labs._view import View
from labkit.scene import Scene


@dataclass(frozen=True, eq=False)
class Contest:
    """The placement lab's result."""

    yours: Coverage
    search: Coverage
    budget: float

    @property
    def won(self) -> bool:
        return self.yours.total_cost <= self.budget and self.yours.fraction() > self.search.fraction()


def placement_lab(
    scene: Scene | str | os.PathLike[str] = "flat",
    *,
    heights: Sequence[float] | None = None,
    bounds: ArrayLike | None = None,
) -> Lab:
    """The placement lab, on the flat or on any scene. It works on a copy, so yours stays as it is.

    Every sensor hangs at one height, 2.4 m in the flat, and both sides are judged on one grid.

    Args:
        scene: a `Scene`, a model's name or an MJCF path.
        heights: metres; the z of each layer of points. By default three, above the floor or the work surface.
        bounds: (xmin, ymin, xmax, ymax) in metres, to watch. By default the rooms, or the box around everything.
    """
    area = area_of(scene, heights, bounds)
    floor = FloorMap(area, steps_apart=1.5)
    coarse = area.samples(3)
    offered = offers(area, coarse)

    @functools.cache
    def rival(budget: float) -> Coverage:
        layout = search(area.scene, "frac=1", coarse, candidates=offered, budget=budget, effort=0.3)
        return floor.measure(layout.placements)

    def play(*, sensors: tuple[Placement, ...], budget: float, shown: str, height: float) -> View:
        hung = [dataclasses.replace(each, pos=(*each.pos[:2], area.mount_z), config={}) for each in sensors]
        result = Contest(floor.measure(hung), rival(budget), budget)
        yours, theirs = result.yours.fraction(), result.search.fraction()
        drawn = result.yours if shown == "yours" else result.search
        return View(
            image=floor.picture(drawn, height),
            caption=f"{'your' if shown == 'yours' else 'the search’s'} layout, from above at z = {height:g} m",
            figure=lambda: floor.figure(drawn),
            readout={
                "You": f"{yours:.1%} for {result.yours.total_cost:g}",
                "The search": f"{theirs:.1%} for {result.search.total_cost:g}",
                "So far": _verdict(result),
                "Your unique shares (%)": shares(result.yours),
            },
            note=faults(drawn),
            result=result,
        )

    if area.is_flat:
        new = Placement("oakd", (3, 2.5, area.mount_z), (0, math.radians(35), 0))
        types = list(ROOM_TYPES)
    else:
        (new,) = first_choices(area, offered, coarse, 1)
        types = sorted({each.type for each in offered})
    place = place_sliders(area)
    knobs = {"x": place["x"], "y": place["y"], **AIM}
    budgets = [1, 2, 3] if area.is_cell else [2, 3, 5]
    controls: dict[str, Control] = {
        "sensors": Sensors("Sensor", (new,), types=types, knobs=knobs, new=new),
        "budget": Choice("Budget", budgets, budgets[1]),
        "shown": Choice("Show", ["yours", "the search's"]),
        "height": height_choice(area),
    }
    return Lab("Placement lab", play, controls)


def _verdict(contest: Contest) -> str:
    if contest.yours.total_cost > contest.budget:
        return "over budget"
    if contest.won:
        return "you win"
    return "a tie" if contest.yours.fraction() == contest.search.fraction() else "behind"
