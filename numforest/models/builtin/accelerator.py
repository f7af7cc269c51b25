"""Running the encoder, which is nearly all of the network's work, in batches on a GPU."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from numforest.models.builtin.inputs import Encoded, Input
from numforest.models.builtin.network import stack
from numforest.models.builtin.weights import load_network
from numforest.models.hub import find_device
from numforest.models.pieces import batches_by_length

BATCH_PIECES = 8192


class Accelerator:
    def __init__(self, folder: Path, encoder_folder: str | None, device: str):
        self.device = find_device(device)
        self.reader = load_network(folder, encoder_folder)[0].reader.to(self.device)

    @torch.inference_mode()
    def read(self, sentences: Sequence[Input]) -> list[Encoded[np.ndarray]]:
        results = {}
        for batch in batches_by_length([len(sentence.ids) for sentence in sentences], BATCH_PIECES):
            encoded = self.reader(*stack([sentences[k] for k in batch], self.device))
            arrays = [rows.contiguous().cpu().numpy() for rows in encoded]
            for row, k in enumerate(batch):
                results[k] = Encoded(*(array[row, : len(sentences[k].shapes) - 2] for array in arrays))
        return [results[k] for k in range(len(sentences))]
