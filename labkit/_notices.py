"""Things that a user should be told once: as HTML in a notebook, through `logging` elsewhere."""

from __future__ import annotations

import html
import inspect
import logging
import re
import sys
from collections.abc import Hashable
from typing import Any

_MOST_FROM_ONE_LINE = 3

_said: set[Hashable] = set()


def as_html(message: str) -> str:
    """Escaped, with `code` set as code."""
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(message))


def notice(message: str) -> None:
    """Show `message`, unless this process has shown it already."""
    if message not in _said:
        _said.add(message)
        _show(message)


def notice_mistake(kind: str, message: str) -> None:
    """Point out a likely mistake in the user's call, without flooding a loop or hiding another mistake.

    A message shows once in a script, and once in each run of a notebook's cell, since running a cell again
    wipes its output. One line of the user's code gets at most three messages of one kind.

    Args:
        kind: what went wrong and with what, but with no value that could change round a loop.
        message: what to show, with the values.
    """
    shell = notebook_shell()
    cell_run = shell.execution_count if shell else None
    if (cell_run, message) in _said:
        return
    line = _users_line()
    for count in range(1, _MOST_FROM_ONE_LINE + 1):
        if (cell_run, line, kind, count) not in _said:
            _said.add((cell_run, line, kind, count))
            _said.add((cell_run, message))
            is_last = count == _MOST_FROM_ONE_LINE
            _show(f"{message} No more of these will be shown for this line." if is_last else message)
            return


def _users_line() -> tuple[str, int] | None:
    """The file and line of the nearest caller that is neither labkit nor Python's own library."""
    frame = inspect.currentframe()
    while frame is not None:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package != "labkit" and package not in sys.stdlib_module_names:
            return frame.f_code.co_filename, frame.f_lineno
        frame = frame.f_back
    return None


def notebook_shell() -> Any:
    """IPython's shell if this is a notebook's kernel, and otherwise None."""
    # Looked up rather than imported: a script must not load IPython to learn that it is not in it.
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    return shell if hasattr(shell, "kernel") else None


def _show(message: str) -> None:
    shell = notebook_shell()
    if shell is None:
        logging.getLogger("labkit").warning("labkit: %s", message)
        return
    style = "border-left:4px solid #2f7ed8;padding:4px 10px"
    shell.display_pub.publish({"text/html": f'<div style="{style}">{as_html(message)}</div>'})


def counted(count: int, noun: str) -> str:
    """Such as "1 file" or "2 files"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
