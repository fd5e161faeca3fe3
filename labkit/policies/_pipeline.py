"""The `Pipeline` class: six stages from a depth picture to a secure grasp, each of which can be replaced."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from labkit._arguments import as_instance
from labkit.errors import InputError, UnknownNameError
from labkit.picking import Cell, ConnectedPolicy, Grasp, Instruments, Picks, Policy, Reading, Sensor
from labkit.policies import _planner
from labkit.policies._choice import choose_from
from labkit.policies._planner import Plan
from labkit.policies._replaceable import changed_fields
from labkit.policies._stage_checks import StageCheck, check_stage
from labkit.policies._stages import STAGES, Stages
from labkit.policies._trials import pick_bins

_SCORE_SEED = 7000
_NEEDS_THE_ARM = 'A pipeline works a Cell with the "ur5".'


@dataclass(frozen=True, kw_only=True, repr=False)
class Pipeline(Stages, Policy):
    """A policy for the UR5 with one fixed camera and two touch pads. Pass it as `policy` to `pick_bins`.

    Each stage is given plain numbers, from which neither the scene, ids nor object poses can be reached. Lengths
    are metres, in the bin's frame.

    Attributes:
        place: `place(eyes, coverage)` returns the camera's position (3,), given `camera_places()`. It may also be
            just a position.
        on_objects: `on_objects(points, size)` returns (N,) bool: which points (N, 3) are not the bin, whose inside
            measures are `size` (3,).
        surfaces: `surfaces(points, eye)` returns points (M, 3) on the objects' surfaces, seen or guessed, and their
            outward normals (M, 3).
        antipodal: `antipodal(p, n_p, q, n_q)` returns (M,): for M pairs of contacts and normals, each (M, 3), the
            cosine of the worse angle between the squeeze and a normal.
        is_clear: `is_clear(X_WG, opening, points)` returns whether the open hand can get to the (4, 4) pose.
        is_secure: `is_secure(left, right)` returns whether the pads' two `Touch` readings show a firm grasp.
        noise: the depth camera's faults, or None for perfect depth.
        touch: False ignores the pads. The gap between the fingers still shows an empty hand.
    """

    touch: bool = True

    @property
    def sensors(self) -> Sequence[Sensor]:  # type: ignore[override]
        """The fixed camera, the pads unless `touch` is False, and the joint angles."""
        pads = [Sensor("pads")] if self.touch else []
        return (self._camera(), *pads, Sensor("joint_angles"))

    @property
    def _needs_pads(self) -> bool:
        """Always, so that `touch=False` changes what the fingers feel and not how they grip."""
        return True

    def choose(self, reading: Reading) -> Grasp | None:
        """The best grasp of `plan` that the arm can reach and that has not failed, or else a nudge.

        Args:
            reading: its sensors' reading, such as `read` returns.
        """
        if reading.q is None or len(reading.q) != 6:
            raise InputError(_NEEDS_THE_ARM)
        if self.touch:
            self._refuse_unwritten("is_secure")  # now, and not once the fingers have closed
        return choose_from(self.plan(reading), reading, reading.q)

    def secure(self, reading: Reading) -> bool:
        """What the stage `is_secure` says, or True without touch.

        Args:
            reading: its `pads` are given to that stage.
        """
        return reading.pads is None or bool(self.is_secure(*reading.pads))

    def __call__(self, cell: Cell) -> ConnectedPolicy:
        """The pipeline at work in a cell, as a function that returns the next grasp.

        Args:
            cell: one with the "ur5", and with `pads=True` unless `touch` is False.
        """
        if not isinstance(cell, Cell) or cell.gripper != "ur5":
            raise InputError(_NEEDS_THE_ARM)
        return ConnectedPolicy(cell, self)

    def read(self, cell: Cell, seed: int = 0) -> Reading:
        """What its camera and its joint angles report now.

        Args:
            cell: the cell to look at.
            seed: for the picture's noise.
        """
        return Instruments(as_instance(cell, Cell), [self._camera(), Sensor("joint_angles")]).read(seed)

    def plan(self, reading: Reading) -> Plan:
        """Every stage's result for one reading, down to the ranked grasps. Nothing moves.

        Args:
            reading: one with a `frame`, such as `read` returns.
        """
        if reading.frame is None:
            raise InputError("This reading has no picture to plan from. Declare a camera, or use `read`.")
        self._refuse_unwritten("on_objects", "surfaces", "antipodal", "is_clear")
        return _planner.plan(self, reading.frame, reading.bin)

    def check(self, stage: str) -> StageCheck:
        """Measure one stage alone against the simulator's truth, beside the reference. It takes a few seconds.

        Args:
            stage: "place", "on_objects", "surfaces", "antipodal", "is_clear" or "is_secure".
        """
        if stage not in STAGES:
            raise UnknownNameError.among("stage", stage, STAGES)
        self._refuse_unwritten(stage)
        return check_stage(stage, getattr(self, stage))

    def score(self, bins: int = 8, *, jobs: int | None = None) -> Picks:
        """Pick from bins of four built-in objects, with fixed seeds.

        Args:
            bins: how many. Eight take about two minutes on one core.
            jobs: processes. By default every core, or one on a JupyterHub.
        """
        in_use = [name for name in STAGES if self.touch or name != "is_secure"]
        self._refuse_unwritten(*in_use)
        return pick_bins(bins=bins, seed=_SCORE_SEED, policy=self, jobs=jobs)

    def describe(self) -> str:
        """What results call it, such as "Pipeline(touch=False)"."""
        return repr(self)

    def __repr__(self) -> str:
        """What differs from the reference."""
        return f"Pipeline({changed_fields(self, Pipeline())})"
