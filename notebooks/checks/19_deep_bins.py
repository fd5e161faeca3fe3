"""Lesson 19's exercises. Each truth is found another way than the lesson's."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy import ndarray
from scipy.optimize import brentq

from labkit.course import Case, Exercise

#: Columns of voxels from the floor up: o is occupied, f is free, and . is unseen. A capital, or a #, is blocked.
COLUMNS = ("##Offf", "##O#f.", "ff....", "f#O#ff", "######", "#f..f.", "f#O###", "#OfO#f", "#O#ff.")


def columns(rng: np.random.Generator) -> Iterator[Case]:
    """Each column alone, so that a message can show it whole, and then all of them in one grid."""
    order = rng.permutation(COLUMNS)
    for chosen in (*order.reshape(-1, 1, 1), order.reshape(3, 3)):
        letters = np.array([list(column) for column in chosen.ravel()]).reshape(*chosen.shape, -1)
        free, occupied = letters == "f", letters == "O"
        yield Case({"free": free, "occupied": occupied}, occupied | (letters == "#"))


blocked = Exercise("blocked", columns, tolerance=0.01)


def upward(voxels: ndarray) -> ndarray:
    return np.logical_or.accumulate(voxels, axis=2)


def downward(voxels: ndarray) -> ndarray:
    return upward(voxels[..., ::-1])[..., ::-1]


@blocked.mistake(
    "You block only what was seen. A hand would go into unseen space, and meet what hides there."
)
def only_surfaces(free: ndarray, occupied: ndarray) -> ndarray:
    return occupied


@blocked.mistake(
    "You block all unseen space, even in the open air. That is safe, but leaves the hand no way in."
)
def all_unseen(free: ndarray, occupied: ndarray) -> ndarray:
    return ~free


@blocked.mistake(
    "You cleared the space over every free voxel. One that has a surface above it is under an overhang."
)
def under_overhangs(free: ndarray, occupied: ndarray) -> ndarray:
    return ~upward(free)


@blocked.mistake(
    "You cleared the space below a free voxel. It is the space above it that nothing can be in."
)
def cleared_below(free: ndarray, occupied: ndarray) -> ndarray:
    return ~(free | downward(free & ~downward(occupied)))


@blocked.mistake(
    "You cleared everything that has no surface over it. A column that was never seen could be full."
)
def no_free_needed(free: ndarray, occupied: ndarray) -> ndarray:
    return ~free & downward(occupied)


@blocked.mistake("You cleared only the free voxels themselves. Spread each one's good news upward.")
def free_and_covered(free: ndarray, occupied: ndarray) -> ndarray:
    return ~(free & ~downward(occupied))


def gaps(rng: np.random.Generator) -> Iterator[Case]:
    """Near the wall, just clear of it, and so far off that the arccosine has no value."""
    for _ in range(3):
        a, length = rng.uniform((0.06, 0.095), (0.08, 0.12))
        gap = a * np.append(rng.uniform((0.05, 0.3, 0.7), (0.25, 0.6, 0.95)), (1.1, 3))

        def overlap(tilt: float, g: float, corner: complex = complex(a, length)) -> float:
            return (corner * np.exp(1j * tilt)).real - g

        tilts = [brentq(overlap, 0, np.pi / 2, (g,)) if g < a else 0.0 for g in gap]
        yield Case({"gap": gap, "a": a, "length": length}, np.array(tilts))


least_tilt = Exercise("least_tilt", gaps, tolerance=1e-3)


def any_tilt(gap: ndarray, a: float, length: float) -> ndarray:
    return np.arccos(np.minimum(1, gap / np.hypot(a, length))) - np.arctan2(length, a)


@least_tilt.mistake(
    "Where the hand fits upright, you lean it toward the wall. The least tilt there is 0."
)
def negative(gap: ndarray, a: float, length: float) -> ndarray:
    return any_tilt(gap, a, length)


@least_tilt.mistake(
    "A gap that is wider than ρ gives NaN, as no angle has such a cosine. Its tilt is 0."
)
def too_wide(gap: ndarray, a: float, length: float) -> ndarray:
    return np.where(gap > np.hypot(a, length), np.nan, np.maximum(0, any_tilt(gap, a, length)))


@least_tilt.mistake(
    "That is the bare formula. A negative tilt or a NaN means that the hand fits upright."
)
def bare_formula(gap: ndarray, a: float, length: float) -> ndarray:
    return np.where(gap > np.hypot(a, length), np.nan, any_tilt(gap, a, length))


@least_tilt.mistake("These are degrees. Return radians.")
def in_degrees(gap: ndarray, a: float, length: float) -> ndarray:
    return np.degrees(np.maximum(0, any_tilt(gap, a, length)))


@least_tilt.mistake("The two sides of φ are swapped. Its tangent is ℓ / a.")
def swapped(gap: ndarray, a: float, length: float) -> ndarray:
    return np.maximum(0, any_tilt(gap, length, a))


@least_tilt.mistake(
    "You moved the palm back, but kept its whole width. Leaning also shortens a, by cos θ."
)
def full_width(gap: ndarray, a: float, length: float) -> ndarray:
    return np.arcsin(np.maximum(0, a - gap) / length)


def grips(rng: np.random.Generator) -> Iterator[Case]:
    """A tilted hand, so that each squeeze has a part along z. The load is light, heavy, snagged, or pushed upward."""
    for weight in rng.uniform((0.5, 3.5, 8, -3), (2, 5.5, 12, -1)):
        closing = np.array([*rng.uniform(0.4, 0.7, 2), rng.choice((-1, 1)) * rng.uniform(0.2, 0.3)])
        squeeze = rng.uniform(12, 16) * closing / np.linalg.norm(closing)
        load = np.array([*rng.uniform(1, 2, 2), -weight])
        share = rng.uniform(0.6, 0.7)
        pads = {"left": share * load + squeeze, "right": (1 - share) * load - squeeze}
        yield Case(pads, np.interp(weight, (0, 6), (13, 22)))


grip_force = Exercise("grip_force", grips, tolerance=0.01)


def for_weight(weight: float) -> float:
    return float(np.clip(13 + 1.5 * weight, 13, 22))


@grip_force.mistake("The sign is reversed. A load pulls the pads down, which is along -z.")
def upside_down(left: ndarray, right: ndarray) -> float:
    return for_weight((left + right)[2])


@grip_force.mistake(
    "You added the sizes of the two forces, so the squeeze counts as load. Add the vectors."
)
def sizes_added(left: ndarray, right: ndarray) -> float:
    return for_weight(np.linalg.norm(left) + np.linalg.norm(right))


@grip_force.mistake(
    "You used the whole sum. Its sideways part is a push from a wall or a neighbour, and no weight."
)
def whole_sum(left: ndarray, right: ndarray) -> float:
    return for_weight(np.linalg.norm(left + right))


@grip_force.mistake("You took the pads' mean. Each bears a part of the weight, so take their sum.")
def mean(left: ndarray, right: ndarray) -> float:
    return for_weight(-(left + right)[2] / 2)


@grip_force.mistake(
    "You used one pad. The hand leans, so a part of its squeeze is along z. Add both pads."
)
def one_pad(left: ndarray, right: ndarray) -> float:
    return for_weight(-left[2])


@grip_force.mistake(
    "The 1.5 N for each newton of weight are added to the 13 N, and do not replace them."
)
def not_added(left: ndarray, right: ndarray) -> float:
    return float(np.clip(-1.5 * (left + right)[2], 13, 22))


@grip_force.mistake("A load that is snagged feels very heavy, and you would crush it. Stop at 22 N.")
def uncapped(left: ndarray, right: ndarray) -> float:
    return 13 + 1.5 * max(0, -(left + right)[2])


@grip_force.mistake("When something pushes the load up, you loosen your grip. Never go under 13 N.")
def loosens(left: ndarray, right: ndarray) -> float:
    return min(22, 13 - 1.5 * (left + right)[2])


@grip_force.mistake(
    "When something pushes the load up, you tighten your grip. That force is no weight."
)
def unsigned(left: ndarray, right: ndarray) -> float:
    return for_weight(abs((left + right)[2]))


def lengths_inside(eye: ndarray, points: ndarray, boxes: ndarray) -> ndarray:
    """(N,): the longest stretch that each line of sight has in any of the boxes (B, 2, 3), by the slab method."""
    to_eye = (eye - points)[:, None, None]
    crossings = (boxes - points[:, None, None]) / to_eye
    enters = crossings.min(axis=2).max(axis=2).clip(0)
    leaves = crossings.max(axis=2).min(axis=2)
    return (leaves - enters).clip(0).max(axis=1) * np.linalg.norm(eye - points, axis=1)


def is_in_any(points: ndarray, boxes: ndarray) -> ndarray:
    """(N,): whether each point is in one of the boxes (B, 2, 3)."""
    is_between = (points[:, None] >= boxes[:, 0]) & (points[:, None] <= boxes[:, 1])
    return is_between.all(axis=2).any(axis=1)


def near_misses(eye: ndarray, seen: ndarray, boxes: ndarray, voxel: float) -> Iterator[int]:
    """The indices of the seen points that are best hidden if the boxes move half a voxel, each of six ways."""
    for shift in voxel / 2 * np.vstack([np.eye(3), -np.eye(3)]):
        yield from np.argsort(lengths_inside(eye, seen, boxes + shift))[-12:]


def heaps(rng: np.random.Generator) -> Iterator[Case]:
    """A negative index wraps round into the far wall. Rays that only graze a solid are left out."""
    for side in (-1, 1):
        shape = np.array([48, 36, 30])
        voxel = rng.uniform(0.003, 0.005)
        corner = rng.uniform((-0.12, -0.09, 0.02), (-0.08, -0.06, 0.04))
        block, shelf = [(20, 2, 0), (28, 14, 18)], [(7, 18, 16), (27, 32, 19)]
        beam, far_wall = [(44, 0, 24), (48, 36, 30)], [(0, 0, 0), (4, 36, 30)]
        cells = np.array([block, shelf, beam, far_wall])
        if side < 0:
            cells[:, :, 0] = shape[0] - cells[:, ::-1, 0]
        solid = np.zeros(shape, bool)
        for low, high in cells:
            solid[tuple(map(slice, low, high))] = True

        boxes = corner + voxel * cells
        is_at_border = (cells == 0) | (cells == shape)  # where ways of leaving the grid may differ
        margins = voxel * np.where(is_at_border, 1.1, 0.1) * np.array([[-1], [1]])
        eye = corner + voxel * np.array([24 + side * 110, 18, 120]) + rng.uniform(-0.01, 0.01, 3)
        points = corner + voxel * rng.uniform(0.5, shape - 0.5, (12_000, 3))
        points = points[~is_in_any(points, boxes + 1.5 * voxel * np.array([[-1], [1]]))]
        hidden = points[lengths_inside(eye, points, boxes - margins) > 1.7 * voxel]
        seen = points[lengths_inside(eye, points, boxes + margins) == 0]

        asked = [*range(100), *near_misses(eye, seen, boxes, voxel)]
        seen = seen[np.unique(asked)]
        points = np.vstack([hidden[:150], seen])
        is_seen = np.arange(len(points)) >= len(points) - len(seen)
        kept = rng.permutation(len(points))
        inputs = {"eye": eye, "points": points[kept], "solid": solid, "corner": corner, "voxel": voxel}
        yield Case(inputs, is_seen[kept])


def agreement(result: ndarray, case: Case) -> tuple[float, str]:
    """Full marks with 98% of each kind right, and none for half."""
    is_seen = np.asarray(result)
    if is_seen.shape != case.expected.shape:
        return 0, f"Return one boolean for each point, in shape {case.expected.shape}."
    is_right = is_seen == case.expected
    of_seen, of_hidden = is_right[case.expected].mean(), is_right[~case.expected].mean()
    measured = f"You found {of_seen:.0%} of the visible points and {of_hidden:.0%} of the hidden ones."
    measured += " At most 2 in 100 of each may be wrong."
    if of_seen < 0.98:
        measured += " Is each index rounded down, with nothing added?"
        measured += " Is everything outside the grid empty, on all six sides?"
    else:
        measured += " Do your steps reach the top of the grid?"
        measured += " Are they short enough for a shelf three voxels thick?"
    return (min(of_seen, of_hidden) - 0.5) / 0.48, measured


visible = Exercise("visible", heaps, score=agreement, points=4, tolerance=0.01)


def is_hit(start: ndarray, direction: ndarray, solid: ndarray) -> ndarray:
    """(N,): whether a ray meets a solid voxel. `start` (N, 3) is in voxels."""
    unit = direction / np.linalg.norm(direction, axis=-1, keepdims=True)
    cells = np.floor(start + np.arange(0.5, 70, 0.5)[:, None, None] * unit).astype(int)
    i, j, k = np.moveaxis(np.clip(cells + 1, 0, np.add(solid.shape, 1)), 2, 0)
    return np.pad(solid, 1)[i, j, k].any(axis=0)


@visible.mistake("These are the hidden points. A point is visible if its ray meets nothing.")
def inverted(eye: ndarray, points: ndarray, solid: ndarray, corner: ndarray, voxel: float) -> ndarray:
    return is_hit((points - corner) / voxel, eye - points, solid)


@visible.mistake(
    "You call every point visible. Test the voxels on the way to the eye, and not only the point's own."
)
def own_voxel(eye: ndarray, points: ndarray, solid: ndarray, corner: ndarray, voxel: float) -> ndarray:
    return np.ones(len(points), bool)


@visible.mistake("You look straight up from each point. Its ray goes toward the eye.")
def straight_up(
    eye: ndarray, points: ndarray, solid: ndarray, corner: ndarray, voxel: float
) -> ndarray:
    return ~is_hit((points - corner) / voxel, np.array([0.0, 0, 1]), solid)


@visible.mistake(
    "You round to the nearest index, which moves every solid by half a voxel. Round down instead."
)
def rounded(eye: ndarray, points: ndarray, solid: ndarray, corner: ndarray, voxel: float) -> ndarray:
    return ~is_hit((points - corner) / voxel + 0.5, eye - points, solid)


@visible.mistake("Every index is one too high. The voxel that begins at `corner` is (0, 0, 0).")
def one_too_high(
    eye: ndarray, points: ndarray, solid: ndarray, corner: ndarray, voxel: float
) -> ndarray:
    return ~is_hit((points - corner) / voxel + 1, eye - points, solid)
