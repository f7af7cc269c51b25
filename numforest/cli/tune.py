"""`numforest tune`: choose null cost and structure weight on development data."""

from importlib.util import find_spec
from typing import Any

import click

from numforest.cli.eval import both_parses, source_parses, target_parses
from numforest.cli.options import aligner_options, make_aligner
from numforest.cli.output import check_output, choose_format
from numforest.cli.progress import track
from numforest.errors import InputError


@click.command()
@click.argument("gold", type=click.Path(exists=True))
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="Save the settings, for --settings.")
@click.option(
    "--objective",
    type=click.Choice(["alif", "alif-psmr", "word-f1", "sure-f1"]),
    help="What to maximise. By default alif-psmr on a folder (alif with --gold-trees), word-f1 on a file.",
)
@click.option(
    "--steps", type=click.IntRange(2, 200), default=20, show_default=True, help="Points on each axis."
)
@click.option("--null-costs", type=(float, float), metavar="LOW HIGH", help="Instead of the model's range.")
@click.option("--structure-weights", type=(float, float), metavar="LOW HIGH", help="Likewise.")
@click.option(
    "--plot", type=click.Path(dir_okay=False), help="Draw the surface in this PNG, SVG or PDF file."
)
@click.option("--gold-trees", is_flag=True, help="Align the folder's own trees.")
@source_parses
@target_parses
@aligner_options
def command(
    gold: str,
    output: str | None,
    objective: str | None,
    steps: int,
    null_costs: tuple[float, float] | None,
    structure_weights: tuple[float, float] | None,
    plot: str | None,
    gold_trees: bool,
    forest_s: str | None,
    forest_t: str | None,
    **options: Any,
) -> None:
    """Choose null cost and structure weight on development data.

    GOLD is a file of word links or a folder in SPADE's layout. --null-cost or --structure-weight holds that
    setting fixed.
    """
    from numforest.evaluation import tuning
    from numforest.evaluation.task import Run

    parses = both_parses(forest_s, forest_t)
    if parses and gold_trees:
        raise click.UsageError("--gold-trees and parse files exclude each other")
    if plot and not plot.lower().endswith((".png", ".svg", ".pdf")):
        raise click.UsageError("the name after --plot must end in .png, .svg or .pdf")
    if plot and not find_spec("matplotlib"):
        raise InputError("--plot needs matplotlib: pip install matplotlib")
    for path in filter(None, (output, plot)):
        check_output(path, [gold, forest_s, forest_t])
    if output:
        choose_format(output, None, {".json": "json"}, "json")

    goal, aligner = tuning.read_goal(gold, objective, parses, gold_trees), make_aligner(**options)
    axes = [
        tuning.axis(bounds, steps) if options[name] is None else [options[name]]
        for name, bounds in (
            ("null_cost", null_costs or aligner.model.null_costs),
            ("structure_weight", structure_weights or aligner.model.structure_weights),
        )
    ]
    scored = tuning.encode(Run(aligner, track=track), goal)
    before = goal.measure([aligner.decide(pair) for pair in scored])
    surface = tuning.search(aligner, scored, goal, axes[0], axes[1], track)
    null_cost, weight, value = surface.best()

    click.echo(f"{goal.name} on {len(scored)} pairs")
    line = "{:.2f} {} --null-cost {:g} --structure-weight {:g}"
    click.echo(line.format(before, "before, at", aligner.null_cost, aligner.structure_weight))
    click.echo(line.format(value, "at best, at", null_cost, weight))
    if before > value:
        click.echo("No point of the grid is as good, so the settings stay as they were.", err=True)
        null_cost, weight = aligner.null_cost, aligner.structure_weight
    if output:
        aligner.with_settings(null_cost=null_cost, structure_weight=weight).settings.save(output)
    if plot:
        tuning.plot(surface, goal.name, plot)
