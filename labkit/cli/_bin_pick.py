"""`labkit bin pick` and `labkit bin video`"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated, Any

import typer

import labkit as lk
from labkit._arguments import as_choice, as_count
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
from labkit.errors import InputError


def pick(
    context: typer.Context,
    out: Out,
    gripper: Annotated[str, typer.Option(metavar="floating|ur5", help="What picks.")] = "ur5",
    objects: Objects = None,
    size: Annotated[
        str | None,
        typer.Option("--bin", metavar="SIZE", help="deep, tote, shallow, or mm such as 300x200x120."),
    ] = None,
    realistic: Annotated[
        bool | None,
        typer.Option(
            help="Random masses, frictions and squeeze limits. Default: with any --bin but shallow."
        ),
    ] = None,
    bins: Annotated[int, typer.Option(metavar="N", help="How many bins, with seeds S, S + 1...")] = 4,
    seed: Seed = 0,
    count: Annotated[
        str | None,
        typer.Option(
            metavar="N|full", help="Objects a bin. Default: 10 deep, 15 tote; else 21 floating, 4 ur5."
        ),
    ] = None,
    attempts: Annotated[
        int | None, typer.Option(metavar="N", help="For each bin. Default: 6 floating, three an object ur5.")
    ] = None,
    only: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Draw only this object. May be repeated.")
    ] = None,
    policy: Annotated[
        str,
        typer.Option(
            metavar="expert|sensors|wrist", help="It knows the truth, or has a fixed or a wrist camera."
        ),
    ] = "expert",
    noise: Annotated[bool, typer.Option(help="With a camera: the D415's faults, or perfect depth.")] = True,
    touch: Annotated[bool, typer.Option(help="With a camera: whether the pads are heeded.")] = True,
    camera: Annotated[
        str | None,
        typer.Option(metavar="X,Y,Z", help="For sensors: metres from the bin. Default: by coverage."),
    ] = None,
    views: Annotated[
        int | None, typer.Option(metavar="N", help="For wrist: pictures for each attempt. Default: 2 or 3.")
    ] = None,
    mount: Annotated[
        str | None,
        typer.Option(
            metavar="corrected|exact|off", help="For wrist: its camera's. Default: off, and corrected."
        ),
    ] = None,
    scorer: Annotated[
        Path | None, typer.Option(metavar="FILE", help="For wrist: from `labkit bin train`.")
    ] = None,
    units: Units = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
) -> None:
    """Fill bins, pick from each, and count the deposits that can be verified.

    With no --bin, the floating gripper picks from the tote, and the UR5 from the shallow bin. The shallow and the deep
    bin take objects up to 12 cm long, and --bin tote those up to 18 cm. Writes results.json, and each bin's episode in
    bin-SEED. After an interruption, run it again.

    Example: labkit bin pick --gripper ur5 --policy wrist --bin deep --bins 2 --out picks
    """
    from labkit.picking import check_room

    kind: Any = gripper.strip().lower()
    check_room(lk.binpick.TOTE, kind)
    for_the_wrist = {"views": views, "mount": mount, "scorer": scorer}
    chooser = _policy(policy, kind, noise=noise, touch=touch, camera=camera, for_the_wrist=for_the_wrist)
    box: Any = None
    if size is not None:
        box = size.strip().lower() if size.strip().lower() in ("deep", "tote") else bin_of(size)
    if realistic is None:
        realistic = box not in (None, lk.binpick.SHALLOW_BIN)
    number: Any = None if count is None else count_of(count) or "full"
    make_folder(out)
    if kind == "floating" and not only and box is None:
        pool = pool_of(objects, units, lk.binpick.TOTE, None)
    else:
        measure: Any = units
        pool = list(lk.binpick.load_objects(objects, names=only or None, units=measure).values())
    try:
        result = lk.binpick.pick_bins(
            pool,
            kind,
            bins=bins,
            seed=seed,
            count=number,
            attempts=attempts,
            bin=box,
            realistic=realistic,
            policy=chooser,
            out=out,
            jobs=jobs,
            scheduler=scheduler,
            note=command_line(context),
        )
    except KeyboardInterrupt:
        typer.echo(f"Stopped. The finished bins are in {out}; run the same command to go on.", err=True)
        raise typer.Exit(130) from None
    typer.echo(f"{result!r}\nEvery attempt is in {out / 'results.json'}.")


def video(
    episode: Annotated[
        Path, typer.Argument(metavar="EPISODE", help="A bin-SEED folder from `labkit bin pick`.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="A .webp or .gif file.")],
    fps: Annotated[float, typer.Option(metavar="N", help="Frames a second.")] = 4,
    width: Annotated[int, typer.Option(metavar="PIXELS")] = 640,
    objects: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Where the objects are, if they moved.")
    ] = None,
) -> None:
    """Draw a saved episode again, from outside and from the wrist, without simulating it.

    Example: labkit bin video picks/bin-0 --out pick.webp
    """
    from labkit._pictures import video_suffix

    video_suffix(out)
    replay = lk.binpick.Replay(lk.binpick.Episode.load(episode, objects=objects))
    film = lk.plots.Video(replay.frames(fps=fps, width=width), fps)
    film.save(out)
    typer.echo(f"Wrote {len(film)} frames to {out}.")


def _policy(
    name: str, gripper: str, *, noise: bool, touch: bool, camera: str | None, for_the_wrist: dict[str, Any]
) -> Any:
    name = as_choice(name, "policy", ("expert", "sensors", "wrist"))
    for option, value in for_the_wrist.items():
        if value is not None and name != "wrist":
            raise InputError(f"--{option} is for --policy wrist.")
    if name == "expert":
        if camera is not None or not (noise and touch):
            raise InputError("The expert uses no sensors. Add --policy sensors.")
        return lk.binpick.Expert
    if gripper != "ur5":
        raise InputError(f"--policy {name} needs --gripper ur5.")
    senses = {"noise": lk.noise.d415() if noise else None, "touch": touch}
    if name == "sensors":
        return _pipeline(senses, camera)
    if camera is not None:
        raise InputError("--camera places a fixed camera, and --policy wrist has none.")
    return _wrist_policy(senses, **for_the_wrist)


def _pipeline(settings: dict[str, Any], camera: str | None) -> Any:
    if camera is not None:
        try:
            x, y, z = map(float, camera.split(","))
        except ValueError:
            raise InputError(
                f"--camera takes three numbers such as 0,0.6,0.5; not {camera[:40]!r}."
            ) from None
        settings["place"] = x, y, z
    pipeline = lk.binpick.Pipeline(**settings)
    pipeline.eye()  # a bad place is refused before any bin is filled
    return pipeline


def _wrist_policy(settings: dict[str, Any], views: int | None, mount: str | None, scorer: Path | None) -> Any:
    if views is not None:
        settings["views"] = (as_count(views, "--views", most=8),) * 2
    mount = as_choice(mount or "corrected", "mount", ("corrected", "exact", "off"))
    if mount == "exact":
        settings["mount_error"] = 0, 0
    return lk.binpick.WristPolicy(correct_mount=mount == "corrected", scorer=scorer, **settings)
