"""The colour that MuJoCo gives each geom or site."""

from __future__ import annotations

import mujoco
import numpy as np

from labkit._arguments import Array


def shown_rgba(model: mujoco.MjModel, own: Array, material: Array) -> Array:
    """MuJoCo's rule: the material's colour, unless the object's own differs from the default grey."""
    rgba = own.copy()
    inherits = (material >= 0) & (own == (0.5, 0.5, 0.5, 1)).all(axis=1)
    rgba[inherits] = model.mat_rgba[material[inherits]]
    return rgba


def mean_colours(model: mujoco.MjModel, own: Array, material: Array) -> Array:
    """(N, 3) in 0..1, with each texture replaced by its average colour."""
    colours = shown_rgba(model, own, material)[:, :3]
    for each in np.unique(material[material >= 0]):
        texture = model.mat_texid[each, int(mujoco.mjtTextureRole.mjTEXROLE_RGB)]
        if texture >= 0:
            count = int(model.tex_width[texture] * model.tex_height[texture])
            channels = model.tex_nchannel[texture]
            texels = model.tex_data[model.tex_adr[texture] :][: count * channels].reshape(count, channels)
            colours[material == each] *= texels[:: 1 + 2 * (count // 4000), :3].mean(axis=0) / 255
    return np.clip(colours, 0, 1)


def geom_polish(model: mujoco.MjModel) -> Array:
    """(ngeom,) in 0..1: the largest of each material's reflectance, metallic, and specular times shininess."""
    highlight = model.mat_specular * model.mat_shininess
    by_material = np.max([model.mat_reflectance, model.mat_metallic, highlight], axis=0).clip(0, 1)
    return np.append(by_material, 0)[model.geom_matid]  # a geom with no material has -1, and so gets the 0
