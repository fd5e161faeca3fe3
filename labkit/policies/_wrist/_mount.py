"""Finding the error of the camera's mount, from pictures of the bin, whose shape and place are known.

Half a degree is 5 mm at the bin's floor, and a finger often has less room than that. This is point-to-plane ICP
(lesson 18), with one unknown pose for all the pictures.
"""

from __future__ import annotations

import numpy as np
from scipy.spatial.transform import Rotation

from labkit import geometry
from labkit._arguments import Array
from labkit.camera import Frame
from labkit.heaps import Bin

#: The pictures that are used, which are the first, and the points of each.
_MOST_PICTURES = 6
_POINTS = 2000
#: Metres of the table about the bin that are used. The tray begins beyond them.
_TABLE = 0.05
#: For each step, the distance in metres at which a point has half of its weight. Objects are outliers here.
_SCALES = (0.004, 0.003, 0.002, 0.001, 0.001)
#: Keeps the correction near zero in any direction that the pictures do not show.
_DAMPING = np.diag([0.3, 0.3, 0.3, 3, 3, 3])


class Mount:
    """The correction of a wrist camera's pose. `X_BC` is the true optical frame C in the believed one, B."""

    def __init__(self, bin: Bin) -> None:
        self.X_BC = np.eye(4)
        self._lows, self._highs, self._normals = _faces(bin)
        #: For each picture, `X_WB` and some of its points in its own frame.
        self._samples: list[tuple[Array, Array]] = []

    def corrected(self, frame: Frame) -> Frame:
        """The frame with its camera where it is now thought to have been."""
        return Frame.from_arrays(frame.camera.moved(frame.camera.X_WC @ self.X_BC), frame.depth)

    def learn_from(self, frame: Frame) -> None:
        """Improve the correction with a picture of the bin, as the robot reported it."""
        if len(self._samples) >= _MOST_PICTURES:
            return
        p_W = frame.points()
        p_W = p_W[(np.abs(p_W[:, :2]) < self._highs[:, :2].max(axis=0)).all(axis=1)]
        p_W = np.random.default_rng(0).permutation(p_W)[:_POINTS]
        X_WB = frame.camera.X_WC
        self._samples.append((X_WB, geometry.transform(geometry.invert(X_WB), p_W)))
        for scale in _SCALES:
            self._step(scale)

    def _step(self, scale: float) -> None:
        """One step of Gauss-Newton, on a small turn and shift of the camera in its own frame."""
        H = _DAMPING.copy()
        gradient = np.zeros(6)
        for X_WB, p_C in self._samples:
            X_WC = X_WB @ self.X_BC
            offset_W = self._offsets(geometry.transform(X_WC, p_C), eye=X_WC[:3, 3])
            distance = np.linalg.norm(offset_W, axis=1) + 1e-9
            normal_C = (offset_W / distance[:, None]) @ X_WC[:3, :3]
            J = np.hstack([np.cross(p_C, normal_C), normal_C])
            weight = 1 / (1 + (distance / scale) ** 2) ** 2
            H += J.T @ (weight[:, None] * J)
            gradient += J.T @ (weight * distance)
        turn, shift = np.split(np.linalg.solve(H, -gradient), 2)
        self.X_BC = self.X_BC @ geometry.pose(Rotation.from_rotvec(turn).as_matrix(), shift)

    def _offsets(self, p_W: Array, eye: Array) -> Array:
        """(N, 3): to each point, from the nearest place on any face that is turned toward the camera."""
        is_facing = np.sum((eye - self._lows) * self._normals, axis=1) > 0
        nearest_on_each = np.clip(p_W[:, None], self._lows[is_facing], self._highs[is_facing])
        offsets = p_W[:, None] - nearest_on_each
        nearest_face = np.einsum("nfi,nfi->nf", offsets, offsets).argmin(axis=1)
        return offsets[np.arange(len(p_W)), nearest_face]


def _faces(bin: Bin) -> tuple[Array, Array, Array]:
    """The rectangles of the bin and the table about it: their low corners, high corners and normals, each (F, 3)."""
    x, y = bin.length / 2, bin.width / 2
    out_x, out_y = x + bin.wall, y + bin.wall
    far_x, far_y = out_x + _TABLE, out_y + _TABLE
    rim, table = bin.height, -bin.wall
    up = (0, 0, 1)
    faces: list[tuple[tuple[float, ...], ...]] = [((-x, -y, 0), (x, y, 0), up)]
    for side in (-1, 1):
        faces += [
            ((side * x, -y, 0), (side * x, y, rim), (-side, 0, 0)),
            ((-x, side * y, 0), (x, side * y, rim), (0, -side, 0)),
            ((side * out_x, -out_y, table), (side * out_x, out_y, rim), (side, 0, 0)),
            ((-out_x, side * out_y, table), (out_x, side * out_y, rim), (0, side, 0)),
            ((side * x, -out_y, rim), (side * out_x, out_y, rim), up),
            ((-out_x, side * y, rim), (out_x, side * out_y, rim), up),
            ((side * out_x, -far_y, table), (side * far_x, far_y, table), up),
            ((-far_x, side * out_y, table), (far_x, side * far_y, table), up),
        ]
    one_corner, other_corner, normals = np.array(faces).transpose(1, 0, 2)
    return np.minimum(one_corner, other_corner), np.maximum(one_corner, other_corner), normals
