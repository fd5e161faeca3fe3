import numpy as np
import pytest
from PIL import Image

import labkit as lk
from labkit.errors import FileError, InputError

K = [[105.0, 0, 63.5], [0, 105.0, 47.5], [0, 0, 1]]


@pytest.fixture
def raw():
    return np.random.default_rng(0).integers(400, 60_000, (96, 128)).astype(np.uint16)


@pytest.mark.parametrize("name", ["d.png", "d.npy", "d.tiff", "DEPTH é.PNG"])
def test_a_saved_image_gives_opencvs_points_and_zero_is_no_depth(tmp_path, raw, name):
    raw[3, 5] = 0
    np.save(tmp_path / name, raw) if name.endswith("npy") else Image.fromarray(raw).save(tmp_path / name)
    frame = lk.Frame.from_images(tmp_path / name, K, depth_scale=1 / 5000)

    v, u = np.nonzero(raw)
    z = raw[v, u] / 5000
    assert np.isnan(frame.depth[3, 5]) and frame.depth.dtype == np.float32
    np.testing.assert_allclose(
        frame.points(), np.column_stack([(u - 63.5) * z / 105, (v - 47.5) * z / 105, z]), rtol=1e-6
    )


def test_a_picture_of_the_bench_survives_being_saved_as_a_camera_would(tmp_path, bench):
    taken = lk.capture(bench, "front", backend="rays")
    Image.fromarray(np.nan_to_num(taken.depth * 5000, posinf=0).round().astype(np.uint16)).save(
        tmp_path / "d.png"
    )
    Image.fromarray(taken.rgb).convert("RGBA").save(tmp_path / "c.png")
    real = lk.Frame.from_images(
        tmp_path / "d.png",
        taken.camera.to_opencv(),
        depth_scale=0.0002,
        rgb=tmp_path / "c.png",
        X_WC=taken.camera.X_WC,
    )

    red = (real.rgb[..., 0] > 100) & (real.rgb[..., 1] < 45)
    fit = lk.perception.fit_shape(real.points(red), lk.perception.Shape.box((0.04,) * 3))
    np.testing.assert_allclose(fit.position, (0.45, 0.12, 0.02), atol=2e-4)
    assert np.median(real.normals[taken.mask(geom="floor")][:, 2]) > 0.99
    with pytest.raises(InputError, match="real camera does not know"):
        real.mask(geom="red_cube")


def test_floats_are_metres_and_a_frame_without_colour_still_has_a_picture():
    frame = lk.Frame.from_images(np.tile(np.linspace(0, 2, 128), (96, 1)), K)
    assert frame.depth[0, -1] == 2 and not frame.rgb[:, 0].any()
    assert frame.rgb[0, 1, 0] > frame.rgb[0, -1, 0] > 0


@pytest.mark.parametrize(
    ("change", "says"),
    [
        (lambda raw: {"depth": raw.astype(np.uint8)}, "8 bits"),
        (lambda raw: {"depth": np.dstack([raw] * 3)}, "one number a pixel"),
        (lambda raw: {"depth": raw.view(np.int16)}, "below zero"),
        (lambda raw: {"depth_scale": None}, "give depth_scale"),
        (lambda raw: {"depth_scale": 5000}, "Pass 1 / 5000"),
        (lambda raw: {"depth": raw.astype(float), "depth_scale": None}, "unlikely to be metres"),
        (lambda raw: {"rgb": np.zeros((48, 64, 3), np.uint8)}, "64 x 48, but the depth is 128 x 96"),
        (lambda raw: {"rgb": raw}, "must be uint8"),
        (lambda raw: {"K": np.transpose(K)}, "transposed"),
        (lambda raw: {"depth": np.zeros((1, 9000), np.uint16)}, "limit"),
    ],
)
def test_what_does_not_fit_is_named(raw, change, says):
    with pytest.raises(InputError, match=says):
        lk.Frame.from_images(**{"depth": raw, "K": K, "depth_scale": 0.001} | change(raw))


@pytest.mark.parametrize("mode", ["L", "RGB", "P"])
def test_an_8_bit_file_is_refused(tmp_path, mode):
    Image.new(mode, (128, 96)).save(tmp_path / "d.png")
    with pytest.raises(InputError, match=r"d\.png has 8 bits"):
        lk.Frame.from_images(tmp_path / "d.png", K, depth_scale=0.001)


def test_a_whole_recording_in_one_npy_file_is_refused(tmp_path, raw):
    np.save(tmp_path / "all.npy", np.stack([raw] * 10))
    with pytest.raises(InputError, match="Save each frame by itself"):
        lk.Frame.from_images(tmp_path / "all.npy", K, depth_scale=0.001)


def test_a_missing_cut_or_pickled_file_is_refused(tmp_path, raw):
    Image.fromarray(raw).save(tmp_path / "cut.png")
    (tmp_path / "cut.png").write_bytes((tmp_path / "cut.png").read_bytes()[:5000])
    np.save(tmp_path / "objects.npy", np.array([{}]))
    for name in ("missing.png", "cut.png", "objects.npy"):
        with pytest.raises(FileError, match=name):
            lk.Frame.from_images(tmp_path / name, K, depth_scale=0.001)


