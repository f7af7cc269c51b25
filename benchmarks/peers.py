"""Other systems' figures, by the same scorers and in the same tables as ours."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import click

from benchmarks import document_peers
from benchmarks.languages import simalign_translation_rows
from benchmarks.simalign_peer import LAYERS, METHODS, UNITS, simalign_links
from benchmarks.timing import DATA
from numforest import Aligner, InputError
from numforest.cli.progress import track
from numforest.datasets.sts import stsb_corpus
from numforest.datasets.word_corpora import WORD_CORPORA, word_corpus
from numforest.evaluation import tuning
from numforest.evaluation.metrics import pearson
from numforest.evaluation.report import Row, to_text, update_page
from numforest.evaluation.similarity_tasks import SIMILARITY_TABLE, stsb_sets
from numforest.evaluation.task import Run
from numforest.evaluation.word_tasks import WORD_TABLE, corpus_gold, sides
from numforest.models.hub import load_encoder

BERT = "google-bert/bert-base-uncased"
MINILMS = "sentence-transformers/all-MiniLM-L6-v2", "sentence-transformers/all-MiniLM-L12-v2"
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


def cosine_rows(data: Path, split: str) -> Iterator[Row]:
    """The cosine of an untouched MiniLM's sentence vectors, each the mean of its pieces."""
    import torch

    pairs = stsb_corpus(data, split)
    sets = stsb_sets(data, split, pairs)
    for name in MINILMS:
        encoder, tokenizer = load_encoder(name)
        with torch.inference_mode():
            cosines = []
            for pair in track(pairs, "pairs"):
                inputs = (tokenizer(text, return_tensors="pt") for text in (pair.source, pair.target))
                vectors = [encoder(**pieces).last_hidden_state.mean(1) for pieces in inputs]
                cosines.append(float(torch.cosine_similarity(*vectors)))
        for title, positions in sets.items():
            score = pearson([cosines[k] for k in positions], [pairs[k].score for k in positions])
            yield Row.of(SIMILARITY_TABLE, title, f"cosine, {Path(name).name}", f"{name} mean pooling", score)


PEERS = {
    "simalign": simalign_rows,
    "papers": papers_rows,
    "cosine": cosine_rows,
    "simalign-translation": simalign_translation_rows,
    **document_peers.PEERS,
}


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
