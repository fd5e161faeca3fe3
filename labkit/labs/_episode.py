"""The episode lab: scrub through a recording, with every stream at the same frame."""

from __future__ import annotations

import contextlib
import functools
import math
import os
from typing import TYPE_CHECKING

import mujoco
import numpy as np
import plotly.graph_objects as go
from PIL import Image, ImageDraw, ImageOps

from labkit import plots
from labkit._arguments import Array
from labkit._pictures import coloured
from labkit.camera import Frame, capture
from labkit.errors import FileError, InputError
from labkit.labs._controls import Choice, Control
from labkit.labs._lab import Lab
from labkit.labs._overview import overview_camera, scene_bounds
from labkit.labs._timeline import Timeline
from labkit.labs._view import View
from labkit.scene import Scene

if TYPE_CHECKING:
    from labkit.datasets import Dataset, Episode

_TILE = 240, 180
#: The gap that gets the brightest colour, and the least that counts as one.
_WIDE_GAP_MM = 20
_GAP_MM = 1
#: What is shown of an episode that has no pictures: a view of its states.
_OVERVIEW = "overview"
_MOST_OWN_CURVES = 3


def episode_lab(dataset: Dataset | str | os.PathLike[str]) -> Lab:
    """The episode lab. Its result is the recorded `Frame` that it shows.

    Args:
        dataset: a `Dataset`, or its folder.
    """
    from labkit.datasets import Dataset

    recording = Dataset(dataset.path if isinstance(dataset, Dataset) else dataset)
    if not recording.seeds:
        raise InputError(
            f"{recording.path} has no finished episode. Repeat the command that was recording it."
        )
    most_frames = max(entry["frames"] for entry in recording.manifest["episodes"])

    @functools.lru_cache(2)
    def opened(seed: int) -> tuple[Episode, dict[str, Array]]:
        episode = recording[recording.seeds.index(seed)]
        return episode, {name: episode[name] for name in episode.streams if name.startswith("touch/")}

    def look(*, episode: int, frame: float, camera: str) -> View:
        try:
            return _view(*opened(episode), round(frame), camera)
        except FileError:
            return View(note="This episode cannot be read. `lk.datasets.validate` says what is wrong.")

    cameras = None
    for seed in recording.seeds:
        with contextlib.suppress(FileError):
            cameras = opened(seed)[0].cameras or [_OVERVIEW]
            break
    if cameras is None:
        raise FileError(f"{recording.path} has no pictures that can be read. Run `labkit dataset validate`.")
    controls: dict[str, Control] = {
        "episode": Choice("Episode", recording.seeds, group="Choose"),
        "camera": Choice("Camera", cameras, cameras[-1], group="Choose"),
        "frame": Timeline("Frame", 0, max(2, most_frames) - 1, 0, group="Scrub"),
    }
    return Lab("Episode lab", look, controls)


def _view(episode: Episode, touches: dict[str, Array], asked: int, camera: str) -> View:
    frame = min(asked, len(episode) - 1)
    scene = episode.scene(frame)
    time = episode["time"]
    seen = episode.frame(frame, camera) if episode.cameras else _overview(episode, scene)
    loose = scene.model.jnt_bodyid[scene.model.jnt_type == mujoco.mjtJoint.mjJNT_FREE]
    centres = episode["X_WB", frame][loose, :3, 3]
    with np.errstate(invalid="ignore"):
        gap_mm = 1e3 * np.abs(seen.depth - capture(scene, seen.camera, backend="rays").depth)
    pictures = {
        "colour": _ringed(seen, centres),
        "depth": plots.picture(seen, "depth"),
        "ids": plots.picture(seen, "segmentation"),
        f"gap, 0-{_WIDE_GAP_MM} mm": coloured(np.nan_to_num(gap_mm, posinf=1e9), 0, _WIDE_GAP_MM, "Inferno"),
    }
    for name, values in touches.items():
        pictures[name.removeprefix("touch/")] = coloured(
            values[frame, 0, ::-1], 0, max(values[:, 0].max(), 1e-6), "Inferno"
        )
    for name in episode.streams:
        if name.startswith("lidar/") and name.endswith("/points"):
            pictures[f"{name.split('/')[1]}, from above"] = _from_above(episode[name, frame])
    depths = seen.depth[np.isfinite(seen.depth)]
    readout = {
        "Frame, time": f"{frame}, {time[frame]:.2f} s",
        "Camera at (m)": ", ".join(f"{x:.3f}" for x in seen.camera.position),
        "Median depth": f"{np.median(depths):.3f}" if depths.size else "none",
        f"Gaps over {_GAP_MM} mm": f"{np.mean(gap_mm > _GAP_MM):.1%} of pixels",
    }
    if touches:
        readout["Touch (N)"] = ", ".join(f"{values[frame, 0].sum():.1f}" for values in touches.values())
    return View(
        image=plots.tiles(
            {name: _tile(each) for name, each in pictures.items()},
            2 if len(pictures) == 4 else max(3, math.ceil(len(pictures) / 3)),
        ),
        caption="Rings: the objects' recorded poses, through the recorded camera. Press ▶ to watch.",
        figure=lambda: _history(episode, touches, frame, camera),
        readout=readout,
        note=f"This episode ends at frame {frame}." if asked > frame else "",
        result=seen,
    )


