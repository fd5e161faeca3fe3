import itertools
import re

import numpy as np
import pytest
from PIL import ImageColor

import labkit as lk
from labkit._coverage_looks import PALETTES
from labkit.coverage import Placement, estimate, sample

#: Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
DEFICIENCIES = {
    "none": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}


@pytest.fixture(scope="module")
def result():
    flat = lk.Scene.load("flat")
    sensors = [
        Placement("d455", (6.3, 0.3, 2.4), (0, 0.6, 0.7), label="</script><b>bed"),
        Placement("mid360", (3, 3, 2.4), (3.14159, 0, 0)),
    ]
    return estimate(flat, sensors, sample(flat, "both"))


@pytest.mark.parametrize("palette", PALETTES)
@pytest.mark.parametrize("deficiency", DEFICIENCIES)
def test_counts_stay_apart_with_colour_blindness(palette, deficiency):
    linear = (np.array([ImageColor.getrgb(each) for each in PALETTES[palette]]) / 255) ** 2.2
    seen = (linear @ np.transpose(DEFICIENCIES[deficiency])).clip(0, 1) ** (1 / 2.2)
    assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(seen, 2)) > 0.2


def test_the_map_puts_each_count_at_its_place(result):
    maps = [trace for trace in lk.plots.coverage_map(result).data if trace.type == "heatmap"]
    assert sum(np.isfinite(trace.z).sum() for trace in maps) == np.sum(~result.samples.on_surface)
    for (x, y, z), count in list(zip(result.samples.points, result.counts, strict=True))[:3000:37]:
        trace = maps[result.samples.heights.index(z)]
        assert trace.z[list(trace.y).index(y), list(trace.x).index(x)] == count


def test_the_3d_view_stops_a_frustum_at_the_bedrooms_walls(result):
    frustum = next(trace for trace in lk.plots.coverage_3d(result).data if trace.legendgroup == "sensor 0")
    assert min(frustum.x) > 6 and 10.9 < max(frustum.x) < 11 and min(frustum.z) >= 0


def test_a_dense_mesh_is_drawn_with_fewer_triangles_and_no_holes(monkeypatch):
    monkeypatch.setattr("labkit.plots._coverage_3d._MOST_TRIANGLES", 2000)
    ball = '<mesh name="ball" builtin="sphere" params="4" scale="0.5 0.5 0.5"/>'  # 5,120 triangles
    geom = '<geom type="mesh" mesh="ball" pos="0 0 0.5"/>'
    scene = lk.Scene.from_xml(f"<mujoco><asset>{ball}</asset><worldbody>{geom}</worldbody></mujoco>")
    figure = lk.plots.coverage_3d(estimate(scene, [], [(-1, -1, 0), (1, 1, 1)]))

    (mesh,) = figure.select_traces({"type": "mesh3d"})
    vertices = np.column_stack([mesh.x, mesh.y, mesh.z])
    a, b, c = vertices[mesh.i], vertices[mesh.j], vertices[mesh.k]
    area = np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2
    assert len(a) <= 2000
    assert area == pytest.approx(4 * np.pi * 0.5**2, rel=0.03)


def test_pages_open_offline_and_labels_stay_text(result, tmp_path):
    paths = lk.plots.save_coverage(result, tmp_path / "new")
    assert [path.name for path in paths] == ["heatmap_2d.html", "coverage_3d.html"]
    for path in paths:
        text = path.read_text(encoding="utf-8")
        assert (
            not re.search(r"<script[^>]*\ssrc=", text) and "Plotly.newPlot" in text and "<b>bed" not in text
        )


def test_ones_own_points_and_an_empty_layout_can_be_drawn(bench, tmp_path):
    points = np.random.default_rng(0).uniform(0.1, 0.5, (50, 3))
    for offered in ([Placement.look_at("d415", (1, 0, 1), (0.3, 0.3, 0.3))], [Placement("d415", (9, 0, 1))]):
        layout = lk.coverage.search(bench, "frac=0.5", points, candidates=offered, method="milp")
        assert len(lk.plots.coverage_map(layout).data[0].x) == 50
        assert lk.plots.cost_curve(layout).data[0].y[-1] == pytest.approx(100 * layout.fraction)
        assert len(lk.plots.save_coverage(layout, tmp_path)) == 3
