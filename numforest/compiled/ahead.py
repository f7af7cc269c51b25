"""Compiling on another core, while this process does something else.

Numba's compiler holds the GIL, so it takes a process. That is a plain `python -c`: multiprocessing would run
the user's script again. All it does is fill the cache, so whatever becomes of it, no result changes.
"""

import atexit
import os
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

import numba

from numforest.compiled.cache import KernelCache


def compile_ahead(kernel: Any, script: str) -> None:
    """Unless `kernel` is compiled or cannot be cached, start running the Python `script`, which calls it."""
    cache = getattr(kernel, "_cache", None)
    has_python = sys.executable and not getattr(sys, "frozen", False)
    if has_python and isinstance(cache, KernelCache) and not (kernel.signatures or cache.signatures()):
        threading.Thread(target=_run_once, args=(cache, script), daemon=True).start()


def _run_once(cache: KernelCache, script: str) -> None:
    """Of many cold workers, one starts the process."""
    config: Any = numba.config
    same_files = {"PYTHONPATH": os.pathsep.join(map(str, sys.path)), "NUMBA_CACHE_DIR": config.CACHE_DIR}
    with cache.turn("ahead", wait=False) as is_ours, suppress(OSError):
        if is_ours:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", script],
                env=os.environ | same_files | {"OMP_NUM_THREADS": "1"},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
            )
            atexit.register(process.kill)
            process.wait()
