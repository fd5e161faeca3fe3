"""Reading text as people really save it, and writing so that a crash leaves no half file."""

from __future__ import annotations

import contextlib
import json
import logging
import os
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from labkit.errors import FileError

# The decoder logs a complaint about every empty file.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


Result = TypeVar("Result")

#: Seconds between tries, about 3 in all. Only Windows refuses to touch a file that another program has open.
_WAITS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.5) if os.name == "nt" else ()


def user_path(typed: str | os.PathLike[str]) -> Path:
    """A path as a user typed it, with a leading ~ for their home folder."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111 (Path.expanduser raises on an unknown user)


def patiently(action: Callable[..., Result], *arguments: Any, **options: Any) -> Result:
    """Open, rename or delete a file that a virus scanner, an indexer or OneDrive may be holding for a moment."""
    for seconds in _WAITS:
        try:
            return action(*arguments, **options)
        except PermissionError:
            time.sleep(seconds)
    return action(*arguments, **options)


def read_text(path: Path, *, max_bytes: int | None = None) -> str:
    """The text of a UTF-8, UTF-16, UTF-32 or Windows-1252 file, with no byte-order mark and \\n line ends."""
    try:
        with patiently(lambda: path.open("rb")) as file:
            raw = file.read(-1 if max_bytes is None else max_bytes + 1)
    except OSError as error:
        raise FileError(f"Cannot read {path}: {error.strerror}.") from None
    if max_bytes is not None and len(raw) > max_bytes:
        raise FileError(f"{path} is over the limit of {max_bytes / 1e6:g} MB. Split it into smaller files.")
    return decoded_text(raw, str(path))


def decoded_text(raw: bytes, name: str) -> str:
    """What `read_text` gives for a file of these bytes. `name` is what a message calls it."""
    from bs4 import UnicodeDammit

    # The first bytes tell the kinds of Unicode apart. Detectors that go by statistics misread short files.
    unicode_kind = json.detect_encoding(raw)
    decoded = UnicodeDammit(raw, user_encodings=[unicode_kind, "windows-1252"])
    # It never gives up, so a damaged file shows only in how many encodings it needed.
    is_a_guess = len(decoded.tried_encodings) > (2 if unicode_kind == "utf-8" else 1)
    text = decoded.unicode_markup
    if text is None or (text and is_a_guess):
        raise FileError(f"{name} is not text that labkit can read. Save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def write_whole(path: Path, content: str | bytes) -> None:
    """Write to a temporary name and rename, so that `path` holds either the old content or the new."""
    with writing_whole(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextlib.contextmanager
def writing_whole(path: Path) -> Iterator[BinaryIO]:
    """As `write_whole`, for content that is too large to hold in memory: write to the file that this gives."""
    temporary = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with temporary.open("w+b") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        patiently(temporary.replace, path)
    except OSError as error:
        raise FileError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        with contextlib.suppress(OSError):
            temporary.unlink()
