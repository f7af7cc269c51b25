"""Running the network on the CPU with ONNX Runtime, which needs torch only to fill its cache."""

import logging
import os
import tempfile
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs
from tokenizers import Tokenizer

from numforest.models.builtin.inputs import Encoded, Input
from numforest.models.builtin.store import WEIGHTS_FILE, digest
from numforest.models.pieces import Pieces

os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Read when the library loads.
import onnxruntime


class _Graph:
    """One graph on one thread: callers run sentences side by side, so no result depends on a batch."""

    def __init__(self, path: Path):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every pair of lengths.
        options.enable_cpu_mem_arena = False  # It would keep the memory of the longest pair.
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self._names = [argument.name for argument in self._session.get_inputs()]

    def __call__(self, *arrays: np.ndarray) -> list[np.ndarray]:
        return self._session.run(None, dict(zip(self._names, arrays, strict=True)))


class Runtime:
    """The three graphs of a model, exported into the user's cache on first use."""

    def __init__(self, folder: Path, encoder_folder: str | None):
        here = Path(__file__).parent
        sources = [folder / WEIGHTS_FILE, here / "network.py", here / "export.py"]
        origin = os.path.abspath(encoder_folder) if encoder_folder else ""
        cached = platformdirs.user_cache_path("numforest") / digest(sources, origin + onnxruntime.__version__)
        if cached.is_dir():
            self._open(cached)
            return
        logging.getLogger("numforest").warning(
            "numforest is fetching and converting its model; later runs reuse it."
        )
        from numforest.models.builtin.export import export

        with suppress(OSError):
            cached.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(
            dir=cached.parent if os.access(cached.parent, os.W_OK) else None
        ) as draft:
            (made := Path(draft, "graphs")).mkdir()
            export(folder, encoder_folder, made)
            self._open(made)
            with suppress(OSError):  # Another process was first, or there is no cache to write to.
                made.rename(cached)

    def _open(self, folder: Path) -> None:
        self.pieces = Pieces(Tokenizer.from_file(str(folder / "tokenizer.json")))
        self._read, self.label, self.link = (
            _Graph(folder / f"{name}.onnx") for name in ("read", "label", "link")
        )

    def read(self, sentence: Input) -> Encoded[np.ndarray]:
        return Encoded(*self._read(*(np.array(column, np.int64) for column in sentence)))
