import gc
import importlib
import os
import signal
import subprocess
import sys
import threading
import time

import numba
import numpy as np
import pytest

from numforest import Aligner
from numforest.alignment import first_run
from numforest.compiled import kernel
from numforest.compiled.ahead import compile_ahead

SOURCE = "from numforest.compiled import kernel\n\n@kernel\ndef double(n):\n    return 2 * n\n"
# Charts and wide nodes take the kernel through every vector operation.
MAPPINGS = """
import numpy as np
from numforest import Aligner, Forest, map_forests

random = np.random.default_rng(0)
trees = ["(S (A a b) (B c (C d e)))", "(S (A a (D b c)) (C d e))", "(S a b c d e)"]
forests = [Forest.flat(list("abcdefghijklmnopq")), Forest.pack(list(map(Forest.from_brackets, trees)))]
for source in forests:
    for target in forests:
        for dtype in (np.float32, np.float64):
            costs = (random.integers(0, 64, (source.n_nodes, target.n_nodes)) / 64).astype(dtype)
            mapping = map_forests(source, target, costs, 0.25)
            print(mapping.cost, mapping.links.tolist())
alignment = Aligner("lexical").align("Snow fell, and the shops shut.", "The shops shut as snow fell.")
print([link[:2] for link in alignment.links], alignment.word_links, alignment.changes[0].kind)
"""


WARM_RUNS = {
    "align": "numforest.Aligner(meaning=True).align('Fees rose by 5%.', 'Charges fell.').to_dict()",
    "diff": "numforest.diff('Fees rose. We thank you.', 'We thank you. Fees fell.', meaning=False)",
    "edits": "from numforest.edits import DependencyTree as Tree, find_edits;"
    "find_edits(*(Tree.from_columns([word], ['NN'], ['root'], [0]) for word in ('owl', 'hen')))",
}


@pytest.mark.parametrize("route", WARM_RUNS)
def test_cached_kernels_run_without_the_compilers_imports(route):
    exec(f"import numforest; {WARM_RUNS[route]}", {})
    script = f"import sys, numforest; {WARM_RUNS[route]}; assert 'scipy.linalg' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.fixture
def fresh_kernel(tmp_path, monkeypatch):
    """Import a kernel anew, as another process would. Its cache is cold at first."""
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "doubling.py").write_text(SOURCE)

    def load():
        monkeypatch.delitem(sys.modules, "doubling", raising=False)
        return importlib.import_module("doubling").double

    return load


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("n_kept", [0, 30, None])
def test_a_damaged_cache_is_rebuilt(tmp_path, fresh_kernel, suffix, n_kept):
    assert fresh_kernel()(2) == 4
    (cached,) = tmp_path.rglob(f"*.{suffix}")
    cached.unlink() if n_kept is None else os.truncate(cached, n_kept)
    assert fresh_kernel()(3) == 6
    mended = fresh_kernel()
    assert mended(4) == 8 and mended.stats.cache_hits


def test_of_many_cold_starts_one_compiles_ahead_for_all(fresh_kernel, monkeypatch):
    started, popen = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda *a, **k: started.append(a) or popen(*a, **k))
    for n_starts in (3, 1):  # By the second round, the cache is warm.
        others = set(threading.enumerate())
        for _ in range(n_starts):
            compile_ahead(fresh_kernel(), "import doubling; doubling.double(1)")
        for thread in set(threading.enumerate()) - others:
            thread.join()
    double = fresh_kernel()
    assert len(started) == 1 and double(4) == 8 and double.stats.cache_hits


def test_the_script_of_a_first_run_calls_the_kernel_that_marks_it_done(monkeypatch):
    calls, adopt = [], first_run.post.adopt
    monkeypatch.setattr(first_run.post, "adopt", lambda *arguments: calls.append(1) or adopt(*arguments))
    monkeypatch.setattr(gc, "set_threshold", lambda threshold: None)
    monkeypatch.setattr(first_run, "compile_ahead", lambda kernel, script: exec(script, {}))
    first_run.compile_meanwhile()
    assert calls


def test_a_kernel_that_another_process_is_compiling_is_waited_for(fresh_kernel):
    theirs, ours = fresh_kernel(), fresh_kernel()
    waiting = threading.Thread(target=ours, args=(2,))
    with theirs._cache.turn("compile"):
        waiting.start()
        time.sleep(0.5)
        assert not ours.signatures
    waiting.join()
    assert ours.signatures


def test_a_users_own_numba_code_runs_beside_ours(fresh_kernel):
    @kernel
    def ours(n):
        return np.zeros((n, 1, 1, 1), np.int8).size

    assert ours(2) == numba.njit(ours.py_func)(2) == 2


def test_an_interrupt_inside_a_kernel_stays_an_interrupt():
    aligner = Aligner("lexical", threads=1)
    aligner.align("a b", "a c")
    handler = signal.signal(signal.SIGALRM, signal.default_int_handler)
    gc.disable()  # Python drops an interrupt that lands in a callback of the collector.
    try:
        for delay in np.random.default_rng(0).uniform(0.0005, 0.002, 200):
            with pytest.raises(KeyboardInterrupt):
                signal.setitimer(signal.ITIMER_REAL, delay)
                for _ in range(10_000):
                    aligner.align("The cat sat on the mat", "A cat sat on a rug")
    finally:
        gc.enable()
        signal.signal(signal.SIGALRM, handler)


def test_the_kernels_run_as_python_with_the_same_results(capsys):
    exec(MAPPINGS, {})
    plain = subprocess.run(
        [sys.executable, "-c", MAPPINGS],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert plain.stdout == capsys.readouterr().out, plain.stderr
