"""The trained model's three graphs."""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from numforest.models.builtin.inputs import Encoded, Input
from numforest.models.builtin.store import WEIGHTS_FILE
from numforest.models.cache import converted
from numforest.models.pieces import Pieces
from numforest.models.runtime import Graph, conversion_key


class Runtime:
    def __init__(self, files: Path):
        self.pieces = Pieces(Tokenizer.from_file(str(files / "tokenizer.json")))
        self._read, self.label, self.link = (
            Graph(files / f"{name}.onnx") for name in ("read", "label", "link")
        )

    def read(self, sentence: Input) -> Encoded[np.ndarray]:
        return Encoded(*self._read(*(np.array(column, np.int64) for column in sentence)))


def load_runtime(folder: Path, encoder_folder: str | None) -> tuple[Runtime, str]:
    """Return the graphs of the model in `folder`, converted on first use, and their digest."""

    def convert(destination: Path) -> None:
        from numforest.models.builtin.export import export

        export(folder, encoder_folder, destination)

    here = Path(__file__).parent
    key = conversion_key([folder / WEIGHTS_FILE, here / "network.py", here / "export.py"], encoder_folder)
    return converted("model", key, convert, Runtime)
