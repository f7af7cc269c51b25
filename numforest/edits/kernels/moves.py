"""Which edits the search tries on a tree."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from numforest.compiled import inlined, part
from numforest.edits.kernels.trees import (
    DELETE_LEAF,
    DELETE_MERGE,
    DUMMY,
    FIRST,
    INSERT_CHILD,
    INSERT_PARENT,
    LAST,
    LEFT,
    MOVE_SIBLING,
    MOVE_SUBTREE,
    NEW_ROOT,
    NO_SIDE,
    RELABEL_EDGE,
    RELABEL_NODE,
    RIGHT,
    Move,
    Nodes,
    neighbour,
)


@inlined
def _sides(parent: Any) -> range:
    """The sides on which a node may take a child."""
    return range(RIGHT if parent.lemma == DUMMY else LEFT, NO_SIDE)


@part
def count_pairs(nodes: Nodes, tree: NDArray[np.uint16], n_lemmas: int) -> NDArray[np.int16]:
    """Count a tree's [lemma, parent lemma] pairs. The last column has each lemma's total."""
    pairs = np.zeros((n_lemmas, n_lemmas + 1), np.int16)
    for node in tree:
        pairs[nodes[node].lemma, nodes[nodes[node].parent].lemma] += 1
        pairs[nodes[node].lemma, -1] += 1
    return pairs


@part
def useful_moves(
    nodes: Nodes, tree: NDArray[np.uint16], first_target: int, pairs: NDArray[np.int16]
) -> list[Move]:
    """List the edits worth trying on the nodes `tree`, given the target's `pairs` of lemmas."""
    moves: list[Any] = []
    present = count_pairs(nodes, tree, len(pairs))
    target_size = len(nodes) - first_target
    anchored = nodes[nodes[0].first].lemma == DUMMY
    for slot in tree:
        node, this = np.int64(slot), nodes[slot]
        if not this.parent:
            continue
        if not this.first:
            moves.append((DELETE_LEAF, node, 0, NO_SIDE))
        elif not nodes[this.first].after:
            moves.append((DELETE_MERGE, node, 0, NO_SIDE))
        for side in _sides(nodes[this.parent]):
            if not anchored:
                moves.append((NEW_ROOT, node, 0, side))
            last = neighbour(nodes, node, np.int64(this.parent), side, LAST)
            first = neighbour(nodes, node, np.int64(this.parent), side, FIRST)
            if side != this.side or last != this.before:
                moves.append((MOVE_SIBLING, node, LAST, side))
            if first != last and (side != this.side or first != this.before):
                moves.append((MOVE_SIBLING, node, FIRST, side))

    for model in range(first_target, len(nodes)):
        wanted = nodes[model]
        above = nodes[wanted.parent].lemma
        pairs_left = pairs[wanted.lemma, above] - present[wanted.lemma, above]
        # Without the cap on a lemma's total, the search stacks copies of a word to raise K, and gets lost.
        lacking = pairs_left > 0 and present[wanted.lemma, -1] < pairs[wanted.lemma, -1]
        insertable = lacking and not nodes[model - target_size].lemma
        for slot in tree:
            node, this = np.int64(slot), nodes[slot]
            same = this.lemma == wanted.lemma
            if same and this.edge != wanted.edge:
                moves.append((RELABEL_EDGE, node, model, NO_SIDE))
            if nodes[this.parent].lemma == above:
                if (pairs_left >= 0 and this.tag != wanted.tag) if same else lacking:
                    moves.append((RELABEL_NODE, node, model, NO_SIDE))
                if insertable and this.parent:
                    moves.append((INSERT_PARENT, node, model, LEFT))
                    moves.append((INSERT_PARENT, node, model, RIGHT))
            if insertable and this.lemma == above:
                for side in _sides(this):
                    moves.append((INSERT_CHILD, node, model, side))

    for slot in tree:
        for parent in tree:
            if parent == nodes[slot].parent or not pairs[nodes[slot].lemma, nodes[parent].lemma]:
                continue
            ancestor = parent
            while ancestor and ancestor != slot:
                ancestor = nodes[ancestor].parent
            if not ancestor:
                for side in _sides(nodes[parent]):
                    moves.append((MOVE_SUBTREE, np.int64(slot), np.int64(parent), side))
    return moves
