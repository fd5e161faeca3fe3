"""Hand-eye calibration against rigs whose truth is known. The rigs use SciPy's transforms, and none of labkit's."""

import contextlib
import zipfile

import numpy as np
import pytest
from scipy.interpolate import make_interp_spline
from scipy.spatial.transform import Rotation, Slerp

import labkit as lk
from labkit.calibration import hand_eye
from labkit.errors import FileError, InputError

EPOCH = 1_700_000_000.0


def pose(rotvec, position):
    rotations = Rotation.from_rotvec(rotvec).as_matrix()
    X = np.zeros((*rotations.shape[:-2], 4, 4))
    X[..., :3, :3], X[..., :3, 3], X[..., 3, 3] = rotations, position, 1
    return X


def rows_of(times, poses):
    return np.column_stack([times, poses[:, :3, 3], Rotation.from_matrix(poses[:, :3, :3]).as_quat()])


def changed(rows, change):
    return rows_of(rows[:, 0], change(pose(Rotation.from_quat(rows[:, 4:]).as_rotvec(), rows[:, 1:4])))


class Rig:
    """A hand that points down and sways, with a camera or a target on it. X is what it carries, and Y is fixed."""

    def __init__(self, seed=0, *, mount="hand", sway=(0.3, 0.3, 0.5), pace=lambda t: t):
        self.rng = rng = np.random.default_rng(seed)
        self.mount, self.pace = mount, pace
        self.X = pose((*rng.uniform(-0.2, 0.2, 2), rng.uniform(-3, 3)), rng.uniform(-0.08, 0.08, 3))
        self.Y = pose((0, 0, rng.uniform(-3, 3)), (0.5, 0.05, 0))
        self.sizes = np.array([*sway, 0.08, 0.08, 0.08]) / 2
        self.speeds, self.phases = rng.uniform(0.4, 1.8, (3, 6)), rng.uniform(0, 7, (3, 6))

    def X_BH(self, times):
        wave = self.sizes * np.sin(self.pace(times)[:, None, None] * self.speeds + self.phases).sum(axis=1)
        return pose((np.pi, 0, 0), (0.5, 0, 0.55)) @ pose(wave[:, :3], wave[:, 3:])

    def X_TC(self, times, noise=1.0):
        M = np.linalg.inv(self.Y) @ self.X_BH(times) @ self.X
        errors = self.rng.normal(0, noise, (2, len(times), 3))
        return pose(0.003 * errors[0], 0.001 * errors[1]) @ (M if self.mount == "hand" else np.linalg.inv(M))

    def logs(self, offset=0.04, rates=(50, 30), seconds=20, noise=1.0):
        hand_times, times = (np.arange(0, seconds, 1 / rate) for rate in rates)
        camera = rows_of(EPOCH + times - offset, self.X_TC(times, noise))
        return rows_of(EPOCH + hand_times, self.X_BH(hand_times)), camera

    def check(self, found, offset=0.04, mm=1.0, deg=0.1, ms=2.0):
        poses = (found.X_HC, found.X_BT) if self.mount == "hand" else (found.X_HT, found.X_BC)
        for X, truth in zip(poses, (self.X, self.Y), strict=True):
            assert 1000 * np.linalg.norm(X[:3, 3] - truth[:3, 3]) < mm
            assert np.degrees(Rotation.from_matrix(X[:3, :3].T @ truth[:3, :3]).magnitude()) < deg
        assert 1000 * abs(found.time_offset - offset) <= ms


@pytest.mark.parametrize("mount", ["hand", "beside"])
def test_both_mountings_are_solved(mount, notices):
    rig = Rig(1, mount=mount)
    rig.check(hand_eye(*rig.logs(noise=0), mount=mount), mm=0.05, deg=0.005, ms=0.05)
    found = hand_eye(*rig.logs(), mount=mount)
    rig.check(found)
    assert found.scatter == pytest.approx(0.001 * np.sqrt(3), rel=0.1)
    assert found.scatter_deg == pytest.approx(np.degrees(0.003) * np.sqrt(3), rel=0.1)
    assert 5e-5 < found.uncertainty < 1e-3 and not found.is_outlier.any() and not notices()
    with pytest.raises(InputError, match="changes as the arm moves"):
        getattr(found, "X_BC" if mount == "hand" else "X_HC")


@pytest.mark.parametrize(
    ("offset", "rates"), [(-0.7, (500, 15)), (6.3, (10, 60)), (EPOCH - 12.5, (125, 30)), (-3600, (30, 30))]
)
def test_any_offset_and_any_rates(offset, rates):
    rig = Rig(2)
    rig.check(hand_eye(*rig.logs(offset, rates)), offset)


