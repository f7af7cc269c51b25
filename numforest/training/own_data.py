"""Users' own word alignments, treebanks and phrase links as training data."""

import logging
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from numforest.datasets.spade import PhrasePair, read_spade
from numforest.datasets.splits import hold_out
from numforest.datasets.treebanks import Tree, read_treebank
from numforest.datasets.word_corpora import read_word_pairs
from numforest.errors import InputError
from numforest.training.examples import Corpora, Pair, Source
from numforest.training.recipe import LONGEST, made_up, word_example

TREES_PER_STEP, PAIRS_PER_STEP, MADE_UP_PER_STEP = 16, 16, 1


class OwnData(NamedTuple):
    """Paths, by kind."""

    alignments: Sequence[str] = ()
    treebanks: Sequence[str] = ()
    phrase_links: Sequence[str] = ()


def _phrase_examples(pair: PhrasePair) -> Iterator[Pair]:
    """Yield each annotator's smallest phrase links as groups that hold a word link."""
    for layer in pair.span_layers:
        links = [(range(*a), range(*b)) for a, b in layer if a and b]
        smallest = [
            (a, b)
            for a, b in links
            if not any((c, d) != (a, b) and set(c) <= set(a) and set(d) <= set(b) for c, d in links)
        ]
        yield Pair(list(pair.source.tokens), list(pair.target.tokens), groups=sorted(smallest, key=repr))


def _read_pairs(data: OwnData) -> Iterator[tuple[str, list[Pair]]]:
    for path in data.alignments:
        found = read_word_pairs(path)
        graded = any(pair.possible for pair in found)
        yield path, [word_example(pair, graded) for pair in found]
    for path in data.phrase_links:
        yield path, [example for pair in read_spade(path) for example in _phrase_examples(pair)]


def _usable(path: str, examples: list) -> list:
    sides = [example[:2] if isinstance(example, Pair) else [example.tokens] for example in examples]
    kept = [
        example
        for example, both in zip(examples, sides, strict=True)
        if all(0 < len(s) <= LONGEST for s in both)
    ]
    if not kept:
        raise InputError(f"nothing here to train on: sentences must have 1 to {LONGEST} tokens", path)
    if len(kept) < len(examples):
        logging.getLogger("numforest").warning(
            "%s: %d of %d examples are left out, being empty or over %d tokens long",
            *(path, len(examples) - len(kept), len(examples), LONGEST),
        )
    return kept


def own_corpora(data: OwnData) -> Corpora:
    """Read users' files. Every tenth example is held out for development."""
    trees = {path: _usable(path, list(read_treebank(path))) for path in data.treebanks}
    pairs = {path: _usable(path, found) for path, found in _read_pairs(data)}
    return Corpora(
        [Source(path, hold_out(found, "train"), TREES_PER_STEP) for path, found in trees.items()],
        [Source(path, hold_out(found, "train"), PAIRS_PER_STEP) for path, found in pairs.items()],
        {path: dev for path, found in trees.items() if (dev := hold_out(found, "dev"))},
        {path: dev for path, found in pairs.items() if (dev := hold_out(found, "dev"))},
    )


def completed(corpora: Corpora, parse: Callable[[list[list[str]]], list[Tree]], seed: int) -> Corpora:
    """Add what keeps the rest of the model working: parses if there is no treebank, and made-up pairs."""
    pairs: list = [source.examples for source in corpora.pairs]
    sides = [side for found in pairs for pair in found for side in pair[:2]]
    tree_sources = corpora.trees or [Source("parses", parse(sides), TREES_PER_STEP, by_model=True)]
    trees: list = [tree for source in tree_sources for tree in source.examples]
    extra = [
        Source(name, found, MADE_UP_PER_STEP) for name, found in made_up(pairs, trees, Random(seed)).items()
    ]
    return corpora._replace(trees=tree_sources, pairs=corpora.pairs + [s for s in extra if s.examples])
