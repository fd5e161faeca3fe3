"""What lessons 13 to 15 tell a student to try in their labs."""

import numpy as np

import labkit as lk


def share(lab, surface):
    return int(lab.view.readout[f"Right on the {surface}"].rstrip("%"))


def test_a_board_that_is_not_tilted_shows_only_in_the_uncertainty():
    lab = lk.labs.calibration_lab()
    tilted, flat = lab.result, lab.set(tilt_deg=4)
    assert abs(tilted.camera.fx - 530) < 3 and flat.sigma["fx"] > 10 * tilted.sigma["fx"]
    assert abs(flat.rms - tilted.rms) < 0.02
    assert lab.set(tilt_deg=0) is None and "Tilt it" in lab.view.note


def test_dots_rescue_the_wall_and_a_knock_loses_everything():
    lab = lk.labs.stereo_lab()
    assert share(lab, "wall") < 5
    lab.set(dots=1)
    assert share(lab, "wall") > 80 and share(lab, "glass") < 15
    lab.set(rows_px=2)
    assert share(lab, "table") < 10


def test_tilt_matters_more_than_the_number_of_poses():
    lab = lk.labs.hand_eye_lab()

    def mean_error(**settings):
        found = [lab.set(seed=seed, **settings).X_HC[:3, 3] for seed in range(8)]
        return np.linalg.norm(np.subtract(found, (0.06, -0.02, 0.05)), axis=1).mean()

    assert mean_error(poses=15, tilt_deg=30) < min(0.003, mean_error(poses=60, tilt_deg=5))
    assert lab.set(tilt_deg=0) is None and "one axis" in lab.view.note
    assert lab.view.figure is not None  # or the last views that had a tilt would stay on show
