"""The deep bin lab: step through what the wrist policy saw, and what it made of it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import plotly.graph_objects as go
from PIL import Image, ImageDraw

from labkit import binpick, plots
from labkit._arguments import Array, as_instance
from labkit._pictures import coloured
from labkit.errors import InputError
from labkit.labs._controls import Choice, Control, Slider
from labkit.labs._lab import Lab
from labkit.labs._timeline import Timeline
from labkit.labs._view import View
from labkit.policies import hand_outline

_WIDTH = 480
#: Metres that are drawn beside the bin, and above its rim.
_BORDER = 0.02
#: Metres: a finger's thickness, and how far its tip is beyond the tool.
_FINGER = 0.014
_TIP = 0.015
_FREE = (236, 239, 243)
_OCCUPIED = (0, 114, 178)
_UNSEEN = (230, 159, 0)
_WALL = (90, 95, 102)
_HAND = (204, 0, 60)
_RULES = ("the policy's rule", "all blocked", "all free")


def deep_bin_lab(policy: binpick.WristPolicy | None = None, episode: binpick.Episode | None = None) -> Lab:
    """The deep bin lab. Its result is the `BinMap` that it shows.

    Args:
        policy: one that has run with `keep_maps=True`. By default, a new one makes two attempts at a stored heap.
        episode: the episode of that run, from which each attempt's outcome is shown.
    """
    if policy is None:
        policy = binpick.WristPolicy(keep_maps=True)
        episode = binpick.run_episode(
            binpick.Cell(binpick.Heap.load("deep_ten"), pads=True), policy, attempts=2
        )
    steps = list(as_instance(policy, binpick.WristPolicy).maps)
    if not steps:
        raise InputError(
            "This policy has no maps. Make it with keep_maps=True, and pass it to run_episode first."
        )
    attempts = () if episode is None else as_instance(episode, binpick.Episode).attempts
    blocked_rule = policy.blocked
    bin = steps[0][0].bin

    def look(*, picture: float, cut: str, slice_mm: float, unseen: str) -> View:
        number = min(round(picture), len(steps)) - 1
        bin_map, action = steps[number]
        attempt = sum(isinstance(earlier, binpick.Grasp) for _, earlier in steps[:number])
        in_doubt = _in_doubt(bin_map, unseen, blocked_rule)

        y = slice_mm / 1000
        pictures = {"from above": _from_above(bin_map, in_doubt, y, action)}
        grasps_to_come = [later for _, later in steps[number:] if isinstance(later, binpick.Grasp)]
        note = ""
        if cut == "through the fingers" and grasps_to_come:
            picture_of_cut = _through_the_fingers(bin_map, in_doubt, grasps_to_come[0])
            pictures["through the next grasp; bar 10 mm"] = picture_of_cut
        else:
            pictures["the slice, from the side"] = _slice(bin_map, in_doubt, y)
            if cut == "through the fingers":
                note = "No grasp follows this picture, so there are no fingers to cut through."

        # An attempt's first picture is from above the bin's middle.
        _, before = steps[number - 1]
        x, y, _ = before.eye if number and isinstance(before, binpick.Look) else (0, 0, 0)
        readout = {
            "Attempt": str(attempt + 1),
            "Seen from (m)": f"x {x:.2f}, y {y:.2f}",
            "Unseen, blocked": f"{1000 * bin_map.voxel**3 * in_doubt.sum():.2f} litres",
            "Next": _in_words(action),
        }
        if isinstance(action, binpick.Grasp) and attempt < len(attempts):
            readout["Outcome"] = attempts[attempt].cause or "verified"
        return View(
            image=plots.tiles(pictures, columns=1),
            caption="Blue: surface. Orange: unseen and blocked. Red: fingers.",
            figure=lambda: _figure(bin_map, in_doubt, action),
            readout=readout,
            note=note,
            result=bin_map,
        )

    edge_mm = 3 * ((500 * bin.width - 6) // 3)
    controls: dict[str, Control] = {
        "picture": Timeline("Picture", 1, max(2, len(steps)), 1, group="Episode"),
        "cut": Choice("Cut", ["along the bin", "through the fingers"], group="Slice"),
        "slice_mm": Slider("At y (mm)", -edge_mm, edge_mm, 0, step=3, group="Slice"),
        "unseen": Choice("Unseen space", _RULES, group="Map"),
    }
    return Lab("Deep bin lab", look, controls)


def _in_doubt(bin_map: binpick.BinMap, rule: str, blocked: Callable[[Array, Array], Array]) -> Array:
    """(nx, ny, nz) bool: the unseen voxels that are blocked. Those over the rim, beyond the walls, are left out."""
    in_doubt = bin_map.unseen & (rule != "all free")
    if rule == "the policy's rule":
        in_doubt &= np.asarray(blocked(bin_map.free, bin_map.occupied), bool)
    is_over_floor = (bin_map.unseen | bin_map.free | bin_map.occupied)[:, :, 2]
    return np.asarray(in_doubt & is_over_floor[..., None])


def _in_words(action: object) -> str:
    if isinstance(action, binpick.Look):
        return "look again"
    if not isinstance(action, binpick.Grasp):
        return "call it empty" if action == "empty" else "give up"
    return "push" if action.drag is not None else f"grasp, {action.score:.0%} likely"


class _Canvas:
    """Both pictures have x across them, at one scale. The other axis points up, from `bottom` metres."""

    def __init__(self, bin: binpick.Bin, bottom: float) -> None:
        self._left = -bin.length / 2 - _BORDER
        self._scale = _WIDTH / (-2 * self._left)
        rows = round(self._scale * (max(bin.width, bin.height) + 2 * _BORDER))
        self._top = bottom + rows / self._scale
        #: Metres at each pixel: (1, W) and (H, 1).
        self.x = self._left + (np.arange(_WIDTH)[None] + 0.5) / self._scale
        self.up = self._top - (np.arange(rows)[:, None] + 0.5) / self._scale
        self.picture = np.full((rows, _WIDTH, 3), _FREE, np.uint8)

    def line(self, points: Array, colour: tuple[int, int, int], width: int) -> None:
        """Join the points (N, 2), in metres."""
        image = Image.fromarray(self.picture)
        pixels = (points - (self._left, self._top)) * (self._scale, -self._scale)
        ImageDraw.Draw(image).line(pixels.ravel().tolist(), colour, width, joint="curve")
        self.picture = np.array(image)


def _sampled(grid: Array, corner: Array, voxel: float, canvas: _Canvas) -> Array:
    """(H, W): a 2D grid that begins at `corner` (2,), at each of a canvas's pixels. It is 0 beyond the grid."""
    padded = np.pad(grid, 1)
    i = (np.floor((canvas.x - corner[0]) / voxel).astype(int) + 1).clip(0, padded.shape[0] - 1)
    j = (np.floor((canvas.up - corner[1]) / voxel).astype(int) + 1).clip(0, padded.shape[1] - 1)
    return np.asarray(padded[i, j])


