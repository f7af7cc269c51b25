"""The compiled search of Heilman and Smith (2010), with the corrected tree kernel of their errata.

One array of `NODE` records holds both trees, for a source of n nodes and a target of m:

    0                   above the root of the tree being edited; also "no node"
    1 .. n              the source's nodes
    n+1 .. n+m          room for inserted nodes: a copy of target node t goes to t - m
    n+m+1 .. n+2m       the target's nodes, never changed

An edit is (operation, node, argument, side). The argument is the target node whose labels are copied,
the new parent of a moved subtree, or FIRST or LAST for a moved sibling.
"""

import heapq
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from numforest.compiled import inlined, kernel, loop, part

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
FOUND, EXHAUSTED, TOO_MANY_STEPS, TOO_MUCH_WORK = range(4)

HEIGHT_DECAY = 0.25  # The paper's μ.

# `before`, `after` and `first` link siblings and children. A node's row of Δ has `kept` entries from the
# expanded tree, then those of the edit being scored, up to `filled`. `changed` marks the rows to redo.
_FIELDS = "lemma tag edge side parent before after first kept filled changed inserted_edge"
NODE = np.dtype([(field, np.uint16) for field in _FIELDS.split()])

Nodes = Any  # An array of NODE.
Slot = Any  # A position in that array, as Python's or NumPy's integer.
Move = tuple[int, int, int, int]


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
    counters: NDArray[np.int64]  # [2] ticks from child to child, and work: the entries visited
    run_decay: float  # λ²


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
def _neighbour(nodes: Nodes, node: Slot, parent: Slot, side: int, position: int) -> int:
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
def _apply(nodes: Nodes, move: Move, target_size: int) -> tuple[int, int]:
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
            _attach(nodes, new, node, side, _neighbour(nodes, new, node, side, LAST))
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
        _attach(nodes, root, node, side, _neighbour(nodes, root, node, side, LAST))
    else:
        new_parent, position = (argument, LAST) if operation == MOVE_SUBTREE else (parent, argument)
        _detach(nodes, node)
        _attach(nodes, node, new_parent, side, _neighbour(nodes, node, new_parent, side, position))
    return node, parent


@loop
def _postorder(nodes: Nodes, root: Slot, order: NDArray[np.uint16]) -> int:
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
def _shape(node: Any) -> tuple[int, int, int, int, bool, bool]:
    """What a node adds to its tree's identity: in postorder, these determine the tree."""
    return node.lemma, node.tag, node.edge, node.side, node.first > 0, node.before > 0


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
    tick, work = table.counters[0], table.counters[1]
    for position in range(start, stop):
        node = table.order[position]
        this = nodes[node]
        this.changed = 2
        touched = 0
        other = table.first_with[this.lemma]
        while other:
            if not nodes[other].changed:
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
            for entry in range(kept if nodes[child].changed else 0, nodes[child].filled):
                column = table.columns[child, entry]
                that = nodes[column]
                if entry < kept and that.changed:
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
            if other == 0 or value == 0 or nodes[other].changed == 1:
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
    table.counters[0], table.counters[1] = tick, work
    return cross, own


@loop
def _fill_table(nodes: Nodes, table: Table, count: int, first_target: int) -> tuple[float, float]:
    """Compute K(c,t) and K(c,c) afresh for the tree `order[:count]`, keeping Δ for its edits."""
    table.first_with[:] = 0
    for node in range(first_target, len(nodes)):
        table.next_with[node], table.first_with[nodes[node].lemma] = table.first_with[nodes[node].lemma], node
    for node in table.order[:count]:
        table.next_with[node], table.first_with[nodes[node].lemma] = table.first_with[nodes[node].lemma], node
        nodes[node].changed, nodes[node].kept, nodes[node].filled = 1, 0, 0
    totals = _fill_rows(nodes, table, 0, count, first_target)
    for node in table.order[:count]:
        nodes[node].changed, nodes[node].kept = 0, nodes[node].filled
    return totals


@loop
def _kernel_changes(nodes: Nodes, table: Table, move: Move, first_target: int) -> tuple[float, float]:
    """Make an edit, and return how K(c,t) and K(c,c) change. Only the rows above the edit are redone."""
    seeds = _apply(nodes, move, len(nodes) - first_target)
    start = stop = len(table.order) - 1
    for seed in seeds:
        node = seed
        while node and not nodes[node].changed:
            nodes[node].changed = 1
            start, node = start - 1, nodes[node].parent
        end = start
        while seed != node:
            table.order[end] = seed
            end, seed = end + 1, nodes[seed].parent

    deleted = nodes[move[1]].lemma == ABSENT
    nodes[move[1]].changed |= deleted
    table.order[stop] = move[1]
    lost_cross = lost_own = 0.0
    for position in range(start, stop + deleted):
        node = table.order[position]
        for entry in range(nodes[node].kept):
            other, value = table.columns[node, entry], table.values[node, entry]
            if other >= first_target:
                lost_cross += value
            else:
                lost_own += value if nodes[other].changed else 2 * value
    cross, own = _fill_rows(nodes, table, start, stop, first_target)
    return cross - lost_cross, own - lost_own


