"""Which links between sentences keep their order."""

import numpy as np
from numpy.typing import ArrayLike

from numforest.compiled import kernel

# Links as int64[k, 2]: a sentence of the old document, and one of the new.
Links = np.ndarray


def as_links(pairs: ArrayLike) -> Links:
    return np.array(pairs, np.int64).reshape(-1, 2)


def heaviest_chain(links: Links, weights: ArrayLike) -> np.ndarray:
    """Return the positions, in order, of the heaviest set of links that rises strictly on both sides."""
    order = np.lexsort((-links[:, 1], links[:, 0]))
    ranks = np.unique(links[order, 1], return_inverse=True)[1]
    return order[_heaviest_rise(ranks.astype(np.int64), np.asarray(weights, np.float64)[order])]


@kernel
def _heaviest_rise(ranks: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """total[k] = weights[k] + max of total[l] over l < k with ranks[l] < ranks[k]

    Ranks lie below their count n, and weights are positive. A Fenwick tree over the ranks holds where the
    best chains end, so the time is O(n log n).
    """
    n = len(ranks)
    total, previous = np.zeros(n + 1), np.empty(n, np.int64)  # total[-1] = 0 is the empty chain's
    ends = np.full(n + 1, -1)
    last = -1
    for k in range(n):
        best, node = -1, ranks[k]
        while node > 0:
            if total[ends[node]] > total[best]:
                best = ends[node]
            node -= node & -node
        total[k], previous[k] = total[best] + weights[k], best
        node = ranks[k] + 1
        while node <= n:
            if total[k] > total[ends[node]]:
                ends[node] = k
            node += node & -node
        if total[k] > total[last]:
            last = k
    chain, length = np.empty(n, np.int64), 0
    while last >= 0:
        length += 1
        chain[n - length], last = last, previous[last]
    return chain[n - length :]


def framed(links: Links, n_old: int, n_new: int) -> Links:
    """Return `links` between two more: one before both documents' starts, and one after their ends."""
    return np.concatenate([[[-1, -1]], links, [[n_old, n_new]]])


def around(chain: Links, side: int, sentences: np.ndarray) -> tuple[Links, Links]:
    """Return the links of a framed chain that come just before and just after each sentence of one side."""
    places = chain[:, side]
    return chain[places.searchsorted(sentences) - 1], chain[places.searchsorted(sentences, "right")]
