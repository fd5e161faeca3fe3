"""A filter with what it needs in practice: late measurements, a gate, and a way to find the object again."""

from __future__ import annotations

import bisect
from collections import deque
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

from labkit._arguments import as_array, as_count, as_instance, as_number
from labkit._notices import notice
from labkit.errors import InputError
from labkit.tracking._association import Filter, Knowledge, Rules
from labkit.tracking._measurement import Measurement
from labkit.tracking._motion import Motion, as_motion
from labkit.tracking._particles import MOST_PARTICLES
from labkit.tracking._track import Track


class Tracker:
    """Follows one object. Give it measurements in any order, and ask where the object is at any recent time.

    Args:
        motion: how the object moves.
        particles: how many particles a particle filter has, from 10 to a million. None gives a Kalman filter.
        gate: the share of true readings that the gate lets through, if the model is right. 1 turns it off.
        confirm: how many looks in a row must agree before a track starts, or starts again.
        speed: m/s: the standard deviation of each velocity, and of any other part of the state after the
            position, for an object that has been seen only once.
        memory: seconds: how much older than the newest a measurement may be, and still be used.
        seed: decides a particle filter's noise.
    """

    def __init__(
        self,
        motion: Motion,
        *,
        particles: int | None = None,
        gate: float = 0.999,
        confirm: int = 3,
        speed: float = 1.0,
        memory: float = 1.0,
        seed: int = 0,
    ) -> None:
        if particles is not None:
            particles = as_count(particles, "particles", least=10, most=MOST_PARTICLES)
        if not 0 < as_number(gate, "gate") <= 1:
            raise InputError(
                f"gate is a probability, such as 0.999, and not a distance. It cannot be {gate}."
            )
        self._rules = Rules(
            motion=as_motion(motion),
            particles=particles,
            gate=float(gate),
            confirm=as_count(confirm, "confirm"),
            speed=as_number(speed, "speed", above=0, below=1e9),
            seed=as_count(seed, "seed", least=0),
        )
        self._memory = as_number(memory, "memory", above=0)
        # The recent measurements in order of time, and what was known after each.
        self._measurements: list[Measurement] = []
        self._known: list[Knowledge] = []

    def add(self, measurement: Measurement) -> None:
        """Use a measurement. If it is late, go back to its time, and then apply the newer ones again.

        Args:
            measurement: what a sensor found. Give the looks that found nothing too: they show that a track is lost.
        """
        self._add(measurement)

    def at(self, time: float) -> Filter | None:
        """The belief at a time, from the measurements up to that time. Asking changes nothing.

        Args:
            time: seconds. It may be in the future, or up to `memory` before the newest measurement.

        Returns:
            A filter, with its `mean` and `covariance`; or None if no track had started by then.
        """
        time = as_number(time, "time")
        if self._is_forgotten(time):
            raise InputError(f"{time:g} s is further back than the tracker's memory of {self._memory:g} s.")
        known = self._known_before(self._place_of(time), time)
        return known.track.belief.predicted(self._rules.motion, time - known.time) if known.track else None

    def follow(self, measurements: Iterable[Measurement], times: ArrayLike) -> Track:
        """Play a recording as it would have gone live, with a new tracker that has this one's settings.

        Args:
            measurements: from any number of sensors, in any order. Each is used from its `arrival` on.
            times: (T,) seconds, in rising order: when the robot asks where the object is.
        """
        times = as_array(times, "times", (None,))
        if (np.diff(times) < 0).any():
            raise InputError("times must be in rising order.")
        if not isinstance(measurements, Iterable):
            raise InputError(f"measurements must be a list of them, not a {type(measurements).__name__}.")
        given = [as_instance(each, Measurement) for each in measurements]
        waiting = deque(sorted(range(len(given)), key=lambda index: given[index].arrival))

        tracker = Tracker(**vars(self._rules), memory=self._memory)
        size = self._rules.motion.state_size
        mean = np.full((len(times), size), np.nan)
        covariance = np.full((len(times), size, size), np.nan)
        nis = np.full(len(given), np.nan)
        accepted = np.zeros(len(given), bool)
        for row, time in enumerate(times):
            while waiting and given[waiting[0]].arrival <= time:
                index = waiting.popleft()
                known = tracker._add(given[index])
                nis[index], accepted[index] = known.nis, known.accepted
            belief = tracker.at(time)
            if belief:
                mean[row], covariance[row] = belief.mean, belief.covariance
        position = mean[:, : self._rules.motion.dimensions]
        return Track(
            times=times.copy(),
            position=position,
            mean=mean,
            covariance=covariance,
            nis=nis,
            accepted=accepted,
        )

    def _add(self, measurement: Measurement) -> Knowledge:
        """As `add`, and gives what was known just after this measurement."""
        self._check_sizes(as_instance(measurement, Measurement))
        if self._is_forgotten(measurement.time):
            notice(
                f"A measurement was left out, as it is older than the tracker's memory of {self._memory:g} s. "
                "Check that all times are seconds by one clock, or raise `memory`."
            )
            return Knowledge(measurement.time)

        place = self._place_of(measurement.time)
        known = self._known_before(place, measurement.time)
        redone = []
        for each in [measurement, *self._measurements[place:]]:
            known = self._rules.after(known, each)
            redone.append(known)
        self._measurements.insert(place, measurement)
        self._known[place:] = redone

        # One step from before the memory's start is kept, as the place to go back to.
        forgotten = max(0, self._place_of(known.time - self._memory) - 1)
        del self._measurements[:forgotten], self._known[:forgotten]
        return redone[0]

    def _is_forgotten(self, time: float) -> bool:
        return bool(self._known) and time < self._known[-1].time - self._memory

    def _place_of(self, time: float) -> int:
        """How many of the kept measurements are no newer than `time`."""
        return bisect.bisect_right(self._known, time, key=lambda known: known.time)

    def _known_before(self, place: int, time: float) -> Knowledge:
        return self._known[place - 1] if place else Knowledge(time)

    def _check_sizes(self, measurement: Measurement) -> None:
        dimensions, H = self._rules.motion.dimensions, measurement.H
        size = self._rules.motion.state_size
        if H is not None and H.shape[1] != size:
            raise InputError(
                f"H must have {size} columns, one for each number of the state, not {H.shape[1]}."
            )
        if H is None and len(measurement.z) and measurement.z.shape[1] != dimensions:
            raise InputError(
                f"The motion model has {dimensions} dimensions, but this reading has {measurement.z.shape[1]} "
                "numbers. Set the model's `dimensions`, or give the measurement an H."
            )

    def __repr__(self) -> str:
        particles = self._rules.particles
        kind = f"{particles} particles" if particles else "Kalman filter"
        return f"Tracker({self._rules.motion!r}, {kind})"
