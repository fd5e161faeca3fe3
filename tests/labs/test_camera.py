import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import labkit as lk


def test_it_shows_the_published_bias_and_leaves_the_scene_alone(bench):
    before = bench.data.qpos.copy()
    lab = lk.labs.camera_lab(bench)
    seen = lab.set(width=640)
    assert_allclose(1e3 * (seen.estimate - seen.truth), (11.0, -1.2, 8.2), atol=0.2)
    assert lab.view.readout["Error"] == "13.8 mm"
    assert {"true centre", "estimate"} <= {trace.name for trace in lab.view.figure().data}
    assert lab.set(x=0.6, y=-0.1, yaw_deg=30, joint=1.6, estimator="shape_fit").error_mm < 0.5
    assert_allclose(lab.result.truth, (0.6, -0.1, 0.02))
    assert_array_equal(bench.data.qpos, before)


def test_the_camera_controls_do_what_their_labels_say():
    lab = lk.labs.camera_lab()
    ahead = lab.result.frame.camera.back_project([(160, 120)], [1.0])[0]
    assert lab.set(pan_deg=10).frame.camera.project(ahead)[0] < 160  # panning right moves the scene left
    assert lab.set(pan_deg=0, tilt_deg=10).frame.camera.project(ahead)[1] > 120  # tilting up moves it down
    camera = lab.set(move_z=0.25, fovy_deg=70).frame.camera
    assert_allclose((*camera.position, camera.fovy_deg), (1.35, 0, 1.0, 70))
    assert lab.set(camera="wrist").frame.camera.fovy_deg == pytest.approx(40)


def test_an_unseen_object_gets_a_sentence():
    lab = lk.labs.camera_lab()
    assert np.isnan(lab.set(pan_deg=80).error_mm) and "out of view" in lab.view.note
    assert lab.set(camera="top", x=0.2, y=-0.1).estimate is None and "hidden behind" in lab.view.note


WORLDS = {
    "nothing": "",
    "no camera": '<geom type="plane" size="0 0 1"/><body pos="0 0 1"><joint/><geom size=".2"/></body>',
    "odd cameras": """<camera pos="0 0 2" projection="orthographic" fovy="1"/><camera name="lens" distortion=".1"/>
        <camera name="&lt;b&gt;" pos="0 0 90" fovy="0.5" resolution="100 400"/><camera name="wide" pos="0 0 1" fovy="150"/>
        <camera name="folded" distortion="-5"/><body name="&lt;i&gt;"><freejoint/><geom type="capsule" size=".05 .1" pos="0 0 .15"/></body>""",
    "a hall": """<geom type="box" size="20 20 .1"/><camera pos="0 0 9"/><body mocap="true"/>
        <body pos="1 1 .6"><freejoint/><geom size=".5"/></body><body><joint type="slide" range=".1 .2"/><geom size=".1"/></body>""",
}


@pytest.mark.parametrize("name", WORLDS)
def test_it_opens_on_a_users_own_file(tmp_path, name):
    (tmp_path / "mine.xml").write_text(f"<mujoco><worldbody>{WORLDS[name]}</worldbody></mujoco>")
    lab = lk.labs.camera_lab(tmp_path / "mine.xml")
    assert ("Left out of the list" in lab.view.note) == (name == "odd cameras")
    assert ("folded" in lab.view.note) == (name == "odd cameras") and "'lens'" not in lab.view.note
    assert lab.problems() == []


def test_a_closed_room_with_no_camera_or_light_opens_on_a_bright_view_of_its_object(world):
    walls = [((6, 5, 0.1), (0, 0, z)) for z in (0, 3)] + [((0.1, 5, 1.5), (x, 0, 1.5)) for x in (-6, 6)]
    walls += [((6, 0.1, 1.5), (0, y, 1.5)) for y in (-5, 5)]
    room = "".join(
        '<geom type="box" size="{} {} {}" pos="{} {} {}"/>'.format(*size, *pos) for size, pos in walls
    )
    lab = lk.labs.camera_lab(world(room + '<body pos="2 1 .4"><freejoint/><geom size=".3"/></body>'))
    assert len(lab.result.points) > 20 and lab.view.image.mean() > 60


def test_the_true_centre_is_the_middle_of_a_body_whose_origin_is_at_its_base(world):
    lab = lk.labs.camera_lab(
        world(
            '<camera pos="0 0 1"/><body><freejoint/><geom type="box" size=".1 .1 .05" pos="0 0 .05"/></body>'
        )
    )
    assert_allclose(lab.result.truth, (0, 0, 0.05), atol=1e-3)
    assert lab.set(estimator="known_face").error_mm < 2


def test_it_takes_a_free_body_before_a_marker_and_says_where_to_find_it(world):
    lab = lk.labs.camera_lab(
        world("""<camera name="away" pos="0 0 -5"/><camera name="above" pos="0 0 2"/>
            <body name="marker" mocap="true" pos="0.5 0 0.5"><geom size=".2"/></body>
            <body name="block"><freejoint/><geom size=".1"/></body>""")
    )
    assert lab.view.note.startswith("block is out of view") and "The camera `above` sees it" in lab.view.note
    assert len(lab.set(camera="above").points)
    lab.set(move_x=1, move_z=-1, pan_deg=-45)
    assert "hidden behind marker" in lab.view.note
