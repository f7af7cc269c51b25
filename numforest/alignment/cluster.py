"""Running a job on a Dask cluster, which redoes the chunks of a worker that it loses."""

import logging
import time
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import CancelledError
from functools import lru_cache, partial

from numforest.alignment.corpus import Finished, Job, in_order, tasks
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
        from distributed.comm import CommClosedError, resolve_address
    except ImportError:
        raise InputError("--scheduler needs Dask: pip install 'numforest[dask]'") from None
    try:
        resolve_address(address)  # A client with a malformed address would take a minute to close.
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
            # Not `get_executor`, whose futures wait for ever if the scheduler dies at the wrong moment.
            submit = partial(client.submit, pure=False)
            yield from in_order(submit, tasks(job, chunks), in_flight)
        except KilledWorker:
            raise ChildProcessError(
                "a chunk killed every worker that tried it; give them more memory"
            ) from None
        except (CancelledError, CommClosedError):
            # Dask would print a traceback for its attempt to reconnect.
            logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
            raise ConnectionError(f"lost the Dask scheduler at {address}") from None
