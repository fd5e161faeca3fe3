from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import labkit as lk
from labkit.errors import FileError
from labkit.splats import Splats, render

ONE = {"x": 1, "y": 2, "z": 3, "f_dc_0": 1, "f_dc_1": 0, "f_dc_2": -1, "opacity": 0, "scale_0": 0, "scale_1": -1, "scale_2": -2, "rot_0": 0, "rot_1": 3, "rot_2": 0, "rot_3": 4}  # fmt: skip


def ply(fields, rows=3, count=None, form="binary_little_endian"):
    head = ["ply", f"format {form} 1.0", f"element vertex {rows if count is None else count}"]
    head += [*(f"property float {name}" for name in fields), "end_header", ""]
    values = np.tile(list(fields.values()), (rows, 1))
    text = "".join(" ".join(map(str, row)) + "\n" for row in values).encode()
    return "\n".join(head).encode() + (
        text if form == "ascii" else values.astype(">f4" if "big" in form else "<f4").tobytes()
    )


@pytest.fixture
def load(tmp_path):
    def loaded(content):
        (tmp_path / "a.ply").write_bytes(content)
        return Splats.load(tmp_path / "a.ply")

    return loaded


@pytest.mark.parametrize("form", ["binary_little_endian", "binary_big_endian", "ascii"])
def test_fields_are_read_by_name_and_decoded(load, form):
    fields = dict(reversed((ONE | {"nx": 0} | {f"f_rest_{i}": i for i in range(9)}).items()))
    splats = load(ply(fields, form=form))
    assert len(splats) == 3
    assert_allclose(splats.positions[0], (1, 2, 3))
    assert_allclose(splats.colors[0], (0.78209479, 0.5, 0.21790521), atol=1e-6)
    assert_allclose(splats.sigmas[0], np.exp([0, -1, -2]), rtol=1e-6)
    assert_allclose(splats.quaternions[0], (0, 0.6, 0, 0.8))
    assert splats.opacities[0] == 0.5
    assert splats.harmonics[0, :, 0].tolist() == [0, 1, 2], "red comes first"


@pytest.mark.parametrize("line_end", [b" \r\n", b"\n\n"])
def test_a_text_file_may_have_stray_spaces_and_blank_lines(load, line_end):
    splats = load(ply(ONE, form="ascii").replace(b"\n", line_end))
    assert_allclose(splats.positions, [(1, 2, 3)] * 3)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (ply(ONE)[:-10], "is truncated: it ends after 2 splats"),
        (ply(ONE)[:60], "is truncated: it ends inside its header"),
        (ply(ONE, count=5, form="ascii"), "is truncated"),
        (ply(ONE, rows=0), "holds no splats: it has no vertices"),
        (ply({"x": 0, "y": 0, "z": 0}), "holds no splats.*plain point cloud"),
        (ply(ONE | {"x": np.nan}), "holds no splats that can be drawn"),
        (ply(ONE | {"f_rest_0": 0}), "has 1 f_rest fields"),
        (ply(ONE, count=10**12), "over the limit of 10 million"),
        (b"", "is empty"),
        (b"\x89PNG", "is not a .ply file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_its_fault(load, content, said):
    with pytest.raises(FileError, match=f"a.ply.*{said}"):
        load(content)


@pytest.mark.parametrize(
    ("name", "count", "terms"), [("playbot_31k", 31_000, None), ("playbot_8k_sh2", 8406, 8)]
)
def test_trained_files(name, count, terms):
    path = Path(__file__).parents[3] / "shared" / "data" / "splats" / f"{name}.ply"
    if not path.is_file():
        pytest.skip("the trained splat files are not beside this checkout")
    splats = Splats.load(path).placed((0, 0, 0), height=1)
    assert len(splats) == count and (
        splats.harmonics is None if terms is None else splats.harmonics.shape[1] == terms
    )
    camera = lk.Camera.look_at((3, 0, 0.5), (0, 0, 0.5), width=160)
    seen = (render(splats, camera, background=(255, 0, 255)) != (255, 0, 255)).any(axis=2)
    assert 0.05 < seen.mean() < 0.6 and not seen[:10].any()
