"""Running a job on this machine: in this process, which others join if the job is long enough."""

import gc
import os
import time
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from numforest.alignment.stream import in_order
from numforest.runs.inputs import OnePair, RawPair
from numforest.runs.job import Finished, Job
from numforest.runs.worker import Worker

_WORTH_WORKERS = 2.0  # seconds of work left; a worker needs up to one to start
_SURELY_LONG = 20_000_000  # bytes of input, which take about that long with the fastest model
_QUEUED = 3  # chunks for each worker, so that it stays busy while this process aligns one itself


class Processes:
    """Up to `n_processes`, this one included, which divide the job's threads between them.

    A chunk goes to a worker with room for it, or else is aligned on the spot, so no start is waited for.
    For a large input the workers start at once, while the caller is still checking it.
    """

    def __init__(self, job: Job, n_processes: int, input_bytes: int):
        self._job, self._n_processes = job, n_processes
        self._warm_ups: dict[Worker, Future[None]] = {}
        self._n_aligned = 0
        _collect_rarely()
        if input_bytes >= _SURELY_LONG:
            self._start_workers()

    def run(
        self, chunks: Iterable[Sequence[RawPair]], n_pairs: int | None
    ) -> Generator[Finished, None, None]:
        """Yield the chunks' output in order. `n_pairs` is their total length, if it is known."""
        in_flight = 2 * _QUEUED * self._n_processes
        yield from in_order(lambda chunk: self._submit(chunk, n_pairs), chunks, lambda: in_flight)

    def close(self) -> None:
        for worker in self._warm_ups:
            worker.close()

    def _submit(self, chunk: Sequence[RawPair], n_pairs: int | None) -> Future[Finished]:
        ready = [worker for worker, warm_up in self._warm_ups.items() if warm_up.done()]
        idlest = min(ready, key=lambda worker: worker.n_unfinished, default=None)
        if idlest and idlest.n_unfinished < _QUEUED:
            return idlest.submit(partial(self._job, chunk))
        began = time.perf_counter()
        future: Future[Finished] = Future()
        future.set_result(self._job(chunk))
        seconds_a_pair = (time.perf_counter() - began) / len(chunk)
        self._n_aligned += len(chunk)
        # The first chunk's time includes loading the kernels. A stream is taken to be half over.
        n_left = self._n_aligned if n_pairs is None else n_pairs - self._n_aligned
        if self._n_aligned > len(chunk) and n_left * seconds_a_pair > _WORTH_WORKERS:
            self._start_workers()
        return future

    def _start_workers(self) -> None:
        if self._warm_ups or self._n_processes == 1:
            return
        threads = max(1, self._job.recipe.threads // self._n_processes)
        self._job = replace(self._job, recipe=replace(self._job.recipe, threads=threads))
        os.environ.setdefault("OMP_NUM_THREADS", str(threads))  # for the workers' numpy and torch
        for _ in range(self._n_processes - 1):
            worker = Worker()
            self._warm_ups[worker] = worker.submit(partial(_warm_up, self._job))


def _warm_up(job: Job) -> None:
    _collect_rarely()
    job(list(OnePair("Bees hum.", "Bees buzz.")))


def _collect_rarely() -> None:
    """A record is hundreds of small lists and no cycle; searching them took 8% of a run."""
    gc.freeze()
    gc.set_threshold(50_000)
