"""The stereo lab: change the rig and the matcher, and see which surfaces get a true depth."""

from __future__ import annotations

import functools
from typing import Literal

import numpy as np

from labkit import plots
from labkit._arguments import Array
from labkit._pictures import coloured
from labkit.camera import Camera, capture
from labkit.labs._controls import Choice, Slider
from labkit.labs._lab import Lab
from labkit.labs._view import View
from labkit.scene import Scene

_WIDTH = 320
_NEAREST = 0.45
#: Each surface's name in the readout, and its geom.
_SURFACES = {"table": "table", "block": "speckled", "wall": "blank", "can": "shiny", "glass": "clear"}


def stereo_lab() -> Lab:
    """The stereo lab. Its result is the `Frame` of the depths that the matcher found."""
    from labkit import stereo  # which loads OpenCV

    scene = Scene.load("stereo_bench")
    camera = Camera.from_scene(scene, "left", width=_WIDTH)
    truth = capture(scene, camera, backend="rays")
    masks = {name: truth.mask(geom=geom) for name, geom in _SURFACES.items()}

    @functools.lru_cache(maxsize=8)
    def photographs(baseline: float, dots: float) -> stereo.Pair:
        return stereo.capture(scene, camera, baseline=baseline, dots=dots)

    def measure(
        *,
        baseline_mm: float,
        dots: float,
        rows_px: float,
        method: Literal["semi-global", "block"],
        window: float,
    ) -> View:
        pair = photographs(baseline_mm / 1000, dots)
        fb = camera.fx * pair.baseline
        right = np.roll(pair.right, round(rows_px), axis=0)
        disparity = stereo.match(pair.left, right, round(fb / _NEAREST), round(window), method=method)
        found = pair.frame(disparity)
        is_right = np.abs(disparity - fb / truth.depth) < 1
        on_table = np.abs(found.depth - truth.depth)[is_right & masks["table"]]

        panels = {"left picture": pair.left, "depth": coloured(found.depth, 1.1, 0.5)}
        panels |= {"right picture": right, "verdict": _verdicts(is_right, np.isnan(disparity))}
        readout = {f"Right on the {name}": f"{is_right[mask].mean():.0%}" for name, mask in masks.items()}
        readout["Median error on the table"] = (
            f"{1000 * np.median(on_table):.1f} mm" if on_table.size else "none"
        )
        cloud = found.points(found.depth < 1.5)
        return View(
            image=plots.tiles(panels),
            caption="verdict: pale within 1 px of the true disparity, red wrong, black no match",
            figure=lambda: plots.cloud(cloud, cameras=[camera], title="The matched points"),
            readout=readout,
            result=found,
        )

    controls = {
        "baseline_mm": Slider("Baseline (mm)", 15, 150, 55, step=5, group="Rig"),
        "dots": Slider("Dots", 0, 3, 0, step=0.5, group="Rig"),
        "rows_px": Slider("Row error (px)", 0, 4, 0, step=1, group="Rig"),
        "method": Choice("Matcher", ["block", "semi-global"], group="Matching"),
        "window": Slider("Window (px)", 5, 15, 7, step=2, group="Matching"),
    }
    return Lab("Stereo lab", measure, controls)


def _verdicts(is_right: Array, is_unmatched: Array) -> Array:
    colours = np.array([(220, 50, 40), (205, 225, 240), (20, 20, 20)], np.uint8)
    return colours[is_right + 2 * is_unmatched]
