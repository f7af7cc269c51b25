"""Copied phrases, as evidence that the table of word pairs lacks.

Where a word is repeated, the table spreads its probability over the copies, or follows their positions. A
phrase whose text stands once in each sentence says which copy is which, so it *settles* its words. Words that
no such phrase reaches are offered to the mapping, each with every copy of it, and the trees choose.
"""

from typing import NamedTuple

import numpy as np

from numforest.compiled import inlined, kernel, loop
from numforest.models.interface import LEAST_WEIGHT

SETTLED = 0.97  # the probability of a link between the words of a copied phrase
LIKELY, SURE = 0.5, 0.85
# A *revision* is a copy but for this share of its weight. Its weighty words need no help from the table.
MOST_REWORDED = 0.3
# What an offer scores with no help from the table, and what the table's probability and a second word add.
OFFER, OFFER_BY_TABLE, OFFER_BY_LENGTH = 0.65, 0.2, 0.12
ROUNDS = 3  # Settling some copies of a word may leave another without a rival.
LIGHT_SHARE = 0.25  # of the weight of a phrase's heaviest word
LEAST_HANDED_ON = 0.2
FREE = -1


class Words(NamedTuple):
    """One side of a pair."""

    spans: np.ndarray  # [nodes, 2]
    certainty: np.ndarray  # [nodes]: the probability that the node is a phrase
    weights: np.ndarray  # [words], as are the rest
    has_copy: np.ndarray
    belief: np.ndarray  # the probability that it is linked to any copy of itself
    partner: np.ndarray  # the copy that it is settled with, or FREE
    longest: np.ndarray  # the length of the longest copied phrase that claims it


def words_of(spans: np.ndarray, certainty: np.ndarray, weights: np.ndarray) -> Words:
    n = len(weights)
    return Words(
        spans, certainty, weights, np.zeros(n, np.bool_), np.zeros(n), np.full(n, FREE), np.zeros(n, np.int64)
    )


def weigh_copies(
    probabilities: np.ndarray, likeness: np.ndarray, same: np.ndarray, source: Words, target: Words
) -> np.ndarray:
    """Settle words in the first two tables, in place. Return the offers' scores, float32[nodes, nodes]."""
    n, m = same.shape
    offers = np.zeros((len(source.spans), len(target.spans)), np.float32)
    _weigh(probabilities, likeness, same, source, target, np.zeros((n + 1, m + 1), np.int32), offers)
    return offers


@kernel
def _weigh(
    probabilities: np.ndarray,
    likeness: np.ndarray,
    same: np.ndarray,
    source: Words,
    target: Words,
    runs: np.ndarray,
    offers: np.ndarray,
) -> None:
    copied = min(_believe(probabilities, same, source, False), _believe(probabilities, same, target, True))
    is_revision = copied >= 1 - MOST_REWORDED
    if is_revision:
        _trust_weighty_words(probabilities, source, target, False)
        _trust_weighty_words(probabilities, target, source, True)
    for done in range(ROUNDS + 1):
        _find_runs(same, source, target, runs)
        if done == ROUNDS or not _settle_phrases(runs, source, target):
            break
    if is_revision:
        _hand_on(probabilities, likeness, same, source, target, False)
        _hand_on(probabilities, likeness, same, target, source, True)
    _rewrite(probabilities, likeness, same, source, target, is_revision)
    _offer(probabilities, runs, source, target, offers)


@inlined
def _cell(table: np.ndarray, own: int, other: int, is_target: bool) -> float:
    return table[other, own] if is_target else table[own, other]


@loop
def _believe(probabilities: np.ndarray, same: np.ndarray, side: Words, is_target: bool) -> float:
    """Fill `side.has_copy` and `side.belief`, and return the share of the side's weight that has a copy."""
    copied = total = 0.0
    for word in range(len(side.weights)):
        for other in range(same.shape[0 if is_target else 1]):
            if _cell(same, word, other, is_target):
                side.has_copy[word] = True
                side.belief[word] = min(1.0, side.belief[word] + _cell(probabilities, word, other, is_target))
        copied += side.has_copy[word] * side.weights[word]
        total += side.weights[word]
    return copied / total if total else 0.0


@loop
def _trust_weighty_words(probabilities: np.ndarray, side: Words, opposite: Words, is_target: bool) -> None:
    """A word that the table links to a new word is left to it, as when *5 to 10* becomes *10 to 15*."""
    mean = 0.0
    for weight in side.weights:
        mean += weight / len(side.weights)
    for word in range(len(side.weights)):
        is_trusted = side.weights[word] >= LEAST_WEIGHT * mean
        for other in range(len(opposite.weights)):
            if _cell(probabilities, word, other, is_target) >= LIKELY and not opposite.has_copy[other]:
                is_trusted = False
        if is_trusted:
            side.belief[word] = max(side.belief[word], SETTLED)


@loop
def _find_runs(same: np.ndarray, source: Words, target: Words, runs: np.ndarray) -> None:
    """Fill `runs[i, j]` with the number of free words that are the same from i and from j on."""
    for i in range(same.shape[0] - 1, -1, -1):
        for j in range(same.shape[1] - 1, -1, -1):
            is_open = same[i, j] and source.partner[i] == FREE and target.partner[j] == FREE
            runs[i, j] = runs[i + 1, j + 1] + 1 if is_open else 0


