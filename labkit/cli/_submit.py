"""`labkit submit`"""

from __future__ import annotations

import os
import sys
from datetime import datetime
from typing import Annotated

import typer

from labkit import teaching
from labkit._notices import counted

_MOST_LISTED = 40


def submit(
    name: Annotated[
        str | None,
        typer.Option("--name", metavar="NAME", help="Your name or student number. It is remembered."),
    ] = None,
    chosen: Annotated[
        list[str] | None, typer.Option("--lessons", metavar="LIST", help="Only these lessons, such as 0-2,8.")
    ] = None,
    folder: Annotated[
        str | None,
        typer.Option("--dir", metavar="DIR", help="Your copy. Default: the one you are in, or my-course."),
    ] = None,
    out: Annotated[
        str | None, typer.Option("--out", metavar="ZIP", help="Default: submission-NAME.zip, in your copy.")
    ] = None,
) -> None:
    """Pack your notebooks, quiz answers and own files into one zip, to hand in.

    Save your notebooks first: it packs what is on the disk.

    Example: labkit submit --name "Ada Lovelace"
    """
    copy = teaching.student_folder(folder)
    packed = teaching.submit(copy, name, out, chosen, ask_name=_ask_name)

    typer.echo(f"Packed the work of {packed.name}, on course version {packed.version}:")
    for file in _notebooks_first(packed.own_files)[:_MOST_LISTED]:
        saved = datetime.fromtimestamp((copy / file).stat().st_mtime)
        typer.echo(f"  {file}, last saved {saved:%d %b at %H:%M}")
    if packed.own_files[_MOST_LISTED:]:
        typer.echo(f"  and {counted(len(packed.own_files) - _MOST_LISTED, 'other file')} of yours")
    if not any(file.endswith(".ipynb") for file in packed.own_files):
        typer.echo("  no notebook that you have changed. Did you save your work?")
    typer.echo(f"  answers to {counted(packed.answers, 'quiz question')}")
    if packed.left_out:
        typer.echo("Left out:")
    for sentence in packed.left_out:
        typer.echo(f"  {sentence}")
    for warning in packed.warnings:
        typer.echo(f"Warning: {warning}")
    kilobytes = max(packed.path.stat().st_size // 1000, 1)
    typer.echo(f"Hand in {packed.path} ({kilobytes:,} kB). It reads back whole.")


def _notebooks_first(files: list[str]) -> list[str]:
    return sorted(files, key=lambda file: (not file.endswith(".ipynb"), not file.endswith(".py")))


def _ask_name() -> str:
    is_in_a_cell = "JPY_PARENT_PID" in os.environ  # which cannot answer
    if is_in_a_cell or not sys.stdin.isatty():
        return ""
    return typer.prompt("Your name, as your instructor knows you")
