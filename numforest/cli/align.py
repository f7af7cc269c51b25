"""`numforest align`: its options, and which of them go together."""

import os
import re
from typing import TYPE_CHECKING, Any

import click

from numforest.cli.options import (
    INPUT_FILE,
    aligner_options,
    make_aligner,
    output_option,
    pop_layout,
    table_options,
)
from numforest.cli.output import is_regular
from numforest.cli.run_options import FORMAT_OF_SUFFIX, pop_run_options, run_options

if TYPE_CHECKING:
    from numforest.runs.inputs import Corpus

_FILE_NAME = re.compile(r"\S+\.(txt|tsv|csv|jsonl|xml|egret|mrg|gz|md|docx|xlsx|parquet|pdf)", re.IGNORECASE)
_WAYS_IN = "two sentences, --pairs, --text-s with --text-t, or --forest-s with --forest-t"


@click.command()
@click.argument("sentences", nargs=-1, metavar="[SOURCE TARGET]")
@click.option("--pairs", type=INPUT_FILE, help="A table of pairs: TSV, CSV, JSONL, Excel, Parquet or |||.")
@click.option("--text-s", type=INPUT_FILE, help="Source sentences, one a line.")
@click.option("--text-t", type=INPUT_FILE, help="Target sentences, one a line.")
@click.option("--forest-s", type=INPUT_FILE, help="Source parses: Enju, Egret, Penn, BLLIP or Berkeley.")
@click.option("--forest-t", type=INPUT_FILE, help="Target parses.")
@click.option(
    "--forest-format",
    type=click.Choice(["enju", "egret", "penn", "bllip", "berkeley"]),
    help="Format of the parses, if their content leaves a doubt.",
)
@table_options
@click.option(
    "--format",
    type=click.Choice(["text", "jsonl", "pharaoh", "phrases", "html"]),
    help="Output format: text, unless -o ends in .jsonl, .html or .pharaoh.",
)
@click.option("--links", is_flag=True, help="In text, list all nested phrase links, as for parser files.")
@output_option
@aligner_options
@run_options
def command(links: bool, **options: Any) -> None:
    """Align the phrases of two sentences, or of every pair in a corpus.

    \b
      numforest align "He passed away." "He died."
      numforest align --pairs pairs.tsv -o results.jsonl
      numforest align --text-s a.txt --text-t b.txt --format pharaoh
      numforest align --forest-s a.xml --forest-t b.xml

    Any input may be gzipped, or - for standard input. Every pair gets its entry, in order;
    the exit status is 3 if some entries are errors.
    """
    from numforest.alignment.aligner import Recipe
    from numforest.cli.run import run
    from numforest.runs.inputs import ParallelForests
    from numforest.runs.job import AlignJob
    from numforest.runs.writers import Writer

    corpus = _pop_corpus(options)
    how = pop_run_options(options, corpus, FORMAT_OF_SUFFIX | {".pharaoh": "pharaoh"})
    if links and how.format != "text":
        raise click.UsageError("--links is for --format text; JSONL and the page always hold every link")
    writer = Writer(how.format, how.width, how.colour, links or isinstance(corpus, ParallelForests))
    aligner = make_aligner(**options)
    statuses = run(AlignJob(Recipe.of(aligner), writer), aligner, corpus, how)
    if statuses["error"]:
        raise click.exceptions.Exit(3)


def _pop_corpus(options: dict[str, Any]) -> "Corpus":
    from numforest.runs.inputs import OnePair, ParallelForests, ParallelTexts, Table
    from numforest.tables.pairs import Layout

    layout, forest_format = pop_layout(options), options.pop("forest_format")
    sentences, table = options.pop("sentences"), options.pop("pairs")
    texts, forests = ((options.pop(f"{kind}_s"), options.pop(f"{kind}_t")) for kind in ("text", "forest"))
    if sum(map(bool, (sentences, table, any(texts), any(forests)))) != 1:
        raise click.UsageError(f"give one input: {_WAYS_IN}")
    if layout != Layout() and not table:
        raise click.UsageError("--input-format, --header and the column options describe --pairs")
    if forest_format and not any(forests):
        raise click.UsageError("--forest-format describes --forest-s and --forest-t")
    if table:
        return Table((table,), layout)
    if sentences:
        _check_sentences(sentences)
        return OnePair(*sentences)
    kind, paths = ("text", texts) if any(texts) else ("forest", forests)
    if not all(paths):
        raise click.UsageError(f"--{kind}-s and --{kind}-t go together")
    if paths[0] == paths[1] and not is_regular(paths[0]):
        raise click.UsageError("one pipe cannot be both the source and the target")
    return ParallelTexts(texts) if any(texts) else ParallelForests(forests, forest_format)


def _check_sentences(sentences: tuple[str, ...]) -> None:
    for sentence in sentences:
        is_file = os.path.exists(sentence) and not os.path.isdir(sentence)
        if is_file or _FILE_NAME.fullmatch(sentence):
            raise click.UsageError(
                f"{sentence!r} looks like a file, and would be aligned as a sentence. Two documents go to "
                "`numforest diff`, and other files to --pairs, --text-s and --text-t, or --forest-s and "
                "--forest-t. To align the name, end it with a space"
            )
    if len(sentences) != 2:
        raise click.UsageError(
            f"expected two sentences, each in quotes, but found {len(sentences)} arguments"
        )
