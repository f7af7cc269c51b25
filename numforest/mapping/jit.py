"""How the routines of this package are compiled: cached entry points over uncached parts."""

import zlib
from functools import partial
from pathlib import Path
from typing import Any, cast

import numba

from numforest.compiled import Function, kernel
from numforest.forest import walks

_njit: Any = partial(cast(Any, numba.njit), no_cpython_wrapper=True, no_cfunc_wrapper=True)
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
    return _njit(function)


def loop(function: Function) -> Function:
    """A part that allocates nothing, and so is spared the atomic reference count of every array it names."""
    return _njit(function, _nrt=False)


def inlined(function: Function) -> Function:
    """A `loop` that is not worth a call."""
    return _njit(function, _nrt=False, forceinline=True)
