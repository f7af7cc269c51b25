"""The network that reads the table of all word pairs, and says which words are linked and how alike."""

from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from numforest.models.builtin.store import Config
from numforest.text.spelling import N_CHANNELS

N_VIEWS, VIEW_SIZE = 12, 32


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
