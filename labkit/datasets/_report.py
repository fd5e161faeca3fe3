"""What validation found."""

from __future__ import annotations

from dataclasses import dataclass

from labkit._notices import counted

_MOST_LINES = 40
_MOST_SPANS = 4


@dataclass(frozen=True)
class Fault:
    """One thing that is wrong in an episode.

    Attributes:
        episode: the episode's seed.
        frame: the frame, counted from 0; None where the fault concerns the whole file or stream.
        stream: the stream's name, such as "cameras/wrist/depth"; "" where the fault concerns the whole file.
        kind: one of file, schema, late, stale, flipped, units, camera, depth, mask, rgb, touch, lidar, poses
            and replay.
        message: what is wrong, in words.
    """

    episode: int
    frame: int | None
    stream: str
    kind: str
    message: str

    def __repr__(self) -> str:
        return _line([self])


@dataclass(frozen=True)
class Report:
    """What `validate` found. It is true if there is no fault.

    Attributes:
        episodes: how many episodes were checked.
        frames: how many frames they have in all.
        faults: every fault, in the order of the episodes.
        notes: what could not be checked, and why.
    """

    episodes: int
    frames: int
    faults: tuple[Fault, ...]
    notes: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return not self.faults

    def __repr__(self) -> str:
        """A fault that lasts for many frames takes one line."""
        groups: dict[tuple[int, str, str], list[Fault]] = {}
        for fault in self.faults:
            groups.setdefault((fault.episode, fault.stream, fault.kind), []).append(fault)
        lines = [_line(group) for group in groups.values()]
        if len(lines) > _MOST_LINES:
            lines[_MOST_LINES:] = [f"... and {len(lines) - _MOST_LINES} more."]
        faulty = len({fault.episode for fault in self.faults})
        total = counted(self.episodes, "episode")
        verdict = f"Faults in {faulty} of {total}." if faulty else f"No fault in {total}."
        return "\n".join([*lines, *self.notes, verdict])


def _line(faults: list[Fault]) -> str:
    """As "episode 3, frames 2-5, 9, action: ...", for faults that differ only in their frame."""
    first = faults[0]
    place = [f"episode {first.episode}"]
    frames = sorted({fault.frame for fault in faults if fault.frame is not None})
    if frames:
        noun = "frame" if len(frames) == 1 else "frames"
        place.append(f"{noun} {_spans(frames)}")
    if first.stream:
        place.append(first.stream)
    return f"{', '.join(place)}: {first.message}."


def _spans(frames: list[int]) -> str:
    """As "2-5, 9" for [2, 3, 4, 5, 9]."""
    runs: list[list[int]] = []
    for frame in frames:
        if runs and frame == runs[-1][-1] + 1:
            runs[-1].append(frame)
        else:
            runs.append([frame])
    spans = [f"{run[0]}" if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs]
    if len(spans) > _MOST_SPANS:
        spans[_MOST_SPANS:] = ["..."]
    return ", ".join(spans)
