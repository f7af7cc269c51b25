"""Compiled passes over one checked forest. `order` lists the reachable nodes, children first."""

import struct
from typing import Any, NamedTuple

import numpy as np
from numba import carray, types
from numba.extending import intrinsic, register_jitable
from numpy.typing import NDArray

from numforest.compiled import IS_COMPILED, kernel
from numforest.forest.checks import Floats, Ints

_HEADER = struct.Struct("6i")  # the six arrays' lengths, in the order in which they follow it


class Structure(NamedTuple):
    """A forest without its labels and spans."""

    log_weights: Floats  # first in a block, where it is aligned to 8 bytes
    edge_ptr: Ints
    child_ptr: Ints
    children: Ints
    order: Ints  # the reachable nodes, by height
    level_ptr: Ints  # height -> range of `order`


def to_block(structure: Structure) -> Ints:
    """Put a structure into one read-only array, which Numba takes faster than six."""
    return np.frombuffer(b"".join((_HEADER.pack(*map(len, structure)), *structure)), np.int32)  # type: ignore[arg-type]


@intrinsic
def _pointer(typing: Any, array: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.make_array(array)(context, builder, arguments[0]).data

    return types.CPointer(array.dtype)(array), emit


@register_jitable
def from_block(block: Ints) -> Structure:
    """`views_of` for kernels. They are not reference-counted, so must not outlive the call from Python."""
    if IS_COMPILED:
        block = carray(_pointer(block), len(block))  # type: ignore[call-arg]
    return views_of(block)


@register_jitable
def views_of(block: Ints) -> Structure:
    """Undo `to_block`, with no copy."""
    # Each name is where that array starts.
    edge_ptr = 6 + 2 * block[0]
    child_ptr = edge_ptr + block[1]
    children = child_ptr + block[2]
    order = children + block[3]
    level_ptr = order + block[4]
    return Structure(
        log_weights=block[6:edge_ptr].view(np.float64),
        edge_ptr=block[edge_ptr:child_ptr],
        child_ptr=block[child_ptr:children],
        children=block[children:order],
        order=block[order:level_ptr],
        level_ptr=block[level_ptr:],
    )


@kernel
def regrets(block: Ints) -> tuple[Ints, Floats]:
    """Return each node's best alternative (the first of equals) and each alternative's regret.

    The regret is how far the best tree that uses the alternative falls short of the best tree of all:
    its max-marginal, as a distance. It is exactly 0 on the best tree and infinite where unreachable.
    """
    log_weights, edge_ptr, child_ptr, children, order, _ = from_block(block)
    n_nodes = len(edge_ptr) - 1
    best_edge = np.zeros(n_nodes, np.int32)
    inside, node_regret = np.full(n_nodes, -np.inf), np.full(n_nodes, np.inf)
    score, regret = np.full(len(log_weights), np.inf), np.full(len(log_weights), np.inf)
    for node in order:
        for edge in range(edge_ptr[node], edge_ptr[node + 1]):
            score[edge] = log_weights[edge]
            for index in range(child_ptr[edge], child_ptr[edge + 1]):
                score[edge] += inside[children[index]]
            if score[edge] > inside[node]:
                inside[node], best_edge[node] = score[edge], edge
    if n_nodes:
        node_regret[n_nodes - 1] = 0.0
    for position in range(len(order) - 1, -1, -1):
        node = order[position]
        for edge in range(edge_ptr[node], edge_ptr[node + 1]):
            regret[edge] = node_regret[node] + (inside[node] - score[edge])
            for index in range(child_ptr[edge], child_ptr[edge + 1]):
                node_regret[children[index]] = min(node_regret[children[index]], regret[edge])
    return best_edge, regret


@kernel
def restrict(block: Ints, keep: NDArray[np.bool_]) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Drop the alternatives not in `keep`, and the nodes that the root then cannot reach.

    Returns the old numbers of the remaining nodes (in post-order) and alternatives, then the new
    edge_ptr, child_ptr and children.
    """
    _, edge_ptr, child_ptr, children, _, _ = from_block(block)
    n_nodes = len(edge_ptr) - 1
    number = np.zeros(n_nodes, np.int32)  # The new number, plus one.
    nodes, edges = np.empty(n_nodes, np.int32), np.empty(len(keep), np.int32)
    new_edge_ptr, new_child_ptr = np.zeros(n_nodes + 1, np.int32), np.zeros(len(keep) + 1, np.int32)
    new_children, stack = np.empty(len(children), np.int32), np.empty(len(children) + 1, np.int32)
    stack[0], depth = n_nodes - 1, min(n_nodes, 1)
    kept_nodes = kept_edges = kept_children = 0
    while depth:
        node, waiting = stack[depth - 1], depth
        if number[node]:
            depth -= 1
            continue
        for edge in range(edge_ptr[node + 1] - 1, edge_ptr[node] - 1, -1):
            for index in range(child_ptr[edge + 1] - 1, child_ptr[edge] - 1, -1):
                if keep[edge] and not number[children[index]]:
                    stack[depth] = children[index]
                    depth += 1
        if depth > waiting:
            continue
        for edge in range(edge_ptr[node], edge_ptr[node + 1]):
            if keep[edge]:
                for index in range(child_ptr[edge], child_ptr[edge + 1]):
                    new_children[kept_children] = number[children[index]] - 1
                    kept_children += 1
                edges[kept_edges] = edge
                kept_edges += 1
                new_child_ptr[kept_edges] = kept_children
        nodes[kept_nodes] = node
        kept_nodes += 1
        number[node], new_edge_ptr[kept_nodes] = kept_nodes, kept_edges
    return (
        nodes[:kept_nodes],
        edges[:kept_edges],
        new_edge_ptr[: kept_nodes + 1],
        new_child_ptr[: kept_edges + 1],
        new_children[:kept_children],
    )


@kernel
def preorder(block: Ints, chosen: Ints) -> tuple[Ints, Ints]:
    """Walk the tree in which each node takes the alternative `chosen[node]`.

    Returns its nodes in pre-order, and how many brackets close after each: 0 unless it is a leaf.
    """
    _, edge_ptr, child_ptr, children, _, _ = from_block(block)
    n_nodes = len(edge_ptr) - 1
    nodes, closings = np.empty(n_nodes, np.int32), np.zeros(n_nodes, np.int32)
    stack, owed = np.empty(n_nodes + 1, np.int32), np.empty(n_nodes + 1, np.int32)
    stack[0], owed[0], depth, count = n_nodes - 1, 1, min(n_nodes, 1), 0
    while depth:
        depth -= 1
        node, to_close = stack[depth], owed[depth]
        first, last = child_ptr[chosen[node]], child_ptr[chosen[node] + 1]
        nodes[count], closings[count] = node, to_close if first == last else 0
        count += 1
        for index in range(last - 1, first - 1, -1):
            stack[depth], owed[depth] = children[index], to_close + 1 if index == last - 1 else 1
            depth += 1
    return nodes[:count], closings[:count]
