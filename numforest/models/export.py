"""Turning torch modules into what `runtime` reads: weights for the kernel, and ONNX graphs."""

import io
import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from torch import Tensor, nn

# It turns ONNX Runtime's telemetry off, so it comes first.
from numforest.models.runtime import EMBEDDINGS_FILE, LAYERS_FILE
from numforest.models.transformer.weights import rounded_weights

# isort: split
from onnxruntime.quantization import QuantType, quantize_dynamic


@torch.no_grad()
def save_embeddings(encoder: Any, files: Path) -> None:
    embed = encoder.get_input_embeddings()
    np.save(files / EMBEDDINGS_FILE, embed(torch.arange(embed.num_embeddings)).half().numpy())


def save_for_kernel(encoder: Any, mixtures: Tensor, files: Path, distances: np.ndarray | None = None) -> None:
    """Write a BERT or a DeBERTa. `mixtures` is [mixture, 1 + layers], and may omit the last layers."""
    parameters = {name: weight.numpy() for name, weight in encoder.state_dict().items()}
    rounded_weights(parameters, encoder.config, mixtures.detach().numpy(), distances).save(files)


def save_as_graph(encoder: Any, mixtures: Tensor, files: Path, eight_bits: bool) -> None:
    """Write any encoder. Its code may branch on the input's length, which only this slow exporter notices."""
    encoder.set_attn_implementation("eager")
    module, shapes = _Mixed(encoder, mixtures.detach()).eval(), [{0: torch.export.Dim.DYNAMIC}]
    with _quietly(), torch.no_grad():
        example = encoder.get_input_embeddings()(torch.arange(9))
        program = torch.onnx.export(module, (example,), dynamic_shapes=shapes, dynamo=True, verbose=False)
        assert program is not None
        _save(program.model_proto, files / LAYERS_FILE, eight_bits)


class _Mixed(nn.Module):
    """The exporter drops the layers that have no share, since nothing reads them."""

    def __init__(self, encoder: Any, mixtures: Tensor):
        super().__init__()
        self.encoder, self.layers = encoder, mixtures.any(0).nonzero()[:, 0].tolist()
        self.shares = nn.Buffer(mixtures[:, self.layers, None, None])

    def forward(self, embedded: Tensor) -> Tensor:
        states = self.encoder(inputs_embeds=embedded[None], output_hidden_states=True).hidden_states
        return (self.shares * torch.cat([states[layer] for layer in self.layers])).sum(1)


def trace_graph(
    module: nn.Module,
    example: Sequence[Tensor],
    free_axes: Sequence[Sequence[int]],
    path: Path,
    eight_bits: bool = False,
) -> None:
    """Write a small module of ours. `free_axes` lists, for each argument, the axes whose length may vary."""
    names, traced = [f"input{number}" for number in range(len(example))], io.BytesIO()
    axes = dict(zip(names, free_axes, strict=True))
    with _quietly(), torch.no_grad():
        torch.onnx.export(
            module.eval(),
            tuple(example),
            traced,  # type: ignore[arg-type]
            input_names=names,
            dynamic_axes=axes,
            dynamo=False,
        )
        _save(onnx.load_from_string(traced.getvalue()), path, eight_bits)


def _save(model: onnx.ModelProto, path: Path, eight_bits: bool) -> None:
    _drop_notes(model)
    if eight_bits:
        # Weights take 7 of the 8 bits, since sums of 8 overflow on processors without VNNI.
        quantize_dynamic(
            model, path, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
        )
    else:
        onnx.save(model, path)


def _drop_notes(model: onnx.ModelProto) -> None:
    """The exporter notes the paths of source files, which would make equal graphs differ between machines."""
    graph = model.graph
    del graph.value_info[:]  # The quantiser infers shapes again, and trips over the exporter's.
    for output in graph.output:  # Tracing can take an example's length for a fixed one.
        output.type.tensor_type.ClearField("shape")
    parts: list[Any] = [model, graph, *graph.node, *graph.input, *graph.output, *graph.initializer]
    for part in parts:
        del part.metadata_props[:]


@contextmanager
def _quietly() -> Iterator[None]:
    """The exporter and the quantiser report every step, and would give the root logger a handler."""
    logging.disable(logging.WARNING)
    logging.root.addHandler(placeholder := logging.NullHandler())
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    finally:
        logging.root.removeHandler(placeholder)
        logging.disable(logging.NOTSET)
