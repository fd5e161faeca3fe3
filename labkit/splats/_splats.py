"""The `Splats` class."""

from __future__ import annotations

import dataclasses
import os
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from labkit import geometry
from labkit._arguments import Array, as_array, as_number, as_rigid
from labkit._files import user_path
from labkit.errors import InputError, UnknownNameError
from labkit.splats._fields import read_splats
from labkit.splats._harmonics import shade
from labkit.splats._ply import MAX_SPLATS

#: For each axis of a file that may point up, the turn that takes it to +z, as a rotation vector in degrees.
_UPRIGHT = {
    "+x": (0, -90, 0),
    "-x": (0, 90, 0),
    "+y": (90, 0, 0),
    "-y": (-90, 0, 0),
    "+z": (0, 0, 0),
    "-z": (180, 0, 0),
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Splats:
    """N coloured, translucent 3D Gaussians.

    Attributes:
        positions: (N, 3) metres: the centres.
        sigmas: (N, 3) metres: the standard deviations along each one's own axes.
        quaternions: (N, 4) wxyz: the turn from each one's own axes to the world's.
        opacities: (N,) from 0 to 1: the alpha at each centre.
        colors: (N, 3) from 0 to 1: the colour, averaged over all viewing directions.
        harmonics: (N, 3, 8 or 15, 3) spherical harmonics, which change the colour with the viewing direction.
        R_WH: (3, 3): the axes in which the harmonics are given. They turn with the splats.
    """

    positions: Array
    sigmas: Array
    quaternions: Array
    opacities: Array
    colors: Array
    harmonics: Array | None = None
    R_WH: Array = field(default_factory=lambda: np.eye(3))

    def __post_init__(self) -> None:
        count = len(as_array(self.positions, "positions", (None, 3), finite=False))
        if count > MAX_SPLATS:
            raise InputError(f"{count:,} splats are over the limit of {MAX_SPLATS // 10**6} million.")
        shapes = {"positions": (3,), "sigmas": (3,), "quaternions": (4,), "opacities": (), "colors": (3,)}
        checked = {
            name: as_array(getattr(self, name), name, (count, *shape)).copy()
            for name, shape in shapes.items()
        }
        lengths = np.linalg.norm(checked["quaternions"], axis=1, keepdims=True)
        if not lengths.all():
            raise InputError("A quaternion is (0, 0, 0, 0). For no turn, use (1, 0, 0, 0).")
        checked["quaternions"] /= lengths
        if (checked["sigmas"] < 0).any():
            raise InputError("sigmas cannot be negative. A file's scale_0..2 are their logarithms.")
        if ((checked["opacities"] < 0) | (checked["opacities"] > 1)).any():
            raise InputError("opacities must be from 0 to 1. A file's opacity is their logit.")
        if self.harmonics is not None:
            checked["harmonics"] = np.array(self.harmonics, np.float32)
            if checked["harmonics"].shape not in [(count, terms, 3) for terms in (3, 8, 15)]:
                raise InputError(
                    f"harmonics must have shape ({count}, 3, 8 or 15, 3), not {checked['harmonics'].shape}."
                )
        for array in checked.values():
            array.flags.writeable = False  # pictures of them are cached
        self.__dict__.update(checked)

    @classmethod
    def load(
        cls,
        path: str | os.PathLike[str],
        *,
        scales: Literal["auto", "log", "linear"] = "auto",
        opacities: Literal["auto", "logit", "linear"] = "auto",
    ) -> Splats:
        """A Gaussian-splat `.ply` file, in its own units and axes. `placed` stands it in a scene.

        Args:
            path: the file, binary or text, of up to 10 million splats.
            scales: whether its sizes are logarithms, as trainers write them, or plain. With "auto" the values
                decide, and a notice says so if they could be either.
            opacities: whether its opacities are logits, as trainers write them, or plain. "auto" is as above.

        Raises:
            FileError: the file cannot be read, or holds no splats.
        """
        if not isinstance(path, str | os.PathLike):
            raise InputError(f"Splats.load takes the path of a .ply file, not {type(path).__name__}.")
        if scales not in ("auto", "log", "linear"):
            raise UnknownNameError.among("kind of scales", scales, ("auto", "log", "linear"))
        if opacities not in ("auto", "logit", "linear"):
            raise UnknownNameError.among("kind of opacities", opacities, ("auto", "logit", "linear"))
        path = user_path(path)
        return cls(**read_splats(path, scales, opacities))

    def moved(self, X_WS: ArrayLike, scale: float = 1.0) -> Splats:
        """The splats scaled about their origin, and then given a pose.

        Args:
            X_WS: (4, 4): the pose in the world of the frame S that the splats are in at present.
            scale: the factor on every position and size.
        """
        X_WS = as_rigid(X_WS, "X_WS")
        scale = as_number(scale, "scale", above=0)
        R_WS = X_WS[:3, :3]
        turned = Rotation.from_matrix(R_WS) * Rotation.from_quat(self.quaternions, scalar_first=True)
        return dataclasses.replace(
            self,
            positions=geometry.transform(X_WS, scale * self.positions),
            sigmas=scale * self.sigmas,
            quaternions=turned.as_quat(scalar_first=True),
            R_WH=R_WS @ self.R_WH,
        )

    def placed(self, position: ArrayLike, *, height: float, up: str = "-y", yaw: float = 0.0) -> Splats:
        """The splats stood upright in the world, since a file's scale and axes are arbitrary.

        The outermost 1% of splats on each side are not measured, since a capture has strays.

        Args:
            position: (3,) metres: where the middle of their base goes.
            height: how tall they become, in metres.
            up: the file's upward axis: "+x", "-x", "+y", "-y", "+z" or "-z".
            yaw: radians about the world's +z, once they are upright.
        """
        axis = str(up).strip().lower().replace("−", "-")
        axis = axis.rjust(2, "+")  # "z" means "+z"
        if axis not in _UPRIGHT:
            raise UnknownNameError.among("up axis", up, _UPRIGHT)
        upright = Rotation.from_rotvec(_UPRIGHT[axis], degrees=True).as_matrix()
        R_WS = geometry.rotation_z(yaw) @ upright

        turned = self.positions @ R_WS.T
        low, high = np.percentile(turned, (1, 99), axis=0) if len(self) else np.zeros((2, 3))
        own_height = high[2] - low[2]
        if own_height < 1e-12:
            raise InputError(f"These splats have no height along {axis}. Place them with moved() instead.")
        scale = as_number(height, "height", above=0) / own_height

        middle = (low + high) / 2
        base = np.array([middle[0], middle[1], low[2]])
        t_WS = as_array(position, "position", (3,)) - scale * base
        return self.moved(geometry.pose(R_WS, t_WS), scale)

    @cached_property
    def _axes(self) -> Array:
        """(N, 3, 3) float32: each A whose columns are one standard deviation long. The covariance is A Aᵀ."""
        turns = Rotation.from_quat(self.quaternions, scalar_first=True).as_matrix()
        return (turns * self.sigmas[:, None, :]).astype(np.float32)

    def _colors_from(self, eye: Array, chosen: Array) -> Array:
        """(len(chosen), 3): the colours that an eye at this point sees."""
        colors = self.colors[chosen]
        if self.harmonics is not None:
            colors = colors + shade(self.harmonics[chosen], (self.positions[chosen] - eye) @ self.R_WH)
        return np.maximum(colors, 0)

    def __len__(self) -> int:
        return len(self.positions)

    def __repr__(self) -> str:
        return f"Splats({len(self):,})"
