"""The shipped model's training data: which corpora, in what shares, and what is kept out."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import PolynomialFeatures, normalize

from numforest.datasets.splits import pair_key, sentence_key
from numforest.datasets.sts import ISTS_SETS, ChunkPair, ists_corpus
from numforest.datasets.training_text import held_out, open_stsb, open_word_corpus
from numforest.datasets.treebanks import Tree, read_treebank
from numforest.datasets.word_corpora import WORD_CORPORA, WordPair
from numforest.files import numbered_lines
from numforest.text.tokens import tokenize
from numforest.training.examples import Corpora, Pair, Source
from numforest.training.variations import revised, reworded, side_by_side, synonyms, unrelated

# Examples in each step.
TREES = {"masc": 112, "gum": 48, "craft": 32}
PAIRS = {"mtref": 40, "wiki": 5, "edinburgh": 4, "msr-rte": 5, "ists": 8, "stsb": 16, "distilled": 32}
MADE_UP = {"unrelated": 24, "side by side": 3, "revised": 10, "reworded": 8}
N_MADE_UP, LONGEST = 20_000, 90
# The genres of GUM's mixed file whose texts are public domain or ask only for attribution.
_OPEN_GUM = ("GUM_speech", "GUM_vlog", "GUM_conversation")

# Gives each token list's word vectors.
Embed = Callable[[list[list[str]]], list[np.ndarray]]


def word_example(pair: WordPair, graded: bool) -> Pair:
    """`graded` says that the pair's corpus tells sure links from possible ones."""
    return Pair(pair.source, pair.target, frozenset(pair.links), frozenset(pair.sure) if graded else None)


def _chunk_example(pair: ChunkPair) -> Pair:
    return Pair(pair.source, pair.target, groups=[(group.source, group.target) for group in pair.groups])


def _words(text: str) -> list[str]:
    return [text[start:end] for start, end in tokenize(text)]


def _labelled(data: Path, split: str) -> dict[str, list[Pair]]:
    """Return a split of every corpus of pairs, less Microsoft's non-commercial text."""
    pairs = {
        corpus: [
            word_example(pair, graded=corpus in ("edinburgh", "mtref") and split == "dev")
            for pair in open_word_corpus(data, corpus, split)
        ]
        for corpus in WORD_CORPORA
    }
    pairs["ists"] = [_chunk_example(pair) for name in ISTS_SETS for pair in ists_corpus(data, name, split)]
    pairs["stsb"] = [
        Pair(_words(pair.source), _words(pair.target), similarity=pair.score / 5)
        for pair in open_stsb(data, split)
    ]
    return pairs


def _documents(folder: Path, name: str) -> Iterator[tuple[str, list[Tree]]]:
    trees = list(read_treebank(folder / name))
    for row in csv.DictReader((line for _, line in numbered_lines(folder / "documents.tsv")), delimiter="\t"):
        if row["file"] == name:
            first = int(row["first_line"]) - 1
            yield row["document"], trees[first : first + int(row["trees"])]


def _usable(trees: Iterable[Tree]) -> list[Tree]:
    return list({tuple(tree.tokens): tree for tree in trees if 0 < len(tree.tokens) <= LONGEST}.values())


def _treebanks(folder: Path) -> tuple[dict[str, list[Tree]], dict[str, list[Tree]]]:
    masc = [trees for _, trees in _documents(folder / "masc", "masc.mrg.gz")]
    gum = [*read_treebank(folder / "gum/cc-by.mrg.gz"), *read_treebank(folder / "gum/cc-by-sa.mrg.gz")]
    gum += [
        t
        for name, trees in _documents(folder / "gum", "other.mrg.gz")
        if name.startswith(_OPEN_GUM)
        for t in trees
    ]
    train = {
        "masc": _usable(tree for k, trees in enumerate(masc, 1) if k % 25 for tree in trees),
        "gum": _usable(gum),
        "craft": _usable(read_treebank(folder / "craft/train.mrg.gz")),
    }
    dev = {"masc": _usable(tree for trees in masc[24::25] for tree in trees)}
    return train, dev


def _closeness(source: np.ndarray, target: np.ndarray) -> list[float]:
    """Return two sentences' cosine, and each side's mean best cosine of a word, lower first."""
    source, target = source.astype(np.float32), target.astype(np.float32)
    source_norms, target_norms = np.linalg.norm(source, axis=1), np.linalg.norm(target, axis=1)
    gram = source @ target.T
    cosines = gram / source_norms[:, None] / target_norms
    best = (
        cosines.max(1) @ source_norms / source_norms.sum(),
        cosines.max(0) @ target_norms / target_norms.sum(),
    )
    return [gram.sum() / np.linalg.norm(source.sum(0)) / np.linalg.norm(target.sum(0)), *sorted(best)]


