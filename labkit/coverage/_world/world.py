"""A scene frozen for coverage: where its geoms are, what is solid, and what blocks a ray."""

from __future__ import annotations

import copy
import itertools
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from labkit._arguments import Array
from labkit._mjmodel import PLANE, shown_rgba, title_of
from labkit._notices import notice
from labkit.coverage._world.shapes import PRIMITIVES, Shapes
from labkit.coverage._world.sight import Sight
from labkit.coverage._world.triangles import NUDGE, Triangles
from labkit.scene import Scene, as_scene, posed_data

#: Points are handled this many at a time, which keeps memory flat and the work in the processor's cache.
BATCH = 50_000

_LAST_DRAWN_GROUP = 2

#: A point, and the steps to its 26 neighbours.
_AROUND = np.array(list(itertools.product((0, -1, 1), repeat=3)), float)


class World:
    """The drawn geoms of a scene at its present `qpos`. Later changes to the scene do not reach it.

    Attributes:
        model: the scene's own model, for its names and its tree of bodies alone.
        geoms: the ids of the drawn geoms; `planes` and `solids` split them in two.
        colours: (ngeom, 4), each geom's rgba.
        axes: (ngeom, 3, 3), each geom's rotation R_WG; `origins` (ngeom, 3) are their positions.
        low: (ngeom, 3), the lowest corner of the box around each geom, in the world; `high` is the highest.
        is_fixed: (ngeom,) bool, for geoms that no joint moves.
        sight: casts rays at it.
    """

    def __init__(self, scene: Scene) -> None:
        self.model = model = as_scene(scene).model
        if model.nflex or model.nskin:
            notice(
                "Flexes and skins block lines of sight, but they get no sample points, and count as hollow."
            )
        self.colours = shown_rgba(model, model.geom_rgba, model.geom_matid)
        in_drawn_group = model.geom_group <= _LAST_DRAWN_GROUP
        is_drawn = in_drawn_group & (self.colours[:, 3] != 0)
        self.is_fixed = model.body_weldid[model.geom_bodyid] == 0
        self.geoms = np.flatnonzero(is_drawn)
        self.planes = np.flatnonzero(is_drawn & (model.geom_type == PLANE))
        self.solids = np.flatnonzero(is_drawn & (model.geom_type != PLANE))

        data = posed_data(scene)
        self.axes = data.geom_xmat.reshape(-1, 3, 3).copy()
        self.origins = data.geom_xpos.copy()
        self.middle = self.origins[self.geoms].mean(axis=0) if len(self.geoms) else np.zeros(3)

        self.shapes = Shapes(model, self.geoms)
        low_G, high_G = self.shapes.boxes.transpose(1, 0, 2)
        centres = self.origins + np.einsum("gij,gj->gi", self.axes, (low_G + high_G) / 2)
        halves = np.einsum("gij,gj->gi", np.abs(self.axes), (high_G - low_G) / 2)
        self.low = centres - halves
        self.high = centres + halves
        self.sight = Sight(scene)
        self._triangles: dict[int, Triangles] = {}

    @property
    def name(self) -> str:
        """The model's own name."""
        return title_of(self.model)

    def carried_by(self, geoms: Sequence[int], optical_axis: Array | None) -> World:
        """The world of a sensor that rides on `geoms`, and so is never buried in them. See `Sight.carried_by`."""
        if not len(geoms):
            return self
        world = copy.copy(self)
        world.size = self.size
        world.solids = np.setdiff1d(self.solids, geoms)
        world.sight = self.sight.carried_by(geoms, optical_axis)
        return world

    def name_of(self, geom: int) -> str:
        """Its name; for a geom without one, its body's name and its id. A ray reports -1 for what is no geom."""
        if geom < 0:
            return "a flex or a skin"
        body = self.model.body(self.model.geom_bodyid[geom])
        owner = f"{body.name}/" if body.id and body.name else ""
        return self.model.geom(geom).name or f"{owner}geom{geom}"

    def triangles_of(self, geom: int) -> Triangles:
        """A geom's surface, in the world."""
        if geom not in self._triangles:
            vertices_G, faces = self.shapes.mesh_of(geom, endless=self.size)
            vertices_W = vertices_G @ self.axes[geom].T + self.origins[geom]
            self._triangles[geom] = Triangles(vertices_W.take(faces, axis=0))
        return self._triangles[geom]

    def reaching(self, lowest: float, highest: float = np.inf) -> Array:
        """The geoms that may have a part between two heights, which spares making the others' triangles."""
        overlaps = (self.high[self.geoms, 2] >= lowest - 1e-6) & (self.low[self.geoms, 2] <= highest + 1e-6)
        return self.geoms[overlaps | (self.shapes.kinds[self.geoms] == PLANE)]

    def section(self, z: float) -> tuple[Array, Array]:
        """The segments (S, 2, 2) in which the level `z` cuts the world, and the geom (S,) of each."""
        geoms = self.reaching(z, z)
        parts = [self.triangles_of(geom).section(z) for geom in geoms]
        return np.vstack([np.empty((0, 2, 2)), *parts]), np.repeat(geoms, [len(part) for part in parts])

    def contains(self, geom: int, points: Array) -> Array:
        """(N,) bool: which points (N, 3) are inside one geom, or on its surface."""
        if self.shapes.kinds[geom] in PRIMITIVES:
            p_G = (points - self.origins[geom]) @ self.axes[geom]
            return self.shapes.outside_by(geom, p_G) <= 1e-9
        return self.triangles_of(geom).enclose(points)

    def solid_at(self, points: Array, *, ignore: Collection[int] = ()) -> Array:
        """(N,): a geom that each point (N, 3) is inside, or -1. Under the floor is inside the floor."""
        solids = np.setdiff1d(self.solids, list(ignore)) if len(ignore) else self.solids
        found = np.empty(len(points), np.int32)
        for start in range(0, len(points), BATCH):
            batch = slice(start, start + BATCH)
            found[batch] = self._solid_among(solids, points[batch])
        return found

    def standpoint(self, position: Array, ignore: Collection[int] = ()) -> tuple[Array, int]:
        """Where a sensor's rays start, and the geom that it is buried in, or -1.

        A sensor that lies on a surface, as one typed at the ceiling's own height does, starts 2 mm off it.
        """
        inside = self.solid_at(position + 1e-3 * _AROUND, ignore=ignore)
        if (inside >= 0).all():
            return position + NUDGE, int(inside[0])
        towards_air = _AROUND[inside < 0].sum(axis=0)
        # A plane has air on both sides, so the sensor goes to the side where the world is.
        for plane in self.planes[np.abs(self._above_planes(position)) < 1e-3]:
            normal = self.axes[plane, :, 2]
            towards_air += normal if normal @ (self.middle - position) > -0.01 else -normal
        return position + NUDGE + 2e-3 * towards_air / max(float(np.linalg.norm(towards_air)), 1), -1

    @cached_property
    def size(self) -> float:
        """Metres: more than the distance between any two things in it."""
        corners = [self.low[self.solids], self.high[self.solids], self.origins[self.planes], [self.middle]]
        return float(np.linalg.norm(np.ptp(np.vstack(corners), axis=0))) + 1

    def _solid_among(self, solids: Array, points: Array) -> Array:
        found = np.full(len(points), -1, np.int32)
        columns = np.ascontiguousarray(points.T)
        x, y, z = columns
        overlaps = (self.low[solids] <= columns.max(axis=1)) & (self.high[solids] >= columns.min(axis=1))
        for geom in solids[overlaps.all(axis=1)]:
            (x0, y0, z0), (x1, y1, z1) = self.low[geom], self.high[geom]
            in_box = np.flatnonzero((x >= x0) & (x <= x1) & (y >= y0) & (y <= y1) & (z >= z0) & (z <= z1))
            if len(in_box):
                found[in_box[self.contains(geom, points[in_box])]] = geom
        for plane, inward in self._bounding_planes:
            found[points @ inward < self.origins[plane] @ inward] = plane
        return found

    @cached_property
    def _bounding_planes(self) -> list[tuple[int, Array]]:
        """The planes with nothing behind them, and their inward normals: infinite ones, and the floor."""
        normals = self.axes[self.planes, :, 2]
        faces_away = self._above_planes(self.middle) < -0.5
        inward = np.where(faces_away[:, None], -normals, normals)
        is_bounding = (self.shapes.sizes[self.planes, :2] == 0).all(axis=1)
        floors = np.flatnonzero((normals[:, 2] > 0.999) & ~faces_away)
        if len(floors):
            lowest = floors[self.origins[self.planes[floors], 2].argmin()]
            is_bounding[lowest] = True
        return list(zip(self.planes[is_bounding], inward[is_bounding], strict=True))

    def _above_planes(self, point: Array) -> Array:
        """(planes,): metres from each plane to the point, along the plane's normal."""
        return np.einsum("ij,ij->i", point - self.origins[self.planes], self.axes[self.planes, :, 2])
