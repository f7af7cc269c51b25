"""`numforest view`: saved results as a page or a picture."""

from itertools import chain
from pathlib import Path

import click

from numforest.cli.options import INPUT_FILE, output_option
from numforest.cli.output import choose_format, open_output
from numforest.cli.saved import saved_results
from numforest.errors import InputError

_FORMATS = {".html": "html", ".htm": "html", ".svg": "svg"}


@click.command()
@click.argument("results", type=INPUT_FILE)
@click.option("--pair", metavar="ID", help="Show only the pair with this id.")
@click.option("--compact", is_flag=True, help="Draw the SVG in two columns, narrow enough for a paper.")
@output_option
def command(results: str, pair: str | None, compact: bool, output: str) -> None:
    """Turn the JSONL of align, diff or check into a page that needs no network.

    If -o ends in .svg, draw one pair of sentences instead: the only one, or that of --pair.
    """
    from numforest.view.page import write_page
    from numforest.view.svg import draw

    format = choose_format(output, None, _FORMATS, "html")
    if compact and format != "svg":
        raise click.UsageError("--compact is for a picture; end the name after -o in .svg")
    with open_output(output, [results]) as stream, saved_results(results, documents=True) as records:
        records = (record for record in records if pair in (None, record["id"]))
        first = next(records, None)
        if first is None:
            raise InputError(f"no pair has the id {pair!r}")
        if format == "html":
            write_page(chain([first], records), stream, None if results == "-" else Path(results).name)
        elif "type" in first:
            raise InputError(
                f"an SVG holds one pair of sentences, not a {first['type']}; write a page, *.html"
            )
        elif next(records, None) is None:
            stream.write(draw(first, compact))
        else:
            remedy = "choose one with --pair ID" if pair is None else f"several have the id {pair!r}"
            raise InputError(f"an SVG holds one pair; {remedy}")
