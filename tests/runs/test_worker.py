import multiprocessing
import os
import signal
from contextlib import closing
from functools import partial

import pytest

from numforest.runs.worker import Worker


def test_results_and_errors_come_back_in_order():
    with closing(Worker()) as worker:
        futures = [worker.submit(partial(int, text)) for text in ("1", "two", "3")]
        assert (futures[0].result(), futures[2].result()) == (1, 3)
        with pytest.raises(ValueError, match="two"):
            futures[1].result()
        assert worker.n_unfinished == 0
    assert not multiprocessing.active_children()


def test_a_worker_killed_in_mid_message_is_an_error_not_a_hang():
    with closing(Worker()) as worker:
        pid = worker.submit(os.getpid).result()
        worker._pipe.send(partial(bytes, 10_000_000))  # Nobody reads this reply, so it fills the pipe.
        assert worker._pipe.poll(60)
        os.kill(pid, signal.SIGKILL)
        sent = worker._sender.submit(lambda: None)
        with pytest.raises(ChildProcessError):
            worker._receive(sent)
        with pytest.raises(ChildProcessError):
            worker.submit(os.getpid).result(60)
