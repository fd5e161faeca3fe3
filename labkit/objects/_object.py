"""A rigid object: convex parts that collide, and a surface that is seen."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import pdist

from labkit._arguments import Array, as_array, as_number
from labkit._notices import counted
from labkit.errors import InputError
from labkit.objects import _convex
from labkit.objects._meshes import Surface, read_surface, wound_outward
from labkit.objects._preparation import Preparation


@dataclass(frozen=True)
class MeshFile:
    """Where an object's surface is. It is read only when something is to be drawn."""

    path: Path
    scale: float | Array
    texture: Path | None


@dataclass(frozen=True)
class Source:
    """How to load an object again. A built-in one has no path."""

    path: Path | None = None
    units: Literal["m", "cm", "mm", "in"] | None = None


@dataclass(frozen=True, eq=False, repr=False)
class Object:
    """One thing to pour. `prepare` makes a loaded or hand-made object ready for simulation.

    Attributes:
        name: what it is called. Its body in a scene has the same name.
        parts: the (N, 3) corners of each convex part, in metres in the object's frame O. Flat ones are left out.
        mass: kg, or None where it is not known. Always known once prepared.
        rgb: its colour where it has no texture, each channel from 0 to 1.
        centre_of_mass: (3,) metres in O. None until prepared.
        inertia: (3, 3) kg m², about the centre of mass. None until prepared.
        origin: (3,) metres, where the origin of the object as stored lies in O.
        preparation: what was done to it, or None.
        friction: its own sliding coefficient, which also holds against a cell's hand. None takes the heap's.
        squeeze_limit: newtons. A harder squeeze damages it. None means that nothing does.
    """

    name: str
    parts: tuple[Array, ...]
    mass: float | None = None
    rgb: tuple[float, float, float] = (0.7, 0.7, 0.72)
    centre_of_mass: Array | None = field(default=None, kw_only=True)
    inertia: Array | None = field(default=None, kw_only=True)
    origin: Array = field(default_factory=lambda: np.zeros(3), kw_only=True)
    preparation: Preparation | None = field(default=None, kw_only=True)
    friction: float | None = field(default=None, kw_only=True)
    squeeze_limit: float | None = field(default=None, kw_only=True)
    _look: MeshFile | tuple[Array, ...] | None = field(default=None, kw_only=True)
    _source: Source | None = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if not (isinstance(self.name, str) and re.fullmatch("[^\0\ud800-\udfff]+", self.name)):
            raise InputError(f"An object's name must be some text, not {self.name!r}.")
        parts = [as_array(part, f"each part of {self.name}", (None, 3)) for part in self.parts]
        solid = tuple(_convex.corners(part) for part in parts if _convex.volume(part) > 1e-13)
        if not solid:
            raise InputError(
                f"{self.name} has no volume: it needs a part with four corners not in one plane."
            )
        for part in solid:
            part.setflags(write=False)
        object.__setattr__(self, "parts", solid)
        for quantity in ("mass", "friction", "squeeze_limit"):
            if getattr(self, quantity) is not None:
                as_number(getattr(self, quantity), f"The {quantity} of {self.name}", above=0)

    @cached_property
    def hull(self) -> Array:
        """(N, 3): the corners of the convex hull of all the parts."""
        return _convex.corners(np.concatenate(self.parts))

    @cached_property
    def length(self) -> float:
        """Metres: the greatest distance between two of its points."""
        return float(pdist(self.hull).max())

    @cached_property
    def radius(self) -> float:
        """Metres: the radius of the sphere that holds it, about the middle of its bounding box."""
        middle = (self.hull.min(axis=0) + self.hull.max(axis=0)) / 2
        return float(np.linalg.norm(self.hull - middle, axis=1).max())

    def surface(self) -> Surface:
        """What a camera sees, in O: `vertices` (V, 3), `faces` (F, 3) and, for a textured scan, `uv` (V, 2)."""
        if self._look is None:
            return surface_of(self.parts)
        if not isinstance(self._look, MeshFile):
            return surface_of([part + self.origin for part in self._look])
        stored = read_surface(self._look.path)
        stored = wound_outward(stored, str(self._look.path))
        is_mirrored = np.prod(np.broadcast_to(self._look.scale, 3)) < 0  # which turns a mesh inside out
        faces = stored.faces[:, ::-1] if is_mirrored else stored.faces
        return Surface(stored.vertices * self._look.scale + self.origin, faces, stored.uv)

    def _fingerprint_(self) -> list[object]:
        """All that a run depends on: not where its files lie, nor last digits, which differ between processors."""
        measures = [self.mass, self.rgb, self.centre_of_mass, self.origin, self.friction, self.squeeze_limit]
        if self.inertia is not None:
            measures.append(self.inertia * 1e4)
        solids = list(self.parts)
        files = []
        if isinstance(self._look, MeshFile):
            measures.append(self._look.scale)
            files = [_content_digest(file) for file in (self._look.path, self._look.texture)]
        else:
            solids += self._look or ()
        corners = [np.unique(_in_millionths(solid), axis=0) for solid in solids]
        rounded = [None if measure is None else _in_millionths(measure) for measure in measures]
        return [self.name, corners, rounded, files]

    def __repr__(self) -> str:
        mass = "mass unknown" if self.mass is None else f"{self.mass * 1e3:.0f} g"
        parts = counted(len(self.parts), "part")
        return f"Object({self.name!r}, {self.length * 1e3:.0f} mm long, {mass}, {parts})"


def _in_millionths(values: ArrayLike) -> Array:
    # The odd offset keeps round numbers away from the edge between two results.
    return np.floor(np.multiply(values, 1e6) + 0.3713).astype(np.int64)


def _content_digest(file: Path | None) -> str | None:
    if file is None or not file.is_file():
        return None
    return hashlib.sha256(file.read_bytes()).hexdigest()


def surface_of(parts: tuple[Array, ...] | list[Array]) -> Surface:
    """One mesh of the hulls of `parts`, each (N, 3)."""
    starts = np.cumsum([0, *map(len, parts[:-1])])
    faces = [_convex.triangles(part) + start for part, start in zip(parts, starts, strict=True)]
    return Surface(np.concatenate(parts), np.concatenate(faces))