def test_a_slow_camera_and_a_short_overlap():
    rig = Rig(3)
    rig.check(hand_eye(*rig.logs(2.2, (50, 1), 40)), 2.2, mm=3, deg=0.3, ms=6)
    hand, camera = rig.logs(-4, seconds=60)
    rig.check(hand_eye(hand[:2000], camera[700:]), -4)


def test_a_messy_log_gives_the_same_answer():
    rig = Rig(4)
    hand, camera = rig.logs(seconds=40)
    rng = rig.rng
    flipped, tilted, wild = np.split(rng.permutation(len(camera))[:360], 3)
    flipped = np.append(flipped, np.arange(300, 340))
    camera[flipped] = changed(camera[flipped], lambda X: pose((0, 0, np.pi), (0, 0, 0)) @ X)
    camera[tilted] = changed(camera[tilted], lambda X: pose((0.3, 0, 0), (0, 0, 0)) @ X)
    camera[wild, 1:4] += rng.normal(0, 0.3, (len(wild), 3))
    outlier_times = camera[[*flipped, *tilted], 0]
    hand[::97, 1] += 0.2
    hand[1::7, 0] = hand[:-1:7, 0][: len(hand[1::7])]  # repeated stamps, with other poses
    hand[5, 0] = camera[9, 0] = 0
    camera[40:60, 1:] = np.nan
    camera[70:80, 1:] = 0
    hand, camera = np.delete(hand, np.s_[600:800], 0), np.delete(camera, np.s_[900:1000], 0)
    hand, camera = (rng.permutation(np.vstack([rows, rows[::3]])) for rows in (hand, camera))
    for rows in (hand, camera):
        rows[:, 4:] *= rng.choice([-1, 1], (len(rows), 1))

    found = hand_eye(hand, camera)
    rig.check(found, ms=4)
    assert found.is_outlier[np.isin(found.times, outlier_times)].all()
    assert not ((found.times > EPOCH + 12) & (found.times < EPOCH + 15.9)).any()  # the hand's gap


@pytest.mark.parametrize(("share", "length"), [(0.03, 1), (0.2, 1), (0.01, 8)])
def test_wild_rows_of_the_hand_do_not_hold_the_offset_back(share, length):
    rig = Rig(13)
    hand, camera = rig.logs(-0.017)
    is_wild = np.convolve(rig.rng.random(len(hand)) < share, np.ones(length), "same") > 0
    hand[is_wild, 1:4] += rig.rng.normal(0, 0.1, (is_wild.sum(), 3))
    hand[is_wild, 4:] = Rotation.random(is_wild.sum(), rng=rig.rng).as_quat()
    rig.check(hand_eye(hand, camera), -0.017)


@pytest.mark.slow
@pytest.mark.parametrize("mount", ["hand", "beside"])
def test_95_of_100_noisy_rigs_are_within_a_millimetre_and_a_tenth_of_a_degree(mount):
    passed = 0
    for seed in range(1000, 1100):
        rig = Rig(seed, mount=mount)
        offset = rig.rng.uniform(-0.5, 0.5)
        with contextlib.suppress(AssertionError):
            rig.check(hand_eye(*rig.logs(offset), mount=mount), offset)
            passed += 1
    print(f"{passed} of 100")
    assert passed >= 95


def test_the_real_arm(real_data, tmp_path, notices):
    with zipfile.ZipFile(next(real_data("hand_eye").glob("*.zip"))) as archive:
        paths = [archive.extract(name, tmp_path) for name in sorted(archive.namelist())]
    found = hand_eye(*paths)
    assert found.time_offset == pytest.approx(-0.017, abs=0.005) and not notices()

    # The scatter is worked out afresh, over every row that is half a second inside the hand's recording.
    hand, camera = (np.loadtxt(path, delimiter=",") for path in paths)
    inside = camera[(camera[:, 0] > hand[0, 0] + 0.5) & (camera[:, 0] < hand[-1, 0] - 0.5)]
    times = inside[:, 0] + found.time_offset
    turns = Slerp(hand[:, 0], Rotation.from_quat(hand[:, 4:]))(times).as_rotvec()
    X_BH = pose(turns, make_interp_spline(hand[:, 0], hand[:, 1:4], k=1)(times))
    X_TC = pose(Rotation.from_quat(inside[:, 4:]).as_rotvec(), inside[:, 1:4])
    targets = (X_BH @ found.X_HC @ np.linalg.inv(X_TC))[:, :3, 3]
    assert np.sqrt(targets.var(axis=0).sum()) < 0.0036
    with pytest.raises(InputError, match="wrong way round"):
        hand_eye(hand, changed(camera, np.linalg.inv))


