"""The papers' model: cosines of phrase vectors from any Hugging Face encoder."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from hashlib import sha256
from typing import Any, NamedTuple

import numpy as np
import torch

from numforest.errors import InputError
from numforest.models.cosine import CosineModel
from numforest.models.hub import find_device, load_encoder, padded, pieces_of, positions_of
from numforest.models.interface import Mapper, Model, Sentence, Text, unit
from numforest.models.pieces import batches_by_length, windows
from numforest.text.spelling import signatures

BATCH_PIECES = 2048

# An encoder that was fine-tuned on pairs says so in its configuration.
JOINT_KEY = "numforest_joint"

Framed = tuple[list[int], list[int]]


def word_vectors(encoder: torch.nn.Module, inputs: Sequence[Framed], layer: int) -> torch.Tensor:
    """Return [inputs, tokens, dimensions]: each token's pieces summed, so that spans pool over pieces."""
    device = next(encoder.parameters()).device
    ids = padded([ids for ids, _ in inputs], 0, device)
    owners = padded([owners for _, owners in inputs], -2, device)
    states = encoder(input_ids=ids, attention_mask=owners > -2, output_hidden_states=True).hidden_states[
        layer
    ]
    membership = owners[:, None, :] == torch.arange(int(owners.max()) + 1, device=device)[:, None]
    return membership.to(states.dtype) @ states


class WordVectors:
    """One layer of an encoder, as a vector for each token."""

    def __init__(self, encoder: Any, tokenizer: Any, layer: int, device: str):
        self.encoder, self.layer = encoder.to(find_device(device)), layer
        self.pieces = pieces_of(tokenizer)
        self.positions = positions_of(encoder, tokenizer)

    def together(self, pairs: Sequence[tuple[list[str], list[str]]]) -> Iterator[list[np.ndarray]]:
        """Encode each pair as one input or, if that is too long, its two sides alone."""
        inputs = [self.pieces.frame(self._split(source), self._split(target)) for source, target in pairs]
        fitting = iter(self._encode([framed for framed in inputs if len(framed[0]) <= self.positions]))
        for (source, target), (ids, _) in zip(pairs, inputs, strict=True):
            fits = len(ids) <= self.positions
            yield np.split(next(fitting), [len(source)]) if fits else self.alone([source, target])

    def _split(self, tokens: list[str]) -> list[tuple[int, ...]]:
        return list(map(self.pieces.of, tokens))

    def alone(self, sentences: list[list[str]]) -> list[np.ndarray]:
        """Encode each sentence by itself, a long one in overlapping windows."""
        room = self.positions - len(self.pieces.opening) - len(self.pieces.closing)
        split = list(map(self._split, sentences))
        covers = [list(windows(list(map(len, pieces)), room)) for pieces in split]
        inputs = [
            self.pieces.frame(pieces[window.start : window.end])
            for pieces, cover in zip(split, covers, strict=True)
            for window in cover
        ]
        vectors = iter(self._encode(inputs))
        return [
            np.concatenate([next(vectors)[first - start : last - start] for start, first, last, _ in cover])
            for cover in covers
        ]

    @torch.inference_mode()
    def _encode(self, inputs: list[Framed]) -> list[np.ndarray]:
        vectors = [np.empty(0)] * len(inputs)
        for batch in batches_by_length([len(ids) for ids, _ in inputs], BATCH_PIECES):
            encoded = word_vectors(self.encoder, [inputs[k] for k in batch], self.layer).cpu().numpy()
            for k, rows in zip(batch, encoded, strict=True):
                vectors[k] = rows[: max(inputs[k][1]) + 1].copy()
        return vectors


class _Features(NamedTuple):
    vectors: np.ndarray  # zero for a token that does not print
    gram: np.ndarray


def _features(tokens: list[str], vectors: np.ndarray) -> _Features:
    visible = vectors * (signatures(tokens)[:, :1] != 0)
    return _Features(visible, visible @ visible.T)


class EncoderModel(CosineModel):
    """With `joint`, a pair is encoded as one input, as in the papers; otherwise each sentence alone.

    `parser` gives the model that parses plain text, and is called only if some text has no forest.
    """

    null_cost = 0.1
    structure_weight = 0.05
    least_word_cosine = 0.3
    links_leftovers = False

    def __init__(
        self, name: str, layer: int | None, joint: bool | None, device: str, parser: Callable[[], Model]
    ):
        encoder, tokenizer = load_encoder(name)
        joint = getattr(encoder.config, JOINT_KEY, False) if joint is None else joint
        n_layers = encoder.config.num_hidden_layers
        if layer is not None and not -n_layers - 1 <= layer <= n_layers:
            raise InputError(f"{name} has layers 0 (the embeddings) to {n_layers}, and no layer {layer}")
        self.layer, self.joint = (n_layers if layer is None else layer % (n_layers + 1)), joint
        sums = np.array(
            [weight.detach().numpy().sum(dtype=np.float64) for weight in encoder.parameters()][:-2]
        )
        digest = sha256(sums.astype(np.float32).tobytes()).hexdigest()[:8]
        self.fingerprint = f"{name}@{digest},layer={self.layer},{'joint' if joint else 'alone'}"
        self.vectors = WordVectors(encoder, tokenizer, self.layer, device)
        self.parser = cache(parser)

    def prepare(self, texts: Sequence[Text], mapper: Mapper = map) -> list[Sentence]:
        unparsed = [text for text in texts if text.forest is None]
        parsed = iter(self.parser().prepare(unparsed, mapper) if unparsed else ())
        forests = [next(parsed).forest if text.forest is None else text.forest for text in texts]
        if self.joint:
            return [self.sentence(text, forest, None) for text, forest in zip(texts, forests, strict=True)]
        tokens = [text.tokens for text in texts]
        return list(map(self.sentence, texts, forests, map(_features, tokens, self.vectors.alone(tokens))))

    def join(self, pairs: Sequence[tuple[Sentence, Sentence]]) -> Sequence[tuple[Sentence, Sentence]]:
        if not self.joint:
            return pairs
        encoded = self.vectors.together([(source.tokens, target.tokens) for source, target in pairs])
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
