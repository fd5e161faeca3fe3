"""The `Cell` class: a heap, a robot and a tray in one simulation."""

from __future__ import annotations

import copy
from typing import Literal

import mujoco
import numpy as np

from labkit import geometry
from labkit._arguments import Array, as_number
from labkit._mjmodel import contact_force, subtree_of
from labkit._qpos import as_matrices
from labkit.camera import Camera
from labkit.errors import InputError, UnknownNameError
from labkit.heaps import LIMITS, Bin, Heap, is_inside
from labkit.picking._models import GRIPPERS, build
from labkit.picking._squeeze import checked_squeeze, set_squeeze
from labkit.robot import Arm, FloatingGripper, Robot
from labkit.scene import Scene

Gripper = Literal["floating", "ur5"]

#: Metres: the largest bin, walls included, that leaves room for the arm's base and the tray.
_ROOM = (0.52, 0.6)
#: Where deliveries go in turn, from the tray's middle, so that they do not land on each other.
_SPOTS = np.array([(0.085, 0), (-0.085, 0.17), (0.085, -0.17), (-0.085, 0), (0.085, 0.17), (-0.085, -0.17)])

#: In `Cell._owner`, each geom has the index of its object, or one of these.
FIXED = -1
ROBOT = -2


class Cell:
    """A heap in its bin, a tray to deliver to, and a robot. The world frame is the bin's.

    Nothing ties an object to the gripper: each is a free body that moves by contact and gravity alone.
    The cameras are "outside" and "wrist/depth".

    Args:
        heap: the objects and their bin, which may measure up to 0.52 × 0.6 m with its walls.
        gripper: "ur5" for the arm, or "floating" for its hand alone.
        force: newtons with which each finger squeezes, from 3 to 40.
        friction: the coefficient between the hand and whatever it touches. If any object has a `friction` of its
            own, then the hand has none, and meets each thing with that thing's.
        looks: False builds faster, and draws the collision parts.
        pads: whether the fingers have touch grids, "left_touch" and "right_touch", in place of their plain pads.

    Attributes:
        scene: the simulation.
        robot: an `Arm` or a `FloatingGripper`.
        names: the name of each object's body.
        tray: (2, 3) metres: the lowest and the highest corner of the tray's floor.
    """

    def __init__(
        self,
        heap: Heap,
        gripper: Gripper = "ur5",
        *,
        force: float = 40,
        friction: float = 1,
        looks: bool = True,
        pads: bool = False,
    ) -> None:
        if not isinstance(heap, Heap):
            raise InputError(
                f"A Cell needs a Heap, not {type(heap).__name__}. Use Heap.load or pour(...).heap."
            )
        check_room(heap.bin, gripper)
        force = checked_squeeze(force, "force")
        friction = as_number(friction, "friction", above=0, below=10)
        self.heap = heap
        self.gripper = gripper
        self.names = heap.names
        self.pads = pads
        self.scene = build(heap, gripper, looks=looks, pads=pads)
        self.robot = _robot_in(self.scene, gripper)
        model = self.scene.model
        set_squeeze(model, force)
        _set_friction(model, heap, friction)

        half_tray = model.geom("tray_floor").size * (1, 1, 0)
        self.tray = model.body("tray").pos + np.array([-half_tray, half_tray])

        bodies = np.array([model.body(name).id for name in self.names], int)
        is_robot = subtree_of(model, model.body_rootid[model.body("gripper").id])
        owner_of_body = np.where(is_robot, ROBOT, FIXED)
        owner_of_body[bodies] = range(len(bodies))
        self._owner = owner_of_body[model.geom_bodyid]
        # Where each object's free joint is, in `qpos` (N, 7) and in `qvel` (N, 6).
        self._qpos = model.jnt_qposadr[model.body_jntadr[bodies], None] + np.arange(7)
        self._qvel = model.body_dofadr[bodies, None] + np.arange(6)
        self._centres_O = np.reshape([thing.centre_of_mass for thing in heap.objects], (-1, 3))

        self._damaged = np.zeros(len(bodies), bool)

        self._X_WT_parked = self.robot.pose
        X_WC = Camera.from_scene(self.scene, "wrist/depth", native=True).X_WC
        self._X_TC = geometry.invert(self._X_WT_parked) @ X_WC

    @property
    def X_WO(self) -> Array:
        """(N, 4, 4): the true pose of each object, in the order of `names`."""
        return as_matrices(self.scene.data.qpos[self._qpos])

    @property
    def centres_of_mass(self) -> Array:
        """(N, 3) metres: each object's true centre of mass in the world, in the order of `names`."""
        X_WO = self.X_WO
        return np.einsum("nij,nj->ni", X_WO[:, :3, :3], self._centres_O) + X_WO[:, :3, 3]

    @property
    def in_bin(self) -> list[str]:
        """The objects whose centres are inside the bin or above it."""
        return [name for name, inside in zip(self.names, self._in_bin(), strict=True) if inside]

    @property
    def next_spot(self) -> Array:
        """(3,) metres: the point on the tray's floor for the next delivery."""
        taken_out = np.sum(~self._in_bin())
        x, y = _SPOTS[taken_out % len(_SPOTS)]
        return self.tray.mean(axis=0) + np.array([x, y, 0])

    def _copy(self) -> Cell:
        """A cell in the same state with a model of its own, from which this one cannot be reached."""
        model = copy.copy(self.scene.model)
        scene = Scene(model, mujoco.MjData(model))
        mujoco.mj_copyData(scene.data, model, self.scene.data)
        robot = _robot_in(scene, self.gripper)
        if isinstance(robot, Arm) and isinstance(self.robot, Arm):
            robot.home = self.robot.home.copy()
        # These stand in for the originals. Objects are frozen, and what is worked out from them is cached by identity.
        ready = {id(self.scene): scene, id(self.robot): robot, id(self.heap.objects): self.heap.objects}
        return copy.deepcopy(self, ready)

    def _index(self, name: str) -> int:
        if name not in self.names:
            raise UnknownNameError.among("object", name, self.names)
        return self.names.index(name)

    def _in_bin(self) -> Array:
        """(N,) bool."""
        return is_inside(self.centres_of_mass, self.heap.bin)

    def _in_tray(self) -> Array:
        """(N,) bool: whether each object's centre of mass is over the tray's floor."""
        centres = self.centres_of_mass
        low, high = self.tray
        return (centres > low).all(axis=1) & (centres[:, :2] < high[:2]).all(axis=1)

    def _moving(self) -> Array:
        """(N,) bool: whether each object moves or spins faster than a settled heap may."""
        velocities = self.scene.data.qvel[self._qvel]
        speed = np.linalg.norm(velocities[:, :3], axis=1)
        spin = np.linalg.norm(velocities[:, 3:], axis=1)
        return (speed > LIMITS["speed"][0]) | (spin > LIMITS["spin"][0])

    def _pushes(self, index: int) -> list[tuple[int, Array]]:
        """Each geom that touches an object, and its force on the object in the world."""
        model, data = self.scene.model, self.scene.data
        on_object = self._owner[data.contact.geom] == index
        pushes = []
        for contact, side in zip(*np.nonzero(on_object), strict=True):
            force = contact_force(model, data, contact, side)
            other_geom = int(data.contact.geom[contact, 1 - side])
            pushes.append((other_geom, force))
        return pushes

    def __repr__(self) -> str:
        return f"Cell({self.gripper}, {len(self.in_bin)} of {len(self.names)} objects in the bin)"


