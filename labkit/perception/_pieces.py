"""A region's shape and colours in brief, for deciding which regions are one object."""

from __future__ import annotations

import itertools
from dataclasses import dataclass, replace

import numpy as np

from labkit._arguments import Array
from labkit.perception._surface import Surface, length

_SAMPLES = 60
_FEWEST_CELLS = 6
_MOST_PIECES = 150  # every two are compared
_COLOUR_BINS = 24


@dataclass(frozen=True, eq=False)
class Piece:
    """One region. Lengths are metres in the optical frame.

    Attributes:
        size: how many cells it has.
        cells: (60, 2) rows and columns of a sample of them.
        points: (60, 3), of that sample.
        normals: (60, 3), of that sample.
        radius: of the cylinder that fits it; positive if it is seen from inside, and negative if from outside.
        centre: (3,), a point on that cylinder's axis.
        axis: (3,), the axis's direction.
        histogram: the share of its cells that have each colour, or None.
    """

    size: int
    cells: Array
    points: Array
    normals: Array
    radius: float
    centre: Array
    axis: Array
    histogram: Array | None

    def likeness(self, other: Piece) -> float:
        """The share of their colours that the two have in common, or NaN with no colour."""
        if self.histogram is None or other.histogram is None:
            return np.nan
        return float(np.minimum(self.histogram, other.histogram).sum())

    def radii_away(self, points: Array) -> Array:
        """How far points are from the centre, in radii. A cup is tall, so distance along the axis counts half."""
        offsets = points - self.centre
        along = (offsets @ self.axis)[..., None] * self.axis
        return length(offsets - along / 2) / self.radius


def pieces_of(labels: Array, surface: Surface) -> dict[int, Piece]:
    """The largest regions of labels that are numbered by falling size."""
    cells = np.flatnonzero((labels > 0) & np.isfinite(surface.normals[..., 0]))
    numbers = labels.ravel()[cells]
    large = np.flatnonzero(np.bincount(numbers) >= _FEWEST_CELLS)[:_MOST_PIECES]
    pieces = {number: _piece(cells[numbers == number], surface) for number in large.tolist()}

    # In a bin of one product, having the same colour says nothing.
    likenesses = [a.likeness(b) for a, b in itertools.combinations(list(pieces.values())[:10], 2)]
    if len(pieces) >= 8 and np.median(likenesses) > 0.8:
        return {number: replace(piece, histogram=None) for number, piece in pieces.items()}
    return pieces


def _piece(cells: Array, surface: Surface) -> Piece:
    points = surface.points.reshape(-1, 3)[cells]
    normals = surface.normals.reshape(-1, 3)[cells]
    middle = points.mean(axis=0)
    facing = normals.mean(axis=0)

    # The shape operator is the 2 x 2 matrix that takes a move along the surface to the normal's turn.
    # Its eigenvalues are the principal curvatures.
    tangents = np.linalg.svd(facing[None])[2][1:]
    moves = (points - middle) @ tangents.T
    turns = (facing - normals) @ tangents.T
    shape = np.linalg.lstsq(moves, turns)[0]
    curvatures, directions = np.linalg.eigh((shape + shape.T) / 2)
    flatter, sharper = np.argsort(np.abs(curvatures))
    radius = 1 / float(curvatures[sharper] or 1e-6)

    sample = np.linspace(0, len(cells) - 1, _SAMPLES).astype(int)
    return Piece(
        size=len(cells),
        cells=np.column_stack(np.unravel_index(cells[sample], surface.depth.shape)),
        points=points[sample],
        normals=normals[sample],
        radius=radius,
        centre=middle + radius * facing,
        axis=directions[:, flatter] @ tangents,
        histogram=None if surface.chroma is None else _histogram(surface.chroma.reshape(-1, 3)[cells]),
    )


def _histogram(chroma: Array) -> Array:
    from scipy import ndimage

    red, _, blue = (chroma * _COLOUR_BINS).astype(int).T
    counts = np.bincount(red * _COLOUR_BINS + blue, minlength=_COLOUR_BINS**2)
    shares = counts.reshape(_COLOUR_BINS, _COLOUR_BINS) / len(chroma)
    # Without the blur, a colour on the border of two bins would not match itself.
    return ndimage.gaussian_filter(shares, 0.6)
