"""Data association: which reading is the object, and when a track has been lost or found.

The *track* is what is believed of the object. It takes the nearest reading in its gate. Each reading that is left
over starts a *tentative* track, which must find a reading in several looks in a row before it is believed.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import chdtri

from labkit._arguments import Array
from labkit.tracking._gaussian import square_root, squared_distances
from labkit.tracking._kalman import KalmanFilter
from labkit.tracking._measurement import Measurement
from labkit.tracking._motion import Motion
from labkit.tracking._particles import ParticleFilter

Filter = KalmanFilter | ParticleFilter


@dataclass(frozen=True)
class Hypothesis:
    """A track, or a tentative one."""

    belief: Filter
    #: The sensor that saw it last.
    sensor: str
    hits: int = 1
    #: That sensor's looks in a row that had nothing for it.
    misses: int = 0
    #: Its hits while the track was in sight too. One object cannot be in two places.
    beside_track: int = 0


@dataclass(frozen=True)
class Knowledge:
    """All that is known after one measurement."""

    time: float
    track: Hypothesis | None = None
    tentative: tuple[Hypothesis, ...] = ()
    #: That of the measurement's nearest reading to the track, and whether the track took it.
    nis: float = np.nan
    accepted: bool = False


@dataclass(frozen=True)
class Rules:
    """A tracker's settings, which `Tracker` describes, and the step that they define."""

    motion: Motion
    particles: int | None
    gate: float
    confirm: int
    speed: float
    seed: int

    def after(self, known: Knowledge, measurement: Measurement) -> Knowledge:
        """What is known after a measurement that is no older than `known`."""
        seconds = measurement.time - known.time
        track = self._predicted(known.track, seconds) if known.track else None
        tentative = [self._predicted(each, seconds) for each in known.tentative]
        if measurement.H is None:
            return self._after_positions(track, tentative, measurement)

        # Such a reading need not fix a position, so it can neither start a track nor show that one is lost.
        nis, taken = np.nan, None
        if track:
            nis, taken = self._nearest(track, measurement.z, measurement)
        if track and taken is not None:
            track = replace(track, belief=self._updated(track, measurement.z[taken], measurement).belief)
        return Knowledge(measurement.time, track, tuple(tentative), nis, taken is not None)

    def _after_positions(
        self, track: Hypothesis | None, tentative: list[Hypothesis], measurement: Measurement
    ) -> Knowledge:
        # 1. A track that was seen lately chooses first. One that was not has a wide gate, which clutter can enter.
        left = measurement.z  # the readings that no track has taken yet
        nis = np.nan
        accepted = False
        if track:
            nis, taken = self._nearest(track, left, measurement)
            if taken is not None and track.misses < self.confirm:
                track = self._updated(track, left[taken], measurement)
                accepted = True
                left = np.delete(left, taken, axis=0)
            else:
                track = _missed(track, measurement)
        in_sight = track is not None and track.misses == 0

        # 2. The tentative tracks choose next, oldest first. One miss ends them, unless they follow another object.
        survivors = []
        for each in tentative:
            _, taken = self._nearest(each, left, measurement)
            if taken is not None:
                each = self._updated(each, left[taken], measurement)
                survivors.append(replace(each, beside_track=each.beside_track + in_sight))
                left = np.delete(left, taken, axis=0)
            else:
                survivors.append(_missed(each, measurement))
        survivors = [each for each in survivors if self._goes_on(each)]

        # 3. What nobody chose starts a tentative track.
        lost = None if in_sight else track
        survivors += [self._started(z, measurement, lost) for z in left]

        # 4. If the track is out of sight, a tentative one with enough hits takes its place.
        ready = [
            each for each in survivors if each.hits >= self.confirm and not self._is_another_object(each)
        ]
        if ready and not in_sight:
            track = ready[0]
            survivors.remove(track)
        return Knowledge(measurement.time, track, tuple(survivors), nis, accepted)

    def _goes_on(self, tentative: Hypothesis) -> bool:
        most_misses = self.confirm if self._is_another_object(tentative) else 0
        return tentative.misses <= most_misses

    def _is_another_object(self, tentative: Hypothesis) -> bool:
        return tentative.beside_track > self.confirm

    def _nearest(
        self, of: Hypothesis, candidates: Array, measurement: Measurement
    ) -> tuple[float, int | None]:
        """The least NIS among the candidates, and that candidate's row if it is inside the gate."""
        if not len(candidates):
            return np.nan, None
        H = self._H(measurement)
        S = H @ of.belief.covariance @ H.T + measurement.R
        nis = squared_distances(candidates - H @ of.belief.mean, S)
        nearest = int(nis.argmin())
        limit = chdtri(len(H), 1 - self.gate)  # the chi-squared quantile
        return float(nis[nearest]), nearest if nis[nearest] <= limit else None

    def _started(self, z: Array, measurement: Measurement, lost: Hypothesis | None) -> Hypothesis:
        """A tentative track at z. If the lost track could be there, it goes on from that, and so keeps its velocity."""
        if lost and self._nearest(lost, z[None], measurement)[1] is not None:
            return Hypothesis(self._updated(lost, z, measurement).belief, measurement.sensor)
        size = self.motion.state_size
        mean = np.pad(z, (0, size - len(z)))
        covariance = self.speed**2 * np.eye(size)
        covariance[: len(z), : len(z)] = measurement.R
        if self.particles is None:
            return Hypothesis(KalmanFilter(mean, covariance), measurement.sensor)
        noise = np.random.default_rng(self.seed).standard_normal((self.particles, size))
        cloud = ParticleFilter(mean + noise @ square_root(covariance), seed=self.seed + 1)
        return Hypothesis(cloud, measurement.sensor)

    def _predicted(self, hypothesis: Hypothesis, seconds: float) -> Hypothesis:
        return replace(hypothesis, belief=hypothesis.belief.predicted(self.motion, seconds))

    def _updated(self, hypothesis: Hypothesis, z: Array, measurement: Measurement) -> Hypothesis:
        belief = hypothesis.belief.updated(z, self._H(measurement), measurement.R)
        return replace(
            hypothesis, belief=belief, sensor=measurement.sensor, hits=hypothesis.hits + 1, misses=0
        )

    def _H(self, measurement: Measurement) -> Array:
        if measurement.H is None:
            return np.eye(self.motion.dimensions, self.motion.state_size)
        return measurement.H


def _missed(hypothesis: Hypothesis, measurement: Measurement) -> Hypothesis:
    if measurement.sensor != hypothesis.sensor:
        return hypothesis
    return replace(hypothesis, misses=hypothesis.misses + 1)
