"""How `edits` and `classify` are given pairs of dependency trees."""

import os
import re
from collections.abc import Callable, Iterator
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from numforest.cli.options import INPUT_FILE, option_group, pop_layout, table_options
from numforest.cli.output import choose_format
from numforest.errors import InputError

if TYPE_CHECKING:
    from numforest.edits.parsed_pairs import TreePair

_FILE_NAME = re.compile(r"\S+\.(conllu?|xml|enju|dat|txt|tsv|csv|jsonl)(\.gz)?", re.IGNORECASE)

tree_inputs = option_group(
    click.argument("inputs", nargs=-1),
    click.option("--pairs", type=INPUT_FILE, help="A table of pairs, or a parsed corpus (.dat, TREC)."),
    click.option(
        "--documents", is_flag=True, help="In CoNLL-U, a side runs from one `# newdoc` to the next."
    ),
    click.option("--parser", default="en_core_web_sm", show_default=True, help="spaCy's pipeline for text."),
    table_options,
)
labelled_inputs = option_group(
    tree_inputs,
    click.option("--label-column", metavar="COLUMN", help="Likewise for the labels."),
    click.option("--labels", type=INPUT_FILE, help="For two files of trees: a label a line."),
)


def format_option(command: Callable[..., None]) -> Callable[..., None]:
    """Add --format, which by default is what the name after -o says."""

    @click.option("--format", type=click.Choice(["text", "jsonl"]), help="text, unless -o ends in .jsonl.")
    @wraps(command)
    def with_format(format: str | None, **options: Any) -> None:
        command(format=choose_format(options["output"], format, {".jsonl": "jsonl"}, "text"), **options)

    return with_format


class Inputs(NamedTuple):
    pairs: Iterator["TreePair"]
    paths: list[str | None]


def pop_inputs(options: dict[str, Any], several_targets: bool = False) -> Inputs:
    """Take `tree_inputs` or `labelled_inputs` out of a command's `options`, and start reading them."""
    from numforest.edits.inputs import parse_texts, read_tree_files, read_tree_pairs
    from numforest.edits.parsed_pairs import TreePair

    labelled, labels = "labels" in options, options.pop("labels", None)
    inputs, table, documents, parser = (
        options.pop(name) for name in ("inputs", "pairs", "documents", "parser")
    )
    layout = pop_layout(options)
    files = [name for name in inputs if name == "-" or (os.path.exists(name) and not os.path.isdir(name))]
    for name in inputs:
        if name not in files and (files or labelled or len(inputs) == 1 or _FILE_NAME.fullmatch(name)):
            raise InputError("there is no such file", name)
    paths = [*files, table, labels]
    if paths.count("-") > 1:
        raise click.UsageError("only one input can be standard input")
    if len(files) == 2 == len(inputs) and not table:
        if labelled and not labels:
            raise click.UsageError("two files of trees need --labels")
        return Inputs(read_tree_files(files[0], files[1], labels, documents), paths)
    if labels or documents:
        raise click.UsageError(f"--{'labels' if labels else 'documents'} goes with two files of trees")
    if len(inputs) + bool(table) == 1:
        return Inputs(read_tree_pairs(table or files[0], layout, labelled, parser), paths)
    if table or files or len(inputs) < 2 or (len(inputs) > 2 and not several_targets):
        sentences = "" if labelled else "two quoted sentences, "
        raise click.UsageError(f"give {sentences}two files of trees, or one file of pairs")
    source, *targets = parse_texts(inputs, parser)
    return Inputs((TreePair(source, target, None, str(k)) for k, target in enumerate(targets)), paths)
