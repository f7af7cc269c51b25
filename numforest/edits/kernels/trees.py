"""Dependency trees as linked records, and the nine edits on them.

One array of `NODE` records holds both trees, for a source of n nodes and a target of m:

    0                   above the root of the tree being edited; also "no node"
    1 .. n              the source's nodes
    n+1 .. n+m          room for inserted nodes: a copy of target node t goes to t - m
    n+m+1 .. n+2m       the target's nodes, never changed

An edit is (operation, node, argument, side). The argument is the target node whose labels are copied,
the new parent of a moved subtree, or FIRST or LAST for a moved sibling.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from numforest.compiled import inlined, kernel, loop

(
    INSERT_CHILD,
    INSERT_PARENT,
    DELETE_LEAF,
    DELETE_MERGE,
    RELABEL_NODE,
    RELABEL_EDGE,
    MOVE_SUBTREE,
    NEW_ROOT,
    MOVE_SIBLING,
) = range(9)
LEFT, RIGHT, NO_SIDE = range(3)
LAST, FIRST = range(2)  # Farthest from the parent, and nearest.
ABSENT, DUMMY = range(2)  # The lemmas of an unused slot and of the dummy root.
# A row of Δ holds for the tree as it is; or an edit has touched it; or it has been computed again since.
VALID, STALE, REFILLED = range(3)

# `before`, `after` and `first` link siblings and children. A node's row of Δ has `kept` entries from the
# expanded tree, then those of the edit being scored, up to `filled`. `row` is the row's state.
_FIELDS = "lemma tag edge side parent before after first kept filled row inserted_edge"
NODE = np.dtype([(field, np.uint16) for field in _FIELDS.split()])

Nodes = Any  # An array of NODE.
Slot = Any  # A position in that array, as Python's or NumPy's integer.
Move = tuple[int, int, int, int]


@inlined
def _detach(nodes: Nodes, node: int) -> None:
    this = nodes[node]
    if this.before:
        nodes[this.before].after = this.after
    else:
        nodes[this.parent].first = this.after
    if this.after:
        nodes[this.after].before = this.before


@inlined
def _attach(nodes: Nodes, node: int, parent: int, side: int, before: int) -> None:
    this = nodes[node]
    this.parent, this.side, this.before = parent, side, before
    if before:
        this.after, nodes[before].after = nodes[before].after, node
    else:
        this.after, nodes[parent].first = nodes[parent].first, node
    if this.after:
        nodes[this.after].before = node


@loop
def neighbour(nodes: Nodes, node: Slot, parent: Slot, side: int, position: int) -> int:
    """Return the child that `node` would follow as the FIRST or LAST on one side of `parent`."""
    if side == LEFT and position == LAST:
        return 0
    before, child = 0, nodes[parent].first
    while child and (nodes[child].side == LEFT or position == LAST):
        if child != node:
            before = child
        child = nodes[child].after
    return before


@kernel
def plant(nodes: Nodes, start: int, columns: NDArray[np.int64], dummy_root: bool) -> int:
    """Write a tree's words from slot `start` on, then its dummy root if any, and return its root.

    The rows of `columns` are lemma, tag, edge, edge when inserted, and head (-1 for a sentence's root).
    """
    root = start + columns.shape[1]
    if dummy_root:
        nodes[root].lemma, nodes[root].side = DUMMY, NO_SIDE
    for word in range(columns.shape[1] - 1, -1, -1):
        this, head = nodes[start + word], columns[4, word]
        this.lemma, this.tag, this.edge, this.inserted_edge = columns[:4, word]
        if head >= 0 or dummy_root:
            _attach(
                nodes, start + word, start + head if head >= 0 else root, LEFT if word < head else RIGHT, 0
            )
        else:
            root, this.side = start + word, NO_SIDE
    return root


@loop
def apply_edit(nodes: Nodes, move: Move, target_size: int) -> tuple[int, int]:
    """Make an edit. Return two nodes which, with their ancestors, are all those whose Δ may change."""
    operation, node, argument, side = move
    this = nodes[node]
    parent, place, before = int(this.parent), int(this.side), int(this.before)
    if operation == RELABEL_NODE:
        this.lemma, this.tag = nodes[argument].lemma, nodes[argument].tag
    elif operation == RELABEL_EDGE:
        this.edge = nodes[argument].edge
    elif operation <= INSERT_PARENT:
        new, model = argument - target_size, nodes[argument]
        nodes[new].lemma, nodes[new].tag, nodes[new].edge = model.lemma, model.tag, model.inserted_edge
        if operation == INSERT_CHILD:
            _attach(nodes, new, node, side, neighbour(nodes, new, node, side, LAST))
            return new, 0
        _detach(nodes, node)
        _attach(nodes, new, parent, place, before)
        _attach(nodes, node, new, side, 0)
    elif operation <= DELETE_MERGE:
        child = int(this.first)
        _detach(nodes, node)
        this.lemma, this.first = ABSENT, 0
        if child:
            _attach(nodes, child, parent, place, before)
        return child, parent
    elif operation == NEW_ROOT:
        root = int(nodes[0].first)
        _detach(nodes, node)
        _detach(nodes, root)
        _attach(nodes, node, 0, NO_SIDE, 0)
        _attach(nodes, root, node, side, neighbour(nodes, root, node, side, LAST))
    else:
        new_parent, position = (argument, LAST) if operation == MOVE_SUBTREE else (parent, argument)
        _detach(nodes, node)
        _attach(nodes, node, new_parent, side, neighbour(nodes, node, new_parent, side, position))
    return node, parent


@loop
def postorder(nodes: Nodes, root: Slot, order: NDArray[np.uint16]) -> int:
    """Write the nodes under `root` to `order`, and return how many they are."""
    count, node = 0, root
    while True:
        while nodes[node].first:
            node = nodes[node].first
        while node != root and not nodes[node].after:
            order[count] = node
            count, node = count + 1, nodes[node].parent
        order[count] = node
        count += 1
        if node == root:
            return count
        node = nodes[node].after


@inlined
def shape(node: Any) -> tuple[int, int, int, int, bool, bool]:
    """What a node adds to its tree's identity: in postorder, these determine the tree."""
    return node.lemma, node.tag, node.edge, node.side, node.first > 0, node.before > 0


@inlined
def restore(nodes: Nodes, saved: Nodes, stop: int) -> None:
    for node in range(stop):
        nodes[node] = saved[node]
