"""The decorators behind every compiled routine.

Numba's cache notices edits to a kernel's own file only, so kernels that call each other share a file, or are
declared with `kernel_across`.
"""

import logging
import pickle
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.registry import CPUDispatcher

Function = TypeVar("Function", bound=Callable[..., Any])

IS_COMPILED = not cast(Any, numba.config).DISABLE_JIT  # NUMBA_DISABLE_JIT=1 runs the kernels as Python.

_njit: Any = partial(cast(Any, numba.njit), no_cpython_wrapper=True, no_cfunc_wrapper=True)


class _MendingCache(FunctionCache):
    """Numba's cache on disk, where a damaged file is compiled again and a full disk is no error."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # The last two, if `flush` could not write.
            super().save_overload(sig, data)


class _Kernel(CPUDispatcher):
    """Numba runs Python code to hand back an array, and a Ctrl-C that lands there becomes a SystemError."""

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        try:
            return _call(self, *arguments, **keywords)
        except SystemError as error:
            cause = error.__cause__
            while isinstance(cause, SystemError):
                cause = cause.__cause__
            raise cause or error from None


_call: Any = CPUDispatcher.__call__


def kernel(function: Function) -> Function:
    """Compile `function` on its first call: cached on disk, and without the GIL."""
    if not IS_COMPILED:
        return function
    dispatcher: Any = numba.njit(nogil=True)(function)
    dispatcher.__class__ = _Kernel
    with suppress(RuntimeError):  # No folder is writable, so every process compiles for itself.
        dispatcher._cache = _MendingCache(function)
    return cast(Function, dispatcher)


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
