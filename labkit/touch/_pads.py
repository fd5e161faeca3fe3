"""Adding grids and dense pads to a scene. Each call returns a new scene, in the same state."""

from __future__ import annotations

from typing import Literal

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from labkit import geometry
from labkit._units import notice_if_radians
from labkit.errors import InputError, UnknownNameError
from labkit.scene import Scene, edited
from labkit.touch import _shapes
from labkit.touch._build import build_grid, build_pad, find_named, taxel_name
from labkit.touch._grid import Grid, as_size

#: Metres across a finger of the bench's gripper.
_FINGER_WIDTH = 0.02
_FINGERTIP_RADIUS = 0.012
#: How much stiffer friction is than pressing. With less, a held object creeps out of the fingers.
_GRIPPING_IMPRATIO = 50
_HIDDEN_GEOM_GROUP = 3


def add_grid(
    scene: Scene | mujoco.MjSpec,
    site: str,
    *,
    name: str = "touch",
    size: int | tuple[int, int] = (8, 8),
    fov_deg: float | tuple[float, float] = (45, 45),
    gamma: float = 0.0,
    channels: int = 3,
) -> Scene:
    """Attach a touch grid to a site.

    Args:
        scene: a scene, or an `MjSpec`. It is not changed.
        site: the name of a site that sits behind the surface, with its -z toward it.
        name: the new sensor's name.
        size: (nx, ny) columns and rows, each from 1 to 1024. One number stands for both.
        fov_deg: HALF-angles in degrees: up to 180 across, and up to 90 up and down. One number stands for both.
        gamma: the foveation, from 0, for equal bins, to 1, for the finest bins in the middle.
        channels: how many of `CHANNELS` are measured, from the first: 1 to 6.

    Returns:
        A new scene in the same state. It is compiled anew, so edits to a loaded scene's `model` are not kept.
    """
    grid = Grid(size=size, fov_deg=fov_deg, gamma=gamma, channels=channels)  # type: ignore[arg-type]

    def edit(spec: mujoco.MjSpec) -> None:
        # The site of a built pad is far behind it, and so has small angles.
        is_behind_built_pad = spec.geom(taxel_name(site, 0)) is not None
        if not is_behind_built_pad:
            notice_if_radians("fov_deg", max(grid.fov_deg))
        build_grid(spec, find_named(spec.sites, "site", site), name, grid)

    return edited(scene, edit)


def add_flat_pad(
    scene: Scene | mujoco.MjSpec,
    body: str,
    *,
    name: str = "touch",
    X_BP: ArrayLike | None = None,
    size: int | tuple[int, int] = (16, 16),
    pitch: float = 0.005,
    friction: float = 0.6,
    skin: Literal["firm", "soft"] = "firm",
) -> Scene:
    """Give a body a flat pad of one small sphere a taxel, with a six-channel grid.

    The plugin bins only the contacts that exist, and a box on a plain plate makes four. Each sphere makes its own.

    Args:
        scene: a scene, or an `MjSpec`. It is not changed.
        body: the name of the body that carries the pad.
        name: the name of the new sensor, and of its site.
        X_BP: (4, 4): the middle of the pad's surface in the body, with +z out of it; by default the body's own
            frame. The spheres lie one `pitch` deep below it, and should stand clear of the body's other geoms.
        size: (nx, ny) taxels, up to 4,096 in all. One number stands for both.
        pitch: metres between taxels.
        friction: the sliding coefficient against anything that touches the pad.
        skin: "soft" lets a resting object sink in, so that curved shapes load many taxels. Grip with "firm".

    Returns:
        A new scene in the same state. It is compiled anew, so edits to a loaded scene's `model` are not kept.
    """
    shape = _shapes.flat(size, pitch)

    def edit(spec: mujoco.MjSpec) -> None:
        build_pad(spec, body, shape, name=name, X_BP=X_BP, friction=friction, skin=skin)

    return edited(scene, edit)


