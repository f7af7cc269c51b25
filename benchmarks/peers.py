"""Other aligners' word F1, by the same scorer and in the same table as ours."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import click

from benchmarks.simalign_peer import LAYERS, METHODS, UNITS, simalign_links
from benchmarks.timing import DATA
from numforest import Aligner, InputError
from numforest.cli.progress import track
from numforest.evaluation import tuning
from numforest.evaluation.report import Row, to_text, update_page
from numforest.evaluation.task import Run
from numforest.evaluation.word_corpora import WORD_CORPORA, word_corpus
from numforest.evaluation.word_tasks import WORD_TABLE, corpus_gold, sides

BERT = "google-bert/bert-base-uncased"
RESULTS = Path(__file__).resolve().parents[1] / "docs" / "results.md"
TUNING_PAIRS = 200


def simalign_rows(data: Path, split: str) -> Iterator[Row]:
    """SimAlign matches words or subwords. Each row gives it whichever does better on that very set."""
    for corpus in WORD_CORPORA:
        pairs, sets = corpus_gold(data, corpus, split)
        for encoder, layer in LAYERS.items():
            links = simalign_links(encoder, pairs)
            for method in METHODS:
                for gold in sets:
                    scores = {unit: gold.score(links[method, unit]) for unit in UNITS}
                    unit, score = max(scores.items(), key=lambda item: item[1].value)
                    signature = f"simalign {version('simalign')} {encoder} layer {layer} {method} on {unit}"
                    system = f"SimAlign {method}, {Path(encoder).name}"
                    yield Row.of(WORD_TABLE, gold.name, system, signature, score)


def papers_rows(data: Path, split: str) -> Iterator[Row]:
    """Cosine costs from plain BERT, each pair encoded jointly, tuned on the start of MTRef dev."""
    aligner = Aligner(BERT, joint=True)
    goal = tuning.word_goal(word_corpus(data, "mtref", "dev")[:TUNING_PAIRS])
    axes = tuning.axis(aligner.model.null_costs, 10), tuning.axis(aligner.model.structure_weights, 5)
    scored = tuning.encode(Run(aligner, track=track), goal)
    null_cost, weight, _ = tuning.search(aligner, scored, goal, *axes, track).best()
    run = Run(aligner.with_settings(null_cost=null_cost, structure_weight=weight), track=track)
    for corpus in WORD_CORPORA:
        pairs, sets = corpus_gold(data, corpus, split)
        [alignments] = run.align(sides(pairs), corpus)
        for gold in sets:
            score = gold.score([alignment.word_links for alignment in alignments])
            yield run.row(WORD_TABLE, gold.name, score, system="the papers' costs, bert-base-uncased")


PEERS = {"simalign": simalign_rows, "papers": papers_rows}


@click.command(help=__doc__)
@click.argument("peers", nargs=-1, type=click.Choice(list(PEERS)))
@click.option("--data", type=click.Path(exists=True, file_okay=False, path_type=Path), default=DATA)
@click.option("--split", type=click.Choice(["dev", "test"]), default="test")
@click.option("--results", type=click.Path(dir_okay=False), default=RESULTS, help="The page to update.")
def main(peers: tuple[str, ...], data: Path, split: str, results: str) -> None:
    for peer in peers or PEERS:
        try:
            rows = list(PEERS[peer](data, split))
        except (InputError, OSError) as error:
            raise click.ClickException(str(error)) from None
        print(to_text(rows), end="\n\n", flush=True)
        update_page(results, rows)


if __name__ == "__main__":
    main()
