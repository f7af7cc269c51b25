"""The network's one definition. Training runs it in torch; `export` turns it into ONNX for the CPU."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from numforest.models.builtin.inputs import MARK, N_SHAPES, Encoded, Input
from numforest.models.builtin.store import Config
from numforest.models.hub import padded
from numforest.text.spelling import N_CHANNELS

N_VIEWS, VIEW_SIZE = 12, 32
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

    def forward(self, ids: Tensor, slots: Tensor, shapes: Tensor, padding: bool = True) -> Encoded[Tensor]:
        """Take [batch, pieces] twice and [batch, slots]; return [batch, tokens, ...]."""
        members = (slots[:, None, :] == torch.arange(shapes.shape[1], device=ids.device)[:, None]).float()
        pooling = members / members.sum(2, keepdim=True).clamp(min=1)
        embedded = self.encoder.get_input_embeddings()(ids)
        layers = self.encoder(
            inputs_embeds=embedded + members.transpose(1, 2) @ functional.embedding(shapes, self.shapes),
            attention_mask=slots >= 0 if padding else None,
            output_hidden_states=True,
        ).hidden_states
        mixed = (self.mixtures.softmax(1)[..., None, None, None] * torch.stack(layers)).sum(1)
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


class _Block(nn.Module):
    """Lets a cell of the word table see its rivals in its row and column, then its neighbours."""

    def __init__(self, channels: int, dilation: int):
        super().__init__()
        self.rivals = nn.Conv1d(channels, channels, 1)
        self.overall = nn.Conv1d(channels, channels, 1, bias=False)
        self.neighbours = nn.Conv2d(channels, channels, 3, padding=dilation, dilation=dilation)

    def forward(self, table: Tensor, rows: Tensor | None, columns: Tensor | None) -> Tensor:
        cells = (
            None if rows is None or columns is None else rows[:, None, :, None] * columns[:, None, None, :]
        )
        active = _masked(table.relu(), cells)
        by_row, by_column = self._context(active.amax(3), rows), self._context(active.amax(2), columns)
        return table + self.neighbours(
            _masked((table + by_row[..., None] + by_column[:, :, None]).relu(), cells)
        )

    def _context(self, best: Tensor, present: Tensor | None) -> Tensor:
        mean = best.mean(2, True) if present is None else best.sum(2, True) / present.sum(1)[:, None, None]
        return self.rivals(best) + self.overall(mean)


def _masked(table: Tensor, mask: Tensor | None) -> Tensor:
    return table if mask is None else table * mask.to(table.dtype)


class Linker(nn.Module):
    """A small convolutional network over the table of all word pairs."""

    def __init__(self, encoder: Any, config: Config):
        super().__init__()
        self.parts = [
            encoder.config.hidden_size,
            encoder.get_input_embeddings().embedding_dim,
            N_VIEWS * VIEW_SIZE,
            1,
            config.channels,
        ]
        self.sharpness = nn.Parameter(torch.tensor(2.5))
        self.first = nn.Conv2d(N_VIEWS + N_CHANNELS + 5, config.channels, 1)
        self.blocks = nn.ModuleList(_Block(config.channels, 1 + k % 2) for k in range(config.blocks))
        self.last = nn.Conv2d(config.channels, 2, 1)
        with torch.no_grad():
            assert self.last.bias is not None
            self.last.bias.copy_(torch.tensor([-3.0, 1.0]))

    def forward(
        self,
        source: Tensor,
        target: Tensor,
        spelling: Tensor,
        rows: Tensor | None = None,
        columns: Tensor | None = None,
    ) -> Tensor:
        """Return [batch, 2, n, m]: the log odds of a link, and of its words' meaning the same if it is one.

        `rows` [batch, n] and `columns` [batch, m] are 0 on padding, which then changes no result.
        """
        meaning, static, views, null, traits = zip(
            source.split(self.parts, 2), target.split(self.parts, 2), strict=True
        )
        cosines = meaning[0] @ meaning[1].transpose(1, 2)
        left, right = (side.unflatten(2, (N_VIEWS, VIEW_SIZE)) for side in views)

        # A softmax each way, in which a word may also choose no partner.
        sharpness = self.sharpness.exp()
        odds = (sharpness * (cosines - 1)).exp()
        if rows is not None and columns is not None:
            odds = odds * rows[:, :, None] * columns[:, None, :]
        alone = [(sharpness * (0.5 * side.tanh() - 0.6)).exp() for side in null]
        forward = odds / (odds.sum(2, True) + alone[0])
        backward = odds / (odds.sum(1, True) + alone[1].transpose(1, 2))

        offsets = (_places(null[0], rows) - _places(null[1], columns).transpose(1, 2)).abs()
        simple = torch.stack([cosines, static[0] @ static[1].transpose(1, 2), forward, backward, offsets], 1)
        table = self.first(
            3 * torch.cat([simple, left.transpose(1, 2) @ right.permute(0, 2, 3, 1), spelling], 1)
        )
        table = table + traits[0].transpose(1, 2)[..., None] + traits[1].transpose(1, 2)[:, :, None]
        for block in self.blocks:
            table = block(table, rows, columns)
        return self.last(table.relu()).float()


def _places(like: Tensor, present: Tensor | None) -> Tensor:
    """Return [batch, words, 1]: how far along its sentence each word is, from 0 to 1."""
    words = torch.ones_like(like) if present is None else present[..., None]
    return (words.cumsum(1) - 0.5) / words.sum(1, True)


def link_scores(log_odds: Tensor) -> tuple[Tensor, Tensor]:
    """Return the probability of each word link, and its likeness."""
    link, same = log_odds.sigmoid().unbind(1)
    return link, link * same


class Network(nn.Module):
    def __init__(self, encoder: Any, config: Config):
        super().__init__()
        encoder.pooler = None
        encoder.get_input_embeddings().requires_grad_(False)  # Frozen, so they need not be shipped.
        self.reader = Reader(encoder, config)
        self.labeller = Labeller(LABEL_SIZE, len(config.labels))
        self.linker = Linker(encoder, config)
