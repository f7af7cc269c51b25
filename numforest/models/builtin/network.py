"""The network's one definition. Training runs it in torch; `export` converts it for the CPU."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from numforest.models.builtin.inputs import MARK, N_SHAPES, Encoded, Input
from numforest.models.builtin.linker import N_VIEWS, VIEW_SIZE, Linker
from numforest.models.builtin.store import Config
from numforest.models.hub import padded

SPAN_SIZE, LABEL_SIZE = 256, 128


def stack(inputs: Sequence[Input], device: torch.device) -> tuple[Tensor, Tensor, Tensor]:
    """Pad sentences into the arguments of `Reader`."""
    ids, slots, shapes = zip(*inputs, strict=True)
    return padded(list(ids), 0, device), padded(list(slots), -1, device), padded(list(shapes), 0, device)


class Reader(nn.Module):
    """One pass over a sentence, alone, that gives all that parsing and linking need of it."""

    def __init__(self, encoder: Any, config: Config):
        super().__init__()
        size, embedding_size = encoder.config.hidden_size, encoder.get_input_embeddings().embedding_dim
        self.encoder = encoder
        self.shapes = nn.Parameter(torch.zeros(N_SHAPES, embedding_size))
        # Syntax and meaning each take their own mixture of layers, at first mostly the last.
        self.mixtures = nn.Parameter(torch.linspace(-4, 0, encoder.config.num_hidden_layers + 1).repeat(2, 1))
        self.dropout = nn.Dropout(0.1)
        self.views = nn.Linear(size, N_VIEWS * VIEW_SIZE)
        self.traits = nn.Linear(size + embedding_size, config.channels + 2)
        self.tags = nn.Linear(size, len(config.tags))
        self.fences = nn.Linear(2 * size, 2 * (SPAN_SIZE + LABEL_SIZE))
        self.biaffine = nn.Linear(SPAN_SIZE, SPAN_SIZE)
        nn.init.zeros_(self.biaffine.weight)
        nn.init.constant_(self.biaffine.bias, -0.05)

    def forward(self, ids: Tensor, slots: Tensor, shapes: Tensor) -> Encoded[Tensor]:
        """Take [batch, pieces] twice and [batch, slots]; return [batch, tokens, ...]."""
        embedded = self.encoder.get_input_embeddings()(ids)
        piece_shapes = functional.embedding(shapes.gather(1, slots.clamp(min=0)), self.shapes)
        layers = self.encoder(
            inputs_embeds=embedded + piece_shapes, attention_mask=slots >= 0, output_hidden_states=True
        ).hidden_states
        mixed = (self.mixtures.softmax(1)[..., None, None, None] * torch.stack(layers)).sum(1)
        return self.describe(mixed, embedded, slots, shapes)

    def describe(self, mixed: Tensor, embedded: Tensor, slots: Tensor, shapes: Tensor) -> Encoded[Tensor]:
        """Do all that follows the encoder. `mixed` is [syntax | meaning, batch, pieces, width]."""
        members = (slots[:, None, :] == torch.arange(shapes.shape[1], device=slots.device)[:, None]).float()
        pooling = members / members.sum(2, keepdim=True).clamp(min=1)
        syntax, meaning = self.dropout(pooling @ mixed)
        meaning, static = meaning[:, 1:-1], _unit(pooling[:, 1:-1] @ embedded)

        views = _unit(self.views(meaning).unflatten(2, (N_VIEWS, VIEW_SIZE))).flatten(2)
        traits = self.traits(torch.cat([meaning, 8 * static], 2)).float()
        fences = self.fences(torch.cat([syntax[:, :-1], syntax[:, 1:]], 2))
        opening, label_opening, closing, label_closing = fences.split([SPAN_SIZE, LABEL_SIZE] * 2, 2)
        return Encoded(
            vectors=torch.cat([_unit(meaning), static, views, traits[..., 1:]], 2),
            # Left free, training makes the full stop carry the similarity of the whole pair.
            weights=functional.softplus(traits[..., 0]) * (shapes[:, 1:-1] != MARK) + 0.001,
            tags=self.tags(syntax[:, 1:-1]),
            opening=self.biaffine(self.dropout(opening[:, :-1].relu())),
            closing=self.dropout(closing[:, 1:].relu()),
            label_opening=label_opening[:, :-1],
            label_closing=label_closing[:, 1:],
        )


def _unit(vectors: Tensor) -> Tensor:
    return functional.normalize(vectors.float(), dim=-1, eps=1e-6)


class Labeller(nn.Linear):
    """Scores a span's labels from the vectors of its first and last words."""

    def forward(self, opening: Tensor, closing: Tensor) -> Tensor:  # type: ignore[override]
        return super().forward((opening + closing).relu())


class Network(nn.Module):
    def __init__(self, encoder: Any, config: Config):
        super().__init__()
        encoder.pooler = None
        encoder.get_input_embeddings().requires_grad_(False)  # Frozen, so they need not be shipped.
        self.reader = Reader(encoder, config)
        self.labeller = Labeller(LABEL_SIZE, len(config.labels))
        self.linker = Linker(encoder, config)
