"""What the trees and forests add to the table of word pairs, and what they cost in parsing."""

from collections.abc import Iterator
from itertools import chain

import numpy as np

from numforest.alignment import Aligner, Alignment, ScoredPair
from numforest.datasets.paraphrased_trees import paraphrased_trees
from numforest.datasets.repeats import repeats_corpus
from numforest.datasets.word_corpora import word_corpus
from numforest.evaluation.metrics import bracket_f1, word_f1
from numforest.evaluation.report import Row
from numforest.evaluation.scores import ratio, tally
from numforest.evaluation.task import Run, describe
from numforest.evaluation.tree_tasks import brackets
from numforest.evaluation.word_tasks import phrase_score, sides
from numforest.text.spans import Link, Span

STRUCTURE_WEIGHTS = (0.02, 0.05, 0.2)
_TABLE = "What the structure adds"


def structure_rows(run: Run) -> Iterator[Row]:
    """Word F1 and right phrase links on MTRef, with less and less of the method."""
    pairs, name = word_corpus(run.data, "mtref", run.split), f"MTRef {run.split}"
    gold = [pair.links for pair in pairs]
    forests, trees = run.aligner, run.aligner.with_settings(best_tree=True)
    proposed, greedy = [], []
    found: dict[Aligner, list[Alignment]] = {trees: [], forests: []}
    for batch in run.batches(sides(pairs), name):
        sentences = forests.prepare(side for pair in batch for side in pair)
        prepared = list(zip(sentences[::2], sentences[1::2], strict=True))
        found[trees] += trees.align_batch(prepared)
        for scored in forests.score_pairs(prepared):
            found[forests].append(forests.decide(scored))
            proposed.append(table_links(scored))
            greedy.append(greedy_links(scored, forests))

    yield run.row(_TABLE, name, word_f1(proposed, gold), system=f"{describe(forests)}, word table alone")
    for aligner, alignments in found.items():
        phrases = phrase_score([alignment.links for alignment in alignments], pairs).figures
        words = word_f1([alignment.word_links for alignment in alignments], gold)
        yield run.row(_TABLE, name, words, aligner, more=_renamed(phrases))
    figures = _renamed(phrase_score(greedy, pairs).figures)
    yield Row(_TABLE, name, f"{describe(forests)}, greedy nodes", len(pairs), figures, forests.signature)


def table_links(pair: ScoredPair) -> list[tuple[int, int]]:
    """Return the word links of the table of word pairs alone."""
    table = pair.scores.proposed if pair.scores.first_guess is None else pair.scores.first_guess
    return [(i, j) for i, j in np.argwhere(table).tolist()]


def repeats_rows(run: Run) -> Iterator[Row]:
    """The share of pairs with repeated words whose word links are exactly right, without and with phrases."""
    kinds = repeats_corpus(run.split)
    pairs, name = list(chain(*kinds.values())), f"repeated words {run.split} (model-written)"
    scored = [pair for batch in run.batches(sides(pairs), name) for pair in run.aligner.score_pairs(batch)]
    systems = {
        f"{describe(run.aligner)}, word table alone": map(table_links, scored),
        describe(run.aligner): (run.aligner.decide(pair).word_links for pair in scored),
    }
    for system, found in systems.items():
        exact = [
            {(i, j) for i, j in links if pair.source[i].isalpha() or pair.target[j].isalpha()} == pair.links
            for links, pair in zip(found, pairs, strict=True)
        ]
        score = tally([(right, 1) for right in exact], 2, lambda right, n: {"exact %": 100 * ratio(right, n)})
        by_kind = dict(
            zip(kinds, (100 * np.reshape(exact, (len(kinds), -1)).mean(axis=1)).tolist(), strict=True)
        )
        yield run.row("Repeated words", name, score, system=system, more=by_kind)


def _renamed(phrase_figures: dict[str, float]) -> dict[str, float]:
    right, precision = phrase_figures.values()
    return {"right phrase links a pair": right, "their precision": precision}


def greedy_links(pair: ScoredPair, aligner: Aligner) -> list[Link]:
    """Link the forests' spans, cheapest first, with no kernel: the links need not fit in any one tree."""
    costs, null_cost = aligner.model.costs(pair.scores, aligner.null_cost)
    worthwhile = np.argwhere(costs < 2 * null_cost)
    links, sources, targets = [], set(), set()
    for i, j in sorted(worthwhile.tolist(), key=lambda nodes: costs[nodes[0], nodes[1]]):
        source, target = (
            Span(*pair.source.forest.spans[i].tolist()),
            Span(*pair.target.forest.spans[j].tolist()),
        )
        if source not in sources and target not in targets:
            sources.add(source)
            targets.add(target)
            links.append(Link(source, target, float(pair.scores.link_scores[i, j]), compositional=False))
    return links


def weight_rows(run: Run) -> Iterator[Row]:
    """Bracket F1 of trees chosen against a paraphrase, as the parser's own scores count for more."""
    gold, paraphrases = paraphrased_trees(run.data, run.split)
    name = f"paraphrased trees {run.split}"
    aligners = [run.aligner.with_settings(structure_weight=weight) for weight in STRUCTURE_WEIGHTS]
    aligners.append(run.aligner.with_settings(best_tree=True))
    pairs = [(tree.tokens, paraphrase) for tree, paraphrase in zip(gold, paraphrases, strict=True)]
    for aligner, alignments in zip(aligners, run.align(pairs, name, *aligners), strict=True):
        score = bracket_f1([brackets(alignment.source.tree) for alignment in alignments], map(brackets, gold))
        longer = sum(link.source.length > 1 for alignment in alignments for link in alignment.links)
        more = {"longer links a pair": longer / len(pairs)}
        yield run.row("Brackets by structure weight", name, score, aligner, more=more)
