"""How many threads a call may use."""

import os
from numbers import Integral

from numforest.errors import InputError


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(threads: int | None) -> int:
    """Check a user's `threads`. None stands for one a core."""
    if threads is not None and not (isinstance(threads, Integral) and threads >= 1):
        raise InputError(f"threads must be 1 or more, or None for one a core, not {threads!r}")
    return threads or usable_cores()
