"""Folders in the layout of the TUM RGB-D benchmark: depth.txt, rgb.txt and groundtruth.txt beside the images.

Sturm et al., "A Benchmark for the Evaluation of RGB-D SLAM Systems", IROS 2012.
"""

from __future__ import annotations

import re
from pathlib import Path

from labkit._files import read_text
from labkit.camera import Camera
from labkit.errors import FileError
from labkit.recordings._contents import MAX_FRAMES, Contents, Picture, PictureFile, pair_by_time
from labkit.recordings._sources import SOURCES, hashes_of
from labkit.recordings._trajectory import Trajectory
from labkit.recordings._trajectory_files import MAX_LIST_BYTES, numbers_in, read_poses, rows_of

_METRES_A_UNIT = 1 / 5000

#: fx, fy, cx and cy of the benchmark's three Kinects. The depth is registered to their colour cameras.
_KINECTS = {
    "1": (517.3, 516.5, 318.6, 255.3),
    "2": (520.9, 521.0, 325.1, 249.7),
    "3": (535.4, 539.2, 320.1, 247.6),
}

#: A stamp and a file's name, which may hold spaces. Whitespace, a comma or a semicolon comes between them.
_IMAGE_ROW = re.compile(
    r"""["']?([-+]?\d[\d.e+-]*)["']?[\s,;]+["']?([^"',;]+\.[a-z]{3,4})["']?[\s,;]*""", re.I
)


def read_tum(folder: Path, max_gap: float, *, with_colour: bool) -> Contents:
    """The frames that depth.txt lists and the folder holds."""
    problems: list[str] = []
    depth_list = read_text(folder / "depth.txt", max_bytes=MAX_LIST_BYTES)
    depths = _listed_images(folder, "depth.txt", depth_list, problems)
    if not depths:
        raise FileError(
            f"{folder / 'depth.txt'} lists no images. Each line must read like "
            f"`1305031229.528784 depth/1305031229.528784.png`. {''.join(problems[:1])}".strip()
        )
    colours = []
    if with_colour and (folder / "rgb.txt").is_file():
        colour_list = read_text(folder / "rgb.txt", max_bytes=MAX_LIST_BYTES)
        colours = _listed_images(folder, "rgb.txt", colour_list, problems)

    # The lessons' set is a part of a sequence, with the lists of the whole. Only its own files can be missing.
    expected = hashes_of(folder.name) if folder.name in SOURCES else None

    def is_there(picture: Picture) -> bool:
        found = (folder / picture.name).is_file()
        if not found and (expected is None or picture.name in expected):
            problems.append(f"{picture.name} is missing.")
        return found

    # Pairing comes first, so that a missing image does not hand its partner to a neighbour.
    entries = [entry for entry in pair_by_time(depths, colours, max_gap) if is_there(entry.depth)]
    entries = [entry if entry.rgb and is_there(entry.rgb) else entry._replace(rgb=None) for entry in entries]
    return Contents(
        entries,
        problems,
        camera=_kinect_named_in(f"{depth_list[:500]} {folder.name}"),
        whole_unit=_METRES_A_UNIT,
        truth=_ground_truth(folder / "groundtruth.txt", problems),
    )


def _listed_images(folder: Path, name: str, text: str, problems: list[str]) -> list[tuple[float, Picture]]:
    if text.count("\n") > MAX_FRAMES:
        raise FileError(f"{folder / name} is over the limit of {MAX_FRAMES:,} lines. Split the recording.")
    stamps: dict[str, float] = {}  # by file, so that a line that was pasted twice counts once
    for number, row in rows_of(text):
        match = _IMAGE_ROW.fullmatch(row[:1000])
        stamp = numbers_in([match[1]]) if match else None
        if match and stamp:
            stamps[match[2].replace("\\", "/")] = stamp[0]
        else:
            problems.append(
                f"{name}, line {number}, is not a time in seconds and a file's name: {row[:60]!r}."
            )
    return [(stamp, PictureFile(folder, file)) for file, stamp in stamps.items()]


def _ground_truth(path: Path, problems: list[str]) -> Trajectory | None:
    if not path.is_file():
        return None
    rows = read_poses(path, problems)
    return Trajectory(rows) if len(rows) > 1 else None


def _kinect_named_in(text: str) -> Camera | None:
    match = re.search(r"(?:freiburg|(?<![a-z])fr)([123])(?!\d)", text)
    if match is None:
        return None
    fx, fy, cx, cy = _KINECTS[match[1]]
    return Camera.from_opencv([fx, 0, cx, 0, fy, cy, 0, 0, 1], width=640, height=480)
