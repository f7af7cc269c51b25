"""A pretrained network's layers, rounded to 8 bits and laid out for the kernel, in files that are mapped."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

PANEL = 64  # the columns of a matrix that are stored together
LONGEST_RUN = 32  # the most floats that the kernel takes at once, on any processor
MOST_POSITIONS = 512  # No text is read in longer windows.
QUERY, KEY, VALUE = range(3)
STEP, SUM, BIAS = range(3)  # of a column: the step between its weights' levels, their sum, and its bias
SCALE, SHIFT = range(2)

_BERT_TYPES = "bert", "roberta", "xlm-roberta", "camembert"


class Matrices(NamedTuple):
    """The same matrix of every layer."""

    levels: np.ndarray  # int8[layer, panel, input // 4, 4 × column in the panel + input % 4]
    scales: np.ndarray  # float32[layer, STEP | SUM | BIAS, column]


class Weights(NamedTuple):
    attend: Matrices  # queries, keys and values, side by side
    project: Matrices
    widen: Matrices
    narrow: Matrices
    norms: np.ndarray  # float32[1 + 2 × layers, SCALE | SHIFT, width], the embeddings' first
    positions: np.ndarray  # float32[place, width], which BERT adds to its embeddings
    # DeBERTa's vectors for how far ahead another piece lies, with 0 in the middle. BERT has none.
    distances: np.ndarray  # float32[layer, QUERY | KEY, width, distance]
    mixtures: np.ndarray  # float32[mixture, 1 + layers]: the share of each layer's states in each result
    head_size: int
    epsilon: float

    def save(self, folder: Path) -> None:
        for name, value in self._asdict().items():
            for part, array in enumerate(value if isinstance(value, Matrices) else [value]):
                np.save(folder / f"{name}.{part}.npy", np.asarray(array, order="C"))

    @classmethod
    def load(cls, folder: Path) -> "Weights":
        """Processes share the mapped files, and read only the distances that occur."""

        def field(name: str) -> Any:
            parts = [np.asarray(np.load(file, "r")) for file in sorted(folder.glob(f"{name}.?.npy"))]
            return Matrices(*parts) if len(parts) > 1 else parts[0] if parts[0].ndim else parts[0].item()

        return cls(*map(field, cls._fields))

    @staticmethod
    def are_in(folder: Path) -> bool:
        return (folder / "norms.0.npy").exists()


def is_bert(config: Any) -> bool:
    """Whether a transformers configuration describes BERT's layers, in sizes that the kernel takes."""
    return (
        config.model_type in _BERT_TYPES
        and config.hidden_act == "gelu"
        and not config.is_decoder
        and config.hidden_size % PANEL == config.intermediate_size % PANEL == 0
        and config.hidden_size // config.num_attention_heads % LONGEST_RUN == 0
    )


def rounded_weights(
    parameters: Mapping[str, np.ndarray],
    config: Any,
    mixtures: np.ndarray,
    distances: np.ndarray | None = None,
) -> Weights:
    """Lay out a BERT or, given the vector of each distance, a DeBERTa, up to the last layer of `mixtures`.

    `parameters` have transformers' names. `distances` is float64[2 × the most pieces − 1, width].
    """
    layers = [f"encoder.layer.{layer}." for layer in range(mixtures.shape[1] - 1)]
    width, head_size = config.hidden_size, config.hidden_size // config.num_attention_heads
    # Queries take over the softmax's factor, and the change to powers of 2.
    factor = math.log2(math.e) / math.sqrt(head_size * (1 if distances is None else 3))

    def affine(name: str, factor: float = 1) -> tuple[np.ndarray, np.ndarray]:
        return parameters[f"{name}.weight"] * factor, parameters[f"{name}.bias"] * factor

    def attend(layer: str) -> tuple[np.ndarray, ...]:
        name = layer + ("attention.self.{}" if distances is None else "attention.self.{}_proj")
        parts = affine(name.format("query"), factor), affine(name.format("key")), affine(name.format("value"))
        return tuple(map(np.concatenate, zip(*parts, strict=True)))

    attending = list(map(attend, layers))
    project, widen, narrow = (
        _matrices([affine(f"{layer}{name}.dense") for layer in layers])
        for name in ("attention.output", "intermediate", "output")
    )
    normalised = [
        "embeddings",
        *(layer + name for layer in layers for name in ("attention.output", "output")),
    ]
    if distances is None:
        first = 0 if config.model_type == "bert" else config.pad_token_id + 1
        positions = parameters["embeddings.position_embeddings.weight"][first : first + MOST_POSITIONS]
        positions = positions + parameters["embeddings.token_type_embeddings.weight"][0]
        tables = np.zeros((0, 0, 0, 0), np.float32)
    else:
        positions = np.zeros((config.max_position_embeddings, width), np.float32)
        tables = np.stack([_distance_tables(distances, *layer) for layer in attending])
    return Weights(
        _matrices(attending),
        project,
        widen,
        narrow,
        norms=np.array([affine(f"{name}.LayerNorm") for name in normalised]),
        positions=positions,
        distances=tables,
        mixtures=mixtures.astype(np.float32),
        head_size=head_size,
        epsilon=config.layer_norm_eps,
    )


def _matrices(layers: list[tuple[np.ndarray, ...]]) -> Matrices:
    return Matrices(*map(np.stack, zip(*(_matrix(*layer) for layer in layers), strict=True)))


def _matrix(weights: np.ndarray, biases: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """`weights` is [column, input].

    Processors without VNNI add two neighbouring products in 16 bits, so their weights' sum must fit a byte.
    """
    largest = np.maximum(abs(weights).max(axis=1), abs(weights[:, ::2] + weights[:, 1::2]).max(axis=1))
    steps = np.maximum(largest / 127, 1e-20)
    levels = (weights / steps[:, None]).round().astype(np.int8)
    panels = levels.reshape(len(levels) // PANEL, PANEL, -1, 4).transpose(0, 2, 1, 3)
    scales = np.array([steps, levels.sum(axis=1), biases], np.float32)
    return panels.reshape(len(panels), -1, 4 * PANEL), scales


def _distance_tables(distances: np.ndarray, weights: np.ndarray, biases: np.ndarray) -> np.ndarray:
    """Transformers projects every distance in every call. Here it is done once."""
    width = distances.shape[1]
    projected = weights[: VALUE * width] @ distances.T + biases[: VALUE * width, None]
    # Rounded from 64 bits to 16, so that every processor arrives at the same table.
    queries, keys = projected.astype(np.float16).astype(np.float32).reshape(2, width, -1)
    # A distance is a query's place less a key's. The kernel's last run may read past the longest.
    return np.pad([queries, keys[:, ::-1]], ((0, 0), (0, 0), (LONGEST_RUN + 9, LONGEST_RUN + 8)))
