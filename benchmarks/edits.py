"""The tree edit search and the classifiers on MSRP, through Python and the command line."""

import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

from benchmarks.timing import DATA, Row, best_times, print_table
from numforest.edits import Classifier, DependencyTree, find_edits, read_tree_pairs
from numforest.edits.parsed_pairs import TreePair
from numforest.edits.tasks import TASKS, batches, in_threads

CORPUS = DATA / "msrp" / "parsed-mst"
TEST = CORPUS / "par_test.dat"
THREADS = 2
SAMPLE = slice(0, None, 200)


def once(route: Callable[[], object]) -> float:
    return best_times(route, rounds=1, warm_up=False)[0]


def in_new_process(function: Callable[[], Any], **environment: str) -> Any:
    context = multiprocessing.get_context("spawn")
    with patch.dict(os.environ, environment), ProcessPoolExecutor(1, context) as pool:
        return pool.submit(function).result()


def command(*arguments: object) -> None:
    line = [sys.executable, "-m", "numforest", *map(str, arguments)]
    subprocess.run(line, check=True, capture_output=True)


def search_all() -> Row:
    found: list[bool] = []

    def search() -> None:
        pairs = (pair for path in sorted(CORPUS.glob("*.dat")) for pair in read_tree_pairs(path))
        for batch in batches(pairs):
            searches = in_threads(TASKS["paraphrase"].search, batch, THREADS)
            found.extend(sequence.found for both in searches for _, sequence in both)

    seconds = once(search)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        1e6 if sys.platform == "darwin" else 1e3
    )
    verdict = "met" if seconds < 120 and megabytes < 1000 else "MISSED"
    note = f"{megabytes:.0f} MB; under 2 minutes and 1 GB: {verdict}; {found.count(False)} without a sequence"
    return Row(f"read MSRP, {len(found):,} searches, {THREADS} threads", seconds, note=note)


def search_sample() -> tuple[float, list[Any]]:
    pairs = list(read_tree_pairs(TEST))[SAMPLE]
    find_edits(DependencyTree.join([]), DependencyTree.from_columns(["a"], ["DT"], ["root"], [0]))
    sequences: list[Any] = []
    seconds = once(lambda: sequences.extend(find_edits(pair.source, pair.target) for pair in pairs))
    return seconds, sequences


def compiled_against_uncompiled() -> Row:
    compiled, sequences = in_new_process(search_sample)
    uncompiled, expected = in_new_process(search_sample, NUMBA_DISABLE_JIT="1")
    if sequences != expected:
        raise SystemExit("the compiled and the uncompiled search disagree")
    return Row(f"{len(sequences)} searches", compiled, uncompiled, "uncompiled", faster=100)


def by_length(pairs: list[TreePair], sentences: int) -> Row:
    groups = [pairs[start : start + sentences] for start in range(0, 50, sentences)]
    joined = [[DependencyTree.join(pair[side] for pair in group) for side in (0, 1)] for group in groups]
    search = partial(find_edits, max_steps=200 * sentences)
    found: list[bool] = []
    seconds = once(lambda: found.extend(search(source, target).found for source, target in joined))
    words = sum(len(source) for source, _ in joined) / len(joined)
    return Row(
        f"find_edits, {words:.0f} words a side",
        seconds / len(joined),
        note=f"a pair; {sum(found)} of {len(found)} found",
    )


def classify(pairs: list[TreePair], folder: Path, features: str) -> list[Row]:
    model, size = folder / "model.json", f"{len(pairs):,} pairs, {features} features"
    train = partial(command, "classify", "train", CORPUS / "par_dev.dat", "--task", "paraphrase", "-o", model)
    rows = [Row(f"numforest classify train, {size}", once(partial(train, "--features", features)))]
    classifier = Classifier.load(model)
    (one,) = best_times(lambda: classifier.predict(*pairs[0][:2]))
    many = once(lambda: list(classifier.predict_many(pairs)))
    return [*rows, Row(f"predict, {features} features", one), Row(f"predict_many, {size}", many)]


def main() -> None:
    if not CORPUS.is_dir():
        print(f"The tree edit benchmark needs {CORPUS}; `make data` fetches it.")
        return
    pairs = list(read_tree_pairs(CORPUS / "par_dev.dat"))
    find_edits(*pairs[0][:2])  # Compiles, so that the processes below find the cache warm.
    rows = [
        in_new_process(search_all),
        compiled_against_uncompiled(),
        by_length(pairs, 1),
        by_length(pairs, 10),
    ]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (one := folder / "one.dat").write_bytes(TEST.read_bytes().splitlines()[0])
        rows.append(Row("numforest edits, one pair", once(partial(command, "edits", one))))
        rows.append(Row("numforest edits, 1,725 pairs", once(partial(command, "edits", TEST))))
        rows += classify(pairs, folder, "edits") + classify(pairs, folder, "all")
    print_table("Tree edits", rows)


if __name__ == "__main__":
    main()
