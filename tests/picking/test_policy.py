"""The policy interface: what a policy is told, what it may ask for, and what results say of it."""

import gc
import json
import threading
import types

import mujoco
import numpy as np
import pytest

import labkit as lk
from labkit import binpick
from labkit.binpick import Look, Policy, Sensor, run_episode
from labkit.errors import InputError

ABOVE = (0, 0, 0.8)
EVERY_REAL_SENSOR = [
    Sensor("wrist_camera", lk.noise.d415(), width=160),
    Sensor("fixed_camera", position=ABOVE, width=160),
    Sensor("pads", 0.01),
    Sensor("wrist_force", 0.2),
    Sensor("joint_angles", 0.001),
]


class Script(Policy):
    """Returns its actions in turn and then None, and keeps all that it is told."""

    def __init__(self, sensors, *actions):
        self.sensors, self.actions, self.seen, self.felt = sensors, list(actions), [], []

    def choose(self, reading):
        self.seen.append(reading)
        return self.actions.pop(0) if self.actions else None

    def secure(self, reading):
        self.felt.append(reading)
        return True


def reachable(root):
    """Everything that can be got from `root` through attributes, items and closures, short of classes and modules."""
    seen, todo = {}, [root]
    while todo:
        each = todo.pop()
        if id(each) not in seen and not isinstance(each, type | types.ModuleType):
            seen[id(each)] = each
            todo += each.__closure__ or () if isinstance(each, types.FunctionType) else gc.get_referents(each)
            todo += [each.base] if isinstance(each, np.ndarray) else []
    return list(seen.values())


def leaks(value):
    secret = mujoco.MjModel | mujoco.MjData | lk.Scene | binpick.Cell | binpick.Heap | binpick.Object
    return [e for e in reachable(value) if isinstance(e, secret) or (type(e) is str and "toy_block" in e)]


def test_nothing_that_a_policy_is_given_leads_to_the_simulation(block, grasp_at):
    cell = block("ur5", pads=True)
    policy = Script(EVERY_REAL_SENSOR, Look((0, 0, 0.5)), grasp_at(x=0.1), grasp_at())
    assert [a.cause for a in run_episode(cell, policy).attempts] == ["missed", None]
    assert len(policy.seen) == 3 and policy.felt and not leaks(policy)
    frames = [frame for reading in policy.seen for frame in (reading.frame, *reading.other_frames)]
    assert len(frames) == 6 and all((frame.object_id == -1).all() for frame in frames)
    arrays = [each for each in reachable(policy) if isinstance(each, np.ndarray)]
    data = cell.scene.data
    assert not any(
        np.shares_memory(a, b) for a in arrays for b in (data.qpos, data.sensordata, data.site_xpos)
    )
    assert leaks(lk.capture(cell.scene, "outside", 8)), "the search does find a scene where there is one"


@pytest.mark.parametrize(
    ("sensors", "filled"),
    [
        ([], set()),
        ([Sensor("wrist_camera", width=32)], {"frame"}),
        ([Sensor("pads")], {"pads"}),
        ([Sensor("wrist_force")], {"force"}),
        ([Sensor("joint_angles")], {"q", "X_WT", "gap"}),
        ([Sensor("true_state")], {"truth"}),
    ],
)
def test_only_what_is_declared_is_read(block, sensors, filled):
    policy = Script(sensors)
    run_episode(block("ur5", pads=True), policy)
    given = {name for name, value in vars(policy.seen[0]).items() if value is not None}
    assert given == filled | {"bin", "tray", "history", "other_frames"}


def test_the_true_state_is_a_copy_that_cannot_change_the_cell(block):
    cell = block("ur5")
    cell.scene.place("toy_block", (0.1, 0.02, 0.02))
    policy = Script([Sensor("true_state")])
    run_episode(cell, policy)
    truth = policy.seen[0].truth
    assert truth.X_WO[0, :3, 3] == pytest.approx((0.1, 0.02, 0.02))
    real = (cell, cell.robot, cell.scene, cell.scene.model, cell.scene.data, cell.heap, cell.tray)
    assert not {id(each) for each in real} & {id(each) for each in reachable(truth)}
    assert truth.scene.data.model is not cell.scene.model
    truth.scene.place("toy_block", truth.next_spot)
    truth.scene.model.body("toy_block").mass = 9
    assert cell.in_bin == ["toy_block"] and cell.scene.model.body("toy_block").mass < 0.1


