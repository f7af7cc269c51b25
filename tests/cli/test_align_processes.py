"""The command as real processes: workers, signals, pipes, a terminal and a Dask cluster on loopback."""

import json
import multiprocessing
import os
import pty
import random
import signal
import subprocess
import sys
from contextlib import ExitStack, suppress

import psutil
import pytest

from numforest import Aligner
from numforest.runs import processes
from numforest.runs.worker import Worker
from tests.cli.test_align import align
from tests.runs.corpora import ALIGN, sentence_pairs, size, start, wait_until, write_corpus

N_PAIRS = 800
# However fast the machine, workers get chunks, since the parent waits for them to start. Nor can the run
# end too soon: after 40 of its 50 chunks, it waits for standard input to close.
PACED = """
import sys
from concurrent.futures import wait
from numforest.alignment import stream
from numforest.cli import main, run
from numforest.runs import processes

def chunked(*arguments):
    for number, chunk in enumerate(stream.chunked(*arguments)):
        if number == 40:
            sys.stdin.read()
        yield chunk

stream.CHUNK_PAIRS, run.chunked = 16, chunked
start_workers = processes.Processes._start_workers
processes.Processes._start_workers = lambda self: (start_workers(self), wait(self._warm_ups.values()))
processes._SURELY_LONG = 0
main()
"""


def start_paced(*arguments, **options):
    """Start a run that cannot finish before `communicate` is called."""
    command = [sys.executable, "-c", PACED, *ALIGN[3:]]
    return start(*arguments, command=command, stdin=subprocess.PIPE, **options)


