"""A sensor that is only proposed: a type and a pose, with no body."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from labkit._arguments import Array
from labkit._axes import X_SC
from labkit._documents import read_json
from labkit._files import user_path
from labkit.camera import Camera
from labkit.coverage._reading.fields import Fields, items
from labkit.coverage._reading.messages import at
from labkit.coverage._reading.values import Count, Number, Rpy, Text, Triple
from labkit.coverage._sensors.angles import rotation
from labkit.coverage._sensors.catalog import sensor_type
from labkit.coverage._sensors.views import FieldOfView, Frustum
from labkit.errors import InputError

#: Of report.json and placements.json.
FORMAT_VERSION = 1

_EXAMPLE = '{"type": "oakd_camera", "pos": [1, 1, 2.4], "rpy": [0, 0.5, 0.8]}'


@dataclass(frozen=True)
class Placement:
    """A sensor that is only proposed, and has no body.

    Attributes:
        type: a name in the catalogue, or its short name.
        pos: (3,), metres; where its lens is in the world.
        rpy: (3,), radians, Rz(yaw) Ry(pitch) Rx(roll). Zero looks along +x, and a positive pitch looks down.
        config: any of `near` and `far` in metres; for a camera, also `fovy` in degrees, `width` and `height`,
            or a calibration as `K`, `distortion` and `fisheye`.
        label: what reports call it; by default its type and its number.
    """

    type: str
    pos: Sequence[float]
    rpy: Sequence[float] = (0.0, 0.0, 0.0)
    config: Mapping[str, Any] = field(default_factory=dict, hash=False)
    label: str = ""

    def __post_init__(self) -> None:
        entry = _Entry.check(type=self.type, pos=self.pos, rpy=self.rpy, config=self.config, label=self.label)
        kind = sensor_type(entry.type)
        kind.view(entry.config)  # fails on a config that does not fit this type
        config = _Config.read(entry.config).stated()
        self.__dict__.update(type=kind.name, pos=entry.pos, rpy=entry.rpy, config=config, label=entry.label)

    @classmethod
    def look_at(cls, type: str, pos: ArrayLike, target: ArrayLike, **others: Any) -> Placement:
        """A placement that faces a point, with no roll.

        Args:
            type: a name in the catalogue, or its short name.
            pos: (3,), metres; where its lens is in the world.
            target: (3,), metres; the point in the middle of its view.
            others: `config` and `label`.
        """
        aim = _Aim.check(pos=pos, target=target)
        x, y, z = np.subtract(aim.target, aim.pos)
        if not (x or y or z):
            raise InputError("pos and target are the same point, so there is no direction to look in.")
        pitch = math.atan2(-z, math.hypot(x, y))
        yaw = math.atan2(y, x)
        return cls(type, aim.pos, (0, pitch, yaw), **others)

    @property
    def X_WS(self) -> Array:
        """The 4 x 4 pose of the sensor's frame S, which has x forward and z up."""
        X_WS = np.eye(4)
        X_WS[:3, :3] = rotation(*self.rpy)
        X_WS[:3, 3] = self.pos
        return X_WS

    @property
    def view(self) -> FieldOfView:
        """Its type's field of view, with `config` applied."""
        return sensor_type(self.type).view(self.config)

    @property
    def cost(self) -> float:
        """Its type's price in the catalogue."""
        return sensor_type(self.type).cost

    @property
    def camera(self) -> Camera:
        """The same view for `lk.capture`."""
        view = self.view
        if not isinstance(view, Frustum):
            raise InputError(f"A {self.type} is no camera. For its point cloud, use lk.coverage.scan.")
        return view.camera.moved(self.X_WS @ X_SC)

    def to_json(self) -> dict[str, Any]:
        """Its entry in a file of placements."""
        entry: dict[str, Any] = {"type": self.type, "pos": list(self.pos), "rpy": list(self.rpy)}
        if self.config:
            entry["config"] = dict(self.config)
        if self.label:
            entry["label"] = self.label
        return entry


PlacementsLike = str | os.PathLike[str] | Placement | Iterable[Placement | Mapping[str, Any]]


def load_placements(source: PlacementsLike) -> list[Placement]:
    """Placements, checked.

    Args:
        source: a JSON file, which may be a search's or a report; a list like the file's; or one placement.
    """
    if isinstance(source, str | os.PathLike):
        path = user_path(source)
        content = read_json(path, f"Placements look like [{_EXAMPLE}].")
        with at(path):
            version = content.get("format_version", 1) if isinstance(content, dict) else 1
            if _Header.check(format_version=version).format_version > FORMAT_VERSION:
                raise InputError("A newer labkit wrote this file. Update labkit to read it.")
            return load_placements(items(content, "placements", _EXAMPLE))
    if isinstance(source, Placement):
        return [source]
    listed = list(source) if isinstance(source, Iterable) and not isinstance(source, Mapping) else source
    placements = []
    for number, given in enumerate(items(listed, "placements", _EXAMPLE), start=1):
        if not isinstance(given, Placement):
            with at(f"placement {number}"):
                given = Placement(**_Entry.read(given).stated())
        placements.append(given)
    return placements


def changed(placement: Placement, **fields: Any) -> Placement:
    """`dataclasses.replace` without the checks, which would take a third of a search's time."""
    duplicate = object.__new__(type(placement))
    vars(duplicate).update(vars(placement), **fields)
    return duplicate


class _Entry(Fields):
    """A placement as it is written."""

    type: Text
    pos: Triple
    rpy: Rpy = (0.0, 0.0, 0.0)
    config: dict[Any, Any] = Field(default_factory=dict)
    label: Text = ""


class _Config(Fields, extra="allow"):
    """Numbers by any names, since each field of view says for itself which names it takes."""

    k: list[Number] | None = None
    distortion: list[Number] | None = None
    fisheye: bool | None = None

    __pydantic_extra__: dict[str, Number | None] = Field(init=False)


class _Aim(Fields):
    pos: Triple
    target: Triple


class _Header(Fields):
    format_version: Count
