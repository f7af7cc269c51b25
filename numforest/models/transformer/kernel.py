"""Several texts through all the layers. With x for their states, a row for each piece, a layer is

    x = normalise(x + project(attend(queries(x), keys(x), values(x))))
    x = normalise(x + narrow(gelu(widen(x))))

Each matrix product rounds every row of its input to 256 levels between that row's own extremes, multiplies
whole numbers, and scales the sums back. Attention is in float32, within each text. So a text's result is the
same, bit for bit, whichever texts lie beside it. Rows are taken four at a time; the arrays have spare rows
for the last four, whose values no result depends on.
"""

import math
from pathlib import Path
from typing import NamedTuple

import numpy as np

from numforest.compiled import inlined, kernel_across, loop
from numforest.models.transformer.vectors import (
    LOWEST_BYTE,
    N_FLOATS,
    N_SUMS,
    Floats,
    add_products,
    floor,
    greatest,
    item,
    least,
    load,
    no_sums,
    power_of_two,
    prefetch,
    spread,
    store,
    total,
)
from numforest.models.transformer.weights import (
    BIAS,
    KEY,
    PANEL,
    QUERY,
    SCALE,
    SHIFT,
    STEP,
    SUM,
    VALUE,
    Matrices,
    Weights,
)

ROWS = 4  # taken at a time
_CACHE_LINE = 64

# The normal distribution function is 1/2 + x P(x²) from -4 to 4. GELU then errs by under 0.0003.
_NORMAL = (2.2803364e-8, -1.6034708e-6, 4.8165179e-5, -8.1777952e-4, 8.8047621e-3, -0.064701547, 0.39806386)
# 2 to the power of 0 to 1, within 3 parts in a million. Both have their highest term first.
_POWER = (0.013520631, 0.052037611, 0.24142719, 0.69300674, 1.0000025)


