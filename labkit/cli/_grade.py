"""`labkit grade`"""

from __future__ import annotations

from typing import Annotated

import typer

from labkit import teaching
from labkit.cli._options import Course


def grade(
    submissions: Annotated[
        str, typer.Argument(metavar="SUBMISSIONS", help="A folder, or a zip, of zips, folders or notebooks.")
    ],
    out: Annotated[
        str,
        typer.Option("--out", metavar="CSV", help="The marks. Feedback and the class's page go beside it."),
    ] = "marks.csv",
    folder: Course = None,
    chosen: Annotated[
        list[str] | None,
        typer.Option(
            "--lessons", metavar="LIST", help="Such as 0-2,8. Default: those that anyone worked on."
        ),
    ] = None,
    roster: Annotated[
        str | None,
        typer.Option("--roster", metavar="CSV", help="The class list, from Canvas, Moodle or a spreadsheet."),
    ] = None,
    column: Annotated[
        str | None,
        typer.Option("--column", metavar="NAME", help="The assignment's name in your gradebook."),
    ] = None,
    best_attempt: Annotated[
        bool,
        typer.Option(
            "--best-attempt", help="Count any right quiz answer. Trying every option then gets full marks."
        ),
    ] = False,
    timeout: Annotated[
        float, typer.Option("--timeout", metavar="SECONDS", help="For one statement, or one exercise.")
    ] = 30,
    memory: Annotated[float, typer.Option("--memory", metavar="MB", help="For one notebook.")] = 2000,
    jobs: Annotated[
        int | None,
        typer.Option(
            "--jobs", metavar="N", help="Notebooks at once. Default: one a core, or one on a JupyterHub."
        ),
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(
            "--seed", metavar="N", help="Repeat an earlier run's cases. Default: as last time, or new."
        ),
    ] = None,
    sandbox: Annotated[
        bool,
        typer.Option("--sandbox", help="Keep students' code from your files and the network. Linux only."),
    ] = False,
    semicolons: Annotated[
        bool, typer.Option("--semicolons", help="For an Excel that writes one half as 0,5.")
    ] = False,
) -> None:
    """Mark students' work against your own checks and quizzes.

    THIS RUNS THE STUDENTS' CODE, with your permissions. It limits time and memory. To contain the code,
    add --sandbox, or grade in a container.

    Example: labkit grade submissions --lessons 02 --roster class.csv --out marks.csv
    """
    grading = teaching.Grading(
        submissions,
        out,
        folder,
        timeout=timeout,
        memory=memory,
        jobs=jobs,
        seed=seed,
        sandbox=sandbox,
        roster=roster,
        column=column,
    )
    contained = "in a sandbox" if sandbox else "with your permissions"
    typer.echo(f"Marking against the course in {grading.course}. This runs the students' code, {contained}.")
    graded = grading.run(chosen, best_attempt=best_attempt, delimiter=";" if semicolons else ",")

    marked = graded.marked
    for sentence in marked.skipped:
        typer.echo(_printable(sentence))
    for result in marked.results:
        if result.notes:
            typer.echo(_printable(f"{result.submission.name}: {' '.join(result.notes)}"))
    for sentence in graded.warnings:
        typer.echo(_printable(sentence))
    typer.echo(f"Marked {len(marked.handed_in)} on {', '.join(marked.lessons)}, with --seed {marked.seed}.")
    typer.echo(f"The median is {marked.median:g} of {marked.results[0].out_of:g} points.")
    for what, path in graded.files.items():
        typer.echo(f"  {what + ':':<11}{path}")
    if graded.backup:
        typer.echo(f"The marks that were there before are in {graded.backup.name}.")


def _printable(text: str) -> str:
    """A student's text must not send commands to the instructor's terminal."""
    return "".join(each if each.isprintable() else " " for each in text)
