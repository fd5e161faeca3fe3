"""What chooses a grasp or a view: the expert, the fixed camera, the wrist camera, and trials of a policy on many bins.

`labkit.picking.Policy` says what a policy is.
"""

from labkit.policies._expert import Expert
from labkit.policies._grips import grips
from labkit.policies._jaws import outline as hand_outline
from labkit.policies._known_heaps import KNOWN_HEAPS, KnownHeap
from labkit.policies._pipeline import Pipeline
from labkit.policies._places import camera_places
from labkit.policies._planner import Plan, object_points
from labkit.policies._stage_checks import StageCheck
from labkit.policies._trials import LONGEST, pick_bins
from labkit.policies._wrist import BinMap, WristPolicy, train_scorer

__all__ = [
    "KNOWN_HEAPS",
    "LONGEST",
    "BinMap",
    "Expert",
    "KnownHeap",
    "Pipeline",
    "Plan",
    "StageCheck",
    "WristPolicy",
    "camera_places",
    "grips",
    "hand_outline",
    "object_points",
    "pick_bins",
    "train_scorer",
]
