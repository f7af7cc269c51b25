"""Running a job on this machine: in this process, which others join if the job is long enough."""

import gc
import math
import os
import time
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future
from dataclasses import replace
from functools import partial

from numforest.alignment.aligner import Recipe
from numforest.alignment.stream import in_order
from numforest.runs.inputs import OnePair, RawPair
from numforest.runs.job import Finished, Job
from numforest.runs.worker import Worker

_MOST_BY_DEFAULT = 8  # Each process holds a copy of the model.
_WORTH_WORKERS = 2.0  # seconds of work left; a worker needs up to one to start
_OVER_THREADS = 4  # times as much, where threads use every core already and a worker gains only a quarter
_SURELY_LONG = 20_000_000  # bytes of input, which take about that long with the fastest model
_QUEUED = 3  # chunks for each worker, so that it stays busy while this process aligns one itself


class Processes:
    """Up to `jobs` processes, this one included, which divide the job's threads between them.

    A chunk goes to a worker with room for it, or else is aligned on the spot, so no start is waited for.
    For a large input the workers start at once, while the caller is still checking it.
    """

    def __init__(self, job: Job, jobs: int | None, input_bytes: int, threads_per_process: int):
        self._job, self._n_processes = job, jobs or _default_jobs(job.recipe)
        self._were_asked_for = jobs is not None
        has_idle_cores = job.recipe.threads > threads_per_process
        self._worth_workers = _WORTH_WORKERS * (1 if jobs or has_idle_cores else _OVER_THREADS)
        self._warm_ups: dict[Worker, Future[None]] = {}
        self._n_submitted = 0
        _collect_rarely()
        if input_bytes >= _SURELY_LONG:
            self._start_workers()

    def run(
        self, chunks: Iterable[Sequence[RawPair]], n_pairs: int | None
    ) -> Generator[Finished, None, None]:
        """Yield the chunks' output in order. `n_pairs` is about their total length, if it is known."""
        in_flight = 2 * _QUEUED * self._n_processes
        yield from in_order(lambda chunk: self._submit(chunk, n_pairs), chunks, lambda: in_flight)

    def close(self) -> None:
        for worker in self._warm_ups:
            worker.close()

    def _submit(self, chunk: Sequence[RawPair], n_pairs: int | None) -> Future[Finished]:
        self._n_submitted += len(chunk)
        # A stream is taken to be half over.
        n_left = self._n_submitted if n_pairs is None else max(n_pairs - self._n_submitted, 0)
        ready = [worker for worker, warm_up in self._warm_ups.items() if warm_up.done()]
        idlest = min(ready, key=lambda worker: worker.n_unfinished, default=None)
        # The queues shorten towards the end, so that all finish together.
        if idlest and idlest.n_unfinished <= min(_QUEUED - 1, n_left / len(chunk)):
            return idlest.submit(partial(self._job, chunk))

        began = time.perf_counter()
        future: Future[Finished] = Future()
        future.set_result(self._job(chunk))
        seconds_left = (time.perf_counter() - began) / len(chunk) * n_left
        is_first = self._n_submitted == len(chunk)  # Its time includes loading the kernels.
        has_room = self._were_asked_for or not self._job.needs_much_memory(chunk)
        if seconds_left > self._worth_workers and has_room and not is_first:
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


def _default_jobs(recipe: Recipe) -> int:
    """A process for each thread, or for each few where that would be too many. A GPU has one."""
    threads_each = math.ceil(recipe.threads / _MOST_BY_DEFAULT)
    return recipe.threads // threads_each if recipe.device == "cpu" else 1


def _warm_up(job: Job) -> None:
    _collect_rarely()
    job(list(OnePair("Bees hum.", "Bees buzz.")))


def _collect_rarely() -> None:
    """A record is hundreds of small lists and no cycle; searching them took 8% of a run."""
    gc.freeze()
    gc.set_threshold(50_000)
