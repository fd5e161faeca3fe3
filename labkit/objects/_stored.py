"""An object as the files of heaps and runs hold it."""

from __future__ import annotations

import dataclasses
import os
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pydantic

from labkit._saved import Vector
from labkit.errors import FileError
from labkit.objects import _convex
from labkit.objects._find import is_object
from labkit.objects._load import Units, load_objects, read_object
from labkit.objects._object import Object
from labkit.objects._preparation import Preparation
from labkit.objects._prepare import prepare
from labkit.objects._varied import with_mass

_Positive = Annotated[pydantic.FiniteFloat, pydantic.Field(gt=0)]


class StoredObject(pydantic.BaseModel):
    """A prepared object in a heap's file: by its source, or whole if it was made in code.

    Attributes:
        name: the object's.
        mass: kg.
        preparation: what was done to it.
        source: its file or folder, or None for a built-in object.
        units: of that file.
        volume: m³ of its parts, by which a changed file is noticed.
        rgb: its colour, each channel from 0 to 1.
        centre_of_mass: (3,) metres.
        inertia: (3, 3) kg m².
        parts: the (N, 3) corners of each part, in metres.
        friction: its own sliding coefficient, if it has one.
        squeeze_limit: newtons, if it can be damaged.
    """

    name: str
    mass: _Positive
    preparation: Preparation
    source: str | None = None
    units: Units | None = None
    volume: float | None = None
    rgb: Vector | None = None
    centre_of_mass: Vector | None = None
    inertia: tuple[Vector, Vector, Vector] | None = None
    parts: list[list[Vector]] | None = None
    friction: _Positive | None = None
    squeeze_limit: _Positive | None = None

    @pydantic.model_validator(mode="after")
    def _is_whole(self) -> StoredObject:
        needed = ["volume"] if self.parts is None else ["rgb", "centre_of_mass", "inertia"]
        missing = [name for name in needed if getattr(self, name) is None]
        if self.parts is None and "source" not in self.model_fields_set:
            missing.append("source")
        if missing:
            raise ValueError(f"it lacks {missing[0]!r}")
        return self

    def restore(self, folder: str | os.PathLike[str] | None, path: Path) -> Object:
        """Make the object again.

        Args:
            folder: where the objects' files are, if they have moved.
            path: the heap's file, for messages.
        """
        thing = self._solid(folder, path)
        if self.friction is None and self.squeeze_limit is None:
            return thing
        return dataclasses.replace(thing, friction=self.friction, squeeze_limit=self.squeeze_limit)

    def _solid(self, folder: str | os.PathLike[str] | None, path: Path) -> Object:
        if self.parts is not None:
            assert self.rgb is not None
            return Object(
                self.name,
                tuple(np.array(part) for part in self.parts),
                self.mass,
                self.rgb,
                centre_of_mass=np.array(self.centre_of_mass),
                inertia=np.array(self.inertia),
                preparation=self.preparation,
            )
        thing = prepare(self._loaded(folder, path), self.preparation)
        assert self.volume is not None and thing.mass is not None
        if not np.isclose(_volume(thing), self.volume, rtol=0.02, atol=0):
            raise FileError(f"{self.name} has changed shape since {path} was saved. Fill the bin again.")
        if np.isclose(self.mass, thing.mass, rtol=1e-6, atol=0):
            return thing
        return with_mass(thing, self.mass)

    def _loaded(self, folder: str | os.PathLike[str] | None, path: Path) -> Object:
        if self.source is None:
            return load_objects(names=[self.name])[self.name]
        source = Path(self.source) if folder is None else Path(folder, Path(self.source).name)
        if is_object(source):
            return read_object(self.name, source.absolute(), self.units)
        if folder is not None:
            return load_objects(folder, names=[self.name], units=self.units)[self.name]
        raise FileError(
            f"{path} needs {self.name} from {source}, which is not there. "
            "Say where the objects are now: Heap.load(path, objects=FOLDER)."
        )


def as_entry(thing: Object) -> dict[str, Any]:
    """The fields of a `StoredObject`, for a prepared object."""
    assert thing.preparation and thing.inertia is not None and thing.centre_of_mass is not None
    entry = {"name": thing.name, "mass": thing.mass, "preparation": dataclasses.asdict(thing.preparation)}
    for key in ("friction", "squeeze_limit"):
        if getattr(thing, key) is not None:
            entry[key] = getattr(thing, key)
    source = thing._source
    if source is not None:
        path = None if source.path is None else str(source.path)
        return entry | {"source": path, "units": source.units, "volume": _volume(thing)}
    # Made in code, so there is no file to name.
    return entry | {
        "rgb": list(map(float, thing.rgb)),
        "centre_of_mass": thing.centre_of_mass.tolist(),
        "inertia": thing.inertia.tolist(),
        "parts": [part.tolist() for part in thing.parts],
    }


def summary(thing: Object) -> str:
    """A prepared object's name, mass and volume, as the file of a run lists it. Every processor agrees on it."""
    millilitres = 1e6 * sum(map(_convex.volume, thing.parts))
    return f"{thing.name}, {thing.mass:.4g} kg, {millilitres:.3g} ml"


def _volume(thing: Object) -> float:
    return float(f"{sum(map(_convex.volume, thing.parts)):.5g}")