def empty_cell(bin: Bin) -> Cell:
    """The parked UR5 beside an empty bin: what a robot knows of its cell without sensing anything."""
    return Cell(Heap((), np.empty((0, 4, 4)), bin), looks=False)


def check_room(bin: Bin, gripper: str) -> None:
    """Refuse an unknown gripper, and a bin that the cell has no room for."""
    if gripper not in GRIPPERS:
        raise UnknownNameError.among("gripper", gripper, GRIPPERS)
    if not isinstance(bin, Bin):
        raise InputError(f"bin must be a binpick.Bin, not {type(bin).__name__}.")
    outside = np.array([bin.length, bin.width]) + 2 * bin.wall
    if (outside > _ROOM).any():
        raise InputError(f"The cell has room for a bin of up to {_ROOM[0]} × {_ROOM[1]} m, walls included.")


def _robot_in(scene: Scene, gripper: Gripper) -> Robot:
    return Arm(scene) if gripper == "ur5" else FloatingGripper(scene)


def _set_friction(model: mujoco.MjModel, heap: Heap, friction: float) -> None:
    on_hand = model.geom_priority > 0
    if all(thing.friction is None for thing in heap.objects):
        model.geom_friction[on_hand, :2] *= friction
        return
    # Two geoms of one priority meet with the greater friction, and with the mean of their hardnesses.
    model.geom_priority[on_hand] = 0
    model.geom_friction[on_hand, 0] = 0
