"""Training the grasp scorer on simulated attempts at built-in objects and random shapes, and testing it on others."""

from __future__ import annotations

import dataclasses
import functools
import itertools
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from labkit._arguments import Array, as_count
from labkit._parallel import Scheduler, run_each
from labkit.errors import InputError
from labkit.heaps import DEEP_BIN, TOTE, Bin, Heap, Physics, pour
from labkit.objects import Object, Preparation, load_objects, prepare, random_shape, varied
from labkit.picking import TIMESTEP, Cell, ConnectedPolicy, lifts
from labkit.policies._reach import alike
from labkit.policies._wrist._grip import FIRST_SQUEEZE, Grip
from labkit.policies._wrist._policy import WristPolicy
from labkit.policies._wrist._scorer import Scorer
from labkit.policies._wrist._search import Candidates

#: The bins that are used in turn, each with its objects' greatest length in metres and their greatest number.
#: In the two small ones a few objects make a dense heap, which is quick to simulate.
_BINS = (
    (DEEP_BIN, 0.12, 7),
    (Bin(0.25, 0.128, 0.15), 0.12, 7),
    (Bin(0.28, 0.22, 0.2), 0.18, 8),
    (TOTE, 0.18, 5),
)
_TRIES_PER_HEAP = 18
#: The share of the heaps that each round has. Each round tries what the scorer of the one before likes.
_ROUNDS = (0.1, 0.2, 0.3, 0.4)
#: The test counts its attempts between these chances.
_BANDS = (0, 0.5, 0.7, 0.85, 1)


class Trials(NamedTuple):
    """N grasps that were tried: each feature (N,), and whether each `lifted` (N,) its object."""

    features: dict[str, Array]
    lifted: Array


