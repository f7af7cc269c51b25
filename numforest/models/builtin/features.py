"""What a prepared sentence keeps of the network's reading."""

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
