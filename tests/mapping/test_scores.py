"""ATE, RPE and trajectory files, against cases with known answers, and against evo."""

from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import labkit as lk
from labkit import mapping
from labkit.errors import FileError, InputError
from labkit.geometry import pose
from labkit.recordings import load_trajectory, save_trajectory

DATA = Path(__file__).with_name("data")


def some_poses(count, seed):
    rng = np.random.default_rng(seed)
    return np.array([pose(R, rng.normal(0, 1, 3)) for R in Rotation.random(count, rng).as_matrix()])


def test_the_scores_are_those_that_evo_printed():
    """From evo 1.38.1: `evo_ape tum truth.txt estimate.txt -a`, and `evo_rpe` with `--delta N --all_pairs`."""
    _, X_WC = load_trajectory(DATA / "estimate.txt")
    _, truth = load_trajectory(DATA / "truth.txt")
    assert mapping.ate(X_WC, truth) == pytest.approx(0.071843, abs=1e-6)
    assert mapping.rpe(X_WC, truth) == pytest.approx((0.054071, 0.049636), abs=1e-6)
    assert mapping.rpe(X_WC, truth, delta=4) == pytest.approx((0.113028, 0.097519), abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_the_choice_of_world_changes_no_score(seed):
    X_WC, truth, (X_VW,) = some_poses(9, seed), some_poses(9, seed + 10), some_poses(1, seed + 20)
    assert mapping.ate(X_VW @ truth, truth) < 1e-9 and max(mapping.rpe(X_VW @ truth, truth)) < 1e-9
    assert mapping.ate(X_VW @ X_WC, truth) == pytest.approx(mapping.ate(X_WC, truth))


def test_neither_a_scale_nor_a_mirror_is_forgiven():
    truth = some_poses(20, 0)
    doubled, mirrored = truth.copy(), truth.copy()
    doubled[:, :3, 3] *= 2
    mirrored[:, 0, 3] *= -1
    assert mapping.ate(doubled, truth) == pytest.approx(np.sqrt(truth[:, :3, 3].var(axis=0).sum()))
    assert mapping.ate(mirrored, truth) > 1


def test_missing_estimates_are_left_out_aloud(notices):
    truth = some_poses(6, 0)
    X_WC = truth.copy()
    X_WC[1::2] = np.nan
    assert mapping.ate(truth, X_WC) < 1e-9 and not notices()
    assert mapping.ate(X_WC, truth) < 1e-9 and "3 of the 6" in notices()[0]
    with pytest.raises(InputError, match="both known"):
        mapping.rpe(X_WC, truth)
    with pytest.raises(InputError, match="same times"):
        mapping.ate(truth[:5], truth)


@pytest.mark.parametrize("seed", range(5))
def test_a_file_reads_back_in_order_without_the_unknown_poses(tmp_path, seed):
    X_WC = some_poses(7, seed)
    X_WC[3] = np.nan
    times = 1305031229 + np.random.default_rng(seed).uniform(0, 1, 7)
    save_trajectory(tmp_path / "path.txt", times, X_WC)
    order = [i for i in np.argsort(times) if i != 3]
    read_times, read = load_trajectory(tmp_path / "path.txt")
    assert (read_times == times[order]).all() and read == pytest.approx(X_WC[order], abs=1e-8)


def test_the_layout_is_tums_and_poses_are_interpolated(tmp_path):
    save_trajectory(
        tmp_path / "path.txt", [1, 2], [np.eye(4), pose(lk.geometry.rotation_z(np.pi / 2), (1, 2, 3))]
    )
    assert np.loadtxt(tmp_path / "path.txt")[1] == pytest.approx([2, 1, 2, 3, 0, 0, 0.5**0.5, 0.5**0.5])
    _, (halfway, later) = load_trajectory(tmp_path / "path.txt", [1.5, 2.5])
    assert (
        halfway == pytest.approx(pose(lk.geometry.rotation_z(np.pi / 4), (0.5, 1, 1.5)))
        and np.isnan(later).all()
    )


def test_bad_files_and_times_are_named(tmp_path, notices):
    path = tmp_path / "path.txt"
    for times in ([1, 1], [1, np.nan]):
        with pytest.raises(InputError, match="time of its own"):
            save_trajectory(path, times, some_poses(2, 0))
    path.write_text("1 0 0 0 0 1 0 0 0 0 1 0\n" * 3)
    with pytest.raises(FileError, match="line 1"):
        load_trajectory(path)
    path.write_text("1,0,0,0,0,0,0,1\r\n2 0 0\r\n3\t0 0 0 0 0 0 1\r\n")
    assert list(load_trajectory(path)[0]) == [1, 3] and "line 2" in notices()[0]


@pytest.mark.parametrize(
    "header", ["# t x y z qw qx qy qz", "#timestamp,p_x [m],p_y [m],p_z [m],q_w [],q_x [],q_y [],q_z []"]
)
def test_a_header_that_puts_w_first_is_refused(tmp_path, header):
    (tmp_path / "path.txt").write_text(f"{header}\n1 0 0 0 1 0 0 0\n2 0 0 0 1 0 0 0\n")
    with pytest.raises(FileError, match="w first"):
        load_trajectory(tmp_path / "path.txt")
