"""Handing texts to the kernel, side by side and without padding."""

from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

from numforest.models.pieces import runs_within
from numforest.models.transformer.kernel import Scratch, run_layers
from numforest.models.transformer.weights import Weights

# The pieces that share one pass over the weights: a fifth faster than one sentence. More gain nothing.
PACK_PIECES = 256


class Layers:
    """Any number of threads may use it at once."""

    def __init__(self, weights: Weights):
        self._weights = weights
        self._spare: list[Scratch] = []  # Fresh memory would cost a page fault for every row.

    def read(self, texts: Sequence[np.ndarray], firsts_only: bool = False) -> list[np.ndarray]:
        """Turn each text's embeddings into float32[mixture, pieces, width], or those of its first piece."""
        weights = self._weights
        try:
            scratch = self._spare.pop()
        except IndexError:
            scratch = Scratch.of(weights, max(PACK_PIECES, len(weights.positions)))
        packs = runs_within(texts, map(len, texts), PACK_PIECES)
        results = [mixed for pack in packs for mixed in self._read_pack(pack, firsts_only, scratch)]
        self._spare.append(scratch)
        return results

    def _read_pack(self, texts: list[np.ndarray], firsts_only: bool, scratch: Scratch) -> list[np.ndarray]:
        weights, piece_ptr = self._weights, list(accumulate(map(len, texts), initial=0))
        for embedded, (start, end) in zip(texts, pairwise(piece_ptr), strict=True):
            scratch.states[start:end], scratch.update[start:end] = embedded, weights.positions[: end - start]
        result_ptr = range(len(piece_ptr)) if firsts_only else piece_ptr
        mixed = np.zeros((len(weights.mixtures), result_ptr[-1], scratch.states.shape[1]), np.float32)
        run_layers(weights, scratch, np.array(piece_ptr), mixed)
        return [mixed[:, start:end] for start, end in pairwise(result_ptr)]
