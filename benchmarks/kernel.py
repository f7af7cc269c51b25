"""The mapping kernel, beside edist's tree edit distance and a bare min-plus loop."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from itertools import pairwise

import numpy as np
from numba import njit

from benchmarks.inputs import treebank
from benchmarks.timing import DATA, SAMPLES, Row, best_times, duration, print_table
from numforest import Forest, map_forests, pairwise_distances, read_forests
from numforest.mapping import post_process
from numforest.threads import usable_cores

Pair = tuple[Forest, Forest]

N_TREES = 1000
TREEBANKS = {
    "wide trees (CRAFT)": "craft/dev",
    "GUM": "gum/cc-by",
    "MASC": "masc/masc",
    "law (MCTB)": "mctb/law",
    "forum (MCTB)": "mctb/forum",
    "dialogue (MCTB)": "mctb/dialogue",
}


def adjacency(tree: Forest) -> tuple[list[str], list[list[int]]]:
    """A tree as edist takes it: labels and child lists, in pre-order."""
    nodes = tree.preorder().tolist()
    position = {node: index for index, node in enumerate(nodes)}
    return [tree.labels[v] for v in nodes], [[position[c] for c in tree.alternatives(v)[0][0]] for v in nodes]


def against_edist(route: str, pairs: list[Pair], rounds: int) -> Row:
    """Both sides start from trees in their own form, and compare the labels. Only ours gives the links too.

    A Forest hashes its labels once, in the warm-up. It caches nothing about mappings.
    """
    from edist.uted import uted

    theirs = [(*adjacency(source), *adjacency(target)) for source, target in pairs]
    ours, peer = best_times(
        lambda: [map_forests(source, target).links for source, target in pairs],
        lambda: [uted(*arguments) for arguments in theirs],
        rounds=rounds,
    )
    note = (
        f"{len(pairs)} pairs, {np.mean([tree.n_nodes for pair in pairs for tree in pair]):.0f} nodes a tree"
    )
    return Row(route, ours / len(pairs), peer / len(pairs), "edist.uted", faster=8, note=note)


def trees() -> Iterator[Row]:
    for route, name in TREEBANKS.items():
        yield against_edist(route, list(pairwise(treebank(N_TREES + 1, name))), rounds=5)
    spade = [
        (next(read_forests(path)), next(read_forests(path.with_name("t" + path.name[1:]))))
        for path in sorted((DATA / "spade-sample" / "data").glob("*PAD*/**/s-*.xml"))
    ]
    if spade:
        yield against_edist("binary trees (SPADE)", spade, rounds=50)
    if SAMPLES.is_dir():
        enju = read_forests(SAMPLES / "enju-samples" / "tanaka.enju")
        yield against_edist("short binary trees (Enju)", list(pairwise(enju)), rounds=5)


def all_pairs() -> Iterator[Row]:
    """edist would take minutes, so its time is scaled up from a random sample of the pairs."""
    from edist.uted import uted

    forests, n_pairs = treebank(N_TREES), N_TREES * (N_TREES - 1) // 2
    theirs, rng = list(map(adjacency, forests)), np.random.default_rng(0)
    sample = [rng.choice(N_TREES, 2, replace=False) for _ in range(5 * N_TREES)]
    pairwise_distances(forests[:2])
    one, many, peer = best_times(
        lambda: pairwise_distances(forests, threads=1),
        lambda: pairwise_distances(forests),
        lambda: [uted(*theirs[i], *theirs[j]) for i, j in sample],
        rounds=2,
        warm_up=False,
    )
    route, note = f"all pairs of {N_TREES:,} CRAFT trees", f"edist's is scaled up from {len(sample):,} pairs"
    yield Row(f"{route}, one thread", one, peer / len(sample) * n_pairs, "edist.uted", faster=12, note=note)
    yield Row(f"{route}, {usable_cores()} threads", many, one, "on one")


def chart(n_words: int, rng: np.random.Generator) -> Forest:
    """Every binary bracketing of `n_words` words, with random weights."""
    spans = [(start, start + n) for n in range(1, n_words + 1) for start in range(n_words - n + 1)]
    number = {span: index for index, span in enumerate(spans)}
    alternatives = [(word, [], 0.0) for word in range(n_words)] + [
        (number[start, end], [number[start, split], number[split, end]], -rng.random())
        for start, end in spans
        for split in range(start + 1, end)
    ]
    return Forest.from_alternatives(["w"] * n_words, [("X", *span) for span in spans], alternatives)


@njit
def min_plus(best: np.ndarray, row: np.ndarray, repeats: int) -> None:
    for repeat in range(repeats):
        weight = np.float32(repeat)
        for index in range(len(best)):
            best[index] = np.minimum(best[index], row[index] + weight)


def chart_call(n_words: int, dtype: str) -> tuple[Callable[[], object], int]:
    """A call on two full charts with random costs, and its number of pairs of binary alternatives."""
    rng = np.random.default_rng(0)
    source, target = chart(n_words, rng), chart(n_words, rng)
    link = rng.random((source.n_nodes, target.n_nodes), dtype)
    return lambda: map_forests(source, target, link, 0.3, 0.1), (source.n_edges - n_words) ** 2


def peak_memory(call: str) -> str:
    """Make `call` in a fresh process, and report that whole process's peak."""
    script = f"from benchmarks.kernel import *; {call}[0](); print(open('/proc/self/status').read())"
    status = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout
    peak = [int(line.split()[1]) for line in status.splitlines() if line.startswith("VmHWM")]
    return f"process peaks at {peak[0] / 1024:.0f} MB" if peak else "memory not measured"


