"""The torch network as ONNX graphs for one sentence or pair at a time, with the encoder in 8 bits."""

import logging
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from numforest.models.builtin.inputs import make_input
from numforest.models.builtin.network import Network, link_scores, stack
from numforest.models.builtin.weights import load_network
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


def _graph(
    module: nn.Module, example: Sequence[Tensor], free_axes: Sequence[Sequence[int]]
) -> onnx.ModelProto:
    shapes: Any = [dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for axes in free_axes]
    program = torch.onnx.export(
        module.eval(), tuple(example), dynamic_shapes=shapes, dynamo=True, verbose=False
    )
    assert program is not None
    return program.model_proto


def export(folder: Path, encoder_folder: str | None, destination: Path) -> None:
    """Write the graphs and the tokenizer of the model in `folder`."""
    network, pieces = load_network(folder, encoder_folder, attn_implementation="eager")
    example = stack([make_input(pieces, ["Any", "unremarkable", "words", "will", "do"])], torch.device("cpu"))
    # The exporter and the quantiser report every step, and would give the root logger a handler of their own.
    logging.disable(logging.WARNING)
    logging.root.addHandler(placeholder := logging.NullHandler())
    try:
        with warnings.catch_warnings(action="ignore"), torch.no_grad():
            encoded = network.reader(*example)
            source, target = encoded.vectors[0], encoded.vectors[0, :4].clone()
            ends = encoded.label_opening[0].clone(), encoded.label_closing[0].clone()
            graphs = {
                "read": _graph(_Read(network), [rows[0] for rows in example], [[0]] * 3),
                "label": _graph(network.labeller, ends, [[0]] * 2),
                "link": _graph(
                    _Link(network), [source, target, torch.zeros(N_CHANNELS, 5, 4)], [[0], [0], [1, 2]]
                ),
            }
        reader = graphs.pop("read")
        del reader.graph.value_info[:]  # The quantiser infers shapes again, and trips over the exporter's.
        # Weights take 7 of the 8 bits, since sums of 8 overflow on processors without VNNI.
        quantize_dynamic(
            reader,
            destination / "read.onnx",
            ["MatMul"],
            per_channel=True,
            reduce_range=True,
            weight_type=QuantType.QInt8,
        )
    finally:
        logging.root.removeHandler(placeholder)
        logging.disable(logging.NOTSET)
    for name, graph in graphs.items():
        onnx.save(graph, destination / f"{name}.onnx")
    pieces.tokenizer.save(str(destination / "tokenizer.json"))
