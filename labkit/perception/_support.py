"""Finding what the objects lie on or in: a table, a floor, and the walls of a bin or a room."""

from __future__ import annotations

import numpy as np

from labkit._arguments import Array
from labkit.perception._flats import Flat, flats_of
from labkit.perception._surface import Surface, some

_WALL = 0.02  # metres; no wall of a bin is thicker
_SHORTEST_BIN = 0.27  # metres
_SQUARE = float(np.sin(np.radians(12)))


def clearance(surface: Surface, largest: float) -> tuple[Array, bool]:
    """How far each cell is from the support, and whether that is a bin.

    The distance is (h, w) metres: 0 or less on the support and behind it, and inf if there is none.
    """
    tolerance = 0.003 + 2 * surface.noise
    flats = flats_of(surface, tolerance)
    has_depth = np.isfinite(surface.depth)
    gap = np.where(has_depth, np.float32(np.inf), np.float32(np.nan))

    def gap_to(flat: Flat) -> Array:
        # The foot of an object is near the plane too, but it faces another way.
        return flat.height - np.where(flat.on, tolerance, tolerance / 2)

    # 1. A plane is support if it is too long for an object, or if it is wide and the whole scene is in front of it.
    wide: list[Flat] = []
    others: list[Flat] = []
    for flat in flats:
        long_patches = _long_patches(flat.on, surface, largest)
        is_last = _behind(flat, has_depth) < 0.02 and _spans(flat, has_depth, surface)
        gap[long_patches] = 0
        (wide if is_last or long_patches.any() else others).append(flat)

    # 2. What is under a table goes too, unless most things are there: then it is a shelf, or a large bin's side.
    rest = has_depth.copy()
    for flat in wide:
        rest &= ~(np.abs(flat.height) < 2 * tolerance)
    for flat in wide:
        if _behind(flat, rest) < (0.5 if flat is flats[0] else 0.1):
            gap = np.minimum(gap, gap_to(flat))

    # 3. A bin's walls may be no longer than a box, but they are thin, and have all the objects between them.
    rest &= gap > 0
    inner = [flat for flat in others if _behind(flat, rest) < 0.08 and _spans(flat, rest, surface)]
    upright = [flat for flat in inner if not _is_level(flat, wide)]
    half_hidden = [
        flat for flat in others if _is_half_hidden(flat, rest, surface) and not _is_level(flat, wide)
    ]
    walls = [flat for flat in upright if _is_wall(flat, upright + half_hidden, surface)]
    # A warped table is found twice.
    tables = [flat for i, flat in enumerate(wide) if not _is_level(flat, wide[:i])]
    floors = [floor for table in tables for floor in _floor_on(table, walls, tolerance, surface)]
    if not walls:
        floors = [flat for flat in floors if _is_tray(flat, rest, surface)]
    for flat in walls + floors:
        gap = np.minimum(gap, gap_to(flat))

    # 4. Once part of a bin is known, less will do for its other walls. The near ones may show their outsides.
    rest &= gap > 0
    for flat in others:
        if _is_level(flat, wide) or not any(_is_like(flat, known, surface) for known in walls + floors):
            continue
        in_front = np.count_nonzero(rest & (flat.height > _WALL)) / max(1, rest.sum())
        if _behind(flat, rest) < 0.12 and _spans(flat, rest, surface, share=0.4):
            gap = np.minimum(gap, gap_to(flat))
        elif in_front < 0.05 and _spans(flat, rest, surface):
            gap[flat.height > -0.7 * _WALL] = 0
    return gap, bool(walls + floors)


def length_of(points: Array) -> float:
    """How long a cloud (N, 3) is along its main axis, in metres, but for a few stray points."""
    return _extent(points, _main_axis(points)) if len(points) >= 3 else 0.0


def _is_level(flat: Flat, wide: list[Flat]) -> bool:
    """Whether it faces the same way as a table, as the top of a box does."""
    return any(flat.normal @ table.normal > 0.9 for table in wide)


