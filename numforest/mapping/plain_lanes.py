"""The operations of `lanes` in numpy, for stepping through the kernels under NUMBA_DISABLE_JIT=1."""

import numpy as np

CACHE_LINE = 64

add, least = np.add, np.minimum


def n_lanes(like: np.ndarray) -> int:
    return CACHE_LINE // like.itemsize


def load(array: np.ndarray, at: int) -> np.ndarray:
    return _lanes_at(array, at).copy()


def store(array: np.ndarray, at: int, values: np.ndarray) -> None:
    _lanes_at(array, at)[:] = values


def spread(value: float, like: np.ndarray) -> np.ndarray:
    return np.full(n_lanes(like), value, like.dtype)


def less(first: np.ndarray, second: np.ndarray) -> int:
    return sum(1 << lane for lane in np.flatnonzero(first < second).tolist())


def read_block(table: np.ndarray, rows: np.ndarray, column: int, strip: np.ndarray, at: int) -> None:
    for lane, in_strip in enumerate(_square(strip, at).T):
        in_strip[:] = _lanes_at(table, rows[lane] + int(column))


def lower_block(table: np.ndarray, rows: np.ndarray, column: int, strip: np.ndarray, at: int) -> None:
    for lane, in_strip in enumerate(_square(strip, at).T):
        in_table = _lanes_at(table, rows[lane] + int(column))
        np.minimum(in_table, in_strip, out=in_table)


def _lanes_at(array: np.ndarray, at: int) -> np.ndarray:
    return array.reshape(-1)[at : at + n_lanes(array)]


def _square(strip: np.ndarray, at: int) -> np.ndarray:
    lanes = n_lanes(strip)
    return strip.reshape(-1)[at : at + lanes * lanes].reshape(lanes, lanes)
