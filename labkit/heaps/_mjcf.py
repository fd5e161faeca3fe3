"""Putting a bin and objects into an `MjSpec`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import mujoco
import numpy as np

from labkit import geometry
from labkit._arguments import Array
from labkit._qpos import as_qpos
from labkit.heaps._settings import Bin, Physics
from labkit.objects import Object, add_look

_MESH = mujoco.mjtGeom.mjGEOM_MESH
_BOX = mujoco.mjtGeom.mjGEOM_BOX
# Geom groups. The renderer and rays leave out group 3.
_SEEN = 2
_COLLIDING = 3

_ROOM = """
<mujoco model="heap">
  <visual><headlight ambient="0.45 0.45 0.45" diffuse="0.35 0.35 0.35" specular="0 0 0"/></visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.55 0.66 0.8" rgb2="0.93 0.95 0.97" width="32" height="192"/>
  </asset>
  <worldbody><light type="directional" pos="0.3 -0.4 2" dir="-0.15 0.25 -1" diffuse="0.4 0.4 0.38"/></worldbody>
</mujoco>
"""


def room(bin: Bin, physics: Physics) -> mujoco.MjSpec:
    """A floor for a bin whose frame is the world's, and the cameras "top" and "corner"."""
    spec = mujoco.MjSpec.from_string(_ROOM)
    size = max(bin.length, bin.width, bin.height)
    spec.stat.extent = 2 * size
    spec.stat.center = (0, 0, bin.height / 2)
    floor = {"type": mujoco.mjtGeom.mjGEOM_PLANE, "size": (2, 2, 1), "rgba": (0.8, 0.78, 0.74, 1)}
    spec.worldbody.add_geom(name="floor", pos=(0, 0, -bin.wall), **floor, **_contact(physics))
    middle = np.array([0, 0, bin.height / 2])
    for name, eye in (("top", (0, 0, 1.5)), ("corner", (0.45, -0.85, 1.25))):
        X_WC = geometry.look_at(middle + size * np.array(eye), middle)
        spec.worldbody.add_camera(name=name, **_placed(X_WC @ np.diag([1, -1, -1, 1])))
    return spec


def body_names(objects: Sequence[Object]) -> tuple[str, ...]:
    """Each object's name, with "#2", "#3" after a name that is taken."""
    names: list[str] = []
    for thing in objects:
        name, copy = thing.name, 1
        while name in names or name in ("world", "bin"):
            copy += 1
            name = f"{thing.name}#{copy}"
        names.append(name)
    return tuple(names)


def add_bin(spec: mujoco.MjSpec, bin: Bin, physics: Physics, X_WB: Array) -> None:
    body = spec.worldbody.add_body(name="bin", **_placed(X_WB))
    for name, (centre, half) in zip(("floor", "-x", "+x", "-y", "+y"), bin._boxes(), strict=True):
        shape = {"type": _BOX, "pos": centre, "size": half, "rgba": (0.42, 0.5, 0.6, 1), "group": 0}
        body.add_geom(name=f"bin/{name}", **shape, **_contact(physics))


def add_object(
    spec: mujoco.MjSpec, thing: Object, name: str, physics: Physics, X_WO: Array, *, looks: bool
) -> Any:
    """A free body for a prepared object. Without `looks`, its parts are what is drawn."""
    assert thing.inertia is not None
    body = spec.worldbody.add_body(name=name, **_placed(X_WO))
    body.explicitinertial = True
    body.mass = thing.mass
    body.ipos = thing.centre_of_mass
    body.fullinertia = thing.inertia[(0, 1, 2, 0, 0, 1), (0, 1, 2, 1, 2, 2)]  # xx, yy, zz, xy, xz, yz
    joint = body.add_freejoint(name=name)  # unlike add_joint, it takes no damping or armature from defaults
    joint.align = False
    joint.damping[0] = physics.damping
    rgba = (*thing.rgb, 1)
    for index, part in enumerate(thing.parts):
        mesh = spec.add_mesh(name=f"{name}/part{index}", uservert=part.ravel(), scale=(1, 1, 1))
        shape = {"type": _MESH, "meshname": mesh.name, "rgba": rgba, "group": _COLLIDING if looks else _SEEN}
        geom = body.add_geom(name=mesh.name, **shape, **_contact(physics))
        if thing.friction is not None:
            geom.friction[0] = thing.friction
    if looks:
        add_look(spec, body, thing, _SEEN)
    return body


def _contact(physics: Physics) -> dict[str, Any]:
    """Spelt out in full, so that the defaults of the model that a heap goes into do not reach it."""
    return {
        "solref": (physics.solref, 1),
        "solimp": (0.9, 0.95, 0.001, 0.5, 2),
        "friction": (physics.friction, 0.005, 0.0001),
        "margin": physics.margin / 2,  # MuJoCo adds the margins of the two geoms
        "gap": 0,
        "condim": 3,
        "contype": 1,
        "conaffinity": 1,
    }


def _placed(X: Array) -> dict[str, Array]:
    qpos = as_qpos(X)
    return {"pos": qpos[:3], "quat": qpos[3:]}
