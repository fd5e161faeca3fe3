"""Running an episode: ask a policy for a grasp, carry it out, and judge the result."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

import numpy as np

from labkit._arguments import as_count
from labkit._notices import notice_mistake
from labkit.errors import InputError
from labkit.picking._attempt import Attempt
from labkit.picking._cell import Cell
from labkit.picking._connection import ConnectedPolicy
from labkit.picking._episode import Episode
from labkit.picking._grasp import Grasp
from labkit.picking._monitor import BlewUpError, Monitor
from labkit.picking._motion import execute
from labkit.picking._policy import Policy
from labkit.picking._recheck import rechecked
from labkit.picking._sensors import names_in_use
from labkit.picking._verify import held, verify

#: A policy in its plain form. It is told nothing, and knows whatever it was built with. If it can feel its
#: grasp, it also has a method `secure`, for `execute`.
GraspFunction = Callable[[], Grasp | None]

#: The attempts that an episode has for each object, by default.
TRIES = 3
#: Seconds that the heap gets in which to come to rest after an attempt.
_CALM_WITHIN = 1.0
_EMPTY = "The bin is empty, so there is nothing to pick. To start again, make a new `Cell` from the heap."
_UNDECLARED = "undeclared (the policy is a plain function)"


def run_episode(cell: Cell, policy: Policy | GraspFunction, attempts: int | None = None) -> Episode:
    """Pick until the bin is empty, the policy gives None, or the attempts are used up.

    A policy that `says_when_empty` is not stopped by an empty bin: it must find that out for itself.

    Every delivery is judged again at the end, so the verdicts agree with where the objects then lie.

    Args:
        cell: the cell to pick in. Its simulation goes on from where it is, so a second episode finds the bin as
            the first left it. An empty bin gets a notice, and no attempt.
        policy: a `Policy`; or a function of no arguments that returns a `Grasp` or None, such as `Expert(cell)`.
        attempts: the most to make. By default three for each object.
    """
    if not isinstance(cell, Cell) or not (isinstance(policy, Policy) or callable(policy)):
        raise InputError(
            "run_episode takes a Cell, and a Policy or a function that returns a Grasp, such as Expert(cell)."
        )
    refuse_a_policy_class(policy)
    budget = TRIES * len(cell.names) if attempts is None else as_count(attempts, "attempts", most=10_000)
    next_grasp = ConnectedPolicy(cell, policy) if isinstance(policy, Policy) else policy

    if not cell.in_bin:
        notice_mistake("empty bin", _EMPTY)

    monitor = Monitor(cell)
    try:
        log = _pick(cell, next_grasp, monitor, budget)
    finally:
        monitor.close()
    damaged = tuple(name for name, is_damaged in zip(cell.names, cell._damaged, strict=True) if is_damaged)
    for number, attempt in enumerate(log):
        if attempt.verified and attempt.target in damaged:
            log[number] = dataclasses.replace(attempt, cause="damaged")
    joint_speed, joint_torque = monitor.peaks.tolist()
    return Episode(
        cell.heap,
        cell.gripper,
        tuple(log),
        time=np.array(monitor.time),
        qpos=np.array(monitor.qpos, np.float32),
        joint_speed=tuple(joint_speed),
        joint_torque=tuple(joint_torque),
        sensors=_sensors_of(next_grasp),
        damaged=damaged,
        left_when_said_empty=len(cell.in_bin) if _said_empty(next_grasp) else None,
    )


def refuse_a_policy_class(policy: object) -> None:
    """A class can be called, so it would pass for a function and fail far from the cause."""
    if isinstance(policy, type) and issubclass(policy, Policy):
        raise InputError(f"Pass a policy and not its class: {policy.__name__}(), with the brackets.")


def _pick(cell: Cell, next_grasp: GraspFunction, monitor: Monitor, budget: int) -> list[Attempt]:
    log: list[Attempt] = []
    taken_out_by: dict[str, int] = {}
    says_when_empty = isinstance(next_grasp, ConnectedPolicy) and next_grasp._policy.says_when_empty
    while len(log) < budget and (cell.in_bin or says_when_empty):
        were_in_bin = cell.in_bin
        attempt = _attempt(cell, next_grasp, monitor)
        if _said_empty(next_grasp):
            break  # saying so is no attempt
        log.append(attempt)
        if attempt.cause == "blew_up":
            return log  # MuJoCo has reset the state, so there is nothing to look at again
        if attempt.cause == "no_grasp":
            break
        if attempt.target in were_in_bin and attempt.target not in cell.in_bin:
            taken_out_by[str(attempt.target)] = len(log) - 1
    try:
        return rechecked(cell, log, taken_out_by)
    except BlewUpError:
        physics = dataclasses.replace(log[-1].physics, finite=False)
        log[-1] = dataclasses.replace(log[-1], cause="blew_up", physics=physics)
        return log


def _attempt(cell: Cell, next_grasp: GraspFunction, monitor: Monitor) -> Attempt:
    start = monitor.now
    were_in_bin = cell.in_bin
    target: str | None = None
    stages: set[str] = set()

    def reached(stage: str) -> None:
        nonlocal target
        # A load that rattles may not press both fingers at any one instant.
        if stage in ("closed", "lifted") and target is None:
            target = held(cell)
        if stage != "lifted" or held(cell) in (target, None):
            stages.add(stage)

    cause: str | None
    try:
        grasp = _checked(next_grasp(), cell)
        if grasp is None:
            cause = "no_grasp"
        else:
            target = grasp.target
            cause = _carry_out(cell, next_grasp, grasp, reached)
            if cause is None:
                # What lay in the tray already is no deposit.
                cause = verify(cell, target) if target in were_in_bin else "missed"
            cell.robot.wait(_CALM_WITHIN, until=lambda: not cell._moving()[cell._in_bin()].any())
    except BlewUpError:
        cause = "blew_up"
    return Attempt(
        target,
        cause,
        lifted="lifted" in stages,
        released="released" in stages,
        start=round(start, 6),
        end=round(monitor.now, 6),
        physics=monitor.report(target),
    )


def _checked(grasp: object, cell: Cell) -> Grasp | None:
    if grasp is None:
        return None
    if not isinstance(grasp, Grasp):
        raise InputError(
            f"A policy that is a plain function must return a Grasp or None, not {type(grasp).__name__}."
        )
    if grasp.target is not None:
        cell._index(grasp.target)  # refuses an unknown name before anything moves
    return grasp


def _carry_out(cell: Cell, policy: GraspFunction, grasp: Grasp, reached: Callable[[str], None]) -> str | None:
    """What the robot noticed. A policy with sensors lends the motions its wrist force, and is told the outcome."""
    secure = getattr(policy, "secure", lambda: True)
    if not isinstance(policy, ConnectedPolicy):
        return execute(cell.robot, grasp, cell.next_spot, reached, secure=secure)
    force = policy._instruments.force
    squeeze = None if grasp.squeeze is None else policy._squeeze
    outcome = execute(cell.robot, grasp, cell.next_spot, reached, secure=secure, force=force, squeeze=squeeze)
    policy._tell(outcome)
    return outcome


def _said_empty(policy: GraspFunction) -> bool:
    return isinstance(policy, ConnectedPolicy) and policy._said_empty


def _sensors_of(policy: GraspFunction) -> tuple[str, ...]:
    if isinstance(policy, ConnectedPolicy):
        return names_in_use(policy._instruments.sensors)
    return (_UNDECLARED, *names_in_use([]))
