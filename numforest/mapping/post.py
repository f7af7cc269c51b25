"""Non-compositional links: those that the tree constraints forbid (Arase and Tsujii 2020)."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numforest.compiled import inlined, loop, part
from numforest.forest.checks import Floats, Ints
from numforest.forest.walks import Structure, from_block, preorder, restrict
from numforest.mapping.costs import NullCost, check_values, explain, link_array, null_arrays
from numforest.mapping.jit import entry
from numforest.mapping.layout import Table
from numforest.mapping.priced import PricedForest, priced_as_tree, run
from numforest.mapping.solve import Mapping
from numforest.mapping.table import fill
from numforest.mapping.trace import trace


class _Tree(NamedTuple):
    """A chosen tree, numbered in post-order. Node v has alternative v."""

    side: PricedForest
    nodes: Ints  # their numbers in the forest
    top_down: Ints  # the tree's own numbers, in pre-order
    alone: Floats  # the null costs of each subtree
    free: NDArray[np.bool_]  # still unlinked
    hopeful: NDArray[np.bool_]  # over one end of a link that is both free and worth making


def post_process(
    mapping: Mapping, link_cost: ArrayLike, null_cost: NullCost, leftovers: bool = False
) -> Ints:
    """Return more links, [k, 2], between unlinked nodes of the two chosen trees, such as moved phrases.

    Each unlinked node, longest first, looks for the subtrees of the other side that are cheapest to map
    its own subtree to, if that is no dearer than leaving it unlinked. Each such mapping is adopted whole,
    unless it touches a linked node. With `leftovers`, nodes that are still unlinked then pair up,
    cheapest first, while a link costs less than either null. The costs are those of `map_forests`.
    """
    source, target = mapping.source, mapping.target
    link, nulls = link_array(link_cost, source, target), null_arrays(null_cost, source, target)
    free = np.ones(source.n_nodes, np.bool_), np.ones(target.n_nodes, np.bool_)
    free[0].put(mapping.links[:, 0], False)
    free[1].put(mapping.links[:, 1], False)
    chosen = mapping.derivations[0].choices, mapping.derivations[1].choices
    try:
        added, spare = adopt(
            (source.block, target.block), (source.spans, target.spans), chosen, free, link, nulls
        )
    except FloatingPointError:
        explain(link, *nulls)
    if not (leftovers and len(spare)):
        return added
    pairs = []
    for i, j in spare[link[spare[:, 0], spare[:, 1]].argsort(stable=True)].tolist():
        if free[0][i] and free[1][j]:
            free[0][i] = free[1][j] = False
            pairs.append((i, j))
    return np.concatenate([added, pairs], dtype=np.int32)


@entry
def adopt(
    blocks: tuple[Ints, Ints],
    spans: tuple[Ints, Ints],
    chosen: tuple[Ints, Ints],
    free: tuple[NDArray[np.bool_], NDArray[np.bool_]],
    forest_link: Floats,
    nulls: tuple[Floats, Floats],
) -> tuple[Ints, Ints]:
    """Return the links that the papers' procedure adds, then the free pairs cheaper than either null."""
    check_values(forest_link, nulls[0], nulls[1])
    source = _chosen_tree(blocks[0], chosen[0], free[0], nulls[0], forest_link)
    target = _chosen_tree(blocks[1], chosen[1], free[1], nulls[1], forest_link)
    link = np.empty((len(source.nodes), len(target.nodes)), forest_link.dtype)
    for i in range(len(source.nodes)):
        for j in range(len(target.nodes)):
            link[i, j] = forest_link[source.nodes[i], np.uint32(target.nodes[j])]

    added, n_added = np.empty((min(link.shape), 2), np.int32), 0
    if _mark_hopeful(source, target, link):
        # The forests' table speaks of other derivations, so the two trees need one of their own.
        table = fill(source.side, target.side, link)
        stack, queue = np.empty((len(added), 2), np.int32), _longest_first((source, target), spans)
        n_added = _adopt_in_turn((source, target), link, table, queue, added, np.empty_like(stack), stack)
    for index in range(n_added):
        added[index, 0], added[index, 1] = source.nodes[added[index, 0]], target.nodes[added[index, 1]]

    spare = np.empty((_list_spare(source, target, link, added[:0]), 2), np.int32)
    if len(spare):
        _list_spare(source, target, link, spare)
    return added[:n_added], spare


