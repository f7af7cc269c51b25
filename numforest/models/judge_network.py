"""The judge's network, DeBERTa-v3, in torch: loading it, converting it, and running it on a GPU."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from numforest.errors import InputError
from numforest.models.export import save_embeddings, save_for_kernel, trace_graph
from numforest.models.hub import (
    check_pinned_vocabulary,
    find_device,
    load_pretrained,
    padded,
    pieces_of,
    weights_digest,
)
from numforest.models.pieces import batches_by_length
from numforest.models.pinned import JUDGE, PINNED
from numforest.models.runtime import TOKENIZER_FILE

LABELS = ("entailment", "neutral", "contradiction")
BATCH_PIECES = 8192


class _Verdict(nn.Module):
    """Takes the last layer's states, [batch, pieces, width], and gives [batch, 3] scores of `LABELS`."""

    def __init__(self, pretrained: Any):
        super().__init__()
        self.pooler, self.classifier = pretrained.pooler, pretrained.classifier
        self.columns = [pretrained.config.label2id[label] for label in LABELS]

    def forward(self, states: Tensor) -> Tensor:
        return self.classifier(self.pooler(states))[:, self.columns]


def load_pretrained_judge(copy: str | None) -> tuple[Any, Any]:
    """Return transformers' own network and tokenizer, from the hub or the folder `copy`."""
    remedy = "give a downloaded copy as --judge DIR; or do without meaning"
    pretrained, tokenizer = load_pretrained(
        JUDGE, transformers.AutoModelForSequenceClassification, copy, remedy
    )
    if weights_digest(pretrained) != PINNED[JUDGE].weights:
        raise InputError(f"these are not the weights of {JUDGE}, which the judge needs", copy or JUDGE)
    check_pinned_vocabulary(JUDGE, tokenizer, copy or JUDGE)
    return pretrained, tokenizer


def export(copy: str | None, files: Path, verdict_file: str) -> None:
    pretrained, tokenizer = load_pretrained_judge(copy)
    deberta, config = pretrained.deberta, pretrained.config
    save_embeddings(deberta, files)
    save_for_kernel(deberta, torch.eye(config.num_hidden_layers + 1)[-1:], files, distance_vectors(deberta))
    trace_graph(_Verdict(pretrained), [torch.zeros(1, 1, config.hidden_size)], [[]], files / verdict_file)
    pieces_of(tokenizer).tokenizer.save(str(files / TOKENIZER_FILE))


@torch.no_grad()
def distance_vectors(deberta: Any) -> np.ndarray:
    """Return a float64 vector for each difference of two places, the most negative first."""
    window, n_buckets = deberta.config.max_position_embeddings, deberta.config.position_buckets
    buckets = make_log_bucket_position(torch.arange(1 - window, window), n_buckets, window).long()
    vectors = deberta.encoder.LayerNorm.double()(deberta.encoder.rel_embeddings.weight.double())
    return vectors[(buckets + n_buckets).clamp(0, 2 * n_buckets - 1)].numpy()


class BatchedJudge:
    """The network in torch, for a GPU."""

    def __init__(self, copy: str | None, device: str):
        self.device = find_device(device)
        pretrained = load_pretrained_judge(copy)[0].to(self.device)
        self.deberta, self.verdict = pretrained.deberta, _Verdict(pretrained)

    @torch.inference_mode()
    def scores(self, inputs: Sequence[list[int]]) -> np.ndarray:
        scores = np.empty((len(inputs), len(LABELS)), np.float32)
        for batch in batches_by_length(list(map(len, inputs)), BATCH_PIECES):
            ids = padded([inputs[k] for k in batch], -1, self.device)
            states = self.deberta(ids.clamp(min=0), attention_mask=(ids >= 0).long()).last_hidden_state
            scores[batch] = self.verdict(states).cpu().numpy()
        return scores
