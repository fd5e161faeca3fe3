"""Objects' convex parts, a pour's history, and a study's success rates."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from labkit.errors import InputError, UnknownNameError
from labkit.plots._style import COLORS, INK, Figure, axis, figure, plain

if TYPE_CHECKING:
    from labkit.binpick import Fill, Object, Study


def convex_parts(objects: Mapping[str, Object], *, title: str = "") -> Figure:
    """Labelled objects side by side in 3D, with each convex part in a colour of its own.

    Args:
        objects: each object, under the label to show above it.
        title: of the figure.
    """
    from labkit.objects import Object, surface_of

    if not (
        isinstance(objects, Mapping) and objects and all(isinstance(o, Object) for o in objects.values())
    ):
        raise InputError('convex_parts takes labels and objects: convex_parts({"as stored": mug}).')
    traces: list[dict[str, Any]] = []
    labels, left = [], 0.0
    for label, thing in objects.items():
        low, high = 1e3 * thing.hull.min(axis=0), 1e3 * thing.hull.max(axis=0)
        shift = np.array([left - low[0], -(low[1] + high[1]) / 2, -low[2]])
        for index, part in enumerate(thing.parts):
            corners = dict(zip("xyz", (1e3 * part + shift).T.astype(np.float32), strict=True))
            faces = dict(zip("ijk", surface_of([part]).faces.T, strict=True))
            look = {"color": COLORS[index % len(COLORS)], "flatshading": True, "hoverinfo": "name"}
            traces.append({"type": "mesh3d", "name": f"part {index}", **corners, **faces, **look})
        place = {"x": left + (high - low)[0] / 2, "y": 0, "z": (high - low)[2]}
        labels.append({"text": plain(label), "showarrow": False, "yshift": 44, **place})
        left += 1.25 * (high - low)[0]
    scene = {f"{name}axis": axis(f"{name} (mm)", nticks=8 if name == "x" else 4) for name in "xyz"}
    view = {"aspectmode": "data", "camera": {"eye": {"x": 0.15, "y": -1.9, "z": 1.5}}, "annotations": labels}
    return figure(traces, title or "Convex parts", 420, scene=scene | view)


def pour_history(
    fill: Fill, measure: Literal["speed", "spin", "depth"], *, at: float | None = None
) -> Figure:
    """The worst object's `measure` through a pour, against its limit.

    Args:
        fill: the pour.
        measure: which to plot. Speed is shown in mm/s, spin in rad/s, and the depth of contacts in mm.
        at: seconds into the pour, to mark with a line.
    """
    from labkit.heaps import LIMITS, WINDOW, is_over

    titles = {"speed": "Speed", "spin": "Spin", "depth": "Penetration"}
    if measure not in titles:
        raise UnknownNameError.among("measure", measure, titles)
    recording = fill.recording
    limit, scale, unit = LIMITS[measure]
    counted = recording.poured & is_over(recording.qpos, fill.heap.bin)
    values = scale * np.where(counted, getattr(recording, measure), 0)
    end = float(recording.time[-1])
    log = measure != "depth"
    lowest = limit * scale / 1000 if log else 0  # a logarithmic axis cannot show zero
    worst = {
        "name": "worst object",
        "x": recording.time.astype(np.float32),
        "y": np.maximum(values.max(axis=1), lowest).astype(np.float32),
        "text": [plain(recording.names[index]) for index in values.argmax(axis=1)],
        "hovertemplate": f"%{{text}}: %{{y:.3g}} {unit} at %{{x:.2f}} s<extra></extra>",
        "line": {"width": 1.5},
    }
    line = {
        "name": "limit",
        "x": [0, end],
        "y": [limit * scale] * 2,
        "line": {"dash": "dash", "color": COLORS[4]},
    }
    tall = {"yref": "paper", "y0": 0, "y1": 1}
    window = {"x0": end - WINDOW, "x1": end, "fillcolor": COLORS[1], "opacity": 0.2, "line": {"width": 0}}
    label = {"text": "audited", "textangle": -90, "textposition": "middle center", "font": {"size": 11}}
    shapes = [{"type": "rect", "layer": "below", "label": label, **window, **tall}]
    if at is not None:
        shapes.append({"type": "line", "x0": at, "x1": at, "line": {"color": INK, "width": 1.5}, **tall})
    spacing: dict[str, Any] = {"type": "log", "dtick": 1} if log else {"rangemode": "tozero"}
    return figure(
        [{"type": "scatter", "mode": "lines", **trace} for trace in (worst, line)],
        titles[measure],
        340,
        xaxis=axis("time (s)", range=[0, end]),
        yaxis=axis(f"{measure} ({unit})", **spacing),
        shapes=shapes,
        legend={
            "orientation": "h",
            "x": 1,
            "xanchor": "right",
            "y": 1,
            "yanchor": "bottom",
            "font": {"size": 11},
        },
    ).update_layout(margin_t=60, title_y=0.97)


def settle_rates(study: Study, *, title: str = "Fills that settled") -> Figure:
    """Each row's share of settled fills, with its 95% interval.

    Args:
        study: the fills.
        title: of the figure.
    """
    rows = study.rows
    share = np.array([100 * row.settled / row.fills for row in rows.values()])
    low, high = 100 * np.reshape([row.interval for row in rows.values()], (-1, 2)).T
    trace = {
        "type": "scatter",
        "mode": "markers",
        "x": share,
        "y": [plain(name) for name in rows],
        "error_x": {"array": high - share, "arrayminus": share - low},
        "marker": {"size": 10},
        "text": [f"{row.settled} of {row.fills}" for row in rows.values()],
        "hoverinfo": "text",
    }
    xaxis = axis("settled (%), with its 95% interval", range=[-2, 102])
    return figure(
        [trace], title, 130 + 30 * len(rows), xaxis=xaxis, yaxis={"type": "category", "autorange": "reversed"}
    )
