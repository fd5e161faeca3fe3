"""Bringing the files of a copy of the course up to date, without losing an edit."""

from __future__ import annotations

import hashlib
import itertools
import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from labkit._files import write_whole
from labkit.errors import FileError

INSTRUCTOR_RECORD = ".labkit/sources.json"
BACKUPS = "backups"


@dataclass(frozen=True)
class Merged:
    """What an update did to a notebook that a student had started."""

    summary: str
    #: A sentence for each cell that the student has to decide about.
    conflicts: tuple[str, ...]
    #: The file that lists each change, in the folder that holds the backup.
    account: Path


@dataclass(frozen=True)
class Changes:
    """What an update did. Files are named from the copy's folder, with forward slashes."""

    added: tuple[str, ...] = ()
    refreshed: tuple[str, ...] = ()
    #: Each edited file that the course has a newer version of, and where that version was put.
    kept: Mapping[str, str] = field(default_factory=dict)
    removed: tuple[str, ...] = ()
    merged: Mapping[str, Merged] = field(default_factory=dict)
    #: Each file among the course's sources that does not belong in a hand-out, and why.
    left_out: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()


def is_instructor_copy(folder: Path) -> bool:
    return os.path.isfile(folder / INSTRUCTOR_RECORD)  # noqa: PTH113 (Path.is_file raises on a closed folder)


def update_files(
    target: Path, contents: Mapping[str, bytes], hashes: dict[str, str], *, held_back: Collection[str] = ()
) -> Changes:
    """Add missing files, refresh untouched ones, and put the rest beside what is there. Updates `hashes`.

    The files that are `held_back` are treated as if they had been edited.
    """
    added = []
    refreshed = []
    kept = {}
    for name, content in contents.items():
        path = target / name
        new = digest(content)
        if not os.path.lexists(path):
            write_whole(path, content)
            added.append(name)
        elif not holds(path, new):
            if name in held_back or not holds(path, hashes.get(name)):
                is_outdated = hashes.get(name) != new
                beside = _put_beside(target, name, content, hashes) if is_outdated else None
                if beside:
                    kept[name] = beside
                continue
            write_whole(path, content)
            refreshed.append(name)
        hashes[name] = new
    return Changes(tuple(added), tuple(refreshed), kept)


def _put_beside(target: Path, name: str, content: bytes, hashes: dict[str, str]) -> str | None:
    """Where the newer version went. It is offered once, and an earlier one that was edited is kept too."""
    path = PurePosixPath(name)
    new = digest(content)
    for number in itertools.count(1):
        ending = ".new" if number == 1 else f".new{number}"
        beside = str(path.with_stem(path.stem + ending))
        if hashes.get(beside) == new:
            return None
        if not os.path.lexists(target / beside) or holds(target / beside, hashes.get(beside), new):
            break
    write_whole(target / beside, content)
    hashes[beside] = new
    return beside


def new_backup_folder(target: Path, lesson: str) -> Path:
    for number in itertools.count(1):
        folder = target / BACKUPS / f"{lesson}-{number}"
        if not os.path.lexists(folder):
            break
    folder.mkdir(parents=True)
    return folder


def holds(path: Path, *hashes: str | None) -> bool:
    return path.is_file() and digest(path.read_bytes()) in hashes


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@contextmanager
def plain_errors(target: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"Cannot use {str(error.filename or target)[:300]}: {error.strerror}.") from None