@inlined
def _sides(parent: Any) -> range:
    """The sides on which a node may take a child."""
    return range(RIGHT if parent.lemma == DUMMY else LEFT, NO_SIDE)


@part
def _count_pairs(nodes: Nodes, tree: NDArray[np.uint16], n_lemmas: int) -> NDArray[np.int16]:
    """Count a tree's [lemma, parent lemma] pairs. The last column has each lemma's total."""
    pairs = np.zeros((n_lemmas, n_lemmas + 1), np.int16)
    for node in tree:
        pairs[nodes[node].lemma, nodes[nodes[node].parent].lemma] += 1
        pairs[nodes[node].lemma, -1] += 1
    return pairs


@part
def _moves(nodes: Nodes, tree: NDArray[np.uint16], first_target: int, pairs: NDArray[np.int16]) -> list[Move]:
    """List the edits worth trying on the nodes `tree`, given the target's `pairs` of lemmas."""
    moves: list[Any] = []
    present = _count_pairs(nodes, tree, len(pairs))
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
            last = _neighbour(nodes, node, np.int64(this.parent), side, LAST)
            first = _neighbour(nodes, node, np.int64(this.parent), side, FIRST)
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


@part
def _new_table(size: int, n_lemmas: int, run_decay: float) -> Table:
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
def _restore(nodes: Nodes, saved: Nodes, stop: int) -> None:
    for node in range(stop):
        nodes[node] = saved[node]


@kernel
def cross_kernel(nodes: Nodes, first_target: int, n_lemmas: int, run_decay: float) -> float:
    """Return K(source, target)."""
    table = _new_table(len(nodes), n_lemmas, run_decay)
    count = _postorder(nodes, np.int64(nodes[0].first), table.order)
    return _fill_table(nodes, table, count, first_target)[0]


@kernel
def search(
    nodes: Nodes, first_target: int, target_root: int, n_lemmas: int, max_steps: int, max_work: int
) -> tuple[int, list[tuple[float, int, Move]]]:
    """Search greedily, always expanding the queued tree c of least H = 1 - K(c,t) / sqrt(K(c,c) K(t,t)).

    Return the outcome and, if FOUND, the edits from last to first, each as (H after it, step, edit). Ties
    go to the earlier step, then the smaller edit. The queue holds edits, not trees: a tree is rebuilt
    from the source when its turn comes. `nodes` is overwritten.
    """
    table = _new_table(len(nodes), n_lemmas, 1.0)
    source, expanded = nodes.copy(), nodes.copy()
    target = table.order[: _postorder(nodes, target_root, table.order)].copy()
    target_norm = np.sqrt(_fill_table(nodes, table, len(target), len(nodes))[1])
    pairs = _count_pairs(nodes, target, n_lemmas)

    queue = [(1.0, -1, (0, 0, 0, 0))]
    steps, path = queue[:0], queue[:0]
    seen = set()
    while queue:
        entry = heapq.heappop(queue)
        path.clear()
        link = entry
        while link[1] >= 0:
            path.append(link)
            link = steps[link[1]]
        _restore(nodes, source, first_target)
        for index in range(len(path) - 1, -1, -1):
            _apply(nodes, path[index][2], len(target))

        tree = table.order[: _postorder(nodes, np.int64(nodes[0].first), table.order)]
        fingerprint, arrived = 0, len(tree) == len(target)
        for index, node in enumerate(tree):
            fingerprint = hash((fingerprint, _shape(nodes[node])))
            arrived = arrived and _shape(nodes[node]) == _shape(nodes[target[index]])
        if arrived:
            return FOUND, path
        if fingerprint in seen:
            continue
        if len(steps) == max_steps:
            return TOO_MANY_STEPS, queue[:0]
        seen.add(fingerprint)
        steps.append(entry)

        moves = _moves(nodes, tree, first_target, pairs)
        cross, own = _fill_table(nodes, table, len(tree), first_target)
        _restore(expanded, nodes, first_target)
        for move in moves:
            more_cross, more_own = _kernel_changes(nodes, table, move, first_target)
            _restore(nodes, expanded, first_target)
            # No tree's K(c,c) is below μ, but a difference of huge sums can be.
            norm = np.sqrt(max(own + more_own, HEIGHT_DECAY)) * target_norm
            # Rounded, so that the order of a sum does not decide a tie.
            distance = np.rint((1 - (cross + more_cross) / norm) * 1e12) / 1e12
            heapq.heappush(queue, (distance, len(steps) - 1, move))
            table.counters[1] += first_target
            if table.counters[1] > max_work:
                return TOO_MUCH_WORK, queue[:0]
    return EXHAUSTED, queue
