"""Caching this package's entry points, whose parts lie in several files."""

import zlib
from pathlib import Path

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