def against_min_plus(n_words: int, dtype: str) -> Row:
    call, n_pairs = chart_call(n_words, dtype)
    best, row = np.random.default_rng(0).random((2, 32768), np.float32)
    ours, bare = best_times(call, lambda: min_plus(best, row, 200), rounds=10)
    route = f"full {n_words}-word charts, {dtype} costs, per pair of alternatives"
    note = f"{duration(ours)} a call; {peak_memory(f'chart_call({n_words}, {dtype!r})')}"
    return Row(route, ours / n_pairs, bare / 200 / len(row), "float32 min-plus", within=4, note=note)


def rebracketed(tree: Forest, rng: np.random.Generator) -> Forest:
    """A parser-like forest: `tree` without unary nodes, packed with variants that drop or add brackets."""
    n_words = len(tree.tokens)
    gold = {(start, end) for start, end in tree.spans.tolist() if end - start > 1} - {(0, n_words)}
    extra = [(start, min(start + int(rng.integers(2, 6)), n_words)) for start in range(0, n_words - 2, 2)]
    variants = []
    for variant in range(12):
        spans = {span for span in gold if not variant or rng.random() > 0.2}
        for start, end in extra:
            crossed = {(a, b) for a, b in spans if a < start < b < end or start < a < end < b}
            if variant and len(crossed) < 3 and rng.random() < 0.15:
                spans = spans - crossed | {(start, end)}
        opened, closed = (
            np.bincount([s[k] for s in spans] + [n_words * k], minlength=n_words + 1) for k in (0, 1)
        )
        variants.append(" ".join("(X " * opened[w] + "(W w)" + ")" * closed[w + 1] for w in range(n_words)))
    return Forest.pack(map(Forest.from_brackets, variants))


def sparse_gains(source: Forest, target: Forest, rng: np.random.Generator) -> np.ndarray:
    """Gains for the spans that hold much the same words, when one block of words has moved."""
    n_words = len(source.tokens)
    first, second, third = np.sort(rng.integers(n_words + 1, size=3))
    moved = np.r_[:first, second:third, first:second, third:n_words]
    boxes = np.pad(np.eye(n_words)[moved].cumsum(0).cumsum(1), (1, 0))
    rows = boxes[source.spans[:, 1]] - boxes[source.spans[:, 0]]
    shared = rows[:, target.spans[:, 1]] - rows[:, target.spans[:, 0]]
    overlap = 2 * shared / (np.diff(source.spans) + np.diff(target.spans).T) + rng.normal(
        0, 0.15, shared.shape
    )
    gain = np.quantile(overlap, 0.95) - overlap
    return np.where(gain < 0, gain, np.inf).astype(np.float32)


def sparse_call(n_sentences: int, n_joined: int = 1) -> tuple[Callable[[], object], list[Pair]]:
    """The built-in model's kind of problem: no null cost, and 95% of the links forbidden."""
    rng = np.random.default_rng(0)
    usual = [tree for tree in treebank(10 * n_sentences) if 15 <= len(tree.tokens) <= 29][:n_sentences]
    groups = [usual[first : first + n_joined] for first in range(0, len(usual), n_joined)]
    pairs = [
        tuple(Forest.join(rebracketed(tree, rng) for tree in group) for _ in range(2)) for group in groups
    ]
    problems = [(*pair, sparse_gains(*pair, rng)) for pair in pairs]

    def call() -> None:
        for source, target, link in problems:
            post_process(map_forests(source, target, link, 0.0, 0.1), link, 0.0, leftovers=True)

    return call, pairs


def per_pair(route: str, call: Callable[[], object], pairs: list[Pair], note: str = "") -> Row:
    words, nodes, edges = np.mean([(len(f.tokens), f.n_nodes, f.n_edges) for pair in pairs for f in pair], 0)
    size = f"{words:.0f} words, {nodes:.0f} nodes, {edges:.0f} alternatives a side"
    return Row(route, best_times(call)[0] / len(pairs), note=f"{size}; {note}" if note else size)


def forests() -> Iterator[Row]:
    if SAMPLES.is_dir():
        rng, paths = np.random.default_rng(0), (SAMPLES / "forest-samples" / f"pairs-{s}.egret" for s in "st")
        egret = list(zip(*map(read_forests, paths), strict=True))
        problems = [(*pair, rng.random((pair[0].n_nodes, pair[1].n_nodes)), 0.1, 0.1) for pair in egret]
        yield per_pair("Egret forests, random costs", lambda: [map_forests(*p) for p in problems], egret)
    route = "sparse gains (synthetic), with post-processing"
    yield per_pair(route, *sparse_call(100))
    yield per_pair(route, *sparse_call(45, 45), peak_memory("sparse_call(45, 45)"))


def main() -> None:
    charts = (against_min_plus(n_words, dtype) for dtype in ("float32", "float64") for n_words in (25, 40))
    print_table("Mapping kernel", [*trees(), *all_pairs(), *charts, *forests()])


if __name__ == "__main__":
    main()
