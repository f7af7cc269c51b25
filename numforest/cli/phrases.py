"""`numforest phrases`: saved results as a paraphrase table."""

import click

from numforest.cli.options import INPUT_FILE, output_option
from numforest.cli.output import choose_format, open_output
from numforest.cli.saved import saved_results
from numforest.text.relations import RELATIONS


@click.command()
@click.argument("results", type=INPUT_FILE)
@click.option("--min-count", type=click.IntRange(min=1), default=1, help="Leave out rarer rewordings.")
@click.option(
    "--relation",
    type=click.Choice(RELATIONS),
    help="Keep only rewordings with this relation, from `align --meaning`; `same` gives paraphrases.",
)
@output_option
def command(results: str, min_count: int, relation: str | None, output: str) -> None:
    """Count the rewordings in JSONL results into a table.

    The table is TSV, or CSV if -o ends in .csv.
    """
    from numforest.view.paraphrases import count_paraphrases, write_table

    format = choose_format(output, None, {".tsv": "tsv", ".csv": "csv"}, "tsv")
    with open_output(output, [results]) as stream, saved_results(results) as records:
        rows = [row for row in count_paraphrases(records, relation) if row.occurrences >= min_count]
        write_table(rows, stream, "," if format == "csv" else "\t")
