"""From span scores to a packed forest, by inside and outside maxima.

A tree scores the sum of its spans' log odds. Trees are n-ary, so a node's alternatives are tilings of its
span by shorter items (words and candidate spans):

    inside(v)  = score(v) + max over tilings t of v:  Σ inside(c) for c in t
    deficit(c) = min over v and t that hold c:  deficit(v) + (best tiling of v - t)

`deficit` is how far the best tree through an item falls short of the best of all; the beam bounds it. A
span of log odds below -beam cannot pass, so the chart is sparse from the start.
"""

from typing import NamedTuple

import numpy as np

from numforest.compiled import inlined, kernel, loop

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


class _Chart(NamedTuple):
    spans: np.ndarray  # [item, 2]
    ending: np.ndarray  # [position, k]: the items that end there, shortest first, then a number past them all
    likely: np.ndarray  # [start, end]: whether the span is more likely a phrase than not
    inside: np.ndarray  # [item]
    suffix: np.ndarray  # [position]: the best tiling from there to the end of the item in hand


class _Tilings(NamedTuple):
    """The best few tilings from the start of the item in hand up to each position, as [position, rank]."""

    value: np.ndarray
    last: np.ndarray  # its last child
    extends: np.ndarray  # the rank of the tiling that ends where that child starts
    counts: np.ndarray  # [position]


