"""Which public pairs the default model may learn from, and so which test pairs are new to it."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

from numforest.datasets.parsed_corpora import parsed_corpus
from numforest.datasets.splits import Words, pair_key, unseen_positions
from numforest.datasets.sts import ISTS_SETS, GradedPair, ists_corpus, stsb_corpus
from numforest.datasets.word_corpora import WORD_CORPORA, WordPair, word_corpus
from numforest.files import numbered_lines


def open_word_corpus(data: Path, corpus: str, split: str) -> list[WordPair]:
    """Read a corpus of word links, less Microsoft's non-commercial text."""
    pairs = word_corpus(data, corpus, split)
    return [pair for pair in pairs if not (corpus == "edinburgh" and pair.name.startswith("news"))]


def open_stsb(data: Path, split: str) -> list[GradedPair]:
    """Read the STS benchmark, less Microsoft's non-commercial text."""
    return [pair for pair in stsb_corpus(data, split) if not pair.origin.startswith("MSR")]


def held_out(data: Path) -> set[frozenset[str]]:
    """Return the keys of every development and test pair, and of all MSRP: the corpora overlap."""
    texts: list[tuple[Words, Words]] = []
    for split in ("dev", "test"):
        texts += [(p.source, p.target) for corpus in WORD_CORPORA for p in word_corpus(data, corpus, split)]
        texts += [(p.source, p.target) for name in ISTS_SETS for p in ists_corpus(data, name, split)]
        texts += [(p.source, p.target) for p in stsb_corpus(data, split)]
    for split in ("train", "test"):
        rows = [line.split("\t") for _, line in numbered_lines(data / "msrp" / f"msr_paraphrase_{split}.txt")]
        texts += [(row[3], row[4]) for row in rows if len(row) == 5]
    parsed = [
        pair
        for task in ("entailment", "answers")
        for split in ("dev", "test")
        for pair in parsed_corpus(data, task, split)
    ]
    texts += [(pair.source.words, pair.target.words) for pair in parsed]
    return {pair_key(source, target) for source, target in texts}


def unseen_in_training(data: Path, pairs: Sequence[tuple[Words, Words]]) -> list[int]:
    """Return the positions of the pairs that share no sentence with any pair trained on.

    Returns none unless `data` has every corpus, since nothing is then known to be unseen.
    """
    try:
        return unseen_positions(pairs, _trained_pairs(data))
    except FileNotFoundError:
        return []


@lru_cache(maxsize=1)
def _trained_pairs(data: Path) -> list[tuple[Words, Words]]:
    texts: list[tuple[Words, Words]] = [(p.source, p.target) for p in open_stsb(data, "train")]
    texts += [
        (p.source, p.target) for corpus in WORD_CORPORA for p in open_word_corpus(data, corpus, "train")
    ]
    texts += [(p.source, p.target) for name in ISTS_SETS for p in ists_corpus(data, name, "train")]
    barred = held_out(data)
    return [pair for pair in texts if pair_key(*pair) not in barred]
