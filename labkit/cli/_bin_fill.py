"""`labkit bin fill` and `labkit bin study`"""

from __future__ import annotations

import dataclasses
import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import mujoco
import typer

import labkit as lk
from labkit._files import write_whole
from labkit.cli._options import (
    Jobs,
    Objects,
    Out,
    Scheduler,
    Seed,
    Units,
    bin_of,
    command_line,
    count_of,
    make_folder,
    pool_of,
)
from labkit.errors import UnknownNameError

if TYPE_CHECKING:
    from labkit.binpick import Physics

_Count = Annotated[str, typer.Option(metavar="N|full", help="How many objects to pour.")]
_Bin = Annotated[
    str, typer.Option("--bin", metavar="SIZE", help="tote, shallow, deep, or mm such as 300x200x120.")
]
_MaxRadius = Annotated[
    float | None,
    typer.Option(metavar="METRES", help="Leave out larger objects. Default: 0.11 for a folder in the tote."),
]


def fill(
    out: Out,
    objects: Objects = None,
    count: _Count = "full",
    seed: Seed = 0,
    size: _Bin = "tote",
    physics: Annotated[str, typer.Option(metavar="ROW", help="A row of `labkit bin study`.")] = "default",
    max_radius: _MaxRadius = None,
    units: Units = None,
) -> None:
    """Pour objects into a bin, let them settle, and audit the heap.

    Writes audit.json, and heap.json to start picks from. A heap that has not settled is a result, not an error.

    Example: labkit bin fill --count 21 --seed 3 --out heap
    """
    from labkit._parallel import progress_bar

    box, number, settings = bin_of(size), count_of(count), _physics(physics)
    make_folder(out)
    pool = pool_of(objects, units, box, max_radius)
    with progress_bar(100, "Pouring") as bar:
        result = lk.binpick.pour(
            pool,
            number,
            seed=seed,
            bin=box,
            physics=settings,
            progress=lambda share: bar.update(int(100 * share) - bar.n),
        )
    setup = {
        "seed": seed,
        "objects": result.recording.names,
        "bin": dataclasses.asdict(box),
        "physics": dataclasses.asdict(settings),
        "mujoco": mujoco.__version__,
    }
    result.heap.save(out / "heap.json")
    write_whole(
        out / "audit.json", json.dumps({"format": 1} | result.audit.to_dict() | setup, indent=1) + "\n"
    )
    typer.echo(f"{result.audit!r}\nWrote audit.json and heap.json in {out}.")


def study(
    context: typer.Context,
    out: Out = Path("study"),
    objects: Objects = None,
    count: _Count = "21",
    fills: Annotated[int, typer.Option(metavar="N", help="For each row, with seeds S, S + 1...")] = 24,
    seed: Seed = 0,
    size: _Bin = "tote",
    row: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Run only this row. May be repeated.")
    ] = None,
    max_radius: _MaxRadius = None,
    units: Units = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Fill the bin many times under each of seven settings, and tabulate how often it settles.

    The rows are baseline, solref-5ms, step-2ms, solref-20ms, noslip, euler and default. Each fill is saved in
    study.json as it ends: after an interruption, run the same command again.

    Example: labkit bin study --fills 4 --out study
    """
    box, number = bin_of(size), count_of(count)
    rows = {name: _physics(name) for name in row or lk.binpick.STUDY_ROWS}
    make_folder(out)
    pool = pool_of(objects, units, box, max_radius)
    try:
        result = lk.binpick.study(
            pool,
            number,
            rows=rows,
            fills=fills,
            seed=seed,
            bin=box,
            out=out,
            jobs=jobs,
            scheduler=scheduler,
            note=command_line(context),
        )
    except KeyboardInterrupt:
        typer.echo(f"Stopped. The finished fills are in {out}; run the same command to go on.", err=True)
        raise typer.Exit(130) from None
    typer.echo(f"{result!r}\nEvery fill is in {out / 'study.json'}.")


def _physics(name: str) -> Physics:
    if name not in lk.binpick.STUDY_ROWS:
        raise UnknownNameError.among("row of physics settings", name, lk.binpick.STUDY_ROWS)
    return lk.binpick.STUDY_ROWS[name]
