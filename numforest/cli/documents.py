"""What `numforest diff` and `numforest check` share: options, and running one pair or a table of them."""

from collections import Counter
from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from numforest.cli.failures import failing_if_unread
from numforest.cli.options import (
    INPUT_FILE,
    aligner_options,
    make_aligner,
    option_group,
    output_option,
    pop_layout,
    table_options,
)
from numforest.cli.output import is_regular, open_output
from numforest.cli.progress import progress_bar
from numforest.cli.run_options import RunOptions, pop_run_options, run_options

if TYPE_CHECKING:
    from numforest.alignment import Aligner
    from numforest.runs.documents import DocumentJob

FAILED, SOME_ERRORS = 1, 3

document_options = option_group(
    click.option("--sentences", is_flag=True, help="Take each line as one sentence, kept as given."),
    click.option(
        "--format",
        type=click.Choice(["text", "jsonl", "html"]),
        help="Output format: text, unless -o ends in .jsonl or .html.",
    ),
    output_option,
    click.option("--pairs", type=INPUT_FILE, help="A table whose rows each hold two whole texts."),
    table_options,
    aligner_options,
    run_options,
)


class _Files(NamedTuple):
    paths: tuple[str, ...]


def compare(
    kind: type["DocumentJob"], files: Sequence[str], worst: str | None, options: dict[str, Any]
) -> None:
    """Run a job on `files`, the target last, or on --pairs. Fail on the status `worst`, or a later one."""
    from numforest.alignment.aligner import Recipe
    from numforest.runs.inputs import Table
    from numforest.tables.pairs import Layout

    table, layout = options.pop("pairs"), pop_layout(options)
    if not table and (layout != Layout() or options["jobs"] or options["scheduler"] or options["resume"]):
        raise click.UsageError("--jobs, --scheduler, --resume and the options of a table go with --pairs")
    if any(files.count(file) > 1 and not is_regular(file) and file != "/dev/null" for file in files):
        raise click.UsageError("one pipe cannot be two documents")
    corpus: Any = Table((table,), layout) if table else _Files(tuple(files))
    how = pop_run_options(options, corpus)
    only, by_line = options.pop("only"), options.pop("sentences")
    meaning = options.pop("meaning") is not False
    if only and how.format != "text":
        raise click.UsageError("--only narrows the text; JSONL and the page always hold everything")
    aligner = make_aligner(**options)
    job = kind(Recipe.of(aligner), how.format, how.width, how.colour, only, by_line, meaning)
    with failing_if_unread() if worst else nullcontext():
        if table:
            from numforest.cli.run import run

            statuses = run(job, aligner, corpus, how)
        else:
            statuses = Counter([_compare_files(job, aligner, files, how)])
    if statuses["error"]:
        raise click.exceptions.Exit(SOME_ERRORS)
    if worst and any(statuses[status] for status in job.statuses[job.statuses.index(worst) :]):
        raise click.exceptions.Exit(FAILED)


def _compare_files(job: "DocumentJob", aligner: "Aligner", files: Sequence[str], how: RunOptions) -> str:
    *sources, target = map(Path, files)
    with open_output(how.output, overwrite=how.overwrite) as stream:
        with progress_bar("sentences") as advance:
            record = job.compare(sources, target, aligner, advance)
        if how.format == "html":
            from numforest.view.page import write_page

            write_page([record], stream)
        else:
            stream.write(job.write(record, titled=False))
    return job.status(record)
