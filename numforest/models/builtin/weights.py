"""Storing only what training changed: the heads, and the encoder's differences from its base in 8 bits."""

from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from numforest.errors import InputError
from numforest.models.builtin.network import Network
from numforest.models.builtin.store import CONFIG_FILE, WEIGHTS_FILE, Config
from numforest.models.hub import check_pinned_vocabulary, load_encoder, pieces_of, weights_digest
from numforest.models.pieces import Pieces

_ENCODER = "reader.encoder."


def save_changes(network: Network, base: Any, folder: Path) -> None:
    """Write what sets `network` apart from its `base` encoder."""
    original, tensors = dict(base.named_parameters()), {}
    for name, parameter in network.named_parameters():
        weight = parameter.detach().cpu()
        if not name.startswith(_ENCODER):
            tensors[name] = weight.half()
        elif parameter.requires_grad:
            change = weight - original[name.removeprefix(_ENCODER)].detach()
            step = change.abs().amax(-1, keepdim=True).clamp(min=1e-12) / 127
            tensors[name], tensors[f"{name}.step"] = (change / step).round().to(torch.int8), step
    # `save_file` would leave the file readable by its owner alone.
    (folder / WEIGHTS_FILE).write_bytes(save({name: tensor.contiguous() for name, tensor in tensors.items()}))


def load_network(folder: Path, encoder_folder: str | None = None, **options: Any) -> tuple[Network, Pieces]:
    """Return a model's network, built on its base encoder from the hub or from `encoder_folder`."""
    name = Config.load(folder).encoder
    encoder, tokenizer = load_encoder(name, copy=encoder_folder, **options)
    network = with_changes(folder, encoder, encoder_folder)
    check_pinned_vocabulary(name, tokenizer, encoder_folder or name)
    return network, pieces_of(tokenizer)


def with_changes(folder: Path, encoder: Any, encoder_folder: str | None) -> Network:
    """Build the network of the model in `folder` on its base `encoder`, which is changed in place."""
    config = Config.load(folder)
    if weights_digest(encoder) != config.encoder_digest:
        raise InputError(
            f"these are not the weights of {config.encoder} that the model was trained on; "
            "give a folder with that encoder as --encoder",
            encoder_folder or config.encoder,
        )
    network = Network(encoder, config)
    try:
        tensors = load_file(folder / WEIGHTS_FILE)
        with torch.no_grad():
            for name, parameter in network.named_parameters():
                if not name.startswith(_ENCODER):
                    parameter.copy_(tensors[name])
                elif parameter.requires_grad:
                    parameter.add_(tensors[name] * tensors[f"{name}.step"])
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise InputError(
            f"damaged, or not made with this {CONFIG_FILE} ({error})", folder / WEIGHTS_FILE
        ) from None
    return network.eval()
