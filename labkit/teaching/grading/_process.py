"""The grader's end of a worker: starting it, asking it, and holding it to its limits."""

from __future__ import annotations

import contextlib
import json
import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle
import psutil

from labkit.course.exercises import Attempt
from labkit.errors import LabkitError
from labkit.teaching.grading._results import from_json

_START_S = 300
_POLL_S = 0.05
_MAX_REPLY_BYTES = 100_000_000
# The instructor's other variables may hold tokens and passwords.
_INHERITED = ("PATH", "LANG", "LC_ALL", "SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT", "LD_LIBRARY_PATH")


@dataclass(frozen=True)
class Limits:
    """For one statement or one exercise, and for a notebook's process with any that it starts."""

    seconds: float = 30
    memory_mb: float = 2000
    #: The start of a bubblewrap command, or nothing.
    sandbox: Sequence[str] = ()
    #: The compiled ray caster, for workers that cannot use labkit's own cache.
    compiled: Path | None = None
    #: Set to end every worker, as on Ctrl-C.
    cancelled: threading.Event = field(default_factory=threading.Event)


class StoppedError(Exception):
    """The worker is gone. The text says why, and follows the name of what it was running."""


class Worker:
    """A Python process in `scratch`/home/course/notebooks, with no display and none of the instructor's settings."""

    def __init__(self, scratch: Path, limits: Limits) -> None:
        home = scratch / "home"
        self._request = scratch / "in/request"
        self._limits = limits
        for folder in (home, self._request.parent):
            folder.mkdir(parents=True, exist_ok=True)
        environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        environment |= dict.fromkeys(("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP"), str(home))
        environment |= dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "PYTHONUTF8"), "1")
        # That folder has no real data, so lessons skip it and never download.
        environment["LABKIT_DATA_DIR"] = str(home)
        # Another home hides packages that were installed with --user, so say where they are.
        found = [str(Path(__file__).parents[3]), *(each for each in sys.path if "-packages" in each)]
        environment |= {"PYTHONPATH": os.pathsep.join(found), "MUJOCO_GL": "disable", "MPLBACKEND": "agg"}
        if limits.compiled:
            if not (home / "compiled").exists():
                shutil.copytree(limits.compiled, home / "compiled")
            environment["NUMBA_CACHE_DIR"] = str(home / "compiled")
        code = "from labkit.teaching.grading._worker import main; main()"
        command: list[str | Path] = [sys.executable, "-P", "-s", "-c", code, self._request, home]
        if limits.sandbox:
            folders = ["--bind", home, home, "--ro-bind", self._request.parent, self._request.parent]
            command = [*limits.sandbox, *map(str, folders), *command]
        else:
            command.append(str(os.getpid()))
        self._process = subprocess.Popen(
            command,
            cwd=scratch,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._root = psutil.Process(self._process.pid)
        self._family = {self._root}
        self._replies: queue.Queue[bytes] = queue.Queue(maxsize=1)
        try:
            self._wait(_START_S)
        except StoppedError as error:
            raise LabkitError(f"Grading stopped: before any student's code ran, Python {error}.") from None

    def run(self, cell: int, source: str, index: int) -> str:
        """Run one statement of a cell. Returns its exception, or ""."""
        return str(self._ask("run", cell, source, index).get("error", ""))[:300]

    def call(self, name: str, cases: list[list[Any]], *, watch: bool) -> list[Attempt]:
        """The function's attempts at each case's inputs; none if there is no such function."""
        reply = self._ask("call", name, cases, watch)
        try:
            made = [_attempt(each) for each in reply["attempts"]]
            ended_early = len(made) < len(cases) and (not made or made[-1].error or made[-1].unwritten)
            if len(made) == len(cases) or ended_early:
                return made
        except (ValueError, LookupError, TypeError, OverflowError, RecursionError):
            pass
        self.close()
        raise StoppedError("gave a reply that could not be read")

    def close(self) -> None:
        if self._process.returncode is not None:
            return
        self._memory_mb()
        if sys.platform != "win32":
            with contextlib.suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        for process in self._family:
            with contextlib.suppress(psutil.Error):
                process.kill()
        self._process.wait()
        assert self._process.stdin
        with contextlib.suppress(OSError):
            self._process.stdin.close()

    def _ask(self, method: str, *arguments: Any) -> dict[str, Any]:
        assert self._process.stdin
        with contextlib.suppress(OSError):  # if it has gone, waiting says how
            self._request.write_bytes(cloudpickle.dumps((method, arguments)))
            self._process.stdin.write(b"\n")
            self._process.stdin.flush()
        return self._wait(self._limits.seconds)

    def _wait(self, seconds: float) -> dict[str, Any]:
        threading.Thread(target=self._read_reply, daemon=True).start()
        deadline = time.monotonic() + seconds
        line = None
        reason = ""
        while line is None and not reason:
            with contextlib.suppress(queue.Empty):
                line = self._replies.get(timeout=_POLL_S)
            if self._limits.cancelled.is_set():
                reason = "was cancelled"
            elif self._memory_mb() > self._limits.memory_mb:
                reason = f"went over the memory limit of {self._limits.memory_mb:g} MB"
            elif line is None and time.monotonic() > deadline:
                reason = f"ran past the time limit of {seconds:g} s, perhaps in an endless loop"
        if line and not reason:
            with contextlib.suppress(ValueError, RecursionError):
                reply = json.loads(line)
                if isinstance(reply, dict):
                    return reply
            reason = "gave a reply that could not be read"
        self.close()
        raise StoppedError(reason or f"crashed Python (exit code {self._process.returncode})")

    def _read_reply(self) -> None:
        assert self._process.stdout
        self._replies.put(self._process.stdout.readline(_MAX_REPLY_BYTES))

    def _memory_mb(self) -> float:
        """Watched rather than capped by the system, which only Linux could do."""
        with contextlib.suppress(psutil.Error):
            self._family.update(self._root.children(recursive=True))
        total = 0
        for process in self._family:
            with contextlib.suppress(psutil.Error):
                total += process.memory_info().rss
        return total / 1e6


def _attempt(fields: dict[str, Any]) -> Attempt:
    names = ("error", "text", "line", "unwritten", "borrowed", "dtype")
    texts = {name: str(fields[name])[:2000] for name in names}
    return Attempt(from_json(fields["result"]), **texts)
