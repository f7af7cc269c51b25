"""`numforest parse`."""

from itertools import islice

import click

from numforest.cli.options import INPUT_FILE, make_aligner, model_options, output_option
from numforest.cli.output import choose_format, open_output
from numforest.cli.progress import track
from numforest.errors import InputError
from numforest.files import numbered_lines

LINES_AT_ONCE = 256


@click.command()
@click.argument("file", type=INPUT_FILE, default="-")
@click.option("--forest", is_flag=True, help="Write packed forests in Egret's format instead.")
@click.option("--tokenized", is_flag=True, help="Keep the whitespace-separated tokens.")
@model_options
@output_option
def command(file: str, forest: bool, output: str, **options: str | None) -> None:
    """Parse each line of FILE, as English, into a bracketed tree.

    A blank or refused line keeps its place as the empty tree, `(())`.
    """
    from numforest.formats.egret import write_forest
    from numforest.text.language import ENGLISH, identify
    from numforest.view.records import printable

    choose_format(output, None, {".egret" if forest else ".mrg": "text"}, "text")
    refused, foreign = 0, 0
    with open_output(output, [file]) as stream:
        aligner = make_aligner(language=ENGLISH, **options)  # type: ignore[arg-type]
        lines = track(numbered_lines(file), "lines")
        while batch := dict(islice(lines, LINES_AT_ONCE)):
            sides = []
            for number, line in batch.items():
                try:
                    sides.append(aligner.check(line))
                    foreign += identify(line) != ENGLISH
                except InputError as error:
                    click.echo(printable(f"Error: {error.at(file, number)}"), err=True)
                    sides.append(aligner.check(""))
                    refused += 1
            for number, sentence in zip(batch, aligner.prepare(sides), strict=True):
                stream.write(
                    write_forest(sentence.forest, number) if forest else sentence.forest.to_brackets() + "\n"
                )
    if foreign:
        click.echo(f"The parser knows only English, and {foreign:,} line(s) seem not to be.", err=True)
    if refused:
        raise SystemExit(1)
