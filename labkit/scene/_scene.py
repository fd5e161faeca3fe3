"""The `Scene` class."""

from __future__ import annotations

import copy
import math
import os

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from labkit import geometry
from labkit._arguments import Array, as_array, as_number
from labkit._folders import find
from labkit._mjmodel import id_of, is_movable, names, title_of
from labkit._notices import notice_mistake
from labkit._stepping import step_and_report
from labkit._units import notice_if_degrees, notice_if_millimetres
from labkit.errors import InputError
from labkit.scene._mjcf import compile_file, compile_text
from labkit.scene._saved_state import restore_state
from labkit.scene._saving import save
from labkit.scene._winding import turn_meshes_outward

#: The parts of an `MjData` that say where everything is.
POSE_FIELDS = ("qpos", "mocap_pos", "mocap_quat")

#: MuJoCo's limits are soft, so a simulated joint can be past one by about this share of its range.
_SOFT_LIMIT = 0.02

#: A place was probably given in millimetres if it is this many metres out, and this many times the scene's size.
_FAR = 20.0
_FAR_IN_SCENES = 10


class Scene:
    """A plain `MjModel` and `MjData`, as `model` and `data`, with shortcuts for posing them.

    Args:
        model: your own model, which is neither copied nor changed.
        data: your own state for it, likewise. By default a new one is made, and `reset`.
    """

    def __init__(self, model: mujoco.MjModel, data: mujoco.MjData | None = None) -> None:
        if not isinstance(model, mujoco.MjModel):
            raise InputError(
                f"Scene wraps an MjModel, not {type(model).__name__}. "
                "For a name or a path use Scene.load, and for MJCF text Scene.from_xml."
            )
        if data is not None and not _is_data_of(model, data):
            raise InputError("data must be an MjData that was made from this model: mujoco.MjData(model).")
        self.model = model
        self.data = mujoco.MjData(model) if data is None else data
        self._spec: mujoco.MjSpec | None = None
        if data is None:
            self.reset()

    @classmethod
    def _compiled(cls, model: mujoco.MjModel, spec: mujoco.MjSpec | None) -> Scene:
        turn_meshes_outward(model, spec)
        scene = cls(model)
        scene._spec = spec
        return scene

    @classmethod
    def load(cls, name_or_path: str | os.PathLike[str]) -> Scene:
        """A scene from a file, in the state that it was saved in, or else at its keyframe "home" if it has one.

        Args:
            name_or_path: the name of one of the course's models, such as "pick_place", or the path of an MJCF
                or MJB file. MJCF and the files that it includes may be in UTF-8, UTF-16 or Windows-1252.
        """
        if isinstance(name_or_path, str) and "<mujoco" in name_or_path:
            raise InputError("Scene.load takes a name or a path. For MJCF text, use Scene.from_xml(text).")
        path = find(name_or_path, kind="model", subfolder="models", suffix=".xml")
        model, spec = compile_file(path)
        scene = cls._compiled(model, spec)
        restore_state(model, scene.data)
        return scene

    @classmethod
    def from_xml(cls, text: str, assets: dict[str, bytes] | None = None) -> Scene:
        """A scene from MJCF text, in the state that `load` would give it.

        Args:
            text: the MJCF. It may include the course's models by file name: `<include file="ur5.xml"/>`.
            assets: the content of any other file that the text names, by that name.
        """
        model, spec = compile_text(text, assets)
        scene = cls._compiled(model, spec)
        restore_state(model, scene.data)
        return scene

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the scene as MJCF, with its devices, its pads, any edits of its model, and its present state.

        Meshes and textures go in a folder beside the file: "robot_assets" for "robot.xml". Move the two together.

        Args:
            path: a file that ends in .xml, which is replaced if it exists.
        """
        save(self.model, self.data, self._spec, path)

    @property
    def cameras(self) -> list[str]:
        """The names of the model's named cameras."""
        return [name for name in names(self.model, "camera") if name]

    def copy(self) -> Scene:
        """A scene with a state of its own, which shares this one's model."""
        copied = Scene(self.model, copy.copy(self.data))
        copied._spec = self._spec
        return copied

    def reset(self, keyframe: str | None = None) -> None:
        """Go back to a stored state.

        Args:
            keyframe: its name. By default "home", or the pose written in the MJCF where there is no such key.
        """
        if keyframe is None and "home" in names(self.model, "keyframe"):
            keyframe = "home"
        if keyframe is None:
            mujoco.mj_resetData(self.model, self.data)
        else:
            key = id_of(self.model, "keyframe", keyframe)
            mujoco.mj_resetDataKeyframe(self.model, self.data, key)
        mujoco.mj_forward(self.model, self.data)

    def step(self, seconds: float | None = None) -> None:
        """Simulate. If the physics blows up, MuJoCo starts again from the MJCF's pose, and a notice says so.

        Args:
            seconds: for how long, rounded to a whole number of time steps. By default, for one step.
        """
        steps = 1
        if seconds is not None:
            seconds = as_number(seconds, "seconds", above=0)
            steps = max(1, round(seconds / self.model.opt.timestep))
        step_and_report(self.model, self.data, steps)

    def pose(self, body: str | int) -> Array:
        """`X_WB`, (4, 4): where a body is in the world, at the present `qpos`.

        Args:
            body: its name or its id.
        """
        index = id_of(self.model, "body", body)
        data = posed_data(self)
        R_WB = data.xmat[index].reshape(3, 3)
        return geometry.pose(R_WB, data.xpos[index])

    def place(self, body: str | int, position: ArrayLike, *, yaw: float | None = None) -> None:
        """Put a free or mocap body somewhere, at rest.

        Args:
            body: its name or its id.
            position: (3,) metres: where its origin goes, in the world.
            yaw: if given, the body is set upright and turned by this many radians about z.
        """
        index = id_of(self.model, "body", body)
        position = as_array(position, "position", (3,))
        _notice_if_far_outside(self.model, position)
        if yaw is not None:
            yaw = as_number(yaw, "yaw")
            notice_if_degrees("yaw", yaw)
        if not is_movable(self.model, index):
            raise InputError(f'Body {body!r} cannot be placed: give it a <freejoint/> or mocap="true".')

        mocap = self.model.body_mocapid[index]
        if mocap >= 0:
            stored_position = self.data.mocap_pos[mocap]
            stored_quaternion = self.data.mocap_quat[mocap]
        else:
            free_joint = self.data.joint(self.model.body_jntadr[index])
            stored_position = free_joint.qpos[:3]
            stored_quaternion = free_joint.qpos[3:]
            free_joint.qvel[:] = 0
        stored_position[:] = position
        if yaw is not None:
            stored_quaternion[:] = (math.cos(yaw / 2), 0, 0, math.sin(yaw / 2))
        mujoco.mj_forward(self.model, self.data)

    def set_joint(self, joint: str | int, value: float) -> None:
        """Put a hinge or a slide at rest at a value. Actuators keep their controls.

        Args:
            joint: its name or its id.
            value: radians for a hinge, metres for a slide. One past the joint's range is set, with a notice.
        """
        index = id_of(self.model, "joint", joint)
        state = self.data.joint(index)
        if state.qpos.size != 1:
            raise InputError(f"Joint {joint!r} is not a hinge or a slide. For a free body, use place().")
        value = as_number(value, "value")
        _notice_if_out_of_range(self.model, index, value)
        state.qpos = value
        state.qvel = 0
        mujoco.mj_forward(self.model, self.data)

    def __repr__(self) -> str:
        title = title_of(self.model)
        return (
            f"Scene({title!r}, {self.model.nbody} bodies, {self.model.ngeom} geoms, cameras={self.cameras})"
        )


