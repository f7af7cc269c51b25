"""`numforest classify`: paraphrase, entailment and answer selection from edits and alignments."""

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click

from numforest.cli.options import (
    INPUT_FILE,
    aligner_options,
    device_option,
    make_aligner,
    option_group,
    output_option,
)
from numforest.cli.output import check_output, choose_format, open_output
from numforest.cli.progress import track
from numforest.cli.tree_options import format_option, labelled_inputs, pop_inputs, tree_inputs

if TYPE_CHECKING:
    from numforest.edits.classifier import Decision

_REASONS_SHOWN = 8

_classifier = click.argument("classifier", type=INPUT_FILE)
_explain = click.option("--explain", is_flag=True, help="Show what each feature adds to the log-odds.")
_deciding = option_group(_classifier, tree_inputs, format_option, _explain, device_option, output_option)


@click.group("classify")
def command() -> None:
    """Classify pairs: paraphrase, entailment, answer selection."""


@command.command()
@click.option("--task", type=click.Choice(["paraphrase", "entailment", "answers"]), required=True)
@click.option(
    "--features",
    type=click.Choice(["all", "edits"]),
    default="all",
    show_default=True,
    help="`edits` is the paper's 33 alone, and needs no alignment model.",
)
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False), required=True, help="The JSON file to write."
)
@labelled_inputs
@aligner_options
def train(task: str, features: str, output: str, **options: Any) -> None:
    """Train a classifier on labelled pairs.

    The source is the premise for entailment, and the question for answers.
    """
    from numforest.edits.classifier import Classifier

    pairs, paths = pop_inputs(options)
    choose_format(output, None, {".json": "json"}, "json")
    check_output(output, [*paths, options["settings"]])
    examples = list(track(pairs, "pairs read"))
    aligner = make_aligner(**options) if features == "all" else False
    Classifier.train(examples, task, aligner, lambda pairs: track(pairs, "pairs")).save(output)
    click.echo(f"Trained on {len(examples):,} pairs; wrote {output}.", err=True)


@command.command("eval")
@_classifier
@labelled_inputs
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of a table.")
@device_option
def evaluate(classifier: str, as_json: bool, device: str, **options: Any) -> None:
    """Score a classifier on labelled pairs."""
    from numforest.edits.classifier import Classifier
    from numforest.evaluation import report
    from numforest.evaluation.pair_tasks import decision_row, score_decisions

    model = Classifier.load(classifier)
    pairs, paths = pop_inputs(options)
    decisions = list(model.predict_many(track(pairs, "pairs"), device))
    score = score_decisions(model.task, decisions)
    rows = [
        decision_row(model.task, next(filter(None, paths)), classifier, model.description, decisions, score)
    ]
    click.echo(report.to_json(rows) if as_json else report.to_text(rows))


@command.command()
@_deciding
def apply(classifier: str, format: str, explain: bool, device: str, output: str, **options: Any) -> None:
    """Print each pair's id, label and probability.

    INPUTS are two sentences, two CoNLL-U or Enju files, or a file of pairs.
    """
    from numforest.edits.classifier import Classifier
    from numforest.view.records import printable

    model = Classifier.load(classifier)
    pairs, paths = pop_inputs(options)
    with open_output(output, [classifier, *paths]) as stream:
        for decision in model.predict_many(track(pairs, "pairs"), device):
            if format == "jsonl":
                print(json.dumps(decision.to_dict(explain)), file=stream)
            else:
                label = "yes" if decision.label else "no"
                print(
                    printable(decision.described.pair.id),
                    label,
                    f"{decision.probability:.3f}",
                    sep="\t",
                    file=stream,
                )
                stream.writelines(_remarks(decision, explain))


@command.command()
@_deciding
def rank(classifier: str, format: str, explain: bool, device: str, output: str, **options: Any) -> None:
    """List each question's candidates, best first.

    INPUTS are a question and its candidates, or files of (question, candidate) pairs.
    """
    from numforest.edits.classifier import Classifier, ranked
    from numforest.edits.ranking import questions
    from numforest.view.records import printable

    model = Classifier.load(classifier)
    pairs, paths = pop_inputs(options, several_targets=True)
    with open_output(output, [classifier, *paths]) as stream:
        decisions = list(model.predict_many(track(pairs, "pairs"), device))
        for group in questions([decision.described.pair for decision in decisions]):
            question = " ".join(decisions[group[0]].described.pair.source.words)
            if format == "text":
                print(printable(question), file=stream)
            for place, decision in enumerate(ranked(decisions[k] for k in group), 1):
                candidate = " ".join(decision.described.pair.target.words)
                if format == "jsonl":
                    where = {"question": question, "candidate": candidate, "rank": place}
                    print(json.dumps(decision.to_dict(explain) | where), file=stream)
                else:
                    print(f"{place:>3}  {decision.probability:.3f}  {printable(candidate)}", file=stream)
                    stream.writelines(_remarks(decision, explain))


def _remarks(decision: "Decision", explain: bool) -> Iterator[str]:
    if decision.described.message:
        yield f"     ({decision.described.message})\n"
    if explain:
        shown, rest = decision.reasons[:_REASONS_SHOWN], decision.reasons[_REASONS_SHOWN:]
        yield from (f"    {reason.effect:+6.2f}  {reason.feature} = {reason.value:.3g}\n" for reason in shown)
        yield f"    {sum(reason.effect for reason in rest):+6.2f}  {len(rest)} other features\n"
        yield f"    {decision.classifier.intercept:+6.2f}  the average training pair\n"
