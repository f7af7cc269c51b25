"""The papers' cost: a link costs (1 - cos) / 2 between mean-pooled phrase vectors."""

from abc import abstractmethod

import numpy as np

from numforest.models.boxes import span_cosines
from numforest.models.interface import Model, Scores, Sentence


class CosineModel(Model):
    """A model that knows only the dot products of word vectors."""

    # Two words that prefer each other are proposed as a word link above this cosine.
    least_word_cosine: float

    @abstractmethod
    def grams(self, source: Sentence, target: Sentence) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Return the words' float32 dot products: source by target, within the source, within the target."""

    def score(self, source: Sentence, target: Sentence) -> Scores:
        gram, source_gram, target_gram = self.grams(source, target)
        cosines = span_cosines(gram, source_gram, target_gram, source.forest.spans, target.forest.spans)
        # Rounding lets repeated words tie exactly, whatever the noise in their last digits.
        link_costs = ((1 - cosines) / 2).round(5)
        link_costs[cosines <= -1] = np.inf  # A token that does not print has no vector and gets no link.

        source_norms, target_norms = np.sqrt(source_gram.diagonal()), np.sqrt(target_gram.diagonal())
        words = (gram / np.maximum(source_norms[:, None] * target_norms, np.float32(1e-9))).clip(0, 1)
        rows, columns = np.arange(len(words)), words.argmax(axis=1)
        proposed = np.zeros(words.shape, np.bool_)
        mutual = words.argmax(axis=0)[columns] == rows
        proposed[rows, columns] = mutual & (words[rows, columns] > self.least_word_cosine)
        return Scores(link_costs, cosines.clip(0, 1), words, words, proposed, source_norms, target_norms)
