"""Turning a torch module into an ONNX graph, with its matrix products in 8 bits if wanted."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import onnx
import torch
from torch import Tensor, nn

import numforest.models.runtime  # noqa: F401  It turns ONNX Runtime's telemetry off, so it comes first.

# isort: split
from onnxruntime.quantization import QuantType, quantize_dynamic


def export_graph(
    module: nn.Module,
    example: Sequence[Tensor],
    free_axes: Sequence[Sequence[int]],
    path: Path,
    eight_bits: bool = False,
) -> None:
    """Write `module` to `path`. `free_axes` lists, for each argument, the axes whose length may vary."""
    shapes: Any = [dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for axes in free_axes]
    with _quietly(), torch.no_grad():
        program = torch.onnx.export(
            module.eval(), tuple(example), dynamic_shapes=shapes, dynamo=True, verbose=False
        )
        assert program is not None
        model = program.model_proto
        _drop_notes(model)
        if not eight_bits:
            onnx.save(model, path)
            return
        # Weights take 7 of the 8 bits, since sums of 8 overflow on processors without VNNI.
        quantize_dynamic(
            model, path, ["MatMul"], per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
        )


def _drop_notes(model: onnx.ModelProto) -> None:
    """The exporter notes the paths of source files, which would make equal graphs differ between machines."""
    graph = model.graph
    del graph.value_info[:]  # The quantiser infers shapes again, and trips over the exporter's.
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
