"""The checks that every forest passes once, so that no kernel has to make them again."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numforest.compiled import kernel
from numforest.errors import InputError

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]

# Far beyond any real score, yet sums of such numbers do not overflow even float32.
LARGEST = 1e30

_SOUND, _POINTERS, _SPAN, _ROOT, _BARREN, _WEIGHT, _CHILD, _WORD, _TILING, _CYCLE = range(10)
_PROBLEMS = {
    _SPAN: "{node} is empty or lies outside the {n_tokens} tokens",
    _ROOT: "the root (the last node), {node}, does not cover all {n_tokens} tokens",
    _BARREN: "{node} has no alternative; a word's node needs one with no children",
    _WEIGHT: "an alternative of {node} has the log weight {weight}; it must be a finite number",
    _CHILD: "an alternative of {node} refers to a missing node: its children are {children}",
    _WORD: "an alternative of {node} has no children, which only a node over one word may",
    _TILING: "the children of {node} do not tile it from left to right: they cover {child_spans}",
    _CYCLE: "{node} is part of a cycle",
}


class ForestError(InputError):
    """A malformed forest. `node` and `alternative` number the culprit, where there is one."""

    node: int | None = None
    alternative: int | None = None


def frozen(values: ArrayLike, dtype: type, name: str, columns: int = 0) -> NDArray[Any]:
    """Return a copy that nobody can make writable again: a list, or a table of `columns` columns."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise ForestError(f"{name} must be a regular array of numbers") from None
    if array.size and (array.ndim == 0 or array.shape[1:] != ((columns,) if columns else ())):
        raise ForestError(f"{name} has the wrong shape, {array.shape}")
    if array.dtype != dtype and array.size:
        whole = dtype is np.int32
        if array.dtype.kind not in ("iu" if whole else "iuf"):
            raise ForestError(f"{name} must hold {'integers' if whole else 'numbers'}, not {array.dtype}")
        given, array = array, array.astype(dtype)
        if whole and (array != given).any():
            raise ForestError(f"{name} holds a number that is out of range")
    copy: NDArray[Any] = np.frombuffer(array.tobytes(), dtype)
    return copy.reshape(-1, columns) if columns else copy


def check_and_sort(
    n_tokens: int,
    labels: Sequence[str],
    spans: Ints,
    edge_ptr: Ints,
    child_ptr: Ints,
    children: Ints,
    log_weights: Floats,
) -> tuple[Ints, Ints]:
    """Return the nodes that the root reaches, by height, and the range of each height among them."""
    if len(labels) != len(spans):
        raise ForestError(f"there are {len(labels)} labels but {len(spans)} spans")
    if n_tokens and not labels:
        raise ForestError(f"there are {n_tokens} tokens but no nodes")
    problem, node, edge = _find_fault(n_tokens, spans, edge_ptr, child_ptr, children, log_weights)
    if problem == _POINTERS:
        raise ForestError(
            "edge_ptr needs one entry per node and child_ptr one per log weight, plus one each; "
            "they must rise from 0 to the number of log weights and of children"
        )
    if problem == _SOUND:
        node, edge, order, level_ptr = _sort_by_height(edge_ptr, child_ptr, children)
        if node < 0:
            return order, level_ptr
        problem = _CYCLE
    below = children[child_ptr[edge] : child_ptr[edge + 1]].tolist() if edge >= 0 else []
    error = ForestError(
        _PROBLEMS[problem].format(
            node=f"node {node} ({labels[node]} over tokens {spans[node, 0]}:{spans[node, 1]})",
            n_tokens=n_tokens,
            weight=log_weights[edge] if edge >= 0 else None,
            children=below,
            child_spans=" ".join(f"{spans[c, 0]}:{spans[c, 1]}" for c in below if 0 <= c < len(spans)),
        )
    )
    error.node, error.alternative = node, edge if edge >= 0 else None
    raise error


