"""The `Sensor` class, with which a policy declares what it may be told."""

from __future__ import annotations

import reprlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Literal, get_args

from numpy.typing import ArrayLike

from labkit import noise as depth_noise
from labkit._arguments import Array, as_array, as_count, as_number
from labkit.errors import InputError, UnknownNameError
from labkit.heaps import Bin

Kind = Literal["fixed_camera", "wrist_camera", "pads", "wrist_force", "joint_angles", "true_state"]

CAMERAS = ("fixed_camera", "wrist_camera")
#: For each sensor whose noise is a standard deviation: its unit, and a bound that catches a wrong unit.
_NOISE_UNITS = {"pads": ("N", 10.0), "wrist_force": ("N", 10.0), "joint_angles": ("rad", 0.1)}
#: The motions use these whatever the policy declares: the servos need angles, and the hand stops by force.
_USED_BY_THE_MOTIONS: tuple[Kind, ...] = ("joint_angles", "wrist_force")
_FULL_WIDTH = 1280
_EXACT = ", exact calibration"


@dataclass(frozen=True)
class Sensor:
    """One of a policy's sensors, with its noise. Each fills some fields of a `Reading`.

    Attributes:
        kind: "fixed_camera" or "wrist_camera", each a D415; "pads", the touch grids of both fingers;
            "wrist_force"; "joint_angles", with the tool's pose and the fingers' gap; or "true_state".
        noise: None for exact readings. For a camera, an effect from `labkit.noise`, such as `d415()`. For the
            others, the standard deviation of Gaussian noise: newtons on each axis of each taxel or of the wrist,
            and radians on each joint.
        position: (3,) metres in the bin's frame, from where a fixed camera looks at the bin's middle. It may also
            be a function that is given the `Bin` and returns such a position.
        width: pixels across a camera's whole picture, up to the D415's 1280. A fixed camera's picture is then
            cropped to the bin. At 640, a camera 0.8 m away has a point every 1.6 mm.
        mount_error: (metres, degrees) by which a camera's place and aim are not what the robot believes. The two
            directions are drawn anew for each heap, and the policy is not told them.
    """

    kind: Kind
    noise: depth_noise.Effect | float | None = None
    _: KW_ONLY
    position: Sequence[float] | Callable[[Bin], ArrayLike] | None = None
    width: int = 640
    mount_error: tuple[float, float] = (0.0, 0.0)

    def __post_init__(self) -> None:
        if self.kind not in get_args(Kind):
            raise UnknownNameError.among("sensor", self.kind, get_args(Kind))
        object.__setattr__(self, "noise", _checked_noise(self.kind, self.noise))
        object.__setattr__(self, "width", as_count(self.width, "width", least=16, most=_FULL_WIDTH))
        object.__setattr__(self, "mount_error", _checked_mount_error(self.kind, self.mount_error))
        if self.kind == "fixed_camera" and self.position is None:
            raise InputError("A fixed_camera needs a position, such as position=(0, 0, 0.8).")
        if self.kind != "fixed_camera" and self.position is not None:
            raise InputError(f"Only a fixed_camera has a position, and this sensor is {self.kind}.")
        if self.position is not None and not callable(self.position):
            position = checked_camera_position(self.position, "position")
            object.__setattr__(self, "position", tuple(position.tolist()))

    def __str__(self) -> str:
        """The sensor as results name it."""
        name = self.kind.replace("_", " ")
        if self.kind == "true_state":
            return name
        if any(self.mount_error):
            faults = (
                _named_faults(self.noise) if isinstance(self.noise, depth_noise.Effect) else "exact depth"
            )
            metres, degrees = self.mount_error
            return (
                f"{name} ({faults.removesuffix(_EXACT)}, mount off by {1e3 * metres:g} mm and {degrees:g}°)"
            )
        if self.noise is None:
            return f"{name} (exact)"
        if isinstance(self.noise, depth_noise.Effect):
            return f"{name} ({_named_faults(self.noise)})"
        unit, _ = _NOISE_UNITS[self.kind]
        return f"{name} ({self.noise:g} {unit} of noise)"


def checked_sensors(declared: object) -> tuple[Sensor, ...]:
    """A policy's `sensors` as a tuple. There may be several fixed cameras, and one of everything else."""
    if not isinstance(declared, Sequence) or not all(isinstance(each, Sensor) for each in declared):
        raise InputError(
            'A policy\'s `sensors` must be a list such as [binpick.Sensor("wrist_camera")], '
            f"not {reprlib.repr(declared)}."
        )
    kinds = [sensor.kind for sensor in declared]
    for kind in kinds:
        if kind != "fixed_camera" and kinds.count(kind) > 1:
            raise InputError(f"The policy declares {kind} twice, and the robot has it once.")
    return tuple(declared)


def names_in_use(declared: Iterable[Sensor]) -> tuple[str, ...]:
    """The name of every sensor that an episode depends on: those declared, and those of the motions."""
    sensors = list(declared)
    kinds = {sensor.kind for sensor in sensors}
    sensors += [Sensor(kind) for kind in _USED_BY_THE_MOTIONS if kind not in kinds]
    return tuple(str(sensor) for sensor in sensors)


def is_clear_of_the_arm(eye: Array | Sequence[float]) -> bool:
    """Whether a camera at `eye` (3,) is above the arm's work, or on the far side of the bin from it."""
    _, y, z = eye
    return bool(z > 0.75 or (y > 0.3 and z > 0.1))


def checked_camera_position(value: ArrayLike, name: str) -> Array:
    """`value` as the (3,) position of a fixed camera. `name` is what a message calls it."""
    eye = as_array(value, name, (3,))
    if not is_clear_of_the_arm(eye):
        raise InputError(
            f"A camera at {eye.round(2).tolist()} is in the arm's way, or under the table. "
            "Put it above z = 0.75 m, or beyond y = 0.3 m and above z = 0.1 m."
        )
    return eye


def _checked_noise(kind: Kind, noise: object) -> depth_noise.Effect | float | None:
    if noise is None:
        return None
    if kind == "true_state":
        raise InputError("The true state has no noise.")
    if kind in CAMERAS:
        if not isinstance(noise, depth_noise.Effect):
            raise InputError("A camera's noise must be an effect from labkit.noise, such as d415(), or None.")
        return noise
    if isinstance(noise, int | float) and noise == 0:
        return None
    unit, bound = _NOISE_UNITS[kind]
    return as_number(noise, f"The noise of {kind}, a standard deviation in {unit},", above=0, below=bound)


def _checked_mount_error(kind: Kind, error: ArrayLike) -> tuple[float, float]:
    metres, degrees = as_array(error, "mount_error, in metres and degrees,", (2,)).tolist()
    if (metres or degrees) and kind not in CAMERAS:
        raise InputError(f"Only a camera has a mount_error, and this sensor is {kind}.")
    if not (0 <= metres < 0.05 and 0 <= degrees < 10):
        raise InputError(
            f"mount_error is up to 0.05 metres and 10 degrees, such as (0.002, 0.5); not ({metres:g}, {degrees:g})."
        )
    return metres, degrees


def _named_faults(noise: depth_noise.Effect) -> str:
    """Such as "D415 noise, exact calibration". Any chain but the D415's own is named effect by effect."""
    effects = list(depth_noise.Sensor([noise]).effects)
    preset = list(depth_noise.d415().effects)
    if repr(effects) == repr(preset):
        return "D415 noise" + _EXACT
    names = [type(effect).__name__ for effect in effects]
    if repr(effects[: len(preset)]) == repr(preset):
        names[: len(preset)] = ["D415 noise"]
    return " + ".join(names) or "exact"
