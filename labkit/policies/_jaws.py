"""Trying many poses of the hand against points at once: how the pads would meet them, and what is in the way.

K poses against N points would be a K x N table, of which nearly all is far from the hand. So `_in_slab` lists only
the (pose, point) pairs that matter, and the rest is sums and maxima over each pose's part of that list.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from labkit import geometry
from labkit._arguments import Array

# The hand of ur5.xml in the tool's frame G, in metres. The fingers close along x, and z is the way in.
STROKE = 0.11
TIP = 0.015  # the pads reach this far either side of the origin, along z
HALF_WIDTH = 0.01  # of a finger, along y
THICKNESS = 0.014  # of a finger with its pad, along x
PAD = 0.004  # how far a pad stands proud of its finger
PALM = np.array([0.0745, 0.018, -0.072])  # its half sizes in x and y, and the z of its face

#: Metres between a finger and what it passes: the least that will do.
LEAST_ROOM = 0.001
#: And the most that is worth having.
AMPLE_ROOM = 0.008
#: Metres by which the hand is taken to be larger than it is.
_MARGIN = 0.002
#: Points this near to the first that a pad meets are taken to touch it too.
_PATCH = 0.0012
#: Entries of the table that are worked out at a time, so that the arrays stay in the processor's cache.
_CHUNK = 200_000


class Fit(NamedTuple):
    """How the fingers would close, for each of K poses. The left finger (-x) is first."""

    #: (K, 2): how far the object reaches toward each finger, anywhere along the fingers' way in.
    reach: Array
    #: (K, 2, 3): the middle of the patch that each finger would touch, in G.
    contacts: Array
    #: (K,): the cosine of the worst angle between the squeeze and a contact's normal. 0 if a finger misses.
    squareness: Array

    def only(self, kept: Array) -> Fit:
        return Fit(self.reach[kept], self.contacts[kept], self.squareness[kept])


class Room(NamedTuple):
    """How the open hand would pass the object and its neighbours, for each of K poses."""

    #: (K,): metres between the fingers.
    opening: Array
    #: (K,): metres along the hand's x by which it must move, so that each finger has its room.
    shift: Array
    #: (K,): metres beside the more crowded finger. It is negative if the hand cannot go in.
    least: Array


class _Slab(NamedTuple):
    """M pairs of a pose and a point, as indices, with the point's x, y and z in that pose's frame."""

    pose: Array
    point: Array
    x: Array
    y: Array
    z: Array


def fit(R_WG: Array, p_WG: Array, half_opening: Array, points: Array, normals: Array) -> Fit:
    """How fingers that start `half_opening` (K,) metres to each side would close on one object's points."""
    count = len(p_WG)
    slab = _in_slab(R_WG, p_WG, points, HALF_WIDTH)
    between_fingers = (slab.z < TIP) & (np.abs(slab.x) < half_opening[slab.pose])
    pose = slab.pose[between_fingers]
    point = slab.point[between_fingers]
    p_G = np.column_stack([slab.x, slab.y, slab.z])[between_fingers]

    reach = np.zeros((count, 2))
    contacts = np.zeros((count, 2, 3))
    # Each patch's mean normal, turned so that a good one is +x on both sides.
    facing = np.zeros((count, 2, 3))
    for side, sign in enumerate((-1, 1)):
        toward_finger = sign * p_G[:, 0]
        reach[:, side] = _max_by_pose(pose, toward_finger, count)
        # Above its pad a finger is set back, so it meets what is there later.
        above_pad = p_G[:, 2] < -TIP
        toward_finger = toward_finger - np.float32(PAD) * above_pad
        first_touch = _max_by_pose(pose, toward_finger, count)
        patch = np.flatnonzero(toward_finger > first_touch[pose] - _PATCH)
        n_G = np.einsum("ni,nij->nj", normals[point[patch]], R_WG[pose[patch]])
        contacts[:, side] = _mean_by_pose(pose[patch], p_G[patch], count)
        facing[:, side] = _mean_by_pose(pose[patch], sign * n_G, count)

    # Each normal must lie along the line between the contacts, and along the direction in which the pads close.
    line = contacts[:, 1] - contacts[:, 0]
    line[:, 0] += 0.01  # a thin wall's two patches are never exactly opposite, and need not be
    line /= np.linalg.norm(line, axis=1, keepdims=True) + 1e-9
    along_line = np.einsum("ksi,ki->ks", facing, line)
    along_closing = facing[..., 0]
    return Fit(reach, contacts, np.minimum(along_line, along_closing).min(axis=1))


