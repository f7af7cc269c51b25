"""The distances of all pairs of many trees.

One small tree leaves most of the table's lanes idle. So trees go through it side by side, in groves, and the
cells where two roots meet hold the answers.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from numforest.compiled import part
from numforest.errors import InputError
from numforest.forest import Forest
from numforest.forest.checks import Floats, Ints
from numforest.forest.walks import Structure, from_block
from numforest.mapping.costs import Hashes, unit_costs
from numforest.mapping.jit import entry
from numforest.mapping.priced import priced
from numforest.mapping.solve import map_forests
from numforest.mapping.table import fill
from numforest.threads import thread_count

GROVE_NODES = 512  # Smaller groves leave lanes idle: half the size took a sixth longer on CRAFT.


class _Grove(NamedTuple):
    joined: Forest  # some forests, none of them empty, under one more root
    places: Ints  # their places in the user's list, rising


def pairwise_distances(
    forests: Iterable[Forest], others: Iterable[Forest] | None = None, *, threads: int | None = None
) -> Floats:
    """Return the matrix of `map_forests(forests[i], others[j]).cost`, under unit costs on the labels.

    Without `others`, the forests meet each other, and each pair is worked out once. `threads` defaults to
    the cores that the process may use, and changes no result.
    """
    n_threads = thread_count(threads)
    rows = _as_list(forests)
    columns = rows if others is None else _as_list(others)
    if len(rows) < len(columns):  # It is the rows that fill the lanes and the threads.
        return pairwise_distances(columns, rows, threads=threads).T
    row_groves = list(_groves(rows))
    column_groves = row_groves if others is None else list(_groves(columns))
    distances = np.zeros((len(rows), len(columns)))

    def write_rows(index: int) -> None:
        source, places = row_groves[index]
        for target, target_places in column_groves[index if others is None else 0 :]:
            labels = source.label_hashes, target.label_hashes
            _write_gains(source.block, target.block, *labels, places, target_places, distances)
        if others is None:
            distances[places[-1] + 1 :, places] = distances[places, places[-1] + 1 :].T

    with ThreadPoolExecutor(n_threads) as pool:
        list(pool.map(write_rows, range(len(row_groves))))
    distances += _sizes(rows)[:, None]
    distances += _sizes(columns)
    return distances


def _as_list(forests: Iterable[Forest]) -> list[Forest]:
    if isinstance(forests, str) or not isinstance(forests, Iterable):
        raise InputError(f"expected a list of Forests, not one {type(forests).__name__}")
    listed = list(forests)
    for place, forest in enumerate(listed):
        if not isinstance(forest, Forest):
            raise InputError(f"expected a list of Forests, but item {place} is a {type(forest).__name__}")
    return listed


def _groves(forests: Sequence[Forest]) -> Iterator[_Grove]:
    groups: list[list[int]] = []
    room = 0
    for place, forest in enumerate(forests):
        if not forest.n_nodes:
            continue
        if forest.n_nodes > room:
            groups.append([])
            room = GROVE_NODES
        groups[-1].append(place)
        room -= forest.n_nodes
    for places in groups:
        yield _Grove(Forest.join(forests[place] for place in places), np.array(places, np.int32))


def _sizes(forests: Sequence[Forest]) -> Floats:
    """Return what each forest costs with nothing linked: the nodes of its smallest tree."""
    nothing = Forest.flat([])
    return np.array([len(one.order) if one.is_tree else map_forests(one, nothing).cost for one in forests])


@entry
def _write_gains(
    source_block: Ints,
    target_block: Ints,
    source_labels: Hashes,
    target_labels: Hashes,
    rows: Ints,
    columns: Ints,
    gains: Floats,
) -> None:
    """Set gains[rows[k], columns[l]] to whole(root k, root l), for the roots within two groves."""
    source_structure, source_roots = _without_root(from_block(source_block))
    target_structure, target_roots = _without_root(from_block(target_block))
    link, null = unit_costs(source_labels[:-1], target_labels[:-1])
    source = priced(source_structure, null, 0.0, np.empty(link.shape[0], np.int32), link)
    target = priced(target_structure, null, 0.0, np.empty(link.shape[1], np.int32), link)
    table = fill(source, target, link)
    for row in range(len(rows)):
        for column in range(len(columns)):
            cell = source_roots[row] * table.stride + target_roots[column]
            gains[rows[row], columns[column]] = table.cells[cell]


@part
def _without_root(joined: Structure) -> tuple[Structure, Ints]:
    """Undo `Forest.join`, whose root is last in every array. Return the rest, and that root's children."""
    log_weights, edge_ptr, child_ptr, children, order, level_ptr = joined
    rest = Structure(log_weights[:-1], edge_ptr[:-1], child_ptr[:-1], children, order[:-1], level_ptr[:-1])
    return rest, children[child_ptr[-2] :]
