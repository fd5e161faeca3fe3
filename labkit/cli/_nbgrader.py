"""`labkit nbgrader`"""

from __future__ import annotations

from typing import Annotated

import typer

from labkit import teaching
from labkit._notices import counted
from labkit.cli._options import Course, Lessons


def nbgrader(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="The nbgrader course, new or not.")],
    chosen: Lessons = None,
    origin: Course = None,
) -> None:
    """Write lessons as nbgrader assignments, one for each, in DIR/source/.

    Each exercise gets a test cell that is worth its points. A file that you have changed there is kept.

    Example: labkit nbgrader ../nbgrader-course --lessons 02
    """
    written = teaching.write_assignments(folder, origin, chosen)
    for name, beside in written.kept.items():
        typer.echo(f"Kept your {name}. Delete it or {beside}, or nbgrader will take both.")
    typer.echo(f"Wrote {counted(len(written.lessons), 'assignment')} in {written.folder / 'source'}")
    typer.echo(f"Next, in {written.folder}: nbgrader generate_assignment {written.lessons[0]}")
