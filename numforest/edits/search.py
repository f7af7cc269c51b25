"""Finding the edits that turn one dependency tree into another."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np

from numforest.edits.dependencies import DependencyTree
from numforest.edits.inputs import TreeInput, as_tree
from numforest.edits.kernels import greedy
from numforest.edits.kernels import trees as records
from numforest.errors import TooLargeError

OPERATIONS = (
    "INSERT-CHILD",
    "INSERT-PARENT",
    "DELETE-LEAF",
    "DELETE-&-MERGE",
    "RELABEL-NODE",
    "RELABEL-EDGE",
    "MOVE-SUBTREE",
    "NEW-ROOT",
    "MOVE-SIBLING",
)
DUMMY_ROOT = -1
MAX_STEPS = 200
MAX_WORDS = 1000
MAX_WORK = 1_000_000_000  # Table entries visited: a few seconds. Usual sentences need a thousandth.


class Node(NamedTuple):
    """A word of the tree being edited, with its labels at that moment.

    Source word i has the id i, a copy of target word j has len(source) + j, and the dummy root has -1.
    """

    id: int
    lemma: str
    tag: str
    edge: str

    def __str__(self) -> str:
        return "the root" if self.id == DUMMY_ROOT else f"{self.lemma}/{self.tag}"


class Edit(NamedTuple):
    """One operation on `node`. `distance` is H, from 0 to 1, between the edited tree and the target."""

    op: str
    node: Node
    distance: float
    new: Node | None = None  # The inserted node, or `node` as relabelled.
    parent: Node | None = None  # Where a subtree moves.
    side: str | None = None
    position: str | None = None

    def to_dict(self) -> dict[str, Any]:
        fields = self._asdict().items()
        return {k: v._asdict() if isinstance(v, Node) else v for k, v in fields if v is not None}

    def __str__(self) -> str:
        node, new, side = self.node, self.new or self.node, self.side
        details = {
            "INSERT-CHILD": f"{new} as {new.edge}, {side} of {node}",
            "INSERT-PARENT": f"{new} as {new.edge}, with {node} on its {side}",
            "RELABEL-NODE": f"{node} -> {new}",
            "RELABEL-EDGE": f"{node}: {node.edge} -> {new.edge}",
            "MOVE-SUBTREE": f"{node} to the {side} of {self.parent}",
            "NEW-ROOT": f"{node}, with the old root on its {side}",
            "MOVE-SIBLING": f"{node} to {self.position} on the {side}",
        }
        return f"{self.op:<15}{details.get(self.op, node)}"


class EditSequence(NamedTuple):
    """The edits from a source tree to a target tree or, in `failure`, why none were found."""

    edits: list[Edit]
    failure: str | None = None

    @property
    def found(self) -> bool:
        return self.failure is None

    def to_dict(self) -> dict[str, Any]:
        record = {"found": self.found, "edits": [edit.to_dict() for edit in self.edits]}
        return record if self.found else {**record, "message": self.failure}


def find_edits(
    source: TreeInput,
    target: TreeInput,
    *,
    max_steps: int = MAX_STEPS,
    dummy_root: bool = False,
    inserted_edges: Mapping[str, str] | None = None,
) -> EditSequence:
    """Search for a short sequence of edits from `source` to `target`, expanding at most `max_steps` trees.

    A side is a tree, a spaCy Doc, or text or tokens for spaCy to parse.
    Both trees go under a dummy root if `dummy_root` is set or either is not exactly one sentence. An
    inserted node takes the edge label that `inserted_edges` has for its tag, else its label in the target.
    """
    source, target = as_tree(source), as_tree(target)
    if source == target:
        return EditSequence([])
    if (size := max(len(source), len(target))) > MAX_WORDS:
        return EditSequence([], f"a side has {size:,} words, and the search takes at most {MAX_WORDS:,}")
    dummy_root = dummy_root or source.heads.count(-1) != 1 or target.heads.count(-1) != 1
    layout = _lay_out(source, target, dummy_root, inserted_edges or {})
    outcome, path = greedy.search(*layout, max_steps, MAX_WORK)
    if outcome != greedy.FOUND:
        reasons = {
            greedy.EXHAUSTED: "no edit was left to try",
            greedy.TOO_MANY_STEPS: f"the search reached its limit of {max_steps:,} steps",
            greedy.TOO_MUCH_WORK: "the search reached its limit of work",
        }
        return EditSequence([], reasons[outcome])
    return EditSequence(_describe(reversed(path), source, target, layout, inserted_edges or {}))


def tree_kernel(first: DependencyTree, second: DependencyTree, run_decay: float = 1.0) -> float:
    """Return the kernel K of two trees; `run_decay` is the paper's λ."""
    if (size := max(len(first), len(second))) > MAX_WORDS:
        raise TooLargeError(f"a tree has {size:,} words, and the kernel takes at most {MAX_WORDS:,}")
    layout = _lay_out(first, second, first.heads.count(-1) != 1 or second.heads.count(-1) != 1, {})
    return greedy.cross_kernel(layout.nodes, layout.first_target, layout.n_lemmas, float(run_decay) ** 2)


