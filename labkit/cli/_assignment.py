"""`labkit assignment`"""

from __future__ import annotations

from typing import Annotated

import typer

from labkit import teaching
from labkit._notices import counted
from labkit.cli._options import OwnCourse
from labkit.errors import InputError


def assignment(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="Such as hw1. With none, they are listed.")
    ] = None,
    roster: Annotated[
        str | None,
        typer.Option("--roster", metavar="CSV", help="The class list, from Canvas, Moodle or a spreadsheet."),
    ] = None,
    folder: OwnCourse = None,
) -> None:
    """Add a marked assignment to your course, and simulate each student's own data for it.

    Run it again when someone joins the class. Nobody's data ever changes.

    Example: labkit assignment hw1 --roster class.csv
    """
    if name is None:
        for each, title in teaching.ready_assignments().items():
            typer.echo(f"{each:<22}{title}")
        return
    course = teaching.course_sources(folder)
    if course is None:
        raise InputError(
            "This folder is not in a course. Make your own with `labkit start teaching --instructor`, "
            "and run this in it."
        )
    prepared = teaching.prepare_assignment(course, name, roster)
    for file in prepared.added:
        typer.echo(f"Added {file}")
    if roster is None:
        typer.echo("Before you hand it out, run this again with --roster, to give each student their data.")
    else:
        typer.echo(f"Made new data for {counted(prepared.students, 'student')}.")
    typer.echo("The secret and the right answers are in marking/. Keep that folder private, and back it up.")
    if prepared.added:
        typer.echo("Running it once, to store its outputs.")
        report = teaching.check_lesson(course / prepared.added[0], update=True)
        typer.echo(repr(report))
        if not report:
            raise typer.Exit(1)
