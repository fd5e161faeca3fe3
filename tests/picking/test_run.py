import numpy as np
import pytest

import labkit as lk
from labkit import binpick
from labkit.binpick import run_episode
from labkit.picking._monitor import anomalies
from labkit.picking._verify import held


@pytest.mark.parametrize("gripper", ["floating", "ur5"])
def test_a_policy_that_names_no_target_is_credited_with_what_it_held(block, grasp_at, gripper):
    cell = block(gripper)
    (attempt,) = run_episode(cell, grasp_at).attempts
    assert (attempt.target, attempt.verified, attempt.lifted, attempt.released) == (
        "toy_block",
        True,
        True,
        True,
    )
    assert cell.scene.pose("toy_block")[:3, 3] == pytest.approx((0.565, -0.42, 0.02), abs=0.01)
    assert 0 < attempt.physics.gripper_depth < 0.001 and attempt.physics.finite


def test_a_load_that_rattles_as_the_fingers_close_is_still_credited(block, grasp_at, monkeypatch):
    readings = iter([lambda cell: None])  # the first finds no contact
    monkeypatch.setattr("labkit.picking._run.held", lambda cell: next(readings, held)(cell))
    (attempt,) = run_episode(block("floating"), grasp_at).attempts
    assert (attempt.target, attempt.verified) == ("toy_block", True)


@pytest.mark.parametrize(
    ("cause", "where", "options"),
    [
        ("missed", {"x": 0.1}, {}),
        ("blocked", {"opening": 0.02, "z": 0.018}, {}),
        ("slipped", {}, {"force": 3, "friction": 0.02}),
        ("jammed", {"x": 0.205, "z": 0.05, "opening": 0.03}, {}),  # it has hold of the bin's wall
        ("unreachable", {"y": 0.9}, {"gripper": "ur5"}),
        ("nudged", {"z": 0.054, "opening": 0.001, "drag": (0.02, 0)}, {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_failure_is_named_and_the_next_attempt_can_succeed(block, grasp_at, cause, where, options):
    cell = block(**options)
    episode = run_episode(cell, lambda: grasp_at(**where), 1)
    assert [(a.cause, a.lifted) for a in episode.attempts] == [(cause, False)]
    assert episode.verified == 0 and cause in binpick.CAUSES
    if cause != "slipped":
        assert run_episode(cell, binpick.Expert(cell)).verified == 1


@pytest.mark.parametrize(("height", "cause"), [(0.06, "slipped"), (None, "dropped")])
def test_the_expert_notices_a_lost_load(block, height, cause):
    cell, kicks = block(), []

    def kick():  # pulled from the fingers once: as it rises, or on the way to the tray
        x, _, z = cell.robot.pose[:3, 3]
        if cell.robot.gap < 0.041 and (z > height if height else x > 0.3) and not kicks:
            kicks.append(cell.scene.place("toy_block", (0.1, 0, 0.021), yaw=0.3))

    cell.robot.watchers.append(kick)
    assert [a.cause for a in run_episode(cell, binpick.Expert(cell)).attempts] == [cause, None]


def test_delivering_another_object_than_the_one_named_does_not_count(laid_out, grasp_at):
    cell = binpick.Cell(
        laid_out(("toy_block", 0, 0, (0, 0, 0)), ("soap", 0.13, 0, (0, 0, 0))), "floating", looks=False
    )
    (attempt,) = run_episode(cell, lambda: grasp_at(target="soap"), 1).attempts
    assert (attempt.cause, attempt.released, attempt.lifted) == ("in_bin", True, False)
    assert attempt.physics.ejected == ("toy_block",) and attempt.physics.neighbour_speed > 0.3


def test_an_object_cannot_be_counted_twice(laid_out, grasp_at):
    cell = binpick.Cell(
        laid_out(("toy_block", 0, 0, (0, 0, 0)), ("toy_block", 0.13, 0, (0, 0, 0))), "floating", looks=False
    )
    grasps = iter([grasp_at(target="toy_block"), grasp_at(x=0.13, target="toy_block")])
    assert [a.verified for a in run_episode(cell, lambda: next(grasps), 2).attempts] == [True, False]


def test_no_grasp_and_a_blow_up_end_the_episode(block, grasp_at, monkeypatch, tmp_path):
    assert [a.cause for a in run_episode(block(), lambda: None).attempts] == ["no_grasp"]
    monkeypatch.chdir(tmp_path)  # MuJoCo writes a log
    cell = block()
    cell.robot.watchers.append(lambda: cell.scene.data.qvel.fill(np.nan))
    (attempt,) = run_episode(cell, grasp_at).attempts
    assert attempt.cause == "blew_up" and not attempt.physics.finite


def test_the_monitor_measures_an_overlap_between_objects(laid_out, grasp_at):
    heap = laid_out(("toy_block", 0, 0, (0, 0, 0)), ("toy_block", 0.033, 0, (0, 0, 0)))
    (attempt,) = run_episode(
        binpick.Cell(heap, "floating", looks=False), lambda: grasp_at(x=-0.15), 1
    ).attempts
    assert attempt.physics.object_depth == pytest.approx(0.007, abs=2e-4)


def test_a_fall_is_no_anomaly_but_a_launch_is():
    t = np.arange(0, 0.4, 0.01)[:, None]
    assert anomalies(1 - 4.905 * t**2, 9.81 * t, 0.01) == 0
    assert anomalies(2 * t - 4.905 * t**2, np.abs(2 - 9.81 * t), 0.01) == 16  # until it slows to 0.5 m/s


def test_a_policy_must_return_a_grasp(block):
    with pytest.raises(lk.LabkitError, match="must return a Grasp or None, not ndarray"):
        run_episode(block(), lambda: np.eye(4))


def test_an_empty_bin_takes_no_attempt_and_says_so(caplog, monkeypatch):
    monkeypatch.setattr("labkit._notices._said", set())
    cell = binpick.Cell(binpick.Heap((), np.empty((0, 4, 4)), binpick.SHALLOW_BIN), looks=False)
    assert binpick.Expert(cell)() is None
    episode = run_episode(cell, binpick.Expert(cell))
    assert episode.attempts == ()
    assert "the bin was empty" in repr(episode) and "make a new `Cell`" in caplog.text
