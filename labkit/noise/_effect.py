"""What every fault has in common, and a chain of them."""

from __future__ import annotations

import dataclasses
import html
import math
import zlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field

import numpy as np

from labkit._arguments import Array, as_count, as_instance, as_within
from labkit._device_entries import devices_in
from labkit.camera import Camera, Frame, capture
from labkit.errors import InputError
from labkit.scene import Scene

#: An error or a step of more metres than this was probably given in millimetres.
LARGEST_LIKELY_ERROR = 0.4


class Effect(ABC):
    """One fault of a depth camera. For one of your own, subclass this and write `apply`."""

    @abstractmethod
    def apply(self, frame: Frame, rng: np.random.Generator) -> Array | Frame:
        """Work out the fault. To use an effect, call it instead.

        Args:
            frame: the picture after the effects before this one. It must be left as it is.
            rng: the source of every random number that the effect needs.

        Returns:
            A new (H, W) depth image in metres, with NaN at lost pixels, or a whole new frame.
        """

    def __call__(self, frame: Frame, *, seed: int) -> Frame:
        """A new frame with this fault.

        Args:
            frame: a picture from a pinhole camera, simulated or real.
            seed: the same seed gives the same picture, so give each picture its own.
        """
        return Sensor([self])(frame, seed=seed)

    def __add__(self, later: Effect) -> Sensor:
        return Sensor([self]) + later

    def _rounding_step(self, depth: Array) -> Array | float:
        """The size in metres of the step to which this effect rounds each depth."""
        return 0.0

    def _followed_by(self, later: tuple[Effect, ...]) -> Effect:
        """This effect as it acts in a chain in which `later` follow it."""
        return self

    def _check_not_negative(self, *names: str, most: float = math.inf) -> None:
        """Make each of these fields a float from 0 to `most`."""
        for name in names:
            value = as_within(getattr(self, name), f"{type(self).__name__}'s {name}", 0, most)
            object.__setattr__(self, name, value)