def _overview(episode: Episode, scene: Scene) -> Frame:
    first = episode.scene(0)
    return capture(scene, overview_camera(first, scene_bounds(first), None), *_TILE, backend="rays")


def _scaled(picture: Array) -> Image.Image:
    """As large as fits in a tile, in its own shape."""
    how = Image.Resampling.NEAREST if picture.shape[1] < _TILE[0] else Image.Resampling.BOX
    return ImageOps.contain(Image.fromarray(picture), _TILE, how)


def _tile(picture: Array) -> Array:
    return np.asarray(ImageOps.pad(_scaled(picture), _TILE, Image.Resampling.NEAREST, color="gray"))


def _from_above(p_S: Array) -> Array:
    """A lidar's points in its own frame, with the sensor in the middle and x upwards, coloured by height."""
    side = _TILE[1]
    picture = np.zeros((side, side, 3), np.uint8)
    x, y, z = p_S[np.isfinite(p_S[:, 0])].T
    if len(x):
        reach = max(np.percentile(np.hypot(x, y), 95), 1e-3)
        is_shown = (np.abs(x) < reach) & (np.abs(y) < reach)
        rows, columns = ((1 - each[is_shown] / reach) * (side - 1) / 2 for each in (x, y))
        # The colour scale starts below the lowest point, or that would be too dark to see.
        colours = coloured(z[None, is_shown], z.min() - max(np.ptp(z), 0.1), z.max(), "Viridis")
        picture[rows.round().astype(int), columns.round().astype(int)] = colours[0]
    return picture


def _ringed(seen: Frame, centres: Array) -> Array:
    canvas = _scaled(seen.rgb)
    pen = ImageDraw.Draw(canvas)
    uv = seen.camera.project(centres) * canvas.size / seen.depth.shape[::-1]
    for u, v in uv[(np.abs(uv) < 1e5).all(axis=1)]:
        pen.circle((u, v), 7, outline="black", width=4)
        pen.circle((u, v), 6, outline="white", width=2)
    return np.asarray(canvas)


def _history(episode: Episode, touches: dict[str, Array], frame: int, camera: str) -> go.Figure:
    """Each curve is scaled to its own range, since only their timing is compared."""
    curves = {}
    if episode.cameras:
        curves["camera z"] = episode[f"cameras/{camera}/X_WC"][:, 2, 3]
    if episode.streams["action"][-1]:
        curves["last actuator"] = episode["action"][:, 0, -1]
    if touches:
        curves["touch"] = np.sum([each[:, 0].sum(axis=(1, 2)) for each in touches.values()], axis=0)
    small = [name for name, shape in episode.streams.items() if len(shape) <= 2 and 0 not in shape]
    for name in [name for name in small if name.startswith("own/")][:_MOST_OWN_CURVES]:
        values = np.nan_to_num(episode[name].astype(float), posinf=0, neginf=0)
        curves[name if values.ndim == 1 else f"{name}[0]"] = values if values.ndim == 1 else values[:, 0]
    curves = curves or {"time": episode["time"]}
    frames = np.arange(len(episode))
    lines = {name: (frames, (y - np.min(y)) / (np.ptp(y) or 1)) for name, y in curves.items()}
    chart = plots.chart(lines=lines, x_label="frame", y_label="share of its range", title="The whole episode")
    above = {"orientation": "h", "y": 1, "yanchor": "bottom", "font": {"size": 11}}
    return chart.add_vline(frame, line_dash="dot").update_layout(legend=above, margin_t=60, title_y=0.97)
