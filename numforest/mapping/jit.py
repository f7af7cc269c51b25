"""How the routines of this package are compiled: cached entry points over uncached parts."""

import zlib
from pathlib import Path
from typing import cast

from numba import njit

from numforest.compiled import Function, kernel
from numforest.forest import walks

_SOURCES = [*sorted(Path(__file__).parent.glob("*.py")), Path(walks.__file__)]
_CHECKSUM = zlib.crc32(b"".join(path.read_bytes() for path in _SOURCES))


def entry(function: Function) -> Function:
    """A kernel that Python calls, and that calls into other files.

    Numba would miss a change in those files, so their checksum joins the name under which it is cached.
    """
    function.__qualname__ += f"_{_CHECKSUM:08x}"
    return kernel(function)


def part(function: Function) -> Function:
    """A routine that only compiled code calls."""
    return cast(Function, njit(no_cpython_wrapper=True, no_cfunc_wrapper=True)(function))


def loop(function: Function, inline: bool = False) -> Function:
    """A part that allocates nothing, and so is spared the atomic reference count of every array it names."""
    return cast(
        Function,
        njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, _nrt=False, forceinline=inline)(function),
    )


def inlined(function: Function) -> Function:
    """A `loop` too short to be worth a call."""
    return loop(function, inline=True)
