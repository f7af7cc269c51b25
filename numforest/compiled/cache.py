"""The compiled kernels on disk."""

import pickle
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

_LONGEST_WAIT = 60  # seconds; a process that takes longer over one kernel has probably been stopped


class KernelCache(FunctionCache):
    """Numba's cache of one kernel, where a damaged file is compiled again and a full disk is no error."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Numba would first import all that its compiler needs, scipy too. Loading needs only its runtime."""
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(OSError, EOFError, pickle.UnpicklingError):  # The last two, if `flush` could not write.
            super().save_overload(sig, data)

    def signatures(self) -> list[Any]:
        """The types of arguments for which the kernel is on disk."""
        with suppress(Exception):
            return [signature for signature, *_ in self._cache_file._load_index()]
        return []

    @contextmanager
    def turn(self, purpose: str, wait: bool = True) -> Iterator[bool]:
        """Keep other processes from the same `purpose`, and yield whether that succeeded."""
        from filelock import FileLock

        path = Path(self.cache_path, f"{self._impl.filename_base}.{purpose}.lock")
        with ExitStack() as stack:
            is_ours = False
            with suppress(OSError, NotImplementedError):  # A timeout, or a file system without locks.
                stack.enter_context(FileLock(path, timeout=_LONGEST_WAIT if wait else 0))
                is_ours = True
            yield is_ours
