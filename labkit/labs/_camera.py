"""The camera lab: move a camera or an object, and watch the picture, the cloud and the estimate."""

from __future__ import annotations

import dataclasses
import math
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import plotly.graph_objects as go
from scipy.spatial.transform import Rotation

from labkit import geometry, plots
from labkit._arguments import Array
from labkit._mjmodel import GEOM
from labkit._pictures import depth_range
from labkit.camera import Camera, Frame, capture
from labkit.errors import NotVisibleError
from labkit.labs._adjustable import AdjustableScene, body_label, fovy_of
from labkit.labs._estimators import Estimators
from labkit.labs._lab import Lab
from labkit.labs._overview import GLANCE_WIDTH
from labkit.labs._view import View
from labkit.scene import Scene


@dataclass(frozen=True, eq=False)
class Sighting:
    """The camera lab's result.

    Attributes:
        frame: the picture.
        points: (N, 3) metres: its world points on the object.
        truth: (3,) metres: the object's centre in the world, or None if the lab has no object.
        estimate: (3,) metres: the estimator's answer, or None if it had none.
    """

    frame: Frame = dataclasses.field(repr=False)
    points: Array = dataclasses.field(repr=False)
    truth: Array | None
    estimate: Array | None

    @property
    def error_mm(self) -> float:
        """The distance from the estimate to the true centre; NaN where there is no estimate."""
        if self.truth is None or self.estimate is None:
            return math.nan
        return 1e3 * math.dist(self.estimate, self.truth)


def camera_lab(
    scene: Scene | str | os.PathLike[str] = "pick_place", *, body: str | None = None, joint: str | None = None
) -> Lab:
    """The camera lab, on the bench or on any scene. It works on a copy, so yours stays as it is.

    Args:
        scene: a `Scene`, a model's name or an MJCF path.
        body: the name of the object to locate; by default the first free body, or else the first mocap one.
        joint: the name of the hinge or slide that gets a slider; by default the first.
    """
    adjustable = AdjustableScene(scene if isinstance(scene, Scene) else Scene.load(scene), body, joint)
    target = adjustable.body
    estimators = None if target is None else Estimators(adjustable.scene, target)

    def look(
        *, camera: str, width: int, image: Any, zoom: str = "scene", estimator: str = "", **settings: float
    ) -> View:
        posed = adjustable.posed(settings)
        adjusted = _adjusted(adjustable.camera(posed, camera, width), settings)
        frame = capture(posed, adjusted, shadows=False)

        mask = np.zeros(frame.depth.shape, bool) if target is None else frame.mask(subtree=target)
        points = frame.points(mask)
        truth = None
        estimate = None
        note = adjustable.note
        if estimators is not None and target is not None:
            truth = estimators.center(posed.pose(target))
            try:
                estimate = estimators.named(estimator, frame.camera.position)(points)
            except NotVisibleError as error:
                note = str(error)
            if not len(points):
                note = _why_unseen(adjustable.body_name, posed, frame, truth)
                note += _who_sees_it(adjustable, posed, other_than=camera)

        seen = Sighting(frame, points, truth, estimate)
        picture = plots.picture(frame, image)

        def figure() -> go.Figure:
            if zoom == "object" and truth is not None:
                return _object_figure(seen, truth, adjustable.radius)
            return _scene_figure(seen, picture, mask, adjustable.bounds)

        return View(
            image=plots.marked(picture, {}),
            caption=_caption(frame, image),
            figure=figure,
            readout=_readout(seen, adjustable.body_name),
            note=note,
            result=seen,
        )

    return Lab("Camera lab", look, adjustable.controls())


def _adjusted(camera: Camera, settings: dict[str, float]) -> Camera:
    """The camera moved along the world's axes, turned about its own, and zoomed."""
    pan_and_tilt = (settings["pan_deg"], settings["tilt_deg"])
    turn = Rotation.from_euler("YX", pan_and_tilt, degrees=True).as_matrix()
    offset = (settings["move_x"], settings["move_y"], settings["move_z"])
    X_WC = geometry.pose(camera.X_WC[:3, :3] @ turn, camera.position + offset)

    own_half_angle = math.radians(fovy_of(camera)) / 2
    new_half_angle = math.radians(settings["fovy_deg"]) / 2
    zoom = math.tan(own_half_angle) / math.tan(new_half_angle)
    return dataclasses.replace(camera, X_WC=X_WC, fx=camera.fx * zoom, fy=camera.fy * zoom)


