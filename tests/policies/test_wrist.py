"""The wrist policy at work, and its scorer."""

import dataclasses
import json
import pickle

import numpy as np
import pytest

import labkit as lk
from labkit import binpick
from labkit.binpick import DEEP_BIN, Cell, WristPolicy, run_episode
from labkit.cli import main
from labkit.picking import Clearance, ConnectedPolicy, lifts
from labkit.policies._wrist._choice import Chooser
from labkit.policies._wrist._scorer import Scorer
from labkit.policies._wrist._tray import Tray

UPRIGHT = (0, 0, 0)


def first_choice(cell, **settings):
    policy = WristPolicy(**settings)
    connected = ConnectedPolicy(cell, policy)
    return connected(), policy, connected


def test_it_empties_a_bin_gently_and_says_so(laid_out):
    heap = laid_out(("toy_block", -0.08, 0.02, UPRIGHT), ("spice_jar", 0.1, -0.01, UPRIGHT), bin=DEEP_BIN)
    fragile = tuple(dataclasses.replace(thing, friction=0.5, squeeze_limit=17) for thing in heap.objects)
    cell = Cell(dataclasses.replace(heap, objects=fragile), pads=True)
    policy = WristPolicy(keep_maps=True)
    episode = run_episode(cell, policy)
    assert episode.verified == 2 and episode.left_when_said_empty == 0 and not episode.damaged
    assert np.linalg.norm(np.subtract(*cell.centres_of_mass)) > 0.1, "each went to a free place"
    assert policy.maps[-1][1] == "empty" and len(policy.maps) >= 6
    assert episode.sensors[0] == "wrist camera (D415 noise, mount off by 2 mm and 0.5°)"

    lab = lk.labs.deep_bin_lab(policy, episode)
    unseen = [lab.set(picture=number).unseen.sum() for number in (1, 2)]
    assert unseen[1] < unseen[0]
    readouts = []
    for number in range(1, len(policy.maps) + 1):
        lab.set(picture=number)
        readouts.append(lab.view.readout)
    assert [each["Outcome"] for each in readouts if "Outcome" in each].count("verified") == 2
    assert readouts[-1]["Next"] == "call it empty"

    lab.set(cut="through the fingers")
    assert "No grasp follows" in lab.view.note
    lab.set(picture=1)
    through_fingers = lab.view.image
    assert lab.view.readout["Next"] == "look again" and not lab.view.note
    lab.set(cut="along the bin")
    assert not np.array_equal(lab.view.image, through_fingers)


def test_it_leans_away_from_a_wall_where_an_upright_hand_has_no_room(laid_out):
    heap = laid_out(("spice_jar", 0.15, 0, (90, 0, 0)), bin=DEEP_BIN)
    cell = Cell(heap, pads=True)
    grasp, _, connected = first_choice(cell)
    assert grasp.drag is None and grasp.tilt_deg > 8 and grasp.X_WG[0, 2] > 0
    assert Clearance(cell).allows(grasp), "by MuJoCo's own collisions, with the true jar"
    before = cell.scene.data.qpos.copy()
    assert lifts(cell, connected, grasp)
    assert not lifts(cell, connected, dataclasses.replace(grasp, X_WG=lk.robot.pointing_down((0, 0, 0.03))))
    assert np.array_equal(cell.scene.data.qpos, before)


def test_it_does_not_repeat_a_failure(laid_out):
    cell = Cell(
        laid_out(("toy_block", -0.06, 0, UPRIGHT), ("toy_block", 0.06, 0, UPRIGHT), bin=DEEP_BIN), pads=True
    )
    grasp, policy, _ = first_choice(cell)
    again = Chooser(DEEP_BIN).grasp(policy._work.search, [(grasp, "slipped")], Tray(cell.tray))
    assert again.X_WG[0, 3] * grasp.X_WG[0, 3] < 0, "it tries the other block"


def test_it_pushes_what_no_grasp_fits_and_then_delivers_it(laid_out):
    """The sponge touches the end wall, and the palm cannot turn across the bin to take it by its ends."""
    cell = Cell(laid_out(("sponge", 0.161, 0, (0, 0, 80)), bin=DEEP_BIN), pads=True)
    episode = run_episode(cell, WristPolicy(), attempts=6)
    assert episode.verified == 1 and "nudged" in [attempt.cause for attempt in episode.attempts]


def test_it_squeezes_a_heavy_load_harder_only_with_touch(laid_out):
    def hardest(mass, touch):
        heap = laid_out(("toy_block", 0, 0, UPRIGHT), bin=DEEP_BIN)
        block = dataclasses.replace(heap.objects[0], mass=mass, inertia=heap.objects[0].inertia * mass / 0.04)
        cell = Cell(dataclasses.replace(heap, objects=(block,)), pads=True)
        settings = []
        cell.robot.watchers.append(
            lambda: settings.append(cell.scene.model.actuator("gripper").forcerange[1])
        )
        assert run_episode(cell, WristPolicy(touch=touch), attempts=1).verified == 1
        return max(each for each in settings if each < 40)

    assert hardest(0.05, True) < 15 and hardest(0.5, True) > 19 and hardest(0.5, False) == 14


