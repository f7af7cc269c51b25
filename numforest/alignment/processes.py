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

_WORTH_WORKERS = 2.0  # seconds of work left; a worker needs about one to start
_SURELY_LONG = 5000  # pairs, which take that long with the fastest model
_QUEUED = 3  # chunks for each worker, so that it stays busy while this process aligns one itself


def on_processes(
    job: Job, chunks: Iterable[Sequence[RawPair]], n_processes: int, n_pairs: int | None
) -> Generator[Finished, None, None]:
    """Yield the chunks' output in order, from up to `n_processes`, this one included.

    They divide the aligner's threads. `n_pairs` is the length of the job, if it is known.
    """
    _collect_rarely()
    crew = _Crew(job, n_processes - 1, n_pairs)
    try:
        yield from in_order(crew.submit, chunks, lambda: 2 * _QUEUED * n_processes)
    except BrokenProcessPool:
        raise ChildProcessError(
            "a worker process died, perhaps for lack of memory; try fewer --jobs"
        ) from None
    finally:
        crew.close()


class _Crew:
    """Gives a chunk to a worker with room for it, or else aligns it on the spot: no start is waited for."""

    def __init__(self, job: Job, n_workers: int, n_pairs: int | None):
        self.job, self.n_workers, self.n_pairs = job, n_workers, n_pairs
        self.n_done, self.seconds_a_pair = 0, 0.0
        self.pool: ProcessPoolExecutor | None = None
        self.workers: list[multiprocessing.process.BaseProcess] = []
        self.warm_ups: list[Future[Finished]] = []
        self.sent: list[Future[Finished]] = []

    def submit(self, chunk: Sequence[RawPair]) -> Future[Finished]:
        if self.n_workers and not self.pool and self._is_long():
            self._start_workers()
        self.sent = [future for future in self.sent if not future.done()]
        if self.pool and len(self.sent) < _QUEUED * self._n_ready():
            self.sent.append(self.pool.submit(self.job, chunk))
            return self.sent[-1]
        began = time.perf_counter()
        future: Future[Finished] = Future()
        future.set_result(self.job(chunk))
        if self.n_done:  # The first chunk's time includes loading the kernels.
            self.seconds_a_pair = (time.perf_counter() - began) / len(chunk)
        self.n_done += len(chunk)
        return future

    def _is_long(self) -> bool:
        # A stream of unknown length is taken to be half over.
        n_left = self.n_done if self.n_pairs is None else self.n_pairs - self.n_done
        return n_left >= _SURELY_LONG or n_left * self.seconds_a_pair > _WORTH_WORKERS

    def _n_ready(self) -> int:
        return sum(future.done() for future in self.warm_ups)

    def _start_workers(self) -> None:
        threads = max(1, self.job.recipe.threads // (self.n_workers + 1))
        self.job = replace(self.job, recipe=replace(self.job.recipe, threads=threads))
        os.environ.setdefault("OMP_NUM_THREADS", str(threads))  # for the workers' numpy and torch
        others = multiprocessing.active_children()
        self.pool = ProcessPoolExecutor(self.n_workers, multiprocessing.get_context("spawn"), _set_up_worker)
        # Ctrl-C reaches every process, and is this one's business. Workers inherit the ignoring.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            sample = list(OnePair("Bees hum.", "Bees buzz."))
            self.warm_ups = [self.pool.submit(self.job, sample) for _ in range(self.n_workers)]
        finally:
            signal.signal(signal.SIGINT, handler)
        self.workers = [child for child in multiprocessing.active_children() if child not in others]

    def close(self) -> None:
        if self.pool is None:
            return
        # Workers that are still starting are not worth the wait. One at work might be killed in
        # mid-message, which would hang the pool.
        if not self._n_ready():
            for worker in self.workers:
                worker.terminate()
        self.pool.shutdown(cancel_futures=True)


def _collect_rarely() -> None:
    """A record is hundreds of small lists and no cycle; searching them all took a tenth of a run."""
    gc.freeze()
    gc.set_threshold(50_000)


def _set_up_worker() -> None:
    def end_with_parent() -> None:  # even one ended by `kill -9`
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    _collect_rarely()
