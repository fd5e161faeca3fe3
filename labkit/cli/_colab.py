"""`labkit colab`"""

from __future__ import annotations

from typing import Annotated

import typer

from labkit import teaching
from labkit._notices import counted
from labkit.cli._options import Course, Lessons


def colab(
    out: Annotated[str, typer.Option("--out", metavar="DIR", help="Where to write the notebooks.")],
    chosen: Lessons = None,
    origin: Course = None,
    quiz_answers: Annotated[
        bool,
        typer.Option(
            "--quiz-answers/--no-quiz-answers", help="Without them, answers are saved and marked later."
        ),
    ] = True,
) -> None:
    """Write lessons for Google Colab, each as one notebook that carries labkit and its own files.

    Example: labkit colab --out for-colab --lessons 0-2
    """
    written = teaching.write_colab_notebooks(out, origin, chosen, quiz_answers=quiz_answers)
    for warning in written.warnings:
        typer.echo(f"Warning: {warning}")
    typer.echo(f"Wrote {counted(len(written.paths), 'notebook')} in {written.paths[0].parent}")
    typer.echo("A student opens one in Colab with File > Upload notebook, and runs its first cell.")
