"""Reading objects from their files."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np

from labkit._arguments import Array
from labkit._files import user_path
from labkit._notices import notice
from labkit._parallel import run_each
from labkit.errors import FileError, InputError, UnknownNameError
from labkit.objects import _convex
from labkit.objects._decompose import convex_parts
from labkit.objects._find import find_objects
from labkit.objects._household import household
from labkit.objects._meshes import damaged, read_surface, read_vertices, wound_outward
from labkit.objects._object import MeshFile, Object, Source
from labkit.objects._scans import read_scan

Objects = Mapping[str, Object] | Iterable[Object]
Units = Literal["m", "cm", "mm", "in"]
#: Convex parts in the units of their files, what is seen, and those units.
_Read = tuple[list[Array], MeshFile | None, Units]

_METRES = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}


def load_objects(
    source: str | os.PathLike[str] | None = None,
    *,
    names: Sequence[str] | None = None,
    units: Units | None = None,
) -> dict[str, Object]:
    """Load objects as they are stored.

    Args:
        source: the folder of a Google Scanned Object; an OBJ, STL or PLY mesh; or a folder of any of these.
            By default, the built-in household set.
        names: load only these.
        units: of the files. By default, an object up to 1.5 across is in metres, and one from 10 up in millimetres.

    Returns:
        Each object, by its name.
    """
    if units not in (None, *_METRES):
        raise UnknownNameError.among("unit", units, _METRES)
    if source is None:
        built_in = {thing.name: thing for thing in household()}
        return {name: built_in[name] for name in _chosen(list(built_in), names)}
    if not isinstance(source, str | os.PathLike):
        raise InputError(
            f"source must be a path, not {type(source).__name__}. To choose objects, use names=."
        )
    found = find_objects(user_path(source).resolve())
    chosen = _chosen(list(found), names)
    label = "Reading objects" if len(chosen) > 100 else None
    return dict(run_each(lambda name: read_object(name, found[name], units), chosen, jobs=1, label=label))


def as_objects(objects: Objects | None) -> list[Object]:
    """A checked list of at least one object. None stands for the built-in set."""
    if objects is None:
        objects = load_objects()
    if isinstance(objects, Mapping):
        objects = objects.values()
    things = list(objects) if isinstance(objects, Iterable) else []
    if not things or not all(isinstance(thing, Object) for thing in things):
        raise InputError(
            "objects must be a list of at least one Object, or what load_objects(folder) returns."
        )
    return things


def _chosen(known: list[str], names: Sequence[str] | None) -> Sequence[str]:
    names = [names] if isinstance(names, str) else names
    for name in names or ():
        if name not in known:
            raise UnknownNameError.among("object", name, known)
    return known if names is None else names


def read_object(name: str, path: Path, units: Units | None) -> Object:
    """The object in the file or folder `path`."""
    if path.is_file():
        parts, look, units = _from_mesh(path, path, None, units)
    elif (path / "meshes/model.obj").is_file():  # Google's own layout
        texture = path / "materials/textures/texture.png"
        parts, look, units = _from_mesh(path, path / "meshes/model.obj", texture, units)
    else:
        parts, look, units = _from_scan(path, units)
    in_metres = tuple(part * _METRES[units] for part in parts)
    try:
        return Object(name, in_metres, rgb=_colour_for(name), _look=look, _source=Source(path, units))
    except InputError as error:
        raise FileError(f"{path}: {error}") from None


def _from_mesh(path: Path, file: Path, texture: Path | None, units: Units | None) -> _Read:
    surface = read_surface(file)
    if _convex.volume(surface.vertices) == 0:
        raise damaged(file, "it is flat, and has no volume")
    units = units or _guessed_units(path, surface.vertices)
    wound_outward(
        surface, str(file)
    )  # for its notice. Only cameras mind winding, so `Object.surface` repairs it.
    return convex_parts(surface, file), MeshFile(file, _METRES[units], texture), units


def _from_scan(folder: Path, units: Units | None) -> _Read:
    scan = read_scan(folder / "model.xml")
    parts = [read_vertices(folder / mesh.file) * mesh.scale for mesh in scan.parts]
    units = units or _guessed_units(folder, np.concatenate(parts))
    if scan.look is None:
        return parts, None, units
    read_vertices(folder / scan.look.file)  # so that damage shows now, and not after a long pour
    texture = None if scan.texture is None else folder / scan.texture
    return parts, MeshFile(folder / scan.look.file, scan.look.scale * _METRES[units], texture), units


def _colour_for(name: str) -> tuple[float, float, float]:
    """Random, but always the same for one name."""
    rng = np.random.default_rng(zlib.crc32(name.encode(errors="replace")))
    red, green, blue = rng.uniform(0.25, 0.9, 3).tolist()
    return red, green, blue


def _guessed_units(path: Path, points: Array) -> Units:
    size = float(np.ptp(points, axis=0).max())
    if size <= 1.5:
        return "m"
    if size >= 10:
        notice(f"{path.name} measures {size:.4g} across, so it is taken to be in millimetres.")
        return "mm"
    raise FileError(
        f"{path} measures {size:.3g} across: larger than a bin in metres, and a speck in millimetres. "
        'Say which unit it is in: `--units cm`, or units="cm" in Python (m, cm, mm or in).'
    )
