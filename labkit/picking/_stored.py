"""What episode.json and results.json must hold. A key with a default is optional."""

from __future__ import annotations

from typing import Any

import pydantic

from labkit.picking._attempt import Attempt
from labkit.picking._cell import Gripper


class _SavedLog(pydantic.BaseModel):
    attempts: tuple[Attempt, ...]
    joint_speed: tuple[float, ...]
    joint_torque: tuple[float, ...]
    sensors: tuple[str, ...] = ()
    damaged: tuple[str, ...] = ()
    left_when_said_empty: int | None = None


class EpisodeFile(_SavedLog):
    gripper: Gripper


class _SavedFill(pydantic.BaseModel):
    settled: bool
    ejected: int
    finite: bool


class _SavedBin(_SavedLog):
    seed: int
    poured: int
    fill: _SavedFill
    planning: tuple[float, ...] = ()


class ResultsFile(pydantic.BaseModel):
    setup: dict[str, Any]
    bins: list[_SavedBin]
    notes: tuple[Any, ...] = ()
