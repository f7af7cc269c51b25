"""The torch network as ONNX graphs for one sentence or pair at a time, with the encoder in 8 bits."""

from pathlib import Path

import torch
from torch import Tensor, nn

from numforest.models.builtin.inputs import make_input
from numforest.models.builtin.linker import link_scores
from numforest.models.builtin.network import Network, stack
from numforest.models.builtin.weights import load_network
from numforest.models.export import export_graph
from numforest.text.spelling import N_CHANNELS


class _Read(nn.Module):
    def __init__(self, network: Network):
        super().__init__()
        self.reader = network.reader

    def forward(self, ids: Tensor, slots: Tensor, shapes: Tensor) -> tuple[Tensor, ...]:
        return tuple(rows[0] for rows in self.reader(ids[None], slots[None], shapes[None], padding=False))


class _Link(nn.Module):
    def __init__(self, network: Network):
        super().__init__()
        self.linker = network.linker

    def forward(self, source: Tensor, target: Tensor, spelling: Tensor) -> tuple[Tensor, ...]:
        return tuple(
            table[0] for table in link_scores(self.linker(source[None], target[None], spelling[None]))
        )


def export(folder: Path, encoder_folder: str | None, destination: Path) -> None:
    """Write the graphs and the tokenizer of the model in `folder`."""
    network, pieces = load_network(folder, encoder_folder, attn_implementation="eager")
    example = stack([make_input(pieces, ["Any", "unremarkable", "words", "will", "do"])], torch.device("cpu"))
    with torch.no_grad():
        encoded = network.reader(*example)
    sentence = [rows[0] for rows in example]
    export_graph(_Read(network), sentence, [[0]] * 3, destination / "read.onnx", eight_bits=True)
    ends = encoded.label_opening[0].clone(), encoded.label_closing[0].clone()
    export_graph(network.labeller, ends, [[0]] * 2, destination / "label.onnx")
    pair = encoded.vectors[0], encoded.vectors[0, :4].clone(), torch.zeros(N_CHANNELS, 5, 4)
    export_graph(_Link(network), pair, [[0], [0], [1, 2]], destination / "link.onnx")
    pieces.tokenizer.save(str(destination / "tokenizer.json"))
