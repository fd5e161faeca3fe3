"""What makes a cell realistic: objects' own friction and strength, a mount that is off, and a policy left to itself."""

import dataclasses

import numpy as np
import pytest

import labkit as lk
from labkit import binpick
from labkit.binpick import Look, Policy, Sensor, run_episode
from labkit.errors import InputError
from labkit.objects import varied


class Script(Policy):
    def __init__(self, *actions, sensors=(), wanted=None):
        self.sensors, self.actions, self.wanted, self.seen = sensors, list(actions), wanted, []

    def choose(self, reading):
        self.seen.append(reading)
        return self.actions.pop(0) if self.actions else None

    def squeeze(self, reading):
        return self.wanted


@pytest.fixture
def cell_with(laid_out):
    """The block, with some of its properties changed."""

    def cell(mass=0.5, **properties):
        heap = laid_out(("toy_block", 0, 0, (0, 0, 0)))
        (block,) = heap.objects
        block = dataclasses.replace(block, mass=mass, inertia=block.inertia * mass / block.mass, **properties)
        return binpick.Cell(dataclasses.replace(heap, objects=(block,)), "floating", looks=False)

    return cell


@pytest.mark.parametrize(("friction", "cause"), [(0.4, "slipped"), (1.0, None)])
def test_the_hand_meets_an_object_with_the_objects_own_friction(cell_with, grasp_at, friction, cause):
    """Two fingers at 4.5 N hold 3.6 N at a friction of 0.4 and 9 N at 1, and the block weighs 4.9 N."""
    episode = run_episode(cell_with(friction=friction), Script(grasp_at(squeeze=4.5)), attempts=1)
    assert episode.attempts[0].cause == cause


@pytest.mark.parametrize(
    ("first", "later", "cause"),
    [(17, None, None), (23, None, "damaged"), (None, None, "damaged"), (10, 23, "damaged")],
)
def test_a_squeeze_over_the_limit_is_no_delivery(cell_with, grasp_at, first, later, cause):
    cell = cell_with(friction=0.7, squeeze_limit=20)
    episode = run_episode(cell, Script(grasp_at(squeeze=first), wanted=later), attempts=1)
    assert episode.attempts[0].cause == cause and episode.attempts[0].released
    assert episode.damaged == (("toy_block",) if cause else ()) and episode.verified == (cause is None)
    assert cell.scene.model.actuator("gripper").forcerange[1] == 40, "the next attempt starts afresh"


def test_a_policy_can_tighten_its_grip_in_the_lift(cell_with, grasp_at):
    episode = run_episode(cell_with(friction=0.4), Script(grasp_at(squeeze=4.5), wanted=12), attempts=1)
    assert episode.verified == 1


def test_a_load_goes_to_the_grasps_own_place(cell_with, grasp_at):
    cell = cell_with()
    place = cell.tray.mean(axis=0) + np.array([-0.1, 0.2, 0])
    assert run_episode(cell, Script(grasp_at(place=place))).verified == 1
    assert cell.centres_of_mass[0, :2] == pytest.approx(place[:2], abs=0.005)


def test_a_policy_that_says_when_the_bin_is_empty_is_not_told(cell_with, grasp_at, tmp_path):
    blind = Script(grasp_at(), grasp_at(), "empty")
    blind.says_when_empty = True
    episode = run_episode(cell_with(), blind)
    assert [attempt.cause for attempt in episode.attempts] == [None, "missed"]
    assert episode.left_when_said_empty == 0

    hasty = run_episode(cell_with(), Script("empty"))
    hasty.save(tmp_path)
    assert not hasty.attempts and binpick.Episode.load(tmp_path).left_when_said_empty == 1
    assert "with 1 left in it" in repr(hasty)
    assert run_episode(cell_with(), Script(grasp_at())).left_when_said_empty is None


def test_a_mount_is_off_by_the_declared_amount_in_another_way_for_each_heap(laid_out):
    def errors(x):
        poses = []
        for mount_error in ((0, 0), (0.002, 0.5)):
            cell = binpick.Cell(laid_out(("toy_block", x, 0, (0, 0, 0))), "floating", looks=False)
            camera = Sensor("wrist_camera", width=32, mount_error=mount_error)
            policy = Script(Look((0, 0, 0.5)), sensors=[camera])
            run_episode(cell, policy)
            poses.append(np.array([reading.frame.camera.X_WC for reading in policy.seen]))
            assert all(
                np.array_equal(r.frame.as_taken().camera.X_WC, r.frame.camera.X_WC) for r in policy.seen
            )
        return np.linalg.inv(poses[0]) @ poses[1]

    (before, after), (other, _) = errors(0), errors(0.05)
    assert np.allclose(before, after), "it moves with the camera"
    assert np.linalg.norm(before[:3, 3]) == pytest.approx(0.002)
    assert np.degrees(np.arccos((np.trace(before[:3, :3]) - 1) / 2)) == pytest.approx(0.5)
    assert not np.allclose(before, other, atol=1e-4)
    named = str(Sensor("wrist_camera", lk.noise.d415(), mount_error=(0.002, 0.5)))
    assert named == "wrist camera (D415 noise, mount off by 2 mm and 0.5°)"


def test_varied_objects_fill_their_ranges_can_be_held_and_are_saved_whole(tmp_path):
    block = binpick.prepare(binpick.load_objects(names=["toy_block"])["toy_block"])
    rng = np.random.default_rng(0)
    things = [varied(block, rng) for _ in range(200)]
    mass, friction, limit = np.array([(each.mass, each.friction, each.squeeze_limit) for each in things]).T
    assert 0.05 <= mass.min() < 0.07 and 0.58 < mass.max() <= 0.6
    assert 0.4 <= friction.min() < 0.43 and 0.97 < friction.max() <= 1
    assert (2 * friction * limit > 3 * 9.81 * mass).all(), "a careful grip can meet each"
    assert np.mean(limit < 40) > 0.9, "and the gripper's whole force cannot"
    assert things[0].inertia[0, 0] == pytest.approx(mass[0] * 0.04**2 / 6)

    binpick.Heap((things[0],), np.eye(4)[None]).save(tmp_path / "heap.json")
    (loaded,) = binpick.Heap.load(tmp_path / "heap.json").objects
    assert (loaded.mass, loaded.friction, loaded.squeeze_limit) == (mass[0], friction[0], limit[0])
    assert np.allclose(loaded.inertia, things[0].inertia)


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: Sensor("pads", mount_error=(0.002, 0.5)), "Only a camera"),
        (lambda: Sensor("wrist_camera", mount_error=(2, 0.5)), "up to 0.05 metres"),
        (lambda: binpick.Grasp(lk.robot.pointing_down((0, 0, 0)), squeeze=50), "3 to 40 N"),
        (lambda: binpick.Grasp(lk.robot.pointing_down((0, 0, 0)), place=(0, 0)), "place"),
        (lambda: binpick.Object("a", (np.eye(4)[:, :3],), friction=-1), "The friction of a"),
        (lambda: binpick.pick_bins(bin="deeper"), "deep"),
    ],
)
def test_bad_input_is_named(call, says):
    with pytest.raises(InputError, match=says):
        call()