@pytest.mark.parametrize("gripper", ["ur5", "floating"])
def test_a_look_shows_what_a_wall_hid_from_the_look_before(laid_out, gripper):
    heap = laid_out(("toy_block", 0.05, 0.04, (0, 0, 0)), bin=binpick.Bin(0.4, 0.128, 0.15))
    looks = Look((0, 0.2, 0.42), (0, 0, 0.1)), Look((0.05, -0.05, 0.5), (0.05, 0.04, 0.04))
    policy = Script([Sensor("wrist_camera", width=320)], *looks)
    episode = run_episode(binpick.Cell(heap, gripper, looks=False), policy)
    assert policy.seen[-1].history == ((looks[0], None), (looks[1], None)) and episode.time[-1] > 1
    counts = []
    for look, reading in zip(looks, policy.seen[1:], strict=True):
        camera = reading.frame.camera
        assert camera.position == pytest.approx(look.eye, abs=0.002)
        assert camera.project(look.target) == pytest.approx((camera.cx, camera.cy), abs=1.5)
        points = reading.frame.points()
        counts.append(np.all(np.abs(points - (0.05, 0.04, 0.04)) < (0.02, 0.02, 0.001), axis=1).sum())
    # The top is 40 mm square, and 0.47 m from the second place.
    assert counts[0] == 0 and counts[1] == pytest.approx((0.04 * camera.fx / 0.47) ** 2, rel=0.2)


def test_the_wrist_camera_is_the_one_on_the_hand_and_up_is_heeded(block):
    cell = block("ur5")
    policy = Script([Sensor("wrist_camera", width=32)], Look((0, 0, 0.5), up=(1, 0, 0)))
    run_episode(cell, policy)
    X_WC = policy.seen[1].frame.camera.X_WC
    mujoco.mj_forward(cell.scene.model, cell.scene.data)
    assert X_WC[:3, 3] == pytest.approx(cell.scene.data.camera("wrist/depth").xpos, abs=1e-6)
    assert -X_WC[:3, 1] == pytest.approx((1, 0, 0), abs=0.01)


def test_a_look_that_cannot_be_made_is_reported_and_costs_no_attempt(laid_out):
    cell = binpick.Cell(laid_out(("bottle", 0, 0, (0, 0, 0))), looks=False)
    too_far, in_the_table = Look((0, 1.5, 0.5)), Look((0, 0.2, 0.03), (0, 0.2, -1))
    policy = Script([Sensor("wrist_camera", width=32), Sensor("joint_angles")], too_far, in_the_table)
    assert [a.cause for a in run_episode(cell, policy).attempts] == ["no_grasp"]
    assert [outcome for _, outcome in policy.seen[-1].history] == ["unreachable", "unreachable"]
    assert np.array_equal(policy.seen[0].q, policy.seen[-1].q)


def test_a_look_that_runs_into_an_object_stops_and_goes_back(block):
    cell = block()
    X_WT = lk.robot.pointing_down((0, 0, 0.025))
    cell.robot.open(0)
    cell.robot.move_to(lk.robot.pointing_down((0, 0, 0.1)))
    X_WC = X_WT @ lk.geometry.invert(cell.robot.pose) @ lk.Camera.from_scene(cell.scene, "wrist/depth").X_WC
    look = Look(X_WC[:3, 3], X_WC[:3, 3] + X_WC[:3, 2], up=-X_WC[:3, 1])
    policy = Script([Sensor("wrist_camera", width=32)], look)
    run_episode(cell, policy)
    assert policy.seen[1].history == ((look, "blocked"),)
    assert cell.robot.pose[2, 3] == pytest.approx(0.1, abs=0.002)


def test_the_history_has_what_the_robot_noticed_and_not_the_verdict(laid_out, grasp_at):
    heap = laid_out(("toy_block", 0, 0, (0, 0, 0)), ("soap", 0.13, 0, (0, 0, 0)))
    policy = Script([], grasp_at(x=-0.1), grasp_at(target="soap"))
    episode = run_episode(binpick.Cell(heap, "floating", looks=False), policy)
    assert [a.cause for a in episode.attempts] == ["missed", "in_bin", "no_grasp"]
    assert [outcome for _, outcome in policy.seen[-1].history] == ["missed", None]


def test_noise_has_the_declared_size_and_repeats_on_a_second_run(block):
    def readings():
        sensors = [Sensor("wrist_camera", width=16), *EVERY_REAL_SENSOR[2:]]
        policy = Script(sensors, *[Look((0, 1.5, 0.5), up=(0, 0, 1))] * 29)
        run_episode(cell, policy)
        return policy.seen

    cell = block("ur5", pads=True)
    seen = readings()
    assert np.std([r.q - cell.robot.q for r in seen]) == pytest.approx(0.001, rel=0.2)
    assert np.std([r.force for r in seen]) == pytest.approx(0.2, rel=0.25)
    assert np.std([pad.forces for r in seen for pad in r.pads]) == pytest.approx(0.01, rel=0.05)
    # The camera's believed pose goes with the noisy angles, so it gives the true ones away no more than they do.
    X_TC = [lk.geometry.invert(cell.robot.kinematics.forward(r.q)) @ r.frame.camera.X_WC for r in seen]
    assert (
        np.ptp(X_TC, axis=0).max()
        < 1e-9
        < 1e-3
        < np.ptp([r.frame.camera.position for r in seen], axis=0).max()
    )
    assert all(np.array_equal(a.q, b.q) for a, b in zip(seen, readings(), strict=True))