def commonest_edges(trees: Iterable[DependencyTree]) -> dict[str, str]:
    """Return each tag's most frequent edge label, for `inserted_edges`."""
    counts: Counter[tuple[str, str]] = Counter()
    for tree in trees:
        counts.update(zip(tree.tags, tree.edges, strict=True))
    return dict(sorted(counts, key=lambda pair: (counts[pair], pair)))


class _Layout(NamedTuple):
    """Two trees as the kernels take them. A dummy root follows its tree's words."""

    nodes: records.Nodes
    first_target: int
    target_root: int
    n_lemmas: int


def _lay_out(
    source: DependencyTree, target: DependencyTree, dummy_root: bool, inserted_edges: Mapping[str, str]
) -> _Layout:
    first_target = 1 + len(source) + len(target) + 2 * dummy_root
    nodes = np.zeros(first_target + len(target) + dummy_root, records.NODE).view(np.recarray)
    lemmas: dict[str, int] = defaultdict(lambda: len(lemmas) + records.DUMMY + 1)
    labels: dict[str, int] = defaultdict(lambda: len(labels))
    roots = []
    for tree, start in (source, 1), (target, first_target):
        columns = [
            [lemmas[lemma] for lemma in tree.lemmas],
            [labels[tag] for tag in tree.tags],
            [labels[edge] for edge in tree.edges],
            [labels[inserted_edges.get(tag, edge)] for tag, edge in zip(tree.tags, tree.edges, strict=True)],
            tree.heads,
        ]
        roots.append(records.plant(nodes, start, np.array(columns, np.int64), dummy_root))
    nodes["first"][0] = roots[0]
    return _Layout(nodes, first_target, int(roots[1]), len(lemmas) + records.DUMMY + 1)


def _describe(
    path: Iterable[tuple[float, int, records.Move]],
    source: DependencyTree,
    target: DependencyTree,
    layout: _Layout,
    inserted_edges: Mapping[str, str],
) -> list[Edit]:
    """Replace the kernels' slots and label numbers with words."""
    target_size = len(layout.nodes) - layout.first_target
    nodes = {
        i + 1: Node(i, *labels)
        for i, labels in enumerate(zip(source.lemmas, source.tags, source.edges, strict=True))
    }
    dummy = Node(DUMMY_ROOT, "", "", "")
    edits = []
    for distance, _, (operation, slot, argument, side) in path:
        node, word = nodes.get(slot, dummy), argument - layout.first_target
        new = parent = position = None
        if operation in (records.INSERT_CHILD, records.INSERT_PARENT):
            edge = inserted_edges.get(target.tags[word], target.edges[word])
            new = Node(len(source) + int(word), target.lemmas[word], target.tags[word], edge)
            nodes[argument - target_size] = new
        elif operation == records.RELABEL_NODE:
            new = nodes[slot] = Node(node.id, target.lemmas[word], target.tags[word], node.edge)
        elif operation == records.RELABEL_EDGE:
            new = nodes[slot] = Node(node.id, node.lemma, node.tag, target.edges[word])
        elif operation == records.MOVE_SUBTREE:
            parent = nodes.get(argument, dummy)
        elif operation == records.MOVE_SIBLING:
            position = ("last", "first")[argument]
        where = ("left", "right", None)[side]
        edits.append(Edit(OPERATIONS[operation], node, abs(distance), new, parent, where, position))
    return edits
