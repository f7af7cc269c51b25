"""The trained model, converted: its encoder, and a few small graphs."""

from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from numforest.models.builtin.bands import BAND_CELLS, Bands
from numforest.models.builtin.features import Rounded, Vectors
from numforest.models.builtin.inputs import Encoded, Input
from numforest.models.builtin.store import WEIGHTS_FILE, Config
from numforest.models.cache import converted
from numforest.models.interface import unit
from numforest.models.pieces import Pieces
from numforest.models.runtime import TOKENIZER_FILE, Encoder, Graph, conversion_key


class Runtime:
    def __init__(self, config: Config, files: Path):
        self._config = config
        self.pieces, self._encoder = Pieces.load(files / TOKENIZER_FILE), Encoder(files)
        self._shape_vectors = np.load(files / "shapes.npy")
        self._static = lru_cache(maxsize=1 << 13)(self._static_vector)
        self._describe, self.label, self._link = (
            Graph(files / f"{name}.onnx") for name in ("describe", "label", "link")
        )
        self._bands = Bands(files, config)

    def read(self, sentences: Sequence[Input]) -> list[Encoded[np.ndarray]]:
        """Do what `Reader` does in torch."""
        embedded = [self._encoder.embed(sentence.ids) for sentence in sentences]
        slots = [np.array(sentence.slots, np.int64) for sentence in sentences]
        shapes = [np.array(sentence.shapes, np.int64) for sentence in sentences]
        mixed = self._encoder.read(list(map(self._with_shapes, embedded, slots, shapes)))
        return [Encoded(*arrays) for arrays in map(self._describe, mixed, embedded, slots, shapes)]

    def _with_shapes(self, embedded: np.ndarray, slots: np.ndarray, shapes: np.ndarray) -> np.ndarray:
        return embedded + self._shape_vectors[shapes[slots]]

    def compact(self, vectors: np.ndarray, tokens: list[str]) -> Vectors:
        meaning_size, n_traits = self._config.meaning_size, 1 + self._config.channels
        after_static = meaning_size + self._shape_vectors.shape[1]
        meanings, views = vectors[:, :meaning_size], vectors[:, after_static:-n_traits]
        traits = vectors[:, -n_traits:]
        pieces = list(map(self.pieces.of, tokens))
        return Vectors(Rounded.of(meanings), pieces, Rounded.of(views), traits.astype(np.float16))

    def link(self, source: Vectors, target: Vectors, spelling: np.ndarray) -> list[np.ndarray]:
        """Return the tables of `linker.link_scores`."""
        link = self._link if spelling[0].size <= BAND_CELLS else self._bands.link
        return link(self.in_full(source), self.in_full(target), spelling)

    def in_full(self, vectors: Vectors) -> np.ndarray:
        """Undo `compact`. Static vectors are not kept, since they follow from the embeddings."""
        meanings, pieces, views, traits = vectors
        static = np.frombuffer(b"".join(map(self._static, pieces)), np.float32).reshape(len(pieces), -1)
        return np.concatenate([meanings.floats(), static, views.floats(), traits], axis=1)

    def _static_vector(self, pieces: tuple[int, ...]) -> bytes:
        return unit(self._encoder.embed(list(pieces)).sum(axis=0)).tobytes()


def load_runtime(folder: Path, config: Config, encoder_folder: str | None) -> tuple[Runtime, str]:
    """Return the graphs of the model in `folder`, converted on first use, and their digest."""

    def convert(destination: Path) -> None:
        from numforest.models.builtin.export import export

        export(folder, encoder_folder, destination)

    sources = [Path(__file__).with_name(name) for name in ("network.py", "linker.py", "export.py")]
    key = conversion_key([folder / WEIGHTS_FILE, *sources], encoder_folder)
    return converted("model", key, convert, partial(Runtime, config))