def test_a_scorer_learns_a_rule_and_is_the_same_once_saved(tmp_path):
    rng = np.random.default_rng(0)
    features = {"width": rng.uniform(0, 0.1, 3000), "noise": rng.normal(50, 9, 3000)}
    Scorer.fitted(features, np.abs(features["width"] - 0.05) < 0.025).save(tmp_path / "s.json", ["made here"])
    scorer = Scorer.load(tmp_path / "s.json")
    chance = scorer.chance({"noise": np.full(3, 50), "width": np.array([0.005, 0.05, 0.095])})
    assert chance[1] > 0.8 and (chance[[0, 2]] < 0.2).all()
    with pytest.raises(lk.LabkitError, match="needs the feature 'noise'"):
        scorer.chance({"width": np.zeros(1)})

    damaged = json.loads((tmp_path / "s.json").read_text())
    (tmp_path / "s.json").write_text(json.dumps(damaged | {"biases": [1.0]}))
    with pytest.raises(lk.LabkitError, match="differ in length"):
        WristPolicy(scorer=tmp_path / "s.json")


@pytest.mark.slow
def test_a_scorer_is_trained_by_one_command_and_picks_by_another(tmp_path, capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(each) for each in arguments])
        assert stop.value.code == 0

    scorer, out = tmp_path / "scorer.json", tmp_path / "picks"
    run("bin", "train", "--heaps", 10, "--seed", 900, "--out", scorer, "--jobs", 1)
    assert json.loads(scorer.read_text())["notes"][0] == "labkit bin train --out FILE --heaps 10 --seed 900"
    options = ["--policy", "wrist", "--bin", "deep", "--count", 1, "--bins", 1, "--only", "toy_block"]
    run("bin", "pick", *options, "--scorer", scorer, "--out", out)
    picks = binpick.Picks.load(out)
    assert picks.verified == 1 and picks.setup["realistic"] and picks.setup["bin"]["width"] == 0.128
    assert "--policy wrist" in picks.notes[0] and str(tmp_path) not in (out / "results.json").read_text()
    assert picks.picks_per_hour == pytest.approx(3600 / picks.log[-1].end)
    assert "Bins called empty: 1, of which 1 were" in capsys.readouterr().out
    assert binpick.Episode.load(out / "bin-0").heap.objects[0].squeeze_limit > 15


def unwritten(free, occupied):
    raise NotImplementedError


@pytest.mark.parametrize(
    ("call", "says"),
    [
        (lambda: WristPolicy(views=2), "such as"),
        (lambda: WristPolicy(views=(3, 2)), "The most of views"),
        (lambda: WristPolicy(tilt_deg=80), "0 to 60"),
        (lambda: WristPolicy(blocked=np.zeros(3)), "blocked must be a function"),
        (lambda: WristPolicy(noise=0.1), "effect"),
        (lambda: WristPolicy(blocked=unwritten).score(), "Not written yet: blocked"),
        (
            lambda: run_episode(
                Cell(binpick.Heap.load("shallow_bottle"), "floating", pads=True), WristPolicy()
            ),
            "ur5",
        ),
        (lambda: binpick.BinMap(DEEP_BIN, []), "one or more"),
        (lambda: lk.labs.deep_bin_lab(WristPolicy()), "keep_maps=True"),
    ],
)
def test_bad_input_is_named(call, says):
    with pytest.raises(lk.LabkitError, match=says):
        call()


def test_it_finds_what_its_first_pictures_of_a_wide_bin_miss(laid_out):
    heap = laid_out(("toy_block", 0.13, -0.2, UPRIGHT), bin=binpick.Bin(0.46, 0.5, 0.1))
    policy = WristPolicy(views=(1, 1), keep_maps=True)
    episode = run_episode(Cell(heap, pads=True), policy)
    assert len(policy.maps[0][0].points) < 20 and episode.verified == 1 and episode.left_when_said_empty == 0

    afresh = pickle.loads(pickle.dumps(policy))
    assert policy.maps and not afresh.maps and repr(afresh) == "WristPolicy(views=(1, 1), keep_maps=True)"


def test_with_perfect_depth_it_does_not_take_its_own_fingers_for_objects(laid_out):
    cell = Cell(laid_out(("toy_block", 0, 0, UPRIGHT), bin=DEEP_BIN), pads=True)
    grasp, policy, connected = first_choice(cell, noise=None, keep_maps=True)
    assert policy.maps[-1][0].points[:, 2].max() == pytest.approx(0.04, abs=0.002)
    assert lifts(cell, connected, grasp)
