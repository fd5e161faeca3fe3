"""Solutions that would reach students, found without running anything."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from labkit.course.folder import marking_file, solution_blocks
from labkit.errors import FileError
from labkit.teaching._notebooks import cell_name, read_notebook
from labkit.teaching._sources import lessons
from labkit.teaching.handout._blanks import student_notebook
from labkit.teaching.handout._contents import handout
from labkit.teaching.handout._searching import bare

#: A shorter solution, such as `return a + b`, may well stand elsewhere by chance.
_TELLING = 30


def leaks(notebook: Path) -> Iterator[str]:
    """Markers that make no sense, and solutions that also stand outside theirs."""
    nb = read_notebook(notebook)
    course = notebook.parents[1]
    in_course = notebook.parent.name == "notebooks" and notebook.stem in lessons(course)
    try:
        student = student_notebook(nb)
        files = handout(course, [notebook.stem]) if in_course else {}
    except FileError as error:
        yield str(error)
        return
    # In practice work, a folded hint may give the answer away and the checks file may work it out.
    marked = in_course and marking_file(course, notebook.stem)
    places = {}
    for cell in student.cells:
        without_hints = re.sub(r"(?s)<details.*</details>", "", cell.source)
        places[cell_name(student, cell)] = cell.source if marked else without_hints
    if marked:
        places |= {name: files[name].decode(errors="replace") for name in files if name.endswith(".py")}
    for cell in nb.cells:
        for solution in map(bare, solution_blocks(cell.source)):
            for place, text in places.items():
                if len(solution) >= _TELLING and solution in bare(text):
                    yield (
                        f"{place} gives students the solution of {cell_name(nb, cell)}. "
                        "Delete it there, or put it between ### BEGIN SOLUTION and ### END SOLUTION."
                    )
