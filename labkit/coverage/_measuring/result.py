"""The answer to a question of coverage."""

from __future__ import annotations

import dataclasses
import html
import os
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from labkit._arguments import Array, as_choice
from labkit._notices import counted
from labkit.coverage._measuring import report
from labkit.coverage._measuring.geometry import Geometry
from labkit.coverage._measuring.survey import Survey
from labkit.coverage._question.regions import Region
from labkit.coverage._question.samples import Samples
from labkit.coverage._question.target import Target, TargetLike, as_target
from labkit.coverage._sensors.placements import FORMAT_VERSION, PlacementsLike, load_placements
from labkit.coverage._sensors.sensor import Sensor, proposed
from labkit.errors import UnknownNameError


@dataclass(frozen=True, eq=False, repr=False)
class Coverage:
    """Which sensor sees which point.

    Attributes:
        sensors: the M sensors.
        samples: the N points.
        seen: (M, N) bool.
        target: what counts as enough.
        regions: the parts of the world to report on.
        notes: sentences about anything suspicious, such as a sensor that sees next to nothing.
    """

    sensors: tuple[Sensor, ...]
    samples: Samples
    seen: Array
    target: Target
    regions: tuple[Region, ...]
    notes: tuple[str, ...]
    _survey: Survey = field(kw_only=True)

    @cached_property
    def counts(self) -> Array:
        """(N,): how many sensors see each point."""
        return self.seen.sum(axis=0, dtype=np.int32)

    def fraction(self, k: int | None = None, *, kind: str | None = None, region: str | None = None) -> float:
        """The share of the points that enough sensors see; NaN where there is no such point.

        Args:
            k: how many sensors are enough; by default the target's k.
            kind: "volume" or "objects", to count only the points in the air or only those on surfaces.
            region: the name of one of the `regions`, to count only its points.
        """
        among = np.ones(len(self.samples), bool)
        if kind is not None:
            wants_surfaces = as_choice(kind, "kind", report.KINDS) == "objects"
            among &= self.samples.on_surface == wants_surfaces
        if region is not None:
            if region not in self._in_region:
                raise UnknownNameError.among("region", region, self._in_region)
            among &= self._in_region[region]
        enough = self.target.k if k is None else Target(k).k
        return float(np.mean(self.counts[among] >= enough)) if among.any() else float("nan")

    @property
    def unique(self) -> Array:
        """(M,): the share of the points that each sensor alone sees."""
        seen_once = self.counts == 1
        return np.array([np.count_nonzero(row & seen_once) / len(row) for row in self.seen])

    @property
    def total_cost(self) -> float:
        """The sum of the sensors' costs."""
        return round(sum((sensor.cost for sensor in self.sensors), 0.0), 9)

    @property
    def target_met(self) -> bool:
        """Whether the target is met on all of the points together."""
        return report.is_met(self.counts, self.target)

    @cached_property
    def geometry(self) -> Geometry:
        """The shapes of the world as it was measured, for pictures of your own."""
        return Geometry(self._survey.world, self.samples.heights)

    def with_sensors(self, placements: PlacementsLike, target: TargetLike | None = None) -> Coverage:
        """The same question for other sensors, in the world as it was. Those that have not moved cost no rays.

        Args:
            placements: the sensors, or their file. One that is inside a solid sees nothing, and a note says so.
            target: what counts as enough; by default the same as here.
        """
        sensors = tuple(proposed(each, index) for index, each in enumerate(load_placements(placements)))
        seen, notes = self._survey.measure(sensors)
        goal = self.target if target is None else as_target(target)
        return dataclasses.replace(self, sensors=sensors, seen=seen, target=goal, notes=notes)

    def report(self, world: str | None = None) -> dict[str, Any]:
        """The content of report.json.

        Args:
            world: what to call the world; by default its model's name.
        """
        samples, counts, target = self.samples, self.counts, self.target
        return {
            "format_version": FORMAT_VERSION,
            "world": world or self._survey.world.name,
            "target": {"metric": "fraction_covered", "k": target.k, "value": target.frac},
            "target_met": self.target_met,
            "total_cost": self.total_cost,
            "notes": list(self.notes),
            "placements": [sensor.to_json() for sensor in self.sensors],
            "sample": {"resolution": samples.resolution, "heights": list(samples.heights)},
            "gates": self._survey.quality.model_dump(),
            "achieved": report.achieved(counts, target),
            "per_kind": report.per_kind(samples, counts, target),
            "per_object": report.per_object(samples, counts, target.k, self._survey.world.name_of),
            "per_region": [
                {"name": name} | report.achieved(counts[inside], target)
                for name, inside in self._in_region.items()
            ],
            "per_sensor_contribution": report.per_sensor(self.sensors, self.seen, counts),
            "uncovered_regions": report.clusters(samples, counts < target.k),
        }

    def save(self, folder: str | os.PathLike[str], world: str | None = None) -> Path:
        """Write report.json, and return its path.

        Args:
            folder: where to write it.
            world: what to call the world; by default its model's name.
        """
        return report.write(Path(folder) / "report.json", self.report(world))

    def __repr__(self) -> str:
        sensors = counted(len(self.sensors), "sensor")
        verdict = [
            f"{self.fraction():.1%} of {len(self.samples):,} points are seen by {self.target.k} or more of "
            f"{sensors}, at a cost of {self.total_cost:g}.",
            f"The target {self.target} is {'met' if self.target_met else 'NOT met'}.",
        ]
        rows = self._shares()
        width = max((len(name) for name, _ in rows), default=0)
        table = [f"  {name:<{width}} {share}" for name, share in rows]
        return "\n".join([*verdict, *table, *self.notes])

    def _repr_html_(self) -> str:
        return as_html_text(repr(self))

    def _shares(self) -> list[tuple[str, str]]:
        """A name and a percentage for each kind of point, each region and each sensor."""
        rows = []
        if 0 < self.samples.on_surface.sum() < len(self.samples):
            rows += [(kind, f"{self.fraction(kind=kind):6.1%}") for kind in report.KINDS]
        for region in self.regions:
            share = self.fraction(region=region.name)
            rows.append((f"in {region.name}", "no points" if np.isnan(share) else f"{share:6.1%}"))
        for sensor, row, unique in zip(self.sensors, self.seen, self.unique, strict=True):
            rows.append((f"by {sensor.label}", f"{row.mean():6.1%}, and {unique:.1%} by it alone"))
        return rows

    @cached_property
    def _in_region(self) -> dict[str, Array]:
        return {region.name: region.contains(self.samples.points) for region in self.regions}


def as_html_text(text: str) -> str:
    return f'<pre style="white-space:pre-wrap;word-break:normal">{html.escape(text)}</pre>'
