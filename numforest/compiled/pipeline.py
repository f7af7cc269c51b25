"""Numba's compiler, less the work that it would repeat on a first run."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba import types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, Flags
from numba.core.registry import CPUDispatcher
from numba.core.targetconfig import ConfigStack


class _SharedFlags(Flags):
    """The options under which Numba compiles what our code calls, such as `np.empty` and `min`.

    It would compile each again for each set of options of a caller, and hash them all at every look-up.
    """

    __slots__ = ()

    def __hash__(self) -> int:
        return 0

    def copy(self) -> Flags:
        return Flags(self)


_SHARED_FLAGS: Any = _SharedFlags()
_SHARED_FLAGS.nrt = True


class KernelCompiler(Compiler):
    def _compile_core(self) -> Any:
        (passes,) = self.define_pipelines()
        with _economically(self.state.targetctx.codegen()), ConfigStack().enter(_SHARED_FLAGS):
            passes.run(self.state)
        return self.state.cr


class PartCompiler(KernelCompiler):
    def compile_extra(self, func: Any) -> Any:
        self.state.library = _Unfinished(self.state.targetctx.codegen(), func.__qualname__)
        return super().compile_extra(func)


@contextmanager
def _economically(codegen: Any) -> Iterator[None]:
    """Leave Numba's own helpers unfinished too. Its lock keeps other threads from compiling meanwhile."""
    create_library, thresholds = codegen.create_library, gc.get_threshold()

    def create(name: str) -> Any:
        is_helper = ConfigStack().top().no_cpython_wrapper
        return _Unfinished(codegen, name) if is_helper else create_library(name)

    codegen.create_library = create
    gc.set_threshold(100_000)  # Searching for cycles took an eighth of the time.
    try:
        yield
    finally:
        codegen.create_library = create_library
        gc.set_threshold(*thresholds)


class _Unfinished(JITCodeLibrary):
    """LLVM's intermediate code for a function that Python never calls. It has no address or environment.

    Numba would optimise it and make machine code of it, then again within each caller, and each caller's
    caller. Here only the kernel at the top does.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalize_dynamic_globals()
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    @property
    def codegen(self) -> Any:
        return self  # Numba asks it for `set_env` alone.

    def set_env(self, name: str, environment: object) -> None:
        pass


class Routine(CPUDispatcher):
    """Takes constants as variables, and every signed integer as an int64, or each would be compiled anew."""

    def get_call_template(self, args: Any, kws: Any) -> Any:
        kinds = map(types.unliteral, args)
        widened = [types.int64 if kind in types.signed_domain else kind for kind in kinds]
        return super().get_call_template(tuple(widened), kws)
