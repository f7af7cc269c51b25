"""`numforest eval`: measure alignments against gold."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from numforest.cli.options import INPUT_FILE, aligner_options, make_aligner
from numforest.cli.output import check_output, open_output
from numforest.cli.progress import track
from numforest.errors import InputError

if TYPE_CHECKING:
    from numforest.evaluation.report import Row

FOLDER = click.Path(file_okay=False, path_type=Path)

json_option = click.option("--json", "as_json", is_flag=True, help="Print the rows as JSON.")
by_option = click.option(
    "--by",
    type=click.Choice(["text", "span"]),
    default="text",
    help="Compare phrases by their text, as the papers do (the default), or by their span.",
)
source_parses = click.option(
    "--forest-s", type=INPUT_FILE, help="Parses of the sources, in the pairs' order."
)
target_parses = click.option("--forest-t", type=INPUT_FILE, help="Parses of the targets.")


@click.group()
def command() -> None:
    """Measure alignments against gold."""


@command.command("all")
@click.argument("tasks", nargs=-1)
@click.option("--data", type=FOLDER, default="data/corpora", show_default=True, help="The folder of corpora.")
@click.option("--split", type=click.Choice(["dev", "test"]), default="test", show_default=True)
@click.option("--only", metavar="TASK", multiple=True, help="Run only this task and any named after it.")
@click.option("--results", type=click.Path(dir_okay=False), help="Rewrite the measured rows in this page.")
@json_option
@aligner_options
def everything(
    tasks: tuple[str, ...],
    data: Path,
    split: str,
    only: tuple[str, ...],
    results: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Measure a model on the public corpora and the project's own sets."""
    from numforest.evaluation.report import update_page
    from numforest.evaluation.suite import run_suite
    from numforest.evaluation.task import Run

    if results:
        check_output(results)
    rows = _print(run_suite(Run(make_aligner(**options), data, split, track), only + tasks), as_json)
    if results:
        update_page(results, rows)


@command.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@source_parses
@target_parses
@by_option
@json_option
@aligner_options
def spade(
    folder: Path, forest_s: str | None, forest_t: str | None, by: str, as_json: bool, **options: Any
) -> None:
    """ALIF, ALIR, ALIP and PSMR on a folder in SPADE's layout.

    Prints a row each for gold trees, 1-best trees and forests. Without --forest-s and --forest-t, the model
    parses. SPADE and ESPADA themselves need a licence from the Linguistic Data Consortium.
    """
    from numforest.evaluation.task import Run
    from numforest.evaluation.tree_tasks import spade_rows

    parses = both_parses(forest_s, forest_t)
    run = Run(make_aligner(**options), track=track)
    _print(spade_rows(folder, folder.resolve().name, run, parses, by), as_json)


@command.command()
@click.argument("gold", type=click.Path(exists=True, dir_okay=False))
@json_option
@aligner_options
def words(gold: str, as_json: bool, **options: Any) -> None:
    """Align the pairs of a file of gold word links, and give word F1."""
    from numforest.evaluation.task import Run
    from numforest.evaluation.word_tasks import file_rows

    _print(file_rows(gold, Run(make_aligner(**options), track=track)), as_json)


@command.command()
@click.argument("gold", type=click.Path(exists=True))
@click.argument("predictions", type=INPUT_FILE, nargs=-1, required=True)
@by_option
@json_option
def score(gold: str, predictions: tuple[str, ...], by: str, as_json: bool) -> None:
    """Score any system's Pharaoh or JSONL output.

    GOLD is a file of word links, a .wa file of interpretable STS, or a folder in SPADE's layout. Each
    further file of PREDICTIONS gets a paired test against the first.
    """
    from numforest.evaluation.predictions import score_files

    _print(score_files(gold, predictions, by), as_json)


@command.command()
@click.argument("folder", type=FOLDER)
@click.argument("corpora", nargs=-1)
@click.option(
    "--mirror", metavar="URL", help="A server that holds OWNER/REPOSITORY/COMMIT/PATH as GitHub does."
)
def download(folder: Path, corpora: tuple[str, ...], mirror: str | None) -> None:
    """Fetch the public corpora, or those named, into FOLDER."""
    from numforest.datasets import download as fetching

    known = {Path(origin.folder).name: origin for origin in fetching.origins()}
    if unknown := [name for name in corpora if name not in known]:
        raise InputError(f"unknown corpus {unknown[0]!r}; choose from {', '.join(known)}")
    failed = []
    for name in corpora or known:
        origin = known[name]
        click.echo(f"{name}\n  By {origin.credit}.\n  Licence: {origin.licence}.", err=True)
        try:
            fetched = fetching.download(origin, folder, mirror or fetching.GITHUB)
            click.echo(f"  {len(origin.files)} file(s) checked, {fetched} of them fetched.", err=True)
        except InputError as error:
            click.echo(f"  Failed: {error}", err=True)
            failed.append(name)
    if failed:
        raise InputError(f"could not download {', '.join(failed)}; a second run fetches only what is missing")


def both_parses(source: str | None, target: str | None) -> tuple[str, str] | None:
    if source and target:
        return source, target
    if source or target:
        raise click.UsageError("--forest-s and --forest-t go together")
    return None


def _print(measured: Iterable["Row"], as_json: bool) -> list["Row"]:
    from numforest.evaluation.report import to_json, to_text

    rows = list(measured)
    with open_output("-") as stream:
        print(to_json(rows) if as_json else to_text(rows), file=stream)
    return rows