def train_scorer(
    out: Path,
    *,
    heaps: int,
    seed: int,
    test_objects: Sequence[Object] | None,
    command: str,
    jobs: int | None = None,
    scheduler: Scheduler = None,
) -> list[str]:
    """Train a scorer, test it on a tenth as many new heaps, and save it. Returns the notes that are saved with it.

    Args:
        out: the JSON file to write.
        heaps: how many to train on. Each gives up to 18 attempts.
        seed: the first heap's.
        test_objects: what the test's heaps are made of. None takes new random shapes.
        command: the first of the notes.
        jobs: processes.
        scheduler: the address of a Dask scheduler, to run there instead.
    """
    heaps = as_count(heaps, "heaps", least=10, most=10_000)
    seed = as_count(seed, "seed", least=0)
    if test_objects is not None:
        test_objects = [prepare(thing) for thing in test_objects if thing.length <= 0.18]
        if not any(thing.length <= 0.12 for thing in test_objects):
            raise InputError("The test needs at least one object of up to 12 cm, for the deep bin.")

    def gathered(scorer: Scorer, things: Sequence[Object] | None, seeds: range, label: str) -> list[Trials]:
        on_one_heap = functools.partial(_trials_on_heap, scorer, things)
        done = dict(run_each(on_one_heap, seeds, jobs=jobs, scheduler=scheduler, label=label))
        return [done[each] for each in seeds]

    scorer = _untrained()
    batches: list[Trials] = []
    ends = seed + np.round(heaps * np.cumsum([0, *_ROUNDS])).astype(int)
    for number, (first, end) in enumerate(itertools.pairwise(ends.tolist()), start=1):
        batches += gathered(scorer, None, range(first, end), f"Round {number} of {len(_ROUNDS)}")
        training = _joined(batches)
        if 0 < training.lifted.sum() < len(training.lifted):
            scorer = Scorer.fitted(*training)
    notes = [
        command,
        f"Trained on {len(training.lifted)} attempts, of which {training.lifted.sum():.0f} lifted.",
    ]
    scorer.save(out, notes)  # so that the work is not lost if the test is stopped

    test = _joined(gathered(scorer, test_objects, range(ends[-1], ends[-1] + heaps // 10), "Test"))
    notes += _verdict(scorer.chance, test)
    scorer.save(out, notes)
    return notes


def _trials_on_heap(scorer: Scorer, things: Sequence[Object] | None, seed: int) -> Trials:
    """Look at a heap as the policy does, and try some of the grasps that its search finds."""
    rng = np.random.default_rng([seed, 2])
    cell = Cell(_heap(things, seed, rng), pads=True)
    policy = WristPolicy(views=(2, 2))
    policy._scorer = scorer
    connected = ConnectedPolicy(cell, policy)
    connected()
    work = policy._work
    if work is None or work.search is None or work.search.found is None:
        return Trials({}, np.empty(0))

    tried, lifted = [], []
    for index in itertools.islice(_worth_trying(work.search.found, rng), 2 * _TRIES_PER_HEAP):
        grasp = work.chooser.reach.first_allowed(work.search.grasps(index))
        if grasp is None:
            continue
        work.grip = Grip(policy.grip_force)
        tried.append(index)
        lifted.append(lifts(cell, connected, dataclasses.replace(grasp, squeeze=FIRST_SQUEEZE)))
        if len(tried) == _TRIES_PER_HEAP:
            break
    features = {name: values[tried] for name, values in work.search.found.features.items()}
    return Trials(features, np.array(lifted))


def _heap(things: Sequence[Object] | None, seed: int, rng: np.random.Generator) -> Heap:
    bin, longest, most = _BINS[seed % len(_BINS)]
    count = int(rng.integers(2, most + 1))
    if things is None:
        things = [_training_object(longest, rng) for _ in range(count)]
    fitting = [varied(thing, rng) for thing in things if thing.length <= longest]
    return pour(fitting, count, seed=seed, bin=bin, physics=Physics(timestep=TIMESTEP), rest=1).heap


def _training_object(longest: float, rng: np.random.Generator) -> Object:
    built_in = [thing for thing in load_objects().values() if thing.length <= longest]
    thing = random_shape(longest, rng) if rng.random() < 0.85 else built_in[rng.integers(len(built_in))]
    # With few parts, an object is fatter to the touch than to the eye, as a prepared scan is.
    return prepare(thing, Preparation(max_parts=int(rng.integers(3, 9))))


def _worth_trying(found: Candidates, rng: np.random.Generator) -> Iterator[int]:
    """Grasps that differ. Most are ones that the scorer likes, since those are what it must tell apart."""
    chance = found.chance.clip(1e-4, 1 - 1e-4)
    liking = np.log(chance / (1 - chance)) + 0.5 * rng.gumbel(size=len(chance))
    while np.isfinite(liking).any():
        index = int(liking.argmax())
        yield index
        liking[alike(found.X_WG, found.X_WG[index], scale=0.7)] = -np.inf
        liking[found.segment == found.segment[index]] -= 0.6


def _joined(batches: Sequence[Trials]) -> Trials:
    batches = [each for each in batches if len(each.lifted)]
    if not batches:
        return Trials({}, np.empty(0))
    features = {
        name: np.concatenate([each.features[name] for each in batches]) for name in batches[0].features
    }
    return Trials(features, np.concatenate([each.lifted for each in batches]))


def _verdict(chance_of: Callable[[dict[str, Array]], Array], test: Trials) -> list[str]:
    """For each band of the scorer's chances, how many of the test's attempts lifted their object."""
    if not len(test.lifted):
        return ["The test found no grasp to try."]
    band_of = np.digitize(chance_of(test.features), _BANDS[1:-1])
    lines = []
    for band, (low, high) in enumerate(itertools.pairwise(_BANDS)):
        lifted = test.lifted[band_of == band]
        lines.append(
            f"Test, with a chance from {low:.0%} to {high:.0%}: {lifted.sum()} of {len(lifted)} lifted."
        )
    return lines


def _untrained() -> Scorer:
    """What the first round goes by: steep faces, met squarely, near the object's middle."""
    names = ("most_slope_low", "most_by_the_edge", "segment_lever_across")
    return Scorer(names, np.diag([0.6, 0.5, 40]), np.zeros(3), -np.ones(3), 2.0)
