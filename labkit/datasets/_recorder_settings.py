"""A recorder's arguments, checked before the first step, as the settings that its dataset keeps."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from labkit import lidar
from labkit._arguments import as_choice, as_count, as_number
from labkit._mjmodel import title_of
from labkit.camera import Camera
from labkit.datasets._models._plugins import plugin_names
from labkit.datasets._sensing import key_of
from labkit.datasets._step_log import OwnStream
from labkit.errors import InputError, UnknownNameError
from labkit.noise import Effect, Sensor
from labkit.scene import Scene


def recorder_settings(
    scene: Scene,
    cameras: Sequence[str] | None,
    fps: float,
    width: int | None,
    height: int | None,
    lidars: Sequence[str],
    lidar_noise: bool,
    backend: str,
) -> dict[str, Any]:
    plugin_names(scene.model)  # which refuses a plugin that could not be stored
    camera_names = _names(scene.cameras if cameras is None else cameras, "cameras")
    lidar_names = _names(lidars, "lidars")
    for name in camera_names:
        if Camera.from_scene(scene, name, width=width, height=height, native=True).orthographic:
            raise InputError(
                f"The camera {name!r} is orthographic, and cannot be recorded. Leave it out of `cameras`."
            )
    for name in lidar_names:
        lidar.scan(scene, name)  # which refuses a wrong name
    return {
        "scene": title_of(scene.model),
        "recorder": True,
        "cameras": camera_names,
        **_picture_settings(width, height),
        "fps": _rate(fps, scene.model.opt.timestep),
        "backend": as_choice(backend, "back end", ("rays", "opengl")),
        "lidars": lidar_names,
        "lidar_noise": bool(lidar_noise),
    }


def checked_noise(noise: Effect | Mapping[str, Effect] | None, settings: dict[str, Any]) -> dict[str, Effect]:
    """Each noisy camera's effect. A description of them is added to `settings`."""
    if noise is None:
        noise = {}
    if isinstance(noise, Effect):
        noise = dict.fromkeys(settings["cameras"], noise)
    if not isinstance(noise, Mapping) or not all(isinstance(each, Effect) for each in noise.values()):
        raise InputError(
            "noise must be an effect, such as lk.noise.d435(), or a dictionary of them by camera."
        )
    for name in noise:
        if name not in settings["cameras"]:
            raise UnknownNameError.among("recorded camera", name, settings["cameras"])
    settings["noise"] = {name: _described(noise[name]) for name in sorted(noise)}
    return dict(noise)


def checked_streams(streams: Mapping[str, OwnStream] | None) -> dict[str, OwnStream]:
    if streams is None:
        return {}
    if not isinstance(streams, Mapping) or not all(map(callable, streams.values())):
        raise InputError('streams maps names to functions, as in {"sensors": lambda data: data.sensordata}.')
    for name in streams:
        if not isinstance(name, str) or not name or key_of(name) != name:
            raise InputError(
                f"A stream's name has only letters, digits, hyphens and underscores, unlike {name!r:.60}."
            )
    return dict(streams)


def _names(given: Iterable[str], what: str) -> list[str]:
    names = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    if not all(isinstance(name, str) for name in names):
        raise InputError(
            f"{what} must be a list of names in the model. To add one, attach a device from lk.devices."
        )
    by_key: dict[str, str] = {}
    for name in names:
        other = by_key.setdefault(key_of(name), name)
        if other != name:
            raise InputError(f"{other!r} and {name!r} would both be stored as {key_of(name)!r}. Rename one.")
    return sorted(by_key.values())


def _picture_settings(width: int | None, height: int | None) -> dict[str, Any]:
    sides = {"width": width, "height": height}
    return {name: side and as_count(side, name) for name, side in sides.items()} | {"native": True}


def _rate(fps: float, timestep: float) -> float:
    fps = as_number(fps, "fps", above=0.09)
    steps_a_second = 1 / timestep
    if fps > steps_a_second and not math.isclose(fps, steps_a_second):
        raise InputError(
            f"fps can be at most {steps_a_second:g}, which is a frame at every step of the physics."
        )
    return fps


def _described(effect: Effect) -> list[str]:
    """Python's default repr has an address in it, which would differ in every run."""
    effects = Sensor([effect]).effects
    return [type(each).__name__ if type(each).__repr__ is object.__repr__ else repr(each) for each in effects]
