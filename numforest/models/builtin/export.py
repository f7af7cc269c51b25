"""The torch network, converted to run one sentence or pair at a time on the CPU."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from numforest.models.builtin.base import load_base
from numforest.models.builtin.inputs import Encoded, make_input
from numforest.models.builtin.linker import link_scores
from numforest.models.builtin.network import Network
from numforest.models.builtin.store import Config
from numforest.models.builtin.weights import load_network, with_changes
from numforest.models.export import save_as_graph, save_embeddings, save_for_kernel, trace_graph
from numforest.models.pinned import BASE_ENCODER
from numforest.models.runtime import TOKENIZER_FILE
from numforest.models.transformer.weights import is_bert
from numforest.text.spelling import N_CHANNELS


class _Describe(nn.Module):
    def __init__(self, network: Network):
        super().__init__()
        self.reader = network.reader

    def forward(self, mixed: Tensor, embedded: Tensor, slots: Tensor, shapes: Tensor) -> tuple[Tensor, ...]:
        encoded = self.reader.describe(mixed[:, None], embedded[None], slots[None], shapes[None])
        return tuple(rows[0] for rows in encoded)


class _Link(nn.Module):
    def __init__(self, network: Network):
        super().__init__()
        self.linker = network.linker

    def forward(self, source: Tensor, target: Tensor, spelling: Tensor) -> tuple[Tensor, ...]:
        return tuple(
            table[0] for table in link_scores(self.linker(source[None], target[None], spelling[None]))
        )


@torch.no_grad()
def export(folder: Path, encoder_folder: str | None, files: Path) -> None:
    """Write all that `Runtime` reads of the model in `folder`."""
    if encoder_folder is None and Config.load(folder).encoder == BASE_ENCODER:
        base, pieces = load_base()
        network = with_changes(folder, base, None)
    else:
        network, pieces = load_network(folder, encoder_folder)
    encoder, mixtures = network.reader.encoder, network.reader.mixtures.double().softmax(1).float()
    pieces.tokenizer.save(str(files / TOKENIZER_FILE))
    save_embeddings(encoder, files)
    np.save(files / "shapes.npy", network.reader.shapes.detach().numpy())
    if is_bert(encoder.config):
        save_for_kernel(encoder, mixtures, files)
    else:
        save_as_graph(encoder, mixtures, files, eight_bits=True)

    ids, slots, shapes = map(torch.tensor, make_input(pieces, ["Any", "unremarkable", "words", "will", "do"]))
    mixed = torch.ones(2, len(ids), encoder.config.hidden_size)
    describe, sentence = _Describe(network), (mixed, encoder.get_input_embeddings()(ids), slots, shapes)
    trace_graph(describe, sentence, [[1], [0], [0], [0]], files / "describe.onnx", eight_bits=True)
    encoded = Encoded(*describe(*sentence))
    ends = encoded.label_opening, encoded.label_closing
    trace_graph(network.labeller, ends, [[0], [0]], files / "label.onnx")
    pair = encoded.vectors, encoded.vectors[:4].clone(), torch.zeros(N_CHANNELS, 5, 4)
    trace_graph(_Link(network), pair, [[0], [0], [1, 2]], files / "link.onnx")
