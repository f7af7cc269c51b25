"""What a prepared sentence keeps of the network's reading: about 850 bytes a token."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np


class Rounded(NamedTuple):
    """Rows of floats in 8 bits, with a step for each row."""

    levels: np.ndarray  # int8[rows, columns]
    steps: np.ndarray  # float32[rows, 1]

    @classmethod
    def of(cls, rows: np.ndarray) -> "Rounded":
        steps = abs(rows).max(axis=1, keepdims=True) / 127 + 1e-20
        return cls(np.rint(rows / steps).astype(np.int8), steps)

    @classmethod
    def joined(cls, parts: Sequence["Rounded"]) -> "Rounded":
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def floats(self) -> np.ndarray:
        return self.levels * self.steps


class Vectors(NamedTuple):
    """The parts of `Encoded.vectors`, in order. `Runtime.in_full` puts them together again."""

    meanings: Rounded
    pieces: list[tuple[int, ...]]  # each token's, from which its static vector follows
    views: Rounded
    traits: np.ndarray  # float16

    @classmethod
    def joined(cls, parts: Sequence["Vectors"]) -> "Vectors":
        meanings, pieces, views, traits = zip(*parts, strict=True)
        return cls(Rounded.joined(meanings), [*chain(*pieces)], Rounded.joined(views), np.concatenate(traits))


class Features(NamedTuple):
    vectors: Vectors
    weights: np.ndarray
    invisible: list[int]  # the tokens that do not print
    unread: list[int]  # those that the encoder cannot tell from others

    @property
    def meanings(self) -> np.ndarray:
        """The unit vectors that phrase vectors pool."""
        return self.vectors.meanings.floats()

    @property
    def gram(self) -> np.ndarray:
        meanings = self.meanings
        return meanings @ meanings.T

    @classmethod
    def joined(cls, parts: Sequence["Features"]) -> "Features":
        """Return the features of several sentences, one after another."""
        placed = list(zip(accumulate((len(part.weights) for part in parts), initial=0), parts, strict=False))
        return cls(
            vectors=Vectors.joined([part.vectors for part in parts]),
            weights=np.concatenate([part.weights for part in parts]),
            invisible=[start + token for start, part in placed for token in part.invisible],
            unread=[start + token for start, part in placed for token in part.unread],
        )
