"""Reading PLY and PCD point clouds, with plyfile and pypcd4."""

from __future__ import annotations

import io
import os
import re
import struct
import warnings

import numpy as np

from labkit import _ply
from labkit._arguments import Array
from labkit._files import user_path
from labkit.errors import FileError, InputError
from labkit.recordings._cloud import Cloud

MAX_BYTES = 2_000_000_000
_COLOUR_NAMES = (("red", "green", "blue"), ("r", "g", "b"), ("diffuse_red", "diffuse_green", "diffuse_blue"))


def load_cloud(path: str | os.PathLike[str]) -> Cloud:
    """Read a point cloud, or the vertices of a PLY mesh.

    Args:
        path: a PLY or PCD file of up to 2 GB: text, binary or, for PCD, compressed.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"load_cloud() takes the path of a PLY or PCD file, not {type(path).__name__}.")
    path = user_path(path)
    if not _ply.is_whole(_ply.read_header(path)):
        raise FileError(f"{path} is not a PLY or PCD file: it has no line `end_header` or `DATA`.")
    if path.stat().st_size > MAX_BYTES:
        raise FileError(f"{path} is over the limit of {MAX_BYTES / 1e9:g} GB. Thin it or split it.")
    header, body = _ply.read_header_and_body(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            if header.startswith(b"ply"):
                rows = _ply.read_vertices(header, body)
                height = 1  # PLY has no organised clouds
            else:
                rows, height = _read_pcd(header, body)
    except Exception as error:  # both libraries raise many kinds for a damaged file
        reason = " ".join(str(error).split())[:200]
        raise FileError(f"{path} is damaged ({reason}). Export it again.") from None

    columns = {
        name: rows[name] for name in rows.dtype.names or () if name[0] != "#" and rows[name].dtype != object
    }
    if not {"x", "y", "z"} <= columns.keys():
        raise FileError(f"{path} has no x, y and z. Its fields are: {', '.join(columns)}.")
    points = np.column_stack([columns.pop(axis) for axis in "xyz"]).astype(float)
    rgb = _take_colours(columns)
    finite = np.isfinite(points).all(axis=1)
    return Cloud(
        points=points[finite],
        rgb=None if rgb is None else rgb[finite],
        fields={name: column[finite] for name, column in columns.items()},
        valid=finite.reshape(height, -1) if height > 1 else None,
        _picture=rgb.reshape(height, -1, 3) if height > 1 and rgb is not None else None,
    )


def _read_pcd(header: bytes, body: bytes) -> tuple[Array, int]:
    """The points, and the picture's height, which is 1 for a cloud that is not organised."""
    from pypcd4 import MetaData, PointCloud

    if b"\nCOUNT " not in header:  # the format lets it be left out, and pypcd4 does not
        ones = b" 1" * len(re.findall(rb"(?m)^FIELDS (.*)", header)[0].split())
        header = header.replace(b"\nDATA ", b"\nCOUNT" + ones + b"\nDATA ")
    stated = MetaData.parse_header(header.decode().splitlines())
    size = stated.points * sum(each * count for each, count in zip(stated.size, stated.count, strict=True))
    if size > MAX_BYTES or sum(stated.count) > 10_000:
        raise ValueError(f"its header states more than the limit of {MAX_BYTES / 1e9:g} GB or 10,000 fields")
    if size and "compressed" in stated.data.value and struct.unpack_from("<II", body)[1] != size:
        raise ValueError("its compressed points are not as many as its header states")

    rows = np.atleast_1d(PointCloud.from_fileobj(io.BufferedReader(io.BytesIO(header + body))).pc_data)
    if len(rows) != stated.points:
        raise ValueError(f"it holds {len(rows)} points, and its header states {stated.points}")
    if stated.data.value == "ascii" and "rgb" in stated.fields and rows["rgb"].dtype == np.float32:
        # Some writers print the packed colour's bits as a whole number, though the header calls it a float.
        column = sum(stated.count[: stated.fields.index("rgb")])
        words = [line.split()[column] for line in body.splitlines()]
        if all(word.isdigit() for word in words):
            rows["rgb"] = np.array(words).astype(np.uint32).view(np.float32)
    is_organised = stated.width > 1 and stated.width * stated.height == stated.points
    return rows, stated.height if is_organised else 1


def _take_colours(columns: dict[str, Array]) -> Array | None:
    """(N, 3) uint8. The fields that held them are removed from `columns`."""
    for name in ("rgb", "rgba"):
        if name in columns and columns[name].dtype.itemsize == 4:
            # PCL packs a colour into four bytes, as 0xAARRGGBB, and often calls them a float.
            column = columns.pop(name)
            packed = column.astype(column.dtype.newbyteorder("=")).view(np.uint32)
            return np.column_stack([packed >> 16, packed >> 8, packed]).astype(np.uint8)
    for names in _COLOUR_NAMES:
        if set(names) <= columns.keys():
            colours = np.nan_to_num(np.column_stack([columns.pop(name) for name in names]))
            brightest = colours.max(initial=0)
            white = 1 if colours.dtype.kind == "f" and brightest <= 1 else 65535 if brightest > 255 else 255
            return np.clip(colours * (255 / white), 0, 255).round().astype(np.uint8)
    return None
