"""`labkit site`"""

from __future__ import annotations

from typing import Annotated

import typer

from labkit import teaching
from labkit.cli._options import Course
from labkit.errors import InputError


def site(
    out: Annotated[
        str | None,
        typer.Option("--out", metavar="DIR", help="A new or empty folder, or that of an earlier build."),
    ] = None,
    folder: Course = None,
    lessons: Annotated[
        list[str] | None, typer.Option("--lessons", metavar="LIST", help="Only these lessons, such as 0-2,8.")
    ] = None,
    quiz_answers: Annotated[
        bool, typer.Option("--quiz-answers/--no-quiz-answers", help="Without them, a quiz can only be read.")
    ] = True,
    repository: Annotated[
        str | None,
        typer.Option(
            "--repository",
            metavar="URL",
            envvar="LABKIT_REPOSITORY",
            help="The GitHub repository whose gh-pages branch will hold the site. Adds Colab and Binder buttons.",
        ),
    ] = None,
    workflow: Annotated[
        bool,
        typer.Option("--workflow", help="Add a GitHub Actions workflow that publishes it to GitHub Pages."),
    ] = False,
) -> None:
    """Build the course's website: the lessons without solutions, lab previews, quizzes, the manual and the API.

    It needs no network, and runs only the lessons that have changed since the last build.

    Example: labkit site --out site
    """
    if out is None and not workflow:
        raise InputError("Say where the site goes: labkit site --out site")
    course = teaching.course_sources(folder)
    if workflow:
        if course is None:
            raise InputError("This folder is not in a course. Run this in yours, or name it with --course.")
        for file in teaching.add_site_workflow(course, chosen=lessons or [], quiz_answers=quiz_answers):
            typer.echo(f"Added {file}")
    if out is None:
        return
    built = teaching.build_site(
        out,
        course,
        chosen=lessons or (),
        quiz_answers=quiz_answers,
        repository=repository,
        on_run=lambda lesson: typer.echo(f"Running {lesson}"),
    )
    for warning in built.warnings:
        typer.echo(f"Warning: {warning}", err=True)
    if built.marked:
        typer.echo(
            f"It shows the questions of marked work: {', '.join(built.marked)}. --lessons can leave that out."
        )
    unchanged = len(built.lessons) - len(built.ran)
    typer.echo(f"Lessons: {len(built.ran)} run, {unchanged} unchanged. Open {built.folder / 'index.html'}")
