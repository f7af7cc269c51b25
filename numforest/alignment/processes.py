"""Running a job on this machine: in this process, which others join if the job is long enough."""

import gc
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Generator, Iterable, Sequence
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace

from numforest.alignment.corpus import Finished, Job, in_order
from numforest.alignment.inputs import OnePair, RawPair

_WORTH_WORKERS = 2.0  # seconds of work left; a worker needs up to one to start
_SURELY_LONG = 20_000_000  # bytes of input, which take about that long with the fastest model
_QUEUED = 3  # chunks for each worker, so that it stays busy while this process aligns one itself


class Processes:
    """Up to `n_processes`, this one included, which divide the job's threads between them.

    A chunk goes to a worker with room for it, or else is aligned on the spot, so no start is waited for.
    For a large input the workers start at once, while the caller is still checking it.
    """

    def __init__(self, job: Job, n_processes: int, input_bytes: int):
        self._job, self._n_workers = job, n_processes - 1
        self._pool: ProcessPoolExecutor | None = None
        self._workers: list[multiprocessing.process.BaseProcess] = []
        self._warm_ups: list[Future[Finished]] = []
        self._sent: list[Future[Finished]] = []
        self._n_aligned = 0
        _collect_rarely()
        if input_bytes >= _SURELY_LONG:
            self._start_workers()

    def run(
        self, chunks: Iterable[Sequence[RawPair]], n_pairs: int | None
    ) -> Generator[Finished, None, None]:
        """Yield the chunks' output in order. `n_pairs` is their total length, if it is known."""
        in_flight = 2 * _QUEUED * (self._n_workers + 1)
        try:
            yield from in_order(lambda chunk: self._submit(chunk, n_pairs), chunks, lambda: in_flight)
        except BrokenProcessPool:
            raise ChildProcessError("a worker died, perhaps for lack of memory; try fewer --jobs") from None

    def close(self) -> None:
        if self._pool is None:
            return
        # Workers that are still starting are not worth the wait. One at work might be killed in
        # mid-message, which would hang the pool.
        if not self._n_ready():
            for worker in self._workers:
                worker.terminate()
        self._pool.shutdown(cancel_futures=True)

    def _submit(self, chunk: Sequence[RawPair], n_pairs: int | None) -> Future[Finished]:
        self._sent = [future for future in self._sent if not future.done()]
        if self._pool and len(self._sent) < _QUEUED * self._n_ready():
            self._sent.append(self._pool.submit(self._job, chunk))
            return self._sent[-1]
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

    def _n_ready(self) -> int:
        return sum(future.done() for future in self._warm_ups)

    def _start_workers(self) -> None:
        if self._pool or not self._n_workers:
            return
        threads = max(1, self._job.recipe.threads // (self._n_workers + 1))
        self._job = replace(self._job, recipe=replace(self._job.recipe, threads=threads))
        os.environ.setdefault("OMP_NUM_THREADS", str(threads))  # for the workers' numpy and torch
        others = multiprocessing.active_children()
        self._pool = ProcessPoolExecutor(
            self._n_workers, multiprocessing.get_context("spawn"), _set_up_worker
        )
        # Ctrl-C reaches every process, and is this one's business. Workers inherit the ignoring.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            sample = list(OnePair("Bees hum.", "Bees buzz."))
            self._warm_ups = [self._pool.submit(self._job, sample) for _ in range(self._n_workers)]
        finally:
            signal.signal(signal.SIGINT, handler)
        self._workers = [child for child in multiprocessing.active_children() if child not in others]


def _collect_rarely() -> None:
    """A record is hundreds of small lists and no cycle; searching them took 8% of a run."""
    gc.freeze()
    gc.set_threshold(50_000)


def _set_up_worker() -> None:
    def end_with_parent() -> None:  # even one ended by `kill -9`
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    _collect_rarely()
