"""`labkit quiz`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from labkit import teaching
from labkit._notices import counted
from labkit.cli._options import OwnCourse

quiz = typer.Typer(
    help="Convert quizzes from and to jupyterquiz's JSON, or accept an edited question's earlier version."
    "\n\nExample: labkit quiz import questions.json",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Force = Annotated[bool, typer.Option("--force", help="Replace the output file if it exists.")]


@quiz.command("import")
def import_(
    file: Annotated[str, typer.Argument(metavar="FILE", help="A jupyterquiz file.")],
    out: Annotated[
        str | None,
        typer.Option("--out", metavar="JSON", help="Default: the same name, in your course's quizzes/."),
    ] = None,
    force: Force = False,
) -> None:
    """Make a labkit quiz from a jupyterquiz file, and say what cannot be carried.

    Example: labkit quiz import questions.json --out quizzes/02a_mine.json
    """
    converted = teaching.import_quiz(file, out, force=force)
    _tell(converted.path, converted.questions, converted.losses)


@quiz.command()
def export(
    name: Annotated[str, typer.Argument(metavar="QUIZ", help="A quiz's file, or its name in quizzes/.")],
    out: Annotated[
        str | None, typer.Option("--out", metavar="JSON", help="Default: NAME-jupyterquiz.json.")
    ] = None,
    force: Force = False,
) -> None:
    """Make a jupyterquiz file from a labkit quiz, and say what cannot be carried.

    Example: labkit quiz export 02_depth_and_point_clouds --out depth.json
    """
    converted = teaching.export_quiz(name, out, force=force)
    _tell(converted.path, converted.questions, converted.losses)


@quiz.command()
def accept(
    name: Annotated[str, typer.Argument(metavar="QUIZ", help="A quiz's file, or its name in quizzes/.")],
    numbers: Annotated[
        list[int] | None,
        typer.Option("--question", metavar="N", help="Only this one, counting from 1. It can be repeated."),
    ] = None,
    origin: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="OLD", help="An earlier hand-out or quiz file that labkit has no note of."
        ),
    ] = None,
    undo: Annotated[bool, typer.Option("--undo", help="Mark by today's answers alone again.")] = False,
    folder: OwnCourse = None,
) -> None:
    """Have `labkit grade` accept either version of the questions that you edited after handing them out.

    Example: labkit quiz accept 02a_size --question 2
    """
    sentences = teaching.accept_versions(
        name, folder, numbers=numbers or (), origin=origin, accepted=not undo
    )
    for sentence in sentences:
        typer.echo(sentence)


def _tell(path: Path, questions: int, losses: list[str]) -> None:
    typer.echo(f"Wrote {counted(questions, 'question')} to {path}")
    typer.echo("Not carried over:" if losses else "Everything was carried over.")
    for loss in losses:
        typer.echo(f"  {loss}")
