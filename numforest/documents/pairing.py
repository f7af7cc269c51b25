"""Which sentences of two documents correspond.

Copies are linked first. Among the rest, `candidates` has the model read the likely pairs, and a small network
decides each from its `features`. It does so in rounds, so that sure neighbours can carry a weak pair.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from numforest.alignment import Aligner
from numforest.documents.candidates import Advance, Candidates
from numforest.documents.copies import Copies, Link
from numforest.documents.document import Document
from numforest.documents.features import Table
from numforest.documents.fitted import Network, load_networks, shipped_path
from numforest.documents.order import as_links

# A group's side stays within this many tokens, as the aligner needs.
_LARGEST_GROUP = 600
# A pair is linked from this probability on.
_LIKELY = 0.4


class Pairing(NamedTuple):
    groups: list[tuple[list[int], list[int]]]  # the linked sentences of either side, in no order
    links: list[Link]
    candidates: Candidates  # with what the model has already done


def pair_sentences(old: Document, new: Document, aligner: Aligner, advance: Advance | None = None) -> Pairing:
    copies = Copies(old.sentences, new.sentences)
    anchors = as_links(copies.given())
    candidates = Candidates(old, new, anchors, aligner)
    links: list[Link] = []
    if cells := candidates.cells(advance):
        table = Table(cells, anchors, len(old.sentences), len(new.sentences))
        networks = load_networks(shipped_path("pairing", aligner.model.fingerprint))
        probabilities = link_probabilities(table, networks)
        likely = [k for k in np.argsort(-probabilities, kind="stable") if probabilities[k] > _LIKELY]
        sizes = {cell.link: (len(cell.old_cover.credits), len(cell.new_cover.credits)) for cell in cells}
        links = _within_limit([(i, j) for i, j in table.links[likely].tolist()], sizes)
    # Which of several copies is linked depends on its neighbours, and more of those are known now.
    links = copies.given(links)
    groups = _Groups()
    for link in links:
        groups.join(link)
    return Pairing(groups.all(), links, candidates)


def link_probabilities(table: Table, networks: Sequence[Network]) -> np.ndarray:
    probabilities = table.first_guess
    for network in networks:
        probabilities = network(table.features(probabilities))
    return np.where(table.is_plain, 1, probabilities)


def _within_limit(links: list[Link], sizes: dict[Link, tuple[int, int]]) -> list[Link]:
    """Keep each link, the likeliest first, unless it would make a group too long to align."""
    tokens = (
        {i: size for (i, _), (size, _) in sizes.items()},
        {j: size for (_, j), (_, size) in sizes.items()},
    )
    groups, kept = _Groups(), []
    for link in links:
        old, new = groups.if_joined(link)
        fits = max(sum(tokens[0][i] for i in old), sum(tokens[1][j] for j in new)) <= _LARGEST_GROUP
        if fits or len(old) == len(new) == 1:
            groups.join(link)
            kept.append(link)
    return kept


class _Groups:
    """The sets of sentences that links connect."""

    def __init__(self) -> None:
        self._of_old: dict[int, tuple[list[int], list[int]]] = {}
        self._of_new: dict[int, tuple[list[int], list[int]]] = {}

    def if_joined(self, link: Link) -> tuple[list[int], list[int]]:
        i, j = link
        first, second = self._of_old.get(i, ([i], [])), self._of_new.get(j, ([], [j]))
        return sorted({*first[0], *second[0]}), sorted({*first[1], *second[1]})

    def join(self, link: Link) -> None:
        group = self.if_joined(link)
        self._of_old.update(dict.fromkeys(group[0], group))
        self._of_new.update(dict.fromkeys(group[1], group))

    def all(self) -> list[tuple[list[int], list[int]]]:
        return [group for i, group in self._of_old.items() if i == group[0][0]]
