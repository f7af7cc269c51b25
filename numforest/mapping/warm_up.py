"""Compiling, in a process of its own, the two kernels that every model needs and that take longest."""

import numpy as np

from numforest.compiled.ahead import compile_ahead
from numforest.forest import Forest
from numforest.mapping import post, solve


def start() -> None:
    """Start that process if this is a first run. The caller can load or convert its model meanwhile."""
    compile_ahead(post._adopt, __name__)


def _call_kernels() -> None:
    tree = Forest.flat(["word"])
    link = np.zeros((tree.n_nodes, tree.n_nodes), np.float32)
    post.post_process(solve.map_forests(tree, tree, link), link, 1.0)


if __name__ == "__main__":
    _call_kernels()
