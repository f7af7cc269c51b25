"""Forests to test on, and slow twins that follow the definitions."""

from itertools import pairwise, product

from numforest import Forest


def random_forest(rng, n_words, max_arity=4, max_alternatives=2, unary=0.25):
    """Unary, binary and wide alternatives, shared nodes, whole-number weights, and shuffled numbers."""
    nodes, alternatives, known = [], [], {}

    def node_over(start, end):
        if (start, end) in known and rng.random() < 0.7:
            return known[start, end]
        ways = []
        for _ in range(rng.integers(1, max_alternatives + 1)):
            if rng.random() < unary / max_alternatives:
                ways.append([node_over(start, end)])
            elif end - start > 1:
                n_cuts = rng.integers(1, min(max_arity, end - start))
                cuts = sorted(rng.choice(range(start + 1, end), n_cuts, replace=False).tolist())
                ways.append([node_over(*span) for span in pairwise([start, *cuts, end])])
            elif [] not in ways:
                ways.append([])
        known[start, end] = len(nodes)
        alternatives.extend((len(nodes), way, -float(rng.integers(4))) for way in ways)
        nodes.append((str(rng.choice(list("ABC"))), start, end))
        return len(nodes) - 1

    node_over(0, n_words)
    new = [*rng.permutation(len(nodes) - 1).tolist(), len(nodes) - 1]
    return Forest.from_alternatives(
        [f"w{word}" for word in range(n_words)],
        [nodes[new.index(number)] for number in range(len(nodes))],
        [(new[node], [new[child] for child in way], weight) for node, way, weight in alternatives],
    )


def chain(n_nodes, label="X"):
    return Forest.from_brackets(f"({label} " * n_nodes + "word" + ")" * n_nodes)


def all_trees(forest, node=None):
    """Yield each tree as a list of (node, alternative) in pre-order."""
    node = forest.root if node is None else node
    for edge, (children, _) in enumerate(forest.alternatives(node), forest.edge_ptr[node]):
        for subtrees in product(*(all_trees(forest, child) for child in children)):
            yield [(node, edge), *(step for subtree in subtrees for step in subtree)]


def score(forest, tree):
    return sum(forest.log_weights[edge] for _, edge in tree)


def children(forest, edge):
    return forest.children[forest.child_ptr[edge] : forest.child_ptr[edge + 1]].tolist()


def scored_shapes(forest):
    """Every tree as its score and its labelled spans, which do not depend on node numbers."""
    return sorted(
        (score(forest, tree), [(forest.labels[node], *forest.spans[node].tolist()) for node, _ in tree])
        for tree in all_trees(forest)
    )
