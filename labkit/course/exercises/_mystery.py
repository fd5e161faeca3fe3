"""An exercise for which each student has data of their own, and where a course keeps that data."""

from __future__ import annotations

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from labkit._arguments import as_number
from labkit._files import read_text
from labkit.errors import FileError, InputError, LabkitError

#: The id under which there is data for trying an assignment out.
EXAMPLE_ID = "example"


@dataclass(frozen=True)
class Mystery:
    """A function with no arguments, which returns what a student found in their own data.

    It belongs in `marking/LESSON.py`. `labkit assignment` gives each student one case of another exercise, and
    keeps its expected result for `labkit grade`.

    Attributes:
        name: the function's name in the notebook.
        of: the name of the exercise that makes the case, and scores the result.
        points: what it is worth.
    """

    name: str
    of: str
    points: float = 1

    def __post_init__(self) -> None:
        if as_number(self.points, "points") < 0:
            raise InputError(f"points must be 0 or more, not {self.points}.")


class DataIndex(BaseModel):
    """`index.json`, beside the students' data.

    Attributes:
        format: the version of this file's format.
        files: by the `id_hash` of each of a student's ids, the name of their file, without .npz.
    """

    format: int = 1
    files: dict[str, str] = {}


def id_key(text: str) -> str:
    """An id with no regard to case, or to the zeros that a spreadsheet drops before it or adds after it."""
    return re.sub(r"^0*(\d+?)(\.0+)?$", r"\1", " ".join(text.split()).casefold())


def id_hash(student_id: str) -> str:
    """What a hand-out has in place of an id, so that it does not list the class."""
    return hashlib.sha256(id_key(student_id).encode(errors="replace")).hexdigest()[:16]


def read_own_data(folder: Path, student_id: str) -> dict[str, Any]:
    """One student's inputs, by name, from the `folder` of a lesson's data."""
    if not (folder / "index.json").is_file():
        raise FileError(f"There is no data in {folder}. Your instructor makes it with `labkit assignment`.")
    try:
        index = DataIndex.model_validate_json(read_text(folder / "index.json"))
        name = index.files.get(id_hash(student_id))
        if name is None:
            raise InputError(
                f"There is no data for {student_id!r}. Give your student number, login or email address as the "
                "class list has it. If you joined late, ask your instructor for a new hand-out."
            )
        with np.load(folder / f"{name}.npz") as arrays:
            return {key: array if array.ndim else array.item() for key, array in arrays.items()}
    except LabkitError:
        raise
    except Exception:  # zipfile and numpy raise many kinds for a damaged file
        raise FileError(
            f"The data in {folder} is damaged. Delete that folder, and get the hand-out again."
        ) from None
