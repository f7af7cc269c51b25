"""The decorators behind every compiled routine.

Numba's cache notices edits to a kernel's own file only, so kernels that call each other share a file, or are
declared with `kernel_across`.
"""

import logging
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba import types
from numba.core import event
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher

from numforest.compiled.cache import KernelCache
from numforest.compiled.pipeline import KernelCompiler, PartCompiler, Routine

Function = TypeVar("Function", bound=Callable[..., Any])

IS_COMPILED = not cast(Any, numba.config).DISABLE_JIT  # NUMBA_DISABLE_JIT=1 runs the kernels as Python.

_njit: Any = numba.njit


class _Kernel(Routine):
    _cache: Any

    def compile(self, sig: Any) -> Any:
        """Wait for another process that is compiling the same, and then load its work."""
        if (
            not isinstance(self._cache, KernelCache)
            or sig in self.overloads
            or sig in self._cache.signatures()
        ):
            return super().compile(sig)
        # In this order, since a thread that holds Numba's lock may need this kernel.
        with global_compiler_lock, self._cache.turn("compile"):
            return super().compile(sig)

    def add_overload(self, cres: Any) -> None:
        """Only a kernel that returns arrays pays for the `__call__` below."""
        super().add_overload(cres)
        result = cres.signature.return_type
        items: Any = result if isinstance(result, types.BaseTuple) else [result]
        if any(isinstance(item, types.Array) for item in items):
            self.__class__ = _ArrayKernel


class _ArrayKernel(_Kernel):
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
    dispatcher: Any = _njit(function, pipeline_class=KernelCompiler, nogil=True, no_cfunc_wrapper=True)
    dispatcher.__class__ = _Kernel
    with suppress(RuntimeError):  # No folder is writable, so every process compiles for itself.
        dispatcher._cache = KernelCache(function)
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
    return _part(function)


def loop(function: Function) -> Function:
    """A part that allocates nothing, and so is spared the atomic reference count of every array it names."""
    return _part(function, _nrt=False)


def inlined(function: Function) -> Function:
    """A `loop` that is not worth a call."""
    return _part(function, _nrt=False, forceinline=True)


def _part(function: Function, **options: bool) -> Function:
    if not IS_COMPILED:
        return function
    dispatcher = _njit(
        function, pipeline_class=PartCompiler, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options
    )
    dispatcher.__class__ = Routine
    return cast(Function, dispatcher)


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
