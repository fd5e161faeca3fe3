import pickle
import tracemalloc

import numpy as np
import OpenEXR
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import labkit as lk
from labkit.errors import FileError, InputError
from labkit.recordings import load
from labkit.recordings._contents import pair_by_time

START = 1305031229.5


def save(path, pixels):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".npy":
        np.save(path, pixels)
    elif path.suffix == ".exr":
        OpenEXR.File({}, {"Z": pixels}).write(str(path))
    else:
        Image.fromarray(pixels).save(path, "PNG")


@pytest.fixture
def tum(tmp_path, shots):
    """Depth at 30 Hz, and colour 10 ms earlier. The camera moves along x at 1 m/s, and turns about z at 1 rad/s."""

    def write(count=6, shape=(24, 32), name="walk"):
        folder = tmp_path / name
        lists = {"depth": "# depth maps\n", "rgb": "# color images\n"}
        for index in range(count):
            for kind, early, pixels in (
                ("depth", 0, 5 * shots.millimetres(index, shape)),
                ("rgb", 0.01, shots.colour(index, shape)),
            ):
                save(folder / kind / f"{index}.png", pixels)
                lists[kind] += f"{START + index / 30 - early:.6f} {kind}/{index}.png\n"
        for kind, text in lists.items():
            (folder / f"{kind}.txt").write_text(text)
        times = [*np.arange(0, 0.2, 0.01), 0.19, 1.0]
        rows = [f"{START + t:.4f} {t} 0 0 0 0 {np.sin(t / 2)} {np.cos(t / 2)}\n" for t in times]
        (folder / "groundtruth.txt").write_text("".join(rows))
        return folder

    return write


def test_a_tum_folder_is_a_sequence_of_frames(tum, shots, notices):
    recording = load(tum(), shots.K)
    assert len(recording) == 6
    assert shots.seen(recording) == [(i, i) for i in range(6)]
    assert shots.seen(recording[1::2][::-1]) == [(5, 5), (3, 3), (1, 1)]
    assert shots.seen(pickle.loads(pickle.dumps(recording[4:]))) == [(4, 4), (5, 5)]
    assert recording[np.int64(-1)].time == pytest.approx(START + 5 / 30, abs=1e-6)
    assert np.isnan(recording[0].depth[0, 1]) and recording.camera.cx == 16
    assert not recording.problems and not notices()
    with pytest.raises(IndexError, match="walk has 6"):
        recording[6]


def test_true_poses_are_interpolated_but_not_across_a_gap(tum, shots):
    recording = load(tum(), shots.K)
    for index, X_WC in enumerate(recording.true_poses()):
        expected = lk.geometry.pose(lk.geometry.rotation_z(index / 30), (index / 30, 0, 0))
        np.testing.assert_allclose(X_WC, expected, atol=1e-5)
    assert np.isnan(recording.true_poses([START - 1, START + 0.5, START + 2])).all()
    np.testing.assert_array_equal(recording[3].camera.X_WC, np.eye(4))


def test_a_missing_or_damaged_image_is_named_and_costs_only_itself(tum, shots, notices):
    folder = tum(8)
    (folder / "depth/0.png").write_bytes((folder / "depth/0.png").read_bytes()[:60])
    (folder / "depth/2.png").unlink()
    (folder / "rgb/3.png").unlink()
    (folder / "rgb/4.png").write_bytes(b"")
    save(folder / "depth/5.png", shots.millimetres(5, (10, 10)))
    recording = load(folder, shots.K)
    assert "depth/2.png is missing" in notices()[0]
    assert shots.seen(recording) == [(1, 1), (3, None), (4, None), (6, 6), (7, 7)]
    assert "0.png" in notices()[0]
    assert len(recording.problems) == 5
    for name in ("depth/0.png", "depth/2.png", "rgb/3.png", "rgb/4.png", "depth/5.png"):
        assert name in " ".join(recording.problems).replace("\\", "/")
    with pytest.raises(FileError, match=r"0\.png"):
        recording[0]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").replace("/", "\\").encode("utf-16"),
        lambda text: text.replace(" ", ",").encode("utf-8-sig"),
        lambda text: text.replace(" ", " \t").replace("\n", "  # note\n\n").encode(),
        lambda text: "\n".join(2 * text.splitlines()[::-1]).encode(),
    ],
)
def test_lists_as_people_save_them(tum, shots, saved):
    folder = tum(3)
    clean = load(folder, shots.K).true_poses()
    for path in folder.glob("*.txt"):
        path.write_bytes(saved(path.read_text()))
    recording = load(folder, shots.K)
    assert shots.seen(recording) == [(0, 0), (1, 1), (2, 2)] and not recording.problems
    np.testing.assert_array_equal(recording.true_poses(), clean)


