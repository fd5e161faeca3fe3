"""What episode.json and results.json must hold. A key with a default is optional."""

from __future__ import annotations

from typing import Any

import pydantic

from labkit.picking._cell import Gripper
from labkit.picking._monitor import Disturbance


class _SavedAttempt(pydantic.BaseModel):
    target: str | None
    cause: str | None
    lifted: bool
    released: bool
    start: float
    end: float
    physics: Disturbance


class _SavedLog(pydantic.BaseModel):
    attempts: list[_SavedAttempt]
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
