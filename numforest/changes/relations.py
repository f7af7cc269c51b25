"""From the judge's two readings of a pair, and what its words show, to a relation.

Two logistic regressions give the chances that the texts mean the same and that they contradict each other.
Their features do not change when the texts are exchanged, and owe nothing to the aligning model.
"""

import math
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence, Set
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from numforest.changes.flags.difference import Proof
from numforest.changes.flags.swaps import exchanges, roles_swap
from numforest.changes.words import anchors, fold, is_content
from numforest.files import read_versioned
from numforest.models.judge import CONTRADICTS, ENTAILS, NEUTRAL

FORMAT = 1
WEIGHTS_FILE = Path(__file__).with_name("relations.json")


class Verdict(NamedTuple):
    relation: str
    confidence: float


SAME = Verdict("same", 1.0)


@dataclass(frozen=True)
class Weights:
    """Each regression's weight for each feature."""

    same: dict[str, float]
    contradicts: dict[str, float]


@cache
def _shipped() -> Weights:
    return read_versioned(WEIGHTS_FILE, Weights, FORMAT, "the weights of relations")


def equal_but_for_form(first: Sequence[str], second: Sequence[str]) -> bool:
    """Whether two lists of tokens differ only in case, spacing and punctuation."""
    return _letters(first) == _letters(second)


def _letters(tokens: Sequence[str]) -> str:
    text = "".join(map(fold, tokens))
    return "".join(mark for mark in text if mark in "%&#@*" or unicodedata.category(mark)[0] not in "PZ")


def relation_features(first: Sequence[str], second: Sequence[str], readings: np.ndarray) -> dict[str, float]:
    """Describe two lists of tokens. `readings` is [2, 3]: the first as the premise, then the second."""
    source, target = list(map(fold, first)), list(map(fold, second))
    old, new = ({word[:5] for word in words if is_content(word)} for words in (source, target))
    overlap, pair_overlap = _shared(old, new), _shared(set(pairwise(source)), set(pairwise(target)))
    weaker, stronger = sorted(map(_log_odds, readings[:, ENTAILS].tolist()))
    milder, harsher = sorted(map(_log_odds, readings[:, CONTRADICTS].tolist()))
    less_neutral, more_neutral = sorted(map(_log_odds, readings[:, NEUTRAL].tolist()))
    swaps = [roles_swap(source, target, *blocks) for blocks in exchanges(source, target)]
    reordered = bool(swaps)
    focus = 0.0 if reordered else 2 / (2 + len(old ^ new))
    return {
        "intercept": 1.0,
        "weaker entailment": weaker,
        "stronger entailment": stronger,
        "milder contradiction": milder,
        "harsher contradiction": harsher,
        "less neutral": less_neutral,
        "more neutral": more_neutral,
        "shared words": overlap,
        "shared pairs of words": pair_overlap,
        "harsher contradiction × shared pairs of words": harsher * pair_overlap,
        "weaker entailment × shared words": weaker * overlap,
        "harsher contradiction × shared words": harsher * overlap,
        "words in one text only, the difference": math.log1p(abs(len(old - new) - len(new - old))),
        "reordered × shared words": reordered * overlap,
        "displaced words × shared words": math.log1p(_n_displaced(source, target)) * overlap,
        "harsher contradiction × reordered": harsher * reordered * overlap,
        "few words differ": focus,
        "harsher contradiction × few words differ": harsher * focus,
        "roles swapped": float(any(swaps)),
    }


def _shared(first: Set[object], second: Set[object]) -> float:
    return len(first & second) / (len(first | second) or 1)


def _log_odds(probability: float) -> float:
    return math.log((probability + 1e-5) / (1 - probability + 1e-5))


def _n_displaced(source: list[str], target: list[str]) -> int:
    """Count the shared words that lie outside the longest sequence in the same order."""
    shared = anchors(source, target)
    ends: list[int] = []  # the least last place of an ordered sequence of each length
    for _, place in shared:
        length = bisect_left(ends, place)
        ends[length : length + 1] = [place]
    return len(shared) - len(ends)


def relate(
    first: Sequence[str], second: Sequence[str], readings: np.ndarray, proof: Proof = Proof.NOTHING
) -> Verdict:
    """Return the relation of the second text to the first. What a rule has proved overrules the judge."""
    if proof == Proof.CONTRADICTION:
        return Verdict("contradicts", 1.0)
    features, weights = relation_features(first, second, readings), _shipped()
    same, contradicts = (_chance(features, table) for table in (weights.same, weights.contradicts))
    if contradicts > 0.5 and (proof or contradicts >= same):
        return Verdict("contradicts", contradicts)
    if same > 0.5 and not proof:
        return Verdict("same", same)
    not_same = 1.0 if proof else 1 - same
    forward, backward = readings[:, ENTAILS].tolist()
    # Where both seem to follow but the texts are not the same, the judge must lean clearly one way.
    weaker, stronger = sorted((forward, backward))
    leans = stronger > 0.5 and (weaker < 0.5 or _log_odds(stronger) - _log_odds(weaker) > 1)
    if leans and proof < Proof.NEITHER_FOLLOWS:
        return Verdict("broader" if forward > backward else "narrower", not_same * stronger)
    return Verdict("differs", not_same * (1 - contradicts))


def relate_one_way(reading: np.ndarray, suspicion: str, proof: Proof) -> Verdict:
    """Return a relation from the one reading that would fail if the `suspicion` were true."""
    follows, contradicts = 0.0 if proof else float(reading[ENTAILS]), float(reading[CONTRADICTS])
    if follows > 0.5:
        return Verdict("same", follows)
    return Verdict("contradicts", contradicts) if contradicts > 0.5 else Verdict(suspicion, 1 - follows)


def _chance(features: dict[str, float], weights: dict[str, float]) -> float:
    return 0.5 + 0.5 * math.tanh(0.5 * sum(weight * features[name] for name, weight in weights.items()))


def combined(verdicts: Sequence[Verdict]) -> Verdict:
    """Return the relation of a text whose parts have these relations."""
    altered = [verdict for verdict in verdicts if verdict.relation != "same"]
    if not altered:
        return min(verdicts, default=SAME, key=lambda verdict: verdict.confidence)
    relations = {verdict.relation for verdict in altered}
    if "contradicts" in relations:
        return max(verdict for verdict in altered if verdict.relation == "contradicts")
    confidence = max(verdict.confidence for verdict in altered)
    return Verdict(relations.pop() if len(relations) == 1 else "differs", confidence)
