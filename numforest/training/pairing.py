"""Fitting the networks that pair the sentences of two documents.

The corpora keep their order and stay close to their sources, so each pair also serves in variants:
rearranged, reversed, with sentences taken out, and cut down to a few.
"""

import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from numforest.alignment import Aligner
from numforest.datasets.documents import (
    LinkedDocuments,
    argrewrite_corpus,
    assembled,
    plaba_corpus,
    rearranged,
)
from numforest.datasets.sts import stsb_corpus
from numforest.documents.candidates import Candidates, Cover
from numforest.documents.copies import Copies, Link
from numforest.documents.features import Table
from numforest.documents.fitted import Network
from numforest.documents.order import as_links
from numforest.documents.reading import read_documents
from numforest.documents.words import terms_of
from numforest.models import Sentence
from numforest.training.small_networks import fit_network

ROUNDS = 3


class Example(NamedTuple):
    table: Table
    labels: np.ndarray


def training_documents(data: Path) -> Iterator[list[LinkedDocuments]]:
    """Yield sets of documents. Those of a set share their sentences, which are then encoded once."""
    rng = random.Random(0)
    essays = list(map(_with_moves_linked, argrewrite_corpus(data, "train")))
    for corpus in plaba_corpus(data, "train"), essays:
        for _, rewrites in groupby(corpus, attrgetter("old")):
            yield [variant for pair in rewrites for variant in _variants(pair, corpus, corpus is essays, rng)]
    pairs = [(pair.source, pair.target) for pair in stsb_corpus(data, "train") if pair.score >= 2]
    edits = [_edited(source, rng.choice(pairs)[1], rng) for source, _ in rng.sample(pairs, len(pairs) // 3)]
    copies = [(target, target) for _, target in rng.sample(pairs, len(pairs) // 3)]
    half = len(pairs) // 2
    rng.shuffle(pairs)
    yield from made_documents(pairs[:half], rng)
    yield from made_documents(pairs[half:] + edits + copies, rng)


def _variants(
    pair: LinkedDocuments, corpus: Sequence[LinkedDocuments], in_all_ways: bool, rng: random.Random
) -> Iterator[LinkedDocuments]:
    yield from (pair, rearranged(pair, rng), _excerpt(_thinned(pair, rng), rng))
    others = [_thinned(pair, rng), _excerpt(pair.reversed(), rng), rearranged(pair, rng).reversed()]
    yield from others if in_all_ways else [rng.choice(others)]
    yield _sparse(rearranged(pair, rng), rng)
    if rng.random() < 0.05 and (unrelated := rng.choice(corpus)).old != pair.old:
        yield LinkedDocuments(unrelated.old, pair.new, frozenset())


def made_documents(pairs: Sequence[tuple[str, str]], rng: random.Random) -> Iterator[list[LinkedDocuments]]:
    for pair in assembled(pairs, rng, sizes=(3, 5, 10, 20, 50), unpaired=0.2):
        excerpts = _excerpt(_thinned(pair, rng), rng), _excerpt(pair, rng)
        yield [pair, rearranged(pair, rng), _sparse(rearranged(pair, rng), rng), *excerpts]


def _with_moves_linked(pair: LinkedDocuments) -> LinkedDocuments:
    """ArgRewrite marks a moved sentence as dropped and added. Link those that share most of their words."""
    old, new = (
        {
            k: set(terms_of(text))
            for k, text in enumerate(texts)
            if all(link[side] != k for link in pair.links)
        }
        for side, texts in enumerate((pair.old, pair.new))
    )
    moves = {(i, j) for i, a in old.items() for j, b in new.items() if len(a & b) > 0.55 * len(a | b)}
    return pair._replace(links=pair.links | moves)


def _edited(sentence: str, other: str, rng: random.Random) -> tuple[str, str]:
    """Return a sentence or a few of its words, as in a heading, and the same with one word replaced."""
    words = sentence.split()[: rng.choice([2, 3, 4, 100])]
    place = rng.randrange(len(words))
    return " ".join(words), " ".join([*words[:place], rng.choice(other.split()), *words[place + 1 :]])


def _part(pair: LinkedDocuments, old: Sequence[int], new: Sequence[int]) -> LinkedDocuments:
    links = frozenset((old.index(i), new.index(j)) for i, j in pair.links if i in old and j in new)
    return LinkedDocuments([pair.old[i] for i in old], [pair.new[j] for j in new], links)


def _thinned(pair: LinkedDocuments, rng: random.Random) -> LinkedDocuments:
    """Take a run of sentences out of one side. Their partners become additions on the same topic."""
    kept = [list(range(len(pair.old))), list(range(len(pair.new)))]
    side = rng.choice(kept)
    start = rng.randint(0, len(side))
    del side[start : start + rng.randint(1, 5)]
    return _part(pair, *kept)


def _sparse(pair: LinkedDocuments, rng: random.Random) -> LinkedDocuments:
    """Take one side of most links out, as if the document had been largely written anew."""
    gone: list[set[int]] = [set(), set()]
    for link in sorted(pair.links):
        if rng.random() < 0.7:
            side = rng.randrange(2)
            gone[side].add(link[side])
    old, new = (
        sorted(set(range(len(texts))) - out) for texts, out in zip((pair.old, pair.new), gone, strict=True)
    )
    return _part(pair, old, new)


def _excerpt(pair: LinkedDocuments, rng: random.Random) -> LinkedDocuments:
    """Return a stretch that begins and ends at links."""
    links = [(0, 0), *sorted(pair.links), (len(pair.old), len(pair.new))]
    first = rng.randrange(len(links) - 1)
    (top, left), (bottom, right) = links[first], links[min(first + rng.randint(1, 4), len(links) - 1)]
    return _part(pair, range(top, bottom), range(left, right))


class _Remembering(Candidates):
    """Reads each pair of sentences once, however many variants hold it, and aligns none."""

    known: dict[tuple[str, str], tuple[Cover, Cover]]

    def covers(self, old: Sentence, new: Sentence, likely: Link | None) -> tuple[Cover, Cover]:
        if (old.text, new.text) not in self.known:
            covers = super().covers(old, new, None)
            self.known[old.text, new.text], self.known[new.text, old.text] = covers, covers[::-1]
        return self.known[old.text, new.text]


def examples(sets: Iterable[list[LinkedDocuments]], aligner: Aligner) -> Iterator[Example]:
    for documents in sets:
        prepared: dict[str, Sentence] = {}
        known: dict[tuple[str, str], tuple[Cover, Cover]] = {}
        for pair in documents:
            old, new = read_documents(pair.old, pair.new, languages=["en", "en"])
            anchors = as_links(Copies(old.sentences, new.sentences).given())
            candidates = _Remembering(old, new, anchors, aligner)
            candidates.prepared, candidates.known = prepared, known
            if cells := candidates.cells():
                table = Table(cells, anchors, len(pair.old), len(pair.new))
                yield Example(table, np.array([(i, j) in pair.links for i, j in table.links.tolist()]))
            prepared |= candidates.prepared


def fit_pairing(data: Path, aligner: Aligner) -> list[Network]:
    return fit_rounds(list(examples(training_documents(data), aligner)))


def fit_rounds(found: Sequence[Example]) -> list[Network]:
    """Fit each round's network on the probabilities that the rounds before give."""
    labels = np.concatenate([example.labels for example in found])
    probabilities = [example.table.first_guess for example in found]
    networks = []
    for _ in range(ROUNDS):
        features = [example.table.features(last) for example, last in zip(found, probabilities, strict=True)]
        networks.append(fit_network(np.concatenate(features), labels, hidden=(48,), decay=0.03, passes=30))
        probabilities = [networks[-1](table) for table in features]
    return networks