@pytest.mark.parametrize(
    ("depth", "colour"),
    [
        ("depth/{}.png", "color/{}.png"),
        ("depth/{:05}.npy", "image/{}.png"),
        ("frame-{:06}.depth.png", "frame-{:06}.color.png"),
        ("results/depth{:06}.exr", "results/frame{:06}.jpg"),
        ("rgbd_{}_Depth.PNG", "rgbd_{}_RGB.npy"),
        ("aligned_depth_to_color/d{}.png", "color/c{}.png"),
    ],
)
def test_numbered_images_are_paired_and_ordered_by_number(tmp_path, shots, depth, colour):
    for index in (8, 9, 10):
        millimetres = shots.millimetres(index)
        save(tmp_path / depth.format(index), millimetres.astype("f4") if "exr" in depth else millimetres)
        save(tmp_path / colour.format(index), shots.colour(index))
    save(tmp_path / "depth_colormap/8.png", shots.colour(0))
    (tmp_path / "._depth_8.png").write_bytes(b"macOS")
    recording = load(tmp_path, shots.K, depth_scale=0.001, fps=10)
    assert shots.seen(recording) == [(8, 8), (9, 9), (10, 10)] and not recording.problems
    np.testing.assert_allclose(recording.times, [0.8, 0.9, 1.0])


@pytest.mark.parametrize(
    "name",
    [
        lambda t: f"{t:.6f}",
        lambda t: f"cam0_{round(t * 1e3)}",
        lambda t: f"scan_{t * 1e3:.3f}",
        lambda t: f"{round(t * 1e6)}000",
        lambda t: f"{t:.6f}000".replace(".", "_"),
    ],
)
def test_stamped_images_are_paired_by_time(tmp_path, shots, name):
    for index in range(4):
        save(tmp_path / "depth" / f"{name(START + index / 10)}.png", shots.millimetres(index))
        late = 0.04 if index == 2 else 0.008
        save(tmp_path / "rgb" / f"{name(START + index / 10 + late)}.png", shots.colour(index))
    recording = load(tmp_path, shots.K, depth_scale=0.001)
    assert shots.seen(recording) == [(0, 0), (1, 1), (2, None), (3, 3)]
    np.testing.assert_allclose(recording.times - START, [0, 0.1, 0.2, 0.3], atol=1e-5)
    assert shots.seen(load(tmp_path, shots.K, depth_scale=0.001, max_gap=0.045))[2] == (2, 2)


def test_a_gap_in_the_numbers_is_named_and_shifts_no_pair(tmp_path, shots):
    for index in range(6):
        save(tmp_path / f"depth_{index}.npy", shots.millimetres(index) / 1000)
        save(tmp_path / f"rgb_{index}.png", shots.colour(index))
    (tmp_path / "depth_2.npy").unlink()
    (tmp_path / "rgb_4.png").unlink()
    recording = load(tmp_path, shots.K)
    assert shots.seen(recording) == [(0, 0), (1, 1), (3, 3), (4, None), (5, 5)]
    assert recording.problems[0] == "Frame 2 is missing, between depth_1.npy and depth_3.npy."
    assert "depth_4.npy has no colour image." in recording.problems
    assert recording[0].time is None


