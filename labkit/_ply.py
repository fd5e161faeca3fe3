"""Reading PLY files, which may hold a mesh, a point cloud or Gaussian splats. A PCD file is laid out alike.

plyfile and pypcd4 take only ASCII, with no blank lines and no stray spaces, so a file is tidied for them first.
"""

from __future__ import annotations

import codecs
import io
import re
import warnings
from pathlib import Path

import numpy as np
from plyfile import PlyData, PlyElementParseError, PlyParseError

from labkit._arguments import Array
from labkit._files import decoded_text
from labkit.errors import FileError

#: What `read_elements` and `read_vertices` raise for a damaged file.
DAMAGE = (PlyParseError, KeyError, ValueError, OverflowError, TypeError)

_MAX_HEADER_BYTES = 1_000_000
_END_OF_HEADER = re.compile(rb"[\r\n][ \t]*(?:end_header|DATA[ \t]+\w+)[ \t]*(?:\r\n|\r|\n|\Z)")


def read_header(path: Path) -> bytes:
    """The header alone, so that a large file can be judged unread. If it has no end, the start of the file."""
    header, _ = _split(_content(path, _MAX_HEADER_BYTES))
    return header


def read_header_and_body(path: Path) -> tuple[bytes, bytes]:
    """In the header, and in a body of text, each line ends in \\n and has one space between its words."""
    header, body = _split(_content(path))
    is_text = re.search(rb"\n(format|DATA) ascii", header)
    return header, _single_spaced(body) if is_text else body


def is_whole(header: bytes) -> bool:
    """Whether the header has its last line."""
    return _END_OF_HEADER.search(header) is not None


def row_counts(header: bytes) -> dict[str, float]:
    """The number of rows that a PLY header promises for each element, such as "vertex", in the file's order."""
    elements = re.findall(r"\nelement (\S+) (\d+)", header.decode())
    return {name: float(count) for name, count in elements}


def read_elements(header: bytes, body: bytes) -> PlyData:
    """Every element of a PLY file."""
    if any(count > len(body) for count in row_counts(header).values()):
        raise ValueError("it is cut short")  # plyfile would set memory aside for all of the rows
    with warnings.catch_warnings(action="ignore"):
        return PlyData.read(io.BytesIO(header + body), mmap=False)


def read_vertices(header: bytes, body: bytes) -> Array:
    """A structured array with a row for each vertex of a PLY file, and a field for each of its properties."""
    # plyfile reads a stream one value at a time, so where it can be, it is asked only for the layout of a row.
    layout = read_elements(re.sub(rb"(\nelement \S+) \d+", rb"\1 0", header), b"")
    vertex = layout["vertex"]
    row = vertex.dtype(layout.byte_order)
    if layout.text or row.hasobject or layout.elements[0] is not vertex or not row.itemsize:
        return read_elements(header, body)["vertex"].data
    count = row_counts(header)["vertex"]
    whole_rows = len(body) // row.itemsize
    if whole_rows < count:
        raise PlyElementParseError("early end-of-file", vertex, whole_rows)
    return np.frombuffer(body, row, int(count))


def _content(path: Path, size: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(size)
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}.") from None
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return decoded_text(content, str(path)).encode()
    return content.removeprefix(codecs.BOM_UTF8)


def _split(content: bytes) -> tuple[bytes, bytes]:
    last_line = _END_OF_HEADER.search(content, 0, _MAX_HEADER_BYTES)
    end = last_line.end() if last_line else _MAX_HEADER_BYTES
    in_ascii = re.sub(rb"[\x80-\xff]", b"?", content[:end])  # comments hold people's names
    return _single_spaced(in_ascii), content[end:]


def _single_spaced(text: bytes) -> bytes:
    return b"".join(b" ".join(line.split()) + b"\n" for line in text.splitlines() if line.strip())
