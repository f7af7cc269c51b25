"""The judge's network, DeBERTa-v3, arranged for speed. It gives the same scores as transformers' own.

Attention adds two terms to each pair of pieces, which depend on their distance. Transformers projects all 512
distances in every layer of every call. Here they are projected once, and a call reads only those that occur.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch import Tensor, nn
from transformers.models.deberta_v2.modeling_deberta_v2 import make_log_bucket_position

from numforest.errors import InputError
from numforest.models.export import export_graph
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

LABELS = ("entailment", "neutral", "contradiction")
BATCH_PIECES = 8192


class _Layer(nn.Module):
    def __init__(self, layer: Any, distances: Tensor):
        """`distances` is float64[2 × window − 1, width]: a vector for each i − j, the most negative first."""
        super().__init__()
        attention = layer.attention.self
        self.query, self.key, self.value = attention.query_proj, attention.key_proj, attention.value_proj
        self.attended, self.widen, self.narrow = layer.attention.output, layer.intermediate, layer.output
        self.n_heads = attention.num_attention_heads
        self.scale = (3 * attention.attention_head_size) ** -0.5
        self.distance_keys = self._projected(distances, self.key)
        self.distance_queries = self._projected(distances, self.query)

    def _projected(self, distances: Tensor, projection: nn.Linear) -> nn.Parameter:
        # Rounded from 64 bits to 16, so that every processor arrives at the same table.
        table = (distances @ projection.weight.double().T + projection.bias.double()).half().float()
        return nn.Parameter(self._heads(table[None])[0].contiguous())

    def _heads(self, rows: Tensor) -> Tensor:
        return rows.unflatten(2, (self.n_heads, -1)).transpose(1, 2)

    def forward(
        self, asking: Tensor, states: Tensor, occurring: Tensor, distance: Tensor, mask: Tensor | None
    ) -> Tensor:
        """Return new states for `asking`, the first rows of `states`.

        `occurring` lists the rows of the distance tables in use, and `distance[.., i, j]` points into it.
        """
        queries, keys = self._heads(self.query(asking)), self._heads(self.key(states))
        by_query = queries @ self.distance_keys.index_select(1, occurring).mT
        by_key = keys @ self.distance_queries.index_select(1, occurring).mT
        scores = queries @ keys.mT + by_query.gather(3, distance) + by_key.gather(3, distance.mT).mT
        scores = scores * self.scale if mask is None else scores * self.scale + mask
        context = (scores.softmax(3) @ self._heads(self.value(states))).transpose(1, 2).flatten(2)
        attended = self.attended(context, asking)
        return self.narrow(self.widen(attended), attended)


class JudgeNetwork(nn.Module):
    """Takes the pieces' embeddings, [batch, pieces, width], and gives [batch, 3] scores of `LABELS`."""

    def __init__(self, pretrained: Any):
        super().__init__()
        encoder, config = pretrained.deberta.encoder, pretrained.config
        self.window, self.n_heads = config.max_position_embeddings, config.num_attention_heads
        offsets = torch.arange(1 - self.window, self.window)
        buckets = make_log_bucket_position(offsets, config.position_buckets, self.window).long()
        rows = (buckets + config.position_buckets).clamp(0, 2 * config.position_buckets - 1)
        with torch.no_grad():
            distances = encoder.LayerNorm.double()(encoder.rel_embeddings.weight.double())[rows]
            self.layers = nn.ModuleList(_Layer(layer, distances) for layer in encoder.layer)
        self.normalise = pretrained.deberta.embeddings.LayerNorm
        self.pooler, self.classifier = pretrained.pooler, pretrained.classifier
        self.columns = [config.label2id[label] for label in LABELS]

    def forward(self, embedded: Tensor, present: Tensor | None = None) -> Tensor:
        batch, length = embedded.shape[:2]
        places = torch.arange(length, device=embedded.device)
        occurring = torch.arange(2 * length - 1, device=embedded.device) + (self.window - length)
        distance = (places[:, None] - places + (length - 1)).expand(batch, self.n_heads, -1, -1)
        mask = None if present is None else torch.where(present, 0.0, -1e9)[:, None, None]
        states = self.normalise(embedded)
        for layer in self.layers[:-1]:
            states = layer(states, states, occurring, distance, mask)
        # The verdict is read from the first piece alone.
        first = self.layers[-1](states[:, :1], states, occurring, distance[:, :, :1], mask)
        return self.classifier(self.pooler(first))[:, self.columns]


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


def export(copy: str | None, destination: Path) -> None:
    """Write the graph, the tokenizer and the embeddings, which are read from disk row by row."""
    pretrained, tokenizer = load_pretrained_judge(copy)
    embeddings = pretrained.get_input_embeddings().weight.detach()
    np.save(destination / "embeddings.npy", embeddings.half().numpy())
    example = [embeddings[None, :9].clone()]
    export_graph(JudgeNetwork(pretrained), example, [[1]], destination / "judge.onnx", eight_bits=True)
    pieces_of(tokenizer).tokenizer.save(str(destination / "tokenizer.json"))


class BatchedJudge:
    """The network in torch, for a GPU."""

    def __init__(self, copy: str | None, device: str):
        pretrained, _ = load_pretrained_judge(copy)
        self.device = find_device(device)
        self.embeddings = pretrained.get_input_embeddings().to(self.device)
        self.network = JudgeNetwork(pretrained).eval().to(self.device)

    @torch.inference_mode()
    def scores(self, inputs: Sequence[list[int]]) -> np.ndarray:
        scores = np.empty((len(inputs), len(LABELS)), np.float32)
        for batch in batches_by_length(list(map(len, inputs)), BATCH_PIECES):
            ids = padded([inputs[k] for k in batch], -1, self.device)
            scores[batch] = self.network(self.embeddings(ids.clamp(min=0)), ids >= 0).cpu().numpy()
        return scores
