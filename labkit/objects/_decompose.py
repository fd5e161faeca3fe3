"""Cutting a user's mesh into convex parts, once."""

from __future__ import annotations

import contextlib
import hashlib
import io
from pathlib import Path

import numpy as np

from labkit._arguments import Array
from labkit._download import cache_folder
from labkit._files import write_whole
from labkit._notices import notice
from labkit.errors import BackendError, FileError
from labkit.objects import _convex
from labkit.objects._meshes import Surface

_VHACD = {"maxConvexHulls": 32, "resolution": 200_000, "maxNumVerticesPerCH": 64}


def convex_parts(surface: Surface, path: Path) -> list[Array]:
    """In the surface's own units. A convex mesh is its own part, and needs no decomposition library."""
    import trimesh

    mesh = trimesh.Trimesh(surface.vertices, surface.faces)  # joins the corners that an STL repeats
    if not mesh.is_watertight:
        notice(f"{path.name} has holes or loose edges, so it may become a hollow shell. Was it cut short?")
    elif abs(mesh.volume) > 0.98 * _convex.volume(surface.vertices):
        return [surface.vertices]
    vertices, faces = np.array(mesh.vertices), np.array(mesh.faces, np.uint32)
    file = _cache_file(vertices, faces)
    # zipfile and numpy raise many kinds for a damaged file.
    with contextlib.suppress(Exception), file.open("rb") as opened:
        return list(np.load(opened).values())
    parts = _decomposed(vertices, faces, path)
    buffer = io.BytesIO()
    np.savez(buffer, *parts)
    try:
        write_whole(file, buffer.getvalue())
    except FileError as error:
        notice(f"{error} Meshes will be decomposed again next time. `LABKIT_CACHE_DIR` sets another folder.")
    return parts


def _cache_file(vertices: Array, faces: Array) -> Path:
    key = hashlib.sha256(repr(_VHACD).encode() + vertices.tobytes() + faces.tobytes()).hexdigest()
    return cache_folder() / "parts-1" / f"{key[:32]}.npz"


def _decomposed(vertices: Array, faces: Array, path: Path) -> list[Array]:
    try:
        import vhacdx
    except ImportError:
        raise BackendError(
            f"{path} is not convex, and cutting it into convex parts needs V-HACD: `pip install vhacdx`."
        ) from None
    notice(f"Cutting {path.name} into convex parts. This takes some seconds, and is done only once.")
    cells = np.c_[np.full(len(faces), 3, np.uint32), faces].ravel()
    return [points for points, _ in vhacdx.compute_vhacd(vertices, cells, **_VHACD)]
