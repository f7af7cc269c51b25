"""A run of `numforest align`: corpus, workers, output, and what the user is told meanwhile."""

import json
import math
import os
import shutil
import sys
import time
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, islice

import click

from numforest.alignment import Aligner
from numforest.alignment.aligner import Recipe
from numforest.alignment.stream import chunked
from numforest.cli.output import is_regular, open_output
from numforest.cli.progress import progress_bar
from numforest.runs.cluster import Cluster
from numforest.runs.inputs import Corpus
from numforest.runs.job import Finished, Job, characters
from numforest.runs.journal import ResumableOutput, describe_run
from numforest.runs.processes import Processes
from numforest.runs.writers import writer

_MAX_DEFAULT_JOBS = 8  # Each process holds a copy of the model.
_MAX_ERRORS_SHOWN = 10
_FILE_WIDTH = 100


def run(
    aligner: Aligner,
    corpus: Corpus,
    output: str,
    format: str,
    jobs: int | None,
    scheduler: str | None,
    resume: bool,
) -> Counter[str]:
    """Align `corpus` into `output`, and return the count of its pairs by status."""
    began = time.perf_counter()
    to_terminal = output == "-" and sys.stdout.isatty()
    width = shutil.get_terminal_size((_FILE_WIDTH, 0)).columns if output == "-" else _FILE_WIDTH
    colour = to_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
    job = Job(Recipe.of(aligner), writer(format, width, colour))
    rereadable = all(map(is_regular, corpus.paths))
    input_bytes = sum(map(os.path.getsize, corpus.paths)) if rereadable else 0
    useful = math.ceil(aligner.threads / aligner.model.threads_per_process)
    jobs = jobs or (min(useful, _MAX_DEFAULT_JOBS) if aligner.device == "cpu" else 1)

    with closing(Cluster(job, scheduler) if scheduler else Processes(job, jobs, input_bytes)) as workers:
        total = corpus.count() if rereadable else None
        file = None
        if is_regular(output) and format != "html":
            description = describe_run(corpus, aligner.signature, format) if input_bytes else None
            file = ResumableOutput(output, description)
        statuses = file.resume() if file and resume else Counter()
        n_kept = statuses.total()
        chunks = chunked(islice(corpus, n_kept, None), characters)
        results = workers.run(chunks, total and total - n_kept)
        reported = _report(results, statuses, total, hidden=to_terminal or not corpus.paths)
        try:
            with closing(results), closing(reported):
                _write(reported, file, output, format)
        except (KeyboardInterrupt, OSError):
            if file and file.run and statuses:
                click.echo("The run stopped early. To continue it, add --resume.", err=True)
            raise
    if corpus.paths:
        click.echo(_summary(statuses, n_kept, time.perf_counter() - began), err=True)
    return statuses


def _report(
    results: Iterable[Finished], statuses: Counter[str], total: int | None, hidden: bool
) -> Generator[Finished, None, None]:
    """Pass `results` on, adding them to `statuses` and showing progress and the first errors."""
    n_shown = 0
    with progress_bar("pairs", total, statuses.total(), hidden) as advance:
        for chunk in results:
            for error in chunk.errors[: _MAX_ERRORS_SHOWN - n_shown]:
                print(f"Error in {error}", file=sys.stderr)
                n_shown += 1
            statuses.update(chunk.statuses)
            yield chunk
            advance(chunk.statuses.total())


def _write(results: Iterator[Finished], file: ResumableOutput | None, output: str, format: str) -> None:
    if file:
        for chunk in results:
            file.write(chunk)
        return
    first = list(islice(results, 1))  # A run that cannot start must print no part of a page.
    with open_output(output) as stream:
        if format == "html":
            from numforest.view.page import write_page

            lines = (line for chunk in chain(first, results) for line in chunk.data.splitlines())
            write_page(map(json.loads, lines), stream)
        else:
            for chunk in chain(first, results):
                stream.write(chunk.data.decode())
                stream.flush()


def _summary(statuses: Counter[str], n_kept: int, seconds: float) -> str:
    total = statuses.total()
    counts = ", ".join(f"{statuses[status]:,} {status}" for status in ("ok", "fallback", "error"))
    kept = f"{n_kept:,} kept from the earlier run, {total - n_kept:,} aligned " if n_kept else ""
    return f"{total:,} pair{'s' * (total != 1)}: {counts} ({kept}in {seconds:,.1f} s)"