def _floor_on(table: Flat, walls: list[Flat], tolerance: Array, surface: Surface) -> list[Flat]:
    """The level just over a table that may be a bin's floor, if there is one. RANSAC often takes the two for one."""
    from scipy import ndimage

    is_level = surface.normals @ table.normal > 0.95
    is_just_above = is_level & (table.height > tolerance) & (table.height < _WALL)
    if is_just_above.sum() < 150:
        return []
    height = table.height - np.median(table.height[is_just_above])
    on = is_just_above & (np.abs(height) < tolerance)

    # If the table itself shows at the foot of the walls, it is the floor, and this level is a thin object's top.
    at_walls = np.zeros(on.shape, bool)
    for wall in walls:
        at_walls |= (wall.height > 0) & (wall.height < 0.03) & ndimage.maximum_filter(wall.on, 15)
    if on.sum() < 150 or np.count_nonzero(table.on & at_walls) > 30 + np.count_nonzero(on & at_walls):
        return []
    return [Flat(table.normal, height, on)]


def _is_half_hidden(flat: Flat, rest: Array, surface: Surface) -> bool:
    """Whether it may be a wall that the heap covers in part."""
    return _behind(flat, rest) < 0.01 and _spans(flat, rest, surface, share=0.4)


def _is_tray(flat: Flat, rest: Array, surface: Surface) -> bool:
    """Whether it is longer than a book, and carries things."""
    carried = np.count_nonzero(rest & (flat.height > _WALL))
    is_filled = flat.on.sum() > carried / 3  # and so not a few bumps of the table that happen to join
    return is_filled and carried > flat.on.sum() / 5 and bool(_long_patches(flat.on, surface, 0.33).any())


def _is_like(flat: Flat, known: Flat, surface: Surface) -> bool:
    """Whether two planes are parallel or at right angles, and of one colour if the picture has any."""
    cosine = abs(flat.normal @ known.normal)
    if _SQUARE < cosine < 0.9:
        return False
    if surface.chroma is None:
        return True
    difference = surface.chroma[flat.on].mean(axis=0) - surface.chroma[known.on].mean(axis=0)
    return bool(np.linalg.norm(difference) < 0.04)


def _is_wall(flat: Flat, inner: list[Flat], surface: Surface) -> bool:
    """Whether it runs out of the picture, or another such plane faces it or meets it in a corner."""
    own_length = length_of(surface.points[flat.on])
    at_the_border = flat.on.sum() - flat.on[3:-3, 3:-3].sum()
    if own_length > 0.2 and at_the_border > 30:
        return True
    for other in inner:
        cosine = flat.normal @ other.normal
        is_square = cosine < -0.9 or abs(cosine) < _SQUARE
        if is_square and max(own_length, length_of(surface.points[other.on])) > _SHORTEST_BIN:
            return True
    return False


def _behind(flat: Flat, among: Array) -> float:
    """The share of these cells that are further behind the plane than a wall is thick."""
    return float(np.mean(flat.height[among] < -_WALL)) if among.any() else 0.0


def _spans(flat: Flat, others: Array, surface: Surface, share: float = 0.65) -> bool:
    """Whether the plane's cells reach this share of the way across the others, along its own length."""
    own = surface.points[flat.on]
    rest = surface.points[others & ~flat.on]
    if len(rest) < len(own) / 20:
        return True
    axis = _main_axis(own)
    return _extent(own, axis) > share * _extent(rest, axis)


def _long_patches(on: Array, surface: Surface, largest: float) -> Array:
    from scipy import ndimage

    patches, _ = ndimage.label(on)
    sizes = np.bincount(patches[on], minlength=1)
    is_long = np.zeros(len(sizes), bool)
    for number in np.flatnonzero(sizes > 0.1 * sizes.sum()):
        is_long[number] = length_of(surface.points[patches == number]) > largest
    return is_long[patches]


def _main_axis(points: Array) -> Array:
    return np.linalg.eigh(np.cov(some(points).T))[1][:, 2]


def _extent(points: Array, axis: Array) -> float:
    low, high = np.percentile(some(points) @ axis, (1, 99))
    return float(high - low)