@kernel
def _find_fault(
    n_tokens: int, spans: Ints, edge_ptr: Ints, child_ptr: Ints, children: Ints, log_weights: Floats
) -> tuple[int, int, int]:
    """Return the first problem, its node and its alternative (-1 for none). Trusts nothing."""
    n_nodes, n_edges = len(spans), len(log_weights)
    for pointers, count, total in ((edge_ptr, n_nodes, n_edges), (child_ptr, n_edges, len(children))):
        if len(pointers) != count + 1 or pointers[0] != 0 or pointers[count] != total:
            return _POINTERS, -1, -1
        for index in range(count):
            if pointers[index] > pointers[index + 1]:
                return _POINTERS, -1, -1
    for node in range(n_nodes):
        if not 0 <= spans[node, 0] < spans[node, 1] <= n_tokens:
            return _SPAN, node, -1
    for node in range(n_nodes):
        start, end = spans[node, 0], spans[node, 1]
        if edge_ptr[node] == edge_ptr[node + 1]:
            return _BARREN, node, -1
        for edge in range(edge_ptr[node], edge_ptr[node + 1]):
            if not abs(log_weights[edge]) <= LARGEST:
                return _WEIGHT, node, edge
            reached = start
            for index in range(child_ptr[edge], child_ptr[edge + 1]):
                child = children[index]
                if not 0 <= child < n_nodes:
                    return _CHILD, node, edge
                if spans[child, 0] != reached:
                    return _TILING, node, edge
                reached = spans[child, 1]
            if reached == start and end - start != 1:
                return _WORD, node, edge
            if reached != start and reached != end:
                return _TILING, node, edge
    if n_nodes and spans[n_nodes - 1, 1] - spans[n_nodes - 1, 0] != n_tokens:
        return _ROOT, n_nodes - 1, -1
    return _SOUND, -1, -1


@kernel
def _sort_by_height(edge_ptr: Ints, child_ptr: Ints, children: Ints) -> tuple[int, int, Ints, Ints]:
    """Return a node and an alternative on a cycle (-1 for none), then `order` and `level_ptr`."""
    n_nodes = len(edge_ptr) - 1
    unseen, open_ = -1, -2
    height, cursor = np.empty(n_nodes, np.int32), np.empty(n_nodes, np.int32)
    stack, finished = np.empty(n_nodes, np.int32), np.empty(n_nodes, np.int32)
    for node in range(n_nodes):
        height[node], cursor[node] = unseen, child_ptr[edge_ptr[node]]
    n_finished = n_reached = 0
    for top in range(n_nodes - 1, -1, -1):
        if height[top] != unseen:
            continue
        stack[0], height[top], depth = top, open_, 1
        while depth:
            node = stack[depth - 1]
            first, last = child_ptr[edge_ptr[node]], child_ptr[edge_ptr[node + 1]]
            if cursor[node] == last:
                height[node] = 0
                for index in range(first, last):
                    height[node] = max(height[node], height[children[index]] + 1)
                finished[n_finished] = node
                n_finished, depth = n_finished + 1, depth - 1
                continue
            child = children[cursor[node]]
            if height[child] == open_:
                edge = edge_ptr[node] + 0
                while child_ptr[edge + 1] <= cursor[node]:
                    edge += 1
                return node, edge, stack, stack
            cursor[node] += 1
            if height[child] == unseen:
                stack[depth], height[child] = child, open_
                depth += 1
        if top == n_nodes - 1:
            n_reached = n_finished

    n_levels = height[n_nodes - 1] + 1 if n_nodes else 0
    order, level_ptr = np.empty(n_reached, np.int32), np.zeros(n_levels + 1, np.int32)
    for index in range(n_reached):
        level_ptr[height[finished[index]]] += 1
    for level in range(n_levels):
        level_ptr[level + 1] += level_ptr[level]
    for index in range(n_reached - 1, -1, -1):
        node = finished[index]
        level_ptr[height[node]] -= 1
        order[level_ptr[height[node]]] = node
    return -1, -1, order, level_ptr
