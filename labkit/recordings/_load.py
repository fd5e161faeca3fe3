"""Opening a recording, whatever its format."""

from __future__ import annotations

import os
from pathlib import Path

from numpy.typing import ArrayLike

from labkit._arguments import as_number
from labkit._files import user_path
from labkit._notices import notice_mistake
from labkit._real_images import read_depth
from labkit.camera import Camera
from labkit.errors import FileError, InputError
from labkit.recordings._bag import is_bag, read_bag
from labkit.recordings._contents import Contents
from labkit.recordings._folder import read_folder
from labkit.recordings._recording import Recording, refuse_other_size
from labkit.recordings._tum import read_tum

#: If this many depth images are whole and none can be used, the fault is in the arguments and not in a frame.
_FRAMES_TO_TRY = 5


def load(
    path: str | os.PathLike[str],
    camera: Camera | ArrayLike | None = None,
    *,
    depth_scale: float | None = None,
    depth: str | None = None,
    rgb: str | None = None,
    max_gap: float = 0.02,
    fps: float | None = None,
) -> Recording:
    """Open a depth camera's recording. Its frames are read one at a time, when they are asked for.

    Args:
        path: a TUM RGB-D folder, a folder of depth and colour images, a ROS 1 or ROS 2 bag, or an MCAP file.
        camera: the depth's camera, as a `Camera` or as OpenCV's K, (3, 3). A bag with a CameraInfo topic needs
            none, and nor does a sequence of the TUM benchmark.
        depth_scale: the metres in one unit of depth. By default floats are metres, and whole numbers are
            1 / 5000 m in a TUM folder and millimetres in a bag. Whole numbers in any other folder need it.
        depth: which images are the depth, where that is unclear: a bag's topic, a folder inside `path`, or a
            pattern of names such as "*_depth.png".
        rgb: the same for the colour, which must be aligned to the depth. "" leaves the colour out.
        max_gap: the most seconds between a depth image and the colour image that it is paired with.
        fps: frames a second, to give times to images whose names hold only a number.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"load() takes the path of a folder or a bag, not {type(path).__name__}.")
    if not all(isinstance(choice, str | None) for choice in (depth, rgb)):
        raise InputError(
            'depth and rgb are each a topic, a folder\'s name or a pattern, such as "*_depth.png".'
        )
    path = Path(os.path.abspath(user_path(path)))  # noqa: PTH100 (resolve would follow links)
    max_gap = as_number(max_gap, "max_gap", above=0, below=10)
    fps = None if fps is None else as_number(fps, "fps", above=0)

    contents = _contents_of(path, depth, rgb, max_gap, fps)
    camera = _checked_camera(path, contents, contents.camera if camera is None else camera, depth_scale)
    if contents.problems:
        more = len(contents.problems) - 3
        rest = f" The recording's `problems` lists {more} more." if more > 0 else ""
        notice_mistake("missing frames", f"In {path.name}: {' '.join(contents.problems[:3])}{rest}")
    return Recording(
        name=path.name,
        camera=camera,
        _entries=contents.entries,
        _depth_scale=depth_scale,
        _whole_unit=contents.whole_unit,
        _truth=contents.truth,
        _problems=dict.fromkeys(contents.problems),
    )


def _contents_of(
    path: Path, depth: str | None, rgb: str | None, max_gap: float, fps: float | None
) -> Contents:
    if not path.exists():
        raise FileError(f"There is no file or folder {path}.")
    if is_bag(path):
        return read_bag(path, depth, rgb, max_gap)
    if path.suffix.lower() in (".pcd", ".ply") and path.is_file():
        raise FileError(f"{path} is a point cloud. Open it with lk.recordings.load_cloud().")
    if not path.is_dir():
        raise FileError(
            f"{path} is not a folder, nor a .bag, .db3 or .mcap file. Unpack an archive first, and open a single "
            "image with lk.Frame.from_images()."
        )
    if depth is None and not rgb and (path / "depth.txt").is_file():
        return read_tum(path, max_gap, with_colour=rgb is None)
    return read_folder(path, depth, rgb, max_gap, fps)


def _checked_camera(
    path: Path, contents: Contents, stated: Camera | ArrayLike | None, depth_scale: float | None
) -> Camera:
    """The camera, once a depth image has been read with it. So a wrong argument fails here, and not in each frame."""
    if stated is None:
        raise InputError(
            f"{path} does not say which camera took it. Pass camera=, as a Camera or as its K: "
            "[[fx, 0, cx], [0, fy, cy], [0, 0, 1]]."
        )
    refusals: list[InputError] = []
    damage = contents.problems[:1]
    for entry in contents.entries:
        try:
            metres = read_depth(entry.depth.source(), depth_scale, contents.whole_unit)
            if not isinstance(stated, Camera):
                return Camera.from_opencv(stated, width=metres.shape[1], height=metres.shape[0])
            refuse_other_size(metres, stated)
            return stated
        except FileError as error:
            damage = [str(error)]
        except InputError as error:
            refusals.append(error)
            if len(refusals) == _FRAMES_TO_TRY:
                break
    if refusals:
        raise refusals[0]
    raise FileError(f"{path} holds no depth image that can be read. {''.join(damage)}".strip())
