"""The trained model, converted: its encoder, and three small graphs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from numforest.models.builtin.inputs import Encoded, Input
from numforest.models.builtin.store import WEIGHTS_FILE
from numforest.models.cache import converted
from numforest.models.pieces import Pieces
from numforest.models.runtime import TOKENIZER_FILE, Encoder, Graph, conversion_key


class Runtime:
    def __init__(self, files: Path):
        self.pieces, self._encoder = Pieces.load(files / TOKENIZER_FILE), Encoder(files)
        self._shape_vectors = np.load(files / "shapes.npy")
        self._describe, self.label, self.link = (
            Graph(files / f"{name}.onnx") for name in ("describe", "label", "link")
        )

    def read(self, sentences: Sequence[Input]) -> list[Encoded[np.ndarray]]:
        """Do what `Reader` does in torch."""
        embedded = [self._encoder.embed(sentence.ids) for sentence in sentences]
        slots = [np.array(sentence.slots, np.int64) for sentence in sentences]
        shapes = [np.array(sentence.shapes, np.int64) for sentence in sentences]
        mixed = self._encoder.read(list(map(self._with_shapes, embedded, slots, shapes)))
        return [Encoded(*arrays) for arrays in map(self._describe, mixed, embedded, slots, shapes)]

    def _with_shapes(self, embedded: np.ndarray, slots: np.ndarray, shapes: np.ndarray) -> np.ndarray:
        return embedded + self._shape_vectors[shapes[slots]]


def load_runtime(folder: Path, encoder_folder: str | None) -> tuple[Runtime, str]:
    """Return the graphs of the model in `folder`, converted on first use, and their digest."""

    def convert(destination: Path) -> None:
        from numforest.models.builtin.export import export

        export(folder, encoder_folder, destination)

    sources = [Path(__file__).with_name(name) for name in ("network.py", "linker.py", "export.py")]
    key = conversion_key([folder / WEIGHTS_FILE, *sources], encoder_folder)
    return converted("model", key, convert, Runtime)