@part
def _chosen_tree(block: Ints, chosen: Ints, free: NDArray[np.bool_], null: Floats, like: Floats) -> _Tree:
    log_weights, _, _, _, order, level_ptr = from_block(block)
    keep, top_down = np.zeros(len(log_weights), np.bool_), preorder(block, chosen)[0]
    for node in top_down:
        keep[chosen[node]] = True
    nodes, _, edge_ptr, child_ptr, children = restrict(block, keep)
    number = np.zeros(len(chosen), np.int32)  # in the tree, plus one
    tree_null, tree_free = np.empty(len(nodes)), np.zeros(len(nodes), np.bool_)
    for index, node in enumerate(nodes):
        number[node], tree_null[index], tree_free[index] = index + 1, null[node], free[node]
    for index, node in enumerate(top_down):
        top_down[index] = number[node] - 1
    # A node's height in the forest serves in the tree too: its children still come earlier.
    tree_order, tree_level_ptr, count = np.empty(len(nodes), np.int32), np.zeros(len(level_ptr), np.int32), 0
    for level in range(len(level_ptr) - 1):
        for node in order[level_ptr[level] : level_ptr[level + 1]]:
            if number[node]:
                tree_order[count] = number[node] - 1
                count += 1
        tree_level_ptr[level + 1] = count
    tree = Structure(log_weights, edge_ptr, child_ptr, children, tree_order, tree_level_ptr)
    side, alone = priced_as_tree(tree, tree_null, np.empty(count, np.int32), like), np.zeros(count)
    for node in range(count):
        for index in run(side.child_ptr, node):
            alone[node] += alone[side.children[index]]
        alone[node] += tree_null[node]
    return _Tree(side, nodes, top_down, alone, tree_free, np.zeros(count, np.bool_))


@loop
def _mark_hopeful(source: _Tree, target: _Tree, link: Floats) -> bool:
    for i in range(link.shape[0]):
        if source.free[i]:
            for j in range(link.shape[1]):
                if target.free[j] & (link[i, j] < source.side.null[i] + target.side.null[j]):
                    source.hopeful[i] = target.hopeful[j] = True
    for tree in (source, target):
        for node in range(len(tree.nodes)):
            for index in run(tree.side.child_ptr, node):
                tree.hopeful[node] |= tree.hopeful[tree.side.children[index]]
    return len(source.nodes) > 0 and source.hopeful[-1]


@part
def _longest_first(trees: tuple[_Tree, _Tree], spans: tuple[Ints, Ints]) -> Ints:
    """List (side, node) for the free, hopeful nodes: longest first, then the source's, then in pre-order."""
    size = len(trees[0].nodes) + len(trees[1].nodes)
    waiting, lengths, n_waiting = np.empty((size, 2), np.int32), np.empty(size, np.int32), 0
    for which in range(2):
        tree = trees[which]
        for node in tree.top_down:
            if tree.free[node] and tree.hopeful[node]:
                span = spans[which][tree.nodes[node]]
                waiting[n_waiting, 0], waiting[n_waiting, 1] = which, node
                lengths[n_waiting] = span[1] - span[0]
                n_waiting += 1

    # A counting sort, as no span has more words than the trees have nodes.
    next_place = np.zeros(size + 1, np.int32)  # by length; at first, how many spans are longer
    for index in range(n_waiting):
        next_place[lengths[index] - 1] += 1
    for length in range(size - 1, -1, -1):
        next_place[length] += next_place[length + 1]
    queue = np.empty((n_waiting, 2), np.int32)
    for index in range(n_waiting):
        place = next_place[lengths[index]]
        queue[place, 0], queue[place, 1] = waiting[index, 0], waiting[index, 1]
        next_place[lengths[index]] += 1
    return queue


@loop
def _adopt_in_turn(
    trees: tuple[_Tree, _Tree], link: Floats, table: Table, queue: Ints, added: Ints, found: Ints, stack: Ints
) -> int:
    (source, target), n_added = trees, 0
    for turn in range(len(queue)):
        which, node = queue[turn, 0], int(np.int64(queue[turn, 1]))
        other = trees[1 - which]
        start, step = (node, table.stride) if which else (node * table.stride, 1)
        cheapest = 0.0
        for partner in range(len(other.nodes)):
            cheapest = min(cheapest, table.cells[start + partner * step] + other.alone[partner])
        for partner in range(len(other.nodes)):
            if other.hopeful[partner] and _is_candidate(other, partner, table.cells[start:], step, cheapest):
                i, j = (partner, node) if which else (node, partner)
                n_found = trace(source.side, target.side, link, table, i, j, found, stack)
                for index in range(n_found):
                    if not (source.free[found[index, 0]] and target.free[found[index, 1]]):
                        n_found = 0
                for index in range(n_found):
                    added[n_added, 0], added[n_added, 1] = found[index, 0], found[index, 1]
                    source.free[found[index, 0]] = target.free[found[index, 1]] = False
                    n_added += 1
    return n_added


@inlined
def _is_candidate(tree: _Tree, node: int, gains: Floats, step: int, cheapest: float) -> bool:
    """Whether `node` attains `cheapest`, and not merely by the links of a child, which was tried before."""
    gain = gains[node * step]
    if gain + tree.alone[node] != cheapest:
        return False
    for index in run(tree.side.child_ptr, node):
        child = tree.side.children[index]
        if gains[child * step] == gain and gain + tree.alone[child] == cheapest:
            return False
    return True


@loop
def _list_spare(source: _Tree, target: _Tree, link: Floats, spare: Ints) -> int:
    """Count the free pairs that cost less than either null, and write them to `spare` unless it is empty."""
    count = 0
    for i in range(link.shape[0]):
        if source.free[i]:
            for j in range(link.shape[1]):
                if target.free[j] & (link[i, j] < min(source.side.null[i], target.side.null[j])):
                    if len(spare):
                        spare[count, 0], spare[count, 1] = source.nodes[i], target.nodes[j]
                    count += 1
    return count
