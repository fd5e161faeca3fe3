"""A simulated stereo pair, lit by the room and by a projector's dots."""

from __future__ import annotations

import dataclasses

import cv2
import numpy as np

from labkit import geometry
from labkit._arguments import Array, as_count, as_number
from labkit._mjmodel import geom_polish, mean_colours, shown_rgba
from labkit._rays import Picture, Snapshot, draw
from labkit._units import notice_if_millimetres
from labkit.camera import Camera
from labkit.errors import InputError
from labkit.scene import Scene, as_scene
from labkit.stereo._pair import Pair
from labkit.stereo._projector import Projector

#: Out of 255: white under the room's light, and what a dot adds to white paper 1 m away.
_ROOM_LIGHT = 210
_DOT_LIGHT = 90
#: How narrow and how bright the projector's glint is on a polished surface.
_GLINT_POWER = 60
_GLINT_LIGHT = 4
#: Up to this many pixels, each is the mean of four rays. A real pixel averages over its area.
_MOST_PIXELS_OVERSAMPLED = 1_000_000


def capture(
    scene: Scene,
    left: str | int | Camera,
    right: str | int | Camera | None = None,
    *,
    baseline: float = 0.055,
    dots: float = 1.0,
    noise: float = 1.5,
    seed: int = 0,
) -> Pair:
    """Photograph the scene with two cameras, and with a projector of random dots midway between them.

    The dots fade with the square of the distance, on dark surfaces and on steep ones, and things cast shadows in
    them. A polished surface sends them away, but for a glint. They pass through a geom whose alpha is below 1,
    and the cameras see through it. There are no mirror images and no refraction. It needs no OpenGL.

    Args:
        scene: what to look at, at its current `qpos`.
        left: the name or id of a camera in the MJCF, or a `Camera`.
        right: the same. By default it is the left camera, moved along its own x axis by `baseline`.
        baseline: metres, for when `right` is left out.
        dots: the projector's power, from 0, which is off. 1 suits a scene about 1 m away, and 4 one at 2 m.
        noise: the standard deviation of each pixel's noise, in grey levels out of 255.
        seed: for that noise. The dots are always the same.
    """
    left_camera = _camera(scene, left)
    if right is None:
        baseline = as_number(baseline, "baseline, in metres,", above=0)
        notice_if_millimetres("A baseline", baseline, plausible=5)
        right_camera = left_camera.moved(left_camera.X_WC @ geometry.pose(None, (baseline, 0, 0)))
    else:
        right_camera = _camera(scene, right)
    if min(as_number(dots, "dots"), as_number(noise, "noise")) < 0:
        raise InputError(f"dots and noise must be 0 or more, not {dots} and {noise}.")
    rng = np.random.default_rng(as_count(seed, "seed", least=0))

    snapshot = Snapshot(as_scene(scene).model, scene.data)
    finishes = _Finishes.of(snapshot)
    opaque = snapshot.shown() & (finishes.alpha[:-1] == 1)
    X_WP = geometry.pose(left_camera.X_WC[:3, :3], (left_camera.position + right_camera.position) / 2)
    projector = Projector.at(X_WP, snapshot, opaque) if dots else None

    def brightness(camera: Camera, shown: Array) -> tuple[Array, Array]:
        """(H, W) grey levels of the first surface among the shapes shown, and (H, W) its alpha."""
        picture = draw(snapshot, camera, shown=shown)
        grey = picture.colours().mean(axis=2, dtype=np.float32) * (_ROOM_LIGHT / 255)
        if projector:
            grey += dots * _DOT_LIGHT * _dots_seen(picture, camera, projector, finishes)
        return grey, finishes.alpha[picture.shape]

    def photograph(camera: Camera) -> Array:
        is_small = camera.width * camera.height <= _MOST_PIXELS_OVERSAMPLED
        fine = camera.resized(2 * camera.width, 2 * camera.height) if is_small else camera
        grey, alpha = brightness(fine, snapshot.shown())
        if (alpha < 1).any():
            behind, _ = brightness(fine, opaque)
            grey = alpha * grey + (1 - alpha) * behind
        grey = cv2.resize(grey, (camera.width, camera.height), interpolation=cv2.INTER_AREA)
        return (grey + rng.normal(0, noise, grey.shape)).round().clip(0, 255).astype(np.uint8)

    return Pair(photograph(left_camera), photograph(right_camera), left_camera, right_camera)


def _camera(scene: Scene, camera: str | int | Camera) -> Camera:
    return camera if isinstance(camera, Camera) else Camera.from_scene(scene, camera)


@dataclasses.dataclass(frozen=True, eq=False)
class _Finishes:
    """From 0 to 1, for each of a snapshot's shapes. One more entry at the end serves a ray that missed."""

    albedo: Array
    polish: Array
    alpha: Array

    @classmethod
    def of(cls, snapshot: Snapshot) -> _Finishes:
        with snapshot.restored() as model:
            material = model.geom_matid
            albedo = mean_colours(model, model.geom_rgba, material).mean(axis=1)
            alpha = shown_rgba(model, model.geom_rgba, material)[:, 3]
            polish = geom_polish(model)

        # Flexes and skins come after the geoms. They count as grey, matt and opaque.
        others = (0, len(snapshot.shapes.kind) + 1 - len(albedo))
        return cls(
            albedo=np.pad(albedo, others, constant_values=0.5),
            polish=np.pad(polish, others),
            alpha=np.pad(alpha.clip(0, 1), others, constant_values=1),
        )


def _dots_seen(picture: Picture, camera: Camera, projector: Projector, finishes: _Finishes) -> Array:
    """(H, W): the projector's light that comes back to each pixel, by the reflection model of Blinn and Phong."""
    a, b = np.broadcast_arrays(*camera.slopes())
    rays = np.dstack([a, b, np.ones(a.shape)]) @ camera.X_WC[:3, :3].T
    depth = np.where(np.isfinite(picture.depth), picture.depth, np.nan)
    p_W = camera.position + depth[..., None] * rays

    normals = picture.normals()
    to_projector = _unit(projector.camera.position - p_W)
    halfway = _unit(to_projector - _unit(rays))
    matt = finishes.albedo[picture.shape] * _dot(normals, to_projector).clip(0)
    glint = _GLINT_LIGHT * _dot(normals, halfway).clip(0) ** _GLINT_POWER
    polish = finishes.polish[picture.shape]
    # Squared, so that steel, at 0.9, keeps about 1% of the dots, and plastic, at 0.25, over half.
    reflected = (1 - polish) ** 2 * matt + polish**2 * glint
    return np.nan_to_num(projector.light_at(p_W) * reflected)


def _dot(first: Array, second: Array) -> Array:
    return np.einsum("...i,...i->...", first, second)


def _unit(vectors: Array) -> Array:
    return vectors / np.sqrt(_dot(vectors, vectors))[..., None]
