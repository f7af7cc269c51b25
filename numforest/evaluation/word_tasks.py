"""Tasks scored against gold word links: word F1, and the phrase links that those word links bear out."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from numforest.datasets.splits import unseen_positions
from numforest.datasets.training_text import unseen_in_training
from numforest.datasets.word_corpora import WordPair, read_word_pairs, word_corpus
from numforest.evaluation.metrics import Links, right_phrase_links, word_f1
from numforest.evaluation.report import Row
from numforest.evaluation.scores import Score
from numforest.evaluation.task import Run, describe
from numforest.text.spans import Link

WORD_TABLE, PHRASE_TABLE = "Word links", "Phrase links"

_TITLES = {"mtref": "MTRef", "wiki": "Wiki", "edinburgh": "Edinburgh", "msr-rte": "MSR-RTE"}
_CRF = "the semi-Markov CRF of Lan et al. (2021), in a third party's run; not measured here"
_CRF_F1 = {"MTRef test, sure + possible": 91.5, "MTRef test, sure": 89.2}


class GoldSet(NamedTuple):
    """The gold links of a corpus's pairs, by position. A `strict` set leaves possible links out."""

    name: str
    links: dict[int, Links]
    strict: bool

    def score(self, predicted: Sequence[Links]) -> Score:
        return word_f1([predicted[position] for position in self.links], self.links.values())


def gold_sets(name: str, pairs: Sequence[WordPair], positions: Sequence[int] | None = None) -> list[GoldSet]:
    """Return sure + possible and sure links, or the one set of a corpus without possible links."""
    chosen = range(len(pairs)) if positions is None else positions
    if not any(pair.possible for pair in pairs):
        return [GoldSet(name, {k: pairs[k].sure for k in chosen}, False)]
    return [
        GoldSet(f"{name}, sure + possible", {k: pairs[k].links for k in chosen}, False),
        GoldSet(f"{name}, sure", {k: pairs[k].sure for k in chosen}, True),
    ]


def corpus_gold(data: Path, corpus: str, split: str) -> tuple[list[WordPair], list[GoldSet]]:
    """Return a public corpus and every set that it is reported on."""
    pairs, name = word_corpus(data, corpus, split), f"{_TITLES[corpus]} {split}"
    sets = gold_sets(name, pairs)
    unseen = []
    if corpus == "mtref":
        unseen = unseen_positions(sides(pairs), sides(word_corpus(data, corpus, "train")))
    elif corpus == "edinburgh":
        unseen = unseen_in_training(data, sides(pairs))
    if unseen:
        sets += gold_sets(f"{name} unseen", pairs, unseen)
    return pairs, sets


def corpus_rows(corpus: str, run: Run) -> Iterator[Row]:
    """Word F1 on a public corpus. Strict sets are aligned at the `sure_threshold`."""
    pairs, sets = corpus_gold(run.data, corpus, run.split)
    aligners = [run.aligner]
    if any(gold.strict for gold in sets):
        aligners.append(run.aligner.with_settings(min_score=sure_threshold(run)))
    found = run.align(sides(pairs), _TITLES[corpus], *aligners)
    for gold in sets:
        if gold.name in _CRF_F1:
            figures = {"F1": _CRF_F1[gold.name]}
            yield Row(WORD_TABLE, gold.name, "semi-Markov CRF (not measured here)", 800, figures, _CRF)
        aligner = aligners[gold.strict]
        score = gold.score([alignment.word_links for alignment in found[gold.strict]])
        more = {"--min-score": aligner.settings.min_score} if gold.strict else None
        yield run.row(WORD_TABLE, gold.name, score, aligner, system=describe(run.aligner), more=more)


@lru_cache(maxsize=1)
def sure_threshold(run: Run) -> float:
    """Return the multiple of 0.05 that, as the least word score, gives the best sure F1 on MTRef dev."""
    pairs = word_corpus(run.data, "mtref", "dev")
    [alignments] = run.align(sides(pairs), "MTRef dev")

    def f1(least: float) -> float:
        kept = [
            [link for link, score in zip(found.word_links, found.word_scores, strict=True) if score >= least]
            for found in alignments
        ]
        return word_f1(kept, [pair.sure for pair in pairs]).value

    return max((max(step / 20, run.aligner.settings.min_score) for step in range(20)), key=f1)


def file_rows(path: str, run: Run) -> Iterator[Row]:
    """Word F1 on a user's own gold links."""
    pairs = read_word_pairs(path)
    [alignments] = run.align(sides(pairs), path)
    for gold in gold_sets(Path(path).name, pairs):
        yield run.row(WORD_TABLE, gold.name, gold.score([found.word_links for found in alignments]))


def phrase_rows(run: Run) -> Iterator[Row]:
    """Right phrase links on MTRef, from 1-best trees and from forests."""
    pairs, name = word_corpus(run.data, "mtref", run.split), f"MTRef {run.split}"
    trees, forests = (run.aligner.with_settings(best_tree=best) for best in (True, False))
    before, after = (
        phrase_score([alignment.links for alignment in found], pairs)
        for found in run.align(sides(pairs), name, trees, forests)
    )
    yield run.row(PHRASE_TABLE, name, before, trees)
    yield run.row(PHRASE_TABLE, name, after, forests, more=_gain(before, after), against=before)


def split_and_merge_rows(path: Path, run: Run) -> Iterator[Row]:
    """Word and phrase links where sentences were split or merged, without and with post-processing."""
    pairs, name = read_word_pairs(path), "split and merge (model-labelled)"
    plain, full = (run.aligner.with_settings(post_process=on) for on in (False, True))
    found = run.align(sides(pairs), name, plain, full)
    for aligner, alignments in zip((plain, full), found, strict=True):
        score = word_f1([alignment.word_links for alignment in alignments], [pair.links for pair in pairs])
        yield run.row(WORD_TABLE, name, score, aligner)
    before, after = (
        phrase_score([alignment.links for alignment in alignments], pairs) for alignments in found
    )
    yield run.row(PHRASE_TABLE, name, before, plain)
    yield run.row(PHRASE_TABLE, name, after, full, more=_gain(before, after), against=before)


def phrase_score(links: Sequence[Sequence[Link]], pairs: Sequence[WordPair]) -> Score:
    """Score the links that have a side of two or more words, the whole source aside."""
    phrases = [
        [
            (link.source, link.target)
            for link in found
            if max(link.source.length, link.target.length) > 1 and link.source.length < len(pair.source)
        ]
        for found, pair in zip(links, pairs, strict=True)
    ]
    return right_phrase_links(phrases, [pair.links for pair in pairs])


def sides(pairs: Sequence[WordPair]) -> list[tuple[list[str], list[str]]]:
    return [(pair.source, pair.target) for pair in pairs]


def _gain(before: Score, after: Score) -> dict[str, float]:
    return {"gain %": 100 * (after.value / before.value - 1)} if before.value else {}
