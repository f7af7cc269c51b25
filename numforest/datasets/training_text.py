"""Which public pairs the default model may learn from, and so which test pairs are new to it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from operator import itemgetter
from pathlib import Path

from numforest.datasets.claims import QAGS_SETS, qags_corpus, wice_corpus
from numforest.datasets.documents import argrewrite_corpus, plaba_corpus
from numforest.datasets.meaning import passives_corpus, paws_corpus, read_labelled, refuted_corpus
from numforest.datasets.parsed_corpora import parsed_corpus
from numforest.datasets.splits import Words, pair_key, sentence_key, unseen_positions
from numforest.datasets.sts import ISTS_SETS, GradedPair, ists_corpus, stsb_corpus
from numforest.datasets.translations import xl_wa
from numforest.datasets.treebanks import read_treebank
from numforest.datasets.word_corpora import WORD_CORPORA, WordPair, word_corpus
from numforest.files import numbered_lines
from numforest.text.sentences import sentence_starts


def open_word_corpus(data: Path, corpus: str, split: str) -> list[WordPair]:
    """Read a corpus of word links, less Microsoft's non-commercial text."""
    pairs = word_corpus(data, corpus, split)
    return [pair for pair in pairs if not (corpus == "edinburgh" and pair.name.startswith("news"))]


def open_stsb(data: Path, split: str) -> list[GradedPair]:
    """Read the STS benchmark, less Microsoft's non-commercial text."""
    return [pair for pair in stsb_corpus(data, split) if not pair.origin.startswith("MSR")]


def unlabelled_pairs(data: Path) -> dict[str, list[tuple[str, str]]]:
    """Read related sentences of four kinds, whose own labels say nothing of how similar they are."""
    files = {
        "snli": ["snli/revised-train"],
        "multinli": ["multinli/train"],
        "wiki-nli": ["wiki-nli/base-train", "wiki-nli/edit_other-train"],
    }
    pairs = {
        corpus: [pair[:2] for name in names for pair in read_labelled(data / f"{name}.tsv.gz")]
        for corpus, names in files.items()
    }
    _, *rows = (line.split("\t") for _, line in numbered_lines(data / "unlabelled-pairs/coco-val2017.tsv.gz"))
    photos = ([row[1] for row in photo] for _, photo in groupby(filter(any, rows), itemgetter(0)))
    return pairs | {"coco": [pair for captions in photos for pair in pairwise(captions)]}


def held_out(data: Path) -> set[str]:
    """Return the key of every sentence of a development or test set, and of all MSRP: the corpora overlap."""
    sentences = [side for pair in _held_out_pairs(data) for side in pair]
    sentences += [tree.tokens for file in data.glob("treebanks/mctb/*.gz") for tree in read_treebank(file)]
    for split in ("dev", "test"):
        sentences += _task_sentences(data, split)
    return set(map(sentence_key, sentences))


def _task_sentences(data: Path, split: str) -> Iterator[Words]:
    """Yield the sentences of the corpora of meaning, documents and translations."""
    for read in (paws_corpus, refuted_corpus, passives_corpus):
        yield from (side for pair in read(data, split) for side in pair[:2])
    for documents in (*plaba_corpus(data, split), *argrewrite_corpus(data, split)):
        yield from documents.old + documents.new
    for summary in (summary for name in QAGS_SETS for summary in qags_corpus(data, name, split)):
        cuts = [0, *sentence_starts(summary.article), len(summary.article)]
        yield from summary.sentences + [summary.article[start:end] for start, end in pairwise(cuts)]
    for claim in wice_corpus(data, split):
        yield from (claim.claim, *claim.source)
    yield from (pair.source for pairs in xl_wa(data, split).values() for pair in pairs)


def _held_out_pairs(data: Path) -> list[tuple[Words, Words]]:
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
    return texts + [(pair.source.words, pair.target.words) for pair in parsed]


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
    """The weights that `make model` starts from were barred whole pairs, and so saw single sentences."""
    texts: list[tuple[Words, Words]] = [(p.source, p.target) for p in open_stsb(data, "train")]
    texts += [
        (p.source, p.target) for corpus in WORD_CORPORA for p in open_word_corpus(data, corpus, "train")
    ]
    texts += [(p.source, p.target) for name in ISTS_SETS for p in ists_corpus(data, name, "train")]
    barred = {pair_key(*pair) for pair in _held_out_pairs(data)}
    return [pair for pair in texts if pair_key(*pair) not in barred]
