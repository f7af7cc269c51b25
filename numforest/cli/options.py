"""Options that several commands share."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from numforest.alignment import Aligner
    from numforest.tables.pairs import Layout

Command = TypeVar("Command", bound=Callable[..., Any])

INPUT_FILE = click.Path(exists=True, dir_okay=False, allow_dash=True)


def option_group(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def decorate(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


output_option = click.option(
    "-o",
    "--output",
    type=click.Path(dir_okay=False, readable=False, allow_dash=True),
    default="-",
    help="Write to this file instead of standard output.",
)

device_option = click.option(
    "--device", default="cpu", metavar="DEVICE", help="cpu (the default), cuda or cuda:N."
)
encoder_option = click.option(
    "--encoder",
    type=click.Path(exists=True, file_okay=False),
    help="A folder with a trained model's base encoder, for offline use.",
)
model_options = option_group(
    click.option(
        "--model",
        metavar="NAME|DIR",
        help="default, multilingual, lexical, a Hugging Face encoder or a folder.",
    ),
    encoder_option,
    device_option,
)

# Every default is None, so that only what the user typed overrides --settings.
aligner_options = option_group(
    model_options,
    click.option("--settings", type=INPUT_FILE, help="Settings saved by `numforest tune`."),
    click.option(
        "--language",
        metavar="CODE",
        help="The language, as de, or each side's, as en,de; by default identified.",
    ),
    click.option("--null-cost", type=float, help="Cost of leaving a phrase unaligned."),
    click.option("--structure-weight", type=float, help="Weight of the parser's scores."),
    click.option("--min-score", type=float, help="Drop links that score lower (0 to 1)."),
    click.option(
        "--best-tree", is_flag=True, default=None, help="Align the two 1-best trees, not the forests."
    ),
    click.option(
        "--post-process/--no-post-process", default=None, help="Add non-compositional links (the default)."
    ),
    click.option("--tokenized", is_flag=True, default=None, help="Keep the whitespace-separated tokens."),
    click.option(
        "--meaning/--no-meaning", default=None, help="Judge whether the meaning is kept, and what changes it."
    ),
    click.option(
        "--judge",
        type=click.Path(exists=True, file_okay=False),
        help="A folder with the entailment model, for offline use.",
    ),
    click.option("--layer", type=int, help="Layer of a Hugging Face encoder to read."),
    click.option("--joint/--alone", default=None, help="Encode a pair together, or each sentence alone."),
)

table_options = option_group(
    click.option(
        "--input-format",
        type=click.Choice(["tsv", "quoted-tsv", "csv", "semicolons", "pipes", "jsonl"]),
        help="Format of the table of pairs, if its content leaves a doubt.",
    ),
    click.option(
        "--header/--no-header", default=None, help="Whether the table's first row names its columns."
    ),
    click.option("--source-column", metavar="COLUMN", help="A heading, a JSON key or a number from 1."),
    click.option("--target-column", metavar="COLUMN", help="Likewise for the target."),
    click.option("--id-column", metavar="COLUMN", help="Likewise for the pairs' ids."),
)


def make_aligner(settings: str | None = None, device: str = "cpu", **changes: Any) -> "Aligner":
    """Build the aligner that `aligner_options` describe. Further keywords go to Aligner."""
    from numforest.alignment import Aligner, Settings

    given = {name: value for name, value in changes.items() if value is not None}
    return Aligner(settings=Settings.load(settings) if settings else None, device=device, **given)


def pop_layout(options: dict[str, Any]) -> "Layout":
    """Take `table_options`, and any other --ROLE-column, out of a command's `options`."""
    from numforest.tables.pairs import Layout

    names = [name for name in options if name.endswith("_column")]
    columns = {name.removesuffix("_column"): choice for name in names if (choice := options.pop(name))}
    return Layout(options.pop("input_format"), options.pop("header"), columns)
