"""Reading OBJ, STL and PLY meshes."""

from __future__ import annotations

import io
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from labkit._arguments import Array
from labkit._files import read_text
from labkit._notices import notice
from labkit._winding import examine
from labkit.errors import FileError
from labkit.objects import _ply

SUFFIXES = (".obj", ".stl", ".ply")
MAX_BYTES = 200_000_000

#: No mesh reaches this far in any unit, and much farther out its areas would overflow.
_FARTHEST = 1e12
_STL_HEADER = 84
_STL_TRIANGLE = 50


class Surface(NamedTuple):
    """A mesh of triangles.

    Attributes:
        vertices: (V, 3) positions.
        faces: (F, 3) indices of vertices.
        uv: (V, 2) texture coordinates, or None.
    """

    vertices: Array
    faces: Array
    uv: Array | None = None


def damaged(path: Path, why: str) -> FileError:
    return FileError(f"{path} is damaged: {why}. Export or download it again.")


def read_vertices(path: Path) -> Array:
    """(N, 3), in the file's order. Leaving an OBJ's faces unread halves the time, and a scan has 33 files."""
    if path.suffix.lower() != ".obj":
        return read_surface(path).vertices
    text = _obj_text(path)
    rows = re.findall(r"\nv (.*)", text)
    if not rows or "\nf " not in text:
        raise damaged(path, _fault_in(path))
    try:
        vertices = np.loadtxt(rows, usecols=(0, 1, 2), ndmin=2)
    except ValueError:
        raise damaged(path, _fault_in(path)) from None
    _check_finite(path, vertices)
    return vertices


def read_surface(path: Path) -> Surface:
    """The mesh as it is stored, in the file's own units."""
    kind = path.suffix.lower().removeprefix(".")
    if kind == "ply":
        _ply.check_is_mesh(path)
        _check_size(path)
        return _checked(path, Surface(*_ply.read_mesh(path)))
    import trimesh  # slow to import, and not needed for the built-in objects

    content = _obj_content(path) if kind == "obj" else _stl_content(path)
    try:
        mesh = trimesh.load_mesh(io.BytesIO(content), kind, process=False, skip_materials=True)
    except Exception:  # trimesh raises whatever its parser ran into
        raise damaged(path, _fault_in(path)) from None
    uv = getattr(mesh.visual, "uv", None)
    surface = Surface(np.array(mesh.vertices), np.array(mesh.faces), None if uv is None else np.array(uv))
    return _checked(path, surface)


def wound_outward(surface: Surface, name: str) -> Surface:
    """`surface` with its closed shells facing outward. A notice gives its `name` if any did not."""
    winding = examine(surface.vertices, surface.faces)
    if winding.worth_telling:
        notice(f"{name} is wound inward, wholly or in part. labkit has turned those faces outward.")
    if winding.doubtful:
        notice(
            f"{name} is open, with faces that seem to be wound inward. A camera sees through such faces, and "
            "measures what is behind them. If so, flip their normals."
        )
    faces = np.where(winding.inward[:, None], surface.faces[:, ::-1], surface.faces)
    return surface._replace(faces=faces)


def _checked(path: Path, surface: Surface) -> Surface:
    vertices, faces = surface.vertices, surface.faces
    if not len(faces) or vertices.shape[1:] != (3,):
        raise damaged(path, _fault_in(path))
    if faces.max() >= len(vertices) or faces.min() < 0:
        raise damaged(path, "its faces name vertices that it does not have")
    _check_finite(path, vertices)
    return surface


def _check_finite(path: Path, vertices: Array) -> None:
    if not (np.abs(vertices) < _FARTHEST).all():
        raise damaged(path, f"a vertex is NaN, infinite or beyond {_FARTHEST:g}")


def _fault_in(path: Path) -> str:
    """Why a file gave no mesh. trimesh does not say."""
    if path.suffix.lower() != ".obj":
        return f"it is cut short, or is not an {path.suffix[1:].upper()} file"
    text = _obj_text(path)
    rows = re.findall(r"\nv (.*)", text)
    if not rows:
        return "it has no vertices"
    if "\nf " not in text:
        return "it has no faces, so it may be cut short"
    for row in rows:
        try:
            _x, _y, _z = map(float, row.split()[:3])
        except ValueError:
            return f"the vertex {'v ' + row[:60].strip()!r} is not three numbers"
    return "its faces cannot be read, or name vertices that it does not have"


def _check_size(path: Path) -> None:
    if path.is_file() and path.stat().st_size > MAX_BYTES:
        raise FileError(f"{path} is over the limit of {MAX_BYTES / 1e6:g} MB. Simplify the mesh.")


def _obj_text(path: Path) -> str:
    """Without comments, indents and tabs. The format allows them, and trimesh cannot read them."""
    _check_size(path)
    text = "\n" + read_text(path).replace("\t", " ")
    if "git-lfs.github.com" in text[:100]:
        raise FileError(f"{path} is a Git LFS pointer, and not the mesh itself. Run `git lfs pull`.")
    without_comments = re.sub(r"#.*", "", text)
    # A backslash joins two lines, but not one that ends a comment, as a Windows folder's name may.
    joined = without_comments.replace("\\\n", " ")
    return re.sub(r"\n +", "\n", joined)


def _obj_content(path: Path) -> bytes:
    """With every index counted from 1 at the start of the file. trimesh takes any other for the wrong vertex."""
    text = _obj_text(path)
    if re.search(r"\nf .*-", text):
        text = _with_positive_indices(text)
    if re.search(r"\nf\b.* (0\b|-)", text):
        raise damaged(path, "its faces name vertices that it does not have, since the first is number 1")
    return text.encode()


def _with_positive_indices(text: str) -> str:
    """In a face, -1 stands for the last vertex before that line, and not for the last in the file."""
    so_far = {"v": 0, "vt": 0, "vn": 0}
    lines = []
    for line in text.split("\n"):
        kind, _, rest = line.partition(" ")
        if kind in so_far:
            so_far[kind] += 1
        elif kind == "f":
            corners = [_positive_corner(corner, so_far) for corner in rest.split()]
            line = " ".join(["f", *corners])
        lines.append(line)
    return "\n".join(lines)


def _positive_corner(corner: str, so_far: dict[str, int]) -> str:
    """A corner is written v, v/vt, v//vn or v/vt/vn."""
    indices = []
    for index, count in zip(corner.split("/"), so_far.values(), strict=False):
        is_negative = re.fullmatch(r"-\d{1,9}", index)
        indices.append(str(count + 1 + int(index)) if is_negative else index)
    return "/".join(indices)


def _stl_content(path: Path) -> bytes:
    """A binary file without the padding that some programs add and trimesh refuses, or a text file as UTF-8."""
    _check_size(path)
    try:
        raw = path.read_bytes()
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}.") from None
    triangles = int.from_bytes(raw[_STL_HEADER - 4 : _STL_HEADER], "little")
    size = _STL_HEADER + _STL_TRIANGLE * triangles
    if size <= len(raw) < size + _STL_TRIANGLE:
        return raw[:size]
    try:
        return read_text(path).encode()
    except FileError:
        raise damaged(path, _fault_in(path)) from None
