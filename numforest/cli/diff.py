"""`numforest diff`."""

from typing import Any

import click

from numforest.cli.documents import compare, document_options
from numforest.cli.options import INPUT_FILE

_STATUS_OF = {
    "changes": "changed in wording",
    "meaning": "changed in meaning",
    "contradicts": "contradicting",
}


@click.command()
@click.argument("files", nargs=-1, type=INPUT_FILE, metavar="OLD NEW")
@click.option("--only", is_flag=True, help="Show only the changes of meaning.")
@click.option(
    "--fail-on",
    type=click.Choice(list(_STATUS_OF), case_sensitive=False),
    help="Exit with 1 on any change, on a change of meaning, or on a contradiction.",
)
@document_options
def command(files: tuple[str, ...], fail_on: str | None, **options: Any) -> None:
    """Show what changed between two documents, and whether it matters.

    \b
      numforest diff old.md new.md
      numforest diff old.docx new.docx -o changes.html
      numforest diff --pairs versions.csv -o results.jsonl

    A document is plain text, Markdown, HTML or .docx. The meaning of each change is judged,
    unless --no-meaning is given.
    """
    if len(files) != (0 if options["pairs"] else 2):
        raise click.UsageError("give two files, OLD and NEW, or else --pairs")
    if fail_on == "contradicts" and options["meaning"] is False:
        raise click.UsageError("--fail-on contradicts needs the judge; leave out --no-meaning")
    from numforest.runs.documents import DiffJob

    compare(DiffJob, files, fail_on and _STATUS_OF[fail_on], options)
