"""Getting the table of vertices out of a `.ply` file."""

from __future__ import annotations

from pathlib import Path

from labkit import _ply
from labkit._arguments import Array
from labkit.errors import FileError

MAX_SPLATS = 10_000_000


def read_vertices(path: Path) -> Array:
    """A structured array with a row for each vertex, and a field for each of its properties."""
    _check_header(path, _ply.read_header(path))
    header, body = _ply.read_header_and_body(path)
    try:
        return _ply.read_vertices(header, body)
    except _ply.DAMAGE as error:
        if "early end" in str(error):
            raise _truncated(path, f"after {getattr(error, 'row', 0):,} splats") from None
        raise FileError(f"{path} is a damaged .ply file ({error}). Export it again.") from None


def _check_header(path: Path, header: bytes) -> None:
    """Refuse what the header alone rules out, before any memory is set aside for the rows that it promises."""
    if not header.startswith(b"ply"):
        found = "is empty" if not header else 'does not begin with "ply"'
        raise FileError(f"{path} is not a .ply file: it {found}. Convert .splat, .spz or .sog files to .ply.")
    if not _ply.is_whole(header):
        raise _truncated(path, "inside its header")

    counts = _ply.row_counts(header)
    if "chunk" in counts:
        raise FileError(f"{path} is a compressed .ply file. Export it again without compression.")
    if not counts.get("vertex"):
        raise FileError(f"{path} holds no splats: it has no vertices.")
    most = max(counts.values())
    if most > MAX_SPLATS:
        raise FileError(
            f"{path} lists {most:,.0f} rows, over the limit of {MAX_SPLATS // 10**6} million splats. Crop or thin it."
        )


def _truncated(path: Path, where: str) -> FileError:
    return FileError(f"{path} is truncated: it ends {where}. Download or export it again.")
