"""The Forest class."""

import math
import struct
from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import accumulate, chain
from os import PathLike
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from numforest.errors import InputError
from numforest.forest import walks
from numforest.forest.brackets import Alternative, Node, read_tree, write_tree
from numforest.forest.checks import Floats, ForestError, Ints, check_and_sort, frozen
from numforest.forest.packing import pack_trees

_DETAILS = ("text", "offsets", "fallback", "origin")


class Forest:
    """An immutable packed forest: labelled spans (nodes), each with one or more alternatives (edges).

    An alternative is a list of child nodes and a natural-log weight. Taking one alternative per node,
    from the root down, gives a tree. The root is the last node. With no tokens there are no nodes.
    """

    tokens: list[str]
    labels: list[str]
    spans: Ints  # [nodes, 2], half-open
    edge_ptr: Ints  # node -> range of alternatives
    child_ptr: Ints  # alternative -> range of `children`
    children: Ints
    log_weights: Floats
    order: Ints  # the nodes that the root reaches, children before parents
    block: Ints  # the five arrays above in one piece, which the kernels take
    n_nodes: int
    n_edges: int

    text: str | None = None  # the original text, where a reader knows it
    offsets: list[tuple[int, int]] | None = None  # of each token in `text`
    fallback: str | None = None  # why this is no real parse
    origin: tuple[str | PathLike[str], int] | None = None  # the file and line that it came from

    def __init__(
        self,
        tokens: Iterable[str],
        labels: Iterable[str],
        spans: ArrayLike,
        edge_ptr: ArrayLike,
        child_ptr: ArrayLike,
        children: ArrayLike,
        log_weights: ArrayLike,
    ):
        tokens, labels = _strings(tokens, "tokens"), _strings(labels, "labels")
        spans = frozen(spans, np.int32, "spans", columns=2)
        edge_ptr = frozen(edge_ptr, np.int32, "edge_ptr")
        child_ptr = frozen(child_ptr, np.int32, "child_ptr")
        children = frozen(children, np.int32, "children")
        log_weights = frozen(log_weights, np.float64, "log_weights")
        order, level_ptr = check_and_sort(
            len(tokens), labels, spans, edge_ptr, child_ptr, children, log_weights
        )
        block = walks.to_block(walks.Structure(log_weights, edge_ptr, child_ptr, children, order, level_ptr))
        structure = walks.views_of(block)
        vars(self).update(
            tokens=tokens,
            labels=labels,
            spans=spans,
            edge_ptr=structure.edge_ptr,
            child_ptr=structure.child_ptr,
            children=structure.children,
            log_weights=structure.log_weights,
            order=structure.order,
            block=block,
            n_nodes=len(spans),
            n_edges=len(log_weights),
        )

    @classmethod
    def from_arrays(cls, *arrays: Any, **named_arrays: Any) -> "Forest":
        """Check and copy tokens, labels, spans, edge_ptr, child_ptr, children and log_weights."""
        return cls(*arrays, **named_arrays)

    @classmethod
    def from_alternatives(
        cls, tokens: Iterable[str], nodes: Iterable[Node], alternatives: Iterable[Alternative]
    ) -> "Forest":
        """Build from nodes `(label, start, end)` and alternatives `(node, children, log weight)`.

        Node numbers are kept, and the last node is the root. A word's node has an alternative with no
        children. A `ForestError` numbers the alternatives as they are given here.
        """
        try:
            labels, starts, ends = list(zip(*nodes, strict=True)) or ((), (), ())
            heads, tails, weights = list(zip(*alternatives, strict=True)) or ((), (), ())
            ranked = sorted(range(len(heads)), key=heads.__getitem__)
            ranked_tails = [tails[index] for index in ranked]
            child_ptr = [0, *accumulate(map(len, ranked_tails))]
        except (TypeError, ValueError):
            raise ForestError(
                "a node is (label, start, end), and an alternative is (node, child nodes, log weight)"
            ) from None
        ranked_heads = frozen(heads, np.int32, "the alternatives' nodes")[ranked]
        for index in ranked[:1] + ranked[-1:]:
            if not 0 <= heads[index] < len(labels):
                error = ForestError(f"alternative {index} belongs to the missing node {heads[index]}")
                error.alternative = index
                raise error
        try:
            return cls(
                tokens,
                labels,
                list(zip(starts, ends, strict=True)),
                ranked_heads.searchsorted(np.arange(len(labels) + 1)),
                child_ptr,
                list(chain.from_iterable(ranked_tails)),
                [weights[index] for index in ranked],
            )
        except ForestError as error:
            if error.alternative is not None:
                error.alternative = ranked[error.alternative]
            raise

    @classmethod
    def from_brackets(cls, text: str) -> "Forest":
        """Read one Penn tree, numbering its nodes in post-order.

        Empty elements and function tags go, and an outer bracket (unlabelled, TOP or S1) becomes ROOT.
        A bare word, as in `(S today rain)`, is a leaf labelled by itself. `(())` is the empty forest.
        """
        return cls.from_alternatives(*read_tree(text))

    @classmethod
    def flat(cls, tokens: Iterable[str], label: str = "X") -> "Forest":
        """Return a root over one leaf per token, all labelled `label`."""
        tokens = _strings(tokens, "tokens")
        shape = _flat_shape(len(tokens))
        forest = object.__new__(cls)
        labels = _strings([label] * shape.n_nodes, "labels")
        vars(forest).update(vars(shape), tokens=tokens, labels=labels)
        return forest

    @classmethod
    def join(cls, forests: Iterable["Forest"], label: str = "ROOT") -> "Forest":
        """Put `forests` side by side under a new root. Their nodes keep their order."""
        tokens: list[str] = []
        labels: list[str] = []
        parts, roots, n_edges, n_children = [], [], 0, 0
        for forest in forests:
            if forest.n_nodes:
                pointers = forest.edge_ptr[:-1] + n_edges, forest.child_ptr[:-1] + n_children
                parts.append(
                    (forest.spans + len(tokens), *pointers, forest.children + len(labels), forest.log_weights)
                )
                tokens += forest.tokens
                labels += forest.labels
                roots.append(len(labels) - 1)
                n_edges, n_children = n_edges + forest.n_edges, n_children + len(forest.children)
        if not roots:
            return cls.flat([])
        root = [(0, len(tokens))], [n_edges, n_edges + 1], [n_children, n_children + len(roots)], roots, [0.0]
        return cls(tokens, [*labels, label], *map(np.concatenate, zip(*parts, root, strict=True)))

    @classmethod
    def pack(cls, trees: Iterable["Forest"], log_scores: Iterable[float] | None = None) -> "Forest":
        """Pack a k-best list, keeping the first tree's details. The best tree scores 0.

        Without scores, the tree of rank r counts as 1/r times as likely as the first. Roots with
        different labels get a common ROOT. Sharing nodes may license trees that the list lacks.
        """
        trees = [tree.best_tree() for tree in trees]
        if not trees:
            raise InputError("a k-best list needs at least one tree")
        by_rank = (-math.log(rank + 1) for rank in range(len(trees)))
        packed = pack_trees(trees, list(by_rank if log_scores is None else log_scores))
        return cls.from_alternatives(trees[0].tokens, *packed)._detailed_like(trees[0])

    @cached_property
    def label_hashes(self) -> NDArray[np.int64]:
        """What the kernels compare in place of the labels. It is valid in this process alone."""
        return np.frombuffer(struct.pack(f"{self.n_nodes}q", *map(hash, self.labels)), np.int64)

    @property
    def root(self) -> int:
        return self.n_nodes - 1

    @property
    def is_tree(self) -> bool:
        """Whether every node has a single alternative."""
        return self.n_edges == self.n_nodes

    def alternatives(self, node: int) -> list[tuple[list[int], float]]:
        """Return the children and the log weight of each alternative of `node`."""
        node = range(self.n_nodes)[node]
        return [
            (
                self.children[self.child_ptr[edge] : self.child_ptr[edge + 1]].tolist(),
                self.log_weights.item(edge),
            )
            for edge in range(self.edge_ptr[node], self.edge_ptr[node + 1])
        ]

    def with_details(self, **details: Any) -> "Forest":
        """Return a copy that shares the arrays and has another `text`, `offsets`, `fallback` or `origin`."""
        if unknown := details.keys() - _DETAILS:
            raise TypeError(f"{sorted(unknown)} are not among a forest's details, {_DETAILS}")
        copy = object.__new__(type(self))
        vars(copy).update(vars(self), **details)
        return copy

    def tree_count(self) -> int:
        """Return the exact number of trees. The empty forest has none."""
        counts = [0] * self.n_nodes
        for node in self.order.tolist():
            counts[node] = sum(
                math.prod(counts[c] for c in children) for children, _ in self.alternatives(node)
            )
        return counts[-1] if counts else 0

    def preorder(self) -> Ints:
        """Return the nodes of the best tree, in pre-order."""
        return walks.preorder(self.block, self._best_edges())[0]

    def best_tree(self) -> "Forest":
        """Return the tree with the highest sum of log weights. Of equal alternatives, the first wins."""
        if self.is_tree and len(self.order) == self.n_nodes:
            return self
        return self.select(self._best_edges()[self.order])

    def prune(self, beam: float) -> "Forest":
        """Keep the alternatives of the trees that score within `beam` of the best."""
        if not beam >= 0:
            raise InputError(f"the beam must be 0 or more, not {beam}")
        return self.select(walks.regrets(self.block)[1] <= beam)

    def prune_to(self, max_edges: int) -> "Forest":
        """Prune with the widest beam that leaves at most `max_edges` alternatives, or else the best tree."""
        if self.n_edges <= max(max_edges, 0):
            return self
        regret = walks.regrets(self.block)[1]
        first_dropped = np.sort(regret)[max(max_edges, 0)]
        return self.select(regret < first_dropped) if first_dropped > 0 else self.best_tree()

    def select(self, edges: NDArray[Any]) -> "Forest":
        """Keep the alternatives `edges` (numbers or a mask), and renumber what is left in post-order."""
        keep = np.zeros(self.n_edges, np.bool_)
        keep[edges] = True
        nodes, edges, edge_ptr, child_ptr, children = walks.restrict(self.block, keep)
        labels = [self.labels[node] for node in nodes.tolist()]
        spans, log_weights = self.spans.take(nodes, 0), self.log_weights.take(edges)
        forest = Forest(self.tokens, labels, spans, edge_ptr, child_ptr, children, log_weights)
        return forest._detailed_like(self)

    def to_brackets(self) -> str:
        """Write the best tree on one line. `from_brackets` reads back the same tokens."""
        return write_tree(self.tokens, self.labels, *walks.preorder(self.block, self._best_edges()))

    def _best_edges(self) -> Ints:
        return np.arange(self.n_nodes, dtype=np.int32) if self.is_tree else walks.regrets(self.block)[0]

    def _detailed_like(self, other: "Forest") -> "Forest":
        vars(self).update(
            text=other.text, offsets=other.offsets, fallback=other.fallback, origin=other.origin
        )
        return self

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a Forest is immutable; see with_details")

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the constructor, because unpickled arrays would be writable.
        details = {name: getattr(self, name) for name in _DETAILS}
        arrays = self.spans, self.edge_ptr, self.child_ptr, self.children, self.log_weights
        return Forest, (self.tokens, self.labels, *arrays), details

    def __repr__(self) -> str:
        return f"<Forest of {len(self.tokens)} tokens, {self.n_nodes} nodes, {self.n_edges} alternatives>"


@lru_cache(maxsize=256)
def _flat_shape(n_words: int) -> Forest:
    """Return a flat tree whose arrays all others of its length can share, since they are read-only."""
    nodes = [("", word, word + 1) for word in range(n_words)]
    alternatives: list[Alternative] = [(word, (), 0.0) for word in range(n_words)]
    if n_words:
        nodes.append(("", 0, n_words))
        alternatives.append((n_words, range(n_words), 0.0))
    return Forest.from_alternatives([""] * n_words, nodes, alternatives)


def _strings(values: Iterable[str], name: str) -> list[str]:
    try:
        strings = list(values)
        "".join(strings)  # The fastest way to check every item's type.
    except TypeError:
        raise ForestError(f"{name} must be a list of strings") from None
    if isinstance(values, str):
        raise ForestError(f"{name} must be a list of strings, not one string")
    return strings