class Scratch(NamedTuple):
    """One call's working memory."""

    states: np.ndarray  # [rows, width]
    update: np.ndarray  # [rows, width]: what is next added to the states
    wide: np.ndarray  # [rows, the most columns of any matrix]
    levels: np.ndarray  # int8[rows, the most inputs of any matrix]: rounded rows
    ranges: np.ndarray  # [rows, 2]: a rounded row is its levels times the first number, plus the second
    sums: np.ndarray  # int32[ROWS, PANEL]
    queries: np.ndarray  # [head size, N_FLOATS]: a run of one head's queries, transposed
    odds: np.ndarray  # [rows, N_FLOATS]: each key's, for that run of queries
    bands: np.ndarray  # [QUERY | KEY, rows, rows + N_FLOATS]: see `_fill_band`

    @classmethod
    def of(cls, weights: Weights, n_pieces: int) -> "Scratch":
        n_rows, width = n_pieces + ROWS, weights.norms.shape[2]
        # With a line to spare, the rows do not all fall into the same few sets of the cache.
        widest = max(3 * width, weights.widen.scales.shape[2]) + _CACHE_LINE
        return cls(
            states=_aligned(n_rows, width),
            update=_aligned(n_rows, width),
            wide=_aligned(n_rows, widest),
            levels=_aligned(n_rows, widest // 4).view(np.int8),
            ranges=_aligned(n_rows, 2),
            sums=_aligned(ROWS, PANEL).view(np.int32),
            queries=_aligned(weights.head_size, N_FLOATS),
            odds=_aligned(n_rows, N_FLOATS),
            bands=_aligned(2 * n_rows, n_rows + N_FLOATS).reshape(2, n_rows, -1),
        )


def _aligned(n_rows: int, n_columns: int) -> np.ndarray:
    """Return float32 zeros that start a cache line."""
    spare = np.zeros(4 * n_rows * n_columns + _CACHE_LINE, np.int8)
    start = -spare.ctypes.data % _CACHE_LINE
    return spare[start : start - _CACHE_LINE].view(np.float32).reshape(n_rows, n_columns)


@kernel_across(Path(__file__).parent.glob("*.py"))
def run_layers(weights: Weights, scratch: Scratch, piece_ptr: np.ndarray, mixed: np.ndarray) -> None:
    """Add the mixtures of the layers' states to `mixed`, float32[mixture, piece, width].

    The first states are `scratch.states` plus `scratch.update`, normalised. `piece_ptr` gives each text's
    rows. If `mixed` has only a row for each text, it gets their first pieces, from the last layer alone.
    """
    states, update, wide = scratch.states, scratch.update, scratch.wide
    n_rows, n_layers = piece_ptr[len(piece_ptr) - 1], len(weights.attend.levels)
    for layer in range(n_layers + 1):
        _add_and_normalise(states, update, n_rows, weights.norms, 2 * layer, weights.epsilon)
        _mix(states, weights.mixtures, layer, mixed)
        if layer == n_layers:
            break
        _multiply(states, n_rows, weights.attend, layer, wide, scratch)
        firsts_only = layer == n_layers - 1 and mixed.shape[1] < n_rows
        for text in range(len(piece_ptr) - 1):
            start, n_keys = piece_ptr[text], piece_ptr[text + 1] - piece_ptr[text]
            n_queries, first_result = (1, text) if firsts_only else (n_keys, start)
            _attend(wide[start:], n_queries, n_keys, weights.distances, layer, update[first_result:], scratch)
            for at in range(0, states.shape[1] if firsts_only else 0, N_FLOATS):
                store(states, (text, at), load(states, (start, at)))
        if firsts_only:
            n_rows = mixed.shape[1]
        _multiply(update, n_rows, weights.project, layer, update, scratch)
        _add_and_normalise(states, update, n_rows, weights.norms, 2 * layer + 1, weights.epsilon)
        _multiply(states, n_rows, weights.widen, layer, wide, scratch)
        _gelu(wide, n_rows, weights.widen.scales.shape[2])
        _multiply(wide, n_rows, weights.narrow, layer, update, scratch)


@loop
def _multiply(
    rows: np.ndarray, n_rows: int, matrices: Matrices, layer: int, result: np.ndarray, scratch: Scratch
) -> None:
    """Overwrite `result`, which may be `rows`, with their product with a matrix, plus its bias."""
    weights, scales = matrices
    levels, ranges, sums = scratch.levels, scratch.ranges, scratch.sums
    _, n_panels, n_quads, quad_bytes = weights.shape
    _round(rows, n_rows, 4 * n_quads, levels, ranges)
    for panel in range(n_panels):
        for top in range(0, n_rows, ROWS):
            # The first four passes over a panel each fetch a quarter of the next one from memory.
            ahead = n_quads * quad_bytes + min(top // ROWS, 3) * _CACHE_LINE
            for column in range(0, PANEL, N_SUMS):
                first = second = third = fourth = no_sums()
                for quad in range(n_quads):
                    place = layer, panel, quad, 4 * column
                    prefetch(weights, (layer, panel, quad, 0), ahead)
                    first = add_products(first, levels, (top, 4 * quad), weights, place)
                    second = add_products(second, levels, (top + 1, 4 * quad), weights, place)
                    third = add_products(third, levels, (top + 2, 4 * quad), weights, place)
                    fourth = add_products(fourth, levels, (top + 3, 4 * quad), weights, place)
                store(sums, (0, column), first)
                store(sums, (1, column), second)
                store(sums, (2, column), third)
                store(sums, (3, column), fourth)
            for row in range(ROWS):
                step, offset = item(ranges, (top + row, 0)), item(ranges, (top + row, 1))
                for column in range(0, PANEL, N_FLOATS):
                    at = panel * PANEL + column
                    whole = load(sums, (row, column)) * step + load(scales, (layer, SUM, at)) * offset
                    product = whole * load(scales, (layer, STEP, at)) + load(scales, (layer, BIAS, at))
                    store(result, (top + row, at), product)


@loop
def _round(rows: np.ndarray, n_rows: int, width: int, levels: np.ndarray, ranges: np.ndarray) -> None:
    for row in range(n_rows):
        lowest = highest = load(rows, (row, 0))
        for at in range(0, width, N_FLOATS):
            values = load(rows, (row, at))
            lowest, highest = min(lowest, values), max(highest, values)
        low = least(lowest)
        step = (greatest(highest) - low) / 255 + 1e-20
        ranges[row, 0], ranges[row, 1] = step, low - LOWEST_BYTE * step
        for at in range(0, width, N_FLOATS):
            store(levels, (row, at), (load(rows, (row, at)) - low) * (1 / step) + 0.5)


@loop
def _attend(
    rows: np.ndarray,
    n_queries: int,
    n_keys: int,
    distances: np.ndarray,
    layer: int,
    context: np.ndarray,
    scratch: Scratch,
) -> None:
    """Overwrite the first rows of `context`. `rows` starts with one text's queries, keys and values.

    Each query has a lane of its own, so the softmax over keys needs no sum across lanes.
    """
    queries, odds, bands = scratch.queries, scratch.odds, scratch.bands
    size, width = len(queries), context.shape[1]
    for head in range(0, width, size):
        keys, values = KEY * width + head, VALUE * width + head
        if distances.size:
            _fill_band(rows, head, n_queries, distances[layer, KEY, head:], size, n_keys, bands[QUERY])
            _fill_band(rows, keys, n_keys, distances[layer, QUERY, head:], size, n_queries, bands[KEY])
        for start in range(0, n_queries, N_FLOATS):
            n_lanes = min(N_FLOATS, n_queries - start)
            for lane in range(n_lanes):
                for k in range(size):
                    queries[k, lane] = item(rows, (start + lane, head + k))
            for top in range(0, n_keys, ROWS):
                _product(rows, (top, keys), False, queries, 0, size, odds, (top, 0))
            if distances.size:
                _add_bands(bands, start, n_lanes, n_keys, odds)
            _softmax(odds, n_keys)
            for top in range(0, n_lanes, ROWS):
                for k in range(0, size, N_FLOATS):
                    _product(odds, (0, top), True, rows, values + k, n_keys, context, (start + top, head + k))


@loop
def _fill_band(
    rows: np.ndarray, column: int, n_rows: int, table: np.ndarray, size: int, n_others: int, band: np.ndarray
) -> None:
    """Multiply DeBERTa's queries or keys, from `column` on, by the vectors of their distances to the others.

    Four rows share their distances, so the product for row i and the other piece j is band[i, j + 3 - i % 4].
    """
    for top in range(0, n_rows, ROWS):
        farthest_back = table.shape[1] // 2 - (top + ROWS - 1)
        for at in range(0, n_others + ROWS - 1, N_FLOATS):
            _product(rows, (top, column), False, table, farthest_back + at, size, band, (top, at))


@inlined
def _add_bands(bands: np.ndarray, start: int, n_lanes: int, n_keys: int, odds: np.ndarray) -> None:
    for lane in range(n_lanes):
        shift = ROWS - 1 - lane % ROWS
        for key in range(n_keys):
            odds[key, lane] += item(bands, (QUERY, start + lane, key + shift))
    for key in range(n_keys):
        shift = ROWS - 1 - key % ROWS
        store(odds, (key, 0), load(odds, (key, 0)) + load(bands, (KEY, key, start + shift)))


@inlined
def _product(
    left: np.ndarray,
    corner: tuple[int, int],
    is_transposed: bool,
    right: np.ndarray,
    column: int,
    depth: int,
    result: np.ndarray,
    place: tuple[int, int],
) -> None:
    """Multiply four rows of `left`, or four columns, by a run of `right`'s columns, into `result`."""
    first = second = third = fourth = spread(0)
    down, across = (0, 1) if is_transposed else (1, 0)
    for k in range(depth):
        run = load(right, (k, column))
        i, j = corner[0] + k * across, corner[1] + k * down
        first += run * item(left, (i, j))
        second += run * item(left, (i + down, j + across))
        third += run * item(left, (i + 2 * down, j + 2 * across))
        fourth += run * item(left, (i + 3 * down, j + 3 * across))
    store(result, place, first)
    store(result, (place[0] + 1, place[1]), second)
    store(result, (place[0] + 2, place[1]), third)
    store(result, (place[0] + 3, place[1]), fourth)


@inlined
def _softmax(odds: np.ndarray, n_keys: int) -> None:
    """Turn each column's base-2 logarithms into shares."""
    highest, whole = load(odds, (0, 0)), spread(0)
    for key in range(n_keys):
        highest = max(highest, load(odds, (key, 0)))
    for key in range(n_keys):
        exponent = max(load(odds, (key, 0)) - highest, -60)  # Far smaller floats are slow.
        rounded = floor(exponent)
        power = power_of_two(rounded) * _polynomial(_POWER, exponent - rounded)
        store(odds, (key, 0), power)
        whole += power
    share = 1 / whole
    for key in range(n_keys):
        store(odds, (key, 0), load(odds, (key, 0)) * share)


@loop
def _gelu(rows: np.ndarray, n_rows: int, width: int) -> None:
    for row in range(n_rows):
        for at in range(0, width, N_FLOATS):
            values = max(load(rows, (row, at)), -4)
            bounded = min(values, 4)
            store(rows, (row, at), values * (0.5 + bounded * _polynomial(_NORMAL, bounded * bounded)))


@inlined
def _polynomial(coefficients: tuple[float, ...], x: Floats) -> Floats:
    value = spread(coefficients[0])
    for k in range(1, len(coefficients)):
        value = value * x + coefficients[k]
    return value


@loop
def _add_and_normalise(
    states: np.ndarray, update: np.ndarray, n_rows: int, norms: np.ndarray, norm: int, epsilon: float
) -> None:
    width = states.shape[1]
    for row in range(n_rows):
        sums = squares = spread(0)
        for at in range(0, width, N_FLOATS):
            values = load(states, (row, at)) + load(update, (row, at))
            store(states, (row, at), values)
            sums, squares = sums + values, squares + values * values
        mean = total(sums) / width
        factor = 1 / math.sqrt(total(squares) / width - mean * mean + epsilon)
        for at in range(0, width, N_FLOATS):
            scale, shift = load(norms, (norm, SCALE, at)), load(norms, (norm, SHIFT, at))
            store(states, (row, at), (load(states, (row, at)) - mean) * factor * scale + shift)


@loop
def _mix(states: np.ndarray, mixtures: np.ndarray, layer: int, mixed: np.ndarray) -> None:
    for mixture in range(len(mixed)):
        share = item(mixtures, (mixture, layer))
        for row in range(mixed.shape[1] if share else 0):
            for at in range(0, mixed.shape[2], N_FLOATS):
                place = mixture, row, at
                store(mixed, place, load(mixed, place) + share * load(states, (row, at)))
