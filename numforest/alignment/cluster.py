"""Running a job on a Dask cluster, which redoes the chunks of a worker that it loses."""

import logging
import time
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import CancelledError
from functools import lru_cache

from numforest.alignment.corpus import Finished, Job, on_executor
from numforest.alignment.inputs import RawPair
from numforest.errors import InputError

_QUEUED = 4  # chunks for each thread of the cluster, so that one slow chunk idles nobody
_RECOUNT_SECONDS = 5


def on_cluster(
    job: Job, chunks: Iterable[Sequence[RawPair]], address: str
) -> Generator[Finished, None, None]:
    """Yield the chunks' output in order. Workers may join and leave meanwhile."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'numforest[dask]'") from None
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from None

    @lru_cache(maxsize=1)
    def n_threads(period: float) -> int:
        return sum(client.nthreads().values())

    def in_flight() -> int:
        return _QUEUED * max(1, n_threads(time.monotonic() // _RECOUNT_SECONDS))

    with client:
        if not client.nthreads():
            logging.getLogger("numforest").warning("Waiting for a worker to join %s.", address)
            client.wait_for_workers(1)
        try:
            yield from on_executor(client.get_executor(pure=False), job, chunks, in_flight)
        except KilledWorker:
            raise ChildProcessError(
                "a chunk killed every worker that tried it; give them more memory"
            ) from None
        except CancelledError:
            raise ConnectionError(f"lost the Dask scheduler at {address}") from None
