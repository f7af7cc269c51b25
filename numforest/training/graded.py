"""Varied pairs for learning similarity, each graded by a teacher."""

from collections.abc import Iterable, Iterator, Sequence
from random import Random

import numpy as np

from numforest.datasets.splits import pair_key, sentence_key
from numforest.training.examples import Pair
from numforest.training.teachers import Teachers

# How many pairs of each kind are graded. Short ones are preferred: they teach as much, and sooner.
N_GRADED = {"snli": 6000, "coco": 4000, "multinli": 9000, "wiki-nli": 5000, "phrases": 3500, "reworded": 2000}
MOST_TOKENS = 42  # of a pair
# How many sentences of each corpus are paired with a neighbour, twice each.
N_NEIGHBOURS = {"stsb": 4000, "snli": 3500, "multinli": 1500, "coco": 1000}
LEAST_PARAPHRASE = 0.7
POOL, MOST_NEIGHBOUR_TOKENS = 8000, 16


def graded_pairs(
    candidates: dict[str, list[Pair]], scored: list[Pair], teachers: Teachers, random: Random
) -> dict[str, list[Pair]]:
    """Grade a sample of each kind of `candidates`, and neighbours among their and `scored`'s sentences."""
    chosen = {}
    for name, count in N_GRADED.items():
        short = [
            pair for pair in _distinct(candidates[name]) if len(pair.source + pair.target) <= MOST_TOKENS
        ]
        chosen[name] = random.sample(short, min(count, len(short)))
    corpora = candidates | {"stsb": scored}
    chosen["neighbours"] = _distinct(
        pair
        for name, count in N_NEIGHBOURS.items()
        for pair in _neighbours(corpora[name], count, teachers, random)
    )
    return {name: graded(pairs, teachers) for name, pairs in chosen.items()}


def free_paraphrases(taught: Iterable[Pair]) -> list[Pair]:
    """Return the graded pairs that mean much the same in other words. Most others share words or differ."""
    found = []
    for pair in taught:
        source, target = (
            {word.lower() for word in side if word.isalnum()} for side in (pair.source, pair.target)
        )
        if (pair.similarity or 0) >= LEAST_PARAPHRASE and 3 * len(source & target) <= len(source | target):
            found.append(pair)
    return found


def graded(pairs: Sequence[Pair], teachers: Teachers) -> list[Pair]:
    scores = teachers.similarities([(pair.source, pair.target) for pair in pairs]) if pairs else []
    return [pair._replace(similarity=score) for pair, score in zip(pairs, scores, strict=True)]


def _distinct(pairs: Iterable[Pair]) -> list[Pair]:
    by_key = {pair_key(pair.source, pair.target): pair for pair in pairs}
    return [pair for key, pair in by_key.items() if len(key) == 2]


def _neighbours(pairs: Sequence[Pair], count: int, teachers: Teachers, random: Random) -> Iterator[Pair]:
    """Pair sentences with a near and a farther neighbour, since few pairs of a corpus are half alike."""
    sides = (side for pair in pairs for side in (pair.source, pair.target))
    pool = list({sentence_key(side): side for side in sides if len(side) <= MOST_NEIGHBOUR_TOKENS}.values())
    pool = random.sample(pool, min(POOL, len(pool)))
    if len(pool) < 40:
        return
    vectors = teachers.vectors(pool)
    for sentence, vector in zip(pool[:count], vectors, strict=False):
        ranked = np.argsort(-(vectors @ vector), kind="stable")
        for ranks in (range(1, 4), range(4, 30)):
            yield Pair(sentence, pool[ranked[random.choice(ranks)]])


def reworded_phrases(pair: Pair) -> Iterator[Pair]:
    """Yield short stretches of a linked pair that correspond, and are mostly in other words."""
    links, start = sorted(pair.links or ()), 0
    while start < len(pair.source):
        for end in range(min(start + 7, len(pair.source)), start + 1, -1):
            partners = [j for i, j in links if start <= i < end]
            first, last = min(partners, default=0), max(partners, default=-1)
            source, target = pair.source[start:end], pair.target[first : last + 1]
            is_closed = all(start <= i < end for i, j in links if first <= j <= last)
            shared = {word.lower() for word in source} & {word.lower() for word in target}
            is_plain = all(word.isalpha() for word in source + target)
            if (
                is_closed
                and is_plain
                and 2 <= len(target) <= 8
                and 2 * len(shared) < min(len(source), len(target))
            ):
                yield Pair(
                    source, target, frozenset((i - start, j - first) for i, j in links if start <= i < end)
                )
                start = end - 1
                break
        start += 1
