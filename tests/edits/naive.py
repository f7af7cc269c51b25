"""The tree edit model straight from its definition, on nested objects: the twin of the compiled search."""

import heapq
import math
from collections import Counter
from dataclasses import dataclass, field, replace
from functools import cache

from numforest.edits.dependencies import DependencyTree
from numforest.edits.search import OPERATIONS, Edit, Node

DUMMY = -1


@dataclass(eq=False)
class Word:
    id: int
    lemma: str
    tag: str
    edge: str
    side: str = "-"
    children: list = field(default_factory=list)

    def copy(self):
        return replace(self, children=[child.copy() for child in self.children])

    def frozen(self):
        return (self.lemma, self.tag, self.edge, self.side), tuple(c.frozen() for c in self.children)

    def walk(self, parent=None):
        yield self, parent
        for child in self.children:
            yield from child.walk(self)

    def node(self):
        return Node(self.id, self.lemma, self.tag, self.edge)

    def adopt(self, child, side, position="last"):
        child.side = side
        lefts = sum(other.side == "left" for other in self.children)
        farthest = 0 if side == "left" else len(self.children)
        self.children.insert(farthest if position == "last" else lefts, child)

    def swap(self, old, new):
        new.side = old.side
        self.children[self.children.index(old)] = new


def nest(tree, dummy_root=False):
    words = [
        Word(i, *labels) for i, labels in enumerate(zip(tree.lemmas, tree.tags, tree.edges, strict=True))
    ]
    dummy = Word(DUMMY, "", "", "")
    for word, head in zip(words, tree.heads, strict=True):
        word.side = "left" if word.id < head else "right"
        (dummy if head < 0 else words[head]).children.append(word)
    root = dummy if dummy_root else dummy.children[0]
    root.side = "-"
    return root


def kernel(first, second, run_decay=1.0):
    @cache
    def delta(a, b):
        (labels_a, children_a), (labels_b, children_b) = a, b
        agreeing = sum(x == y for x, y in zip(labels_a, labels_b, strict=True))
        total = run_decay**2 * (0.25 * agreeing if labels_a[0] == labels_b[0] else 0)
        for length in range(1, min(len(children_a), len(children_b)) + 1):
            for i in range(len(children_a) - length + 1):
                for j in range(len(children_b) - length + 1):
                    run = map(delta, children_a[i : i + length], children_b[j : j + length])
                    total += run_decay ** (2 * length) * math.prod(run)
        return 0.25 * total

    others = [b.frozen() for b, _ in second.walk()]
    return sum(delta(a.frozen(), b) for a, _ in first.walk() for b in others)


def distance(tree, target):
    return 1 - kernel(tree, target) / math.sqrt(kernel(tree, tree) * kernel(target, target))


def apply(root, edit):
    """Make one edit in place, checking its precondition, and return the root."""
    places = {word.id: (word, parent) for word, parent in root.walk()}
    word, parent = places[edit.node.id]
    assert word.node() == edit.node
    assert word.id != DUMMY or edit.op == "INSERT-CHILD"
    if edit.op.startswith("INSERT"):
        assert edit.new.id not in places
        new = Word(*edit.new)
        if edit.op == "INSERT-CHILD":
            word.adopt(new, edit.side)
        else:
            parent.swap(word, new)
            new.adopt(word, edit.side)
    elif edit.op == "RELABEL-NODE":
        assert edit.new.edge == word.edge and edit.new != edit.node
        word.lemma, word.tag = edit.new.lemma, edit.new.tag
    elif edit.op == "RELABEL-EDGE":
        assert edit.new.edge != word.edge
        word.edge = edit.new.edge
    elif edit.op == "DELETE-&-MERGE":
        (child,) = word.children
        parent.swap(word, child)
    else:
        parent.children.remove(word)
        if edit.op == "DELETE-LEAF":
            assert not word.children
        elif edit.op == "MOVE-SUBTREE":
            assert all(below.id != edit.parent.id for below, _ in word.walk())
            places[edit.parent.id][0].adopt(word, edit.side)
        elif edit.op == "MOVE-SIBLING":
            parent.adopt(word, edit.side, edit.position)
        else:
            assert edit.op == "NEW-ROOT" and root.id != DUMMY
            word.side = "-"
            word.adopt(root, edit.side)
            return word
    return root


