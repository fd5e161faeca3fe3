"""A policy connected to a cell: readings go one way, and grasps and looks the other."""

from __future__ import annotations

import dataclasses
import time

import numpy as np

from labkit._arguments import as_number
from labkit.errors import InputError
from labkit.picking._cell import Cell
from labkit.picking._grasp import Grasp
from labkit.picking._looking import go_and_look
from labkit.picking._policy import Look, Policy, Reading
from labkit.picking._readings import Instruments
from labkit.robot import Arm

#: A look costs no attempt, so without a limit a policy that only looks would never end.
MOST_LOOKS = 30
#: Metres from the bin's middle, within which the hand may be in a fixed camera's picture.
_IN_THE_WAY = 0.35


class ConnectedPolicy:
    """A function that returns a policy's next grasp. It holds the cell, so that the policy need not."""

    def __init__(self, cell: Cell, policy: Policy) -> None:
        self._cell = cell
        self._policy = policy
        self._instruments = Instruments(cell, policy.sensors)
        self._history: list[tuple[Grasp | Look, str | None]] = []
        self._said_empty = False
        #: For each call, the seconds of processor time that the policy took.
        self._planning: list[float] = []
        #: The newest quick reading, and the simulation's time then.
        self._felt: tuple[float, Reading] | None = None

    def __call__(self) -> Grasp | None:
        """The next grasp, or None. Any looks that the policy asks for are made first."""
        if self._instruments.has("fixed_camera"):
            self._leave_the_picture()
        self._said_empty = False
        self._planning.append(0.0)
        for _ in range(MOST_LOOKS + 1):
            reading = dataclasses.replace(self._instruments.read(), history=tuple(self._history))
            start = time.process_time()
            action = self._policy.choose(reading)
            self._planning[-1] += time.process_time() - start
            self._said_empty = isinstance(action, str) and action == "empty"
            if action is None or self._said_empty:
                return None
            if isinstance(action, Grasp):
                self._history.append((action, None))
                return action
            self._look(action)
        raise InputError(
            f"The policy asked for over {MOST_LOOKS} looks on end, and for no grasp. It must return None when it "
            f"has nothing to try. The last look's outcome in `reading.history` was {self._history[-1][1]}."
        )

    def secure(self) -> bool:
        """Whether the policy feels that the grasp holds."""
        return bool(self._policy.secure(self._feel()))

    def _squeeze(self) -> float | None:
        """The newtons that the policy wants to grip with now, or None for no change."""
        wanted = self._policy.squeeze(self._feel())
        return None if wanted is None else as_number(wanted, "What `squeeze` returns, in newtons,")

    def _feel(self) -> Reading:
        """One reading serves every question that is asked at one instant."""
        now = self._cell.scene.data.time
        if self._felt is None or self._felt[0] != now:
            self._felt = now, dataclasses.replace(self._instruments.feel(), history=tuple(self._history))
        return self._felt[1]

    def _tell(self, outcome: str | None) -> None:
        """Note what the robot noticed as it carried out the last grasp."""
        if self._history:
            grasp, _ = self._history[-1]
            self._history[-1] = (grasp, outcome)

    def _look(self, look: object) -> None:
        if not isinstance(look, Look):
            raise InputError(f"`choose` must return a Grasp, a Look or None, not {type(look).__name__}.")
        if not self._instruments.has("wrist_camera"):
            raise InputError(
                'A Look moves the wrist camera. Add Sensor("wrist_camera") to the policy\'s sensors.'
            )
        outcome = go_and_look(self._cell, look, self._instruments.force)
        self._history.append((look, outcome))

    def _leave_the_picture(self) -> None:
        robot = self._cell.robot
        if np.linalg.norm(robot.pose[:2, 3]) >= _IN_THE_WAY:
            return
        if isinstance(robot, Arm):
            robot.move_joints(robot.home)
        else:
            robot.travel_to(self._cell._X_WT_parked)
