"""A run of any job over many pairs: corpus, workers, output, and what the user is told meanwhile."""

import json
import os
import sys
import time
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import click

from numforest.alignment import Aligner
from numforest.alignment.stream import chunked
from numforest.cli.output import is_regular, open_output
from numforest.cli.progress import progress_bar
from numforest.cli.run_options import RunOptions
from numforest.files import Watch
from numforest.runs.cluster import Cluster
from numforest.runs.inputs import Corpus, RawPair, describe_inputs
from numforest.runs.job import Finished, Job
from numforest.runs.outputs import RunOutput, check_not_unfinished, check_worth_keeping, whole_or_nothing
from numforest.runs.processes import Processes
from numforest.saving import sole_writer
from numforest.view.records import printable

_MAX_ERRORS_SHOWN = 10


def run(job: Job, aligner: Aligner, corpus: Corpus, how: RunOptions) -> Counter[str]:
    """Do `job`, whose recipe is of `aligner`, on `corpus`. Return the count of its pairs by status."""
    began = time.perf_counter()
    watch = Watch(corpus.paths)
    rereadable = all(map(is_regular, corpus.paths))
    input_bytes = sum(map(os.path.getsize, corpus.paths)) if rereadable else 0
    with ExitStack() as stack:
        if is_regular(how.output):
            stack.enter_context(sole_writer(how.output))
            if not (how.resume or how.overwrite):
                check_not_unfinished(
                    Path(how.output), "continue it with --resume, or discard it with --overwrite"
                )
        workers = stack.enter_context(closing(_workers(job, aligner, how, input_bytes)))
        total = corpus.count() if rereadable else None
        file = None
        if is_regular(how.output) and how.format != "html":
            settings = {"model or settings": job.signature, "output format": how.format}
            file = RunOutput(
                Path(how.output), describe_inputs(corpus) | settings if input_bytes else None, how.resume
            )
            stack.callback(file.abandon)
        statuses = Counter(file.kept if file else ())
        n_kept = statuses.total()
        chunks = chunked(islice(corpus, n_kept, None), job.share_of_chunk)
        results = workers.run(_unchanged(chunks, watch), total and total - n_kept)
        reported = _report(results, statuses, total, hidden=how.to_terminal or not corpus.paths)
        try:
            with closing(results), closing(reported):
                _write(reported, statuses, file, how)
        except (KeyboardInterrupt, OSError):
            if file and input_bytes and statuses:
                click.echo("The run stopped early. To continue it, add --resume.", err=True)
            raise
    if corpus.paths:
        click.echo(_summary(job, statuses, n_kept, time.perf_counter() - began), err=True)
    return statuses


def _workers(job: Job, aligner: Aligner, how: RunOptions, input_bytes: int) -> Cluster | Processes:
    if how.scheduler:
        return Cluster(job, how.scheduler)
    return Processes(job, how.jobs, input_bytes, aligner.model.threads_per_process)


def _unchanged(chunks: Iterable[list[RawPair]], watch: Watch) -> Iterator[list[RawPair]]:
    """Pass on only chunks of the very files that were counted and that the journal describes."""
    for chunk in chunks:
        watch.check()
        yield chunk
    watch.check()


def _report(
    results: Iterable[Finished], statuses: Counter[str], total: int | None, hidden: bool
) -> Generator[Finished, None, None]:
    """Pass `results` on, adding them to `statuses` and showing progress and the first errors."""
    n_shown = 0
    with progress_bar("pairs", total, statuses.total(), hidden) as advance:
        for chunk in results:
            for error in chunk.errors[: _MAX_ERRORS_SHOWN - n_shown]:
                print(printable(f"Error in {error}"), file=sys.stderr)
                n_shown += 1
            statuses.update(chunk.statuses)
            yield chunk
            advance(chunk.statuses.total())


def _write(
    results: Iterator[Finished], statuses: Counter[str], file: RunOutput | None, how: RunOptions
) -> None:
    if file:
        for chunk in results:
            file.write(chunk.data, chunk.statuses)
        file.finish(statuses)
    elif is_regular(how.output):
        with (
            whole_or_nothing(Path(how.output)) as draft,
            draft.open("w", encoding="utf-8", newline="") as page,
        ):
            _write_stream(results, page, how.format)
            check_worth_keeping(Path(how.output), statuses)
    else:
        with open_output(how.output) as stream:
            _write_stream(results, stream, how.format)


def _write_stream(results: Iterator[Finished], stream: TextIO, format: str) -> None:
    if format == "html":
        from numforest.view.page import write_page

        first = list(islice(results, 1))  # A run that cannot start must print no part of a page.
        lines = (line for chunk in chain(first, results) for line in chunk.data.splitlines())
        write_page(map(json.loads, lines), stream)
    else:
        for chunk in results:
            stream.write(chunk.data.decode())
            stream.flush()


def _summary(job: Job, statuses: Counter[str], n_kept: int, seconds: float) -> str:
    total = statuses.total()
    counts = ", ".join(f"{statuses[status]:,} {status}" for status in job.statuses)
    kept = f"{n_kept:,} kept from the earlier run, {total - n_kept:,} done " if n_kept else ""
    return f"{total:,} pair{'s' * (total != 1)}: {counts} ({kept}in {seconds:,.1f} s)"
