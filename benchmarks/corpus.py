"""Whole corpora through the command line. Name any of: growth, jobs, long, dask."""

import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path

from benchmarks.inputs import news_pairs, treebank, write_parses, write_table
from benchmarks.processes import MEGABYTE, Usage, numforest
from benchmarks.timing import Row, duration, print_table
from numforest.alignment.sides import MOST_TOKENS

N_PAIRS = 6000  # A trained model needs about this many before workers pay.
N_LONG_PAIRS = 64


def align(*arguments: object) -> Usage:
    return numforest("align", "--format", "jsonl", *arguments)


def write_texts(folder: Path, count: int) -> Path:
    """Write the paraphrase corpus's pairs over and over, numbered so that no sentence comes twice."""
    pairs = enumerate(islice(cycle(news_pairs(count)), count))
    return write_table(folder / f"{count}.tsv", [(f"{n} {one}", f"{n} {other}") for n, (one, other) in pairs])


def growth(folder: Path) -> Iterator[Row]:
    """One process does it, so that the peaks differ by the corpus alone."""
    count, output = N_PAIRS // 4, folder / "results.jsonl"
    _, less, more = (
        align("--model", "lexical", "--jobs", 1, "--pairs", write_texts(folder, n), "-o", output)
        for n in (1, count, 10 * count)
    )
    memory = more.peak_bytes / less.peak_bytes
    note = (
        f"{10 * count / more.seconds:,.0f} pairs/s, "
        f"{output.stat().st_size / (10 * count):,.0f} bytes a pair; "
        f"peak {more.peak_bytes / MEGABYTE:.0f} MB against {less.peak_bytes / MEGABYTE:.0f} MB, "
        f"{memory:.2f}× (at most 1.15×: {'met' if memory <= 1.15 else 'MISSED'})"
    )
    route = f"{10 * count:,} pairs of text, lexical, `--jobs 1`"
    yield Row(route, more.seconds, less.seconds, f"for {count:,}", within=11, note=note)


def jobs(folder: Path) -> Iterator[Row]:
    texts = "--pairs", write_texts(folder, N_PAIRS)
    align("--pairs", write_texts(folder, 1))
    by_itself = align(*texts)
    for n_jobs in (1, 2):
        chosen = align(*texts, "--jobs", n_jobs)
        note = f"{N_PAIRS / by_itself.seconds:,.0f} pairs/s, {by_itself.memory} against {chosen.memory}"
        route = f"{N_PAIRS:,} pairs of text, default options"
        yield Row(route, by_itself.seconds, chosen.seconds, f"`--jobs {n_jobs}`", note=note)

    trees = treebank(N_PAIRS + 1, "craft/train")
    source, target = (
        write_parses(folder / "s", trees[:-1], "Enju"),
        write_parses(folder / "t", trees[1:], "Enju"),
    )
    parses = "--model", "lexical", "--forest-s", source, "--forest-t", target
    one, two = (align(*parses, "--jobs", n_jobs).seconds for n_jobs in (1, 2))
    route = f"{N_PAIRS:,} pairs of parses in Enju's XML, lexical, `--jobs 2`"
    yield Row(route, two, one, "`--jobs 1`", note=f"{N_PAIRS / two:,.0f} pairs/s")


def long(folder: Path) -> Iterator[Row]:
    sides = [" ".join(side).split() for side in zip(*news_pairs(4000), strict=True)]
    starts = range(0, N_LONG_PAIRS * MOST_TOKENS, MOST_TOKENS)
    pairs = [tuple(" ".join(words[start : start + MOST_TOKENS]) for words in sides) for start in starts]
    usage = align("--tokenized", "--pairs", write_table(folder / "long.jsonl", pairs))
    note = f"{usage.memory} (target: 1,000 MB); the first is written after {duration(usage.silent_seconds)}"
    yield Row(f"{N_LONG_PAIRS} pairs of {MOST_TOKENS:,} tokens a side", usage.seconds, note=note)


def dask(folder: Path) -> Iterator[Row]:
    """The command and the scheduler are one process each, so their time a pair bounds any cluster's rate."""
    from distributed import LocalCluster

    count = N_PAIRS
    small, large = (write_texts(folder, n) for n in (500, 500 + count))
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        arguments = ["--model", "lexical", "--scheduler", cluster.scheduler_address]
        start_up = align(*arguments, "--pairs", small)
        began = time.process_time()
        run = align(*arguments, "--pairs", large)
        scheduler = (time.process_time() - began) / count
    command = (run.own_cpu_seconds - start_up.own_cpu_seconds) / count
    note = (
        f"{(500 + count) / run.seconds:,.0f} pairs/s; "
        f"CPU a pair: {duration(command)} in the command, {duration(scheduler)} in the scheduler"
    )
    yield Row(f"{500 + count:,} pairs of text, lexical, two Dask workers", run.seconds, note=note)


PARTS = {part.__name__: part for part in (growth, jobs, long, dask)}


def main() -> None:
    names = [name for name in sys.argv[1:] if name in PARTS] or PARTS
    with tempfile.TemporaryDirectory() as folder:
        print_table("Corpora", [row for name in names for row in PARTS[name](Path(folder))])


if __name__ == "__main__":
    main()
