"""Shortening the first run after installing, which both converts a model and compiles the kernels."""

from numforest.compiled.ahead import compile_ahead
from numforest.mapping import post

# The mapping takes longest, so it comes first. The lexical model then calls the other kernels that all share.
_SCRIPT = """
import gc; gc.set_threshold(100_000)
import numpy, numforest, numforest.mapping
tree, costs = numforest.Forest.flat(["word"]), numpy.zeros((2, 2), numpy.float32)
numforest.mapping.post_process(numforest.map_forests(tree, tree, costs), costs, 1.0)
numforest.Aligner("lexical", threads=1, language="en").align("Bees hum.", "Bees buzz.")
"""


def compile_meanwhile() -> None:
    """On a first run, have another process compile the shared kernels. This returns at once."""
    compile_ahead(post.adopt, _SCRIPT)
