"""What a prepared sentence keeps of the network's reading."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np


class Features(NamedTuple):
    vectors: np.ndarray
    weights: np.ndarray
    signatures: np.ndarray
    meanings: np.ndarray  # the part of `vectors` that phrase vectors pool
    gram: np.ndarray
    invisible: np.ndarray  # the tokens that do not print
    unread: list[int]  # those that the encoder cannot tell from others

    @classmethod
    def joined(cls, parts: Sequence["Features"]) -> "Features":
        """Return the features of several sentences, one after another."""
        vectors = np.concatenate([part.vectors for part in parts])
        meanings = vectors[:, : parts[0].meanings.shape[1]]
        placed = list(zip(accumulate((len(part.vectors) for part in parts), initial=0), parts, strict=False))
        return cls(
            vectors=vectors,
            weights=np.concatenate([part.weights for part in parts]),
            signatures=np.concatenate([part.signatures for part in parts]),
            meanings=meanings,
            gram=meanings @ meanings.T,
            invisible=np.concatenate([start + part.invisible for start, part in placed]),
            unread=[start + token for start, part in placed for token in part.unread],
        )
