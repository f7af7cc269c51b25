"""Running converted networks on the CPU, which needs torch only to fill the cache."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from numforest.compiled import IS_COMPILED
from numforest.models.cache import digest
from numforest.models.transformer.layers import Layers
from numforest.models.transformer.weights import Weights

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read when the library loads.
import onnxruntime

EMBEDDINGS_FILE, LAYERS_FILE, TOKENIZER_FILE = "embeddings.npy", "layers.onnx", "tokenizer.json"


class Graph:
    """One graph on one thread: callers give it one sentence or pair, so no result depends on a batch."""

    def __init__(self, path: Path, unwanted_fusions: Sequence[str] = ()):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every pair of lengths.
        options.enable_cpu_mem_arena = False  # It would keep the memory of the longest pair.
        options.enable_mem_reuse = False  # It would keep dead tables, and double the peak of a long pair.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            path, options, providers=["CPUExecutionProvider"], disabled_optimizers=list(unwanted_fusions)
        )
        self._names = [argument.name for argument in self._session.get_inputs()]

    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, dict(zip(self._names, arrays, strict=True)))


class Encoder:
    """A pretrained network's layers: in our kernel if they are BERT's or DeBERTa's, and else as a graph.

    The embeddings stay on disk: they are most of a multilingual encoder, and a text needs few of them.
    """

    # From each text's embeddings to float32[mixture of layers, pieces, width].
    read: Callable[..., list[np.ndarray]]

    def __init__(self, files: Path):
        self._embeddings = np.asarray(np.load(files / EMBEDDINGS_FILE, mmap_mode="r"))
        if Weights.are_in(files):
            self.read = Layers(Weights.load(files)).read
        else:
            # The fused kernel takes several times as long as the sum and the norm that it replaces.
            graph = Graph(files / LAYERS_FILE, unwanted_fusions=["SkipLayerNormFusion"])
            self.read = lambda texts: [graph(embedded)[0] for embedded in texts]

    def embed(self, ids: list[int] | np.ndarray) -> np.ndarray:
        return self._embeddings.take(ids, axis=0).astype(np.float32)


def runs_in_torch(device: str) -> bool:
    """A GPU needs torch, and the kernel would take minutes for a sentence without its compiler."""
    return device != "cpu" or not IS_COMPILED


def conversion_key(sources: list[Path], copy: str | None) -> str:
    """Return the cache's key for graphs that depend on the files `sources` and on a user's folder `copy`."""
    origin = os.path.abspath(copy) if copy else ""
    shared = [Path(__file__).parent / name for name in ("export.py", "transformer/weights.py")]
    return digest([*sources, *shared], origin + onnxruntime.__version__)
