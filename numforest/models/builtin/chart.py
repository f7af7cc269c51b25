"""From span scores to a packed forest, by inside and outside maxima.

A tree scores the sum of its spans' log odds. Trees are n-ary, so a node's alternatives are tilings of its
span by shorter items (words and candidate spans):

    inside(v)  = score(v) + max over tilings t of v:  Σ inside(c) for c in t
    deficit(c) = min over v and t that hold c:  deficit(v) + (best tiling of v - t)

`deficit` is how far the best tree through an item falls short of the best of all; the beam bounds it. A
span of log odds below -beam cannot pass, so the chart is sparse from the start.
"""

import numpy as np

from numforest.compiled import kernel

SPANS_PER_WORD = 8
MOST_ALTERNATIVES = 8


def candidate_items(scores: np.ndarray, beam: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the spans and scores of the words, then of the likely spans, shortest first, then of the root.

    `scores[i, j]` is the log odds that tokens i to j, both included, are a phrase.
    """
    n = len(scores)
    starts, lasts = np.nonzero(scores > -beam)
    proper = (starts < lasts) & (lasts - starts < n - 1)
    starts, lasts = starts[proper], lasts[proper]
    found = scores[starts, lasts]
    kept = np.argsort(-found, kind="stable")[: SPANS_PER_WORD * n]
    kept = kept[np.argsort((lasts - starts)[kept], kind="stable")]
    spans = np.empty((n + len(kept) + (n > 1), 2), np.int32)
    spans[-1], spans[:n, 0], spans[:n, 1] = (0, n), np.arange(n), np.arange(1, n + 1)
    spans[n : n + len(kept), 0], spans[n : n + len(kept), 1] = starts[kept], lasts[kept] + 1
    item_scores = np.zeros(len(spans))
    item_scores[n : n + len(kept)] = found[kept]
    return spans, item_scores


@kernel
def _best_suffixes(
    item: int, spans: np.ndarray, ending: np.ndarray, inside: np.ndarray, best: np.ndarray
) -> None:
    """Overwrite `best[p]` with the best tiling from position p to the end of `item`."""
    start, end = spans[item, 0], spans[item, 1]
    for position in range(start, end):
        best[position] = -np.inf
    best[end] = 0.0
    for position in range(end, start, -1):
        for child in ending[position]:
            if child >= item or spans[child, 0] < start:
                break
            best[spans[child, 0]] = max(best[spans[child, 0]], inside[child] + best[position])


@kernel
def prune_chart(
    spans: np.ndarray, scores: np.ndarray, beam: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the alternatives within `beam` of the best tree, as heads, child_ptr and children.

    Heads fall from the root, and each head's alternatives are best first, at most MOST_ALTERNATIVES. An
    alternative that merely omits a likely span is left out, so no alignment can win by flattening.
    """
    n_items, n = len(spans), spans[-1, 1]
    ending = np.full((n + 1, n + 1), n_items, np.int32)  # the items that end at each position, shortest first
    n_ending = np.zeros(n + 1, np.int32)
    likely = np.zeros((n + 1, n + 1), np.bool_)
    inside, suffix = np.zeros(n_items), np.zeros(n + 1)
    for item in range(n_items):
        start, end = spans[item, 0], spans[item, 1]
        ending[end, n_ending[end]] = item
        n_ending[end] += 1
        likely[start, end] = scores[item] > 0
        if item >= n:
            _best_suffixes(item, spans, ending, inside, suffix)
            inside[item] = scores[item] + suffix[start]

    deficit = np.full(n_items, np.inf)
    deficit[-1] = 0.0
    # The best few tilings up to each position: their value, last child, and the rank of what they extend.
    value = np.zeros((n + 1, MOST_ALTERNATIVES + 1))
    last = np.zeros((n + 1, MOST_ALTERNATIVES + 1), np.int32)
    extends = np.zeros((n + 1, MOST_ALTERNATIVES + 1), np.int32)
    count = np.zeros(n + 1, np.int32)
    heads, child_ptr = (
        np.empty(n_items * MOST_ALTERNATIVES, np.int32),
        np.zeros(n_items * MOST_ALTERNATIVES + 1, np.int32),
    )
    children = np.empty(MOST_ALTERNATIVES * int((spans[:, 1] - spans[:, 0]).sum()), np.int32)
    n_edges = 0
    for item in range(n_items - 1, n - 1, -1):
        if deficit[item] == np.inf:
            continue
        start, end = spans[item, 0], spans[item, 1]
        _best_suffixes(item, spans, ending, inside, suffix)
        floor = suffix[start] - (beam - deficit[item]) - 1e-6
        value[start, 0], count[start] = 0.0, 1
        for position in range(start + 1, end + 1):
            count[position] = 0
            for child in ending[position]:
                if child >= item or spans[child, 0] < start:
                    break
                before = spans[child, 0]
                for rank in range(count[before]):
                    total = value[before, rank] + inside[child]
                    if total + suffix[position] < floor:
                        break
                    cut, cut_rank, flattens = before, rank, False
                    while cut > start and not flattens:
                        cut, cut_rank = spans[last[cut, cut_rank], 0], extends[cut, cut_rank]
                        flattens = likely[cut, position] and position - cut < end - start
                    if flattens:
                        continue
                    slot = count[position]
                    while slot > 0 and value[position, slot - 1] < total:
                        value[position, slot] = value[position, slot - 1]
                        last[position, slot] = last[position, slot - 1]
                        extends[position, slot] = extends[position, slot - 1]
                        slot -= 1
                    value[position, slot], last[position, slot], extends[position, slot] = total, child, rank
                    count[position] = min(count[position] + 1, MOST_ALTERNATIVES)
        for best in range(count[end]):
            shortfall = deficit[item] + suffix[start] - value[end, best]
            first = filled = child_ptr[n_edges]
            cut, cut_rank = end, best
            while cut > start:
                children[filled] = child = last[cut, cut_rank]
                deficit[child] = min(deficit[child], shortfall)
                cut, cut_rank = spans[child, 0], extends[cut, cut_rank]
                filled += 1
            for k in range((filled - first) // 2):
                children[first + k], children[filled - 1 - k] = children[filled - 1 - k], children[first + k]
            heads[n_edges], child_ptr[n_edges + 1] = item, filled
            n_edges += 1
    return heads[:n_edges], child_ptr[: n_edges + 1], children[: child_ptr[n_edges]]


@kernel
def unfold_chains(
    spans: np.ndarray,
    scores: np.ndarray,
    heights: np.ndarray,
    heads: np.ndarray,
    child_ptr: np.ndarray,
    children: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Turn each item into a unary chain of `heights[item]` nodes, 0 for one that was pruned.

    Takes what `prune_chart` returns, and gives the arrays of `Forest.from_arrays`.
    """
    n_nodes = heights.sum()
    node_spans, edge_ptr = np.empty((n_nodes, 2), np.int32), np.zeros(n_nodes + 1, np.int32)
    new_ptr, log_weights = np.zeros(n_nodes + len(heads) + 1, np.int32), np.zeros(n_nodes + len(heads))
    new_children = np.empty(n_nodes + len(children), np.int32)
    top = np.empty(len(spans), np.int32)
    node = n_edges = filled = 0
    unread = len(heads)
    for item in range(len(spans)):
        read = unread
        while unread > 0 and heads[unread - 1] == item:
            unread -= 1
        for level in range(heights[item]):
            if level == 0 and read > unread:
                for edge in range(unread, read):
                    for child in children[child_ptr[edge] : child_ptr[edge + 1]]:
                        new_children[filled] = top[child]
                        filled += 1
                    log_weights[n_edges], new_ptr[n_edges + 1] = scores[item], filled
                    n_edges += 1
            else:
                if level > 0:
                    new_children[filled] = node - 1
                    filled += 1
                new_ptr[n_edges + 1] = filled
                n_edges += 1
            node_spans[node, 0], node_spans[node, 1] = spans[item, 0], spans[item, 1]
            top[item], edge_ptr[node + 1] = node, n_edges
            node += 1
    return node_spans, edge_ptr, new_ptr[: n_edges + 1], new_children[:filled], log_weights[:n_edges]
