"""Pairing the sentences that are equal but for white space. They need no model."""

from collections import defaultdict, deque
from collections.abc import Iterable, Sequence

import numpy as np

from numforest.documents.document import Unit
from numforest.documents.order import as_links, framed, heaviest_chain

Link = tuple[int, int]
Free = tuple[list[bool], list[bool]]  # for each sentence of either side, whether it has no link yet


def _key_of(unit: Unit) -> str:
    """Return what two copies share. In code, indentation counts."""
    return unit.text if unit.block == "code" else " ".join(unit.text.split())


class Copies:
    """A sentence that occurs once on each side is linked at once; a repeated one goes with its neighbours."""

    def __init__(self, old: Sequence[Unit], new: Sequence[Unit]):
        self._units = old, new
        self._old, self._new = list(map(_key_of, old)), list(map(_key_of, new))
        self._places: dict[str, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for side, keys in enumerate((self._old, self._new)):
            for number, key in enumerate(keys):
                self._places[key][side].append(number)

    def given(self, links: Iterable[Link] = ()) -> list[Link]:
        """Return `links`, and a link for each copy that they leave free."""
        found = list(links)
        free = self._free(found)
        for old, new in self._places.values():
            if len(old) == len(new) == 1:
                self._link(old[0], new[0], found, free)
        # A repeat belongs first with what it follows, such as its heading, and then with what it precedes.
        for step, edge in (1, (-1, -1)), (-1, (len(self._old), len(self._new))):
            for i, j in [*sorted(found), edge]:
                while self._link(i + step, j + step, found, free):
                    i, j = i + step, j + step
        self._link_within_gaps(found, free)
        for old, new in self._places.values():
            for i, j in zip([i for i in old if free[0][i]], [j for j in new if free[1][j]], strict=False):
                self._link(i, j, found, free)
        return sorted(found)

    def _free(self, links: list[Link]) -> Free:
        """Each list ends in a False, which both -1 and the document's length find."""
        old, new = [*[True] * len(self._old), False], [*[True] * len(self._new), False]
        for i, j in links:
            old[i] = new[j] = False
        return old, new

    def _link(self, i: int, j: int, found: list[Link], free: Free) -> bool:
        if not (free[0][i] and free[1][j] and self._old[i] == self._new[j]):
            return False
        free[0][i] = free[1][j] = False
        found.append((i, j))
        return True

    def _link_within_gaps(self, found: list[Link], free: Free) -> None:
        """Link, in order, the repeats that lie between the same two links."""
        links = as_links(found)
        chain = framed(links[heaviest_chain(links, np.ones(len(links)))], len(self._old), len(self._new))
        for gap in np.flatnonzero(np.diff(chain, axis=0).min(axis=1) > 1):
            (top, left), (bottom, right) = chain[gap : gap + 2].tolist()
            self._link_divided(range(top + 1, bottom), range(left + 1, right), found, free)
            waiting: dict[str, deque[int]] = defaultdict(deque)
            for j in range(left + 1, right):
                if free[1][j]:
                    waiting[self._new[j]].append(j)
            for i in range(top + 1, bottom):
                if free[0][i] and waiting.get(self._old[i]):
                    self._link(i, waiting[self._old[i]].popleft(), found, free)

    def _link_divided(self, old: range, new: range, found: list[Link], free: Free) -> None:
        """Link the opening stretches of a gap that are the same words, but divided at other places."""
        pending = [(old[0], new[0])]
        ahead = [self._units[0][old[0]].words, self._units[1][new[0]].words]
        while True:
            link = pending[-1]
            shared = min(map(len, ahead))
            is_open = all(
                free[side][link[side]] and self._units[side][link[side]].is_prose for side in (0, 1)
            )
            if not is_open or not shared or ahead[0][:shared] != ahead[1][:shared]:
                return
            ahead = [words[shared:] for words in ahead]
            if not any(ahead):
                found += pending
                for i, j in pending:
                    free[0][i] = free[1][j] = False
                pending = []
            i, j = (link[side] + (not ahead[side]) for side in (0, 1))
            if i not in old or j not in new:
                return
            ahead = [ahead[0] or self._units[0][i].words, ahead[1] or self._units[1][j].words]
            pending.append((i, j))
