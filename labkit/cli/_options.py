"""What several commands share: options, and the objects to draw from."""

from __future__ import annotations

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

import labkit as lk
from labkit._arguments import as_number
from labkit._notices import notice
from labkit.errors import FileError, InputError

if TYPE_CHECKING:
    from labkit.binpick import Bin, Object

#: 21 scans up to this radius about fill the tote.
_TOTE_RADIUS = 0.11

Objects = Annotated[
    Path | None,
    typer.Option(
        metavar="DIR", help="Scanned objects, or OBJ, STL or PLY meshes. Default: the built-in set."
    ),
]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder for the results.")]
Seed = Annotated[int, typer.Option(metavar="S", help="The same seed gives the same result on one machine.")]
Jobs = Annotated[
    int | None, typer.Option(metavar="N", help="Processes. Default: every core, or one on a JupyterHub.")
]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster at tcp://HOST:PORT instead.")
]
Units = Annotated[
    str | None, typer.Option(metavar="m|cm|mm|in", help="Of the meshes. Default: m or mm, by their size.")
]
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


def make_folder(out: Path) -> None:
    """Before the work, so that a bad path costs no time."""
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise FileError(f"Cannot make the folder {out}: {error.strerror}.") from None


def count_of(text: str) -> int | None:
    """The number of objects that `--count` asks for, or None for a full bin."""
    from labkit.heaps import MAX_OBJECTS

    text = text.strip().lower()
    if text != "full" and not (text.isdecimal() and len(text) < 9 and 1 <= int(text) <= MAX_OBJECTS):
        raise InputError(
            f"--count takes a number from 1 to the limit of {MAX_OBJECTS}, or full; not {text[:40]!r}."
        )
    return None if text == "full" else int(text)


def bin_of(text: str) -> Bin:
    """The bin that `--bin` names or measures."""
    text = text.strip().lower()
    named = {"tote": lk.binpick.TOTE, "deep": lk.binpick.DEEP_BIN, "shallow": lk.binpick.SHALLOW_BIN}
    if text in named:
        return named[text]
    sides = text.removesuffix("mm").replace("×", "x").split("x")
    try:
        length, width, height = (as_number(float(side), "side", above=9, below=5000) / 1000 for side in sides)
    except ValueError:
        raise InputError(
            "--bin takes tote, shallow, deep, or three sides from 10 to 5,000 mm such as 300x200x120; "
            f"not {text[:40]!r}."
        ) from None
    return lk.binpick.Bin(length, width, height)


def command_line(context: typer.Context) -> str:
    """The command as it was typed, for a result's notes. It has no path, and nothing on where the work ran."""
    words = context.command_path.split()
    for option in context.command.params:
        name = str(option.name)
        source = context.get_parameter_source(name)
        if source is None or source.name != "COMMANDLINE" or name in ("jobs", "scheduler"):
            continue
        value = context.params[name]
        if isinstance(value, bool):
            words.append(option.opts[0] if value else option.secondary_opts[0])
        elif option.metavar in ("DIR", "FILE"):
            words += [option.opts[0], option.metavar]
        else:
            for each in value if isinstance(value, list | tuple) else [value]:
                words += [option.opts[0], str(each)]
    return shlex.join(words)


def pool_of(source: Path | None, units: Any, box: Bin, max_radius: float | None) -> list[Object]:
    """The objects to draw from. Any that cannot go in the bin is an error, whether or not it would be drawn."""
    from labkit.heaps import lying_flat

    loaded = list(lk.binpick.load_objects(source, units=units).values())
    pool = loaded
    if max_radius is not None:
        limit = as_number(max_radius, "--max-radius, in metres,", above=0, below=5)
        pool = [thing for thing in loaded if thing.radius < limit]
        if not pool:
            smallest = min(thing.radius for thing in loaded)
            raise InputError(
                f"--max-radius {limit:g} leaves no object: the smallest radius is {smallest:.3f} m."
            )
    for thing in pool:
        try:
            lying_flat(thing, box)
        except InputError as error:
            reach = min(box.length, box.width) / 2
            raise InputError(f"{error} `--max-radius {reach:g}` leaves out all that may not fit.") from None
    if max_radius is None and source is not None and box == lk.binpick.TOTE:
        pool = [thing for thing in loaded if thing.radius < _TOTE_RADIUS] or loaded
        if len(pool) < len(loaded):
            notice(
                f"Drawing from the {len(pool)} of {len(loaded)} objects whose radius is under {_TOTE_RADIUS} m. "
                "`--max-radius` changes that."
            )
    return pool
