"""The linker on a long pair, a band of rows at a time.

Its table of two 1,000-word sides takes 128 MB. One graph holds three such tables at once, and asks the system
for dozens in turn. Here there is one, and every step works within the CPU's cache.
"""

from pathlib import Path

import numpy as np

from numforest.models.builtin.inputs import REACH
from numforest.models.builtin.store import Config
from numforest.models.runtime import Graph

BAND_CELLS = 1 << 15  # A pair with no more cells than this runs as one graph.


class Bands:
    def __init__(self, files: Path, config: Config):
        self._channels = config.channels
        self._compare, self._begin, self._finish = (
            Graph(files / f"{name}.onnx") for name in ("compare", "begin", "finish")
        )
        self._blocks = [Graph(files / f"block{number}.onnx") for number in range(config.blocks)]

    def link(self, source: np.ndarray, target: np.ndarray, spelling: np.ndarray) -> list[np.ndarray]:
        """Return the tables of `linker.link_scores`."""
        n, m = len(source), len(target)
        height = max(BAND_CELLS // m, REACH)
        bands = [slice(start, start + height) for start in range(0, n, height)]
        (compared,) = self._compare(source, target)
        table, scores = np.empty((self._channels, n, m), np.float32), np.empty((2, n, m), np.float32)
        for band in bands:
            (table[:, band],) = self._begin(source[band], target, compared[:, band], spelling[:, band])
        for block in self._blocks:
            _update(table, block, bands)
        for band in bands:
            (scores[:, band],) = self._finish(table[:, band], source, target)
        return list(scores)


def _update(table: np.ndarray, block: Graph, bands: list[slice]) -> None:
    """Overwrite `table`. Each band is read with the rows that it reaches, as they were before this block."""
    maxima = table.max(axis=2), table.max(axis=1)
    above = table[:, :0]
    for band in bands:
        padded = np.concatenate([above, table[:, band.start : band.stop + REACH]], axis=1)
        first = band.start - above.shape[1]
        above = table[:, band.stop - REACH : band.stop].copy()
        (updated,) = block(padded, first + np.arange(padded.shape[1]), *maxima)
        table[:, band] = updated[:, band.start - first : band.stop - first]
