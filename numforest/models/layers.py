"""One layer of a Hugging Face encoder in torch: choosing it, running it, and converting it."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import torch

from numforest.errors import InputError
from numforest.models.export import export_graph
from numforest.models.hub import (
    ENCODER_REMEDY,
    check_pinned_vocabulary,
    find_device,
    load_encoder,
    padded,
    pieces_of,
    positions_of,
)
from numforest.models.interface import Mapper
from numforest.models.pieces import batches_by_length
from numforest.models.reader import (
    ABOUT_FILE,
    EMBEDDINGS_FILE,
    GRAPH_FILE,
    TOKENIZER_FILE,
    About,
    Converted,
    Reader,
)

BATCH_PIECES = 2048
# An encoder that was fine-tuned on pairs says so in its configuration.
JOINT_KEY = "numforest_joint"

# A graph is used if, on these texts, its vectors have this mean cosine with torch's.
_PROBES = "The ferry left at 9:40, well before the storm reached the harbour on Tuesday.", "Fees rose."
_LEAST_AGREEMENT = 0.97


def best_layer(config: Any, joint: bool) -> int:
    """Words align best in the middle: the last layers serve the task that the encoder was trained for.

    The papers' joint encoding reads the last layer, and so does fine-tuning on pairs.
    """
    n_layers = config.num_hidden_layers
    if joint or getattr(config, JOINT_KEY, False):
        return n_layers
    predicts_words = any("LM" in kind or "PreTraining" in kind for kind in config.architectures or ())
    return max(1, round(n_layers * (2 / 3 if predicts_words else 1 / 2)))


@dataclass(frozen=True)
class Layer:
    encoder: Any
    tokenizer: Any
    about: About

    @classmethod
    def load(cls, name: str, layer: int | None, joint: bool | None, remedy: str | None) -> "Layer":
        encoder, tokenizer = load_encoder(name, remedy=remedy or ENCODER_REMEDY)
        check_pinned_vocabulary(name, tokenizer, name)
        n_layers = encoder.config.num_hidden_layers
        if layer is not None and not -n_layers - 1 <= layer <= n_layers:
            raise InputError(f"{name} has layers 0 (the embeddings) to {n_layers}, and no layer {layer}")
        return cls.of(encoder, tokenizer, layer, joint)

    @classmethod
    def of(cls, encoder: Any, tokenizer: Any, layer: int | None, joint: bool | None) -> "Layer":
        config = encoder.config
        joint = getattr(config, JOINT_KEY, False) if joint is None else joint
        layer = best_layer(config, joint) if layer is None else layer % (config.num_hidden_layers + 1)
        sums = [weight.detach().numpy().sum(dtype=np.float64) for weight in encoder.parameters()][:-2]
        digest = sha256(np.array(sums).astype(np.float32).tobytes()).hexdigest()[:8]
        return cls(encoder, tokenizer, About(layer, joint, positions_of(encoder, tokenizer), digest))

    def reader(self, device: str) -> Reader:
        self.encoder.to(find_device(device))
        return Reader(self.about, pieces_of(self.tokenizer), self._states)

    @torch.inference_mode()
    def _states(self, inputs: Sequence[list[int]], mapper: Mapper = map) -> list[np.ndarray]:
        states = [np.empty(0)] * len(inputs)
        for batch in batches_by_length(list(map(len, inputs)), BATCH_PIECES):
            ids = padded([inputs[k] for k in batch], -1, self.encoder.device)
            output = self.encoder(
                input_ids=ids.clamp(min=0), attention_mask=ids >= 0, output_hidden_states=True
            )
            for k, rows in zip(batch, output.hidden_states[self.about.layer].cpu().numpy(), strict=True):
                states[k] = rows[: len(inputs[k])].copy()
        return states

    def convert(self, files: Path) -> None:
        """Write a graph in 8 bits, or in 32 if those lose too much, or none if the export fails."""
        (files / ABOUT_FILE).write_text(json.dumps(self.about._asdict()))
        pieces_of(self.tokenizer).tokenizer.save(str(files / TOKENIZER_FILE))
        probes = [self.tokenizer(text).input_ids for text in _PROBES]
        expected = np.concatenate(self._states(probes))
        try:
            with torch.no_grad():
                embed = self.encoder.get_input_embeddings()
                embeddings = embed(torch.arange(embed.num_embeddings))
            np.save(files / EMBEDDINGS_FILE, embeddings.half().numpy())
            self.encoder.set_attn_implementation("eager")
            for eight_bits in (True, False):
                module = _FromEmbeddings(self.encoder, self.about.layer)
                export_graph(module, [embeddings[probes[0]]], [[0]], files / GRAPH_FILE, eight_bits)
                if (
                    _agreement(np.concatenate(list(Converted(files)(probes, map))), expected)
                    > _LEAST_AGREEMENT
                ):
                    return
        except OSError:  # A full disk says nothing about the encoder.
            raise
        except Exception as error:  # The exporter and the runtime raise many kinds.
            logging.getLogger("numforest").debug("The export failed: %s", error)
        logging.getLogger("numforest").warning(
            "This encoder does not convert, so torch runs it, more slowly."
        )
        for name in (GRAPH_FILE, EMBEDDINGS_FILE):
            (files / name).unlink(missing_ok=True)


class _FromEmbeddings(torch.nn.Module):
    """The exporter drops the layers above `layer`, since nothing reads them."""

    def __init__(self, encoder: Any, layer: int):
        super().__init__()
        self.encoder, self.layer = encoder, layer

    def forward(self, embeddings: torch.Tensor) -> torch.Tensor:
        output = self.encoder(inputs_embeds=embeddings[None], output_hidden_states=True)
        return output.hidden_states[self.layer][0]


def _agreement(found: np.ndarray, expected: np.ndarray) -> float:
    """Return the mean cosine of the rows, without the mean row that would make any two agree."""
    mean = expected.mean(axis=0)
    return float(
        torch.cosine_similarity(torch.from_numpy(found - mean), torch.from_numpy(expected - mean)).mean()
    )
