"""Options and wording that several commands share."""

from typing import Annotated

import typer

Course = Annotated[
    str | None,
    typer.Option("--course", metavar="DIR", help="Your course. Default: the one you are in, or labkit's."),
]
OwnCourse = Annotated[
    str | None, typer.Option("--course", metavar="DIR", help="Your course. Default: the one you are in.")
]
Lessons = Annotated[
    list[str] | None, typer.Option("--lessons", metavar="LIST", help="Such as 0-2,8. Default: all.")
]


def counted(count: int, noun: str) -> str:
    """Such as "1 file" or "2 files"."""
    return f"1 {noun}" if count == 1 else f"{count} {noun}s"