@dataclass(frozen=True, eq=False, repr=False)
class Sensor(Effect):
    """Effects applied in order. Each draws random numbers of its own, so leaving one out changes no other.

    Attributes:
        effects: the effects, first to last. A sensor among them is replaced by its own.
        name: what the sensor is called when it is shown.
        camera: the device's own optics, if it is a known one.
        sources: for each kind of effect, where its figures come from.
    """

    effects: Iterable[Effect]
    _: KW_ONLY
    name: str = "sensor"
    camera: Camera | None = None
    sources: Mapping[type[Effect], str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        given = self.effects if isinstance(self.effects, Iterable) else [self.effects]
        effects: list[Effect] = []
        for each in given:
            if isinstance(each, Sensor):
                effects.extend(each.effects)
            elif isinstance(each, Effect):
                effects.append(each)
            else:
                raise InputError(f"A sensor is made of effects, such as Axial(0.002), not of {each!r}.")
        object.__setattr__(self, "effects", tuple(effects))

    def __call__(self, frame: Frame, *, seed: int) -> Frame:
        seed = as_count(seed, "seed", least=0)
        if as_instance(frame, Frame).camera.orthographic:
            raise InputError("Depth noise needs a pinhole camera: no real depth camera is orthographic.")
        effects = tuple(self.effects)
        count_of_kind: Counter[str] = Counter()
        for index, effect in enumerate(effects):
            # An effect's random numbers depend on its kind, and not on its place in the chain.
            kind = type(effect).__name__
            count_of_kind[kind] += 1
            rng = np.random.default_rng([seed, zlib.crc32(kind.encode()), count_of_kind[kind]])

            later = effects[index + 1 :]
            with np.errstate(invalid="ignore", divide="ignore", over="ignore"):  # depth holds inf and NaN
                result = effect._followed_by(later).apply(frame, rng)
            if isinstance(result, Frame):
                frame = result
            elif np.shape(result) == frame.depth.shape:
                frame = frame.altered(depth=result)
            else:
                raise InputError(f"{kind}.apply must return a depth image of shape {frame.depth.shape}.")
        return frame

    def apply(self, frame: Frame, rng: np.random.Generator) -> Frame:
        return self(frame, seed=int(rng.integers(2**63)))

    def __add__(self, later: Effect) -> Sensor:
        return dataclasses.replace(self, effects=[*self.effects, later])

    def only(self, *kinds: type[Effect]) -> Sensor:
        """The same device with just some kinds of effect: `d415().only(Axial, Shadow)`.

        Args:
            *kinds: the classes of the effects to keep.
        """
        _check_kinds(kinds)
        kept = [effect for effect in self.effects if isinstance(effect, kinds)]
        return dataclasses.replace(self, effects=kept)

    def without(self, *kinds: type[Effect]) -> Sensor:
        """The same device without some kinds of effect: `d415().without(Dropout)`.

        Args:
            *kinds: the classes of the effects to leave out.
        """
        _check_kinds(kinds)
        kept = [effect for effect in self.effects if not isinstance(effect, kinds)]
        return dataclasses.replace(self, effects=kept)

    def capture(self, scene: Scene, at: str | int | Camera, *, seed: int, width: int | None = None) -> Frame:
        """A noisy picture through the device's own lens.

        Args:
            scene: what to look at.
            at: the camera whose pose the device takes: a name or an id in the scene, or a `Camera`. A sensor
                with no optics of its own takes that camera's too, and so does one at the depth camera of its own
                attached device, which may have been calibrated.
            seed: the same seed gives the same picture, so give each picture its own.
            width: the picture's width in pixels, if not the lens's own. Its shape is kept.
        """
        native = True if self.camera else None  # no notice of a shape that is not used
        camera = at if isinstance(at, Camera) else Camera.from_scene(scene, at, native=native)
        if self.camera and not self._is_attached_at(scene, at):
            camera = self.camera.moved(camera.X_WC)
        clean = capture(scene, camera, width)
        return self(clean, seed=seed)

    def _is_attached_at(self, scene: Scene, at: str | int | Camera) -> bool:
        if isinstance(at, Camera):
            return False
        camera = scene.model.camera(at)
        device_type = devices_in(scene.model).get(int(camera.bodyid[0]))
        return device_type == self.name and camera.name.endswith("/depth")

    def __repr__(self) -> str:
        lines = [f"Sensor({self.name!r}):"]
        lines += [_described(effect) for effect in self.effects]
        return "\n  ".join(lines)

    def _repr_html_(self) -> str:
        rows = [_table_row("th", self.name, "Source")]
        if self.camera:
            rows.append(_table_row("td", f"optics: {self.camera!r}", "the device's model"))
        for effect in self.effects:
            source = self.sources.get(type(effect), "")
            rows.append(_table_row("td", _described(effect), source))
        return f"<table style='margin-left:0'>{''.join(rows)}</table>"


def _check_kinds(kinds: tuple[type[Effect], ...]) -> None:
    for kind in kinds:
        if not (isinstance(kind, type) and issubclass(kind, Effect)):
            raise InputError(f"Name an effect by its class, such as labkit.noise.Axial, not by {kind!r}.")


def _described(effect: Effect) -> str:
    """The effect as a call, with short numbers and without the arguments that are at their defaults."""
    if not dataclasses.is_dataclass(effect):
        return repr(effect)
    arguments = []
    for parameter in dataclasses.fields(effect):
        value = getattr(effect, parameter.name)
        if value != parameter.default:
            shown = f"{value:.4g}" if isinstance(value, float) else value
            arguments.append(f"{parameter.name}={shown}")
    return f"{type(effect).__name__}({', '.join(arguments)})"


def _table_row(tag: str, *texts: str) -> str:
    cells = [f'<{tag} style="text-align:left">{html.escape(text)}</{tag}>' for text in texts]
    return f"<tr>{''.join(cells)}</tr>"