@pytest.mark.parametrize(
    ("dtype", "wall", "mark", "scale"),
    [
        (np.uint16, 1500, 65535, 0.001),
        (">u2", 7500, 65535, 1 / 5000),
        (np.int16, 1500, 32767, 0.001),
        (np.int32, 1500, 65535, 0.001),
        (np.uint32, 1500, 2**32 - 1, 0.001),
        (np.float32, 1500, 65535, 0.001),
        (np.float32, 1500, 65536, 0.001),
        (np.float32, 1.5, np.finfo(np.float32).max, None),
        (np.float64, 1.5, np.finfo(np.float32).max, None),
        (np.float16, 1.5, 65.535, None),
        (np.float64, 1.5, np.float32(65.535), None),
        (np.float32, 1.5, 65535 / 5000, None),
        (np.float32, 1.5, np.inf, None),
        (np.float32, 1.5, -np.inf, None),
    ],
)
def test_a_sensors_mark_for_no_reading_is_nan(notices, dtype, wall, mark, scale):
    depth = np.full((96, 128), wall, dtype)
    depth[:60] = mark  # over half of the image, so that a median of every pixel would be the mark
    frame = lk.Frame.from_images(depth, K, depth_scale=scale)
    assert np.isnan(frame.depth[:60]).all()
    np.testing.assert_allclose(frame.points()[:, 2], np.full(36 * 128, 1.5))
    assert depth[0, 0] == np.array(mark, dtype) and not notices()


def test_a_depth_that_only_resembles_a_mark_is_kept(notices):
    ramp = np.arange(60_000, 60_000 + 96 * 128, dtype=np.int32).reshape(96, 128)
    assert np.isfinite(lk.Frame.from_images(ramp, K, depth_scale=1e-5).depth).all()
    up_to_65534 = (ramp - ramp.max() + 65534).astype(np.uint16)
    assert np.isfinite(lk.Frame.from_images(up_to_65534, K, depth_scale=0.001).depth).all()
    assert not notices()


def test_what_may_be_another_sensors_mark_is_kept_with_a_notice(notices):
    depth = np.full((96, 128), 1500, np.uint16)
    depth[:3] = 9999
    assert lk.Frame.from_images(depth, K, depth_scale=0.001).depth[0, 0] == pytest.approx(9.999)
    [message] = notices()
    assert "If 9999 is this sensor's mark" in message


@pytest.mark.parametrize(
    ("wall", "scale", "says"),
    [
        (np.float32(1.5), 0.001, "only 1.5 mm"),
        (np.float32(30), 0.001, "only 30 mm"),
        (np.uint16(1500), 1, "1500 m"),
        (np.float32(1500), 1, "1500 m"),
        (np.uint16(90), 1, "90 m"),
        (np.uint16(700), 0.0001, None),  # a close-range camera, at 7 cm
        (np.uint16(15_000), 1 / 256, None),  # a street
        (np.float32(1.5), 1, None),
        (np.float32(1500), 0.001, None),
    ],
)
def test_a_stated_scale_is_used_with_a_notice_if_it_is_unlikely(notices, wall, scale, says):
    frame = lk.Frame.from_images(np.full((96, 128), wall), K, depth_scale=scale)
    assert frame.depth[0, 0] == pytest.approx(float(wall) * scale)
    assert [says in message for message in notices()] == ([True] if says else [])


@pytest.mark.parametrize(
    "load",
    [
        lambda K, width, height: lk.Camera.from_opencv(K, width=width, height=height),
        lambda K, width, height: lk.Frame.from_images(np.ones((height, width)), K).camera,
    ],
)
@pytest.mark.parametrize(
    ("size", "f", "centre", "says"),
    [
        ((352, 94), 138, (170, 59.3), None),
        ((640, 480), 517.3, (318.6, 255.3), None),  # TUM RGB-D
        ((640, 480), 532.8, (342.5, 233.9), None),  # OpenCV's sample chessboards
        ((640, 480), 0.9, (319.5, 239.5), "must be in pixels"),
        ((640, 480), 16, (319.5, 239.5), "must be in pixels"),
        ((640, 480), 1400, (960, 720), "outside this 640 x 480 image, and suggests one of about 1920 x 1440"),
        ((640, 480), 600, (424, 240), "about 848 x 480"),
        ((640, 360), 600, (320, 240), "about 640 x 480"),
        ((480, 640), 600, (320, 240), "about 640 x 480"),
        ((640, 480), 600, (0.5, 0.5), "far from the middle"),
    ],
)
def test_a_camera_and_a_frame_judge_K_alike(notices, load, size, f, centre, says):
    K = [[f, 0, centre[0]], [0, f, centre[1]], [0, 0, 1]]
    np.testing.assert_allclose(load(K, *size).to_opencv(), K)
    assert [says in message for message in notices()] == ([True] if says else [])
