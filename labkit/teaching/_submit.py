"""Packing a student's work into one zip."""

from __future__ import annotations

import contextlib
import io
import json
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib import metadata
from pathlib import Path

from labkit._files import read_text, write_whole
from labkit._lesson_numbers import label_of
from labkit.course.exercises import EXAMPLE_ID
from labkit.course.folder import STUDENT_RECORD, Record, is_student_copy, saved_attempts
from labkit.errors import FileError, InputError
from labkit.teaching._archives import file_name
from labkit.teaching._manifest import MANIFEST, MAX_NAME, Manifest
from labkit.teaching._notebooks import read_notebook, worth_storing
from labkit.teaching._own_files import Sorted, sort_files
from labkit.teaching._places import typed_path
from labkit.teaching._sources import lessons, lessons_named
from labkit.teaching.handout._updating import digest, plain_errors

_PROGRESS = ".labkit/progress.json"
_NAME = ".labkit/name.txt"
#: A line of code such as `MY_ID = "example"`, which is how an assignment is handed out.
_SETS_EXAMPLE_ID = re.compile(rf"""^MY_ID *= *["']{EXAMPLE_ID}["']""", re.MULTILINE)


@dataclass(frozen=True)
class Packed:
    """A submission that was written, and read back.

    Attributes:
        path: the zip.
        name: the student's name.
        version: the version of the course that was handed out.
        own_files: the notebooks and other files that differ from what was handed out.
        answers: how many quiz questions have an answer.
        left_out: each of the student's own files that is not in it, with the reason.
        warnings: a sentence for each file that is missing or damaged, or that still loads the example's data.
    """

    path: Path
    name: str
    version: str
    own_files: list[str]
    answers: int
    left_out: list[str]
    warnings: list[str]


def submit(
    copy: Path,
    name: str | None,
    out: str | None = None,
    chosen: list[str] | None = None,
    *,
    ask_name: Callable[[], str] | None = None,
) -> Packed:
    """Zip a student's notebooks, saved answers and own files.

    Args:
        copy: the student's copy of the course.
        name: the student's name or number; None for the one that was given last time.
        out: the path of the zip or of its folder; None for submission-NAME.zip in `copy`.
        chosen: lists of lessons, such as "0-2,8"; None for all.
        ask_name: asks for the name, if none is given or remembered.
    """
    if not is_student_copy(copy):
        raise InputError(f"{copy} is not a student's copy of the course. Name yours with --dir.")
    if name is None and (copy / _NAME).is_file():
        name = read_text(copy / _NAME)
    elif name is None and ask_name:
        name = ask_name()
    name = _tidy_name(name or "")

    path = copy if out is None else typed_path(out)
    if path.is_dir():
        path /= f"submission-{file_name(name[:50]).replace(' ', '-')}.zip"
    if path.suffix.lower() != ".zip":
        raise InputError(f"--out takes a folder, or a name that ends in .zip, not {out!r}.")
    packed = _pack(copy, name, path, chosen)
    with contextlib.suppress(FileError):
        write_whole(copy / _NAME, name)
    return packed


def _tidy_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not name or len(name) > MAX_NAME or not name.replace("\u200c", "").isprintable():
        raise InputError(f'Give your name, in up to {MAX_NAME} plain characters: --name "Ada Lovelace".')
    return name


def _pack(copy: Path, name: str, out: Path, chosen: list[str] | None) -> Packed:
    record = Record.read(copy / STUDENT_RECORD)
    warnings: list[str] = []
    answers = 0
    with plain_errors(copy):
        contents, files = _work_in(copy, record, chosen, out, warnings)
        if (copy / _PROGRESS).is_file():
            contents[_PROGRESS] = (copy / _PROGRESS).read_bytes()
            try:
                answers = sum(len(questions) for questions in saved_attempts(copy / _PROGRESS).values())
            except FileError as error:
                warnings.append(f"{error} Your quiz answers cannot be marked: answer them again.")
    if not any(file.endswith(".ipynb") for file in contents):
        raise FileError(
            f"There is no notebook to submit in {copy}. Run `labkit start` to restore the lessons."
        )

    manifest = Manifest(
        name=name,
        course_version=record.version or "unknown",
        labkit_version=metadata.version("mujoco-labkit"),
        packed_at=datetime.now(UTC).isoformat(timespec="seconds"),
        sha256={file: digest(content) for file, content in contents.items()},
    )
    contents[MANIFEST] = json.dumps(manifest.model_dump(), indent=1).encode()
    _write_checked(out, contents)
    return Packed(out, name, manifest.course_version, sorted(files.own), answers, files.sentences(), warnings)


def _work_in(
    copy: Path, record: Record, chosen: list[str] | None, out: Path, warnings: list[str]
) -> tuple[dict[str, bytes], Sorted]:
    """The chosen notebooks and the student's other files, by name; and what was left out."""
    handed = [Path(each).stem for each in record.sha256 if Path(each).match("notebooks/*.ipynb")]
    known = sorted({*lessons(copy), *(lesson for lesson in handed if "." not in lesson)})
    # A scratch notebook of the student's may start with a lesson's number.
    labels = {label_of(lesson) for lesson in handed}
    choices = [lesson for lesson in known if lesson in handed or label_of(lesson) not in labels]
    wanted = lessons_named(chosen, choices) if chosen else known
    unwanted = set(handed) - set(wanted)

    files = sort_files(copy, record, unwanted, out)
    contents = {
        file: _slimmed(copy / file, warnings) if file.endswith(".ipynb") else (copy / file).read_bytes()
        for file in files.packed
    }
    for lesson in wanted:
        if f"notebooks/{lesson}.ipynb" not in contents:
            warnings.append(
                f"notebooks/{lesson}.ipynb is missing. If you renamed it, it is packed under its new name."
            )
    for file in files.own:
        if file.endswith(".ipynb") and _has_example_id(copy / file):
            warnings.append(
                f'{file} still has MY_ID = "{EXAMPLE_ID}", and a result for that data earns nothing. '
                "Put in your own id, run the notebook, save it, and submit again."
            )
    return contents, files


def _has_example_id(notebook: Path) -> bool:
    try:
        cells = read_notebook(notebook).cells
    except FileError:  # `_slimmed` has warned of it
        return False
    return any(cell.cell_type == "code" and _SETS_EXAMPLE_ID.search(cell.source) for cell in cells)


def _slimmed(notebook: Path, warnings: list[str]) -> bytes:
    """Without widget state and live figures, which run to tens of megabytes."""
    with contextlib.suppress(FileError, AttributeError, TypeError):
        nb = read_notebook(notebook)
        nb.metadata.pop("widgets", None)
        for cell in nb.cells:
            if cell.cell_type == "code":
                cell.outputs = worth_storing(cell.get("outputs", ()))
        return json.dumps(nb, indent=1).encode()
    warnings.append(
        f"{notebook.name} is damaged, and is packed as it is. Open it in JupyterLab, and mend it."
    )
    return notebook.read_bytes()


def _write_checked(out: Path, contents: dict[str, bytes]) -> None:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for file, content in contents.items():
            archive.writestr(file.encode(errors="replace").decode(), content)
    write_whole(out, packed.getvalue())
    with plain_errors(out), contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(out) as archive:
        if [archive.read(entry) for entry in archive.infolist()] == list(contents.values()):
            return
    raise FileError(f"{out} does not read back as it was written. Try another disk, with --out.")