def as_scene(value: object) -> Scene:
    """An argument that must be a `Scene`, or an error that says how to make one.

    Args:
        value: the argument.
    """
    if not isinstance(value, Scene):
        raise InputError(
            f"Expected a Scene, not {type(value).__name__}. Make one with Scene.load(name) or Scene(model, data)."
        )
    return value


def posed_data(scene: Scene) -> mujoco.MjData:
    """A new `MjData` with every pose worked out from the scene's `qpos`.

    Args:
        scene: the scene, which is left as it is.
    """
    data = mujoco.MjData(scene.model)
    for field in POSE_FIELDS:
        values = getattr(scene.data, field)
        if not np.isfinite(values).all():
            raise InputError(f"data.{field} holds NaN or infinity, so nothing has a pose. Try scene.reset().")
        getattr(data, field)[:] = values
    mujoco.mj_fwdKinematics(scene.model, data)
    return data


def _is_data_of(model: mujoco.MjModel, data: object) -> bool:
    if not isinstance(data, mujoco.MjData):
        return False
    return len(data.qpos) == model.nq and len(data.geom_xpos) == model.ngeom


def _notice_if_far_outside(model: mujoco.MjModel, position: Array) -> None:
    reach = np.abs(model.stat.center).max() + model.stat.extent
    notice_if_millimetres("position", max(position, key=abs), plausible=max(_FAR, _FAR_IN_SCENES * reach))


def _notice_if_out_of_range(model: mujoco.MjModel, joint: int, value: float) -> None:
    name = f"Joint {model.joint(joint).name or joint!r}"
    is_hinge = model.jnt_type[joint] == mujoco.mjtJoint.mjJNT_HINGE
    if not model.jnt_limited[joint]:
        if is_hinge:
            notice_if_degrees(name, value)
        return

    low, high = model.jnt_range[joint]
    slack = _SOFT_LIMIT * (high - low)
    if low - slack <= value <= high + slack:
        return
    if is_hinge:
        unit = "radians"
        other_unit = "°"
        converted = math.radians(value)
    else:
        unit = "metres"
        other_unit = " mm"
        converted = value / 1000
    message = f"{name} goes from {low:.4g} to {high:.4g} {unit}, and was set to {value:g}."
    if abs(value) > math.pi and low - slack <= converted <= high + slack:
        message += f" For {value:g}{other_unit}, pass {converted:.4g}."
    notice_mistake(f"{name} out of range", message)
