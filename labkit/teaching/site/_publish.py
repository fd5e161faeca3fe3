"""Putting a finished site in its folder, without touching a file that is not the site's."""

from __future__ import annotations

import contextlib
import filecmp
import shutil
from pathlib import Path

from labkit._files import write_whole
from labkit._folders import bundled_course
from labkit.course.folder import MARKING
from labkit.errors import InputError
from labkit.teaching._sources import FOLDERS

#: It lists the files of the last build, one a line.
_CONTENTS = ".labkit-site"
#: A folder that has only these counts as empty: it is a fresh checkout of the branch that is published.
_HARMLESS = {".git", ".gitignore", ".DS_Store", "CNAME"}


def refuse_folder(out: Path, course: Path) -> None:
    """Raise unless the site may be written in `out`."""
    sources = [each / name for each in (course, bundled_course()) for name in (*FOLDERS, MARKING, "docs")]
    if course.resolve().is_relative_to(out) or any(out.is_relative_to(each.resolve()) for each in sources):
        raise InputError(
            f"{out} holds the course's sources or lies among them. Choose a new folder, such as site."
        )
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Give a folder for the site.")
    is_empty = not out.exists() or {path.name for path in out.iterdir()} <= _HARMLESS
    if not is_empty and not (out / _CONTENTS).is_file():
        raise InputError(
            f"{out} has other files in it, which would be published too. Give a new or empty folder."
        )


def put_in_place(site: Path, out: Path) -> None:
    """Copy `site` into `out`, and delete what only an earlier build had: it may be a lesson that was withdrawn."""
    names = sorted(path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file())
    contents = out / _CONTENTS
    earlier = contents.read_text(encoding="utf-8").splitlines() if contents.is_file() else []
    # This comes first, so that a copy that is cut short can be mended.
    write_whole(contents, "\n".join(sorted({*earlier, *names})))
    for name in set(earlier) - set(names):
        path = out / name
        if path.is_file() and path.resolve().is_relative_to(out):
            path.unlink()
            with contextlib.suppress(OSError):  # if it is not empty
                path.parent.rmdir()
    for name in names:
        path = out / name
        if not path.is_file() or not filecmp.cmp(site / name, path, shallow=False):
            path.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(site / name, path)
    write_whole(contents, "\n".join(names))