def _why_unseen(name: str, posed: Scene, frame: Frame, centre: Array) -> str:
    u, v = frame.camera.project(centre)
    if not (0 <= u < frame.camera.width and 0 <= v < frame.camera.height):
        return f"{name} is out of view. Move or turn the camera, or widen its field of view."

    pixel = (int(v), int(u))
    centre_depth = geometry.transform(geometry.invert(frame.camera.X_WC), centre)[2]
    if frame.object_type[pixel] != GEOM or frame.depth[pixel] > centre_depth:
        return f"No pixel shows {name}: it is hidden behind something, or smaller than a pixel."
    geom = posed.model.geom(frame.object_id[pixel])
    owner = int(geom.bodyid[0])
    in_front = body_label(posed.model, owner) if owner else geom.name or "a geom of the world body"
    return f"No pixel shows {name}: it is hidden behind {in_front}."


def _who_sees_it(adjustable: AdjustableScene, posed: Scene, other_than: str) -> str:
    """A sentence that names another camera to try, if there is one."""
    for name in adjustable.cameras:
        if name != other_than:
            glance = capture(posed, adjustable.camera(posed, name, GLANCE_WIDTH), backend="rays")
            if glance.mask(subtree=adjustable.body).any():
                return f" The camera `{name}` sees it."
    return ""


def _caption(frame: Frame, image: str) -> str:
    camera = frame.camera
    caption = f"{camera.width} × {camera.height} px"
    if camera.orthographic:
        caption += f"; orthographic, {camera.height / camera.fy:.3g} m high"
    if image == "depth" and np.isfinite(frame.depth).any():
        near, far = depth_range(frame.depth)
        caption += f"; yellow is {near:.2f} m, purple {far:.2f} m or more"
    if image == "segmentation":
        caption += "; one colour for each geom"
    return caption


def _readout(seen: Sighting, name: str) -> dict[str, str]:
    position = seen.frame.camera.position
    digits = 2 if np.abs(position).max() > 0.2 else 4
    rounded = position.round(digits) + 0  # -0.0 + 0 is 0.0
    readout = {"Camera at (m)": ", ".join(f"{each:.{digits}f}" for each in rounded)}
    if seen.truth is None:
        readout["Pixels with a depth"] = f"{np.isfinite(seen.frame.depth).sum():,}"
        return readout

    offset = "none"
    error = "none"
    if seen.estimate is not None:
        offset_mm = 1e3 * (seen.estimate - seen.truth)
        offset = ", ".join(f"{each:+.1f}" for each in offset_mm.round(1) + 0)
        error = f"{seen.error_mm:.1f} mm"
    readout[f"Points on {name}"] = f"{len(seen.points):,}"
    readout["Estimate − truth (mm)"] = offset
    readout["Error"] = error
    return readout


def _markers(seen: Sighting) -> dict[str, Array]:
    places = {"true centre": seen.truth, "estimate": seen.estimate}
    return {name: place for name, place in places.items() if place is not None}


def _object_figure(seen: Sighting, centre: Array, radius: float) -> go.Figure:
    to_camera = seen.frame.camera.position - centre
    distance = max(1e-9, np.linalg.norm(to_camera))
    line = [centre, centre + 1.2 * radius * to_camera / distance]
    bounds = np.array([centre - 1.25 * radius, centre + 1.25 * radius])
    return plots.cloud(seen.points, markers=_markers(seen), lines={"toward the camera": line}, bounds=bounds)


def _scene_figure(seen: Sighting, picture: Array, mask: Array, scene_bounds: Array) -> go.Figure:
    frame = seen.frame
    # A regular grid of pixels keeps the cloud looking like a scan; the object keeps all of its own.
    step = max(1, frame.camera.width // 100)
    shown = mask.copy()
    shown[::step, ::step] = True
    shown &= np.isfinite(frame.depth)

    low, high = scene_bounds
    margin = 0.02 * (high - low)
    low = np.minimum(low, frame.camera.position - margin)
    high = np.maximum(high, frame.camera.position + margin)
    return plots.cloud(
        frame.points(shown),
        colors=picture[shown],
        cameras=[frame.camera],
        markers=_markers(seen),
        bounds=np.array([low, high]),
        max_points=9000,
    )
