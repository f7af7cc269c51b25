"""Running any converted network on the CPU with ONNX Runtime, which needs torch only to fill its cache."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from numforest.models.cache import digest

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read when the library loads.
import onnxruntime


class Graph:
    """One graph on one thread: callers run sentences side by side, so no result depends on a batch."""

    def __init__(self, path: Path, unwanted_fusions: Sequence[str] = ()):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every pair of lengths.
        options.enable_cpu_mem_arena = False  # It would keep the memory of the longest pair.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            path, options, providers=["CPUExecutionProvider"], disabled_optimizers=list(unwanted_fusions)
        )
        self._names = [argument.name for argument in self._session.get_inputs()]

    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, dict(zip(self._names, arrays, strict=True)))


def conversion_key(sources: list[Path], copy: str | None) -> str:
    """Return the cache's key for graphs that depend on the files `sources` and on a user's folder `copy`."""
    origin = os.path.abspath(copy) if copy else ""
    return digest([*sources, Path(__file__).with_name("export.py")], origin + onnxruntime.__version__)
