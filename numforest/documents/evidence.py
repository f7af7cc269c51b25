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
from numforest.documents.index import Index, Passage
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

    passages: list[Passage]
    pairs: list[ScoredPair]  # from each passage to the claim
    credits: np.ndarray  # [passages, the claim's words]: a word's share of the claim, times its best likeness
    features: np.ndarray  # [passages, features]

    @property
    def claim(self) -> Sentence:
        return self.pairs[0].target


def propose(claims: Sequence[Sentence], index: Index, aligner: Aligner) -> list[Proposal | None]:
    """A claim gets None if the sources have nothing to propose."""
    shortlists = [_shortlist(claim, index, aligner) for claim in claims]
    wanted = list({number: None for numbers in shortlists for number in numbers})
    sentences = dict(zip(wanted, index.prepared(wanted, aligner), strict=True))
    proposals: list[Proposal | None] = []
    for claim, numbers in zip(claims, shortlists, strict=True):
        pairs = aligner.score_pairs([(sentences[number], claim) for number in numbers])
        proposals.append(_proposal(numbers, pairs, index) if numbers else None)
    return proposals


def _shortlist(claim: Sentence, index: Index, aligner: Aligner) -> list[int]:
    terms = terms_of(claim.text)
    considered = index.by_words(terms, _CONSIDERED)
    turns, gains = _take_turns(index.overlaps(terms, considered), _LEAST_GAIN)
    numbers = [considered[turn] for turn in turns]
    # The less one passage covers, the more of the others are worth reading.
    lacking = max(0.9 - max(gains, default=0), 0)
    numbers += considered[: math.ceil(_MOST_READ * lacking)]
    if sum(gains) < _POOR_COVER:
        numbers += index.by_vector(claim, _MOST_READ // 2, aligner)
    return list(dict.fromkeys(numbers))


def _proposal(numbers: list[int], pairs: list[ScoredPair], index: Index) -> Proposal:
    claim, weights = pairs[0].target, pairs[0].scores.target_weights
    likeness = np.array([pair.scores.word_likeness.max(axis=0) for pair in pairs])
    if claim.language != index.language:
        likeness /= _TRANSLATED_LIKENESS
    credits = weights / (weights.sum() or 1) * likeness.clip(max=1)
    shared = index.overlaps(terms_of(claim.text), numbers)
    turns, _ = _take_turns(np.hstack([credits, shared]))
    numbers, pairs = [numbers[turn] for turn in turns], [pairs[turn] for turn in turns]
    features = _features(np.array(numbers), pairs, credits[turns], shared[turns])
    return Proposal([index.passages[number] for number in numbers], pairs, credits[turns], features)


def _take_turns(credits: np.ndarray, least_gain: float = 0) -> tuple[list[int], list[float]]:
    """Order the rows so that each adds as much as it can to the columns' maxima. Return their gains too.

    The turns end before the first row that gains less than `least_gain`.
    """
    covered, totals = np.zeros(credits.shape[1]), credits.sum(axis=1)
    turns: list[int] = []
    gains = []
    for _ in credits:
        gain = np.maximum(credits - covered, 0).sum(axis=1)
        gain[turns] = -1
        turn = int((gain + 1e-3 * totals).argmax())
        if gain[turn] < least_gain:
            break
        turns.append(turn)
        gains.append(float(gain[turn]))
        covered = np.maximum(covered, credits[turn])
    return turns, gains


def _features(
    numbers: np.ndarray, pairs: list[ScoredPair], credits: np.ndarray, shared: np.ndarray
) -> np.ndarray:
    count, model = len(numbers), pairs[0].model
    claim, *vectors = map(model.vector, [pairs[0].target, *(pair.source for pair in pairs)])
    cosines = np.array([0 if claim is None or vector is None else claim @ vector for vector in vectors])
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
