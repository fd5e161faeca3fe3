"""Choosing one of a file's cameras. Where more than one could be meant, the user is asked."""

from __future__ import annotations

import contextlib
import os
import re
from pathlib import Path
from typing import NamedTuple

from labkit._arguments import Array, image_size
from labkit._files import user_path
from labkit._notices import notice_mistake
from labkit.camera._calibration_files._fields import CameraFields
from labkit.camera._calibration_files._searching import Candidate, candidates
from labkit.camera._calibration_files._syntax import EXPECTED, tree_of
from labkit.errors import FileError, InputError, UnknownNameError

_MOST_LISTED = 12


class Entry(NamedTuple):
    """A camera as OpenCV states one."""

    name: str
    width: int
    height: int
    K: Array
    distortion: list[float]
    fisheye: bool


def read_entry(
    file: str | os.PathLike[str],
    name: str | None,
    width: int | None,
    height: int | None,
    fisheye: bool | None,
) -> Entry:
    if not isinstance(file, str | os.PathLike):
        raise InputError(
            f"Expected a file's path, not {type(file).__name__}. For a K, use Camera.from_opencv."
        )
    image_size(width, height)
    path = user_path(file)
    found = list(candidates(tree_of(path)))
    if not found:
        raise FileError(f"{path} has no camera matrix, and no fx, fy, cx and cy. {EXPECTED}")
    if name is not None:
        named = [each for each in found if str(name).strip().lower() in _names_of(each)]
        if not named:
            raise UnknownNameError.among(f"camera in {path.name}", name, sorted(set(map(_label, found))))
        found = named
    try:
        chosen, fields = _only_one(found, width, height)
        if chosen.unread and fields.distortion is None:
            raise InputError(f"if {chosen.unread[0]!r} is its lens, rename that to distortion_coefficients.")
        distortion, is_fisheye = fields.lens(fisheye)
        K = fields.K()
        width = fields.stated_size[0] or width
        height = fields.stated_size[1] or height
        if not (width and height):
            raise InputError("it does not give the pictures' size. Pass width= and height=.")
    except InputError as error:
        raise FileError(f"{path}: {error}") from None
    _notice_cropping(chosen, width, height, path)
    return Entry(_label(chosen) or "camera", width, height, K, distortion, is_fisheye)


def _only_one(
    found: list[Candidate], width: int | None, height: int | None
) -> tuple[Candidate, CameraFields]:
    # Equal cameras count once: a topic's messages and Open3D's trajectories repeat theirs.
    different: dict[str, tuple[Candidate, CameraFields]] = {}
    for each in found:
        fields = CameraFields.read(each.fields)
        is_blank = fields.fx == 0 or 0 in fields.stated_size  # RealSense's table has unused rows
        if not is_blank or len(found) == 1:
            different.setdefault(repr(fields), (each, fields))

    def has_the_size(fields: CameraFields) -> bool:
        sides = zip(fields.stated_size, (width, height), strict=True)
        return all(not stated or not asked or stated == asked for stated, asked in sides)

    fitting = [pair for pair in different.values() if has_the_size(pair[1])]
    if len(fitting) == 1:
        return fitting[0]
    if not different:
        raise InputError(
            "every camera in it has a focal length or a size of 0, and so has not been calibrated."
        )
    described = [
        f"{_label(each)} ({' x '.join(str(side or '?') for side in fields.stated_size)})".strip()
        for each, fields in fitting or different.values()
    ]
    listed = ", ".join(described[:_MOST_LISTED]) + (", and more" if len(described) > _MOST_LISTED else "")
    if fitting:
        raise InputError(
            f"it has {len(fitting)} cameras: {listed}. Choose by name=, or by width= and height=."
        )
    raise InputError(
        f"it has no camera of that size, but has: {listed}. Leave the size out, and use camera.resized() if the "
        "pictures were scaled and not cropped."
    )


def _label(candidate: Candidate) -> str:
    """What the file calls a camera: its place, or else its name."""
    name = candidate.fields.get("name")
    is_numbered = not candidate.place or candidate.place[-1].isdigit()
    label = name if is_numbered and isinstance(name, str) else "/".join(candidate.place)
    return label[:80]


def _names_of(candidate: Candidate) -> set[str]:
    """A camera answers to its label, its name or topic, and any one word of those."""
    whole = {_label(candidate).lower(), str(candidate.fields.get("name", "")).lower(), *candidate.place}
    return whole | {
        word for each in whole for pattern in ("/", r"[/_. ]") for word in re.split(pattern, each)
    }


def _notice_cropping(chosen: Candidate, width: int, height: int, path: Path) -> None:
    """In a ROS message, K and the size are the whole sensor's, even if the pictures are binned or cropped."""
    with contextlib.suppress(ValueError, TypeError, AttributeError):
        roi = chosen.fields.get("roi", {})
        is_binned = any(int(chosen.fields.get(key, 0)) > 1 for key in ("binningx", "binningy"))
        is_cropped = int(roi.get("width", 0)) not in (0, width) or int(roi.get("height", 0)) not in (
            0,
            height,
        )
        if is_binned or is_cropped:
            notice_mistake(
                "a binned or cropped camera",
                f"{path} says that its pictures are binned or cropped. This camera is for the whole {width} x "
                f"{height} sensor: resize it, or take the region's offset from cx and cy.",
            )
