"""Updating a started notebook on the disk: the backup, the merge, and the account of what changed."""

from __future__ import annotations

import difflib
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from labkit._files import patiently, write_whole
from labkit._notices import counted
from labkit.errors import FileError
from labkit.teaching._notebooks import cell_name, notebook_in
from labkit.teaching.handout._matching import pair_cells
from labkit.teaching.handout._merging import CellChange, merge
from labkit.teaching.handout._originals import copy_stamp, stamp_of, started_from
from labkit.teaching.handout._updating import Merged, digest, holds, new_backup_folder

_ACCOUNT = "what-changed.txt"
_WORDS = {
    "corrected": "updated",
    "joined": "updated round your own lines",
    "added": "added",
    "removed": "removed",
    "conflict": "changed by you and by the course. Yours is kept, and the course's is shown below it",
    "dropped": "no longer in the course. It is kept, because you changed it",
}
_TO_LOOK_AT = ("conflict", "dropped")


class UnmergeableError(Exception):
    """The student's file is damaged, or is another notebook under the lesson's name."""


def correct_notebook(target: Path, name: str, content: bytes, hashes: dict[str, str]) -> Merged | None:
    """Merge the course's `content` into the student's edited notebook. None if it has nothing new for them."""
    saved = (target / name).read_bytes()
    try:
        mine = notebook_in(saved, name)
    except FileError:
        raise UnmergeableError from None
    theirs = notebook_in(content, name)
    is_current = stamp_of(mine) == stamp_of(theirs) if stamp_of(mine) else hashes[name] == digest(content)
    if is_current:
        return None
    base = started_from(target, name, mine, hashes[name])
    if not pair_cells((base or theirs).cells, mine.cells):
        raise UnmergeableError

    merged, changes = merge(base, mine, theirs)
    _remove_offers(target, name, hashes)
    if _without_ids(merged) == _without_ids(mine):
        hashes[name] = digest(content)
        return None
    # The recorded hash stays, in case a tab that is still open saves the unmerged notebook again.
    copy_stamp(theirs, merged)
    backup = new_backup_folder(target, Path(name).stem)
    write_whole(backup / Path(name).name, saved)
    write_whole(backup / _ACCOUNT, "\n".join(_account(merged, changes)).encode(errors="replace"))
    write_whole(target / name, (nbformat.writes(merged) + "\n").encode(errors="backslashreplace"))
    to_look_at = [_headline(merged, change) for change in changes if change.kind in _TO_LOOK_AT]
    return Merged(_summary(merged, changes), tuple(to_look_at), backup / _ACCOUNT)


def _without_ids(nb: NotebookNode) -> list[dict[str, object]]:
    return [{part: value for part, value in cell.items() if part != "id"} for cell in nb.cells]


def _remove_offers(target: Path, name: str, hashes: dict[str, str]) -> None:
    """The blank `.new.ipynb` of an earlier update is no longer needed, unless the student has worked in it."""
    offer = re.compile(re.escape(name.removesuffix(".ipynb")) + r"\.new\d*\.ipynb")
    for beside in list(filter(offer.fullmatch, hashes)):
        if holds(target / beside, hashes[beside]):
            patiently((target / beside).unlink)
            del hashes[beside]


def _summary(merged: NotebookNode, changes: list[CellChange]) -> str:
    """As in: 3 cells updated, 1 added, in "2. Masks" and "4. Fusing"."""
    kinds = ("corrected" if change.kind == "joined" else change.kind for change in changes)
    counts = Counter(kind for kind in kinds if kind not in _TO_LOOK_AT)
    parts = [f"{counted(count, 'cell')} {_WORDS[kind]}" for kind, count in counts.items()]
    changed = {id(change.cell) for change in changes if change.kind not in _TO_LOOK_AT}
    heading = ""
    headings = {}
    for cell in merged.cells:
        found = re.findall(r"(?m)^#{1,2} +(.+)", cell.source) if cell.cell_type == "markdown" else []
        if id(cell) in changed:
            headings[found[0] if found and cell.source.startswith("#") else heading] = True
        heading = found[-1] if found else heading
    named = [f'"{each.strip()}"' for each in headings if each]
    if len(named) > 3:
        parts.append(f"in {len(named)} sections")
    elif named:
        parts.append(f"under {' and '.join(named)}")
    return ", ".join(parts)


def _headline(merged: NotebookNode, change: CellChange) -> str:
    if change.cell is None:
        return "A cell was removed."
    name = cell_name(merged, change.cell)
    return f"{name[0].upper()}{name[1:]} is {_WORDS[change.kind]}."


def _account(merged: NotebookNode, changes: list[CellChange]) -> Iterator[str]:
    yield "The notebook beside this file is yours, as it was before the update."
    yield "A line with - is from that one, and a line with + is the course's new one.\n"
    for change in changes:
        yield _headline(merged, change)
        lines = difflib.unified_diff(change.before.splitlines(), change.after.splitlines(), n=1, lineterm="")
        yield from ("    ..." if line.startswith("@@") else f"    {line}" for line in list(lines)[3:])
        yield ""
