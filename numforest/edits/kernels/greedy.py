"""The greedy search, and the kernel of two trees by itself: what Python calls."""

import heapq
from pathlib import Path

import numpy as np

from numforest.compiled import kernel_across
from numforest.edits.kernels.likeness import HEIGHT_DECAY, WORK, fill_table, kernel_changes, new_table
from numforest.edits.kernels.moves import count_pairs, useful_moves
from numforest.edits.kernels.trees import Move, Nodes, apply_edit, postorder, restore, shape

FOUND, EXHAUSTED, TOO_MANY_STEPS, TOO_MUCH_WORK = range(4)

entry = kernel_across(Path(__file__).parent.glob("*.py"))


@entry
def cross_kernel(nodes: Nodes, first_target: int, n_lemmas: int, run_decay: float) -> float:
    """Return K(source, target)."""
    table = new_table(len(nodes), n_lemmas, run_decay)
    count = postorder(nodes, np.int64(nodes[0].first), table.order)
    return fill_table(nodes, table, count, first_target)[0]


@entry
def search(
    nodes: Nodes, first_target: int, target_root: int, n_lemmas: int, max_steps: int, max_work: int
) -> tuple[int, list[tuple[float, int, Move]]]:
    """Search greedily, always expanding the queued tree c of least H = 1 - K(c,t) / sqrt(K(c,c) K(t,t)).

    Return the outcome and, if FOUND, the edits from last to first, each as (H after it, step, edit). Ties
    go to the earlier step, then the smaller edit. The queue holds edits, not trees: a tree is rebuilt
    from the source when its turn comes. `nodes` is overwritten.
    """
    table = new_table(len(nodes), n_lemmas, 1.0)
    source, expanded = nodes.copy(), nodes.copy()
    target = table.order[: postorder(nodes, target_root, table.order)].copy()
    target_norm = np.sqrt(fill_table(nodes, table, len(target), len(nodes))[1])
    pairs = count_pairs(nodes, target, n_lemmas)

    queue = [(1.0, -1, (0, 0, 0, 0))]
    steps, path = queue[:0], queue[:0]
    seen = set()
    while queue:
        best = heapq.heappop(queue)
        path.clear()
        link = best
        while link[1] >= 0:
            path.append(link)
            link = steps[link[1]]
        restore(nodes, source, first_target)
        for index in range(len(path) - 1, -1, -1):
            apply_edit(nodes, path[index][2], len(target))

        tree = table.order[: postorder(nodes, np.int64(nodes[0].first), table.order)]
        fingerprint, arrived = 0, len(tree) == len(target)
        for index, node in enumerate(tree):
            fingerprint = hash((fingerprint, shape(nodes[node])))
            arrived = arrived and shape(nodes[node]) == shape(nodes[target[index]])
        if arrived:
            return FOUND, path
        if fingerprint in seen:
            continue
        if len(steps) == max_steps:
            return TOO_MANY_STEPS, queue[:0]
        seen.add(fingerprint)
        steps.append(best)

        moves = useful_moves(nodes, tree, first_target, pairs)
        cross, own = fill_table(nodes, table, len(tree), first_target)
        restore(expanded, nodes, first_target)
        for move in moves:
            more_cross, more_own = kernel_changes(nodes, table, move, first_target)
            restore(nodes, expanded, first_target)
            # No tree's K(c,c) is below μ, but a difference of huge sums can be.
            norm = np.sqrt(max(own + more_own, HEIGHT_DECAY)) * target_norm
            # Rounded, so that the order of a sum does not decide a tie.
            distance = np.rint((1 - (cross + more_cross) / norm) * 1e12) / 1e12
            heapq.heappush(queue, (distance, len(steps) - 1, move))
            table.counters[WORK] += first_target
            if table.counters[WORK] > max_work:
                return TOO_MUCH_WORK, queue[:0]
    return EXHAUSTED, queue
