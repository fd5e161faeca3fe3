"""Trying a policy on many bins."""

from __future__ import annotations

import copy
import dataclasses
import functools
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

import mujoco
import numpy as np

from labkit._arguments import as_choice, as_count
from labkit._parallel import Scheduler, run_each
from labkit._resume import resuming
from labkit.errors import InputError
from labkit.heaps import DEEP_BIN, MAX_OBJECTS, SHALLOW_BIN, TOTE, Bin, Physics, pour
from labkit.objects import Object, Objects, as_objects, prepare, summary, varied
from labkit.picking import (
    RESULTS_FILE,
    TIMESTEP,
    TRIES,
    Cell,
    ConnectedPolicy,
    Episode,
    GraspFunction,
    Gripper,
    Picks,
    Policy,
    bin_entry,
    check_room,
    refuse_a_policy_class,
    run_episode,
    save_picks,
)
from labkit.policies._expert import Expert

AnyPolicy = Policy | Callable[[Cell], GraspFunction]

#: Metres. Longer objects stay out of the arm's bin, which is 140 mm wide.
LONGEST = 0.12
#: The bins that have names. Each has its objects' greatest length in metres, and their number.
_NAMED_BINS = {"deep": (DEEP_BIN, LONGEST, 10), "tote": (TOTE, 0.18, 15)}
#: A bin that is filled to the brim gets attempts for this many objects.
_BRIMFUL = 40
#: The log of a run must stay within the 5 MB that labkit reads back.
_MOST_ATTEMPTS = 10_000


def pick_bins(
    objects: Objects | None = None,
    gripper: Gripper = "ur5",
    *,
    bins: int = 20,
    seed: int = 0,
    count: int | Literal["full"] | None = None,
    attempts: int | None = None,
    bin: Bin | Literal["deep", "tote"] | None = None,
    realistic: bool | None = None,
    policy: AnyPolicy = Expert,
    out: str | os.PathLike[str] | None = None,
    jobs: int | None = None,
    scheduler: Scheduler = None,
    note: str | None = None,
) -> Picks:
    """Pour a heap for each of the seeds `seed`, `seed` + 1..., and run an episode on it.

    Args:
        objects: what to draw from, as `load_objects` returns it or as a list. By default the built-in objects.
            The shallow bin takes only those up to 12 cm long.
        gripper: "ur5" or "floating".
        bins: how many heaps.
        seed: the first heap's.
        count: objects in each bin, or "full" to fill it to the brim. By default 4 for "ur5", and 21 for "floating".
        attempts: the most for each bin. By default three an object for "ur5", and 6 in all for "floating".
        bin: by default `SHALLOW_BIN` for "ur5", and `TOTE` for "floating". The name "deep" means `DEEP_BIN` with 10
            objects up to 12 cm long, and "tote" means `TOTE` with 15 up to 18 cm.
        realistic: whether each bin's objects get a random mass, friction and squeeze limit, and cameras see their
            own surfaces in place of their collision parts. By default, only in a bin that is given by name.
        policy: a `Policy`, of which each bin gets a deep copy. Or something to call with each bin's `Cell`, which
            returns a function for `run_episode`, as `Expert` and a `Pipeline` do.
        out: a folder for results.json and each bin's episode. Bins that it holds already are not run again,
            provided that the settings, the objects and the policy's code and data are the same.
        jobs: processes. By default every core, or one on a JupyterHub.
        scheduler: the address of a Dask scheduler, to run there instead.
        note: a line to keep with the results, such as the command that made them.
    """
    floating = gripper == "floating"
    if bin is None:
        bin = TOTE if floating else SHALLOW_BIN
    if realistic is None:
        realistic = isinstance(bin, str)
    if isinstance(bin, str):
        bin, longest, usual_count = _NAMED_BINS[as_choice(bin, "bin", _NAMED_BINS)]
    else:
        longest = LONGEST if bin == SHALLOW_BIN else np.inf
        usual_count = 21 if floating else 4
    check_room(bin, gripper)
    if count != "full":
        count = as_count(usual_count if count is None else count, "count", most=MAX_OBJECTS)
    if attempts is None:
        attempts = 6 if floating else TRIES * (_BRIMFUL if count == "full" else count)
    attempts = as_count(attempts, "attempts")
    first_seed = as_count(seed, "seed", least=0)
    seeds = range(first_seed, first_seed + as_count(bins, "bins", most=2000))
    if len(seeds) * attempts > _MOST_ATTEMPTS:
        raise InputError(
            f"A run may have {_MOST_ATTEMPTS:,} attempts at most. Split it over several folders."
        )
    policy_name = _name_of(policy)
    things = _prepared(objects, longest)
    setup = {
        "gripper": gripper,
        "policy": policy_name,
        "count": count,
        "attempts": attempts,
        "bin": dataclasses.asdict(bin),
        "mujoco": mujoco.__version__,
        "objects": [summary(thing) for thing in things],
    }
    if realistic:
        setup["realistic"] = True

    folder = None if out is None else Path(out).absolute()
    with resuming(
        folder,
        files=[RESULTS_FILE, "bin-[0-9]*"],
        settings=setup,
        read_settings=lambda path: Picks.load(path).setup,
        code={"policy": policy, "objects": things},
    ):
        has_results = folder is not None and (folder / RESULTS_FILE).exists()
        picks = Picks.load(folder) if folder and has_results else Picks(setup, [])
        if note and note not in picks.notes:
            picks = dataclasses.replace(picks, notes=(*picks.notes, str(note)))
        left = sorted(set(seeds) - {entry["seed"] for entry in picks.bins})
        one_bin = functools.partial(_one_bin, things, bin, policy, setup)
        for own_seed, (episode, entry) in run_each(
            one_bin, left, jobs=jobs, scheduler=scheduler, label="Bins"
        ):
            picks.bins.append(entry)
            picks.bins.sort(key=lambda each: each["seed"])
            if folder is not None:
                episode.save(folder / f"bin-{own_seed}")
                save_picks(picks, folder / RESULTS_FILE)
    return picks


