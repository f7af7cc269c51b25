"""The torch network, converted to run one sentence or pair at a time on the CPU."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from numforest.models.builtin.base import load_base
from numforest.models.builtin.inputs import Encoded, make_input
from numforest.models.builtin.linker import Block, Linker, link_scores
from numforest.models.builtin.network import Reader
from numforest.models.builtin.store import Config
from numforest.models.builtin.weights import load_network, with_changes
from numforest.models.export import save_as_graph, save_embeddings, save_for_kernel, trace_graph
from numforest.models.pinned import BASE_ENCODER
from numforest.models.runtime import TOKENIZER_FILE
from numforest.models.transformer.weights import is_bert
from numforest.text.spelling import N_CHANNELS


class _Step(nn.Module):
    """A function of a network as a module, which is what the exporter takes."""

    def __init__(self, network: nn.Module, step: Callable[..., Any]):
        super().__init__()
        self.network, self.step = network, step

    def forward(self, *arguments: Tensor) -> Any:
        return self.step(self.network, *arguments)


def _describe(reader: Reader, mixed: Tensor, *sentence: Tensor) -> tuple[Tensor, ...]:
    encoded = reader.describe(mixed[:, None], *(rows[None] for rows in sentence))
    return tuple(rows[0] for rows in encoded)


def _link(linker: Linker, source: Tensor, target: Tensor, spelling: Tensor) -> tuple[Tensor, ...]:
    return tuple(table[0] for table in link_scores(linker(source[None], target[None], spelling[None])))


def _compare(linker: Linker, source: Tensor, target: Tensor) -> Tensor:
    return linker.compare(linker.split(source[None]), linker.split(target[None]))[0]


def _begin(linker: Linker, source: Tensor, target: Tensor, compared: Tensor, spelling: Tensor) -> Tensor:
    sides = linker.split(source[None]), linker.split(target[None])
    return linker.begin(*sides, compared[None], spelling[None])[0]


def _update(block: Block, band: Tensor, rows: Tensor, row_maxima: Tensor, column_maxima: Tensor) -> Tensor:
    by_row, by_column = block.context(row_maxima[None]), block.context(column_maxima[None])
    return block.update(band[None], by_row.index_select(2, rows), by_column)[0]


def _finish(linker: Linker, band: Tensor, source: Tensor, target: Tensor) -> Tensor:
    return torch.cat(link_scores(linker.finish(band[None], source[None], target[None])))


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
    sentence = mixed, encoder.get_input_embeddings()(ids), slots, shapes
    describe = _Step(network.reader, _describe)
    trace_graph(describe, sentence, [[1], [0], [0], [0]], files / "describe.onnx", eight_bits=True)
    encoded = Encoded(*describe(*sentence))
    ends = encoded.label_opening, encoded.label_closing
    trace_graph(network.labeller, ends, [[0], [0]], files / "label.onnx")
    _export_linker(network.linker, encoded.vectors, encoded.vectors[:-1].clone(), files)


def _export_linker(linker: Linker, source: Tensor, target: Tensor, files: Path) -> None:
    """Write it whole, and step by step for `Bands`. The two sides are examples, of different lengths."""

    def trace(name: str, step: _Step, *examples: Tensor, free_axes: list[list[int]]) -> Tensor:
        trace_graph(step, examples, free_axes, files / f"{name}.onnx")
        return step(*examples)

    words, cells = [0], [1, 2]
    pair, spelling = (source, target), torch.zeros(N_CHANNELS, len(source), len(target))
    trace("link", _Step(linker, _link), *pair, spelling, free_axes=[words, words, cells])
    compared = trace("compare", _Step(linker, _compare), *pair, free_axes=[words, words])
    table = trace(
        "begin", _Step(linker, _begin), *pair, compared, spelling, free_axes=[words, words, cells, cells]
    )
    band = table, torch.arange(len(source)), table.amax(2), table.amax(1)
    for number, block in enumerate(linker.blocks):
        trace(f"block{number}", _Step(block, _update), *band, free_axes=[cells, words, [1], [1]])
    trace("finish", _Step(linker, _finish), table, *pair, free_axes=[cells, words, words])
