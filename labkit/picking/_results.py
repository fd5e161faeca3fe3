"""Picks from many bins, their totals, and their file."""

from __future__ import annotations

import dataclasses
import json
import os
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.stats import binomtest

from labkit._files import write_whole
from labkit._saved import saved_run
from labkit.heaps import Audit
from labkit.picking._attempt import Attempt
from labkit.picking._connection import ConnectedPolicy
from labkit.picking._episode import NOT_RECORDED, Episode, sensors_line
from labkit.picking._monitor import Disturbance
from labkit.picking._stored import ResultsFile

RESULTS_FILE = "results.json"
_FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class Picks:
    """Episodes on many bins. Every total is counted afresh from their logs.

    Attributes:
        setup: what the bins have in common: the gripper, the policy's name, the bin, the objects and so on.
        bins: a dictionary for each, with its seed, its fill's audit, its sensors and its attempts.
        notes: lines of text that a file may carry, such as the command that made it.
    """

    setup: dict[str, Any]
    bins: list[dict[str, Any]]
    notes: tuple[str, ...] = ()

    @property
    def log(self) -> list[Attempt]:
        """Every attempt, bin after bin."""
        return [_from_entry(attempt) for each in self.bins for attempt in each["attempts"]]

    @property
    def attempts(self) -> int:
        """How many attempts were made in all."""
        return len(self.log)

    @property
    def poured(self) -> int:
        """Objects, those that bounced out of the bin included."""
        return sum(each["poured"] for each in self.bins)

    @property
    def verified(self) -> int:
        """Objects that were deposited."""
        return sum(map(_verified, self.bins))

    @property
    def bins_cleared(self) -> int:
        """Bins of which every object that was poured was verified."""
        return sum(_verified(each) == each["poured"] for each in self.bins)

    @property
    def picks_per_hour(self) -> float:
        """Deposits in an hour of simulated time. Looks and failures take time, and planning does not."""
        seconds = sum(each["attempts"][-1]["end"] for each in self.bins if each["attempts"])
        return 3600 * self.verified / seconds if seconds else 0.0

    @property
    def causes(self) -> dict[str, int]:
        """How many attempts failed for each of `CAUSES`, the commonest first."""
        return dict(Counter(attempt.cause for attempt in self.log if attempt.cause).most_common())

    @property
    def sensors(self) -> tuple[str, ...]:
        """The name and the noise of each sensor that the policy and the motions used. Empty if not recorded."""
        of_each_bin = [tuple(each.get("sensors", ())) for each in self.bins]
        names = max(of_each_bin, key=len, default=())
        for others in of_each_bin:
            names += tuple(name for name in others if name not in names)
        unrecorded = of_each_bin.count(())
        if names and unrecorded:
            names += (f"{NOT_RECORDED} for {unrecorded} of the bins",)
        return names

    @property
    def audit(self) -> dict[str, Any]:
        """The worst that the physics did in any attempt, in SI units, and how the fills went."""
        physics = [attempt.physics for attempt in self.log]
        fills = [each["fill"] for each in self.bins]
        return {
            "finite": all(each.finite for each in physics) and all(fill["finite"] for fill in fills),
            "object_depth": max((each.object_depth for each in physics), default=0.0),
            "gripper_depth": max((each.gripper_depth for each in physics), default=0.0),
            "neighbour_speed": max((each.neighbour_speed for each in physics), default=0.0),
            "anomalies": sum(each.anomalies for each in physics),
            "ejections": sum(len(each.ejected) for each in physics),
            "joint_speed": np.max([each["joint_speed"] for each in self.bins], axis=0).tolist(),
            "joint_torque": np.max([each["joint_torque"] for each in self.bins], axis=0).tolist(),
            "fills_settled": sum(fill["settled"] for fill in fills),
            "fill_ejections": sum(fill["ejected"] for fill in fills),
        }

    @classmethod
    def load(cls, name_or_path: str | os.PathLike[str]) -> Picks:
        """A saved run.

        Args:
            name_or_path: its folder or its results.json; or the name of a run in the course's models/picks.
        """
        fix = "Delete it, and run `labkit bin pick` again."
        with saved_run(
            name_or_path,
            kind="run of picks",
            file=RESULTS_FILE,
            subfolder="models/picks",
            version=_FORMAT,
            fix=fix,
        ) as saved:
            checked = ResultsFile.model_validate(saved)
            picks = cls(checked.setup, list(saved["bins"]), tuple(str(note) for note in checked.notes))
            repr(picks)  # counts every total, so that bins which do not go together are found here
        return picks

    def __repr__(self) -> str:
        audit = self.audit
        failures = ", ".join(f"{cause} {count}" for cause, count in self.causes.items())
        lines = [
            f"Verified: {_share(self.verified, self.attempts, 'attempts')}",
            f"          {_share(self.verified, self.poured, 'objects')}",
            f"Bins cleared: {self.bins_cleared} of {len(self.bins)}",
            f"Failures: {failures or 'none'}",
            f"Deepest contact: {1e3 * audit['object_depth']:.1f} mm between objects, "
            f"{1e3 * audit['gripper_depth']:.1f} mm at the gripper",
            f"Ejections: {audit['ejections']}; anomalous samples: {audit['anomalies']}; "
            f"state {'finite' if audit['finite'] else 'NOT finite'}",
        ]
        if self.setup.get("realistic"):
            lines += self._further_lines()
        lines.append(sensors_line(self.sensors))
        return "\n".join(lines)

    def _further_lines(self) -> list[str]:
        """What is worth saying only of bins with realistic conditions."""
        damaged = sum(len(each.get("damaged", ())) for each in self.bins)
        lines = [
            f"Objects damaged: {damaged}",
            f"Picks an hour, in simulated time: {self.picks_per_hour:.0f}",
        ]
        planning = [seconds for each in self.bins for seconds in each.get("planning", ())]
        if planning:
            lines.append(f"Planning: {np.mean(planning):.1f} s an attempt, and {max(planning):.1f} s at most")
        left = [each.get("left_when_said_empty") for each in self.bins]
        said = len(left) - left.count(None)
        if said:
            lines.append(f"Bins called empty: {said}, of which {left.count(0)} were")
        return lines