def _from_above(bin_map: binpick.BinMap, in_doubt: Array, y: float, action: object) -> Array:
    bin = bin_map.bin
    canvas = _Canvas(bin, -max(bin.width, bin.height) / 2 - _BORDER)
    levels = bin_map.voxel * np.arange(1, in_doubt.shape[2] + 1, dtype=np.float32)
    surface, doubt = (
        _sampled((voxels * levels).max(axis=2), bin_map.corner[:2], bin_map.voxel, canvas)
        for voxels in (bin_map.occupied, in_doubt)
    )
    beyond = np.maximum(np.abs(canvas.x) - bin.length / 2, np.abs(canvas.up) - bin.width / 2)
    canvas.picture[(beyond > 0) & (beyond < bin.wall)] = _WALL
    canvas.picture[surface > 0] = coloured(-surface, -1.1 * bin.height, 0.2 * bin.height, "Blues")[
        surface > 0
    ]
    canvas.picture[doubt > surface] = _UNSEEN

    for x in np.arange(-bin.length / 2, bin.length / 2, 0.02):
        canvas.line(np.array([(x, y), (x + 0.01, y)]), (0, 0, 0), 1)
    if isinstance(action, binpick.Grasp):
        for side in (-1, 1):  # each finger's tip
            ends = [(side * (action.opening / 2 + _FINGER / 2), across, _TIP, 1) for across in (-0.01, 0.01)]
            canvas.line((np.array(ends) @ action.X_WG.T)[:, :2], _HAND, round(_FINGER * canvas._scale))
    return canvas.picture


def _slice(bin_map: binpick.BinMap, in_doubt: Array, y: float) -> Array:
    canvas = _Canvas(bin_map.bin, -bin_map.bin.wall)
    return _painted(bin_map, in_doubt, np.dstack(np.broadcast_arrays(canvas.x, y, canvas.up)))


def _through_the_fingers(bin_map: binpick.BinMap, in_doubt: Array, grasp: binpick.Grasp) -> Array:
    """The hand's own plane, with the hand upright, at twice the other pictures' scale."""
    canvas = _Canvas(bin_map.bin, -0.08)
    x, z = np.broadcast_arrays(canvas.x / 2, -canvas.up / 2)
    X_WG = grasp.X_WG
    picture = _painted(
        bin_map, in_doubt, X_WG[:3, 3] + x[..., None] * X_WG[:3, 0] + z[..., None] * X_WG[:3, 2]
    )
    beyond_pad = np.abs(x) - grasp.opening / 2
    picture[(beyond_pad > 0) & (beyond_pad < _FINGER) & (z < _TIP)] = _HAND
    picture[(np.abs(x - x.max() + 0.015) < 0.005) & (np.abs(z - z.min() - 0.008) < 0.001)] = 0
    return picture


def _painted(bin_map: binpick.BinMap, in_doubt: Array, places: Array) -> Array:
    """(H, W, 3): the colour of what the map has at each of the `places` (H, W, 3)."""
    bin = bin_map.bin
    x, y, z = np.moveaxis(places, 2, 0)
    beyond = np.maximum.reduce([np.abs(x) - bin.length / 2, np.abs(y) - bin.width / 2, -z])
    picture = np.full(places.shape, _FREE, np.uint8)
    picture[(beyond > 0) & (beyond < bin.wall) & (z < bin.height)] = _WALL

    cells = np.floor((places - bin_map.corner) / bin_map.voxel).astype(int)
    nearest_cells = cells.clip(0, np.array(in_doubt.shape) - 1)
    is_in_map = (cells == nearest_cells).all(axis=2)
    for voxels, colour in ((in_doubt, _UNSEEN), (bin_map.occupied, _OCCUPIED)):
        picture[is_in_map & voxels[tuple(np.moveaxis(nearest_cells, 2, 0))]] = colour
    return picture


def _figure(bin_map: binpick.BinMap, in_doubt: Array, action: object) -> go.Figure:
    from scipy import ndimage

    bin = bin_map.bin
    frontier = bin_map.centres(in_doubt & ndimage.binary_dilation(bin_map.free))
    lines = {}
    if isinstance(action, binpick.Grasp):
        lines["hand"] = hand_outline(action.X_WG, action.opening, 0.12)
    x, y = bin.length / 2 + _BORDER, bin.width / 2 + _BORDER
    bounds = (-x, -y, 0), (x, y, bin.height + 0.06)
    return plots.cloud({"seen": bin_map.points, "frontier": frontier}, lines=lines, bounds=bounds)
