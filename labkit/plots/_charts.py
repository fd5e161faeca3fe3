"""Flat charts: lines and points, bars, and maps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike

from labkit._arguments import as_array, as_number
from labkit.plots._style import Figure, axis, colorbar, figure, plain

Series = Mapping[str, tuple[ArrayLike, ArrayLike]]


def chart(
    *,
    lines: Series | None = None,
    points: Series | None = None,
    x_label: str,
    y_label: str,
    title: str = "",
    log: bool = False,
    equal: bool = False,
) -> Figure:
    """Named series as lines and as points.

    Args:
        lines: for each name, `(x, y)`, each (N,), to join with a line.
        points: for each name, `(x, y)`, each (N,), to draw as dots.
        x_label: what x measures, with its unit.
        y_label: what y measures, with its unit.
        title: the figure's title.
        log: whether both axes are logarithmic.
        equal: whether both axes have one scale, which keeps shapes true.
    """
    traces = []
    for mode, series in (("lines", lines), ("markers", points)):
        for name, (x, y) in (series or {}).items():
            x = as_array(np.ravel(x), f"x of {name!r}", (None,), finite=False)
            y = as_array(np.ravel(y), f"y of {name!r}", (len(x),), finite=False)
            marker = {"size": 10 if len(x) <= 20 else 6}
            traces.append(
                {"type": "scatter", "mode": mode, "name": plain(name), "x": x, "y": y, "marker": marker}
            )
    scale: dict[str, Any] = {"type": "log", "dtick": "D2"} if log else {}
    if log and hasattr(go.layout.XAxis, "minorloglabels"):  # which Colab's Plotly 5 lacks
        scale["minorloglabels"] = "complete"
    yaxis = axis(y_label, **scale, **({"scaleanchor": "x"} if equal else {}))
    return figure(traces, title, 380, xaxis=axis(x_label, **scale), yaxis=yaxis, showlegend=True)


def bars(series: Mapping[str, ArrayLike], *, labels: Sequence[str], y_label: str, title: str = "") -> Figure:
    """Groups of bars, with one bar from each series in each group.

    Args:
        series: for each name, (N,) heights.
        labels: the N groups' names.
        y_label: what the heights measure, with its unit.
        title: the figure's title.
    """
    heights = {
        name: as_array(values, f"The series {name!r}", (len(labels),), finite=False)
        for name, values in series.items()
    }
    is_crowded = len(series) * len(labels) > 12
    has_a_tall_one = any((abs(values) >= 10).any() for values in heights.values())
    decimals = 1 if is_crowded or has_a_tall_one else 2
    traces = [
        {
            "type": "bar",
            "name": plain(name),
            "x": [plain(label) for label in labels],
            "y": values,
            "texttemplate": f"%{{y:.{decimals}f}}",
            "textposition": "outside",
            "cliponaxis": False,
            "marker": {"line": {"width": 0}},
        }
        for name, values in heights.items()
    ]
    return figure(traces, title, 340, xaxis={"type": "category"}, yaxis=axis(y_label))


def heatmap(
    x: ArrayLike,
    y: ArrayLike,
    values: ArrayLike,
    *,
    label: str,
    limits: tuple[float, float] | None = None,
    log: bool = False,
    crosses: Series | None = None,
    title: str = "",
) -> Figure:
    """A map of numbers over the world's x and y.

    Args:
        x: (nx,) metres: the cells' centres.
        y: (ny,) metres: the cells' centres.
        values: (ny, nx). NaN leaves a cell empty.
        label: what the values measure, with its unit.
        limits: (lowest, highest) values of the colour scale; by default, those in `values`.
        log: whether the colours are spaced by ratio. It needs `limits`.
        crosses: for each name, `(x, y)`, each (N,) in metres, to mark on the map.
        title: the figure's title.
    """
    x, y = as_array(x, "x", (None,)), as_array(y, "y", (None,))
    z = as_array(values, "values", (len(y), len(x)), finite=False)
    low, high = limits or (None, None)
    traces: list[dict[str, Any]] = [
        {
            "type": "heatmap",
            "x": x,
            "y": y,
            "z": z,
            "zmin": low,
            "zmax": high,
            "colorscale": "Viridis",
            "colorbar": colorbar(label),
            "hovertemplate": "x %{x:.3f} m, y %{y:.3f} m: %{z:.2f}<extra></extra>",
        }
    ]
    if log:
        low, high = (as_number(end, "Each of the limits of a log scale", above=0) for end in (low, high))
        ticks = 10.0 ** np.arange(np.ceil(np.log10(low)), np.floor(np.log10(high)) + 1)
        traces[0] |= {
            "z": np.log10(np.maximum(z, low)),
            "zmin": np.log10(low),
            "zmax": np.log10(high),
            "customdata": z,
            "colorbar": colorbar(label, tickvals=np.log10(ticks), ticktext=[f"{tick:g}" for tick in ticks]),
            "hovertemplate": "x %{x:.3f} m, y %{y:.3f} m: %{customdata:.2f}<extra></extra>",
        }
    for name, (at_x, at_y) in (crosses or {}).items():
        marker = {"symbol": "x", "color": "#e8412c", "size": 7, "line": {"color": "white", "width": 0.5}}
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": plain(name),
                "x": at_x,
                "y": at_y,
                "marker": marker,
            }
        )
    tight = {"constrain": "domain", "showgrid": False, "zeroline": False}
    return figure(
        traces,
        title,
        420,
        xaxis=axis("x (m)", range=_edges(x), **tight),
        yaxis=axis("y (m)", range=_edges(y), scaleanchor="x", **tight),
        legend={"orientation": "h", "y": 1, "yanchor": "bottom"},
        showlegend=bool(crosses),
    )


def _edges(centres: np.ndarray) -> list[float] | None:
    if len(centres) < 2:
        return None
    return [1.5 * centres[0] - 0.5 * centres[1], 1.5 * centres[-1] - 0.5 * centres[-2]]
