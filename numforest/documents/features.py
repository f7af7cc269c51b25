"""Describing each candidate pair of sentences for the network that decides whether they are linked."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from numforest.documents.candidates import Cell
from numforest.documents.order import Links, around, as_links, framed, heaviest_chain

# Distances and sizes past these tell nothing more, which lets weights from short documents serve long ones.
_FARTHEST, _LARGEST = 8, 30
_STEPS = [step for step in product((-1, 0, 1), repeat=2) if step != (0, 0)] + [(-2, -2), (2, 2)]


class Table:
    """The candidate cells of the table of old by new sentences. `anchors` are the links already known."""

    def __init__(self, cells: Sequence[Cell], anchors: Links, n_old: int, n_new: int):
        cells = list({cell.link: cell for cell in cells}.values())  # Windows overlap.
        self.links = as_links([cell.link for cell in cells])
        self._anchors, self._sizes = anchors, (n_old, n_new)
        covers = [cell.old_cover for cell in cells], [cell.new_cover for cell in cells]
        credits = [[cover.credits for cover in side] for side in covers]
        linked = np.array([[cover.linked for cover in side] for side in covers])
        covered = np.array([[words.sum() for words in side] for side in credits])
        lengths = np.log([[len(words) for words in side] for side in credits])
        old_overlap, new_overlap, cosine = np.array(
            [(cell.old_overlap, cell.new_overlap, cell.cosine) for cell in cells]
        ).T
        overlap, coverage = np.sqrt(old_overlap * new_overlap), covered.mean(axis=0)
        strength = (overlap + cosine + 2 * coverage) / 4
        columns = [old_overlap, new_overlap, *linked, *lengths / 3]
        for measure in overlap, cosine, *covered, strength:
            columns += [measure, *(measure - self._best_rival(measure, side) for side in (0, 1))]
        for side in 0, 1:
            columns += _unclaimed(self.links[:, side], credits[side], strength)
        columns += [np.full(len(cells), value) for value in self._closeness(strength)]
        self._fixed = np.stack(columns, 1)
        lead = strength - np.maximum(self._best_rival(strength, 0), self._best_rival(strength, 1))
        # Nearly the same words, and no better partner: no neighbours can outweigh that.
        self.is_plain = (lead > 0) & (overlap >= 0.7) & (covered.min(axis=0) >= 0.8)
        self.first_guess = (2 * strength).clip(0, 1) / (1 + np.exp(-15 * lead))

    def features(self, probabilities: np.ndarray) -> np.ndarray:
        """Return float32[cells, features], given how likely the round before found each link."""
        links = framed(np.concatenate([self.links, self._anchors]), *self._sizes)
        belief = np.concatenate([[1], probabilities, np.ones(len(self._anchors) + 1)])
        columns = [probabilities, *self._neighbours(links, belief)]
        for side in 0, 1:
            own = self.links[:, side] + 1
            total = np.bincount(links[:, side] + 1, belief, self._sizes[side] + 2)
            columns += [self._best_rival(probabilities, side), (total[own] - probabilities).clip(max=3)]
            columns += [total[own + step].clip(max=2) for step in (-1, 1)]
        sure = np.flatnonzero(belief[1:-1] > 0.3) + 1
        kept = sure[heaviest_chain(links[sure], belief[sure])]
        chain = framed(links[kept], *self._sizes)
        for side in 0, 1:
            before, after = around(chain, side, self.links[:, side])
            distances = np.hstack([self.links - before, after - self.links]).clip(-_FARTHEST, _FARTHEST)
            columns += [*(np.sign(distances) * np.log1p(abs(distances)) / 2).T]
            columns += [distances.min(axis=1) > 0, distances.min(axis=1) >= 0]
        columns.append(np.full(len(probabilities), (belief[kept].sum() + 1) / (belief[sure].sum() + 1)))
        return np.hstack([self._fixed, np.stack(columns, 1)]).astype(np.float32)

    def _closeness(self, strength: np.ndarray) -> list[float]:
        """Describe the documents: how well their sentences match at best, the copies, the lengths."""
        values = []
        for side, size in enumerate(self._sizes):
            best = np.zeros(size)
            np.maximum.at(best, self.links[:, side], strength)
            values += [*np.quantile(best[np.unique(self.links[:, side])], [0.25, 0.75])]
            values += [len(self._anchors) / size, np.log(min(size, _LARGEST)) / 3]
        return values

    def _best_rival(self, values: np.ndarray, side: int) -> np.ndarray:
        """Return, for each cell, the largest value among the other cells of its sentence on `side`, or 0."""
        sentences = self.links[:, side]
        first, second = np.zeros((2, self._sizes[side]))
        np.maximum.at(first, sentences, values)
        tops = np.flatnonzero(values == first[sentences])
        is_top = np.zeros(len(values), np.bool_)
        is_top[tops[np.unique(sentences[tops], return_index=True)[1]]] = True
        np.maximum.at(second, sentences[~is_top], values[~is_top])
        return np.where(is_top, second[sentences], first[sentences])

    def _neighbours(self, links: Links, belief: np.ndarray) -> np.ndarray:
        """Return the belief in each of the cells around each cell: [steps, cells]."""
        numbering = np.array([self._sizes[1] + 4, 1])
        order = np.argsort(links @ numbering)
        known = (links @ numbering)[order]
        wanted = (np.array(_STEPS) @ numbering)[:, None] + self.links @ numbering
        found = known.searchsorted(wanted).clip(max=len(known) - 1)
        return np.where(known[found] == wanted, belief[order][found], 0)


def _unclaimed(sentences: np.ndarray, credits: list[np.ndarray], strength: np.ndarray) -> list[np.ndarray]:
    """Return how much of its sentence each cell covers that no stronger cell does, and that the strongest
    other cell does not. This is what tells a split from a sentence that merely repeats some words."""
    beyond_stronger, beyond_best = np.zeros((2, len(sentences)))
    order = np.lexsort((-strength, sentences))
    for cells in np.split(order, np.flatnonzero(np.diff(sentences[order])) + 1):
        table = np.array([credits[cell] for cell in cells])
        beyond_stronger[cells] = np.diff(np.maximum.accumulate(table).sum(axis=1), prepend=0)
        beyond_best[cells] = (table - table[0]).clip(0).sum(axis=1)
        beyond_best[cells[0]] = (table[0] - (table[1] if len(cells) > 1 else 0)).clip(0).sum()
    return [beyond_stronger, beyond_best]
