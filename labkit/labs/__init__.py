"""Live labs. Each is a pure function with controls; `Lab` does the widgets, the updates and the errors."""

from labkit.labs._accuracy import accuracy_lab
from labkit.labs._calibration import calibration_lab
from labkit.labs._camera import camera_lab
from labkit.labs._controls import Choice, Slider, Text
from labkit.labs._coverage import coverage_lab
from labkit.labs._deep_bin import deep_bin_lab
from labkit.labs._episode import episode_lab
from labkit.labs._fill import fill_lab
from labkit.labs._hand_eye import hand_eye_lab
from labkit.labs._lab import Lab
from labkit.labs._mapping import mapping_lab
from labkit.labs._noise import noise_lab
from labkit.labs._pick import pick_lab
from labkit.labs._placement import placement_lab
from labkit.labs._projection import projection_lab
from labkit.labs._segmentation import segmentation_lab
from labkit.labs._sensing import sensing_lab
from labkit.labs._stereo import stereo_lab
from labkit.labs._touch import touch_lab
from labkit.labs._tracking import tracking_lab
from labkit.labs._vehicle import vehicle_lab
from labkit.labs._view import View

__all__ = [
    "Choice",
    "Lab",
    "Slider",
    "Text",
    "View",
    "accuracy_lab",
    "calibration_lab",
    "camera_lab",
    "coverage_lab",
    "deep_bin_lab",
    "episode_lab",
    "fill_lab",
    "hand_eye_lab",
    "mapping_lab",
    "noise_lab",
    "pick_lab",
    "placement_lab",
    "projection_lab",
    "segmentation_lab",
    "sensing_lab",
    "stereo_lab",
    "touch_lab",
    "tracking_lab",
    "vehicle_lab",
]
