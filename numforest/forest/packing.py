"""Packing a k-best list into one forest."""

import math
from collections.abc import Sequence
from typing import Protocol

from numforest.errors import InputError
from numforest.forest.brackets import Alternative, Node
from numforest.forest.checks import Ints

# A label, a span, and the height in a unary chain, which keeps S over S from becoming a cycle.
_Key = tuple[str, int, int, int]
_ROOT_HEIGHT = -1


class Tree(Protocol):
    """What packing reads of a `Forest` with one alternative a node."""

    tokens: list[str]
    labels: list[str]
    spans: Ints
    child_ptr: Ints
    children: Ints
    order: Ints

    @property
    def root(self) -> int: ...


def pack_trees(trees: Sequence[Tree], scores: Sequence[float]) -> tuple[list[Node], list[Alternative]]:
    """Share the nodes of `trees`, which all have the same tokens, and weigh their alternatives.

    An alternative weighs the best score of a tree that holds it, less the best score of a tree that
    holds its node. So the best tree scores 0 and none scores more. If the parser's scores are sums over
    alternatives, the weights telescope, and every tree scores exactly its distance from the best.
    """
    if len(scores) != len(trees) or not all(map(math.isfinite, scores)):
        raise InputError(f"expected a finite score for each of {len(trees)} trees, got {list(scores)}")
    for rank, tree in enumerate(trees, 1):
        if tree.tokens != trees[0].tokens:
            raise InputError(f"tree {rank} of a k-best list has other words than the first")
    if not trees[0].tokens:
        return [], []
    root_labels = {tree.labels[-1] for tree in trees}
    shared_root = len(root_labels) == 1
    root = (root_labels.pop() if shared_root else "ROOT", 0, len(trees[0].tokens), _ROOT_HEIGHT)

    best: dict[_Key, dict[tuple[_Key, ...], float]] = {}
    for score, tree in sorted(zip(scores, trees, strict=True), key=lambda scored: -scored[0]):
        spans, child_ptr, children = tree.spans.tolist(), tree.child_ptr.tolist(), tree.children.tolist()
        keys: dict[int, _Key] = {}
        for node in tree.order.tolist():
            below = tuple(keys[child] for child in children[child_ptr[node] : child_ptr[node + 1]])
            key = (
                tree.labels[node],
                spans[node][0],
                spans[node][1],
                below[0][3] + 1 if len(below) == 1 else 0,
            )
            keys[node] = root if shared_root and node == tree.root else key
            best.setdefault(keys[node], {}).setdefault(below, score)
        if not shared_root:
            best.setdefault(root, {}).setdefault((keys[tree.root],), score)

    best[root] = best.pop(root)
    numbers = {key: number for number, key in enumerate(best)}
    alternatives: list[Alternative] = []
    for key, ways in best.items():
        top = max(ways.values())
        alternatives += [
            (numbers[key], [numbers[k] for k in way], score - top) for way, score in ways.items()
        ]
    return [key[:3] for key in best], alternatives
