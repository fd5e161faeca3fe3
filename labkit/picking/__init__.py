"""Picking from a heap: the cell, its sensors and motions, episodes, and the verification of deposits.

It also says what a policy is. The policies themselves are in `labkit.policies`.
"""

from labkit.picking._attempt import Attempt
from labkit.picking._cell import Cell, Gripper, check_room, empty_cell
from labkit.picking._clearance import Clearance
from labkit.picking._connection import ConnectedPolicy
from labkit.picking._episode import Episode
from labkit.picking._grasp import Grasp, backed_off
from labkit.picking._lift_trial import lifts
from labkit.picking._looking import tool_pose_for
from labkit.picking._models import TIMESTEP
from labkit.picking._motion import EMPTY_GAP, execute
from labkit.picking._policy import Look, Policy, Reading
from labkit.picking._readings import Instruments, clean_picture, without_truth
from labkit.picking._replay import Replay
from labkit.picking._results import RESULTS_FILE, Picks, bin_entry, save_picks
from labkit.picking._run import TRIES, GraspFunction, refuse_a_policy_class, run_episode
from labkit.picking._sensors import Sensor, checked_camera_position, is_clear_of_the_arm
from labkit.picking._squeeze import FORCES
from labkit.picking._verify import CAUSES, verify

__all__ = [
    "CAUSES",
    "EMPTY_GAP",
    "FORCES",
    "RESULTS_FILE",
    "TIMESTEP",
    "TRIES",
    "Attempt",
    "Cell",
    "Clearance",
    "ConnectedPolicy",
    "Episode",
    "Grasp",
    "GraspFunction",
    "Gripper",
    "Instruments",
    "Look",
    "Picks",
    "Policy",
    "Reading",
    "Replay",
    "Sensor",
    "backed_off",
    "bin_entry",
    "check_room",
    "checked_camera_position",
    "clean_picture",
    "empty_cell",
    "execute",
    "is_clear_of_the_arm",
    "lifts",
    "refuse_a_policy_class",
    "run_episode",
    "save_picks",
    "tool_pose_for",
    "verify",
    "without_truth",
]
