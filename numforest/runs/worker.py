"""A worker process with a pipe of its own.

The workers of a ProcessPoolExecutor share one, and the pool hangs for ever if one is killed, say for lack of
memory, while it is sending a result. Here the death of either end is the end of the pipe.
"""

import multiprocessing
import signal
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

Result = TypeVar("Result")


class Worker:
    """Runs picklable tasks in order. Threads do the sending and receiving, so `submit` never waits."""

    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        # Ctrl-C reaches every process, and is this one's business. The worker inherits the ignoring.
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, handler)
        theirs.close()
        self._sender, self._receiver = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._futures: list[Future[Any]] = []

    @property
    def n_unfinished(self) -> int:
        self._futures = [future for future in self._futures if not future.done()]
        return len(self._futures)

    def submit(self, task: Callable[[], Result]) -> Future[Result]:
        sent = self._sender.submit(self._pipe.send, task)
        self._futures.append(self._receiver.submit(self._receive, sent))
        return self._futures[-1]

    def close(self) -> None:
        """End the worker at once, whatever it is doing."""
        self._process.kill()
        self._process.join()
        self._sender.shutdown()
        self._receiver.shutdown()
        self._pipe.close()

    def _receive(self, sent: Future[None]) -> Any:
        try:
            sent.result()
            result, error = self._pipe.recv()
        except (EOFError, OSError):
            raise ChildProcessError("a worker died, perhaps for lack of memory; try fewer --jobs") from None
        if error:
            raise error
        return result


def _serve(pipe: Connection) -> None:
    with suppress(EOFError, OSError):  # The parent has gone.
        while True:
            task = pipe.recv()
            reply: tuple[Any, Exception | None]
            try:
                reply = task(), None
            except Exception as error:
                error.add_note(traceback.format_exc())
                reply = None, error
            pipe.send(reply)