def test_a_long_wait_before_the_motion_and_a_motion_that_repeats():
    rig = Rig(5, pace=lambda t: np.maximum(t - 80, 0))
    rig.check(hand_eye(*rig.logs(1.5, seconds=100)), 1.5)
    rig = Rig(5, pace=lambda t: 3 * np.sin(t))
    rig.check(hand_eye(*rig.logs(0.3, seconds=40)), 0.3, mm=1.5)


def test_stamps_in_nanoseconds_and_a_known_offset():
    rig = Rig(6)
    hand, camera = rig.logs()
    assert hand_eye(hand, camera, time_offset=0.041).time_offset == 0.041
    hand[:, 0] *= 1e9
    rig.check(hand_eye(hand, camera))


def test_separate_stops_are_paired_by_stamp_or_in_order():
    rig = Rig(7)
    times = np.arange(20) * 5.0
    X_BH, X_TC = rig.X_BH(times), rig.X_TC(times, 0.1)
    rig.check(hand_eye(rows_of(times, X_BH), rows_of(times + 0.3, X_TC)[np.arange(20) % 6 > 0]), 0, ms=0)
    rig.check(hand_eye(rows_of(times, X_BH), rows_of(times - 100, X_TC)), 100)
    X_TC[3] = np.nan
    X_TC[8] = X_TC[9]
    rig.check(hand_eye(X_BH, list(X_TC)), 0, ms=0)
    rig.check(hand_eye(X_BH[:3], rig.X_TC(times[:3], 0)), 0, ms=0)


