"""The tree kernel K, a sum over the table Δ of node pairs, and how an edit changes it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from numforest.compiled import inlined, loop, part
from numforest.edits.kernels.trees import (
    ABSENT,
    REFILLED,
    STALE,
    VALID,
    Move,
    Nodes,
    apply_edit,
)

HEIGHT_DECAY = 0.25  # The paper's μ.
TICK, WORK = range(2)


class Table(NamedTuple):
    """The non-zero values of Δ, a row for each node, and the scratch space that fills them."""

    columns: NDArray[np.uint16]  # [node, entry] the other node
    values: NDArray[np.float64]  # [node, entry]
    first_with: NDArray[np.uint16]  # [lemma] a node that has it
    next_with: NDArray[np.uint16]  # [node] the next node with the same lemma
    order: NDArray[np.uint16]  # the changed nodes, children before parents
    sums: NDArray[np.float64]  # [node] the row being summed, zero between rows
    touched: NDArray[np.uint16]  # where `sums` is not zero
    runs: NDArray[np.float64]  # [tick % 2, node] R of the last two children
    run_ticks: NDArray[np.int64]  # [tick % 2, node] the tick that wrote `runs`
    counters: NDArray[np.int64]  # at TICK, the steps from child to child; at WORK, the entries visited
    run_decay: float  # λ²


@part
def new_table(size: int, n_lemmas: int, run_decay: float) -> Table:
    return Table(
        np.empty((size, 2 * size), np.uint16),
        np.empty((size, 2 * size), np.float64),
        np.zeros(n_lemmas, np.uint16),
        np.zeros(size, np.uint16),
        np.zeros(size, np.uint16),
        np.zeros(size, np.float64),
        np.zeros(size + 1, np.uint16),
        np.zeros((2, size), np.float64),
        np.zeros((2, size), np.int64),
        np.zeros(2, np.int64),
        run_decay,
    )


@inlined
def _similarity(a: Any, b: Any) -> float:
    """The paper's s, for nodes of one lemma."""
    return 0.25 * (1 + (a.tag == b.tag) + (a.edge == b.edge) + (a.side == b.side))


@inlined
def _add(table: Table, touched: int, node: int, value: float) -> int:
    table.touched[touched] = node
    touched += table.sums[node] == 0
    table.sums[node] += value
    return touched


@inlined
def _append(nodes: Nodes, table: Table, row: int, column: int, value: float) -> None:
    entry = nodes[row].filled
    table.columns[row, entry], table.values[row, entry] = column, value
    nodes[row].filled = entry + 1


@loop
def _fill_rows(nodes: Nodes, table: Table, start: int, stop: int, first_target: int) -> tuple[float, float]:
    """Compute Δ for the changed nodes `order[start:stop]`; return what they add to K(c,t) and K(c,c).

        R[i,j] = λ² Δ(a.child[i], b.child[j]) (1 + R[i-1,j-1])
        Δ(a,b) = μ (λ² s(a,b) + Σ R[i,j])

    Δ is sparse, so each non-zero entry of a child's row is pushed to the parent of its column. A pair
    of changed nodes is computed by the later one, and every entry is written to both nodes' rows.
    """
    cross = own = 0.0
    tick, work = table.counters[TICK], table.counters[WORK]
    for position in range(start, stop):
        node = table.order[position]
        this = nodes[node]
        this.row = REFILLED
        touched = 0
        other = table.first_with[this.lemma]
        while other:
            if nodes[other].row == VALID:
                touched = _add(table, touched, other, _similarity(this, nodes[other]))
            other = table.next_with[other]
        for earlier in range(start, position + 1):
            other = table.order[earlier]
            if nodes[other].lemma == this.lemma:
                touched = _add(table, touched, other, _similarity(this, nodes[other]))

        child = this.first
        tick += 2
        while child:
            tick += 1
            now = tick & 1
            kept = nodes[child].kept
            work += nodes[child].filled
            for entry in range(kept if nodes[child].row != VALID else 0, nodes[child].filled):
                column = table.columns[child, entry]
                that = nodes[column]
                if entry < kept and that.row != VALID:
                    continue
                run = table.values[child, entry]
                if table.run_ticks[1 - now, that.before] == tick - 1:
                    run *= 1 + table.run_decay * table.runs[1 - now, that.before]
                table.runs[now, column], table.run_ticks[now, column] = run, tick
                touched = _add(table, touched, that.parent, run)
            child = nodes[child].after

        for index in range(touched):
            other = table.touched[index]
            value = HEIGHT_DECAY * table.run_decay * table.sums[other]
            table.sums[other] = 0
            if other == 0 or value == 0 or nodes[other].row == STALE:
                continue
            _append(nodes, table, node, other, value)
            if other >= first_target:
                cross += value
            elif other == node:
                own += value
            else:
                own += 2 * value
                _append(nodes, table, other, node, value)
        work += touched + position - start
    table.counters[TICK], table.counters[WORK] = tick, work
    return cross, own


@loop
def fill_table(nodes: Nodes, table: Table, count: int, first_target: int) -> tuple[float, float]:
    """Compute K(c,t) and K(c,c) afresh for the tree `order[:count]`, keeping Δ for its edits."""
    table.first_with[:] = 0
    for node in range(first_target, len(nodes)):
        table.next_with[node], table.first_with[nodes[node].lemma] = table.first_with[nodes[node].lemma], node
    for node in table.order[:count]:
        table.next_with[node], table.first_with[nodes[node].lemma] = table.first_with[nodes[node].lemma], node
        nodes[node].row, nodes[node].kept, nodes[node].filled = STALE, 0, 0
    totals = _fill_rows(nodes, table, 0, count, first_target)
    for node in table.order[:count]:
        nodes[node].row, nodes[node].kept = VALID, nodes[node].filled
    return totals


@loop
def kernel_changes(nodes: Nodes, table: Table, move: Move, first_target: int) -> tuple[float, float]:
    """Make an edit, and return how K(c,t) and K(c,c) change. Only the rows above the edit are redone."""
    seeds = apply_edit(nodes, move, len(nodes) - first_target)
    start = stop = len(table.order) - 1
    for seed in seeds:
        node = seed
        while node and nodes[node].row == VALID:
            nodes[node].row = STALE
            start, node = start - 1, nodes[node].parent
        end = start
        while seed != node:
            table.order[end] = seed
            end, seed = end + 1, nodes[seed].parent

    deleted = nodes[move[1]].lemma == ABSENT
    if deleted:
        nodes[move[1]].row = STALE
    table.order[stop] = move[1]
    lost_cross = lost_own = 0.0
    for position in range(start, stop + deleted):
        node = table.order[position]
        for entry in range(nodes[node].kept):
            other, value = table.columns[node, entry], table.values[node, entry]
            if other >= first_target:
                lost_cross += value
            else:
                lost_own += value if nodes[other].row != VALID else 2 * value
    cross, own = _fill_rows(nodes, table, start, stop, first_target)
    return cross - lost_cross, own - lost_own
