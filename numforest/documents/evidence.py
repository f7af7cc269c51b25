"""Finding the passages of the sources that bear on one claim.

Shared words propose a few. The model reads those, and they take turns by how much more of the claim each
covers. A small network then says which are evidence.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from numforest.alignment import Aligner
from numforest.alignment.assembly import ScoredPair
from numforest.documents.index import Index
from numforest.documents.words import terms_of
from numforest.models import Sentence

_CONSIDERED, _MOST_READ = 40, 12
# A passage is read if it adds this share of the claim's terms.
_LEAST_GAIN = 0.04
# Where the sources have less than this share of the claim's terms, vectors propose passages too.
_POOR_COVER = 0.35
# A word and its translation are about this alike, so across languages that is full credit.
_TRANSLATED_LIKENESS = 0.7


class Proposal(NamedTuple):
    """The passages that the model has read against a claim, in the order of their turns."""

    passages: list[int]
    pairs: list[ScoredPair]
    credits: np.ndarray  # [passages, the claim's words]: a word's share of the claim, times its best likeness
    features: np.ndarray  # [passages, features]


def propose(claims: Sequence[Sentence], index: Index, aligner: Aligner) -> list[Proposal | None]:
    """A claim gets None if the sources have nothing to propose."""
    shortlists = [_shortlist(claim, index, aligner) for claim in claims]
    index.prepared(
        [number for numbers in shortlists for number in numbers], aligner
    )  # at once, on all threads
    return [
        _read(claim, numbers, index, aligner) if numbers else None
        for claim, numbers in zip(claims, shortlists, strict=True)
    ]


def _overlaps(claim: Sentence, numbers: list[int], index: Index) -> np.ndarray:
    """Return [passages, the claim's terms]: a term's share of the claim where the passage has it, else 0."""
    terms = terms_of(claim.text)
    weights = index.lexicon.weigh(terms)
    theirs = [set(terms_of(index.passages[number].text)) for number in numbers]
    held = np.array([[term in own for term in terms] for own in theirs]).reshape(len(numbers), len(terms))
    return held * weights / (weights.sum() or 1)


def _shortlist(claim: Sentence, index: Index, aligner: Aligner) -> list[int]:
    considered = index.by_words(terms_of(claim.text), _CONSIDERED)
    turns, gains = _take_turns(_overlaps(claim, considered, index))
    numbers = [considered[turn] for turn, gain in zip(turns, gains, strict=True) if gain >= _LEAST_GAIN]
    # The less one passage covers, the more of the others are worth reading.
    numbers += considered[: math.ceil(_MOST_READ * (0.9 - gains[0])) if considered and gains[0] < 0.9 else 0]
    if gains.sum() < _POOR_COVER:
        numbers += index.by_vector(claim, _MOST_READ // 2, aligner)
    return list(dict.fromkeys(numbers))


def _read(claim: Sentence, numbers: list[int], index: Index, aligner: Aligner) -> Proposal:
    sentences = index.prepared(numbers, aligner)
    pairs = aligner.score_pairs([(sentence, claim) for sentence in sentences])
    shares = pairs[0].scores.target_weights / (pairs[0].scores.target_weights.sum() or 1)
    full = 1 if claim.language == index.language else _TRANSLATED_LIKENESS
    credits = shares * (np.array([pair.scores.word_likeness.max(axis=0) for pair in pairs]) / full).clip(
        max=1
    )
    shared = _overlaps(claim, numbers, index)
    turns, _ = _take_turns(np.hstack([credits, shared]))
    numbers, pairs = [numbers[turn] for turn in turns], [pairs[turn] for turn in turns]
    features = _features(np.array(numbers), pairs, credits[turns], shared[turns], aligner)
    return Proposal(numbers, pairs, credits[turns], features)


def _take_turns(credits: np.ndarray) -> tuple[list[int], np.ndarray]:
    """Order the rows so that each adds as much as it can to the columns' maxima. Return their gains too."""
    covered, totals = np.zeros(credits.shape[1]), credits.sum(axis=1)
    turns: list[int] = []
    gains = []
    for _ in credits:
        gain = (credits - covered).clip(0).sum(axis=1)
        gain[turns] = -1
        turns.append(int((gain + 1e-3 * totals).argmax()))
        gains.append(gain[turns[-1]])
        covered = np.maximum(covered, credits[turns[-1]])
    return turns, np.array(gains)


def _features(
    numbers: np.ndarray, pairs: list[ScoredPair], credits: np.ndarray, shared: np.ndarray, aligner: Aligner
) -> np.ndarray:
    count = len(numbers)
    vectors = [(aligner.model.vector(pair.source), aligner.model.vector(pair.target)) for pair in pairs]
    cosines = np.array([0 if left is None or right is None else left @ right for left, right in vectors])
    columns = [cosines, cosines - cosines.max()]
    for table in credits, shared:
        reached = np.maximum.accumulate(table).sum(axis=1)
        gains, totals = np.diff(reached, prepend=0), table.sum(axis=1)
        columns += [
            np.sqrt(gains),
            totals,
            totals - totals.max(),
            reached - gains,
            np.full(count, reached[-1]),
        ]
    used = [
        np.average(pair.scores.word_likeness.max(axis=1), weights=pair.scores.source_weights + 1e-9)
        for pair in pairs
    ]
    lengths = [len(pair.source.tokens) for pair in pairs]
    # Evidence tends to stand together, and titles stand at the start.
    distances = abs(numbers[:, None] - numbers) + np.diag(np.full(count, 1000))
    columns += [np.array(used), np.log(lengths), np.log1p(np.arange(count)), np.log1p(numbers.clip(max=30))]
    columns += [np.log(distances[:, :leaders].min(axis=1).clip(max=20)) for leaders in (1, 3)]
    return np.stack(columns, 1).astype(np.float32)
