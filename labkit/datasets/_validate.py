"""Checking a dataset: its files first, then whether its streams agree with each other."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

import mujoco

from labkit._notices import counted
from labkit._parallel import run_each
from labkit.camera import has_opengl
from labkit.datasets._checks._geometry import GeometryCheck
from labkit.datasets._checks._noise import noise_faults
from labkit.datasets._checks._readings import ReadingsCheck
from labkit.datasets._checks._replay import ReplayCheck
from labkit.datasets._checks._schema import schema_faults
from labkit.datasets._dataset import Dataset, DatasetLike, as_dataset
from labkit.datasets._episode import Episode
from labkit.datasets._manifest import Entry, damage_to, episode_files, path_of
from labkit.datasets._report import Fault, Report
from labkit.datasets._sensing import Backend
from labkit.datasets._state import without_control_callback
from labkit.errors import LabkitError

#: The kinds of fault that rest on the physics, which changes a little from one MuJoCo to the next.
_PHYSICAL_KINDS = ("replay", "touch")


class _Findings(NamedTuple):
    """One episode's faults, and how many of its frames differ in a way that another MuJoCo could explain."""

    faults: list[Fault]
    unconfirmed_frames: int = 0


def validate(dataset: DatasetLike, *, seeds: Iterable[int] | None = None, jobs: int | None = None) -> Report:
    """Check the files, and every frame's pictures, poses, touch and action against the recorded state.

    Args:
        dataset: a `Dataset`, or its folder.
        seeds: those of the episodes to check. By default, all.
        jobs: how many processes to use. By default every core, or one on a JupyterHub.

    Returns:
        A report, which is true if no fault was found.
    """
    dataset = as_dataset(dataset)
    entries = dataset._entries(seeds)
    settings = dataset._manifest.settings
    faults: list[Fault] = []
    notes: list[str] = []

    was_drawn_by_opengl = settings.get("backend") == "opengl"
    backend: Backend = "opengl" if was_drawn_by_opengl and has_opengl() else "rays"
    if was_drawn_by_opengl and backend == "rays":
        notes.append("Colours were not checked: OpenGL drew them, and it does not start here.")

    unconfirmed_frames = 0
    check_one = functools.partial(_check_episode, dataset.path, settings, backend)
    for _, findings in run_each(check_one, entries, jobs=jobs, label="Episodes"):
        faults += findings.faults
        unconfirmed_frames += findings.unconfirmed_frames
    if unconfirmed_frames:
        recorded_with = dataset._manifest.versions.get("mujoco")
        notes.append(
            f"The action or touch of {counted(unconfirmed_frames, 'frame')} could not be confirmed: MuJoCo "
            f"{mujoco.__version__} simulates them differently. To check those, install MuJoCo {recorded_with}."
        )

    unlisted = []
    if seeds is None:
        unlisted = _unlisted_files(dataset)
        unrecorded = set(dataset._manifest.seeds) - set(dataset.seeds)
        if unrecorded:
            notes.append(
                f"The recording stopped {counted(len(unrecorded), 'episode')} short. Repeat its command to go on."
            )
    return Report(
        episodes=len(entries) + len(unlisted),
        frames=sum(entry.frames for entry in entries),
        faults=tuple(sorted(faults + unlisted, key=lambda fault: fault.episode)),
        notes=tuple(notes),
    )


def _check_episode(folder: Path, settings: dict[str, Any], backend: Backend, entry: Entry) -> _Findings:
    try:
        damage = damage_to(folder, entry)
        if not damage:
            episode = Episode(path_of(folder, entry.seed))
            listed = (entry.seed, entry.frames, entry.model, settings)
            if (episode.seed, len(episode), episode._model_name, episode.settings) == listed:
                with without_control_callback():
                    return _check_streams(episode, backend)
            damage = f"{episode.path.name} and the manifest differ in its seed, length, model or settings"
    except LabkitError as error:
        damage = str(error).rstrip(".")
    return _Findings([Fault(entry.seed, None, "", "file", damage)])


def _check_streams(episode: Episode, backend: Backend) -> _Findings:
    faults = list(schema_faults(episode))
    if faults:
        return _Findings(faults)
    faults = _one_a_reading(ReadingsCheck(episode, backend).faults(), GeometryCheck(episode).faults())
    faults += noise_faults(episode)
    faults += ReplayCheck(episode).faults()
    if episode._stored_model.exact is not None:
        return _Findings(faults)
    unconfirmed = {fault.frame for fault in faults if fault.kind in _PHYSICAL_KINDS}
    return _Findings([fault for fault in faults if fault.kind not in _PHYSICAL_KINDS], len(unconfirmed))


def _one_a_reading(of_readings: Iterable[Fault], of_geometry: Iterable[Fault]) -> list[Fault]:
    """Both checks find most faults. The geometry knows more mistakes of depth, and nothing of delays."""
    faults = {(fault.frame, fault.stream): fault for fault in of_readings}
    for fault in of_geometry:
        known = faults.get((fault.frame, fault.stream))
        if known is None or known.kind == "depth":
            faults[fault.frame, fault.stream] = fault
    return sorted(faults.values(), key=lambda fault: fault.frame or 0)


def _unlisted_files(dataset: Dataset) -> list[Fault]:
    faults = []
    listed = set(dataset.seeds)
    for seed, path in episode_files(dataset.path).items():
        if seed not in listed:
            message = (
                f"{path.name} is not in the manifest, so it has no checksum. "
                "Repeat the recording's command to list it"
            )
            faults.append(Fault(seed, None, "", "file", message))
    return faults
