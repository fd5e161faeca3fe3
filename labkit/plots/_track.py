"""A track from above: the truth, the measurements, the estimate and its ellipses."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from labkit._arguments import Array, as_array, as_instance
from labkit.errors import InputError
from labkit.plots._style import COLORS, INK, Figure, axis, figure

if TYPE_CHECKING:
    from labkit.tracking import Measurement, Track


def track(
    track: Track,
    *,
    truth: ArrayLike | None = None,
    measurements: Iterable[Measurement] = (),
    title: str = "",
) -> Figure:
    """A track's first two coordinates, with a 95% ellipse at every fifth time.

    Args:
        track: what `Tracker.follow` returned.
        truth: (T, d) metres: the true positions at its times.
        measurements: drawn as dots, if they are of the whole position.
        title: the figure's title.
    """
    from labkit.tracking import Measurement, Track  # which loads SciPy

    position = as_instance(track, Track).position
    if position.shape[1] < 2 or not len(position):
        raise InputError("This figure needs a track with two coordinates or more. Use chart for one.")
    pen_up = np.full((1, 2), np.nan)
    rows = range(0, len(position), 5)
    outlines = np.vstack([part for row in rows for part in (track.ellipse(row), pen_up)])
    given = [as_instance(each, Measurement) for each in measurements]
    readings = [each.z[:, :2] for each in given if each.H is None and each.z.shape[1] >= 2]

    traces = [_trace("95% region", outlines, mode="lines", line={"color": COLORS[5], "width": 1})]
    if truth is not None:
        true_path = as_array(truth, "truth", position.shape, finite=False)
        traces.append(_trace("truth", true_path, mode="lines", line={"color": INK, "width": 1.5}))
    if readings:
        dots = {"color": COLORS[1], "size": 4}
        traces.append(_trace("measurements", np.vstack(readings), mode="markers", marker=dots))
    traces.append(_trace("estimate", position, mode="lines", line={"color": COLORS[0], "width": 2}))
    xaxis = axis("x (m)", constrain="domain")
    return figure(traces, title, 520, xaxis=xaxis, yaxis=axis("y (m)", scaleanchor="x"), showlegend=True)


def _trace(name: str, points: Array, **style: Any) -> dict[str, Any]:
    return {"type": "scatter", "name": name, "x": points[:, 0], "y": points[:, 1], **style}
