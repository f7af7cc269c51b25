"""What the built-in model learns from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from numforest.datasets.treebanks import Tree

Cell = tuple[int, int]


def cells_of(table: np.ndarray) -> set[Cell]:
    return {(i, j) for i, j in np.argwhere(table).tolist()}


class Pair(NamedTuple):
    """Two sentences, with whichever labels their corpus has."""

    source: list[str]
    target: list[str]
    links: frozenset[Cell] | None = None  # every word link
    sure: frozenset[Cell] | None = None  # the sure ones among them, where the corpus tells them apart
    # Each group holds a link, and no link is outside them.
    groups: Sequence[tuple[Sequence[int], Sequence[int]]] | None = None
    similarity: float | None = None  # from 0 to 1

    @property
    def has_word_labels(self) -> bool:
        return self.links is not None or self.groups is not None

    def swapped(self) -> "Pair":
        def mirror(cells: frozenset[Cell] | None) -> frozenset[Cell] | None:
            return None if cells is None else frozenset((j, i) for i, j in cells)

        groups = None if self.groups is None else [(right, left) for left, right in self.groups]
        return Pair(self.target, self.source, mirror(self.links), mirror(self.sure), groups, self.similarity)


class Source(NamedTuple):
    """A corpus, and how many of its examples go into each step."""

    name: str
    examples: Sequence[Tree] | Sequence[Pair]
    per_step: int
    by_model: bool = False  # labelled afresh by a model in each run, so not the same on every machine
    joins_at: float = 0.0  # the share of the steps after which it is drawn from


class Corpora(NamedTuple):
    trees: list[Source]
    pairs: list[Source]
    dev_trees: dict[str, list[Tree]]
    dev_pairs: dict[str, list[Pair]]
    gists: Mapping[str, np.ndarray] = {}  # a teacher's vectors of whole sentences, by `sentence_key`
