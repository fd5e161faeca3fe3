"""Reading a PLY mesh, and telling it from the point clouds and Gaussian splats that share its format.

plyfile reads it. trimesh takes a text file that is cut short for a whole one, and refuses a binary one that has
both triangles and quadrilaterals.
"""

from __future__ import annotations

import re
from pathlib import Path

import numpy as np

from labkit import _ply
from labkit._arguments import Array
from labkit.errors import FileError


def other_content(path: Path) -> str | None:
    """What a PLY file holds if that is not a mesh, such as "a point cloud". Only its header is read."""
    header = _ply.read_header(path)
    if not _ply.is_whole(header) or _ply.row_counts(header).get("face"):
        return None
    if re.search(rb"\nproperty \w+ (rot_0|packed_rotation)\n", header):
        return "Gaussian splats"
    return "a point cloud"


def check_is_mesh(path: Path) -> None:
    content = other_content(path)
    if content is None:
        return
    if content == "Gaussian splats":
        advice = "`lk.splats` draws splats, but they cannot collide."
    else:
        advice = "Make a surface from the points first, as with MeshLab's Poisson reconstruction."
    raise FileError(f"{path} holds {content}, with no faces, and an object needs a mesh. {advice}")


def read_mesh(path: Path) -> tuple[Array, Array]:
    """Vertices (V, 3) and triangles (F, 3)."""
    header, body = _ply.read_header_and_body(path)
    try:
        ply = _ply.read_elements(header, body)
        vertices = np.column_stack([ply["vertex"][axis] for axis in "xyz"]).astype(float)
        polygons = ply["face"]["vertex_indices" if "vertex_indices" in ply["face"] else "vertex_index"]
        triangles = [triangle for polygon in polygons for triangle in _fan(polygon.tolist())]
        return vertices, np.array(triangles, int).reshape(-1, 3)
    except _ply.DAMAGE as error:
        raise FileError(f"{path} is damaged, or is not a PLY mesh ({error}). Export it again.") from None


def _fan(polygon: list[int]) -> list[tuple[int, int, int]]:
    return [(polygon[0], polygon[index], polygon[index + 1]) for index in range(1, len(polygon) - 1)]
