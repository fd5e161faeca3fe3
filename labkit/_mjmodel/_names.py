"""Names and ids in a model, with errors that list what exists."""

from __future__ import annotations

import numbers

import mujoco
import numpy as np

from labkit._arguments import Array
from labkit.errors import InputError, UnknownNameError

_KINDS = {
    "body": (mujoco.mjtObj.mjOBJ_BODY, "nbody"),
    "camera": (mujoco.mjtObj.mjOBJ_CAMERA, "ncam"),
    "geom": (mujoco.mjtObj.mjOBJ_GEOM, "ngeom"),
    "joint": (mujoco.mjtObj.mjOBJ_JOINT, "njnt"),
    "keyframe": (mujoco.mjtObj.mjOBJ_KEY, "nkey"),
    "sensor": (mujoco.mjtObj.mjOBJ_SENSOR, "nsensor"),
    "site": (mujoco.mjtObj.mjOBJ_SITE, "nsite"),
}


def names(model: mujoco.MjModel, kind: str) -> list[str]:
    """The name of each object of `kind`, by id; "" where it has none."""
    objtype, count = _KINDS[kind]
    return [mujoco.mj_id2name(model, objtype, index) or "" for index in range(getattr(model, count))]


def title_of(model: mujoco.MjModel) -> str:
    """The model's own name, which is the first of all its names."""
    return str(model.names.split(b"\0", 1)[0].decode(errors="replace"))


def id_of(model: mujoco.MjModel, kind: str, name_or_id: object) -> int:
    objtype, count = _KINDS[kind]
    if isinstance(name_or_id, str):
        index = mujoco.mj_name2id(model, objtype, name_or_id) if name_or_id else -1
        if index < 0:
            raise UnknownNameError.among(kind, name_or_id, names(model, kind))
        return index
    if not isinstance(name_or_id, numbers.Integral) or isinstance(name_or_id, bool):
        raise InputError(f"A {kind} is given by its name or its id, not by {type(name_or_id).__name__}.")
    if not 0 <= int(name_or_id) < getattr(model, count):
        raise InputError(
            f"There is no {kind} {name_or_id}: the model has {getattr(model, count)}, from id 0."
        )
    return int(name_or_id)


def subtree_of(model: mujoco.MjModel, root: int) -> Array:
    """(nbody,) bool: the body `root` and everything that hangs from it."""
    inside = np.zeros(model.nbody, bool)
    inside[root] = True
    for body in range(root + 1, model.nbody):  # a parent always precedes its children
        inside[body] = inside[model.body_parentid[body]]
    return inside


def is_movable(model: mujoco.MjModel, body: int) -> bool:
    """Whether `Scene.place` can move the body."""
    joint = model.body_jntadr[body]
    return model.body_mocapid[body] >= 0 or (
        joint >= 0 and model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_FREE
    )
