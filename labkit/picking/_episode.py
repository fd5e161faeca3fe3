"""The record of picking from one heap."""

from __future__ import annotations

import dataclasses
import io
import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from labkit._arguments import Array
from labkit._files import write_whole
from labkit._notices import counted
from labkit._saved import saved_run
from labkit.errors import FileError
from labkit.heaps import Heap
from labkit.picking._attempt import Attempt
from labkit.picking._cell import Gripper
from labkit.picking._stored import EpisodeFile

_FORMAT = 1
_HEADINGS = ("Target", "Lifted", "Outcome", "Neighbours", "Depth: objects, hand", "Anomalies", "Ejected")
_HEAP = "heap.json"
_LOG = "episode.json"
_POSES = "poses.npz"
NOT_RECORDED = "not recorded"


@dataclass(frozen=True, eq=False, repr=False)
class Episode:
    """The record of picking from one heap, which `Replay` shows again.

    Attributes:
        heap: as it was at the start.
        gripper: "ur5" or "floating".
        attempts: each `Attempt`, in order.
        time: (T,) seconds, 40 ms apart.
        qpos: (T, nq): the cell's positions at those times.
        joint_speed: rad/s, the peak of each of the arm's joints. Empty for the floating gripper.
        joint_torque: N m, likewise.
        sensors: the name and the noise of each sensor that the policy and the motions used. Empty if not recorded.
        damaged: the objects that were squeezed harder than their `squeeze_limit`, delivered or not.
        left_when_said_empty: the number of objects in the bin when the policy called it empty; None if it never did.
    """

    heap: Heap
    gripper: Gripper
    attempts: tuple[Attempt, ...]
    time: Array
    qpos: Array
    joint_speed: tuple[float, ...]
    joint_torque: tuple[float, ...]
    sensors: tuple[str, ...] = ()
    damaged: tuple[str, ...] = ()
    left_when_said_empty: int | None = None

    @property
    def verified(self) -> int:
        """The number of objects that were deposited."""
        return len({attempt.target for attempt in self.attempts if attempt.verified})

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write heap.json, poses.npz and, last, episode.json.

        Args:
            folder: where to write them. It is made if it is missing.
        """
        folder = Path(folder)
        poses = io.BytesIO()
        np.savez_compressed(poses, time=self.time, qpos=self.qpos)
        self.heap.save(folder / _HEAP)
        write_whole(folder / _POSES, poses.getvalue())
        write_whole(folder / _LOG, json.dumps({"format": _FORMAT, **self._log()}, indent=1) + "\n")

    def _log(self) -> dict[str, Any]:
        return {
            "gripper": self.gripper,
            "sensors": self.sensors,
            "damaged": self.damaged,
            "left_when_said_empty": self.left_when_said_empty,
            "joint_speed": self.joint_speed,
            "joint_torque": self.joint_torque,
            "attempts": [dataclasses.asdict(attempt) for attempt in self.attempts],
        }

    @classmethod
    def load(
        cls, folder: str | os.PathLike[str], *, objects: str | os.PathLike[str] | None = None
    ) -> Episode:
        """A saved episode.

        Args:
            folder: the one that `save` wrote, such as picks/bin-0.
            objects: the folder of its scans or meshes, if that has moved.
        """
        folder = Path(folder)
        if not (folder / _LOG).is_file():
            raise FileError(f"{folder} is not an episode that labkit can load: it has no {_LOG}.")
        fix = "Run the episode again."
        with saved_run(
            folder, kind="saved episode", file=_LOG, subfolder="", version=_FORMAT, fix=fix
        ) as saved:
            log = EpisodeFile.model_validate(saved)
        time, qpos = _read_poses(folder)
        heap = Heap.load(folder / _HEAP, objects=objects)
        return cls(heap=heap, time=time, qpos=qpos, **dict(log))

    def __repr__(self) -> str:
        if not self.attempts and not self.left_when_said_empty:
            return "No attempts: the bin was empty when the episode began."
        attempts = counted(len(self.attempts), "attempt")
        lines = [f"{self.verified} of {len(self.heap.objects)} objects verified, in {attempts}"]
        rows = [_HEADINGS, *(_row(attempt) for attempt in self.attempts)]
        widths = [max(len(text) for text in column) for column in zip(*rows, strict=True)]
        for row in rows:
            padded = [text.ljust(width) for text, width in zip(row, widths, strict=True)]
            lines.append("  ".join(padded).rstrip())
        if self.left_when_said_empty is not None:
            lines.append(f"The policy called the bin empty, with {self.left_when_said_empty} left in it.")
        lines.append(sensors_line(self.sensors))
        return "\n".join(lines)


def _row(attempt: Attempt) -> tuple[str, ...]:
    physics = attempt.physics
    return (
        (attempt.target or "none")[:24],
        "yes" if attempt.lifted else "no",
        attempt.cause or "verified",
        f"{1e3 * physics.neighbour_speed:.0f} mm/s",
        f"{1e3 * physics.object_depth:.1f}, {1e3 * physics.gripper_depth:.1f} mm",
        str(physics.anomalies),
        str(len(physics.ejected)),
    )


def _read_poses(folder: Path) -> tuple[Array, Array]:
    try:
        with (folder / _POSES).open("rb") as file, np.load(file) as poses:
            return poses["time"], poses["qpos"]
    except Exception:  # zipfile and numpy raise many kinds for a damaged file
        raise FileError(
            f"{folder} is not an episode that labkit can load: {_POSES} is damaged or missing."
        ) from None


def sensors_line(names: Sequence[str]) -> str:
    return f"Sensors: {', '.join(names) or NOT_RECORDED}"
