"""The decorators behind every compiled routine.

Numba's cache notices edits to a kernel's own file only, so kernels that call each other share a file, or are
declared with `kernel_across`.
"""

import logging
import zlib
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_njit: Any = partial(cast(Any, numba.njit), no_cpython_wrapper=True, no_cfunc_wrapper=True)


def kernel(function: Function) -> Function:
    """Compile `function` on its first call: cached on disk, and without the GIL."""
    try:
        return cast(Function, numba.njit(cache=True, nogil=True)(function))
    except RuntimeError:  # No folder is writable, so every process compiles for itself.
        return cast(Function, numba.njit(nogil=True)(function))


def kernel_across(sources: Iterable[Path]) -> Callable[[Function], Function]:
    """Return the decorator for a `kernel` that calls into the files `sources`.

    Numba would miss a change in those files, so their checksum joins the name under which it is cached.
    """
    checksum = zlib.crc32(b"".join(path.read_bytes() for path in sorted(sources)))

    def decorate(function: Function) -> Function:
        function.__qualname__ += f"_{checksum:08x}"
        return kernel(function)

    return decorate


def part(function: Function) -> Function:
    """A routine that only compiled code calls."""
    return _njit(function)


def loop(function: Function) -> Function:
    """A part that allocates nothing, and so is spared the atomic reference count of every array it names."""
    return _njit(function, _nrt=False)


def inlined(function: Function) -> Function:
    """A `loop` that is not worth a call."""
    return _njit(function, _nrt=False, forceinline=True)


class _CompileNotice(event.Listener):
    """Explains the pause of a first run, once."""

    said = False

    def on_start(self, started: event.Event) -> None:
        if not self.said and started.data["dispatcher"].py_func.__module__.startswith("numforest."):
            self.said = True
            logging.getLogger("numforest").warning(
                "numforest is compiling its kernels; later runs reuse them."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
