"""`labkit start`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from labkit import teaching
from labkit._notices import counted
from labkit.errors import InputError

if TYPE_CHECKING:
    from labkit.teaching import Changes


def start(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="DIR", help="The folder for your copy. Default: the copy you are in, or my-course."
        ),
    ] = None,
    no_launch: Annotated[bool, typer.Option("--no-launch", help="Only make or update the copy.")] = False,
    instructor: Annotated[
        bool, typer.Option("--instructor", help="Copy the sources, with their solutions, to edit them.")
    ] = False,
    origin: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="COURSE", help="An instructor's course or hand-out: a folder or a zip."
        ),
    ] = None,
    chosen: Annotated[
        list[str] | None,
        typer.Option("--lessons", metavar="LIST", help="Only these lessons, such as 0-2,8. Or: all."),
    ] = None,
    quiz_answers: Annotated[
        bool | None,
        typer.Option(
            "--quiz-answers/--no-quiz-answers", help="Without them, answers are saved and marked later."
        ),
    ] = None,
    solutions: Annotated[
        bool | None,
        typer.Option("--solutions/--no-solutions", help="Whether a solution can be unfolded after a try."),
    ] = None,
) -> None:
    """Make your own copy of the course, and open it in JupyterLab.

    Run it whenever you come back. It adds missing files, and brings the course's corrections into your
    notebooks without losing your work. A copy remembers its options. Others go to JupyterLab;
    `jupyter lab --help` lists them.

    Example: labkit start my-course --port 8899

    To hand out your own course: labkit start week1 --from teaching --lessons 0-2 --no-launch
    """
    # Imported here because Jupyter's server takes a second to load, which other commands need not pay.
    from labkit.cli import _jupyter

    folders, options = _jupyter.split_options(words or [])
    if len(folders) > 1:
        raise InputError(
            f"Give one folder, not {len(folders)}: {', '.join(map(repr, folders))}. "
            "Put quotes around a name that has spaces, and commas between lessons."
        )
    copy = teaching.update_copy(
        folders[0] if folders else None,
        instructor=instructor,
        origin=origin,
        chosen=chosen,
        quiz_answers=quiz_answers,
        solutions=solutions,
    )

    if copy.changes is None:
        typer.echo(f"Your copy of the course is in {copy.folder}")
        typer.echo("To update it from a newer hand-out, add --from with that folder or zip.")
    else:
        whose = (
            "The course's sources, with the solutions, are"
            if copy.is_instructors
            else "Your copy of the course is"
        )
        whence = f", from {copy.origin}" if copy.origin else ""
        typer.echo(f"{whose} in {copy.folder}{whence}")
        _say_what_changed(copy.changes)
    if copy.marked and not copy.is_instructors:
        typer.echo(f"It has marked work, without its own checks or quiz answers: {', '.join(copy.marked)}.")

    if not no_launch:
        typer.echo("Starting JupyterLab. Leave this window open while you work; Ctrl-C here stops it.")
        lessons = teaching.lessons(copy.folder)
        first = f"notebooks/{lessons[0]}.ipynb" if lessons else "notebooks"
        _jupyter.launch(copy.folder, first, options)


def _say_what_changed(changes: Changes) -> None:
    if changes.added:
        typer.echo(f"Added {counted(len(changes.added), 'file')}.")
    if changes.removed:
        typer.echo(f"Took back {counted(len(changes.removed), 'file')}.")
    if changes.refreshed:
        names = ", ".join(changes.refreshed)
        which = names if len(changes.refreshed) <= 3 else counted(len(changes.refreshed), "file")
        typer.echo(f"Updated {which}, which you had not changed.")
    for name, beside in changes.kept.items():
        typer.echo(f"Kept your {name}. The course's newer one is beside it, as {Path(beside).name}.")
    for name, merged in changes.merged.items():
        summary = f": {merged.summary}" if merged.summary else ""
        typer.echo(f"Updated {name}, and kept your work{summary}.")
        for conflict in merged.conflicts:
            typer.echo(f"  {conflict}")
        typer.echo(f"  Each change is listed in {merged.account}, beside a backup of your notebook.")
    if changes.merged:
        typer.echo(
            "If one of these is open in JupyterLab, choose File > Reload Notebook from Disk. "
            "If it has unsaved edits, save it with Overwrite instead, and run this again."
        )
    for name, reason in changes.left_out.items():
        typer.echo(f"Left out {name}: {reason}.")
    for note in changes.notes:
        typer.echo(note)
    for warning in changes.warnings:
        typer.echo(f"Warning: {warning}")
