"""The trained model's opinion of a pair: its word links, and what each phrase link is worth."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from numforest.models.boxes import describe_boxes, describe_cells
from numforest.models.builtin.store import Config
from numforest.models.interface import Scores, ScoringModel, Sentence
from numforest.text.spelling import ALIKE, compare_spelling


class Evidence(NamedTuple):
    """What the two scorers see of a pair; `boxes` defines the cells and features."""

    probabilities: np.ndarray
    likeness: np.ndarray
    word_cells: np.ndarray
    word_features: np.ndarray
    phrase_cells: np.ndarray
    phrase_features: np.ndarray
    coverage: np.ndarray


def _logistic(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * (features @ weights[:-1] + weights[-1]))


class Scorer:
    def __init__(self, config: Config, link: Callable[..., Sequence[np.ndarray]]):
        self.config, self._link = config, link
        self._phrase_weights = np.array(config.phrase_weights, np.float32)
        self._word_weights = np.array(config.word_weights, np.float32)
        self._curve = np.array(config.similarity_curve, np.float64)

    def evidence(self, source: Sentence, target: Sentence) -> Evidence:
        left, right = source.features, target.features
        spelling = compare_spelling(left.signatures, right.signatures)
        links, likeness = self._link(left.vectors, right.vectors, spelling)
        if len(left.invisible) or len(right.invisible):
            for table in (links, likeness):
                table[left.invisible] = table[:, right.invisible] = 0
        if left.unread or right.unread:
            by_spelling = np.zeros(links.shape, np.bool_)
            by_spelling[left.unread] = by_spelling[:, right.unread] = True
            for table in (links, likeness):
                table[by_spelling] *= spelling[ALIKE][by_spelling]
        grams = left.meanings @ right.meanings.T, left.gram, right.gram
        boxes = describe_boxes(links, *grams, source.forest.spans, target.forest.spans)
        return Evidence(links, likeness, *describe_cells(links, likeness), *boxes)

    def score(self, source: Sentence, target: Sentence) -> Scores:
        """A phrase link scores the probability that it is right, marked down for words left out."""
        evidence = self.evidence(source, target)
        fit = _logistic(evidence.phrase_features, self._phrase_weights) * np.sqrt(evidence.coverage)
        link_costs, link_scores = ScoringModel.link_tables(source, target, evidence.phrase_cells, fit)
        word_scores = np.zeros_like(evidence.probabilities)
        word_scores.put(evidence.word_cells, _logistic(evidence.word_features, self._word_weights))
        proposed = evidence.probabilities > self.config.word_threshold
        weights = source.features.weights, target.features.weights
        return Scores(link_costs, link_scores, word_scores, evidence.likeness, proposed, *weights)

    def similarity(self, source_coverage: float, target_coverage: float) -> float:
        share, (lower, upper) = self.config.lower_share, sorted((source_coverage, target_coverage))
        return float(np.interp(share * lower + (1 - share) * upper, *self._curve))
