"""Other languages: links on XL-WA, the choice of model, and carrying spans across."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np

from numforest.alignment import Alignment
from numforest.datasets.parsed_corpora import FILES, parsed_corpus
from numforest.datasets.sts import ists_corpus, stsb_corpus
from numforest.datasets.translations import XL_WA_LANGUAGES, xl_wa
from numforest.datasets.word_corpora import WORD_CORPORA, WordPair, word_corpus
from numforest.evaluation.metrics import Links, are_right, bracket_f1
from numforest.evaluation.report import Row
from numforest.evaluation.scores import Score, ratio, tally
from numforest.evaluation.task import Run, Task, describe
from numforest.evaluation.word_tasks import PHRASE_TABLE, phrase_score, sides
from numforest.text.language import ENGLISH, identify
from numforest.text.spans import Span, as_spans

TRANSLATION_TABLE = "Word links across languages"
ROUTING_TABLE, PROJECTION_TABLE = "Choosing the model", "Projected noun phrases"

Pair = tuple[Sequence[str], Sequence[str]]


def pooled_f1(predicted: Sequence[Links], pairs: Sequence[WordPair]) -> Score:
    """XL-WA's metric: F1 over the links of a whole file."""
    return bracket_f1((set(as_spans(links)) for links in predicted), (set(as_spans(p.links)) for p in pairs))


def language_rows(scores: Mapping[str, Score], split: str, system: str, signature: str) -> Iterator[Row]:
    """Yield the row of each language's score, then that of their mean."""
    for code, score in scores.items():
        yield Row.of(TRANSLATION_TABLE, f"XL-WA {split}, {XL_WA_LANGUAGES[code]}", system, signature, score)
    figures = [score.figures for score in scores.values()]
    means = {name: fmean(found[name] for found in figures) for name in figures[0]}
    n_pairs = sum(len(score.counts) for score in scores.values())
    yield Row(TRANSLATION_TABLE, f"XL-WA {split}, mean", system, n_pairs, means, signature)


def xl_wa_rows(run: Run) -> Iterator[Row]:
    """Word links, phrase links and projected spans. The aligner is not told the languages."""
    corpus, name = xl_wa(run.data, run.split), f"XL-WA {run.split}"
    found = {code: run.align(sides(pairs), XL_WA_LANGUAGES[code])[0] for code, pairs in corpus.items()}
    scores = {
        code: pooled_f1([alignment.word_links for alignment in found[code]], pairs)
        for code, pairs in corpus.items()
    }
    abroad = run.aligner.for_languages(ENGLISH, next(iter(corpus)))
    yield from language_rows(scores, run.split, describe(run.aligner), abroad.signature)
    pairs = [pair for code in corpus for pair in corpus[code]]
    alignments = [alignment for code in corpus for alignment in found[code]]
    row = partial(run.row, by=abroad, system=describe(run.aligner))
    yield row(PHRASE_TABLE, name, phrase_score([alignment.links for alignment in alignments], pairs))
    yield row(PROJECTION_TABLE, name, projection_score(alignments, [pair.links for pair in pairs]))


def projection_rows(run: Run) -> Iterator[Row]:
    pairs, name = word_corpus(run.data, "mtref", run.split), f"MTRef {run.split}"
    [alignments] = run.align(sides(pairs), name)
    for kind, gold in (("sure + possible", [p.links for p in pairs]), ("sure", [p.sure for p in pairs])):
        yield run.row(PROJECTION_TABLE, f"{name}, {kind}", projection_score(alignments, gold))


def projection_score(alignments: Sequence[Alignment], gold: Sequence[Links]) -> Score:
    """The share of the source's noun phrases that are carried to exactly the span of their gold links.

    A noun phrase counts if that span holds no other word's link.
    """
    rows = []
    for alignment, links in zip(alignments, gold, strict=True):
        source, target, tree = alignment.source, alignment.target, alignment.source.tree
        phrases = {
            Span(*span) for span, label in zip(tree.spans.tolist(), tree.labels, strict=True) if label == "NP"
        }
        hits = []
        for phrase in phrases:
            if partners := [j for i, j in links if i in phrase.indices]:
                partner = Span(min(partners), max(partners) + 1)
                if are_right([phrase], [partner], links)[0]:
                    found = alignment.project(*source.characters(phrase))
                    hits.append(found == target.characters(partner))
        rows.append((sum(hits), len(hits)))
    return tally(rows, 2, lambda exact, total: {"exact %": 100 * ratio(exact, total), "phrases": total})


def routing_rows(run: Run) -> Iterator[Row]:
    """How often the language identifier sends a pair to the wrong model."""
    translations = [pair for pairs in xl_wa(run.data, run.split).values() for pair in sides(pairs)]
    sets: dict[str, tuple[Sequence[Pair], bool]] = {
        "English corpora": (_english_pairs(run.data, run.split), True),
        "XL-WA": (translations, False),
    }
    for name, (pairs, is_english) in sets.items():
        wrong = [all(identify(" ".join(side)) == ENGLISH for side in pair) != is_english for pair in pairs]
        score = tally(np.column_stack([wrong, np.ones(len(wrong))]), 2, _wrong_share)
        yield run.row(ROUTING_TABLE, f"{name} {run.split}", score)


def _wrong_share(wrong: np.ndarray, pairs: np.ndarray) -> dict[str, np.ndarray]:
    return {"wrong model %": 100 * ratio(wrong, pairs), "pairs": wrong}


def _english_pairs(data: Path, split: str) -> list[Pair]:
    pairs: list[Pair] = []
    for corpus in WORD_CORPORA:
        pairs += sides(word_corpus(data, corpus, split))
    for genre in ("headlines", "images"):
        pairs += [(pair.source, pair.target) for pair in ists_corpus(data, genre, split)]
    for task in FILES:
        pairs += [(pair.source.words, pair.target.words) for pair in parsed_corpus(data, task, split)]
    return pairs + [([pair.source], [pair.target]) for pair in stsb_corpus(data, split)]


TASKS = {
    "xl-wa": Task(("xl-wa",), xl_wa_rows),
    "projection": Task(("multimwa",), projection_rows),
    "routing": Task(
        ("xl-wa", "multimwa", "edinburgh", "msr-rte", "ists", "stsb", "msrp", "rte", "trecqa"), routing_rows
    ),
}
