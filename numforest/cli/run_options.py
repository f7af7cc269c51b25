"""The options of every command that runs a job over many pairs."""

import os
import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from numforest.cli.options import option_group
from numforest.cli.output import check_writable, choose_format, is_regular

if TYPE_CHECKING:
    from numforest.runs.inputs import Corpus

FORMAT_OF_SUFFIX = {".jsonl": "jsonl", ".ndjson": "jsonl", ".html": "html", ".htm": "html"}
_FILE_WIDTH = 100

run_options = option_group(
    click.option(
        "--jobs", type=click.IntRange(min=1), help="Most processes to use (default: by the cores, up to 8)."
    ),
    click.option(
        "--threads", type=click.IntRange(min=1), help="Threads, shared by the processes (default: all cores)."
    ),
    click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
    click.option("--resume", is_flag=True, help="Continue the unfinished run that wrote -o."),
    click.option("--overwrite", is_flag=True, help="Discard the unfinished run that wrote -o."),
)


@dataclass(frozen=True)
class RunOptions:
    """Where a run's output goes, and who does its work."""

    output: str
    format: str
    jobs: int | None
    scheduler: str | None
    resume: bool
    overwrite: bool

    @property
    def to_terminal(self) -> bool:
        return self.output == "-" and sys.stdout.isatty()

    @property
    def width(self) -> int:
        return shutil.get_terminal_size((_FILE_WIDTH, 0)).columns if self.output == "-" else _FILE_WIDTH

    @property
    def colour(self) -> bool:
        return self.to_terminal and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def pop_run_options(
    options: dict[str, Any], corpus: "Corpus", of_suffix: Mapping[str, str] = FORMAT_OF_SUFFIX
) -> RunOptions:
    """Take -o, --format and `run_options` out of a command's `options`. `threads` stays, for the aligner."""
    output = options.pop("output")
    check_writable(output, [*corpus.paths, options.get("settings")])
    format = choose_format(output, options.pop("format"), of_suffix, "text")
    how = RunOptions(output, format, *map(options.pop, ("jobs", "scheduler", "resume", "overwrite")))
    if how.jobs and how.scheduler:
        raise click.UsageError("--jobs is for this machine; a Dask cluster's size is set when it is started")
    if how.resume and how.overwrite:
        raise click.UsageError("--resume continues an unfinished run and --overwrite discards it; choose one")
    if how.resume and format == "html":
        raise click.UsageError("a page cannot be resumed; write jsonl, then run `numforest view`")
    if how.resume and not (corpus.paths and all(map(is_regular, [output, *corpus.paths]))):
        raise click.UsageError("--resume needs -o FILE, and input files that can be read again, not a pipe")
    if how.scheduler:  # The cluster's own threads fill its cores.
        options["threads"] = options["threads"] or 1
    return how