def _distilled(sentences: list[list[str]], scored: list[Pair], embed: Embed, random: Random) -> list[Pair]:
    """Pair each sentence with some near and far neighbours, scored by the untrained encoder.

    Without these, training for links erases what the encoder knew of similarity.
    """
    sources, targets = embed([pair.source for pair in scored]), embed([pair.target for pair in scored])
    teacher = make_pipeline(PolynomialFeatures(2), Ridge(0.1))
    teacher.fit(list(map(_closeness, sources, targets)), [pair.similarity for pair in scored])
    words = embed(sentences)
    vectors, chosen = normalize([rows.sum(0, np.float32) for rows in words]).astype(np.float32), []
    for start in range(0, len(sentences), 1000):
        for k, nearness in enumerate(vectors[start : start + 1000] @ vectors.T, start):
            nearest = np.argpartition(-nearness, 100)[:100]
            ranked = nearest[np.argsort(-nearness[nearest])][1:].tolist()
            picks = *ranked[:3], random.choice(ranked[3:12]), random.choice(ranked[12:])
            chosen += [(k, other) for other in picks if nearness[other] > 0.4]
    scores = teacher.predict([_closeness(words[k], words[other]) for k, other in chosen]).clip(0, 1).tolist()
    return [Pair(sentences[k], sentences[j], similarity=s) for (k, j), s in zip(chosen, scores, strict=True)]


def made_up(linked: Sequence[Sequence[Pair]], trees: Sequence[Tree], random: Random) -> dict[str, list[Pair]]:
    """Return pairs that no corpus has: unrelated ones, short texts, revisions and rewordings."""
    pairs: dict[str, list[Pair]] = {name: [] for name in MADE_UP}
    short = [
        pair for corpus in linked for pair in corpus if pair.links and len(pair.source + pair.target) < 56
    ]
    trees = [tree for tree in trees if len(tree.tokens) <= 40]
    choices = synonyms(pair for corpus in linked for pair in corpus)
    for _ in range(N_MADE_UP):
        first, second = random.choices(random.choice(linked), k=2) if linked else (None, None)
        # Two sentences that share many words may well be related.
        if first and second and _share(first.source, second.target) < 0.25:
            pairs["unrelated"].append(unrelated(first.source, second.target))
        if short:
            pairs["side by side"].append(side_by_side(random.choices(short, k=random.randint(2, 3)), random))
        if trees:
            pairs["revised"].append(revised(random.choice(trees), random.choice(trees), random))
            pair = reworded(random.choice(trees), choices, random)
            if 4 * sum(map(str.__ne__, pair.source, pair.target)) >= len(pair.source):
                pairs["reworded"].append(pair)
            if random.random() < 0.2:
                pairs["unrelated"].append(unrelated(random.choice(trees).tokens, random.choice(trees).tokens))
    return pairs


def _share(first: Sequence[str], second: Sequence[str]) -> float:
    words = [{w.lower() for w in side if len(w) > 2} - {"the", "and"} for side in (first, second)]
    return len(words[0] & words[1]) / max(1, min(map(len, words)))


def standard_corpora(data: Path, embed: Embed, seed: int, leave_out: Sequence[str] = ()) -> Corpora:
    """Read the public corpora in `data`, as `make data` lays them out."""
    random, banned = Random(seed), held_out(data)

    def allowed(pairs: Iterable[Pair]) -> list[Pair]:
        short = (pair for pair in pairs if max(len(pair.source), len(pair.target)) <= LONGEST)
        return [pair for pair in short if pair_key(pair.source, pair.target) not in banned]

    trees, dev_trees = _treebanks(data / "treebanks")
    trees = {name: examples for name, examples in trees.items() if name not in leave_out}
    pairs = {
        name: allowed(found) for name, found in _labelled(data, "train").items() if name not in leave_out
    }
    sides = [side for corpus in pairs.values() for pair in corpus for side in pair[:2] if len(side) <= 36]
    sides += [tree.tokens for tree in trees.get("masc", []) if 6 <= len(tree.tokens) <= 20]
    sentences = list({sentence_key(side): side for side in sides}.values())
    extra = made_up(list(pairs.values()), [tree for found in trees.values() for tree in found], random)
    if "stsb" in pairs:
        extra["distilled"] = _distilled(sentences, pairs["stsb"], embed, random)
    pairs |= {name: allowed(found) for name, found in extra.items()}
    return Corpora(
        [Source(name, found, TREES[name]) for name, found in trees.items()],
        [Source(name, found, (PAIRS | MADE_UP)[name], name == "distilled") for name, found in pairs.items()],
        dev_trees,
        {name: found for name, found in _labelled(data, "dev").items() if name not in leave_out},
    )
