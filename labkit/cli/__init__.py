"""The `labkit` command. Each subcommand is one function in a file of its own."""

from __future__ import annotations

import io
import sys
from collections.abc import Sequence

import typer

from labkit.cli import (
    _assignment,
    _bin_fill,
    _bin_pick,
    _bin_train,
    _calibrate,
    _check,
    _colab,
    _coverage,
    _dataset,
    _doctor,
    _draw,
    _grade,
    _nbgrader,
    _new,
    _objects,
    _quiz,
    _reset,
    _site,
    _start,
    _submit,
)
from labkit.errors import LabkitError

__all__ = ["main"]

_app = typer.Typer(
    help="A JupyterLab course on robot sensing in MuJoCo.\n\nExample: labkit start",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
_app.command(context_settings={"ignore_unknown_options": True})(_start.start)
for _command in (
    _reset.reset,
    _doctor.doctor,
    _submit.submit,
    _check.check,
    _draw.draw,
    _new.new,
    _assignment.assignment,
    _grade.grade,
    _nbgrader.nbgrader,
    _colab.colab,
    _site.site,
    _calibrate.board,
    _calibrate.calibrate,
):
    _app.command()(_command)

_bin = typer.Typer(
    help="Fill a bin with objects, and study or pick from it.\n\nExample: labkit bin fill --out heap",
    no_args_is_help=True,
)
for _action in (_bin_fill.fill, _bin_fill.study, _bin_pick.pick, _bin_pick.video, _bin_train.train):
    _bin.command()(_action)

_app.add_typer(_quiz.quiz, name="quiz")
_app.add_typer(_coverage.coverage, name="coverage")
_app.add_typer(_bin, name="bin")
_app.add_typer(_objects.objects, name="objects")
_app.add_typer(_dataset.dataset, name="dataset")


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, from `arguments` or the command line, and exit with its status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        # Redirected output on Windows cannot encode every folder name.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _app(arguments, prog_name="labkit")
    except LabkitError as error:
        typer.echo(str(error), err=True)
        sys.exit(1)
