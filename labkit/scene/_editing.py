"""Adding to a scene, which means changing its description and compiling that again."""

from __future__ import annotations

from collections.abc import Callable

import mujoco

from labkit.errors import InputError
from labkit.scene._describing import described
from labkit.scene._scene import POSE_FIELDS, Scene, as_scene

_STATE_FIELDS = (*POSE_FIELDS, "qvel", "act", "ctrl")


def description_of(scene: Scene) -> mujoco.MjSpec:
    """The `MjSpec` that the scene's model was compiled from. It is the scene's own, and not a copy."""
    spec = as_scene(scene)._spec
    if spec is None:
        raise InputError(
            "A compiled model cannot be added to. Use a scene from Scene.load or Scene.from_xml, or an MjSpec."
        )
    return spec


def edited(scene: Scene | mujoco.MjSpec, edit: Callable[[mujoco.MjSpec], None]) -> Scene:
    """A new scene whose description has had `edit` applied, in the same state.

    Args:
        scene: a scene, or a description. It is left as it is.
        edit: changes the `MjSpec` that it is given. It must add no joint.
    """
    if isinstance(scene, mujoco.MjSpec):
        spec = scene.copy()
    elif as_scene(scene)._spec is not None:
        spec = description_of(scene).copy()
    else:
        spec, lost = described(scene.model, None)
        if lost:
            raise InputError(
                f"This compiled model cannot be added to, since it would lose its {lost}. "
                "Use a scene from Scene.load or Scene.from_xml, or an MjSpec."
            )
    edit(spec)
    try:
        result = Scene._compiled(spec.compile(), spec)
    except (ValueError, mujoco.FatalError) as error:
        raise InputError(f"MuJoCo cannot compile the result: {' '.join(str(error).split())}") from None
    if isinstance(scene, Scene):
        result.data.time = scene.data.time
        for field in _STATE_FIELDS:
            getattr(result.data, field)[:] = getattr(scene.data, field)
        if result.model.neq == scene.model.neq:
            result.data.eq_active[:] = scene.data.eq_active
        mujoco.mj_forward(result.model, result.data)
    return result
