"""`labkit bin train`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

import labkit as lk
from labkit.cli._options import Jobs, Scheduler, Seed, Units, command_line, make_folder
from labkit.errors import InputError


def train(
    context: typer.Context,
    out: Annotated[Path, typer.Option(metavar="FILE", help="The JSON file to write.")],
    heaps: Annotated[
        int, typer.Option(metavar="N", help="To train on. Each takes about 4 s on one core.")
    ] = 320,
    seed: Seed = 0,
    objects: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="To test on, and never to train on. Default: random shapes."),
    ] = None,
    units: Units = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Train the wrist policy's grasp scorer again, on simulated attempts at random shapes.

    It is then tested on new heaps. Use it with `labkit bin pick --policy wrist --scorer FILE`.

    Example: labkit bin train --out scorer.json
    """
    from labkit.policies import train_scorer

    if out.is_dir():
        raise InputError(f"--out names a file, such as scorer.json, and {out} is a folder.")
    make_folder(out.parent)
    measure: Any = units
    things = None if objects is None else list(lk.binpick.load_objects(objects, units=measure).values())
    command = command_line(context)
    notes = train_scorer(
        out, heaps=heaps, seed=seed, test_objects=things, command=command, jobs=jobs, scheduler=scheduler
    )
    typer.echo("\n".join([*notes[1:], f"Wrote {out}."]))