def _name_of(policy: AnyPolicy) -> str:
    refuse_a_policy_class(policy)
    if isinstance(policy, Policy):
        return policy.describe()
    if not callable(policy):
        raise InputError(f"policy must be a Policy, or a function of a Cell; not {type(policy).__name__}.")
    return getattr(policy, "__name__", type(policy).__name__)


def _prepared(objects: Objects | None, longest: float) -> list[Object]:
    things = [thing for thing in as_objects(objects) if thing.length <= longest]
    if not things:
        raise InputError(f"This bin takes objects up to {100 * longest:g} cm long, and all these are longer.")
    return [thing if thing.preparation else prepare(thing) for thing in things]


def _one_bin(
    things: list[Object], bin: Bin, policy: AnyPolicy, setup: dict[str, Any], seed: int
) -> tuple[Episode, dict[str, Any]]:
    start = time.process_time()
    realistic = setup.get("realistic", False)
    if realistic:
        rng = np.random.default_rng([seed, 1])  # a stream apart from the pour's
        things = [varied(thing, rng) for thing in things]
    count = None if setup["count"] == "full" else setup["count"]
    fill = pour(things, count, seed=seed, bin=bin, physics=Physics(timestep=TIMESTEP))
    pads = isinstance(policy, Policy) and policy._needs_pads
    cell = Cell(fill.heap, setup["gripper"], looks=realistic and policy is not Expert, pads=pads)
    # With a copy, nothing that a policy remembers of one bin reaches the next, however the bins are shared out.
    for_this_bin = policy(cell) if callable(policy) else ConnectedPolicy(cell, _copy_of(policy))
    episode = run_episode(cell, for_this_bin, setup["attempts"])
    seconds = time.process_time() - start
    return episode, bin_entry(
        seed, fill.audit, episode, seconds=seconds, timed=for_this_bin if realistic else None
    )


def _copy_of(policy: Policy) -> Policy:
    try:
        return copy.deepcopy(policy)
    except TypeError as error:
        raise InputError(
            f"Each bin needs a copy of the policy, and {policy.describe()} cannot be copied: {error}. "
            "Make that thing when `choose` is first called, and not in `__init__`."
        ) from None
