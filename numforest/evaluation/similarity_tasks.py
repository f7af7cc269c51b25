"""Tasks on sentences that are only partly alike: aligned chunks, graded similarity, and unrelated pairs."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from random import Random

import numpy as np

from numforest.alignment import Alignment
from numforest.datasets.sts import ISTS_SETS, ChunkPair, GradedPair, ists_corpus, stsb_corpus
from numforest.datasets.training_text import unseen_in_training
from numforest.datasets.word_corpora import word_corpus
from numforest.evaluation.metrics import band_means, ists_f1, pearson
from numforest.evaluation.report import Row
from numforest.evaluation.scores import Score, ratio, tally
from numforest.evaluation.task import Run
from numforest.evaluation.word_tasks import sides
from numforest.forest import Forest
from numforest.text.english import CLITIC_ENDINGS
from numforest.text.spans import Span

CHUNK_TABLE, SIMILARITY_TABLE = "Chunk links", "Similarity"
RANDOM_PAIRS = 400
# Chosen on the training pairs with an untrained encoder; 0.2 to 0.3 do equally well.
LEAST_COVER = 0.25

_CLITICS = frozenset([*(f"'{ending}" for ending in CLITIC_ENDINGS), "n't", "-lrb-", "-rrb-"])


def ists_rows(run: Run) -> Iterator[Row]:
    """Alignment F1 on interpretable STS, with gold chunks."""
    for name in ISTS_SETS:
        pairs = ists_corpus(run.data, name, run.split)
        alignments = align_chunked(run, pairs, f"iSTS {name}")
        links = [
            [
                link
                for source, target in chunk_pairs(alignment, pair)
                for link in product(range(*source), range(*target))
            ]
            for alignment, pair in zip(alignments, pairs, strict=True)
        ]
        score = ists_f1(links, pairs)
        yield run.row(CHUNK_TABLE, f"iSTS {name} {run.split}", score)
        if unseen := unseen_in_training(run.data, [(pair.source, pair.target) for pair in pairs]):
            yield run.row(CHUNK_TABLE, f"iSTS {name} {run.split} unseen", score.among(unseen))


def align_chunked(run: Run, pairs: Sequence[ChunkPair], name: str) -> list[Alignment]:
    trees = [
        (chunk_tree(pair.source, pair.source_chunks), chunk_tree(pair.target, pair.target_chunks))
        for pair in pairs
    ]
    return run.align(trees, name)[0]


def chunk_tree(tokens: list[str], chunks: Sequence[Span]) -> Forest:
    """Return a root over the chunks, each over its words."""
    return Forest.join(Forest.flat(tokens[start:end]) for start, end in chunks)


def chunk_pairs(alignment: Alignment, pair: ChunkPair) -> Iterator[tuple[Span, Span]]:
    """Yield the chunks that a phrase link joins, or where word links cover enough of one from the other.

    Cover is the mean of a chunk's best word scores, by the words' weights.
    """
    phrase_links = {(link.source, link.target) for link in alignment.links if link.score > LEAST_COVER}
    scores = np.zeros((len(pair.source), len(pair.target)))
    for link, score in zip(alignment.word_links, alignment.word_scores, strict=True):
        scores[link] = score
    source_weights, target_weights = np.array(alignment.source.weights), np.array(alignment.target.weights)
    for source, target in product(pair.source_chunks, pair.target_chunks):
        rows, columns = slice(*source), slice(*target)
        box = scores[rows, columns]
        covers = (box.max(axis=1), source_weights[rows]), (box.max(axis=0), target_weights[columns])
        if (source, target) in phrase_links or any((best - LEAST_COVER) @ by > 0 for best, by in covers):
            yield source, target


def stsb_rows(run: Run) -> Iterator[Row]:
    """Pearson's r of `similarity` on the STS benchmark, and its mean in each band of gold scores."""
    pairs = stsb_corpus(run.data, run.split)
    [alignments] = run.align([(pair.source, pair.target) for pair in pairs], "STS-B")
    for name, positions in stsb_sets(run.data, run.split, pairs).items():
        predicted, gold = [alignments[k].similarity for k in positions], [pairs[k].score for k in positions]
        yield run.row(SIMILARITY_TABLE, name, pearson(predicted, gold), more=band_means(predicted, gold))


def stsb_sets(data: Path, split: str, pairs: Sequence[GradedPair]) -> dict[str, Sequence[int]]:
    """Return the positions of the pairs in each set that STS-B is reported on."""
    sets: dict[str, Sequence[int]] = {f"STS-B {split}": range(len(pairs))}
    if unseen := unseen_in_training(data, [(pair.source, pair.target) for pair in pairs]):
        sets[f"STS-B {split} unseen"] = unseen
    return sets


def unrelated_rows(run: Run) -> Iterator[Row]:
    """The share of content words that get a link when each source is given another pair's target."""
    corpora: dict[str, Sequence[tuple[str | list[str], str | list[str]]]] = {
        "MTRef": sides(word_corpus(run.data, "mtref", run.split)),
        "Wiki": sides(word_corpus(run.data, "wiki", run.split)),
        "STS-B": [(pair.source, pair.target) for pair in stsb_corpus(run.data, run.split)],
    }
    scores = {}
    for name, pairs in corpora.items():
        drawn = Random(0).sample(pairs, min(RANDOM_PAIRS, len(pairs)))
        shuffled = [(source, drawn[k - 1][1]) for k, (source, _) in enumerate(drawn)]
        scores[name] = linked_content_words(*run.align(shuffled, f"random {name} pairs"))
    scores["all three"] = Score(np.vstack([score.counts for score in scores.values()]), scores[name].combine)
    for name, score in scores.items():
        yield run.row("Unrelated sentences", f"{name} {run.split}, paired at random", score)


def linked_content_words(alignments: Sequence[Alignment]) -> Score:
    """The share of both sides' words, function words and punctuation aside, that have a word link."""
    from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

    function_words = ENGLISH_STOP_WORDS | _CLITICS
    rows = []
    for alignment in alignments:
        linked = {end for i, j in alignment.word_links for end in ((0, i), (1, j))}
        content = {
            (side, position)
            for side, tokens in enumerate((alignment.source.tokens, alignment.target.tokens))
            for position, token in enumerate(tokens)
            if token.lower() not in function_words and any(map(str.isalnum, token))
        }
        rows.append((len(content & linked), len(content)))
    return tally(rows, 2, lambda linked, words: {"content words linked %": 100 * ratio(linked, words)})
