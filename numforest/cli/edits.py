"""`numforest edits`: the edits that turn one dependency tree into another."""

import json
import logging
from typing import Any

import click

from numforest.cli.options import output_option
from numforest.cli.output import open_output
from numforest.cli.progress import track
from numforest.cli.tree_options import format_option, pop_inputs, tree_inputs


@click.command("edits")
@tree_inputs
@format_option
@click.option(
    "--max-steps",
    type=click.IntRange(1, 10_000),
    default=200,
    show_default=True,
    help="Trees to expand for a pair.",
)
@click.option("--dummy-root", is_flag=True, help="Put single sentences, too, under a dummy root.")
@click.option("--jobs", type=click.IntRange(1, 256), help="Threads; by default one a core.")
@output_option
def command(
    format: str, max_steps: int, dummy_root: bool, jobs: int | None, output: str, **options: Any
) -> None:
    """Show the edits that turn one dependency tree into another.

    INPUTS are two sentences, two CoNLL-U or Enju files (tree k goes with tree k), or a file of pairs.
    """
    from numforest.edits.parsed_pairs import TreePair
    from numforest.edits.search import EditSequence, find_edits
    from numforest.edits.tasks import batches, in_threads
    from numforest.view.records import printable

    def render(pair: TreePair, sequence: EditSequence) -> str:
        source, target = " ".join(pair.source.words), " ".join(pair.target.words)
        if format == "jsonl":
            return json.dumps(
                {"format": 1, "id": pair.id, "source": source, "target": target} | sequence.to_dict()
            )
        lines = [f"{number:>3}  {edit}" for number, edit in enumerate(sequence.edits, 1)]
        lines = lines or [
            "     no edits" if sequence.found else f"     no sequence found: {sequence.failure}"
        ]
        return "\n".join(map(printable, [f"pair {pair.id}", f"from {source}", f"to   {target}", *lines, ""]))

    def search(pair: TreePair) -> EditSequence:
        return find_edits(pair.source, pair.target, max_steps=max_steps, dummy_root=dummy_root)

    pairs, paths = pop_inputs(options)
    total = lost = 0
    with open_output(output, paths) as stream:
        for batch in batches(track(pairs, "pairs")):
            for pair, sequence in zip(batch, in_threads(search, batch, jobs), strict=True):
                print(render(pair, sequence), file=stream)
                total, lost = total + 1, lost + (not sequence.found)
    if lost:
        logging.getLogger("numforest").warning("No sequence was found for %d of %d pairs.", lost, total)
