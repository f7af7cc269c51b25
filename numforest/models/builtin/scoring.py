"""The trained model's opinion of a pair: its word links, and what each phrase link is worth."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from numforest.compiled import kernel
from numforest.forest.probabilities import node_probabilities
from numforest.models.boxes import describe_boxes, describe_cells
from numforest.models.builtin.copies import weigh_copies, words_of
from numforest.models.builtin.store import Config
from numforest.models.interface import Scores, Sentence
from numforest.text.spelling import ALIKE, SAME, compare_spelling, signatures

# How much a link's gain counts against the parser where a side is surely a phrase; then its shares for
# a word with a phrase, which says little about brackets, and for any link. Chosen on development data.
PHRASE_PULL, WORD_AND_PHRASE_SHARE, LEAST_SHARE = 0.4, 0.1, 0.025


class Evidence(NamedTuple):
    """What the two scorers see of a pair; `boxes` defines the cells and features."""

    first_guess: np.ndarray  # the words that the network links by itself
    probabilities: np.ndarray  # once copied phrases have settled their words
    likeness: np.ndarray  # of two words, if they are linked
    offers: np.ndarray  # the scores of links between repeated phrases
    pulls: np.ndarray
    word_cells: np.ndarray
    word_features: np.ndarray
    phrase_cells: np.ndarray
    phrase_features: np.ndarray
    coverage: np.ndarray


def _logistic(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * (features @ weights[:-1] + weights[-1]))


@kernel
def _fill_pulls(
    source_spans: np.ndarray,
    target_spans: np.ndarray,
    source_certainty: np.ndarray,
    target_certainty: np.ndarray,
    pulls: np.ndarray,
) -> None:
    """A sure bracket draws its partner into the other tree. Two doubtful brackets earn next to nothing."""
    for i in range(len(source_spans)):
        source_is_word = source_spans[i, 1] - source_spans[i, 0] == 1
        for j in range(len(target_spans)):
            target_is_word = target_spans[j, 1] - target_spans[j, 0] == 1
            if source_is_word or target_is_word:
                share = WORD_AND_PHRASE_SHARE * (source_is_word != target_is_word)
            else:
                share = max(source_certainty[i], target_certainty[j]) ** 2
            pulls[i, j] = PHRASE_PULL * max(share, LEAST_SHARE)


class Scorer:
    def __init__(self, config: Config, link: Callable[..., Sequence[np.ndarray]]):
        self.config, self._link = config, link
        self._phrase_weights = np.array(config.phrase_weights, np.float32)
        self._word_weights = np.array(config.word_weights, np.float32)
        self._curve = np.array(config.similarity_curve, np.float64)

    def evidence(self, source: Sentence, target: Sentence) -> Evidence:
        left, right = source.features, target.features
        spelling = compare_spelling(signatures(source.tokens), signatures(target.tokens))
        links, likeness = self._link(left.vectors, right.vectors, spelling)
        if left.invisible or right.invisible:
            for table in (links, likeness):
                table[left.invisible] = table[:, right.invisible] = 0
        if left.unread or right.unread:
            by_spelling = np.zeros(links.shape, np.bool_)
            by_spelling[left.unread] = by_spelling[:, right.unread] = True
            for table in (links, likeness):
                table[by_spelling] *= spelling[ALIKE][by_spelling]
        first_guess = links > self.config.word_threshold
        spans = source.forest.spans, target.forest.spans
        certainty = node_probabilities(source.forest), node_probabilities(target.forest)
        sides = map(words_of, spans, certainty, (left.weights, right.weights))
        offers = weigh_copies(links, likeness, spelling[SAME], *sides)
        pulls = np.empty_like(offers)
        _fill_pulls(*spans, *certainty, pulls)
        boxes = describe_boxes(links, left.meanings @ right.meanings.T, left.gram, right.gram, *spans)
        return Evidence(first_guess, links, likeness, offers, pulls, *describe_cells(links, likeness), *boxes)

    def score(self, source: Sentence, target: Sentence) -> Scores:
        """A phrase link scores the probability that it is right, marked down for words left out."""
        evidence = self.evidence(source, target)
        fit = _logistic(evidence.phrase_features, self._phrase_weights) * np.sqrt(evidence.coverage)
        link_scores = evidence.offers
        link_scores.put(evidence.phrase_cells, np.maximum(fit, link_scores.take(evidence.phrase_cells)))
        word_scores = np.zeros_like(evidence.probabilities)
        word_scores.put(evidence.word_cells, _logistic(evidence.word_features, self._word_weights))
        return Scores(
            link_costs=np.where(link_scores > 0, 1 - link_scores, np.float32(np.inf)),
            link_scores=link_scores,
            word_scores=word_scores,
            word_likeness=evidence.probabilities * evidence.likeness,
            proposed=evidence.probabilities > self.config.word_threshold,
            source_weights=source.features.weights,
            target_weights=target.features.weights,
            link_pulls=evidence.pulls,
            sure_likeness=evidence.likeness,
            first_guess=evidence.first_guess,
        )

    def similarity(self, source_coverage: float, target_coverage: float) -> float:
        share, (lower, upper) = self.config.lower_share, sorted((source_coverage, target_coverage))
        return float(np.interp(share * lower + (1 - share) * upper, *self._curve))
