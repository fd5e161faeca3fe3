"""The points that sensors should see."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Literal

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from labkit._arguments import Array, as_array, as_choice
from labkit.coverage._question.regions import RegionsLike, load_regions
from labkit.coverage._question.surfaces import areas_of, geoms_named, objects_in, surface_points
from labkit.coverage._question.volume import MAX_POINTS, air_points, check_count
from labkit.coverage._reading.fields import Fields
from labkit.coverage._reading.values import Box, Count, Number, Numbers
from labkit.coverage._world.footprint import HEIGHTS, Footprint, footprint, footprint_near
from labkit.coverage._world.world import World
from labkit.errors import InputError
from labkit.scene import Scene

RESOLUTION = 0.25


@dataclass(frozen=True, eq=False)
class Samples:
    """Points that sensors should see. `sample` makes them, and `Samples(points)` takes your own.

    Attributes:
        points: (N, 3), metres, in the world.
        normals: (N, 3) outward unit normals, NaN for a point in the air; None if all are in the air.
        geoms: (N,), the geom that each point is on, or -1; None if none is known.
        resolution: metres between neighbours, where `sample` made them.
        heights: metres; the z of each layer of the grid, if there is one.
        notes: sentences about anything suspicious, such as a height at which nothing is free.
    """

    points: Array
    normals: Array | None = None
    geoms: Array | None = field(default=None, kw_only=True)
    resolution: float | None = field(default=None, kw_only=True)
    heights: tuple[float, ...] = field(default=(), kw_only=True)
    notes: tuple[str, ...] = field(default=(), kw_only=True)
    _finer: Callable[[], Samples] | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        points = as_array(self.points, "points", (None, 3), finite=False)
        if not 0 < len(points) <= MAX_POINTS:
            raise InputError(f"Give from 1 to 20 million points (the limit), not {len(points):,}.")
        self.__dict__["points"] = as_array(points, "points", (None, 3))
        if self.normals is not None:
            normals = as_array(self.normals, "normals", (len(points), 3), finite=False)
            lengths = np.linalg.norm(normals, axis=1, keepdims=True)
            if (lengths == 0).any():
                raise InputError("A normal is (0, 0, 0). For a point in the air, give NaN.")
            self.__dict__["normals"] = normals / lengths

    @property
    def on_surface(self) -> Array:
        """(N,) bool."""
        return np.zeros(len(self), bool) if self.normals is None else np.isfinite(self.normals[:, 0])

    def within(self, regions: RegionsLike) -> Samples:
        """Only the points in any of these regions.

        Args:
            regions: a list of them, or their file.
        """
        listed = load_regions(regions)
        keep = np.zeros(len(self), bool)
        for region in listed:
            keep |= region.contains(self.points)
        if not keep.any():
            named = ", ".join(repr(region.name) for region in listed) or "none was given"
            raise InputError(f"No sample point is in the regions ({named}). Check their corners and heights.")
        finer = self._finer
        return dataclasses.replace(
            self,
            points=self.points[keep],
            normals=None if self.normals is None else self.normals[keep],
            geoms=None if self.geoms is None else self.geoms[keep],
            _finer=None if finer is None else lambda: finer().within(listed),
        )

    def finer(self) -> Samples:
        """The same question with points half as far apart. Your own points stay as they are."""
        return self._finer() if self._finer else self

    def __len__(self) -> int:
        return len(self.points)

    def __repr__(self) -> str:
        on = int(self.on_surface.sum())
        return f"Samples({len(self) - on:,} in the air, {on:,} on surfaces)"


SamplesLike = Samples | ArrayLike | None


class SampleOptions(Fields):
    """How far apart the points are, and where."""

    resolution: Annotated[Number, Field(gt=1e-6)] = RESOLUTION
    heights: Numbers = HEIGHTS
    per_object: Count | None = None
    bounds: Box | None = None


def sample(
    scene: Scene,
    kind: Literal["volume", "objects", "both"] = "volume",
    *,
    resolution: float = RESOLUTION,
    heights: Sequence[float] = HEIGHTS,
    objects: Iterable[str] | None = None,
    per_object: int | None = None,
    bounds: ArrayLike | None = None,
) -> Samples:
    """Points in the open air indoors, on the surfaces of objects, or both.

    Args:
        scene: the world, at its present `qpos`.
        kind: "volume" for points in the air, "objects" for points on surfaces, or "both".
        resolution: metres between points. The grid's are at (i + 0.5) * resolution in x and y.
        heights: metres; the grid's values of z.
        objects: the names of the geoms or bodies to sample; by default all but the building itself.
        per_object: spaces the surface points so that the average object gets about this many.
        bounds: (xmin, ymin, xmax, ymax) in metres, to use in place of the indoors that the walls mark out.
    """
    which = as_choice(kind, "kind of sample", ("volume", "objects", "both"))
    options = SampleOptions.check(
        resolution=resolution, heights=heights, per_object=per_object, bounds=bounds
    )
    levels = tuple(sorted(set(options.heights)))
    world = World(scene)
    box = None if options.bounds is None else np.reshape(options.bounds, (2, 2))
    plan = footprint_near(world, levels) if box is None else None

    geoms = None if objects is None else geoms_named(world, objects)
    if geoms is None and which != "volume":
        # Even within bounds, it takes the walls to tell the building from the things in it.
        geoms = objects_in(world, plan if box is None else footprint(world, levels))
    surface_step = options.resolution
    if options.per_object is not None and geoms is not None and len(geoms):
        surface_step = float(np.sqrt(areas_of(world, geoms).mean() / options.per_object))

    sampler = _Sampler(
        world=world,
        plan=plan,
        box=box,
        heights=() if which == "objects" else levels,
        geoms=None if which == "volume" else geoms,
        objects_are_named=bool(objects),
    )
    return sampler.samples(options.resolution, surface_step)


def as_samples(scene: Scene, value: SamplesLike) -> Samples:
    if value is None:
        return sample(scene)
    return value if isinstance(value, Samples) else Samples(as_array(value, "The sample points", (None, 3)))


@dataclass(frozen=True, eq=False, kw_only=True)
class _Sampler:
    """What to sample, kept so that it can be sampled again more finely."""

    world: World
    plan: Footprint | None
    box: Array | None
    heights: tuple[float, ...]  # none for no points in the air
    geoms: Array | None  # None for no points on surfaces
    objects_are_named: bool

    def samples(self, air_step: float, surface_step: float) -> Samples:
        air, notes = np.empty((0, 3)), list[str]()
        if self.heights:
            air, notes = air_points(self.world, self.plan, self.box, air_step, self.heights)
        points, normals, owners = air, None, None
        if self.geoms is not None:
            check_count(len(air) + areas_of(self.world, self.geoms).sum() / surface_step**2, surface_step)
            on, facing, owner = self._on_surfaces(self.geoms, surface_step)
            points = np.vstack([air, on])
            normals = np.vstack([np.full_like(air, np.nan), facing])
            owners = np.append(np.full(len(air), -1, np.int32), owner)
        if not len(points):
            raise InputError("This world has no object with an exposed surface. Sample its volume instead.")
        return Samples(
            points,
            normals,
            geoms=owners,
            resolution=air_step,
            heights=self.heights,
            notes=tuple(notes),
            _finer=functools.partial(self.samples, air_step / 2, surface_step / 2),
        )

    def _on_surfaces(self, geoms: Array, step: float) -> tuple[Array, Array, Array]:
        # An object that is asked for counts outdoors too.
        plan = None if self.objects_are_named else self.plan
        points, normals, owners = surface_points(self.world, plan, geoms, step)
        if self.box is None:
            return points, normals, owners
        in_box = ((points[:, :2] >= self.box[0]) & (points[:, :2] <= self.box[1])).all(axis=1)
        return points[in_box], normals[in_box], owners[in_box]
