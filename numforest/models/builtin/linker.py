"""The network that reads the table of all word pairs, and says which words are linked and how alike."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from numforest.models.builtin.inputs import REACH
from numforest.models.builtin.store import Config
from numforest.text.spelling import N_CHANNELS

N_VIEWS, VIEW_SIZE = 12, 32
INPUT_SCALE = 3


class Block(nn.Module):
    """Lets a cell of the word table see its rivals in its row and column, then its neighbours."""

    def __init__(self, channels: int, dilation: int):
        super().__init__()
        self.rivals = nn.Conv1d(channels, channels, 1)
        self.overall = nn.Conv1d(channels, channels, 1, bias=False)
        self.neighbours = nn.Conv2d(channels, channels, 3, padding=dilation, dilation=dilation)

    def forward(self, table: Tensor, rows: Tensor | None, columns: Tensor | None) -> Tensor:
        cells = None
        if rows is not None and columns is not None:
            cells = rows[:, None, :, None] * columns[:, None, None, :]
        present = _masked(table, cells)
        by_row, by_column = self.context(present.amax(3), rows), self.context(present.amax(2), columns)
        return self.update(table, by_row, by_column, cells)

    def context(self, maxima: Tensor, present: Tensor | None = None) -> Tensor:
        """From the maxima of each row, or of each column, to what its cells learn of their rivals."""
        best = maxima.relu()
        mean = best.mean(2, True) if present is None else best.sum(2, True) / present.sum(1)[:, None, None]
        return self.rivals(best) + self.overall(mean)

    def update(self, table: Tensor, by_row: Tensor, by_column: Tensor, cells: Tensor | None = None) -> Tensor:
        with_rivals = (table + by_row[..., None] + by_column[:, :, None]).relu()
        return table + self.neighbours(_masked(with_rivals, cells))


def _masked(table: Tensor, mask: Tensor | None) -> Tensor:
    return table if mask is None else table * mask.to(table.dtype)


class _Context(nn.Module):
    """Lets the likeness of two words depend on how alike their sentences are, by each sentence's *gist*.

    Training for links makes word vectors forget their sentence's meaning, so gists have a loss of their own.
    """

    def __init__(self, sizes: list[int], config: Config):
        super().__init__()
        self.width = sum(sizes)
        self.pool = nn.Linear(self.width, config.gist_size)
        self.cells = nn.Conv2d(config.channels, config.channels, 1)
        self.slopes = nn.Parameter(torch.ones(config.channels))
        self.last = nn.Conv2d(config.channels, 1, 1, bias=False)
        with torch.no_grad():  # At first the gist is the mean word vector, and changes no likeness.
            self.pool.weight.copy_(0.3 * torch.eye(config.gist_size, self.width))
            self.pool.bias.zero_()
            self.last.weight.zero_()

    def gist(self, vectors: Tensor, present: Tensor | None) -> Tensor:
        words = vectors[..., : self.width]
        mean = (
            words.mean(1) if present is None else (words * present[..., None]).sum(1) / present.sum(1, True)
        )
        return functional.normalize(self.pool(mean).float(), dim=1)

    def forward(self, table: Tensor, gists: list[Tensor]) -> Tensor:
        """Return [batch, n, m], to add to the log odds of meaning the same."""
        closeness = 8 * ((gists[0] * gists[1]).sum(1, True) - 0.6)
        return self.last((self.cells(table) + (closeness * self.slopes)[..., None, None]).relu())[:, 0]


class Linked(NamedTuple):
    links: Tensor  # [batch, n, m]: the log odds that two words are linked
    likeness: Tensor  # [batch, n, m]: the log odds that they mean the same, if they correspond
    gists: list[Tensor]  # [batch, size] for each side, if the network has them


class _Words(NamedTuple):
    """The parts of a side's vectors, each [batch, words, size]."""

    meaning: Tensor
    static: Tensor
    views: Tensor
    null: Tensor
    traits: Tensor


