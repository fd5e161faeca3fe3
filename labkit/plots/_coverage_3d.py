"""Coverage in 3D: the world, each sensor's clipped view, and the points."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

from labkit._arguments import Array, as_choice
from labkit._coverage_looks import LEVELS, SENSOR_COLORS
from labkit.coverage import Coverage, Geometry, Layout, Sensor
from labkit.plots import _plan
from labkit.plots._cloud import _trace, cloud
from labkit.plots._style import INK, Figure, plain

_MOST_TRIANGLES = 60_000
_MOST_DOTS = 5000


def coverage_3d(
    result: Coverage | Layout,
    *,
    points: Literal["all", "missed", "none"] = "missed",
    palette: Literal["coverage", "density"] = "coverage",
    title: str = "",
) -> Figure:
    """The furniture, the walls in outline, and each sensor's view up to what it hits.

    A click on the legend hides or shows a part.

    Args:
        result: from `lk.coverage.estimate` or `search`.
        points: which show at first: "all", the "missed" ones that too few sensors see, or "none".
        palette: "coverage" shows gaps in orange and counts in blues; "density" runs from light to dark.
        title: the text above the plot.
    """
    result, colours = _plan.as_coverage(result), _plan.colours_of(palette)
    which = as_choice(points, "choice of points", ("all", "missed", "none"))
    geometry, box = result.geometry, _plan.frame_of(result)
    triangles, rgba = _furniture_in(geometry, box)
    traces = _by_colour(triangles, rgba)
    if len(triangles):
        box[0, 2] = min(box[0, 2], triangles[..., 2].min() - 0.01)
    if geometry.wall_top is not None:
        box[1, 2] = max(box[1, 2], geometry.wall_top + 0.01)
        traces.append(_trace("", _walls(geometry, box[0, 2] + 0.05, geometry.wall_top), **_line(INK, 2)))
    for index, sensor in enumerate(result.sensors):
        traces += _view(geometry, sensor, index)
    if which != "none":
        traces += _dots(result, colours, show_all=which == "all")
    view = cloud(bounds=box).add_traces(traces)
    eye = {"eye": {"x": 0.35, "y": -1.25, "z": 1.25}, "center": {"x": 0, "y": 0, "z": -0.2}}
    view.update_layout(scene_camera=eye, scene_zaxis_nticks=3, showlegend=True)
    if title:
        # The legend may take several rows, so it goes under the plot and leaves the top to the title.
        below = {"y": 0, "yanchor": "top"}
        view.update_layout(title_text=plain(title), margin_t=44, legend=below)
    return view


def _furniture_in(geometry: Geometry, box: Array) -> tuple[Array, Array]:
    """The triangles that reach into the box as seen from above, coarsened if there are too many, and their colours."""
    triangles, rgba = geometry.furniture()
    overlaps = (triangles.max(axis=1) >= box[0]) & (triangles.min(axis=1) <= box[1])
    kept = overlaps[:, :2].all(axis=1)
    triangles, rgba = triangles[kept], rgba[kept]

    # Vertex clustering: triangles whose corners merge vanish, and their neighbours close the gap.
    cube_size = np.ptp(box, axis=0).max() / 1000
    while len(triangles) > _MOST_TRIANGLES:
        triangles = _merged_corners(triangles, cube_size)
        edges = triangles - np.roll(triangles, 1, axis=1)
        kept = np.linalg.norm(edges, axis=2).min(axis=1) > 0
        triangles, rgba = triangles[kept], rgba[kept]
        cube_size *= 1.5
    return triangles, rgba


def _merged_corners(triangles: Array, cube_size: float) -> Array:
    """The triangles, with all the corners in each cube of a grid moved onto one of them."""
    corners = triangles.reshape(-1, 3)
    cubes = np.floor(corners / cube_size).astype(np.int64)
    cube_numbers = cubes @ (1, 2**21, 2**42)  # numbers sort far faster than rows
    _, first_in_cube, cube_of = np.unique(cube_numbers, return_index=True, return_inverse=True)
    return corners[first_in_cube[cube_of]].reshape(-1, 3, 3)


def _by_colour(triangles: Array, rgba: Array) -> list[dict[str, Any]]:
    shades, shade_of = np.unique((255 * rgba[:, :3]).astype(int), axis=0, return_inverse=True)
    # With its usual epsilon, Plotly leaves small triangles unlit.
    look = {"flatshading": True, "lighting": {"ambient": 0.7, "facenormalsepsilon": 0}}
    return [
        _mesh(triangles[shade_of.ravel() == index], color=f"rgb({r},{g},{b})", **look)
        for index, (r, g, b) in enumerate(shades)
    ]


def _view(geometry: Geometry, sensor: Sensor, index: int) -> list[dict[str, Any]]:
    """A sensor's translucent view, that view's edges, and a marker."""
    colour = SENSOR_COLORS[index % len(SENSOR_COLORS)]
    group = {"legendgroup": f"sensor {index}"}
    surface, far = geometry.view_of(sensor)
    rim = np.vstack([far[0], far[:, -1], far[-1, ::-1], far[::-1, 0]])
    corners = far[[0, 0, -1, -1], [0, -1, 0, -1]]
    rays = _plan.path(np.stack([np.broadcast_to(sensor.position, (4, 3)), corners], axis=1)).T
    marker = {"color": colour, "size": 5, "symbol": "diamond", "line": {"color": "black", "width": 1}}
    return [
        _mesh(surface, color=colour, opacity=0.14, lighting={"ambient": 1, "diffuse": 0}, **group),
        _trace("", np.vstack([rays, rim]), **_line(colour, 3), **group),
        _trace(sensor.label, sensor.position[None], mode="markers", marker=marker, **group),
    ]


def _dots(result: Coverage, colours: tuple[str, ...], *, show_all: bool) -> list[dict[str, Any]]:
    """Some of the points, in a trace for each count of sensors."""
    some = np.random.default_rng(0).permutation(len(result.samples))[:_MOST_DOTS]
    level = np.minimum(result.counts[some], len(colours) - 1)
    traces = []
    for count, colour in enumerate(colours):
        points = result.samples.points[some[level == count]]
        if len(points):
            visible = True if show_all or count < result.target.k else "legendonly"
            style = {"mode": "markers", "marker": {"color": colour, "size": 2}, "visible": visible}
            traces.append(_trace(f"seen by {LEVELS[count]}", points, **style))
    return traces


def _mesh(triangles: Array, **style: Any) -> dict[str, Any]:
    vertices, corners = np.unique(triangles.reshape(-1, 3).astype(np.float32), axis=0, return_inverse=True)
    x, y, z = np.ascontiguousarray(vertices.T)
    i, j, k = np.ascontiguousarray(corners.reshape(-1, 3).T, np.uint32)
    return {"type": "mesh3d", "x": x, "y": y, "z": z, "i": i, "j": j, "k": k, "hoverinfo": "skip", **style}


def _line(colour: str, width: float) -> dict[str, Any]:
    return {"mode": "lines", "line": {"color": colour, "width": width}, "hoverinfo": "skip"}


def _walls(geometry: Geometry, floor: float, top: float) -> Array:
    """The walls' outlines at their feet and at their tops."""
    outlines = []
    for z in (floor, top - 0.02):
        segments = geometry.section(z, furniture=False)
        outlines.append(np.dstack([segments, np.full((len(segments), 2), z)]))
    return _plan.path(np.vstack(outlines)).T
