"""`labkit new`"""

from __future__ import annotations

from typing import Annotated

import typer

from labkit import teaching
from labkit.cli._options import OwnCourse
from labkit.errors import InputError


def new(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", help="Such as 02a_size, which follows lesson 02.")
    ] = None,
    marked: Annotated[
        bool, typer.Option("--marked", help="Keep its real checks in marking/, which students never get.")
    ] = False,
    workflow: Annotated[
        bool, typer.Option("--workflow", help="Add a GitHub Actions workflow that runs `labkit check`.")
    ] = False,
    folder: OwnCourse = None,
) -> None:
    """Make a small working lesson, with a lab, an exercise, its checks and a quiz.

    Example: labkit new 02a_apparent_size --marked
    """
    if name is None and (marked or not workflow):
        raise InputError("Give the lesson a name: labkit new 02a_my_lesson")
    course = teaching.course_sources(folder)
    if course is None:
        raise InputError(
            "This folder is not in a course. Make your own with `labkit start teaching --instructor`, "
            "and run this in it."
        )
    is_sound = True
    if name is not None:
        files = teaching.new_lesson(course, name, marked=marked)
        for file in files:
            typer.echo(f"Added {file}")
        typer.echo("Running it once, to store its outputs.")
        report = teaching.check_lesson(course / files[0], update=True)
        typer.echo(repr(report))
        is_sound = bool(report)
    if workflow:
        for file in teaching.add_workflow(course):
            typer.echo(f"Added {file}")
    if not is_sound:
        raise typer.Exit(1)
