import pickle

import numpy as np
import pytest

from numforest import Forest, InputError, map_forests
from numforest.forest import ForestError
from tests.forest.naive import random_forest, scored_shapes

TOKENS = ["owls", "hunt"]
NODES = [("N", 0, 1), ("V", 1, 2), ("S", 0, 2)]
WORDS = [(0, [], 0.0), (1, [], 0.0)]


def arrays_of(forest):
    return [forest.spans, forest.edge_ptr, forest.child_ptr, forest.children, forest.log_weights]


def test_node_numbers_are_kept_whatever_the_order():
    nodes = [("VP", 1, 2), ("V", 1, 2), ("unused", 0, 1), ("N", 0, 1), ("S", 0, 2)]
    ways = [(4, [3, 0], -1), (0, (1,), 0), (3, [], 0), (4, np.array([3, 1]), -2), (1, [], 0), (2, [], 0)]
    forest = Forest.from_alternatives(TOKENS, nodes, ways)
    assert forest.labels == [label for label, _, _ in nodes]
    assert forest.alternatives(forest.root) == [([3, 0], -1), ([3, 1], -2)]
    assert (forest.n_nodes, forest.n_edges, forest.is_tree, forest.tree_count()) == (5, 6, False, 2)
    assert forest.order.tolist() == [3, 1, 0, 4]


@pytest.mark.parametrize(
    ("nodes", "alternatives", "message", "culprit"),
    [
        (NODES, [(2, [1, 0], 0), *WORDS], r"node 2 \(S over tokens 0:2\) do not tile.* 1:2 0:1", 0),
        (NODES, [*WORDS, (2, [0], 0)], "do not tile", 2),
        (NODES, [*WORDS, (2, [0, 7], 0)], r"missing node: its children are \[0, 7\]", 2),
        (NODES, [*WORDS, (2, [0, -2], 0)], "missing node", 2),
        (NODES, [*WORDS, (3, [0, 1], 0)], "belongs to the missing node 3", 2),
        (NODES, [*WORDS, (-1, [0, 1], 0)], "belongs to the missing node -1", 2),
        (NODES, [*WORDS, (2, [], 0)], "has no children", 2),
        (NODES, [*WORDS, (2, [0, 1], np.nan)], "log weight nan", 2),
        (NODES, [*WORDS, (2, [0, 1], -np.inf)], "log weight -inf", 2),
        (NODES, [*WORDS, (2, [0, 1], 0), (1, [1], 0)], "node 1 .* cycle", 3),
        (NODES, WORDS, "node 2 .* has no alternative", None),
        (NODES[:2], WORDS, "does not cover all 2 tokens", None),
        ([*NODES[:2], ("S", 0, 3)], [*WORDS, (2, [0, 1], 0)], "outside the 2 tokens", None),
        ([*NODES[:2], ("S", 0, 2**32 + 2)], [*WORDS, (2, [0, 1], 0)], "out of range", None),
        (NODES, [*WORDS, (2, [0, 1.5], 0)], "must hold integers", None),
        (NODES, [*WORDS, (2, [0, 1], "high")], "must hold numbers", None),
        (NODES, [*WORDS, (2, [0, 1])], "an alternative is", None),
        (NODES, [*WORDS, (2, 0, 0)], "an alternative is", None),
        ([*NODES[:2], (None, 0, 2)], [*WORDS, (2, [0, 1], 0)], "labels must be a list of strings", None),
        ([], [], "2 tokens but no nodes", None),
    ],
)
def test_faults_are_named(nodes, alternatives, message, culprit):
    with pytest.raises(ForestError, match=message) as caught:
        Forest.from_alternatives(TOKENS, nodes, alternatives)
    assert caught.value.alternative == culprit


def test_text_is_not_taken_for_a_list_of_tokens():
    with pytest.raises(InputError, match="not one string"):
        Forest.flat("owls hunt")


def test_damaged_arrays_are_refused_or_make_a_sound_forest():
    refused = 0
    for seed in range(1500):
        rng = np.random.default_rng(seed)
        forest = random_forest(rng, 3)
        arrays = [array.copy() for array in arrays_of(forest)]
        which = rng.integers(len(arrays))
        if seed % 5:
            arrays[which].flat[rng.integers(arrays[which].size)] = rng.choice(
                [-(2**31), 2**31 - 1, *range(-1, 9)]
            )
        else:
            arrays[which] = [arrays[which][:-1], arrays[which][:0], arrays[which][None], 3][rng.integers(4)]
        try:
            damaged = Forest.from_arrays(forest.tokens, forest.labels, *arrays)
        except ForestError:
            refused += 1
            continue
        assert Forest.from_brackets(damaged.to_brackets()).tokens == forest.tokens
        assert map_forests(damaged, damaged, np.zeros((damaged.n_nodes,) * 2), 1).cost == 0
    assert 900 < refused < 1400


def test_a_forest_cannot_be_changed_even_after_pickling():
    original = random_forest(np.random.default_rng(0), 5).with_details(text="t", origin=("a.xml", 3))
    forest = pickle.loads(pickle.dumps(original))
    assert (scored_shapes(forest), forest.text, forest.origin) == (scored_shapes(original), "t", ("a.xml", 3))
    for array in (*arrays_of(forest), forest.order, forest.block):
        with pytest.raises(ValueError, match="WRITEABLE"):
            array.flags.writeable = True
    with pytest.raises(AttributeError):
        forest.n_nodes = 99
    with pytest.raises(TypeError, match="n_nodes"):
        forest.with_details(n_nodes=99)


def test_join_puts_forests_side_by_side():
    left, right = (random_forest(np.random.default_rng(seed), 3) for seed in (1, 2))
    joined = Forest.join([left, Forest.flat([]), right], "TOP")
    assert scored_shapes(joined) == sorted(
        (one + other, [("TOP", 0, 6), *first, *((label, start + 3, end + 3) for label, start, end in second)])
        for one, first in scored_shapes(left)
        for other, second in scored_shapes(right)
    )


def test_the_empty_forest_is_accepted_everywhere():
    empty = Forest.flat([])
    made = [
        empty.best_tree(),
        empty.prune(1),
        empty.prune_to(0),
        Forest.join([]),
        Forest.pack([empty, empty]),
    ]
    for forest in (*made, Forest.from_brackets(empty.to_brackets()), pickle.loads(pickle.dumps(empty))):
        assert (forest.tokens, forest.spans.shape, forest.tree_count(), len(forest.preorder())) == (
            [],
            (0, 2),
            0,
            0,
        )
