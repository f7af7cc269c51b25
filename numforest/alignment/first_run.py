"""Shortening the first run after installing, which both converts a model and compiles the kernels."""

from numforest.compiled.ahead import compile_ahead
from numforest.mapping import post

# Every model needs these kernels, which are half of a first run's work.
_SCRIPT = """
import gc
gc.set_threshold(100_000)

import numpy as np
from numforest.forest import Forest
from numforest.mapping import map_forests, post_process

tree, costs = Forest.flat(["word"]), np.zeros((2, 2), np.float32)
post_process(map_forests(tree, tree, costs), costs, 1.0)
tree.prune(0)
"""


def compile_meanwhile() -> None:
    """On a first run, have another process compile the mapping. This returns at once."""
    compile_ahead(post.adopt, _SCRIPT)
