"""The shipped model's training data: which corpora, in what shares, and what is kept out."""

import csv
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from random import Random
from typing import Any

from numforest.datasets.splits import sentence_key
from numforest.datasets.sts import ISTS_SETS, ChunkPair, ists_corpus
from numforest.datasets.training_text import held_out, open_stsb, open_word_corpus, unlabelled_pairs
from numforest.datasets.treebanks import Tree, read_treebank
from numforest.datasets.word_corpora import WORD_CORPORA, WordPair
from numforest.files import numbered_lines
from numforest.text.tokens import token_texts
from numforest.training.examples import Corpora, Pair, Source
from numforest.training.graded import free_paraphrases, graded, graded_pairs, reworded_phrases
from numforest.training.teachers import Teachers
from numforest.training.variations import revised, reworded, side_by_side, synonyms, unrelated

Pairs = dict[str, list[Pair]]  # by corpus

# Examples in each step: from a bare encoder, and from a trained model, which knows trees and links already.
SHARES = {
    "masc": (112, 14),
    "gum": (48, 6),
    "craft": (32, 3),
    "mtref": (40, 5),
    "wiki": (5, 1),
    "edinburgh": (4, 1),
    "msr-rte": (5, 1),
    "ists": (8, 1),
    "stsb": (16, 8),
    "unrelated": (24, 3),
    "side by side": (3, 0),
    "revised": (10, 1),
    "reworded": (8, 3),
    "phrases": (5, 5),
    "snli": (8, 7),
    "coco": (5, 4),
    "multinli": (11, 11),
    "wiki-nli": (6, 6),
    "neighbours": (24, 22),
    "free paraphrases": (6, 6),
    "short paraphrases": (3, 3),
}
# Paraphrases that share few words are rare, and so come out too low. These two sets lean against that, once
# the scale has been learnt from the rest. The short ones are model-written.
LATE, LATE_FROM = ("free paraphrases", "short paraphrases"), 0.55
SHORT_PARAPHRASES = Path(__file__).with_name("paraphrases.tsv")
N_MADE_UP, LONGEST = 20_000, 90
# The genres of GUM's mixed file whose texts are public domain or ask only for attribution.
_OPEN_GUM = ("GUM_speech", "GUM_vlog", "GUM_conversation")


def word_example(pair: WordPair, graded: bool) -> Pair:
    """`graded` says that the pair's corpus tells sure links from possible ones."""
    return Pair(pair.source, pair.target, frozenset(pair.links), frozenset(pair.sure) if graded else None)


def _chunk_example(pair: ChunkPair) -> Pair:
    return Pair(pair.source, pair.target, groups=[(group.source, group.target) for group in pair.groups])


def _labelled(data: Path, split: str) -> Pairs:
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
        Pair(token_texts(pair.source), token_texts(pair.target), similarity=pair.score / 5)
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


def made_up(linked: Sequence[Sequence[Pair]], trees: Sequence[Tree], random: Random) -> Pairs:
    """Return pairs that no corpus has: unrelated ones, short texts, revisions and rewordings."""
    pairs: Pairs = {"unrelated": [], "side by side": [], "revised": [], "reworded": []}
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


def standard_corpora(
    data: Path, teachers: Teachers, seed: int, is_trained: bool, leave_out: Sequence[str] = ()
) -> Corpora:
    """Read the corpora in `data`, as `make data` lays them out, for a model that `is_trained` or not."""
    trees, dev_trees = _treebanks(data / "treebanks")
    barred = held_out(data) | {sentence_key(tree.tokens) for found in dev_trees.values() for tree in found}

    def is_allowed(sentence: list[str]) -> bool:
        return len(sentence) <= LONGEST and sentence_key(sentence) not in barred

    def allowed(corpora: Pairs) -> Pairs:
        return {
            name: [pair for pair in pairs if is_allowed(pair.source) and is_allowed(pair.target)]
            for name, pairs in corpora.items()
            if name not in leave_out
        }

    trees = {
        name: [tree for tree in found if is_allowed(tree.tokens)]
        for name, found in trees.items()
        if name not in leave_out
    }
    random, labelled = Random(seed), allowed(_labelled(data, "train"))
    made = allowed(made_up(list(labelled.values()), list(chain(*trees.values())), random))
    taught = _taught(data, labelled, made.pop("reworded"), allowed, teachers, random)
    scored = chain(labelled.get("stsb", []), *taught.values())
    sentences = {sentence_key(side): side for pair in scored for side in (pair.source, pair.target)}

    def sources(corpora: Mapping[str, Any]) -> list[Source]:
        return [
            Source(
                name,
                examples,
                SHARES[name][is_trained],
                by_model=name in taught,
                joins_at=LATE_FROM * (name in LATE),
            )
            for name, examples in corpora.items()
            if examples
        ]

    return Corpora(
        sources(trees),
        sources(labelled | made | taught),
        dev_trees,
        {name: found for name, found in _labelled(data, "dev").items() if name not in leave_out},
        dict(zip(sentences, teachers.vectors(list(sentences.values())), strict=True)),
    )


def _taught(
    data: Path,
    labelled: Pairs,
    rewordings: list[Pair],
    allowed: Callable[[Pairs], Pairs],
    teachers: Teachers,
    random: Random,
) -> Pairs:
    """Return the pairs whose similarity a teacher gives."""
    candidates = {name: _tokenised(pairs) for name, pairs in unlabelled_pairs(data).items()}
    candidates["phrases"] = [found for pair in chain(*labelled.values()) for found in reworded_phrases(pair)]
    candidates["reworded"] = rewordings
    taught = graded_pairs(allowed(candidates), labelled.get("stsb", []), teachers, random)
    taught["free paraphrases"] = free_paraphrases(chain(*taught.values()))
    _, *rows = (line.split("\t") for _, line in numbered_lines(SHORT_PARAPHRASES))
    written = allowed({"short paraphrases": _tokenised(rows)})
    return taught | {name: graded(pairs, teachers) for name, pairs in written.items()}


def _tokenised(pairs: Iterable[Sequence[str]]) -> list[Pair]:
    return [Pair(token_texts(source), token_texts(target)) for source, target in pairs]