def add_fingertip_pad(
    scene: Scene | mujoco.MjSpec,
    body: str,
    *,
    name: str = "touch",
    X_BP: ArrayLike | None = None,
    size: int | tuple[int, int] = (9, 9),
    radius: float = _FINGERTIP_RADIUS,
    friction: float = 0.6,
    skin: Literal["firm", "soft"] = "firm",
) -> Scene:
    """Give a body a dome of one small sphere a taxel, which spans ±40°, with a six-channel grid.

    Args:
        scene: a scene, or an `MjSpec`. It is not changed.
        body: the name of the body that carries the pad.
        name: the name of the new sensor, and of its site.
        X_BP: (4, 4): the dome's apex in the body, with +z out of the surface; by default the body's own frame.
        size: (nx, ny) taxels, up to 4,096 in all. One number stands for both.
        radius: the dome's radius of curvature, in metres.
        friction: the sliding coefficient against anything that touches the pad.
        skin: "soft" lets a resting object sink in, so that it loads many taxels. Grip with "firm".

    Returns:
        A new scene in the same state. It is compiled anew, so edits to a loaded scene's `model` are not kept.
    """
    shape = _shapes.dome(size, radius)

    def edit(spec: mujoco.MjSpec) -> None:
        build_pad(spec, body, shape, name=name, X_BP=X_BP, friction=friction, skin=skin)

    return edited(scene, edit)


def add_gripper_pads(
    scene: Scene | mujoco.MjSpec,
    *,
    shape: Literal["flat", "fingertip"] = "flat",
    friction: float = 0.6,
    size: int | tuple[int, int] | None = None,
) -> Scene:
    """Replace the plain pads of the bench's gripper with the touch pads "left_touch" and "right_touch".

    On each, the site's +y points to the finger's tip. The scene also gets the elliptic friction cone and an
    `impratio` of at least 50, without which a held object creeps out of the fingers.

    Args:
        scene: a scene or an `MjSpec` that has the geoms "left_pad" and "right_pad". It is not changed.
        shape: "flat" for pads as wide as the finger, or "fingertip" for domes of radius 12 mm.
        friction: the sliding coefficient against anything that touches a pad.
        size: (nx, ny) taxels across the finger and along it: by default (8, 12) if flat, and (9, 9) on a dome.

    Returns:
        A new scene in the same state. It is compiled anew, so edits to a loaded scene's `model` are not kept.
    """
    if shape == "flat":
        nx, ny = as_size((8, 12) if size is None else size)
        pad = _shapes.flat((nx, ny), pitch=_FINGER_WIDTH / nx)
    elif shape == "fingertip":
        pad = _shapes.dome((9, 9) if size is None else size, _FINGERTIP_RADIUS)
    else:
        raise UnknownNameError.among("shape of pad", shape, ("flat", "fingertip"))

    def edit(spec: mujoco.MjSpec) -> None:
        geoms = {geom.name for geom in spec.geoms}
        if "left_pad" not in geoms or "right_pad" not in geoms:
            raise InputError(
                "add_gripper_pads is for the bench's gripper, whose geoms left_pad and right_pad it replaces. "
                "For your own, call add_flat_pad or add_fingertip_pad on each finger."
            )
        spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
        spec.option.impratio = max(spec.option.impratio, _GRIPPING_IMPRATIO)
        _replace_plain_pad(spec, "left", pad, friction)
        _replace_plain_pad(spec, "right", pad, friction)

    return edited(scene, edit)


def _replace_plain_pad(spec: mujoco.MjSpec, side: str, pad: _shapes.PadShape, friction: float) -> None:
    plain = find_named(spec.geoms, "geom", f"{side}_pad")
    # It neither collides nor shows, but it is kept for its mass.
    plain.contype = 0
    plain.conaffinity = 0
    plain.group = _HIDDEN_GEOM_GROUP

    # In each finger's own frame, the gripping face looks along -x, and the tip is toward -z.
    across_finger = (0, 1, 0)
    toward_tip = (0, 0, -1)
    out_of_face = (-1, 0, 0)
    R_BP = np.column_stack([across_finger, toward_tip, out_of_face])
    face_middle = plain.pos - (plain.size[0], 0, 0)
    X_BP = geometry.pose(R_BP, face_middle)
    build_pad(spec, plain.parent.name, pad, name=f"{side}_touch", X_BP=X_BP, friction=friction, skin="firm")
