"""Odometry: a sensor's own motion, from nothing but its depths or ranges."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from labkit._arguments import Array, as_count
from labkit._notices import notice_mistake
from labkit.camera import Frame
from labkit.errors import InputError
from labkit.lidar import Scan
from labkit.mapping._follower import Follower
from labkit.mapping._views import Views, each_view

_MOST_KEYFRAMES = 1000

#: Scans are followed with and without de-skewing, until one way has fitted better by this many scans' residuals.
_DECISIVE_LEAD = 2.0

_MEANINGS = {
    "degenerate": "the view is degenerate, as one flat wall or a bare corridor is, and leaves the sensor free to slide",
    "lost": "tracking is lost, as the view has too little depth or matches no earlier one",
    "adrift": "the sensor is followed again, but nothing joins it to its start",
}


@dataclass(frozen=True, eq=False, kw_only=True)
class Track:
    """What `track` returns. Its world W is the sensor's frame in the first view that has depth.

    Attributes:
        guesses: (T, 4, 4), a pose for every view. Unless its status is "tracked", it may be wrong by any amount.
        status: (T,) text. "tracked": the pose was measured. "degenerate": the view leaves some motion free, as a
            flat wall does. "lost": it matches no keyframe. "adrift": it matches, but only views that came after
            one of those breaks.
        times: (T,) seconds; NaN for a frame that has none.
        overlap: (T,), the share of each view's points that lie on its keyframe's surface.
        constraint: (T,), how firmly the weakest direction of motion is held, from 0 to 1/3. A view is degenerate
            under 0.0005. It is NaN for a view that was aligned with nothing.
    """

    guesses: Array
    status: Array
    times: Array
    overlap: Array
    constraint: Array

    @property
    def X_WC(self) -> Array:
        """(T, 4, 4): the poses that were measured, and NaN for the others."""
        return np.where((self.status == "tracked")[:, None, None], self.guesses, np.nan)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in Counter(self.status.tolist()).items())
        return f"Track({counts})"


def odometry(frames: Views) -> Array:
    """Find how a depth camera or a lidar moved through a still scene, by point-to-plane ICP against keyframes.

    Args:
        frames: depth frames or lidar scans, in order: a list, a recording or a generator. Their own poses, ids
            and colours are not used.

    Returns:
        `X_WC`, (T, 4, 4), starting at the identity. Where a view is degenerate or tracking is lost, the pose is NaN
        and a notice says why. `track` gives the reason and a guess for each.
    """
    found = track(frames)
    reasons = []
    for status, meaning in _MEANINGS.items():
        where = np.flatnonzero(found.status == status)
        if len(where):
            reasons.append(f"In {len(where)} of them, from frame {where[0]}, {meaning}.")
    if reasons:
        missing = np.count_nonzero(found.status != "tracked")
        notice_mistake(
            "poses that odometry could not find",
            f"Odometry has no pose for {missing} of {len(found.status)} frames, and gives NaN there. "
            f"{' '.join(reasons)} `lk.mapping.track` gives a status and a guess for each.",
        )
    return found.X_WC


def track(frames: Views, *, keyframes: int = 12, deskew: bool | None = None) -> Track:
    """`odometry`, with each pose's status and evidence in place of a notice.

    Args:
        frames: depth frames or lidar scans, in order. Only the keyframes are held in memory.
        keyframes: how many to remember, up to 1000, at about 0.6 MB each. With 0, each view is aligned with the
            one before, which drifts more.
        deskew: whether to correct scans for the motion during a sweep, which is estimated from their times.
            By default both ways are tried, and the one that fits better is kept. Frames ignore it.
    """
    memory = as_count(keyframes, "keyframes", least=0, most=_MOST_KEYFRAMES)
    views = each_view(frames)
    first_two = list(itertools.islice(views, 2))
    if not first_two:
        raise InputError("frames is empty. If it is a generator, it may have been used up already.")

    followers = _followers(first_two, memory, deskew)
    best = _best_of(followers, itertools.chain(first_two, views))
    return Track(
        guesses=best.poses(),
        status=np.array([fix.status for fix in best.fixes]),
        times=np.array(best.times),
        overlap=np.array([fix.evidence.overlap for fix in best.fixes]),
        constraint=np.array([fix.evidence.constraint for fix in best.fixes]),
    )


def _followers(first_two: list[Frame | Scan | None], memory: int, deskew: bool | None) -> list[Follower]:
    plain = Follower(memory, deskew=False)
    scans = [view for view in first_two if isinstance(view, Scan)]
    if len(scans) < 2 or (deskew is not None and not deskew):
        return [plain]
    if scans[0].time == scans[1].time:
        if deskew:
            raise InputError(
                "De-skewing needs each scan's time, but the first two have the same. Give scan() a time."
            )
        return [plain]

    # Two scans that are skewed alike still give the motion between them.
    trial = Follower(memory, deskew=False)
    for scan in scans:
        trial.add(scan)
    deskewing = Follower(memory, deskew=True)
    deskewing.start_moving(like=trial)
    return [deskewing] if deskew else [plain, deskewing]


def _best_of(followers: list[Follower], views: Iterator[Frame | Scan | None]) -> Follower:
    """A driver may have de-skewed its scans already, and doing it twice is as bad as not doing it."""
    lead = 0.0  # of the second follower
    for view in views:
        for follower in followers:
            follower.add(view)
        if len(followers) == 2:
            first, second = (each.fixes[-1].evidence.residual for each in followers)
            if first > 0 and second > 0:
                lead += 2 * (first - second) / (first + second)
            else:  # a residual of zero means that nothing fitted
                lead += np.sign(second - first)
            if abs(lead) > _DECISIVE_LEAD:
                followers = [followers[int(lead > 0)]]
    return followers[-1] if lead > 0 else followers[0]
