"""The wrist policy's map, mount, views and tray, against the simulator's truth."""

import numpy as np
import pytest

import labkit as lk
from labkit import binpick
from labkit.binpick import DEEP_BIN, BinMap
from labkit.policies._wrist._map import blocked
from labkit.policies._wrist._mount import Mount
from labkit.policies._wrist._survey import Survey
from labkit.policies._wrist._tray import Tray
from labkit.policies._wrist._views import visible


def picture(scene, eye, target=(0, 0, 0), up=(0, 1, 0), seed=0):
    camera = lk.devices.load("d415").depth_camera.resized(640).moved(lk.geometry.look_at(eye, target, up))
    return lk.noise.d415()(lk.capture(scene, camera, backend="rays"), seed=seed)


def at(bin_map, grid, point):
    return grid[tuple(((point - bin_map.corner) / bin_map.voxel).astype(int))]


@pytest.fixture
def jar(laid_out):
    """An upright jar, 44 mm wide and 84 mm high, that hides the floor beyond it from the bin's middle."""
    return laid_out(("spice_jar", 0.12, 0, (0, 0, 0)), bin=DEEP_BIN).scene()


def test_a_shadow_is_blocked_until_a_second_view_shows_it(jar):
    in_shadow, inside, in_the_open = (0.152, 0, 0.008), (0.12, 0, 0.04), (-0.1, 0.055, 0.09)
    frames = [picture(jar, (0, 0, 0.68)), picture(jar, (0.18, 0, 0.68), (0.1, 0, 0))]
    for count, expected in ((1, [True, True, False]), (2, [False, True, False])):
        bin_map = BinMap(DEEP_BIN, frames[:count])
        grid = blocked(bin_map.free, bin_map.occupied)
        assert [at(bin_map, grid, point) for point in (in_shadow, inside, in_the_open)] == expected
    assert at(bin_map, bin_map.unseen, inside) and at(bin_map, bin_map.occupied, (0.12, 0, 0.08))
    from_the_axis = np.hypot(bin_map.points[:, 0] - 0.12, bin_map.points[:, 1])
    assert np.mean(from_the_axis < 0.025) > 0.98, "neither the bin nor flying pixels are taken for objects"


def test_almost_nothing_of_a_real_heap_is_taken_for_open():
    heap = binpick.Heap.load("deep_ten")
    scene = heap.scene()
    bin_map = BinMap(heap.bin, [picture(scene, (x, 0, 0.68)) for x in (0, 0.16)])
    grid = blocked(bin_map.free, bin_map.occupied)
    middles = [
        lk.geometry.transform(X_BO, part.mean(axis=0))
        for thing, X_BO in zip(heap.objects, heap.X_BO, strict=True)
        for part in thing.parts
    ]
    assert len(middles) > 25 and np.mean([at(bin_map, grid, middle) for middle in middles]) > 0.95


@pytest.mark.parametrize("side", [-1, 1])
def test_it_looks_next_from_the_end_that_shows_more(laid_out, side):
    scene = laid_out(("tea_box", side * 0.1, 0, (0, 0, 90)), bin=binpick.TOTE).scene()
    survey = Survey(binpick.TOTE, Mount(binpick.TOTE), blocked, visible)
    first = survey.next_look()
    looks = [look for look in survey.looks if look.eye[1] == 0]
    survey.add(picture(scene, first.eye, first.target))
    survey.looks = list(looks)

    def left_unseen(look):
        bin_map = BinMap(binpick.TOTE, [*survey.frames, picture(scene, look.eye, look.target, seed=1)])
        return np.sum(bin_map.unseen & blocked(bin_map.free, bin_map.occupied))

    assert len(looks) == 2 and survey.next_look() == min(looks, key=left_unseen)


@pytest.mark.parametrize("seed", range(3))
def test_the_mount_is_found_from_a_bin_with_a_heap_in_it(seed):
    scene = binpick.Heap.load("deep_ten").scene()
    along, about = (v / np.linalg.norm(v) for v in np.random.default_rng(seed).standard_normal((2, 3)))
    fault = lk.noise.Calibration(shift=0.002 * along, turn_deg=0.5 * about)
    mount = Mount(DEEP_BIN)
    for eye in ((0, 0, 0.68), (0.16, -0.03, 0.68), (-0.16, 0.03, 0.64)):
        true = picture(scene, eye)
        mount.learn_from(fault(true, seed=0))

    def error(frame):
        return np.linalg.norm(frame.points() - true.points(), axis=1).mean()

    assert error(fault(true, seed=0)) > 0.002 and error(mount.corrected(fault(true, seed=0))) < 0.001


def test_each_place_on_the_tray_is_clear_of_what_the_camera_saw_there(laid_out):
    cell = binpick.Cell(
        laid_out(*[("jam_jar", x, 0, (0, 0, 0)) for x in (-0.15, -0.05, 0.05, 0.15)]), looks=False
    )
    tray, places = Tray(cell.tray), []
    for name in cell.names:
        places.append(tray.free_place(0.05))
        cell.scene.data.joint(name).qpos[:3] = places[-1] + (0, 0, 0.042)
        cell.scene.step(0.01)
        tray.add(picture(cell.scene, (0.6, -0.42, 0.68), cell.tray.mean(axis=0), up=(1, 0, 0)))
    apart = np.linalg.norm(np.array(places)[:, None] - places, axis=2) + np.eye(4)
    assert apart.min() > 0.034 + 0.05
    assert (np.array(places)[:, :2] > cell.tray[0, :2] + 0.05).all()
    assert (np.array(places)[:, :2] < cell.tray[1, :2] - 0.05).all()
