"""The one seam for many runs: a function mapped over seeded tasks, with the same results wherever it runs."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
import time
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

import joblib
import psutil

from labkit._arguments import as_count
from labkit._cluster import on_cluster
from labkit._code import owner_of
from labkit._notices import notebook_shell
from labkit.errors import BackendError

Task = TypeVar("Task")
Result = TypeVar("Result")
#: The address of a Dask scheduler, a `distributed.Client`, or None for this machine.
Scheduler = Any


def default_jobs() -> int:
    """Every core that this process may use, but one on a JupyterHub, whose cores a whole class shares."""
    return 1 if "JUPYTERHUB_USER" in os.environ else joblib.cpu_count()


def run_each(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    *,
    jobs: int | None = None,
    scheduler: Scheduler = None,
    label: str | None = None,
) -> Iterator[tuple[Task, Result]]:
    """Yield `(task, function(task))` in the order of finishing, so that the caller can save each at once.

    A task carries its own seed. To resume, pass the tasks that have no saved result.

    Args:
        function: it is sent along with every task, so keep what it holds small.
        tasks: its argument for each call.
        jobs: processes; or with a `scheduler`, the most tasks at a time.
        scheduler: the Dask cluster to run on. Its workers may not share this machine's disk, so a task returns
            what it made and writes nothing.
        label: of a progress bar. Without one, there is no bar.
    """
    tasks = list(tasks)
    jobs = None if jobs is None else as_count(jobs, "jobs", most=1024)
    if scheduler is None:
        finished = _on_cores(function, tasks, jobs or default_jobs())
    else:
        finished = on_cluster(function, tasks, scheduler, jobs)
    with contextlib.closing(finished), progress_bar(len(tasks), label) as bar:
        for index, result in finished:
            bar.update()
            yield tasks[index], result


def _on_cores(
    function: Callable[[Task], Result], tasks: list[Task], jobs: int
) -> Generator[tuple[int, Result], None, None]:
    pool = joblib.Parallel(
        max(1, min(jobs, len(tasks))),
        return_as="generator_unordered",
        batch_size=1,
        max_nbytes=None,
        initializer=_start_worker,
        initargs=(os.getpid(), _edit_times() if jobs > 1 else ()),
    )
    finished = pool(joblib.delayed(_numbered)(function, index, task) for index, task in enumerate(tasks))
    try:
        for each in finished:  # noqa: UP028 (`yield from` would close it outside the filter below)
            yield each
    except BrokenExecutor:
        raise BackendError(
            "A worker process died, most likely for want of memory. Run this again with fewer jobs."
        ) from None
    finally:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # joblib warns of the tasks that stopping early cancels
            finished.close()


def _edit_times() -> tuple[tuple[str, float], ...]:
    """When each of the user's imported files was last saved."""
    files = {
        vars(module).get("__file__")
        for module in list(sys.modules.values())
        if isinstance(module, ModuleType)
    }
    own = [Path(file) for file in files if isinstance(file, str) and owner_of(file) == "user"]
    return tuple((str(path), path.stat().st_mtime) for path in sorted(own) if path.is_file())


def _start_worker(parent: int, edit_times: object) -> None:
    """Runs once in each worker process.

    `edit_times` is not read. joblib keeps its workers for the next run unless these arguments change, and a
    kept worker would go on running the old code of a file that has been edited.
    """
    threading.Thread(target=_exit_with, args=(parent,), daemon=True).start()


def _exit_with(parent: int) -> None:
    """A process that is killed outright cannot stop its workers, so each watches for that itself."""
    with contextlib.suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)


def progress_bar(total: int, label: str | None) -> Any:
    """A tqdm bar: a widget in a notebook, text on a terminal, and nothing in a log or without a `label`."""
    from tqdm import auto

    in_notebook = notebook_shell() is not None
    shown = bool(label and total) and (in_notebook or sys.stderr.isatty())
    shown = shown and not os.environ.get("TQDM_DISABLE")
    options = {"total": total, "desc": label, "disable": not shown, "leave": False, "smoothing": 0}
    return _vanishing_bar(options) if shown and in_notebook else auto.tqdm(**options)


def _vanishing_bar(options: dict[str, Any]) -> Any:
    """tqdm's widget leaves its output behind, which a reopened notebook shows as "model not found"."""
    from tqdm import notebook

    bar = notebook.tqdm(**options, display=False)
    output = sys.modules["IPython.display"].display(bar.container, display_id=True)
    bar.displayed = True
    close = bar.close

    def close_and_clear() -> None:
        if not bar.disable:  # which it is, once closed
            output.update({"text/html": ""}, raw=True)
        close()

    bar.close = close_and_clear
    return bar


def _numbered(function: Callable[[Task], Result], index: int, task: Task) -> tuple[int, Result]:
    return index, function(task)