@pytest.fixture(scope="module")
def pairs(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus") / "pairs.tsv", N_PAIRS)


@pytest.fixture(scope="module")
def undisturbed(pairs):
    return align("--pairs", pairs, "--format", "jsonl", "--jobs", 1, status=3).stdout_bytes


@pytest.fixture
def output(tmp_path):
    return tmp_path / "out.jsonl"


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_workers_give_the_same_bytes(pairs, undisturbed, output):
    run = start_paced("--pairs", pairs, "-o", output, "--jobs", 2)
    assert "800 pairs: 799 ok, 0 fallback, 1 error" in run.communicate(timeout=120)[1]
    assert output.read_bytes() == undisturbed


@pytest.mark.parametrize("blow", ["kill -9", "kill", "ctrl-c", "dead worker"])
def test_a_stopped_run_leaves_no_process_and_resumes(pairs, undisturbed, output, blow):
    run = start_paced("--pairs", pairs, "-o", output, "--jobs", 2, start_new_session=True)
    moment = random.Random(blow).uniform(0.1, 0.3) * len(undisturbed)
    wait_until(lambda: size(output) > moment)
    children = psutil.Process(run.pid).children()
    (worker,) = (child for child in children if "spawn_main" in " ".join(child.cmdline()))
    assert "another run is writing it" in align("--pairs", pairs, "-o", output, "--resume", status=1).stderr
    if blow in ("ctrl-c", "kill"):
        os.killpg(run.pid, signal.SIGINT if blow == "ctrl-c" else signal.SIGTERM)
    elif blow == "kill -9":
        run.kill()
    else:
        worker.kill()
        wait_until(lambda: has_ended(worker))
    errors = run.communicate(timeout=120)[1]
    assert run.returncode == {"kill -9": -9, "kill": 143, "ctrl-c": 130, "dead worker": 1}[blow]
    assert "Traceback" not in errors
    assert blow == "kill -9" or "--resume" in errors
    wait_until(lambda: all(map(has_ended, children)))
    assert size(output) < len(undisturbed)
    align("--pairs", pairs, "-o", output, "--resume", "--jobs", 1, status=3)
    assert output.read_bytes() == undisturbed


def test_a_terminated_command_leaves_no_draft(pairs, tmp_path):
    run = start_paced("--pairs", pairs, "-o", tmp_path / "page.html", "--jobs", 1)
    wait_until(lambda: list(tmp_path.glob("*.part")))
    run.terminate()
    assert "Traceback" not in run.communicate(timeout=120)[1]
    assert (run.returncode, os.listdir(tmp_path)) == (143, [])


def test_workers_join_a_long_stream_and_end_with_a_failed_start(pairs, tmp_path, monkeypatch):
    monkeypatch.setattr(processes, "_WORTH_WORKERS", 0)
    started = []
    monkeypatch.setattr(processes, "Worker", lambda: started.append(True) or Worker())
    rows = "".join(pairs.read_text().splitlines(keepends=True)[:400])
    assert (
        align("--pairs", "-", "--format", "pharaoh", "--jobs", 2, input=rows, status=3).stdout.count("\n")
        == 400
    )
    monkeypatch.setattr(processes, "_SURELY_LONG", 0)
    (tmp_path / "short.txt").write_text("one line")
    align("--text-s", pairs, "--text-t", tmp_path / "short.txt", "--jobs", 2, status=1)
    assert len(started) == 2
    assert not multiprocessing.active_children()


def test_a_closed_pipe_ends_quietly_and_text_is_utf8_in_any_locale(tmp_path):
    (tmp_path / "pairs.tsv").write_text("Zoë naps.\tZoë sleeps.\n" * N_PAIRS, encoding="utf-8")
    ascii_locale = os.environ | {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    run = start("--pairs", tmp_path / "pairs.tsv", "--format", "jsonl", env=ascii_locale, encoding="utf-8")
    assert json.loads(run.stdout.readline())["source"]["text"] == "Zoë naps."
    run.stdout.close()
    assert (run.stderr.read(), run.wait()) == ("", 0)


def on_terminal(stream, *arguments, **environment):
    ours, theirs = pty.openpty()
    inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
    run = start(*arguments, env=inherited | {"TERM": "xterm"} | environment, **{stream: theirs})
    os.close(theirs)
    shown = b""
    with suppress(OSError):  # Linux's way of saying that the other end has closed
        while data := os.read(ours, 4096):
            shown += data
    os.close(ours)
    run.communicate(timeout=120)
    return shown.decode()


def test_a_terminal_gets_progress_and_colour(tmp_path, output):
    shown = on_terminal("stderr", "--pairs", write_corpus(tmp_path / "pairs.tsv", 300), "-o", output)
    assert "300/300" in shown
    assert "pairs at" in shown
    assert "\x1b[" in on_terminal("stdout", "Bees hum.", "Bees buzz.")
    assert "\x1b[" not in on_terminal("stdout", "Bees hum.", "Bees buzz.", NO_COLOR="1")


@pytest.fixture
def cluster(tmp_path):
    """A `dask scheduler` and two `dask worker`s: the address, a client, and the three processes."""
    distributed = pytest.importorskip("distributed")
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    contact = tmp_path / "scheduler.json"
    with ExitStack() as stack:

        def dask(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *loopback, "--scheduler-file", contact]
            process = stack.enter_context(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        scheduler = dask("scheduler", "--port", "0")
        workers = [
            dask("worker", "--nthreads", "1", "--no-nanny", "--local-directory", ".") for _ in range(2)
        ]
        client = stack.enter_context(distributed.Client(scheduler_file=contact, timeout=120))
        client.wait_for_workers(2, timeout=120)
        yield client.scheduler.address, client, scheduler, workers


def test_dask_gives_the_same_results_and_outlives_a_worker_but_not_its_scheduler(
    cluster, pairs, undisturbed, output
):
    address, client, scheduler, workers = cluster
    aligner, some = Aligner("lexical", threads=1), list(sentence_pairs(300))
    remote = aligner.align_many(some, client.get_executor(pure=False))
    assert [a.to_dict() for a in remote] == [a.to_dict() for a in aligner.align_many(some)]

    def is_under_way():
        are_busy = size(output) and all(client.processing().values())
        return are_busy or size(output) > len(undisturbed) / 2  # That moment may have been missed.

    run = start_paced("--pairs", pairs, "-o", output, "--scheduler", address)
    wait_until(is_under_way)
    workers[0].kill()
    assert "800 pairs" in run.communicate(timeout=120)[1]
    assert output.read_bytes() == undisturbed
    wait_until(lambda: len(client.nthreads()) == 1)

    client.close()
    output.unlink()
    run = start_paced("--pairs", pairs, "-o", output, "--scheduler", address)
    wait_until(lambda: size(output))
    scheduler.kill()
    scheduler.wait()
    errors = run.communicate(timeout=120)[1]
    assert "lost the Dask scheduler" in errors
    assert "--resume" in errors
    assert run.returncode == 1