def save_picks(picks: Picks, path: Path) -> None:
    """Write results.json, with a line for each total and for each bin."""
    keys = ("attempts", "poured", "verified", "bins_cleared", "causes", "audit", "notes", "setup")
    head = {"format": _FORMAT} | {key: getattr(picks, key) for key in keys}
    lines = [f" {json.dumps(key)}: {json.dumps(value)}," for key, value in head.items()]
    rows = ",\n".join(f"  {json.dumps(each)}" for each in picks.bins)
    write_whole(path, "\n".join(["{", *lines, ' "bins": [', rows, " ]", "}", ""]))


def bin_entry(
    seed: int, fill: Audit, episode: Episode, *, seconds: float, timed: object = None
) -> dict[str, Any]:
    """One of `Picks.bins`, for a heap with the audit `fill`, whose pour and episode took `seconds` of CPU time.

    If `timed` is the `ConnectedPolicy` that ran, the entry also has its planning time for each attempt.
    """
    entry = {
        "seed": seed,
        "poured": fill.n_objects,
        "fill": {"settled": fill.settled, "ejected": fill.ejected, "finite": fill.finite},
        "sensors": list(episode.sensors),
        "attempts": [_attempt_entry(attempt) for attempt in episode.attempts],
        "joint_speed": [round(each, 3) for each in episode.joint_speed],
        "joint_torque": [round(each, 2) for each in episode.joint_torque],
        "damaged": list(episode.damaged),
        "left_when_said_empty": episode.left_when_said_empty,
        "seconds": round(seconds, 1),
    }
    if isinstance(timed, ConnectedPolicy):
        entry["planning"] = [round(each, 2) for each in timed._planning[: len(episode.attempts)]]
    return entry


def _attempt_entry(attempt: Attempt) -> dict[str, Any]:
    """An attempt as JSON holds it, to the micrometre."""
    entry = dataclasses.asdict(attempt)
    physics = entry["physics"]
    for key in ("neighbour_speed", "object_depth", "gripper_depth"):
        physics[key] = round(physics[key], 6)
    physics["ejected"] = list(physics["ejected"])
    return entry


def _from_entry(entry: dict[str, Any]) -> Attempt:
    ejected = tuple(entry["physics"]["ejected"])
    physics = Disturbance(**(entry["physics"] | {"ejected": ejected}))
    return dataclasses.replace(Attempt(**entry), physics=physics)


def _verified(bin: dict[str, Any]) -> int:
    return len({attempt["target"] for attempt in bin["attempts"] if attempt["cause"] is None})


def _share(count: int, total: int, what: str) -> str:
    if not total:
        return f"no {what}"
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return f"{count} of {total} {what}, {count / total:.0%} (95% interval {low:.0%} to {high:.0%})"