def prune_chart(
    spans: np.ndarray, scores: np.ndarray, beam: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the alternatives within `beam` of the best tree, as heads, child_ptr and children.

    Heads fall from the root, and each head's alternatives are best first, at most MOST_ALTERNATIVES. An
    alternative that merely omits a likely span is left out, so no alignment can win by flattening.
    """
    # Numba compiles each kind of allocation, which would double this kernel's share of a first run.
    n_items, n_places = len(spans), int(spans[-1, 1]) + 1
    chart = _Chart(
        spans=spans,
        ending=np.full((n_places, n_places), n_items, np.int32),
        likely=np.zeros((n_places, n_places), np.bool_),
        inside=np.zeros(n_items),
        suffix=np.zeros(n_places),
    )
    shape = n_places, MOST_ALTERNATIVES + 1  # The spare rank takes the tiling that is pushed out.
    tilings = _Tilings(
        np.zeros(shape), np.zeros(shape, np.int32), np.zeros(shape, np.int32), np.zeros(n_places, np.int32)
    )
    most_edges = n_items * MOST_ALTERNATIVES
    heads, child_ptr = np.empty(most_edges, np.int32), np.zeros(most_edges + 1, np.int32)
    children = np.empty(most_edges * n_places, np.int32)
    n_edges = _prune(chart, scores, beam, tilings, np.full(n_items, np.inf), heads, child_ptr, children)
    return heads[:n_edges], child_ptr[: n_edges + 1], children[: child_ptr[n_edges]]


@kernel
def _prune(
    chart: _Chart,
    scores: np.ndarray,
    beam: float,
    tilings: _Tilings,
    deficit: np.ndarray,
    heads: np.ndarray,
    child_ptr: np.ndarray,
    children: np.ndarray,
) -> int:
    """Fill the last three arrays, and return the number of alternatives."""
    spans, n_edges = chart.spans, 0
    _fill_chart(chart, scores)
    deficit[-1] = 0.0
    for item in range(len(spans) - 1, spans[-1, 1] - 1, -1):
        if deficit[item] == np.inf:
            continue
        start, end = spans[item, 0], spans[item, 1]
        _best_suffixes(chart, item)
        _rank_tilings(chart, item, chart.suffix[start] - (beam - deficit[item]) - 1e-6, tilings)
        for rank in range(tilings.counts[end]):
            first = child_ptr[n_edges]
            filled = first + _write_children(chart, item, tilings, rank, children[first:])
            shortfall = deficit[item] + chart.suffix[start] - tilings.value[end, rank]
            for child in children[first:filled]:
                deficit[child] = min(deficit[child], shortfall)
            heads[n_edges], child_ptr[n_edges + 1] = item, filled
            n_edges += 1
    return n_edges


@loop
def _fill_chart(chart: _Chart, scores: np.ndarray) -> None:
    """Index the items and compute their inside scores, shortest first."""
    for item in range(len(scores)):
        start, end = chart.spans[item, 0], chart.spans[item, 1]
        free = 0
        while chart.ending[end, free] < item:
            free += 1
        chart.ending[end, free] = item
        chart.likely[start, end] = scores[item] > 0
        if end - start > 1:
            _best_suffixes(chart, item)
            chart.inside[item] = scores[item] + chart.suffix[start]


@loop
def _best_suffixes(chart: _Chart, item: int) -> None:
    """Overwrite `chart.suffix` for `item`."""
    spans, best = chart.spans, chart.suffix
    start, end = spans[item, 0], spans[item, 1]
    for position in range(start, end):
        best[position] = -np.inf
    best[end] = 0.0
    for position in range(end, start, -1):
        for child in chart.ending[position]:
            if child >= item or spans[child, 0] < start:
                break
            best[spans[child, 0]] = max(best[spans[child, 0]], chart.inside[child] + best[position])


@loop
def _rank_tilings(chart: _Chart, item: int, floor: float, tilings: _Tilings) -> None:
    """Overwrite `tilings` with those of `item` that can still be finished with a value of `floor`."""
    start, end = chart.spans[item, 0], chart.spans[item, 1]
    tilings.value[start, 0], tilings.counts[start] = 0.0, 1
    for position in range(start + 1, end + 1):
        tilings.counts[position] = 0
        for child in chart.ending[position]:
            before = chart.spans[child, 0] if child < item else -1
            if before < start:
                break
            for rank in range(tilings.counts[before]):
                value = tilings.value[before, rank] + chart.inside[child]
                if value + chart.suffix[position] < floor:
                    break
                if not _omits_likely_span(chart, item, tilings, child, rank):
                    _insert(tilings, position, value, child, rank)


@inlined
def _omits_likely_span(chart: _Chart, item: int, tilings: _Tilings, child: int, rank: int) -> bool:
    """Whether `child`, added to the tiling of `rank` before it, ends a run that spells a likely span."""
    start, end = chart.spans[item, 0], chart.spans[item, 1]
    cut, position = chart.spans[child, 0], chart.spans[child, 1]
    while cut > start:
        cut, rank = chart.spans[tilings.last[cut, rank], 0], tilings.extends[cut, rank]
        if chart.likely[cut, position] and position - cut < end - start:
            return True
    return False


@inlined
def _insert(tilings: _Tilings, position: int, value: float, child: int, extends: int) -> None:
    """Rank a new tiling among those that end at `position`, after any of equal value."""
    rank = tilings.counts[position]
    while rank > 0 and tilings.value[position, rank - 1] < value:
        tilings.value[position, rank] = tilings.value[position, rank - 1]
        tilings.last[position, rank] = tilings.last[position, rank - 1]
        tilings.extends[position, rank] = tilings.extends[position, rank - 1]
        rank -= 1
    tilings.value[position, rank] = value
    tilings.last[position, rank] = child
    tilings.extends[position, rank] = extends
    tilings.counts[position] = min(tilings.counts[position] + 1, MOST_ALTERNATIVES)


@loop
def _write_children(chart: _Chart, item: int, tilings: _Tilings, rank: int, children: np.ndarray) -> int:
    """Write the children of a whole tiling of `item`, from left to right, and return their number."""
    cut, count = chart.spans[item, 1], 0
    while cut > chart.spans[item, 0]:
        children[count] = tilings.last[cut, rank]
        cut, rank = chart.spans[children[count], 0], tilings.extends[cut, rank]
        count += 1
    for left in range(count // 2):  # They were found from the right.
        right = count - 1 - left
        children[left], children[right] = children[right], children[left]
    return count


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
    forest = node_spans, edge_ptr, new_ptr, new_children, log_weights
    _unfold(spans, scores, heights, (heads, child_ptr, children), heights.cumsum() - 1, forest)
    n_edges = edge_ptr[-1]
    return (
        node_spans,
        edge_ptr,
        new_ptr[: n_edges + 1],
        new_children[: new_ptr[n_edges]],
        log_weights[:n_edges],
    )


@kernel
def _unfold(
    spans: np.ndarray,
    scores: np.ndarray,
    heights: np.ndarray,
    alternatives: tuple[np.ndarray, ...],
    top: np.ndarray,
    forest: tuple[np.ndarray, ...],
) -> None:
    """Fill the arrays of `forest`. `top` gives each item's highest node."""
    heads, child_ptr, children = alternatives
    node_spans, edge_ptr, new_ptr, new_children, log_weights = forest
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
            edge_ptr[node + 1] = n_edges
            node += 1