def test_the_motions_stop_by_the_same_noisy_force(block, grasp_at):
    def cause(noise):
        return run_episode(block(), Script([Sensor("wrist_force", noise)], grasp_at()), 1).attempts[0].cause

    assert (cause(None), cause(9)) == (None, "blocked")


def test_results_name_the_sensors(block, tmp_path):
    episode = run_episode(block("ur5", pads=True), Script(EVERY_REAL_SENSOR))
    assert episode.sensors == (
        "wrist camera (D415 noise, exact calibration)",
        "fixed camera (exact)",
        "pads (0.01 N of noise)",
        "wrist force (0.2 N of noise)",
        "joint angles (0.001 rad of noise)",
    )
    episode.save(tmp_path)
    assert repr(binpick.Episode.load(tmp_path)).endswith("Sensors: " + ", ".join(episode.sensors))
    off = lk.noise.d415() + lk.noise.Calibration(turn_deg=(0.5, 0, 0))
    assert str(Sensor("wrist_camera", off)) == "wrist camera (D415 noise + Calibration)"


def test_the_motions_sensors_are_always_named_and_a_plain_function_declares_none(block):
    motions = ("joint angles (exact)", "wrist force (exact)")
    cell = block()
    assert run_episode(cell, binpick.Expert(cell), 1).sensors == ("true state", *motions)
    undeclared, *rest = run_episode(block(), lambda: None).sensors
    assert undeclared.startswith("undeclared") and tuple(rest) == motions


def test_each_bin_gets_a_policy_that_remembers_no_other(grasp_at, tmp_path):
    policy = Script([Sensor("pads")], grasp_at(z=0.15))
    blocks = binpick.load_objects(names=["toy_block"])
    picks = binpick.pick_bins(blocks, bins=2, count=1, policy=policy, jobs=1, out=tmp_path)
    assert [a.cause for a in picks.log] == ["missed", "no_grasp"] * 2 and not policy.seen
    saved = json.loads((tmp_path / "results.json").read_text())
    assert saved["setup"]["policy"] == "Script" and saved["bins"][1]["sensors"][0] == "pads (exact)"
    assert "Sensors: pads (exact), joint angles (exact), wrist force (exact)" in repr(picks)


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda cell: Sensor("lidar"), "no sensor named"),
        (lambda cell: Sensor("fixed_camera"), "needs a position"),
        (lambda cell: Sensor("fixed_camera", position=(0, 0, 0.3)), "in the arm's way"),
        (lambda cell: Sensor("wrist_camera", position=ABOVE), "Only a fixed_camera"),
        (lambda cell: Sensor("wrist_camera", 0.002), "effect from labkit.noise"),
        (lambda cell: Sensor("wrist_camera", lk.noise.d415), "effect from labkit.noise"),
        (lambda cell: Sensor("joint_angles", 0.5), "in rad"),
        (lambda cell: Sensor("true_state", 1), "no noise"),
        (lambda cell: Look((0, 0, 0)), "same point"),
        (lambda cell: Look(np.eye(4)), "eye must have shape"),
        (lambda cell: run_episode(cell, Script), "not its class"),
        (lambda cell: run_episode(cell, Script(["pads"])), "must be a list such as"),
        (lambda cell: run_episode(cell, Script(Sensor("pads"))), "must be a list such as"),
        (lambda cell: run_episode(cell, Script([Sensor("wrist_force")] * 2)), "twice"),
        (lambda cell: run_episode(cell, Script([Sensor("pads")])), "pads=True"),
        (lambda cell: run_episode(cell, Script([Sensor("joint_angles", 0.01)])), "no joints"),
        (lambda cell: run_episode(cell, Script([], Look(ABOVE))), "wrist_camera"),
        (lambda cell: run_episode(cell, Script([], ABOVE)), "a Grasp, a Look or None, not tuple"),
        (lambda cell: run_episode(cell, lambda: Look(ABOVE)), "plain function"),
        (
            lambda cell: run_episode(cell, Script([Sensor("wrist_camera", width=16)], *[Look(ABOVE)] * 31)),
            "30 looks",
        ),
        (lambda cell: binpick.pick_bins(policy=Script), "not its class"),
        (lambda cell: binpick.pick_bins(policy="expert"), "must be a Policy"),
        (
            lambda cell: binpick.pick_bins(bins=1, count=1, jobs=1, policy=Script([], threading.Lock())),
            "copied",
        ),
    ],
)
def test_bad_input_is_named(block, call, says):
    with pytest.raises(InputError, match=says):
        call(block())
