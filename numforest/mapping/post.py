"""Non-compositional links: those that the tree constraints forbid (Arase and Tsujii 2020)."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numforest.forest.checks import Floats, Ints
from numforest.forest.walks import Arrays, preorder
from numforest.mapping.costs import NullCost, check_values, explain, null_arrays, plain, real_array
from numforest.mapping.jit import entry, inlined, part
from numforest.mapping.side import Side, children_of, new_side, run
from numforest.mapping.solve import Mapping
from numforest.mapping.table import Table, fill
from numforest.mapping.trace import trace

Flags = NDArray[np.bool_]  # [2, nodes]: the source's, then the target's


def post_process(
    mapping: Mapping, link_cost: ArrayLike, null_cost: NullCost, leftovers: bool = False
) -> Ints:
    """Return more links, [k, 2], between unlinked nodes of the two chosen trees, such as moved phrases.

    Each unlinked node, longest first, looks for the subtrees of the other side that are cheapest to map
    its own subtree to, if that is no dearer than leaving it unlinked. Each such mapping is adopted whole,
    unless it touches a linked node. With `leftovers`, nodes that are still unlinked then pair up,
    cheapest first, while a link costs less than either null. The costs are those of `map_forests`.
    """
    link = real_array(link_cost, (mapping.source.n_nodes, mapping.target.n_nodes), "link_cost")
    nulls = null_arrays(null_cost, mapping.source, mapping.target)
    (source, source_nodes), (target, target_nodes) = mapping.tree(0), mapping.tree(1)
    free = np.ones((2, max(link.shape)), np.bool_)
    free[0, mapping.links[:, 0]] = free[1, mapping.links[:, 1]] = False
    tree_link = plain(link.take(source_nodes, 0).take(target_nodes, 1))
    tree_nulls = nulls[0].take(source_nodes), nulls[1].take(target_nodes)
    tree_free = free[0].take(source_nodes), free[1].take(target_nodes)
    try:
        added = _adopt(
            (source.arrays, target.arrays), (source.spans, target.spans), tree_link, tree_nulls, tree_free
        )
    except FloatingPointError:
        explain(link, *nulls)
    if leftovers:
        added = _with_leftovers(added, tree_link, tree_nulls, tree_free)
    added[:, 0], added[:, 1] = source_nodes.take(added[:, 0]), target_nodes.take(added[:, 1])
    return added


def _with_leftovers(
    added: Ints, link: Floats, nulls: tuple[Floats, Floats], free: tuple[Flags, Flags]
) -> Ints:
    limits = np.where(free[0], nulls[0], -np.inf), np.where(free[1], nulls[1], -np.inf)
    cells = np.flatnonzero(link < np.minimum.outer(*limits))
    pairs = []
    for cell in cells[link.take(cells).argsort(stable=True)].tolist():
        i, j = divmod(cell, link.shape[1])
        if free[0][i] and free[1][j]:
            free[0][i] = free[1][j] = False
            pairs.append((i, j))
    return np.concatenate([added, pairs], dtype=np.int32) if pairs else added


@entry
def _adopt(
    trees: tuple[Arrays, Arrays],
    spans: tuple[Ints, Ints],
    link: Floats,
    nulls: tuple[Floats, Floats],
    free: tuple[Flags, Flags],
) -> Ints:
    """The papers' procedure, on two trees numbered in post-order. Clears `free` for what it links."""
    check_values(link, nulls[0], nulls[1])
    weight = np.float64(0)
    sides = new_side(trees[0], nulls[0], weight), new_side(trees[1], nulls[1], weight)
    added, n_added = np.empty((min(link.shape), 2), np.int32), 0
    hopeful = _find_hopeful(sides, link, free)
    queue = _longest_first(trees, sides, spans, free, hopeful)
    if not len(queue):
        return added[:0]
    source, target = sides
    table = fill(source, target, link)
    found, stack = np.empty((len(added), 2), np.int32), np.empty((len(added), 2), np.int32)
    for turn in range(len(queue)):
        which, node = queue[turn, 0], np.int64(queue[turn, 1])
        other = sides[1 - which]
        start, step = (node, table.stride) if which else (node * table.stride, 1)
        cheapest = 0.0
        for partner in range(len(other.alone)):
            cheapest = min(cheapest, table.cells[start + partner * step] + other.alone[partner])
        for partner in range(len(other.alone)):
            if not hopeful[1 - which, partner] or not _is_candidate(
                other, partner, table, start, step, cheapest
            ):
                continue
            i, j = (partner, node) if which else (node, partner)
            n_found = trace(source, target, link, table, i, j, found, stack)
            for index in range(n_found):
                if not (free[0][found[index, 0]] and free[1][found[index, 1]]):
                    n_found = 0
                    break
            for index in range(n_found):
                added[n_added, 0], added[n_added, 1] = found[index, 0], found[index, 1]
                free[0][found[index, 0]] = free[1][found[index, 1]] = False
                n_added += 1
    return added[:n_added]


@inlined
def _is_candidate(side: Side, node: int, table: Table, start: int, step: int, cheapest: float) -> bool:
    """Whether `node` attains `cheapest`, and not merely by the links of a child that was tried before."""
    gain = table.cells[start + node * step]
    if gain + side.alone[node] != cheapest:
        return False
    for child in children_of(side, node):
        if table.cells[start + child * step] == gain and gain + side.alone[child] == cheapest:
            return False
    return True


@part
def _find_hopeful(sides: tuple[Side, Side], link: Floats, free: tuple[Flags, Flags]) -> Flags:
    """Flag the subtrees that hold one end of a link that is both free and worth making."""
    hopeful = np.zeros((2, max(link.shape)), np.bool_)
    source_null, target_null, target_free = sides[0].null, sides[1].null, free[1]
    for i in range(link.shape[0]):
        if free[0][i]:
            for j in range(link.shape[1]):
                if target_free[j] & (link[i, j] < source_null[i] + target_null[j]):
                    hopeful[0, i] = hopeful[1, j] = True
    for which in range(2):
        side = sides[which]
        for node in range(len(side.alone)):
            for index in run(side.child_ptr, node):
                hopeful[which, node] |= hopeful[which, side.children[index]]
    return hopeful


@part
def _longest_first(
    trees: tuple[Arrays, Arrays],
    sides: tuple[Side, Side],
    spans: tuple[Ints, Ints],
    free: tuple[Flags, Flags],
    hopeful: Flags,
) -> Ints:
    """List (side, node) for the free, hopeful nodes: longest first, then the source's first, in pre-order."""
    size = hopeful.shape[1]
    queue, starts = np.empty((2 * size, 2), np.int32), np.zeros(size + 2, np.int32)
    for placing in range(2):  # A counting sort: count, then place.
        for which in range(2):
            for node in preorder(trees[which], sides[which].chosen)[0]:
                if free[which][node] and hopeful[which, node]:
                    rank = size - (spans[which][node, 1] - spans[which][node, 0])
                    if placing:
                        queue[starts[rank], 0], queue[starts[rank], 1] = which, node
                    starts[rank + 1 - placing] += 1
        for rank in range(0 if placing else size + 1):
            starts[rank + 1] += starts[rank]
    return queue[: starts[size + 1]]
