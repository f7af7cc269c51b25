"""The papers' model: cosines of phrase vectors from any Hugging Face encoder."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from numforest.forest import Forest
from numforest.models.cosine import CosineModel
from numforest.models.interface import Mapper, Model, Sentence, Text, unit
from numforest.models.multilingual.model import MultilingualModel
from numforest.models.parsing import english_forests
from numforest.models.reader import PieceVectors, Reader
from numforest.text.spelling import signatures


class _Features(NamedTuple):
    vectors: np.ndarray  # zero for a token that does not print
    gram: np.ndarray


def _features(tokens: list[str], encoded: PieceVectors) -> _Features:
    visible = encoded.by_token() * (signatures(tokens)[:, :1] != 0)
    return _Features(visible, visible @ visible.T)


class EncoderModel(CosineModel):
    """A joint `reader` encodes a pair as one input, as in the papers; any other each sentence alone.

    `parser` gives the model that parses English, and is called only if some English has no forest.
    """

    null_cost = 0.1
    structure_weight = 0.05
    least_word_cosine = 0.3
    links_leftovers = False

    def __init__(self, name: str, reader: Reader, parser: Callable[[], Model]):
        self.name, self.reader, self.parser, self.graphs = name, reader, parser, reader.graphs
        encoding = "joint" if reader.joint else "alone"
        self.fingerprint = f"{name}@{reader.digest},layer={reader.layer},{encoding}"

    def for_other_languages(self) -> Model:
        return self if self.reader.joint else MultilingualModel(self.name, self.reader, self.parser)

    def prepare(self, texts: Sequence[Text], mapper: Mapper = map) -> Iterable[Sentence]:
        forests = (
            Forest.flat(text.tokens) if forest is None else forest
            for text, forest in zip(texts, english_forests(texts, self.parser, mapper), strict=True)
        )
        if self.reader.joint:
            return map(self.sentence, texts, forests, [None] * len(texts))
        tokens = [text.tokens for text in texts]
        return map(self.sentence, texts, forests, map(_features, tokens, self.reader.alone(tokens, mapper)))

    def join(self, pairs: Sequence[tuple[Sentence, Sentence]]) -> Sequence[tuple[Sentence, Sentence]]:
        if not self.reader.joint:
            return pairs
        encoded = self.reader.together([(source.tokens, target.tokens) for source, target in pairs])
        return [
            (
                replace(source, features=_features(source.tokens, source_vectors)),
                replace(target, features=_features(target.tokens, target_vectors)),
            )
            for (source, target), (source_vectors, target_vectors) in zip(pairs, encoded, strict=True)
        ]

    def grams(self, source: Sentence, target: Sentence) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        left, right = source.features, target.features
        return left.vectors @ right.vectors.T, left.gram, right.gram

    def vector(self, sentence: Sentence) -> np.ndarray | None:
        return None if sentence.features is None else unit(sentence.features.vectors.sum(axis=0))