class Linker(nn.Module):
    """A small convolutional network over the table of all word pairs.

    `begin`, a block's `update` and `finish` also work on a band of the table's rows, as `bands.py` needs.
    """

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
        self.blocks = nn.ModuleList(Block(config.channels, 1 + k % REACH) for k in range(config.blocks))
        self.last = nn.Conv2d(config.channels, 2, 1)
        with torch.no_grad():
            assert self.last.bias is not None
            self.last.bias.copy_(torch.tensor([-3.0, 1.0]))
        self.context = _Context(self.parts[:2], config) if config.gist_size else None

    def forward(
        self,
        source: Tensor,
        target: Tensor,
        spelling: Tensor,
        rows: Tensor | None = None,
        columns: Tensor | None = None,
    ) -> Linked:
        """`rows` [batch, n] and `columns` [batch, m] are 0 on padding, which then changes no result."""
        left, right = self.split(source), self.split(target)
        table = self.begin(left, right, self.compare(left, right, rows, columns), spelling)
        for block in self.blocks:
            table = block(table, rows, columns)
        return self.finish(table, source, target, rows, columns)

    def split(self, vectors: Tensor) -> _Words:
        return _Words(*vectors.split(self.parts, 2))

    def compare(
        self, source: _Words, target: _Words, rows: Tensor | None = None, columns: Tensor | None = None
    ) -> Tensor:
        """Return [batch, 5, n, m]: two cosines, a softmax each way, and how far apart the words stand."""
        cosines = source.meaning @ target.meaning.transpose(1, 2)
        sharpness = self.sharpness.exp()
        odds = (sharpness * (cosines - 1)).exp()
        if rows is not None and columns is not None:
            odds = odds * rows[:, :, None] * columns[:, None, :]
        # A word may also choose no partner.
        alone = [(sharpness * (0.5 * side.null.tanh() - 0.6)).exp() for side in (source, target)]
        forward = odds / (odds.sum(2, True) + alone[0])
        backward = odds / (odds.sum(1, True) + alone[1].transpose(1, 2))
        offsets = (_places(source.null, rows) - _places(target.null, columns).transpose(1, 2)).abs()
        static = source.static @ target.static.transpose(1, 2)
        return torch.stack([cosines, static, forward, backward, offsets], 1)

    def begin(self, source: _Words, target: _Words, compared: Tensor, spelling: Tensor) -> Tensor:
        """Return the table, [batch, channels, n, m]."""
        left, right = (side.views.unflatten(2, (N_VIEWS, VIEW_SIZE)) for side in (source, target))
        inputs = torch.cat([compared, left.transpose(1, 2) @ right.permute(0, 2, 3, 1), spelling], 1)
        # The inputs are scaled by way of the weights, which spares a copy of the table.
        table = functional.conv2d(inputs, INPUT_SCALE * self.first.weight, self.first.bias)
        return table + source.traits.transpose(1, 2)[..., None] + target.traits.transpose(1, 2)[:, :, None]

    def finish(
        self,
        table: Tensor,
        source: Tensor,
        target: Tensor,
        rows: Tensor | None = None,
        columns: Tensor | None = None,
    ) -> Linked:
        table = table.relu()
        links, likeness = self.last(table).float().unbind(1)
        if self.context is None:
            return Linked(links, likeness, [])
        gists = [self.context.gist(source, rows), self.context.gist(target, columns)]
        return Linked(links, likeness + self.context(table, gists), gists)


def _places(like: Tensor, present: Tensor | None) -> Tensor:
    """Return [batch, words, 1]: how far along its sentence each word is, from 0 to 1."""
    words = torch.ones_like(like) if present is None else present[..., None]
    return (words.cumsum(1) - 0.5) / words.sum(1, True)


def link_scores(linked: Linked) -> tuple[Tensor, Tensor]:
    """Return the probability of each word link, and its likeness if it is made."""
    return linked.links.sigmoid(), linked.likeness.sigmoid()
