import numpy as np
import pytest
from PIL import Image

import labkit as lk
from labkit.errors import FileError, InputError
from labkit.recordings import load_cloud

POINTS = [[0.5, 1, 2], [3, 4, -5.25]]
COLOURS = [[255, 128, 1], [0, 7, 200]]
PLY = (
    "ply\nformat ascii 1.0\ncomment by Zoë\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
    "property uchar red\nproperty uchar green\nproperty uchar blue\nproperty int label\nend_header\n"
    "0.5 1 2 255 128 1 4\nnan nan nan 0 0 0 5\n3 4 -5.25 0 7 200 6\n"
)
PCD_HEADER = (
    "# .PCD v0.7\nVERSION 0.7\nFIELDS x y z rgb label\nSIZE 4 4 4 4 4\nTYPE F F F {} U\nCOUNT 1 1 1 1 1\n"
    "WIDTH 3\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS 3\nDATA {}\n"
)
PCD_ROWS = "0.5 1 2 {} 4\nnan nan nan 0 5\n3 4 -5.25 {} 6\n"
PACKED = np.array([0xFF8001, 0x0007C8], np.uint32)
PCD = PCD_HEADER.format("U", "ascii") + PCD_ROWS.format(*PACKED)


def assert_is_the_sample(cloud):
    assert cloud.points.tolist() == POINTS and cloud.rgb.tolist() == COLOURS
    assert cloud.fields["label"].tolist() == [4, 6] and cloud.valid is None


@pytest.mark.parametrize(
    "text",
    [
        PLY,
        PCD,
        PCD_HEADER.format("F", "ascii") + PCD_ROWS.format(*PACKED),
        PCD_HEADER.format("F", "ascii") + PCD_ROWS.format(*PACKED | 0xFF000000),
        PCD_HEADER.format("F", "ascii") + PCD_ROWS.format(*(f"{each:.9g}" for each in PACKED.view("f4"))),
        PCD.replace("COUNT 1 1 1 1 1\n", ""),
    ],
)
@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", " \r\n\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode("cp1252"),
        lambda text: text.replace(" ", "\t").rstrip().encode("utf-16"),
    ],
)
def test_text_clouds_as_people_save_them(tmp_path, text, saved):
    (tmp_path / "cloud").write_bytes(saved(text))
    assert_is_the_sample(load_cloud(tmp_path / "cloud"))


def test_binary_clouds(tmp_path):
    rows = [(*POINTS[0], PACKED[0], 4), (np.nan, 0, 0, 0, 5), (*POINTS[1], PACKED[1], 6)]
    content = PCD_HEADER.format("F", "binary").encode() + np.array(rows, "<f4,<f4,<f4,<u4,<u4").tobytes()
    (tmp_path / "a.pcd").write_bytes(content)
    assert_is_the_sample(load_cloud(tmp_path / "a.pcd"))

    rows = [(*POINTS[0], *COLOURS[0], 4), (np.inf, 0, 0, 0, 0, 0, 5), (*POINTS[1], *COLOURS[1], 6)]
    header = PLY.partition("0.5")[0].replace("ascii", "binary_big_endian")
    (tmp_path / "a.ply").write_bytes(header.encode() + np.array(rows, ">f4,>f4,>f4,u1,u1,u1,>i4").tobytes())
    assert_is_the_sample(load_cloud(tmp_path / "a.ply"))

    lk.perception.write_ply(tmp_path / "b.ply", POINTS, COLOURS)
    assert load_cloud(tmp_path / "b.ply").rgb.tolist() == COLOURS
    for name, row_bytes in (("a.pcd", 20), ("a.ply", 19)):
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:-row_bytes])
        with pytest.raises(FileError, match=f"{name} is damaged"):
            load_cloud(tmp_path / name)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PCD.rpartition("3 4")[0], "holds 2 points, and its header states 3"),
        (PLY.rpartition("3 4")[0], "damaged"),
        (PCD.replace("POINTS 3", "POINTS 99999999999"), "limit"),
        (PLY.replace("vertex 3", "vertex 99999999999"), "cut short"),
        (PCD.replace("x y z", "a b c"), "no x, y and z"),
        ("1 2 3\n", "not a PLY or PCD"),
        ("", "not a PLY or PCD"),
    ],
)
def test_a_bad_cloud_is_refused_with_its_cause(tmp_path, text, message):
    (tmp_path / "cloud").write_bytes(text.encode())
    with pytest.raises(FileError, match=message):
        load_cloud(tmp_path / "cloud")


def test_an_organised_cloud_gives_its_frame_back(tmp_path):
    def cloud_of(points):
        header = (
            "FIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH 8\nHEIGHT 6\nPOINTS 48\nDATA binary\n"
        )
        (tmp_path / "a.pcd").write_bytes(header.encode() + points.astype("<f4").tobytes())
        return load_cloud(tmp_path / "a.pcd")

    z = np.random.default_rng(0).uniform(1, 2, (6, 8))
    z[2, 3], z[0, 0] = np.nan, 0
    v, u = np.indices(z.shape)
    points = np.dstack([(u - 3.2) / 9 * z, (v - 2.6) / 11 * z, z])
    frame = cloud_of(points).to_frame()
    np.testing.assert_allclose(frame.camera.to_opencv(), [[9, 0, 3.2], [0, 11, 2.6], [0, 0, 1]], atol=1e-4)
    np.testing.assert_allclose(frame.depth, np.where(z > 0, z, np.nan), rtol=1e-6)
    with pytest.raises(InputError, match="optical frame"):
        cloud_of(points[..., [2, 0, 1]]).to_frame()


def test_a_real_compressed_cloud_matches_its_images(real_data):
    cloud = load_cloud(real_data("osd") / "test22.pcd")
    frame = cloud.to_frame()
    np.testing.assert_allclose(frame.camera.to_opencv()[:2], [[525, 0, 319.5], [0, 525, 239.5]], atol=0.01)
    images = real_data("osd_images")
    np.testing.assert_allclose(
        np.nan_to_num(frame.depth), np.array(Image.open(images / "test22_depth.png")) / 1000, atol=1e-5
    )
    assert ((cloud.image("label") >= 10) == (np.array(Image.open(images / "test22_labels.png")) >= 2)).all()
    colour_error = frame.rgb.astype(int) - np.array(Image.open(images / "test22_rgb.jpg"))
    assert np.abs(colour_error).mean() < 4
