"""One tree of a forest, read where it lies."""

from functools import cached_property

from numforest.forest.brackets import write_tree
from numforest.forest.checks import Ints
from numforest.forest.packed import Forest
from numforest.forest.walks import preorder
from numforest.text.spans import Span, as_spans


def spans_of(forest: Forest, nodes: Ints) -> list[Span]:
    return as_spans(forest.spans.take(nodes, axis=0).tolist())


class Derivation:
    """The tree in which each node of `forest` takes the alternative `choices[node]`."""

    def __init__(self, forest: Forest, choices: Ints):
        self.forest, self.choices = forest, choices

    @cached_property
    def _walk(self) -> tuple[Ints, Ints]:
        return preorder(self.forest.block, self.choices)

    @property
    def nodes(self) -> Ints:
        """Its nodes in pre-order, by their numbers in the forest."""
        return self._walk[0]

    @property
    def edges(self) -> Ints:
        """The alternative that each of `nodes` takes."""
        return self.choices.take(self.nodes)

    @cached_property
    def spans(self) -> list[Span]:
        """The span of each of `nodes`."""
        return spans_of(self.forest, self.nodes)

    @property
    def tags(self) -> list[str]:
        """The label of each word's own node."""
        nodes, closings = self._walk
        return [self.forest.labels[leaf] for leaf in nodes[closings > 0].tolist()]

    @cached_property
    def tree(self) -> Forest:
        """The tree as a forest of its own, numbered in post-order."""
        return self.forest.select(self.edges)

    def to_brackets(self) -> str:
        return write_tree(self.forest.tokens, self.forest.labels, *self._walk)