def test_a_camera_that_looks_only_while_the_hand_stands_still_cannot_give_the_offset(notices):
    rig = Rig(8, pace=lambda t: 3 * (t // 2 + np.minimum(t % 2, 1)))
    hand, camera = rig.logs(0, seconds=40, noise=0.1)
    rig.check(hand_eye(hand, camera[45::60]), 0, ms=500)
    assert "cannot fix the clock offset" in notices()[0]


@pytest.mark.parametrize(
    ("sway", "message"), [((0, 0, 0), "hardly turns"), ((0, 0, 0.8), r"one axis only, \(0, 0, 1\)")]
)
def test_motions_that_leave_the_answer_open_are_refused(sway, message):
    with pytest.raises(InputError, match=message):
        hand_eye(*Rig(sway=sway).logs())


def test_noise_in_the_hand_does_not_pass_for_a_second_axis():
    rig = Rig(sway=(0, 0, 0.8))
    hand, camera = rig.logs(rates=(30, 30), offset=0)
    hand = changed(hand, lambda X: X @ pose(rig.rng.normal(0, 0.017, (len(X), 3)), (0, 0, 0)))
    with pytest.raises(InputError, match="one axis only"):
        hand_eye(hand, camera)


def test_a_weak_motion_gets_a_notice(notices):
    hand_eye(*Rig(sway=(0.03, 0.03, 0.8)).logs(rates=(50, 2), noise=3))
    assert "fix the position only to about" in notices()[0]


@pytest.mark.parametrize("mount", ["hand", "beside"])
def test_poses_the_wrong_way_round_are_named(mount, notices):
    hand, camera = Rig(9, mount=mount).logs()
    inverse_hand, inverse_camera = changed(hand, np.linalg.inv), changed(camera, np.linalg.inv)
    other = "beside" if mount == "hand" else "hand"
    for logs, given in (
        ((inverse_hand, camera), mount),
        ((hand, inverse_camera), mount),
        ((hand, camera), other),
    ):
        with pytest.raises(InputError, match=r"^One set of poses is the wrong way round"):
            hand_eye(*logs, mount=given)
    hand_eye(inverse_hand, inverse_camera, mount=mount)
    assert "wrong way round" in notices()[0]


def test_swapped_arguments_are_named():
    rig = Rig(9)
    hand, camera = rig.logs()
    hand = changed(
        hand, lambda X: X @ pose((np.pi, 0, 0), (0, 0, 0))
    )  # a hand frame whose z points up the arm
    hand_eye(hand, camera)
    with pytest.raises(InputError, match="Swap them"):
        hand_eye(camera, hand)


def test_other_conventions_are_named(notices):
    hand, camera = Rig(10).logs()
    w_first = [0, 1, 2, 3, 7, 4, 5, 6]
    for logs, message in (
        ((hand[:, w_first], camera), "of `hand` seem to have w first"),
        ((hand, camera[:, w_first]), "of `camera` seem to have w first"),
        ((hand[:, w_first], camera[:, w_first]), "of `hand` and `camera` seem"),
        ((hand * (1, 1e3, 1e3, 1e3, 1, 1, 1, 1), camera), r"were (99\d|100\d)[.\d]* times as large"),
        ((hand[:, [0, 4, 5, 6, 7, 1, 2, 3]], camera), "not a unit quaternion"),
        ((hand, Rig(11).logs()[1]), "not describe one rigid motion"),
        ((hand[:2], camera), "at least 3"),
        ((hand[:, 1:], camera), r"shape \(N, 8\)"),
    ):
        with pytest.raises(InputError, match=message):
            hand_eye(*logs)
    with pytest.raises(InputError, match="Fewer than 3"):
        hand_eye(hand, camera, time_offset=100)
    hand_eye(hand, camera * (1, 1.1, 1.1, 1.1, 1, 1, 1, 1))
    assert "were 0.9" in notices()[0]


ROS_HEADER = "%time,field.header.seq,field.header.stamp,field.header.frame_id," + ",".join(
    f"field.pose.{name}"
    for name in [*(f"position.{a}" for a in "xyz"), *(f"orientation.{a}" for a in "xyzw")]
)
FORMS = {
    "plain": ("", lambda r: ", ".join(r)),
    "tum": ("# poses\n# timestamp tx ty tz qx qy qz qw\n", lambda r: "  ".join(r)),
    "german": (
        "\ufeffMessung 3\r\n\r\nZeit;a;b;c;d;e;f;g\r\n",
        lambda r: ";".join(r).replace(".", ",") + ";\r",
    ),
    "tabs": ("", lambda r: "\t".join(r).replace(".", ",")),
    "quoted": ("", lambda r: ",".join(f'"{cell.replace(".", ",")}"' for cell in r)),
    "w first": (
        ",Time (s),X [m],Y [m],Z [m],qw,qx,qy,qz\n",
        lambda r: ",".join(["7", *r[:4], r[7], *r[4:7]]),
    ),
    "a header in words": ("# pose: t [s], x [m], y [m], z [m], qx, qy, qz, qw\n", " ".join),
    "w first, under spaces": ("# t x y z qw qx qy qz\n", lambda r: ",".join([*r[:4], r[7], *r[4:7]])),
    "seconds and nanoseconds": (
        "header.stamp.sec,header.stamp.nanosec,x,y,z,qx,qy,qz,qw\n",
        lambda r: ",".join([*r[0].split("."), *r[1:]]),
    ),
    "bare names": ("t,x,y,z,x,y,z,w\n", ",".join),
    "rostopic": (ROS_HEADER + "\n", lambda r: ",".join(["5", "1", r[0].replace(".", ""), "base", *r[1:]])),
}


def write(path, rows, header="", line=",".join):
    path.write_bytes((header + "".join(line([f"{v:.9f}" for v in row]) + "\n" for row in rows)).encode())
    return path


@pytest.mark.parametrize("form", FORMS)
def test_a_table_is_read_however_it_was_saved(form, tmp_path):
    rig = Rig(12)
    hand, camera = rig.logs(rates=(20, 5), noise=0.1)
    rig.check(hand_eye(str(write(tmp_path / "hand.csv", hand, *FORMS[form])), camera))


def test_a_damaged_table_is_named_but_a_cut_last_line_is_only_left_out(tmp_path, notices):
    rig = Rig(12)
    hand, camera = rig.logs(rates=(20, 5), noise=0.1)
    path = write(tmp_path / "hand.csv", hand)
    text = path.read_text()
    path.write_text(text[:-40])
    rig.check(hand_eye(path, camera))
    assert "last line" in notices()[0]
    path.write_text(text.replace(f"{hand[0, 2]:.9f}", "", 1))  # an empty cell costs only its row
    rig.check(hand_eye(path, camera))
    for damaged, message in (
        (text.replace("\n", "\n1,2,3,oops,0,0,0,1\n", 1), "line 2, has 'oops'"),
        (text.replace("\n", ",0\n"), "has 9 columns"),
        ("", "holds no poses"),
    ):
        path.write_text(damaged)
        with pytest.raises(FileError, match=message):
            hand_eye(path, camera)
    with pytest.raises(lk.LabkitError, match="Cannot read"):
        hand_eye(tmp_path / "absent.csv", camera)