def transforms(source, target, edits, dummy_root=False):
    dummy_root = dummy_root or source.heads.count(-1) != 1 or target.heads.count(-1) != 1
    tree = nest(source, dummy_root)
    for edit in edits:
        tree = apply(tree, edit)
    return tree.frozen() == nest(target, dummy_root).frozen()


def lemma_pairs(root):
    return Counter((word.lemma, parent and parent.lemma) for word, parent in root.walk())


def offers(root, target, n_source, inserted_edges):
    """Yield each allowed edit, after the number of the target word or new parent that it refers to."""
    have, want = lemma_pairs(root), lemma_pairs(target)
    lemmas = Counter(word.lemma for word, _ in target.walk())
    lemmas.subtract(word.lemma for word, _ in root.walk())
    ids = {word.id for word, _ in root.walk()}

    def sides(parent):
        return ["right"] if parent.id == DUMMY else ["left", "right"]

    for word, parent in root.walk():
        node = word.node()
        for model, above in target.walk():
            pair = model.lemma, above and above.lemma
            new = Node(n_source + model.id, model.lemma, model.tag, inserted_edges.get(model.tag, model.edge))
            lacking = have[pair] < want[pair] and lemmas[model.lemma] > 0
            insertable = lacking and new.id not in ids
            if insertable and word.lemma == pair[1]:
                for side in sides(word):
                    yield model.id, Edit("INSERT-CHILD", node, 0, new, side=side)
            if (parent and parent.lemma) == pair[1]:
                for side in ["left", "right"] if insertable and parent else []:
                    yield model.id, Edit("INSERT-PARENT", node, 0, new, side=side)
                relabelled = node._replace(lemma=model.lemma, tag=model.tag)
                if relabelled != node and (
                    have[pair] <= want[pair] if word.lemma == model.lemma else lacking
                ):
                    yield model.id, Edit("RELABEL-NODE", node, 0, relabelled)
            if word.lemma == model.lemma and word.edge != model.edge:
                yield model.id, Edit("RELABEL-EDGE", node, 0, node._replace(edge=model.edge))
        if not parent:
            continue
        if len(word.children) < 2:
            yield 0, Edit("DELETE-&-MERGE" if word.children else "DELETE-LEAF", node, 0)
        for side in sides(parent):
            if root.id != DUMMY:
                yield 0, Edit("NEW-ROOT", node, 0, side=side)
            yield 0, Edit("MOVE-SIBLING", node, 0, side=side, position="last")
            yield 1, Edit("MOVE-SIBLING", node, 0, side=side, position="first")
        below = [other for other, _ in word.walk()]
        for other, _ in root.walk():
            if other is not parent and other not in below and want[word.lemma, other.lemma]:
                for side in sides(other):
                    yield rank(other, n_source), Edit("MOVE-SUBTREE", node, 0, parent=other.node(), side=side)


def rank(node, n_source):
    return n_source - 0.5 if node.id == DUMMY else node.id


def search(source, target, max_steps, dummy_root, inserted_edges):
    """Return the edits, or None. Every offered tree is built and scored from scratch."""
    goal = nest(target, dummy_root)
    queue, seen = [((), nest(source, dummy_root), [])], set()
    while queue:
        _, tree, path = heapq.heappop(queue)
        if tree.frozen() == goal.frozen():
            return path
        if tree.frozen() in seen:
            continue
        if len(seen) == max_steps:
            return None
        seen.add(tree.frozen())
        for argument, edit in offers(tree, goal, len(source), inserted_edges):
            edited = apply(tree.copy(), edit)
            score = round(distance(edited, goal), 12)
            key = (
                score,
                len(seen),
                OPERATIONS.index(edit.op),
                rank(edit.node, len(source)),
                argument,
                edit.side,
            )
            heapq.heappush(queue, (key, edited, [*path, edit._replace(distance=score)]))
    return None


def random_tree(rng, size, roots=1, lemmas="abcde"):
    """Few labels, so that repeats and ties are common. Arcs may cross."""
    order = rng.permutation(size)
    heads = [0] * size
    for position in range(roots, size):
        heads[order[position]] = order[rng.integers(position)] + 1
    words, tags, edges = (rng.choice(list(labels), size).tolist() for labels in (lemmas, "NV", "xyz"))
    return DependencyTree.from_columns(words, tags, edges, heads, words)


def tree_of(text):
    """Read `word/TAG/edge/head` items, with heads counted from 1."""
    words, tags, edges, heads = zip(*(item.split("/") for item in text.split()), strict=True)
    return DependencyTree.from_columns(words, tags, edges, [int(head) for head in heads])