def room(R_WG: Array, p_WG: Array, reach: Array, own: Array, others: Array) -> Room:
    """How wide to open about an object with the points `own` and the `Fit`'s `reach`, among the points `others`.

    The hand is swept back along its way in, so whatever is behind the fingertips or the palm is in the way.
    """
    count = len(p_WG)
    slab = _in_slab(R_WG, p_WG, np.vstack([own, others]), PALM[1] + _MARGIN)
    in_fingers_plane = np.flatnonzero((slab.z < TIP + _MARGIN) & (np.abs(slab.y) < HALF_WIDTH + _MARGIN))
    pose = slab.pose[in_fingers_plane]
    x = slab.x[in_fingers_plane]
    is_other = slab.point[in_fingers_plane] >= len(own)

    # On each side, the free space runs from the object to the nearest point beyond it.
    beyond = np.column_stack([-x - reach[pose, 0], x - reach[pose, 1]])
    is_beyond = beyond > np.where(is_other, 0, _MARGIN)[:, None]
    free = np.zeros((count, 2))
    for side in (0, 1):
        counted = is_beyond[:, side]
        free[:, side] = -_max_by_pose(pose[counted], -beyond[counted, side], count)

    # Each finger goes down the middle of its free space, as far as the stroke allows.
    gaps = np.minimum((free - THICKNESS) / 2, AMPLE_ROOM)
    spare_stroke = STROKE - reach.sum(axis=1, keepdims=True)
    gaps = np.minimum(gaps, spare_stroke / 2)
    left, right = (reach + gaps).T
    shift = (right - left) / 2
    least = gaps.min(axis=1)

    other_between_fingers = is_other & ~is_beyond.any(axis=1)
    least[pose[other_between_fingers]] = -1
    under_palm = (slab.z < PALM[2] + _MARGIN) & (np.abs(slab.x - shift[slab.pose]) < PALM[0] + _MARGIN)
    least[slab.pose[under_palm]] = -1
    return Room(left + right, shift, least)


def outline(X_WG: Array, opening: float, length: float) -> Array:
    """(7, 3): a line to draw for a hand, with a row of NaN for its one break.

    It has the fingers' inner faces, a bar between them, and a stem to `length` metres back along the way in.
    """
    x = opening / 2
    fingers = [(-x, 0, TIP), (-x, 0, PALM[2]), (x, 0, PALM[2]), (x, 0, TIP)]
    stem = [(0, 0, PALM[2]), (0, 0, -length)]
    return geometry.transform(X_WG, np.vstack([fingers, np.full(3, np.nan), stem]))


def _in_slab(R_WG: Array, p_WG: Array, points: Array, half_width: float) -> _Slab:
    """Each (pose, point) with |y| under `half_width`, and z not far past the fingertips."""
    R_WG = R_WG.astype(np.float32)
    p_WG = p_WG.astype(np.float32)
    # p_G = R_WGᵀ (p_W - p_WG). With a 1 after each point, that is one matrix product for each axis of G.
    offset = -np.einsum("ki,kij->kj", p_WG, R_WG)
    to_G = np.concatenate([R_WG, offset[:, None]], axis=1)  # (K, 4, 3)
    homogeneous = np.vstack([points.T, np.ones(len(points), np.float32)])  # (4, N)

    chunks = []
    poses_at_a_time = max(1, _CHUNK // max(1, len(points)))
    for first in range(0, len(to_G), poses_at_a_time):
        some = to_G[first : first + poses_at_a_time]
        x = some[:, :, 0] @ homogeneous
        y = some[:, :, 1] @ homogeneous
        z = some[:, :, 2] @ homogeneous
        kept = np.flatnonzero((np.abs(y) < half_width) & (z < TIP + _MARGIN))
        pose, point = np.divmod(kept, len(points))
        chunks.append(_Slab(first + pose, point, x.take(kept), y.take(kept), z.take(kept)))
    return _Slab._make(np.concatenate(column) for column in zip(*chunks, strict=True))


def _max_by_pose(pose: Array, values: Array, count: int) -> Array:
    """(count,): the greatest of each pose's values. A pose with none gets -1 m, which is far outside the hand."""
    most = np.full(count, -1, values.dtype)
    np.maximum.at(most, pose, values)
    return most


def _mean_by_pose(pose: Array, vectors: Array, count: int) -> Array:
    """(count, 3): the mean of each pose's vectors, or zero."""
    sums = np.column_stack([np.bincount(pose, column, count) for column in vectors.T])
    return sums / np.maximum(1, np.bincount(pose, minlength=count))[:, None]
