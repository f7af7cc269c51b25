"""The small networks that pair sentences and weigh evidence, and their file."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from numforest.files import FilePath, read_versioned, write_versioned

FORMAT = 1
# The models that have weights of their own, by the start of their fingerprints.
FAMILIES = {"built-in": "default", "lexical": "lexical", "multilingual": "multilingual"}


class Network(NamedTuple):
    """Layers with ReLU between them and a sigmoid after. A layer's last row is its bias."""

    layers: list[np.ndarray]

    def __call__(self, features: np.ndarray) -> np.ndarray:
        *hidden, last = self.layers
        for layer in hidden:
            features = (features @ layer[:-1] + layer[-1]).clip(0)
        return 0.5 + 0.5 * np.tanh((features @ last[:-1] + last[-1])[:, 0] / 2)


@dataclass(frozen=True)
class _Stored:
    model: str  # the fingerprint of the model whose scores they were fitted on
    networks: list[list[list[str]]]  # each row of each layer, as numbers between spaces


def save_networks(path: FilePath, model: str, networks: Sequence[Network]) -> None:
    rounded = [[list(map(_written, layer)) for layer in network.layers] for network in networks]
    write_versioned(path, _Stored(model, rounded), FORMAT)


def _written(row: np.ndarray) -> str:
    return " ".join(f"{weight:.4g}" for weight in row.round(5))


@cache
def load_networks(path: Path) -> list[Network]:
    stored = read_versioned(path, _Stored, FORMAT, "weights fitted for documents")
    return [
        Network([np.array([row.split() for row in layer], np.float64) for layer in layers])
        for layers in stored.networks
    ]


@cache
def shipped_path(task: str, fingerprint: str) -> Path:
    """Return the file for "pairing" or "checking". That of `multilingual` serves any other encoder too."""
    family = fingerprint.partition("@")[0]
    return Path(__file__).with_name("weights") / f"{task}-{FAMILIES.get(family, 'multilingual')}.json"
