"""How the inner loops are compiled, and kept on disk for later processes.

Nothing here asks for `fastmath` or `parallel`. Without the first, every processor rounds alike. Without the second,
there is no pool of threads for a fork to break; the loops release the GIL, so the caller's own threads do overlap.
"""

from __future__ import annotations

import contextlib
import functools
import gc
import hashlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching, event

from labkit._notices import notice

Function = TypeVar("Function", bound=Callable[..., Any])


def _digest_of_sources() -> str:
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()[:8]


_DIGEST = _digest_of_sources()

#: Casts for indices. Inside a kernel these are machine integers, and numba checks only signed ones for being negative,
#: which is a large part of a short loop. A function is compiled again for each type that it is called with.
signed = cast(Callable[[Any], int], np.int64)
unsigned = cast(Callable[[Any], int], np.uint64)


def inlined(function: Function) -> Function:
    """Marks a function that kernels call. It allocates nothing, and dividing by zero in it gives inf or NaN."""
    return numba.njit(
        function,
        error_model="numpy",
        forceinline=True,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        no_rewrites=True,
        _nrt=False,
    )


def kernel(function: Function) -> Function:
    """Marks a function that Python calls. It allocates nothing, so the caller passes in its output arrays."""
    # numba's cache watches only the function's own file. With this name, it notices a change to any that it calls.
    function.__qualname__ += f"_{_DIGEST}"
    compiled = numba.njit(function, error_model="numpy", nogil=True, no_cfunc_wrapper=True, _nrt=False)
    with contextlib.suppress(RuntimeError):  # neither labkit's folder nor the user's cache can be written
        compiled._cache = _QuickCache(function)

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        if compiled.overloads:
            return compiled(*arguments)
        with event.install_listener("numba:compile", _Announcer()), _no_garbage_collection():
            return compiled(*arguments)

    return cast(Function, call)


class _QuickCache(caching.FunctionCache):
    """What `cache=True` gives, but it loads a kernel without first setting up numba's compiler.

    That takes twice as long as importing numba, and a compiled kernel that allocates nothing needs none of it.
    """

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        target_context.refresh = lambda: None  # numba holds a lock, so no other thread meets this
        try:
            return super().load_overload(signature, target_context)
        finally:
            del target_context.refresh


@contextlib.contextmanager
def _no_garbage_collection() -> Iterator[None]:
    """Loading and compiling make many lasting objects, which the collector would search again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


class _Announcer(event.Listener):
    """Explains the wait, if numba finds nothing in its cache."""

    def on_start(self, _: object) -> None:
        notice(
            "A part of the ray caster is being compiled for this computer. That takes a few seconds, once."
        )

    def on_end(self, _: object) -> None:
        pass
