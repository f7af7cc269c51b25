"""One layer of a Hugging Face encoder in torch: choosing it, running it, and converting it."""

import json
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import torch

from numforest.errors import InputError
from numforest.models.export import save_as_graph, save_embeddings, save_for_kernel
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
from numforest.models.reader import ABOUT_FILE, About, Reader, run_converted
from numforest.models.runtime import TOKENIZER_FILE, Encoder
from numforest.models.transformer.weights import is_bert

BATCH_PIECES = 2048
# An encoder that was fine-tuned on pairs says so in its configuration.
JOINT_KEY = "numforest_joint"

# A conversion is used if, on these texts, its vectors have this mean cosine with torch's.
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
        """Write the fastest form that keeps close to torch's vectors, or none if there is no such form."""
        layer, encoder = self.about.layer, self.encoder
        mixtures = torch.eye(layer + 1)[-1:]
        ways = [partial(save_for_kernel)] if layer and is_bert(encoder.config) else []
        ways += [partial(save_as_graph, eight_bits=eight_bits) for eight_bits in (True, False)]
        probes = [self.tokenizer(text).input_ids for text in _PROBES]
        expected = np.concatenate(self._states(probes))
        for save_layers in ways:
            try:
                save_embeddings(encoder, files)
                save_layers(encoder, mixtures, files)
                found = np.concatenate(list(run_converted(Encoder(files), probes, map)))
                if _agreement(found, expected) > _LEAST_AGREEMENT:
                    (files / ABOUT_FILE).write_text(json.dumps(self.about._asdict()))
                    pieces_of(self.tokenizer).tokenizer.save(str(files / TOKENIZER_FILE))
                    return
            except OSError:  # A full disk says nothing about the encoder.
                raise
            except Exception as error:  # The exporter and the runtime raise many kinds.
                logging.getLogger("numforest").debug("The export failed: %s", error)
            for file in files.iterdir():
                file.unlink()
        logging.getLogger("numforest").warning(
            "This encoder does not convert, so torch runs it, more slowly."
        )


def _agreement(found: np.ndarray, expected: np.ndarray) -> float:
    """Return the mean cosine of the rows, without the mean row that would make any two agree."""
    mean = expected.mean(axis=0)
    return float(
        torch.cosine_similarity(torch.from_numpy(found - mean), torch.from_numpy(expected - mean)).mean()
    )
