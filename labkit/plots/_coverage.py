"""Coverage from above, and against cost."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import numpy as np

from labkit._arguments import as_choice
from labkit._coverage_looks import LEVELS, RENDERS, SENSOR_COLORS
from labkit._files import write_whole
from labkit.coverage import Coverage, Layout
from labkit.errors import InputError
from labkit.plots import _plan
from labkit.plots._coverage_3d import coverage_3d
from labkit.plots._style import INK, Figure, axis, colorbar, figure, plain

_MOST_LAYERS, _MOST_DOTS = 12, 8000


def coverage_map(
    result: Coverage | Layout,
    *,
    height: float | None = None,
    palette: Literal["coverage", "density"] = "coverage",
    title: str = "",
) -> Figure:
    """The count of sensors over the floor plan: a panel for each height, or just one, and one for surfaces.

    Args:
        result: from `lk.coverage.estimate` or `search`.
        height: metres; the one of the samples' heights to show. By default they all have a panel.
        palette: "coverage" shows gaps in orange and counts in blues; "density" runs from light to dark.
        title: by default the share that is covered.
    """
    result, colours = _plan.as_coverage(result), _plan.colours_of(palette)
    samples = result.samples
    levels: list[float | None] = list(samples.heights[:: -(-len(samples.heights) // _MOST_LAYERS) or 1])
    levels += [None] * bool(samples.on_surface.any() or not levels)
    if height is not None:
        if height not in samples.heights:
            raise InputError(
                f"height must be one of the samples' heights, {list(samples.heights)}, not {height}."
            )
        levels = [height]
    columns = 2 if len(levels) == 4 else min(3, len(levels))
    rows, (low, high) = -(-len(levels) // columns), _plan.frame_of(result)
    traces, layout, titles = [], dict[str, Any](), []
    for index, z in enumerate(levels):
        tag, (row, column) = str(index + 1) if index else "", divmod(index, columns)
        panel = _panel(result, z, 0.05 * (high - low)[:2].max(), named=not index)
        traces += [trace | {"xaxis": f"x{tag}", "yaxis": f"y{tag}"} for trace in panel]
        tight = {"constrain": "domain", "showgrid": False, "zeroline": False}
        across = [(column + 0.04) / columns, (column + 0.96) / columns]
        up = [1 - (row + 1 - 0.14 * (rows > 1)) / rows, 1 - (row + 0.07) / rows]
        layout[f"xaxis{tag}"] = axis(
            "x (m)", range=[low[0], high[0]], domain=across, anchor=f"y{tag}", **tight
        )
        layout[f"yaxis{tag}"] = axis(
            "" if column else "y (m)",
            range=[low[1], high[1]],
            domain=up,
            anchor=f"x{tag}",
            scaleanchor=f"x{tag}",
            **tight,
        )
        name = f"z = {z:g} m" if z is not None else "surfaces" if samples.on_surface.any() else "all points"
        where = {"xref": f"x{tag} domain", "yref": f"y{tag} domain", "x": 0.5, "y": 1, "yanchor": "bottom"}
        titles.append({"text": name, "showarrow": False, **where})
    steps = [((level + end) / len(colours), colour) for level, colour in enumerate(colours) for end in (0, 1)]
    key = colorbar("sensors that see it", tickvals=list(range(len(colours))), ticktext=LEVELS)
    return figure(
        traces,
        title or f"{result.fraction():.1%} seen by {result.target.k} or more",
        110 + rows * (380, 330, 240)[columns - 1],
        coloraxis={"colorscale": steps, "cmin": -0.5, "cmax": len(colours) - 0.5, "colorbar": key},
        annotations=titles,
        legend={"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        showlegend=True,
        **layout,
    )


def cost_curve(layouts: Layout | Mapping[str, Layout], *, title: str = "Cost against coverage") -> Figure:
    """The best coverage that a search found for each cost, with its target, and its lower bound if it has one.

    Args:
        layouts: a result of `lk.coverage.search`, or several by name.
        title: the text above the plot.
    """
    named = layouts if isinstance(layouts, Mapping) else {getattr(layouts, "method", ""): layouts}
    if not named or not all(isinstance(each, Layout) for each in named.values()):
        raise InputError("cost_curve takes a result of lk.coverage.search, or several by name.")
    traces: list[dict[str, Any]] = []
    for name, layout in named.items():
        costs, shares = layout.curve.T
        line = {"mode": "lines+markers", "line": {"shape": "hv"}}
        traces.append({"type": "scatter", "name": plain(name), "x": costs, "y": 100 * shares, **line})
    goal, most = 100 * layout.coverage.target.frac, max(each.curve[-1, 0] for each in named.values())
    guides = {"target": ([0, most], [goal, goal], "dash")}
    bound = max(each.lower_bound or 0 for each in named.values())
    if 0 < bound < np.inf:
        guides["lower bound"] = ([bound, bound], [0, 100], "dot")
    for name, (x, y, dash) in guides.items():
        style = {"mode": "lines", "line": {"color": INK, "dash": dash, "width": 1.5}}
        traces.append({"type": "scatter", "name": name, "x": x, "y": y, **style})
    return figure(
        traces, title, 380, xaxis=axis("total cost"), yaxis=axis("points covered (%)", range=[0, 102])
    )


def save_coverage(
    result: Coverage | Layout,
    folder: str | os.PathLike[str],
    render: Literal["2d", "3d", "both", "none"] = "both",
    palette: Literal["coverage", "density"] = "coverage",
) -> list[Path]:
    """Write the pictures as pages that open offline, and return their paths.

    Args:
        result: from `lk.coverage.estimate` or `search`. A search also gets its cost curve.
        folder: where to write them.
        render: "2d" for the map, "3d" for the view in 3D, "both" or "none".
        palette: "coverage" shows gaps in orange and counts in blues; "density" runs from light to dark.
    """
    wanted, pages = as_choice(render, "render", RENDERS), {}
    if wanted in ("2d", "both"):
        pages["heatmap_2d"] = coverage_map(result, palette=palette)
    if wanted in ("3d", "both"):
        pages["coverage_3d"] = coverage_3d(result, palette=palette).update_layout(height=None)
    if wanted != "none" and isinstance(result, Layout):
        pages["cost_curve"] = cost_curve(result)
    for name, page in pages.items():
        page.update_layout(font_color="#333333", height=page.layout.height and 1.4 * page.layout.height)
        text = page.to_html(include_plotlyjs=True, config={"displaylogo": False}, default_height="96vh")
        write_whole(Path(folder) / f"{name}.html", text)
    return [Path(folder) / f"{name}.html" for name in pages]


def _panel(result: Coverage, z: float | None, arrow: float, *, named: bool) -> list[dict[str, Any]]:
    samples, hover = result.samples, "x %{x:.2f} m, y %{y:.2f} m: "
    if z is not None:
        x, y, counts = _plan.layer(result, z)
        field = {
            "type": "heatmap",
            "x": x,
            "y": y,
            "z": counts,
            "coloraxis": "coloraxis",
            "hoverongaps": False,
        }
        field["hovertemplate"] = hover + "%{z}<extra></extra>"
    else:
        shown = np.flatnonzero(samples.on_surface | (not samples.heights))
        shown = np.random.default_rng(0).permutation(shown)[:_MOST_DOTS]
        shown = shown[
            np.argsort(samples.points[shown, 2])
        ]  # the highest are drawn last, as if seen from above
        x, y, up = samples.points[shown].T
        marker = {
            "color": result.counts[shown],
            "coloraxis": "coloraxis",
            "size": 6,
            "line": {"color": INK, "width": 0.3},
        }
        field = {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, "showlegend": False}
        field["hovertemplate"], z = hover + "%{marker.color}<extra></extra>", float(np.median(up))
    x, y = _plan.path(result.geometry.section(z))
    walls = {"x": x, "y": y, "line": {"color": INK, "width": 1.2}, "hoverinfo": "skip", "showlegend": False}
    traces = [field, {"type": "scatter", "mode": "lines", **walls}]
    for index, sensor in enumerate(result.sensors):
        colour = SENSOR_COLORS[index % len(SENSOR_COLORS)]
        x, y = np.array([sensor.position[:2], sensor.position[:2] + 2 * arrow * sensor.heading]).T
        traces.append(
            {
                "type": "scatter",
                "mode": "lines+markers",
                "name": plain(sensor.label),
                "x": x,
                "y": y,
                "line": {"color": colour, "width": 3},
                "marker": {"size": [11, 0], "opacity": 1, "line": {"color": "black", "width": 1}},
                "legendgroup": str(index),
                "showlegend": named,
            }
        )
    return traces
