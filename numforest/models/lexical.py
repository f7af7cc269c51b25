"""A model that compares spellings: no download, no torch, any language."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from numforest.forest import Forest
from numforest.models.cosine import CosineModel
from numforest.models.interface import Mapper, Sentence, Text
from numforest.text.spelling import ALIKE, SAME, compare_spelling, signatures

# The share of a word's vector that each neighbour decides, which tells repeated words apart.
NEIGHBOUR_SHARE = 0.02


class _Features(NamedTuple):
    signatures: np.ndarray
    gram: np.ndarray


def _gram(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return the dot products of word vectors that are never built.

    Sums and products of inner products are inner products, so phrase cosines stay within -1 to 1.
    """
    channels = compare_spelling(source, target)
    words = 0.1 * channels[SAME] + 0.9 * channels[ALIKE] ** 2
    context = np.full_like(words, 1 - 2 * NEIGHBOUR_SHARE)
    context[1:, 1:] += NEIGHBOUR_SHARE * words[:-1, :-1]
    context[:-1, :-1] += NEIGHBOUR_SHARE * words[1:, 1:]
    context[0, 0] += NEIGHBOUR_SHARE
    context[-1, -1] += NEIGHBOUR_SHARE
    return words * context


class LexicalModel(CosineModel):
    """Word vectors are sets of letter pairs. Plain text gets a flat tree."""

    name = fingerprint = "lexical"
    null_cost = 0.15
    structure_weight = 0.05
    least_word_cosine = 0.4

    def prepare(self, texts: Sequence[Text], mapper: Mapper = map) -> list[Sentence]:
        sentences = []
        for text in texts:
            words = signatures(text.tokens)
            forest = Forest.flat(text.tokens) if text.forest is None else text.forest
            sentences.append(self.sentence(text, forest, _Features(words, _gram(words, words))))
        return sentences

    def grams(self, source: Sentence, target: Sentence) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        gram = _gram(source.features.signatures, target.features.signatures)
        return gram, source.features.gram, target.features.gram
