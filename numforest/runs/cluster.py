"""Running a job on a Dask cluster, which redoes the chunks of a worker that it loses."""

import logging
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import CancelledError
from functools import partial
from typing import Any

from numforest.alignment.stream import in_order, tasks
from numforest.errors import InputError
from numforest.runs.inputs import RawPair
from numforest.runs.job import Finished, Job

_QUEUED = 4  # chunks for each thread of the cluster, so that one slow chunk idles nobody
_RECOUNT_SECONDS = 5


class Cluster:
    """The workers of the scheduler at `address`. They may join and leave at any time."""

    def __init__(self, job: Job, address: str):
        try:
            from distributed import Client
            from distributed.comm import resolve_address
        except ImportError:
            raise InputError("--scheduler needs Dask: pip install 'dask[distributed]'") from None
        try:
            resolve_address(address)  # A client with a malformed address would take a minute to close.
            self._client = Client(address, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        self._job, self._address = job, address
        self._n_threads, self._recount_at = 0, 0.0

    def run(
        self, chunks: Iterable[Sequence[RawPair]], n_pairs: int | None
    ) -> Generator[Finished, None, None]:
        """Yield the chunks' output in order, as `Processes.run` does."""
        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        if not self._client.nthreads():
            logging.getLogger("numforest").warning("Waiting for a worker to join %s.", self._address)
        # Not `get_executor`, whose futures wait for ever if the scheduler dies at the wrong moment.
        submit: Callable[..., Any] = partial(self._client.submit, pure=False)
        try:
            yield from in_order(submit, tasks(self._job, chunks), self._in_flight)
        except KilledWorker:
            raise ChildProcessError(
                "a chunk killed each worker that tried it; give them more memory"
            ) from None
        except (CancelledError, CommClosedError):
            raise ConnectionError(f"lost the Dask scheduler at {self._address}") from None

    def close(self) -> None:
        # Dask would print a traceback for an attempt to reconnect that closing cuts short.
        logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
        self._client.close()

    def _in_flight(self) -> int:
        if time.monotonic() >= self._recount_at:
            self._n_threads = sum(self._client.nthreads().values())
            self._recount_at = time.monotonic() + _RECOUNT_SECONDS
        return _QUEUED * max(1, self._n_threads)
