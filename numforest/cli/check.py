"""`numforest check`."""

from typing import Any

import click

from numforest.cli.documents import compare, document_options
from numforest.cli.options import INPUT_FILE

# `diff` calls it "contradicts", and either word should work for both.
_STATUS_OF = {"unsupported": "unsupported", "contradicted": "contradicted", "contradicts": "contradicted"}


class _SeveralSources(click.Command):
    """Reads `--source A B` as `--source A --source B`, since click gives an option one value."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        spread: list[str] = []
        for argument in args:
            is_value = argument == "-" or not argument.startswith("-")
            if is_value and spread and (spread[-2:-1] == ["--source"] or spread[-1].startswith("--source=")):
                spread.append("--source")
            spread.append(argument)
        return super().parse_args(ctx, spread)


@click.command(cls=_SeveralSources)
@click.argument("text", required=False, type=INPUT_FILE, metavar="TEXT")
@click.option("--source", multiple=True, type=INPUT_FILE, metavar="FILE...", help="The sources, one or more.")
@click.option("--only", is_flag=True, help="Show only the sentences that are not supported.")
@click.option(
    "--fail-on",
    type=click.Choice(list(_STATUS_OF), case_sensitive=False),
    help="Exit with 1 on any sentence that is not supported, or only on a contradicted one.",
)
@document_options
def command(text: str | None, source: tuple[str, ...], fail_on: str | None, **options: Any) -> None:
    """Check each sentence of a text against its sources.

    \b
      numforest check summary.txt --source article.html notes.docx
      numforest check --pairs answers.jsonl --source-column context --target-column answer

    In a table, the source comes first and the text to check is the target.
    """
    if (text or source) if options["pairs"] else not (text and source):
        raise click.UsageError("give the text's file before --source FILE..., or else --pairs")
    if fail_on and _STATUS_OF[fail_on] == "contradicted" and options["meaning"] is False:
        raise click.UsageError(f"--fail-on {fail_on} needs the judge; leave out --no-meaning")
    from numforest.runs.documents import CheckJob

    compare(CheckJob, [*source, text] if text else [], fail_on and _STATUS_OF[fail_on], options)
