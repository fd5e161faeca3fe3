"""Giving MuJoCo, which reads only UTF-8, a model whose files were saved in other encodings.

If every file is UTF-8, MuJoCo reads them itself. Otherwise it gets a UTF-8 copy of each, in memory. It tells such
copies apart by their names alone, whatever their folders, so each copy gets a name of its own. A copy's path is
in its original's folder, so that meshes and textures are found as before.
"""

from __future__ import annotations

import html
import re
from collections.abc import Container
from pathlib import Path

from labkit._files import read_text
from labkit.errors import FileError

#: A comment, or an element that names another MJCF file.
_REFERENCE = re.compile(
    r"""<!--.*?(?:-->|\Z)|(?P<start><(?P<tag>include|model)\s[^<>]*?\bfile\s*=\s*)(?P<quoted>"[^"]*"|'[^']*')""",
    re.DOTALL,
)


def utf8_copies_of_file(path: Path) -> tuple[str, dict[str, bytes]]:
    """The path to give MuJoCo for this model, and the copies to give it too, by name."""
    path = path.absolute()
    copies = _Copies()
    main_copy = copies.add(path, model_folder=path.parent)
    if copies.are_needed or path.suffix != ".xml":  # MuJoCo chooses its reader by the ending
        return str(main_copy), copies.contents
    return str(path), {}


def utf8_copies_for_text(text: str, given: Container[str]) -> tuple[str, dict[str, bytes]]:
    """The text to give MuJoCo for this one, and the copies. Files named in `given` are not looked for on disk."""
    copies = _Copies(given)
    redirected = copies.redirect(text, folder=Path(), model_folder=Path())
    if copies.are_needed:
        return redirected, copies.contents
    return text, {}


class _Copies:
    """UTF-8 copies of MJCF files, in which each names the copies of those that it includes."""

    def __init__(self, given: Container[str] = ()) -> None:
        self.contents: dict[str, bytes] = {}
        self.are_needed = False
        self._given = given
        self._copy_of: dict[Path, Path] = {}

    def add(self, path: Path, model_folder: Path) -> Path:
        """Copy a file and all that it includes, and return the copy's path."""
        original = path.resolve()
        if original not in self._copy_of:
            text = read_text(path)
            copy = path.absolute().with_name(f"{path.name}.{len(self._copy_of)}.utf-8.xml")
            self._copy_of[original] = copy  # before reading on, so that a circle of includes ends
            if text.encode() != path.read_bytes().replace(b"\r\n", b"\n"):
                self.are_needed = True
            self.contents[copy.name] = self.redirect(text, path.parent, model_folder).encode()
        return self._copy_of[original]

    def redirect(self, text: str, folder: Path, model_folder: Path) -> str:
        """The text of a file in `folder`, with each MJCF file that it names replaced by that file's copy."""

        def to_copy(reference: re.Match[str]) -> str:
            if reference["tag"] is None:
                return reference[0]
            name = html.unescape(reference["quoted"][1:-1]).replace("\\", "/")
            # MuJoCo looks beside the model's main file first, and then beside the file that names it.
            found = [path for path in (model_folder / name, folder / name) if path.is_file()]
            is_model = reference["tag"] == "model"  # a model of its own, to attach, which need not be MJCF
            if not found or name in self._given or (is_model and not name.endswith(".xml")):
                return reference[0]
            try:
                copy = self.add(found[0], found[0].parent if is_model else model_folder)
            except FileError:
                return reference[0]  # MuJoCo may still read it, as it does a comment in any encoding
            return f'{reference["start"]}"{html.escape(copy.as_posix())}"'

        return _REFERENCE.sub(to_copy, text)
