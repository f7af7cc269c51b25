"""Whole corpora through the command line: how time and memory grow, and what a second process gains."""

import argparse
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

from benchmarks.processes import MEGABYTE, Usage, numforest
from benchmarks.timing import DATA, SAMPLES, Row, best_times, duration, print_table
from numforest.formats import split_forests
from numforest.tables.pairs import read_pairs


def align(*arguments: object) -> Usage:
    return numforest("align", "--format", "jsonl", *arguments)


def write_texts(path: Path, count: int) -> Path:
    """Write the paraphrase corpus's pairs over and over, numbered so that no sentence comes twice."""
    pairs = list(read_pairs(DATA / "msrp" / "msr_paraphrase_train.txt"))
    with path.open("w", encoding="utf-8") as stream:
        for n, pair in enumerate(islice(cycle(pairs), count)):
            stream.write(f"{n} {pair.source}\t{n} {pair.target}\n")
    return path


def write_parses(path: Path, count: int, first: int) -> Path:
    """Write a sample of Enju's output over and over, from its sentence `first`."""
    parses = [raw.record[0][1] for raw in split_forests(SAMPLES / "enju-samples" / "tanaka.enju")]
    with path.open("w", encoding="utf-8") as stream:
        stream.writelines(parse + "\n" for parse in islice(cycle(parses), first, first + count))
    return path


def growth(folder: Path, model: str, count: int) -> Row:
    output = folder / "results.jsonl"
    tiny, small, large = (write_texts(folder / f"{n}.tsv", n) for n in (10, count, 10 * count))
    _, less, more = (align("--model", model, "--pairs", path, "-o", output) for path in (tiny, small, large))
    memory = more.peak_bytes / less.peak_bytes
    note = (
        f"{10 * count / more.seconds:,.0f} pairs/s, "
        f"{output.stat().st_size / (10 * count):,.0f} bytes a pair; "
        f"peak {more.peak_bytes / MEGABYTE:.0f} MB against {less.peak_bytes / MEGABYTE:.0f} MB, "
        f"{memory:.2f}× (at most 1.15×: {'met' if memory <= 1.15 else 'MISSED'})"
    )
    route = f"{10 * count:,} pairs of text, {model}"
    return Row(route, more.seconds, less.seconds, f"for {count:,}", within=11, note=note)


def two_jobs(folder: Path, model: str, count: int, rounds: int) -> Row:
    source, target = (write_parses(folder / f"{first}.xml", count, first) for first in (0, 1))
    arguments = ["--model", model, "--forest-s", source, "--forest-t", target, "-o", folder / "results.jsonl"]
    two, one = best_times(
        lambda: align(*arguments, "--jobs", 2),
        lambda: align(*arguments, "--jobs", 1),
        rounds=rounds,
        warm_up=False,
    )
    route = f"{count:,} pairs of Enju parses, {model}, --jobs 2"
    faster = 1.6 if model == "lexical" else None
    return Row(route, two, one, "for --jobs 1", faster=faster, note=f"{count / two:,.0f} pairs/s")


def on_dask(folder: Path, model: str, count: int) -> Row:
    """The command and the scheduler are one process each, so their time a pair bounds any cluster's rate."""
    from distributed import LocalCluster

    small, large = (write_texts(folder / f"{n}.tsv", n) for n in (500, 500 + count))
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        arguments = ["--model", model, "--scheduler", cluster.scheduler_address, "-o", folder / "dask.jsonl"]
        start_up = align(*arguments, "--pairs", small)
        began = time.process_time()
        run = align(*arguments, "--pairs", large)
        scheduler = (time.process_time() - began) / count
    command = (run.own_cpu_seconds - start_up.own_cpu_seconds) / count
    note = (
        f"{(500 + count) / run.seconds:,.0f} pairs/s; "
        f"CPU a pair: {duration(command)} in the command, {duration(scheduler)} in the scheduler"
    )
    return Row(f"{500 + count:,} pairs of text, {model}, two Dask workers", run.seconds, note=note)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="lexical")
    parser.add_argument(
        "--pairs", type=int, help="the smaller corpus (default: 10,000 for lexical, else 2,000)"
    )
    parser.add_argument("--only", choices=["growth", "jobs", "dask"])
    parser.add_argument("--rounds", type=int, default=2, help="of the comparison of --jobs")
    options = parser.parse_args(arguments or [])
    count = options.pairs or (10_000 if options.model == "lexical" else 2_000)
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        if options.only in (None, "growth"):
            rows.append(growth(Path(folder), options.model, count))
        if options.only in (None, "jobs"):
            rows.append(two_jobs(Path(folder), options.model, 3 * count, options.rounds))
        if options.only in (None, "dask"):
            rows.append(on_dask(Path(folder), options.model, 2 * count))
    print_table("Corpora", rows)


if __name__ == "__main__":
    main(sys.argv[1:])
