"""Running a study's file."""

from __future__ import annotations

import dataclasses
import io
import os
from dataclasses import dataclass
from pathlib import Path

from numpy.typing import ArrayLike
from PIL import Image

from labkit import devices
from labkit._files import user_path, write_whole
from labkit._notices import notice
from labkit._overlays import overlays
from labkit._yaml import read_yaml
from labkit.coverage._measuring.estimate import estimate
from labkit.coverage._measuring.result import Coverage
from labkit.coverage._measuring.show import overview, show_fov
from labkit.coverage._question.regions import load_regions
from labkit.coverage._question.samples import sample
from labkit.coverage._reading.messages import at
from labkit.coverage._sensors.catalog import registered
from labkit.coverage._studies import roqsim
from labkit.coverage._studies.sections import EXAMPLE, PROBE, Probe, Sampling, Spawn, StudyFile
from labkit.errors import InputError, UnknownNameError
from labkit.scene import Scene


@dataclass(frozen=True, eq=False, kw_only=True)
class Study:
    """A study that has been run, with what its file says about the output.

    Attributes:
        coverage: the answer to its question.
        scene: the world with the spawned sensors in it, and their fields of view where `show_fov` asks.
        world: the world's path or name.
        out: the folder for its results.
        render: which pictures it asks for: "2d", "3d", "both" or "none".
        palette: their colours: "coverage" or "density".
    """

    coverage: Coverage
    scene: Scene
    world: str
    out: Path
    render: str
    palette: str

    def save_fov(self, folder: str | os.PathLike[str]) -> Path | None:
        """Write fov.png, a picture from above with the roof off, and return its path; None if no view is shown.

        Args:
            folder: where to write it.
        """
        if not overlays(self.scene.model):
            return None
        picture = io.BytesIO()
        Image.fromarray(overview(self.scene, self.coverage)).save(picture, "PNG")
        path = Path(folder) / "fov.png"
        write_whole(path, picture.getvalue())
        return path


def run_study(path: str | os.PathLike[str], world: str | os.PathLike[str] | None = None) -> Study:
    """Run a study, writing nothing.

    Args:
        path: its YAML file. The files that it names are looked for beside it.
        world: an MJCF file, or a model of the course, to use in place of the study's own.
    """
    file = Path(path)
    content = read_yaml(file, EXAMPLE)
    with at(file):
        study = StudyFile.read(content)
        world = _beside(file, study.stated_world()) if world is None else os.fspath(world)
        spawns, probe = study.spawns_and_probe()
        with registered(study.catalog, file.parent):
            scene = Scene.load(world)
            names = {}
            for number, spawn in spawns.items():
                with at(f"component {number}"):
                    scene, names[number] = _spawned(scene, spawn, number, file, study.convention)
            with at(PROBE):
                coverage = _probed(scene, probe, file)
            for number, spawn in spawns.items():  # last, so that each view is clipped by all of the sensors
                if spawn.show_fov:
                    with at(f"component {number}"):
                        near, far = spawn.fov_near, spawn.fov_range
                        scene = show_fov(scene, names[number], near=near, far=far, rays=spawn.fov_rays)

    doubt = "" if study.convention else roqsim.doubt_about([spawn.model.lower() for spawn in spawns.values()])
    if doubt:
        notice(
            f"{file.name} names no `convention`, and roqsim would aim its cameras differently: see its notes."
        )
        coverage = dataclasses.replace(coverage, notes=(*coverage.notes, doubt))
    out = Path(probe.out)
    return Study(
        coverage=coverage, scene=scene, world=world, out=out, render=probe.render, palette=probe.palette
    )


def _spawned(
    scene: Scene, spawn: Spawn, number: int, file: Path, convention: str | None
) -> tuple[Scene, str]:
    """The scene with one more device in it, and that device's name."""
    device = devices.load(_beside(file, spawn.model))
    name = f"{device.name}_{number}" if spawn.name is None else spawn.name
    pos: ArrayLike = spawn.pos
    rpy: ArrayLike = spawn.rpy
    if convention == "roqsim" and not spawn.model.lower().endswith(".xml"):
        if spawn.model.lower() not in roqsim.MODELS:
            raise UnknownNameError.among("roqsim model", spawn.model, roqsim.MODELS)
        pos, rpy = roqsim.lens_pose(spawn.model.lower(), spawn.pos, spawn.rpy)
    return device.attach(scene, name, pos=pos, rpy=rpy, body=spawn.body), name


def _probed(scene: Scene, probe: Probe, file: Path) -> Coverage:
    sensors = probe.sensors
    if isinstance(sensors, str) and sensors.strip().lower() != "auto":
        sensors = file.parent / sensors.replace("\\", "/")
        if not os.path.isfile(sensors):  # noqa: PTH113 (Path.is_file raises on an over-long name)
            raise InputError(f"sensors is `auto`, a list or a file, and there is no file at {sensors}.")
    listed = _beside(file, probe.regions.strip()) if isinstance(probe.regions, str) else probe.regions
    regions = load_regions(listed, probe.region_names)
    with at("sample"):
        sampling = Sampling.read({} if probe.sample is None else probe.sample)
        samples = sample(scene, **sampling.as_arguments())
    return estimate(
        scene,
        sensors,
        samples.within(regions) if probe.restrict else samples,
        target=probe.target,
        regions=regions,
        max_incidence_deg=probe.max_incidence_deg,
        min_pixels_per_metre=probe.min_pixels_per_metre,
        camera_far=probe.camera_far,
    )


def _beside(file: Path, typed: str) -> str:
    """A path from the study's own folder; or, where there is no such file, a name for labkit to look up."""
    typed = typed.replace("\\", "/")
    path = file.parent / user_path(typed)
    return str(path) if "/" in typed or os.path.isfile(path) else typed  # noqa: PTH113