@loop
def _settle_phrases(runs: np.ndarray, source: Words, target: Words) -> bool:
    """Settle each likely phrase of either side that has one copy, unless a longer one claims a word of it."""
    n_settled = 0
    for is_claiming in (True, False):
        for is_target in (False, True):
            side = target if is_target else source
            for node in range(len(side.spans)):
                if side.certainty[node] < LIKELY:
                    continue
                start, length = side.spans[node, 0], side.spans[node, 1] - side.spans[node, 0]
                other = _only_copy(runs, start, length, is_target)
                if other == FREE or _only_copy(runs, other, length, not is_target) == FREE:
                    continue
                i, j = (other, start + 0) if is_target else (start + 0, other)
                if _is_believed(source, target, i, j, length):
                    if is_claiming:
                        _claim(source, target, i, j, length)
                    else:
                        n_settled += _settle_if_longest(source, target, i, j, length)
    for side in (source, target):
        for word in range(len(side.longest)):
            side.longest[word] = 0
    return n_settled > 0


@inlined
def _only_copy(runs: np.ndarray, start: int, length: int, is_target: bool) -> int:
    """Return where the other side has the `length` words from `start` on, or FREE unless it has them once."""
    found = FREE
    for other in range(runs.shape[0 if is_target else 1] - 1):
        if _cell(runs, start, other, is_target) >= length:
            if found != FREE:
                return FREE
            found = other
    return found


@inlined
def _is_believed(source: Words, target: Words, i: int, j: int, length: int) -> bool:
    """Whether a word is believed to be a copy, other than a light one such as the stop of *2.* in a list."""
    heaviest, believed = 0.0, -1.0
    for k in range(length):
        weight = source.weights[i + k] + target.weights[j + k]
        heaviest = max(heaviest, weight)
        if min(source.belief[i + k], target.belief[j + k]) >= LIKELY:
            believed = max(believed, weight)
    return believed >= LIGHT_SHARE * heaviest


@inlined
def _claim(source: Words, target: Words, i: int, j: int, length: int) -> None:
    for k in range(length):
        source.longest[i + k] = max(source.longest[i + k], length)
        target.longest[j + k] = max(target.longest[j + k], length)


@inlined
def _settle_if_longest(source: Words, target: Words, i: int, j: int, length: int) -> bool:
    for k in range(length):
        if max(source.longest[i + k], target.longest[j + k]) > length:
            return False
        if source.partner[i + k] != FREE or target.partner[j + k] != FREE:
            return False
    for k in range(length):
        source.partner[i + k], target.partner[j + k] = j + k, i + k
        if length > 1:
            source.belief[i + k] = target.belief[j + k] = SETTLED
    return True


@loop
def _rewrite(
    probabilities: np.ndarray,
    likeness: np.ndarray,
    same: np.ndarray,
    source: Words,
    target: Words,
    is_revision: bool,
) -> None:
    """Give each settled link its words' belief, and take away the links that it rules out.

    In free rewordings, a word may well be linked with its copy and another word, or with two copies.
    """
    for i in range(same.shape[0]):
        for j in range(same.shape[1]):
            n_settled = (source.partner[i] != FREE) + (target.partner[j] != FREE)
            if source.partner[i] == j:
                if probabilities[i, j] < LIKELY:  # The network did not take the two for the same thing.
                    likeness[i, j] = max(likeness[i, j], SURE)
                probabilities[i, j] = max(probabilities[i, j], min(source.belief[i], target.belief[j]))
            elif n_settled == 2 or (n_settled and is_revision and (same[i, j] or probabilities[i, j] < SURE)):
                probabilities[i, j] = 0


@loop
def _hand_on(
    probabilities: np.ndarray,
    likeness: np.ndarray,
    same: np.ndarray,
    side: Words,
    opposite: Words,
    is_target: bool,
) -> None:
    """Give a settled word's link with a free, different word to the one free copy of it, if there is one."""
    for word in range(len(side.partner)):
        if side.partner[word] == FREE:
            continue
        heir = n_heirs = 0
        for copy in range(len(side.partner)):
            if side.partner[copy] == FREE and _cell(same, copy, side.partner[word], is_target):
                heir, n_heirs = copy, n_heirs + 1
        for other in range(len(opposite.partner) if n_heirs == 1 else 0):
            own, heirs = ((other, word), (other, heir)) if is_target else ((word, other), (heir, other))
            if opposite.partner[other] == FREE and probabilities[own] > LEAST_HANDED_ON and not same[own]:
                if probabilities[own] > probabilities[heirs]:
                    likeness[heirs] = likeness[own]
                probabilities[heirs] = min(probabilities[heirs] + probabilities[own], SETTLED)
                probabilities[own] = 0


@loop
def _offer(
    probabilities: np.ndarray, runs: np.ndarray, source: Words, target: Words, offers: np.ndarray
) -> None:
    """Score the pairs of free phrases with the same text, if the table is unsure of a word of theirs."""
    for i in range(runs.shape[0] - 1):
        for j in range(runs.shape[1] - 1):
            if probabilities[i, j] >= SURE:
                source.belief[i] = target.belief[j] = 0
    for node in range(len(source.spans)):
        i, length = source.spans[node, 0], source.spans[node, 1] - source.spans[node, 0]
        if source.partner[i] != FREE:
            continue
        for other in range(len(target.spans)):
            j = target.spans[other, 0]
            is_copy = target.spans[other, 1] - j == length <= runs[i, j]
            if is_copy and _is_believed(source, target, i, j, length):
                support = 0.0
                for k in range(length):
                    support += probabilities[i + k, j + k] / length
                offers[node, other] = OFFER + OFFER_BY_TABLE * support + OFFER_BY_LENGTH * (length > 1)