def test_wrong_arguments_fail_when_the_recording_is_opened(tmp_path, shots):
    with pytest.raises(FileError, match="holds no recording"):
        load(tmp_path, shots.K)
    save(tmp_path / "depth/0.png", shots.millimetres(0))
    with pytest.raises(InputError, match="which camera"):
        load(tmp_path, depth_scale=0.001)
    with pytest.raises(InputError, match="give depth_scale"):
        load(tmp_path, shots.K)
    with pytest.raises(InputError, match="camera is 640 x 480"):
        load(tmp_path, lk.Camera.from_fovy(45, np.eye(4)), depth_scale=0.001)
    with pytest.raises(InputError, match="matches depth='dpeth'"):
        load(tmp_path, shots.K, depth="dpeth")
    save(tmp_path / "depth_filtered/0.png", shots.millimetres(7))
    with pytest.raises(InputError, match="more than one series of depth"):
        load(tmp_path, shots.K, depth_scale=0.001)
    assert shots.seen(load(tmp_path, shots.K, depth_scale=0.001, depth="depth_filtered")) == [(7, None)]


def test_an_exr_of_colours_is_not_taken_for_depth(tmp_path, shots):
    channels = {name: np.full((24, 32), value, "f4") for name, value in zip("RGB", (1, 2, 3), strict=True)}
    OpenEXR.File({}, channels).write(str(tmp_path / "depth.exr"))
    with pytest.raises(InputError, match="channels B, G, R differ"):
        load(tmp_path, shots.K)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(*2 * [st.lists(st.integers(0, 200), unique=True, max_size=12)])
def test_pairs_are_near_in_time_and_use_no_colour_twice(depths, colours):
    entries = pair_by_time([(t, t) for t in depths], [(t, t) for t in colours], 10)
    paired = [entry for entry in entries if entry.rgb is not None]
    assert [entry.time for entry in entries] == sorted(depths)
    assert all(abs(entry.rgb - entry.time) <= 10 for entry in paired)
    assert len({entry.rgb for entry in paired}) == len(paired)
    assert all(entry.rgb == entry.time for entry in entries if entry.time in colours)


def test_memory_stays_flat_at_ten_times_the_length(tum):
    def peak(count):
        folder = tum(count, (240, 320), name=f"walk{count}")
        tracemalloc.start()
        assert sum(1 for _ in load(folder, [[300, 0, 160], [0, 300, 120], [0, 0, 1]])) == count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    peak(2)  # so that imports count in neither
    assert peak(60) < 1.1 * peak(6)


def test_the_real_tum_sequence(real_data, notices):
    recording = load(real_data("tum_fr1_rpy"))
    assert len(recording) == 150 and not notices()
    assert np.ptp(recording.times) == pytest.approx(4.97, abs=0.01)
    assert (recording.camera.fx, recording.camera.cy) == (517.3, 255.8)
    steps = np.diff(recording.true_poses()[:, :3, 3], axis=0)
    assert np.linalg.norm(steps, axis=1).sum() == pytest.approx(0.50, abs=0.01)
    assert sum(frame.has_rgb for frame in recording[:20]) == 2


def test_the_real_d435_frames(real_data):
    K = [[921, 0, 642], [0, 921, 359], [0, 0, 1]]
    recording = load(real_data("d435"), K, depth="*transparent-depth*")
    assert len(recording) == 4 and not recording.problems
    assert recording[0].has_rgb and recording[0].depth[300, 300] == pytest.approx(0.658, abs=0.001)


def test_a_simulated_frame_has_the_scenes_time(bench):
    bench.data.time = 1.5
    assert lk.capture(bench, "front", 16, backend="rays").altered().time == 1.5


def test_a_list_past_the_limit_is_refused_before_any_image_is_looked_for(tmp_path):
    (tmp_path / "depth.txt").write_text("1.0 depth/1.png\n" * 1_000_001)
    with pytest.raises(lk.LabkitError, match="over the limit of 1,000,000 lines"):
        lk.recordings.load(tmp_path)
