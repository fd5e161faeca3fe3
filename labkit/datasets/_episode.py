"""Reading one episode."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import h5py
import mujoco

from labkit._arguments import Array, as_count
from labkit._files import user_path
from labkit.camera import Camera, Frame
from labkit.datasets._frame_index import Frames, chosen_frames, read_frames
from labkit.datasets._manifest import RECORDER_FORMAT, Entry, checksum, refuse_later_format
from labkit.datasets._models._stored import OtherVersionError, StoredModel, outline
from labkit.datasets._sensing import go_to, key_of
from labkit.datasets._state import RARE_STATE, STATE
from labkit.errors import FileError, InputError, UnknownNameError
from labkit.scene import Scene

#: Bytes in one array that is read whole. A small file can declare an enormous one.
_LARGEST_READ = 4_000_000_000
_LONGEST_STREAM = 10_000_000


class Episode:
    """One HDF5 file. `episode["state/qpos"]` is a whole stream, and `episode["state/qpos", 7]` one frame of it.

    Frames may also be chosen by a slice or a list, as in numpy. Only what is asked for is read, and the file is
    not kept open.

    Args:
        path: the episode's file, in its dataset's folder.

    Attributes:
        path: the same, made absolute.
        streams: the shape of each stream, whose first axis is the frame.
        seed: the seed that the task was given.
        settings: how it was recorded, as in the dataset's manifest.
        outcome: what the task reported, such as {"target": "red_cube", "success": True}.
        task: what was to be done, in words, if the recording says.
        control_period: seconds for which each row of an action is held.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = as_path(path, "An episode")
        self.streams: dict[str, tuple[int, ...]] = {}
        with self._open() as file:
            self._format = int(file.attrs["format"])
            refuse_later_format(self.path, self._format, RECORDER_FORMAT)
            self.seed = int(file.attrs["seed"])
            self.settings: dict[str, Any] = dict(json.loads(file.attrs["settings"]))
            self.outcome: dict[str, Any] = dict(json.loads(file.attrs["outcome"]))
            self.task = str(json.loads(file.attrs.get("task", '""')))
            self.control_period = float(file.attrs["control_period"])
            self._model_name = str(file.attrs["model"])
            self._cameras = {key: str(each.attrs["name"]) for key, each in file.get("cameras", {}).items()}
            self._lenses = {
                key: (tuple(each.attrs.get("distortion", ())), bool(each.attrs.get("fisheye", False)))
                for key, each in file.get("cameras", {}).items()
            }
            self._frames = len(file["time"])
            file.visititems(self._note_stream)

    @property
    def cameras(self) -> list[str]:
        """The recorded cameras, as the streams name them."""
        return list(self._cameras)

    def __len__(self) -> int:
        return self._frames

    def __getitem__(self, which: str | tuple[str, Frames]) -> Array:
        name, frames = which if isinstance(which, tuple) and len(which) == 2 else (which, None)
        if not isinstance(name, str):
            raise InputError(
                'Ask for a stream, as episode["time"], or for frames of it, as episode["time", 1:3].'
            )
        chosen = chosen_frames(slice(None) if frames is None else frames, self._length_of(name))
        return self._read({name: chosen})[name]

    def scene(self, frame: int) -> Scene:
        """A new simulation in the state of `frame`, ready to be stepped.

        Args:
            frame: counted from 0, or back from the end if it is negative.
        """
        frame = self._index(frame)
        with self._plain_errors():
            return go_to(Scene(self._stored_model.model), self._states, frame)

    def frame(self, frame: int, camera: str) -> Frame:
        """What `camera` recorded, as a `Frame` with `points` and `mask`. Its normals come from its depth.

        Args:
            frame: counted from 0, or back from the end if it is negative.
            camera: one of `cameras`, or its name in the model.
        """
        lens = self._camera(frame, camera)
        depth, ids, rgb = (self[f"cameras/{lens.name}/{kind}", frame] for kind in ("depth", "ids", "rgb"))
        try:
            scene = self.scene(frame)
        except OtherVersionError:
            scene = self._outline
        recorded = Frame.from_arrays(lens, depth, rgb=rgb, geom_ids=ids, scene=scene)
        return dataclasses.replace(recorded, backend=self.settings["backend"])

    def __repr__(self) -> str:
        head = f"Episode(seed {self.seed}, {len(self)} frames, {self.outcome})"
        wide = max(map(len, self.streams))
        shown = (item for item in self.streams.items() if 0 not in item[1])
        return "\n".join([head, *(f"  {name:<{wide}}  {shape}" for name, shape in shown)])

    def _length_of(self, stream: str) -> int:
        if stream not in self.streams:
            raise UnknownNameError.among("stream", stream, self.streams)
        shape = self.streams[stream]
        if not shape or shape[0] > _LONGEST_STREAM:
            raise FileError(f"{self.path} is damaged, or is not an episode: {stream} has the shape {shape}.")
        return shape[0]

    def _read(self, frames_of: Mapping[str, Array]) -> dict[str, Array]:
        """Some frames of each of some streams, with the file opened once."""
        values = {}
        with self._open() as file:
            for name, frames in frames_of.items():
                length = self._length_of(name)
                if file[name].nbytes * frames.size > _LARGEST_READ * length:
                    raise FileError(
                        f"{name} in {self.path} is over the limit of 4 GB for one read. Read it by frames."
                    )
                values[name] = read_frames(file[name], frames)
        return values

    def _camera(self, frame: int, name: str) -> Camera:
        key = self._key(name)
        K, X_WC = (self[f"cameras/{key}/{kind}", frame] for kind in ("K", "X_WC"))
        with self._plain_errors():
            height, width = self.streams[f"cameras/{key}/depth"][1:]
            distortion, fisheye = self._lenses[key]
            return Camera(
                width=width,
                height=height,
                fx=K[0, 0],
                fy=K[1, 1],
                cx=K[0, 2],
                cy=K[1, 2],
                X_WC=X_WC,
                name=key,
                distortion=distortion,
                fisheye=fisheye,
            )

    def _key(self, camera: str) -> str:
        if not isinstance(camera, str) or key_of(camera) not in self._cameras:
            raise UnknownNameError.among("recorded camera", camera, self._cameras)
        return key_of(camera)

    def _index(self, frame: int) -> int:
        return as_count(frame, "frame", least=-len(self), most=len(self) - 1) % len(self)

    @cached_property
    def _stored_model(self) -> StoredModel:
        return StoredModel(self.path.parent, self._model_name)

    @cached_property
    def _outline(self) -> Scene:
        with self._open() as file:
            return Scene(outline({kind: each[...] for kind, each in file["names"].items()}))

    @cached_property
    def _states(self) -> dict[str, Array]:
        fields = [*STATE, *(field for field in RARE_STATE if f"state/{field}" in self.streams)]
        return {"time": self["time"]} | {f"state/{field}": self[f"state/{field}"] for field in fields}

    def _entry(self) -> Entry:
        return Entry(
            seed=self.seed,
            frames=len(self),
            bytes=self.path.stat().st_size,
            sha256=checksum(self.path),
            model=self._model_name,
            outcome=self.outcome,
        )

    def _note_stream(self, name: str, item: Any) -> None:
        if isinstance(item, h5py.Dataset) and not name.startswith("names/"):
            if item.external or item.is_virtual:
                raise FileError(f"{name} in {self.path} points to another file, and an episode is one file.")
            self.streams[name] = item.shape

    @contextlib.contextmanager
    def _open(self) -> Iterator[h5py.File]:
        if not self.path.is_file():
            raise FileError(f"There is no episode at {self.path}.")
        # Opened by Python: HDF5's own locks fail on many network disks, and clash with a user's open h5py.File.
        with self._plain_errors(), self.path.open("rb") as raw, h5py.File(raw, "r") as file:
            yield file

    @contextlib.contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except (
            OSError,
            AttributeError,  # h5py gives None for a group that it cannot open
            KeyError,
            IndexError,
            TypeError,
            ValueError,
            RuntimeError,
            mujoco.FatalError,
        ) as error:
            why = " ".join(str(error).split())[:200].strip("\"'.")
            raise FileError(f"{self.path} is damaged, or is not an episode: {why}.") from None


def as_path(value: object, what: str) -> Path:
    if not isinstance(value, str | os.PathLike) or not str(value):
        raise InputError(f"{what} is given by its path, not by {value!r:.60}.")
    return user_path(value).absolute()
