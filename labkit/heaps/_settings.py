"""What can be chosen about a fill: the bin and the physics."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

import mujoco
import numpy as np
from pydantic import ConfigDict

from labkit._arguments import Array, as_count, keep_number
from labkit.errors import UnknownNameError

MAX_OBJECTS = 200

_CONES = {"elliptic": mujoco.mjtCone.mjCONE_ELLIPTIC, "pyramidal": mujoco.mjtCone.mjCONE_PYRAMIDAL}
_INTEGRATORS = {
    "implicitfast": mujoco.mjtIntegrator.mjINT_IMPLICITFAST,
    "euler": mujoco.mjtIntegrator.mjINT_EULER,
}


@dataclass(frozen=True)
class Bin:
    """An open box. Its frame B is at the middle of the inside floor, with z up.

    Attributes:
        length: metres inside, along x.
        width: metres inside, along y.
        height: metres from the inside floor to the rim.
        wall: metres, the thickness of the walls and the floor.
    """

    length: float
    width: float
    height: float
    wall: float = 0.01

    __pydantic_config__ = ConfigDict(extra="forbid")  # a misspelt field in a file

    def __post_init__(self) -> None:
        for name in ("length", "width", "height", "wall"):
            keep_number(self, name, below=5)

    def _boxes(self) -> list[tuple[Array, Array]]:
        """The centre in B and the half sizes of the floor, and of each of the four walls."""
        x, y, z, t = self.length / 2, self.width / 2, self.height / 2, self.wall / 2
        boxes = [((0.0, 0.0, -t), (x + 2 * t, y + 2 * t, t))]
        boxes += [((side * (x + t), 0, z), (t, y + 2 * t, z)) for side in (-1, 1)]
        boxes += [((0, side * (y + t), z), (x, t, z)) for side in (-1, 1)]
        return [(np.array(centre), np.array(half)) for centre, half in boxes]


TOTE = Bin(0.40, 0.28, 0.20)
SHALLOW_BIN = Bin(0.40, 0.14, 0.06)
DEEP_BIN = Bin(0.40, 0.128, 0.15)


@dataclass(frozen=True)
class Physics:
    """MuJoCo's settings for a heap. The solver is Newton, and sleep is off: a sleeping heap passes any audit.

    Attributes:
        timestep: seconds. At steps of 2 ms, an object that loses its contacts for one step reaches the audit's
            speed limit.
        solref: seconds, the time constant of a critically damped contact.
        cone: the shape of the friction cone.
        impratio: how much stiffer friction is than the normal force. A high one stops creep, with the elliptic cone.
        integrator: MuJoCo's, by name.
        noslip_iterations: of MuJoCo's extra solver against slip, from 0 to 100.
        friction: the sliding coefficient. At MuJoCo's own 1, objects hang on steep faces and slip off late.
        margin: metres at which contacts begin to push.
        damping: of every free joint, in N s/m and N m s/rad.
    """

    timestep: float = 0.00125
    solref: float = 0.01
    cone: Literal["elliptic", "pyramidal"] = "elliptic"
    impratio: float = 30.0
    integrator: Literal["implicitfast", "euler"] = "implicitfast"
    noslip_iterations: int = 0
    friction: float = 0.5
    margin: float = 0.0
    damping: float = 0.0

    __pydantic_config__ = ConfigDict(extra="forbid")  # a misspelt field in a file

    def __post_init__(self) -> None:
        keep_number(self, "timestep", above=1e-5, below=0.1)
        keep_number(self, "solref", below=1)
        keep_number(self, "impratio", below=1e4)
        keep_number(self, "friction", below=100)
        keep_number(self, "margin", below=0.1, or_zero=True)
        keep_number(self, "damping", below=1e3, or_zero=True)
        iterations = as_count(self.noslip_iterations, "noslip_iterations", least=0, most=100)
        object.__setattr__(self, "noslip_iterations", iterations)
        if self.cone not in tuple(_CONES):
            raise UnknownNameError.among("friction cone", self.cone, _CONES)
        if self.integrator not in tuple(_INTEGRATORS):
            raise UnknownNameError.among("integrator", self.integrator, _INTEGRATORS)

    def apply(self, spec: mujoco.MjSpec) -> None:
        """Set the options that hold for a whole model. The others go on the bin's and the objects' own geoms.

        Args:
            spec: the model's description, which is changed in place.
        """
        option = spec.option
        option.timestep = self.timestep
        option.impratio = self.impratio
        option.cone = _CONES[self.cone]
        option.integrator = _INTEGRATORS[self.integrator]
        option.solver = mujoco.mjtSolver.mjSOL_NEWTON
        option.noslip_iterations = self.noslip_iterations
        option.enableflags &= ~int(mujoco.mjtEnableBit.mjENBL_SLEEP)


DEFAULT_PHYSICS = Physics()
