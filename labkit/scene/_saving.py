"""Writing a scene as MJCF that needs nothing outside its own folder."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path

import mujoco

from labkit._files import user_path, write_whole
from labkit._notices import notice_mistake
from labkit.errors import InputError
from labkit.scene._describing import described, with_files
from labkit.scene._saved_state import store_state


def save(
    model: mujoco.MjModel, data: mujoco.MjData, source: mujoco.MjSpec | None, file: str | os.PathLike[str]
) -> None:
    """See `Scene.save`. `source` is the description that the model was compiled from, if it has one."""
    if not isinstance(file, str | os.PathLike) or Path(file).suffix != ".xml":
        raise InputError(
            f'A scene is saved to a path that ends in .xml, such as "out/robot.xml", not {file!r}.'
        )
    path = user_path(file)
    spec, lost = described(model, source)
    store_state(spec, model, data)

    # A file is named by its content, so saving again cannot spoil a copy of the earlier MJCF.
    folder = f"{_plain(path.stem)}_assets"
    given = dict(spec.assets)
    files = {}
    for asset in with_files(spec):
        content = given[asset.file]
        digest = hashlib.sha256(content).hexdigest()[:8]
        asset.file = f"{folder}/{_plain(asset.name)}-{digest}{Path(asset.file).suffix}"
        files[asset.file] = content
    spec.assets = files
    text = spec.to_xml()

    for name, content in files.items():
        write_whole(path.parent / name, content)
    write_whole(path, text)  # last, so that it never names a file that is missing
    if lost:
        notice_mistake("a model changed by saving", f"The model in {path} differs from this one in {lost}.")


def _plain(name: str) -> str:
    """A name that any system accepts for a file."""
    return re.sub(r"[^a-z0-9_-]+", "_", name.lower())[:40] or "unnamed"
